//! Made-up types.

use bytespec_front::ir::{Struct, ValueType};

use crate::specs::Draft;

const INTS: &str = "u8,u8,u8,u8,u8,i8,u16,i16,u24,i24,u32,i32,u40,i40,u48,i48,u56,i56,u64,i64,u128,i128,uleb128,sleb128,vlq";

impl Draft<'_> {
    pub(crate) fn int_type(&self) -> &'static str {
        self.dice.word(INTS)
    }

    pub(crate) fn scalar(&self) -> String {
        match self.dice.below(13) {
            12 => self.dice.word("laced,Address").to_owned(),
            10 | 11 => self.dice.word("f16,bf16,Far,Short,zigzag(uleb128),bcd(u16),Closed(u16),decimal within 3,hex within 2,int(..) within 3").to_owned(),
            0..=4 => self.int_type().to_owned(),
            5 => format!("{}({} + 1)", self.dice.word("uint,int"), self.small()),
            _ => self
                .dice
                .word("bool,bool,Closed,Closed,Open,Tag,Magic,Low,Low,High,Wide,f32,f64")
                .to_owned(),
        }
    }

    fn encoding(&self) -> &'static str {
        self.dice.word("ascii,latin1,utf8,raw_utf8,utf16")
    }

    /// A type that ends by itself.
    pub(crate) fn closed(&mut self, depth: usize) -> Option<String> {
        let dice = self.dice;
        Some(match dice.below(if depth == 0 { 8 } else { 17 }) {
            0..=2 => self.scalar(),
            3 => format!("[u8; {}]", self.extent()),
            4 => format!(
                "{} {}",
                self.encoding(),
                dice.word("terminated,terminated(b'\\n')")
            ),
            5 => format!(
                "{} {} within 2 * {}",
                self.encoding(),
                dice.word("padded,padded(b' ')"),
                self.small()
            ),
            6 | 7 => self.call(false).unwrap_or_else(|| self.scalar()),
            8..=10 => format!("[{}; {}]", self.closed(depth - 1)?, self.extent()),
            11 => format!("[{}; {}]", self.closed(0)?, dice.word("1,2,5")),
            12 => format!("{} within {}", self.closed(depth - 1)?, self.extent()),
            13 | 14 => format!("{} within {}", self.open(depth - 1)?, self.extent()),
            15 => self.until()?,
            _ => self.parallel()?,
        })
    }

    /// A type that runs to the end of its region.
    pub(crate) fn open(&mut self, depth: usize) -> Option<String> {
        match self.dice.below(6) {
            0 => Some("[u8; ..]".to_owned()),
            1 if self.dice.one_in(3) => Some(self.dice.word("uint(..),int(..)").to_owned()),
            1 => Some(self.encoding().to_owned()),
            2 | 3 => self.call(true),
            _ => Some(format!("[{}; ..]", self.closed(depth)?)),
        }
    }

    /// A struct with its arguments.
    pub(crate) fn call(&mut self, is_open_ended: bool) -> Option<String> {
        let earlier = &self.spec.structs[..self.spec.structs.len() - 1];
        let callee = self.dice.pick(
            earlier
                .iter()
                .filter(|item| item.layout.is_open_ended == is_open_ended),
        )?;
        self.call_to(callee)
    }

    pub(crate) fn call_to(&mut self, callee: &Struct) -> Option<String> {
        // A struct parameter is not in the IR, so the text says what the parameters are.
        let head = &self.spec.sources.files[0].text[callee.name.span.end..];
        let Some(params) = head
            .strip_prefix('(')
            .and_then(|rest| rest.split(')').next())
        else {
            return Some(callee.name.text.clone());
        };
        let types = params
            .split(", ")
            .map(|param| param.split(": ").last().unwrap_or_default());
        let args: Option<Vec<String>> = types.map(|ty| self.argument(ty)).collect();
        Some(format!("{}({})", callee.name.text, args?.join(", ")))
    }

    fn argument(&mut self, ty: &str) -> Option<String> {
        let spec = self.spec;
        let is_named = |known: &ValueType| match *known {
            ValueType::Enum(id) => spec[id].name.text == ty,
            ValueType::Bits(id) => spec[id].name.text == ty,
            ValueType::Struct(id) => spec[id].name.text == ty,
            _ => false,
        };
        match ty {
            "1..=3" => Some(format!("min({} + 1, 3)", self.small())),
            "2 | 4" => Some(format!("if {} {{ 2 }} else {{ 4 }}", self.test(0))),
            "-1..=1" => Some(format!("{} - 1", self.small())),
            "u8" | "u64" | "i16" => Some(self.extent()),
            "bool" => Some(self.test(0)),
            "pool" => Some(self.pool()),
            "utf8" | "latin1" | "[u8]" | "[u16]" => Some(self.sequence(ty)),
            "range" => self.range(),
            _ => Some(self.named(is_named).unwrap_or_else(|| self.declare(ty))),
        }
    }

    /// An expression in which `name` stands for an element.
    fn about<T>(&mut self, name: &str, ty: &ValueType, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.names);
        self.learn(name.to_owned(), ty);
        let made = make(self);
        self.names = outer;
        made
    }

    fn until(&mut self) -> Option<String> {
        if self.dice.one_in(2) {
            return Some(self.dice.word("[u8; until it == 0],[i16; until it < 0],[Low; until it.flag],[Closed; until it == C],[bool; until !it],[cstr; until len(it) == 0]").to_owned());
        }
        let element = self.call(false)?;
        let id = self.spec.struct_named(element.split('(').next()?)?;
        let test = self.about("it", &ValueType::Struct(id), |draft| draft.test(0));
        Some(format!("[{element}; until {test}]"))
    }

    fn parallel(&mut self) -> Option<String> {
        let sources = self
            .names
            .iter()
            .filter(|name| matches!(name.ty, ValueType::Bytes | ValueType::Array(_)));
        let (text, ty) = match self
            .dice
            .pick(sources)
            .map(|source| (source.text.clone(), &source.ty))
        {
            Some((text, ValueType::Array(element))) => (text, (**element).clone()),
            Some((text, _)) => (text, ValueType::Int),
            None => (
                format!("{}{}", self.dice.word("0..,1..="), self.small()),
                ValueType::Int,
            ),
        };
        let name = self.fresh_name();
        self.about(&name, &ty, |draft| {
            let filter = draft.dice.maybe(2, || format!(" if {}", draft.test(0)));
            Some(format!(
                "[{} for {name} in {text}{filter}]",
                draft.closed(0)?
            ))
        })
    }

    pub(crate) fn compressed(&mut self) -> String {
        let dice = self.dice;
        let plain_size = dice.maybe(2, || format!("({})", self.extent()));
        let region = dice.maybe(2, || {
            format!(" within {}", self.declare(dice.word("u16,uleb128")))
        });
        format!("{}{plain_size}{region}", dice.word("zlib,deflate"))
    }

    pub(crate) fn choice(&mut self) -> Option<String> {
        let dice = self.dice;
        let (tag, patterns) = match dice.below(6) {
            0 => (self.test(0), ["true", "false", ""]),
            1 => (self.declare("Closed"), ["A", "Closed::B | C", ""]),
            2 => (self.declare(dice.word("Open,Tag")), ["A", "B | C", "_"]),
            3 => (self.declare("[u8; 2]"), ["b\"ab\"", "_", ""]),
            4 => (
                self.declare(dice.word("u8,uleb128")),
                ["0", "1..=3 | 9", "_"],
            ),
            _ => (self.small(), ["..1", "1..3", "3.."]),
        };
        let has_region = dice.one_in(2);
        let mut arms = Vec::new();
        for pattern in patterns.into_iter().filter(|pattern| !pattern.is_empty()) {
            let data = match dice.below(8) {
                0 | 1 => String::new(),
                2 => format!(": {}", self.compressed()),
                3 | 4 if has_region => format!(": {}", self.open(1)?),
                _ => format!(": {}", self.closed(1)?),
            };
            arms.push(format!("{pattern} => {}{data}", self.fresh_name()));
        }
        let region = if has_region {
            format!(" within {}", self.declare("u16"))
        } else {
            String::new()
        };
        Some(format!("match {tag} {{ {} }}{region}", arms.join(", ")))
    }
}
