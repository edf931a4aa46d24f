//! Made-up expressions.

use bytespec_front::ir::ValueType;

use crate::specs::Draft;

impl Draft<'_> {
    pub(crate) fn named(&self, fits: impl Fn(&ValueType) -> bool) -> Option<String> {
        let names = self.names.iter().filter(|name| fits(&name.ty));
        self.dice.pick(names).map(|name| name.text.clone())
    }

    fn numbers(&self) -> Option<String> {
        self.named(|ty| {
            matches!(ty, ValueType::Bytes) || *ty == ValueType::Array(ValueType::Int.into())
        })
    }

    pub(crate) fn range(&self) -> Option<String> {
        let (a, b) = (
            self.dice.below(self.places.len()),
            self.dice.below(self.places.len()),
        );
        let (from, to) = (self.places.get(a.min(b))?, self.places.get(a.max(b))?);
        let forms = [
            from.clone(),
            format!("{from}..{to}"),
            format!("{from}..={to}"),
            format!("..={to}"),
            format!("..{to}"),
        ];
        self.dice.pick(&forms).cloned()
    }

    fn atom(&self) -> String {
        let atom = || match self.dice.below(14) {
            0 => Some(format!(
                "len({})",
                self.named(|ty| matches!(
                    ty,
                    ValueType::Bytes | ValueType::Array(_) | ValueType::Text
                ))?
            )),
            1 => Some(format!("sum({})", self.numbers()?)),
            2 => Some(format!("{}[{}]", self.numbers()?, self.dice.below(2))),
            3 => Some(format!(
                "int({})",
                self.named(|ty| matches!(
                    ty,
                    ValueType::Bool | ValueType::Enum(_) | ValueType::Bits(_)
                ))?
            )),
            4 => Some(format!("size_of({})", self.range()?)),
            5 => Some(format!("offset_of({})", self.dice.pick(&self.places)?)),
            6 => Some(format!(
                "len({}.plain)",
                self.named(|ty| *ty == ValueType::Compressed)?
            )),
            7 => Some(format!("mask({} in 1 | 4..)", self.numbers()?)),
            _ => self.named(|ty| *ty == ValueType::Int),
        };
        (0..4)
            .find_map(|_| atom())
            .unwrap_or_else(|| self.constant())
    }

    fn constant(&self) -> String {
        self.dice
            .word("0,1,1,2,3,4,7,8,TWO,-1,255,256,0x80000000,0xffffffffffffffff")
            .to_owned()
    }

    pub(crate) fn int(&self, depth: usize) -> String {
        let inner = || self.int(depth - 1);
        let operator = || self.dice.word("+,+,-,-,*,/,%,&,|,^");
        match self.dice.below(if depth == 0 { 1 } else { 11 }) {
            0..=2 => self.atom(),
            3 | 4 => format!("({} {} {})", inner(), operator(), self.constant()),
            5 | 6 => format!("({} {} {})", inner(), operator(), inner()),
            7 => format!("({} {} {})", inner(), self.dice.word("<<,>>"), self.small()),
            8 => format!(
                "{}({}, {})",
                self.dice.word("min,max,round_up"),
                inner(),
                inner()
            ),
            9 => format!("({}{})", self.dice.word("-,~"), inner()),
            _ => format!(
                "(if {} {{ {} }} else {{ {} }})",
                self.test(depth - 1),
                inner(),
                inner()
            ),
        }
    }

    /// A number from 0 to about 4, or at least one that often is.
    pub(crate) fn small(&self) -> String {
        match self.dice.below(8) {
            0 | 1 => self.dice.word("0,1,2,3,TWO,5").to_owned(),
            2 => self.atom(),
            3 => format!("min({}, 3)", self.atom()),
            4 => format!("(if {} {{ 1 }} else {{ 4 }})", self.test(0)),
            5 => format!("({} % 3)", self.atom()),
            _ => format!("({} & 3)", self.int(1)),
        }
    }

    pub(crate) fn test(&self, depth: usize) -> String {
        let enumerated = || self.named(|ty| matches!(ty, ValueType::Enum(_)));
        let test = || match self.dice.below(if depth == 0 { 7 } else { 10 }) {
            0 | 1 => self.named(|ty| *ty == ValueType::Bool),
            2 => Some(format!(
                "{} {}",
                enumerated()?,
                self.dice.word("== A,!= B,in A | C")
            )),
            3 => Some(format!("any({})", self.numbers()?)),
            4 => Some(format!(
                "{} in {}",
                self.atom(),
                self.dice.word("1 | 3..=9,..2,2..,-5..=0")
            )),
            5 => Some(format!("{} & 1 == 0", self.atom())),
            6 => None,
            7 => Some(format!("!({})", self.test(depth - 1))),
            8 => Some(format!(
                "({} {} {})",
                self.test(depth - 1),
                self.dice.word("&&,||"),
                self.test(depth - 1)
            )),
            _ => Some(format!(
                "{} != b\"ab\"",
                self.named(|ty| *ty == ValueType::Bytes)?
            )),
        };
        test().unwrap_or_else(|| {
            let other = if self.dice.one_in(3) {
                self.atom()
            } else {
                self.constant()
            };
            format!(
                "{} {} {other}",
                self.int(depth),
                self.dice.word("!=,<,<=,>,>=")
            )
        })
    }

    /// A count, size or offset: mostly a new field, which the writer can derive.
    pub(crate) fn extent(&mut self) -> String {
        let dice = self.dice;
        match dice.below(8) {
            0 | 1 => return self.small(),
            2 => {
                return self
                    .named(|ty| *ty == ValueType::Int)
                    .unwrap_or_else(|| self.small());
            }
            _ => {}
        }
        let ty = match dice.below(3) {
            0 => self.int_type(),
            _ => {
                dice.word("u8,u8,u8,u8,u16,uint(2),u8 stored,u8 where _ < 200,u8 where _ % 4 == 0")
            }
        };
        let name = match ty.split_once('_') {
            Some((before, after)) => {
                let name = self.fresh_name();
                self.before.push(format!("{name}: {before}{name}{after}"));
                name
            }
            None => {
                let absent =
                    dice.maybe(8, || format!(" if {} else {}", self.test(0), dice.below(2)));
                self.declare(&format!("{ty}{absent}"))
            }
        };
        match dice.below(12) {
            0 => format!("{name} - {}", self.small()),
            1..=5 => self.solvable(&name),
            _ => name,
        }
    }

    /// A linear expression in a field, which may round it.
    pub(crate) fn solvable(&self, name: &str) -> String {
        let forms = match self.dice.one_in(2) {
            true => "_ - 2,_ + 1,2 * _,_ << 1,100 - _,_ * 4 + 1,_ * 4 / 2",
            false => {
                "_ / 2,_ >> 2,(_ - 4) / 4,(_ - 1) / 4,(_ + 7) / 8,(_ + 7) >> 3,(_ + 3) / 4 * 4,_ * 3 / 2"
            }
        };
        self.dice.word(forms).replace('_', name)
    }

    /// A new field for an offset, the expression in it, and maybe a condition that tells 0 from others.
    pub(crate) fn offset(&mut self) -> (String, String) {
        let dice = self.dice;
        let name = self.declare(dice.word("u8,u8,u16,u24,u32,i16,uleb128,u8 stored"));
        let offset = dice.word("_,_,_,_ + 4,_ * 4,_ - 1,_ * 2 + 1,_ << 1");
        (
            offset.replace('_', &name),
            dice.maybe(4, || format!(" if {name} != 0")),
        )
    }
}
