//! Made-up members with delimiters, looking ahead, carried values and `derived`.

use bytespec_front::ir::ValueType;

use crate::specs::Draft;

impl Draft<'_> {
    fn look(&mut self) -> String {
        match self.dice.below(4) {
            0 => format!("peek({}) {}", self.dice.word("u8,u16,uleb128"), self.dice.word("!= 0,< 3,& 1 == 0")),
            1 => self.dice.word("peek([u8; 2]) != b\"\\0\\0\",peek(cstr) != \"a\",peek(Low).flag,peek(Closed) != A").to_owned(),
            2 => format!("remaining() > {}", self.small()),
            _ => format!("position({}) < 9", self.dice.word(",file")),
        }
    }

    /// A type with a delimiter or padding.
    fn framed(&mut self) -> Option<String> {
        let dice = self.dice;
        if dice.one_in(4) {
            return Some(format!(
                "{} padded{} within 4 + {}",
                self.closed(0)?,
                dice.word(",(7)"),
                self.small()
            ));
        }
        let inner = match dice.below(4) {
            0 => dice.word("shift_jis,cp437,gb18030,utf16").to_owned(),
            1 => self.closed(0)?,
            _ => self.open(0)?,
        };
        let delimiter = [
            "1",
            "b\"\\x02\\x01\"",
            "b'a', b\"\\0\\0\"",
            "b\"\\x03\"..=b\"\\x07\"",
        ][dice.below(4)];
        let (ending, or_end) = (
            dice.word("terminated,terminated,before,through"),
            dice.word(",, or end"),
        );
        Some(format!("{inner} {ending}({delimiter}){or_end}"))
    }

    fn carrying(&mut self) -> Option<String> {
        let (dice, name, count) = (self.dice, self.fresh_name(), self.extent());
        let first = self.small();
        let element = match dice.below(4) {
            0 => format!("[u8; {name} & 1 | 2]"),
            1 => format!("uint({name} % 2 * {name} % 2 + 1)"),
            _ => self.closed(0)?,
        };
        let repeat = match dice.below(5) {
            0 => format!("; while {name} < 4"),
            1 => format!("; until {name} >= 2"),
            2 => format!(" for {} in 0..{}", self.fresh_name(), self.small()),
            _ => format!("; {count}"),
        };
        let region = dice.maybe(4, || format!(" within {}", self.declare("u8")));
        let next = dice
            .word("_ + 1,_ + 1,_ + 1 + it & 1,_ + 1 + len(it),position()")
            .replace('_', &name);
        Some(format!(
            "[{element}{repeat}]{region} carry {name} = {first} then {next}"
        ))
    }

    fn derived(&mut self) -> Option<String> {
        let dice = self.dice;
        let (tag, patterns) = match dice.below(9) {
            7 | 8 => {
                let flag = self.declare(dice.word("bool derived,u8 derived,Closed derived"));
                self.declare(&format!("u8 if int({flag}) & 1 == 1"));
                return Some(format!("{} if int({flag}) != 0", self.closed(1)?));
            }
            0 => {
                return Some(format!(
                    "{}({})",
                    dice.word("uint,int"),
                    self.declare("u8 derived")
                ));
            }
            1 => (dice.word("u8,uleb128,i16"), ["1", "TWO"]),
            2 => ("Open", ["A", "B"]),
            3 => (dice.word("cstr,utf16 terminated"), ["\"a\"", "\"\""]),
            _ => {
                let (count, size) = (self.declare("u8"), self.fresh_name());
                let sizes = self.declare(&format!(
                    "[{}; {count}] derived",
                    dice.word("u8,u16,uleb128,i64,decimal terminated(1),hex within 3")
                ));
                let element = match dice.below(3) {
                    0 => format!("{} within {size}", self.open(0)?),
                    1 => format!("[{}; {size}]", self.scalar()),
                    _ => format!("{} at {size} in {}", self.closed(0)?, self.pool()),
                };
                return Some(format!("[{element} for {size} in {sizes}]"));
            }
        };
        let (tag, [first, second]) = (self.declare(&format!("{tag} derived")), patterns);
        Some(format!(
            "match {tag} {{ {first} => none, {second} => some: {} }}{}",
            self.closed(1)?,
            dice.maybe(2, || format!(" within {}", self.declare("u8")))
        ))
    }

    pub(crate) fn looking(&mut self) -> Option<String> {
        let (dice, name) = (self.dice, self.fresh_name());
        let ty = match dice.below(14) {
            0..=2 => self.framed()?,
            3 => format!(
                "[{}; {} {}]",
                self.closed(0)?,
                dice.word("while,until"),
                self.look()
            ),
            4 => format!("{} if {}", self.closed(1)?, self.look()),
            5 => format!("u8 if {} else 2", self.look()),
            6 => format!(
                "match {} {{ true => yes: {}, false => no }}",
                self.look(),
                self.closed(1)?
            ),
            7 => {
                return Some(format!(
                    "pub let {name} = {}",
                    if dice.one_in(2) {
                        self.look()
                    } else {
                        self.int(2)
                    }
                ));
            }
            8 => format!(
                "u8 if {} in \"a\" | \"\"",
                self.named(|ty| *ty == ValueType::Text)?
            ),
            9 => format!(
                "{} within {} - position({})",
                self.open(0)?,
                self.declare("u16"),
                dice.word(",file")
            ),
            10 | 11 => self.carrying()?,
            _ => self.derived()?,
        };
        Some(format!("{name}: {ty}"))
    }
}
