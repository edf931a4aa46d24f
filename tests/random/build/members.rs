//! Made-up members.

use bytespec_front::ir::ValueType;

use crate::specs::Draft;

/// Integers of one size that are not plain bytes.
const CODED: &str =
    "decimal within 4,hex padded(b' ') within 4,octal terminated within 6,bcd(u24),u16 via xor(3)";

impl Draft<'_> {
    /// One member or a few, after which the struct can go on.
    pub(crate) fn idea(&mut self) -> Option<String> {
        let dice = self.dice;
        if dice.one_in(5) {
            return self.looking();
        }
        if dice.one_in(5) {
            return self.lending();
        }
        match dice.below(32) {
            0..=3 => Some(self.field(self.scalar())),
            4..=10 => self.closed(2).map(|ty| self.field(ty)),
            11 | 12 => self.choice().map(|ty| self.field(ty)),
            13 => {
                let ty = if dice.one_in(3) {
                    "zeros(..)".to_owned()
                } else {
                    self.compressed()
                };
                Some(self.field(ty))
            }
            14 => Some(self.constant_field()),
            15 => Some(self.computed()),
            16 => self.checksum(),
            17 => Some(self.padding()),
            18 => Some(self.statement()),
            19 | 20 => self.placed(),
            21 => Some(format!(
                "inline {}: {}",
                self.fresh_name(),
                self.call(false)?
            )),
            22 => self.recursive(),
            23 | 24 => self.shared_count(),
            25 | 26 => self.small_pool(),
            27 => Some(self.pinned()),
            29..=31 => self.packed(),
            _ => self.late_pool(),
        }
    }

    /// Members that start inside a byte, up to the next whole one.
    fn packed(&mut self) -> Option<String> {
        let dice = self.dice;
        let first = self.declare(dice.word("u1,u2,u3,u5,u7,u9,Tiny"));
        let bits = dice.word("u1,i3,u12,i33,u63,Pair,Closed(u3),Tiny,exp_golomb,signed_exp_golomb,zigzag(u5),bcd(u12)");
        let ty = match dice.below(11) {
            9 => format!(
                "[{bits}; while peek({}) != 0]",
                dice.word("u1,u3,u8,uleb128,Tiny")
            ),
            10 => format!("{bits} if peek({}) < 2", dice.word("u2,i5,u16,exp_golomb")),
            0 | 1 => bits.to_owned(),
            2 => format!("[{bits}; {first}]"),
            3 => format!("[{bits}; {}]", self.extent()),
            4 => format!("{}({})", dice.word("ubits,ibits"), self.small()),
            5 => format!("join({}, {first})", self.declare(dice.word("u4,i8,u16"))),
            6 => self.choice()?,
            _ => self.closed(1)?,
        };
        let skipped = dice.word(",,_: u3; ").replace(';', ",");
        Some(format!("{skipped}{}, align 1", self.field(ty)))
    }

    /// A member that must be the last.
    pub(crate) fn ending(&mut self) -> Option<String> {
        let name = self.fresh_name();
        Some(match self.dice.below(7) {
            0 | 1 => self.open(1).map(|ty| self.field(ty))?,
            2 => format!("align {} or end", self.dice.word("2,4,3")),
            3 => {
                let offset = self.declare(self.dice.word("u16,u16,uleb128,Far,decimal within 4"));
                let pooled = format!(
                    "{}: {} at {offset} in {name}",
                    self.fresh_name(),
                    self.closed(1)?
                );
                format!("{pooled}, {name}: pool(from struct)")
            }
            4 => format!(
                "{}: {}, {name}: {} from end",
                self.fresh_name(),
                self.open(0)?,
                self.scalar()
            ),
            _ => format!(
                "{}{name}: {} from end",
                self.dice.word(",inline "),
                self.call(false)?
            ),
        })
    }

    fn condition(&self, chances: usize) -> String {
        self.dice.maybe(chances, || format!(" if {}", self.test(1)))
    }

    fn field(&mut self, ty: String) -> String {
        let (dice, name, condition) = (self.dice, self.fresh_name(), self.condition(4));
        let is_word = ty.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let default = if is_word && !condition.is_empty() {
            dice.word(",, else 0, else 3, else true, else B")
        } else {
            ""
        };
        let order = dice.maybe(8, || format!(" endian {}", dice.word("big,little")));
        let check = dice.maybe(7, || {
            let test = match is_word {
                true => dice.word("_ in 1..=3,_ != 2,_ < 100,_ != B,_.small > 0"),
                false => "len(_) < 5",
            };
            format!(
                " where {}{}",
                test.replace('_', &name),
                dice.word(", else unsupported")
            )
        });
        format!("{name}: {ty}{order}{condition}{default}{check}")
    }

    fn constant_field(&mut self) -> String {
        let name = if self.dice.one_in(4) {
            "_".to_owned()
        } else {
            self.fresh_name()
        };
        let ty = self.dice.word("b\"MG\",b\"\\x89\\0z\",u8 = 5,i24 = -2,u128 = 5,i128 = -2,u56 = 0,vlq = 200,Closed = C,Tag = B,u32 = 0x01020304 selects endian,Magic selects endian,Magic = B selects endian");
        let absent = match self.condition(5) {
            condition if condition.is_empty() => condition,
            condition => condition + self.dice.word(", else 0"),
        };
        format!("{name}: {ty}{absent}")
    }

    fn computed(&mut self) -> String {
        let (dice, name) = (self.dice, self.fresh_name());
        let condition = match self.condition(4) {
            condition if condition.is_empty() => condition,
            condition => condition + dice.word(", else 1"),
        };
        match dice.below(7) {
            0 => format!("{name}: bool = {}{condition}", self.test(1)),
            1 => format!(
                "{name}: Open = if {} {{ Open::A }} else {{ Open::C }}",
                self.test(0)
            ),
            2 => format!(
                "{name}: {} = size_of({}){condition}",
                if dice.one_in(2) {
                    dice.word(CODED)
                } else {
                    self.int_type()
                },
                dice.word("..,_..,.._").replace('_', &name)
            ),
            3 => {
                let later = self.fresh_name();
                format!(
                    "{name}: {} = wrapping({later} + 1){condition}, {later}: u8",
                    self.int_type()
                )
            }
            4 => format!(
                "{name}: {} = {}{condition}",
                dice.word("u16,i64,i128,u128,uleb128"),
                self.int(1)
            ),
            _ => format!(
                "{name}: {} = wrapping({}){condition}",
                self.int_type(),
                self.int(3)
            ),
        }
    }

    fn checksum(&mut self) -> Option<String> {
        let (dice, name) = (self.dice, self.fresh_name());
        let plain = self
            .named(|ty| *ty == ValueType::Compressed)
            .map(|data| format!("{data}.plain"));
        let bytes = match dice.below(8) {
            0 => dice.word("..,file").to_owned(),
            1 => format!("{}..", dice.pick(&self.places)?),
            2 => format!(".. without {}", self.declare("u8 = sum8(..)")),
            3 | 4 => plain.or_else(|| self.range())?,
            _ => self.range()?,
        };
        let algorithm = dice.word(
            "crc32,crc32c,crc16,crc16_xmodem,adler32,internet_sum,sum8,sum16,sum32,xor8,fletcher",
        );
        let (ty, prefix) = (dice.word("u8,u16,u24,u32,u64"), dice.word(",,,~,-,7 -,7 +"));
        Some(format!(
            "{name}: {ty} = wrapping({prefix} {algorithm}({bytes})){}",
            self.condition(5)
        ))
    }

    fn padding(&mut self) -> String {
        let padding = match self.dice.below(5) {
            0 | 1 => self
                .dice
                .word("align 2,align 4,align 3,align 8,_: u16,_: [u8; 3]")
                .to_owned(),
            2 => format!("align {} + 1", self.small()),
            3 => self.dice.word("aligned 2,aligned 4").to_owned(),
            _ => format!("_: zeros({})", self.small()),
        };
        padding + &self.condition(3)
    }

    fn statement(&mut self) -> String {
        match self.dice.below(7) {
            0..=2 => format!("let {} = {}", self.fresh_name(), self.int(2)),
            3 => format!("let {} = {}", self.fresh_name(), self.test(1)),
            4 => format!(
                "assert {} != 2{}",
                self.int(1),
                self.dice.word(", else unsupported")
            ),
            5 => self.dice.word("endian big,endian little").to_owned(),
            _ => format!("endian if {} {{ big }} else {{ little }}", self.test(0)),
        }
    }

    /// A pool that is there, or a new one.
    pub(crate) fn pool(&mut self) -> String {
        self.named(|ty| *ty == ValueType::Pool).unwrap_or_else(|| {
            let size = self.declare("u16");
            let at = self
                .dice
                .maybe(3, || format!(" at {}", self.declare("u16")));
            let options = self
                .dice
                .word(",(shared),(align 2),(from struct),(from file)");
            self.declare(&format!("pool{options} within {size}{at}"))
        })
    }

    /// A pool that comes after what points into it.
    fn late_pool(&mut self) -> Option<String> {
        let (pool, size, start) = (
            self.fresh_name(),
            self.declare("u16"),
            self.declare(self.dice.word("u16,uleb128")),
        );
        self.names.retain(|name| name.ty != ValueType::Pool);
        self.learn(pool.clone(), &ValueType::Pool);
        let user = match self.dice.one_in(2) {
            true => format!("[{}; {}]", self.call(false)?, self.extent()),
            false => format!("{} at {} in {pool}", self.closed(1)?, self.declare("u16")),
        };
        let rest = match self.dice.below(3) {
            0 => format!("pool(from file) within {size}"),
            1 => format!("pool at {start}, {}: u8 at {size}", self.fresh_name()),
            _ => format!("pool(shared, align 4) at {start} within {size}"),
        };
        Some(format!("{}, {pool}: {rest}", self.field(user)))
    }

    /// Two arrays that one field counts, either of which may round it.
    fn shared_count(&mut self) -> Option<String> {
        let count = self.declare("u8");
        let mut array = || {
            let count = if self.dice.one_in(3) {
                count.clone()
            } else {
                self.solvable(&count)
            };
            format!("{}: [u8; {count}]{}", self.fresh_name(), self.condition(6))
        };
        Some(format!("{}, {}", array(), array()))
    }

    /// A pool of short entries, whose offsets random bytes can get right.
    fn small_pool(&mut self) -> Option<String> {
        let (dice, pool) = (self.dice, self.fresh_name());
        let (size, start) = (self.declare("u8"), self.declare("u8"));
        let mut members = Vec::new();
        for _ in 0..=dice.below(2) {
            let ((offset, condition), ty) = (self.offset(), dice.word("u8,u16,cstr,[u8; 3]"));
            members.push(format!(
                "{}: {ty} at {offset} in {pool}{condition}",
                self.fresh_name()
            ));
        }
        let options = dice.word(",(shared),(from struct),(align 2)");
        let (start, size) = (
            dice.word("_,_,_ * 2").replace('_', &start),
            dice.word("_,_,_ * 4").replace('_', &size),
        );
        Some(format!(
            "{}, {pool}: pool{options} at {start} within {size}",
            members.join(", ")
        ))
    }

    /// A look at bytes that are most likely there.
    fn pinned(&mut self) -> String {
        let (offset, ty) = (self.declare("u8"), self.scalar());
        let (owner, name) = (self.fresh_name(), self.fresh_name());
        format!(
            "{owner}: [u8; 8], {name}: {ty} at {offset} & 3 pinned{}",
            self.condition(4)
        )
    }

    fn placed(&mut self) -> Option<String> {
        let dice = self.dice;
        let ty = if dice.one_in(6) {
            self.choice()?
        } else {
            self.closed(1)?
        };
        let place = match dice.below(8) {
            0 => format!("{}{} pinned", self.small(), dice.word(", in file")),
            1 => dice.word("40,64 in file").to_owned(),
            2 | 3 => format!("{}{}", self.extent(), dice.word(",, in file")),
            4 | 5 => {
                let (offset, condition) = self.offset();
                format!("{offset}{}{condition}", dice.word(",, in file"))
            }
            _ => {
                let (offset, condition) = self.offset();
                format!("{offset} in {}{condition}", self.pool())
            }
        };
        Some(self.field(format!("{ty} at {place}")))
    }

    fn recursive(&mut self) -> Option<String> {
        let own = self.call_to(self.spec.structs.last()?)?;
        let ty = match self.dice.below(3) {
            0 => format!("{own} if {}", self.declare("bool")),
            1 => format!("[{own}; {}]", self.declare("u8")),
            _ => format!(
                "match {} {{ A => more: {own}, _ => done }}",
                self.declare("Closed")
            ),
        };
        Some(format!("{}: {ty}", self.fresh_name()))
    }
}
