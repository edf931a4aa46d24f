//! Made-up members with codecs, searches, pinned fields that the layout names, ranges and anchors.

use bytespec_front::ir::ValueType;

use crate::specs::Draft;

impl Draft<'_> {
    /// A type in decoded bytes.
    fn coded(&mut self) -> Option<String> {
        let dice = self.dice;
        let inner = if dice.one_in(2) {
            self.closed(1)?
        } else {
            self.open(0)?
        };
        let key = self
            .named(|ty| *ty == ValueType::Bytes)
            .filter(|_| dice.one_in(2));
        let codec = match dice.below(5) {
            0 | 1 => format!("xor({})", key.unwrap_or_else(|| self.small())),
            2 | 3 => dice
                .word("cobs,slip,deflate,xor(7) via cobs,ended_runs")
                .to_owned(),
            _ => {
                let codec = ["stuffed(1, 0)", "runs(3)"][dice.below(2)];
                format!("{codec} within {}", self.declare("u8"))
            }
        };
        Some(format!("{inner} via {codec}"))
    }

    /// Text, bytes or an array of `u16`, for a parameter of this type or for an expression.
    pub(crate) fn sequence(&mut self, ty: &str) -> String {
        let (wanted, declared) = match ty {
            "utf8" | "latin1" => (ValueType::Text, "cstr"),
            "[u8]" => (ValueType::Bytes, "[u8; 2]"),
            _ => (
                ValueType::Array(Box::new(ValueType::Int)),
                self.dice
                    .word("[u16; 2],[u16; 3] endian big,[u16; until it < 9]"),
            ),
        };
        let known = self
            .named(|ty| *ty == wanted)
            .filter(|_| !self.dice.one_in(4));
        known.unwrap_or_else(|| self.declare(declared))
    }

    /// A test that goes through an array, or compares two strings.
    fn search(&mut self) -> String {
        let (dice, bound) = (self.dice, self.small());
        let ty = dice.word("[u8],[u16]");
        let array = self.sequence(ty);
        match dice.below(5) {
            0 => format!("any({array}, it & 3 == {bound})"),
            1 => format!("find({array}, it & 3 <= {bound}) & 1 == 0"),
            2 => format!("find_index(x in {array}, !any({array}, it > x)) == 0"),
            3 => format!("sum({array}, it & 1) > {bound}"),
            _ => {
                let ty = dice.word("[u8],utf8");
                format!("{} != {}", self.sequence(ty), self.sequence(ty))
            }
        }
    }

    pub(crate) fn lending(&mut self) -> Option<String> {
        let (dice, name) = (self.dice, self.fresh_name());
        let ty = match dice.below(13) {
            0..=2 => self.coded()?,
            3 | 4 => format!("{} if {}", self.closed(0)?, self.search()),
            5 => format!("{} at {} pinned", self.open(0)?, self.small()),
            6 => {
                let pin = self.declare(&format!(
                    "[u8; ..] at {}{} pinned",
                    self.small(),
                    dice.word(", in file")
                ));
                format!("u8 if len({pin}) & 1 == 0")
            }
            10 => "anchor".to_owned(),
            11 | 12 => {
                self.declare("anchor");
                let ty = dice.word("u8,i8,u16,uleb128,[u16; 2]");
                let base = dice.word(",, from position(file), back from position(file)");
                format!("{ty} points{base}")
            }
            7 => format!("u8 = xor8(p{})", dice.below(2)),
            _ => {
                let pin = self.declare(&format!(
                    "{} at {} pinned",
                    dice.word("u8,u8,bool,Low"),
                    self.small()
                ));
                let number = format!("int({pin}) & 1");
                [
                    format!("[u8; {number}]"),
                    format!("u8 if {number} == 0"),
                    format!("uint(1 + ({number}))"),
                    format!("match {number} {{ 0 => none, _ => some: u8 }}"),
                ][dice.below(4)]
                .clone()
            }
        };
        Some(format!("{name}: {ty}"))
    }
}
