//! The keys of a field, an instance and a parameter.

use super::parse::{Parser, integer};
use super::yaml::{Content, Node};
use crate::expr::{EnumId, Expr, TypeId};
use crate::model::{
    Field, Int, Kind, Model, Order, Process, Repeat, Size, Terminator, Ty, ValueInstance, primitive,
};
use crate::problem::{Place, Result};

const FIELD_KEYS: &str = "id doc doc-ref contents type repeat repeat-expr repeat-until if size size-eos \
    process enum encoding terminator consume include eos-error pad-right parent valid pos io";

/// Each of our character sets with Kaitai's names for it, in lower case and with no `-` or `_`.
const ENCODINGS: [(&str, &str); 26] = [
    ("ascii", "ascii usascii"),
    ("utf8", "utf8"),
    ("utf16", "utf16le utf16be"),
    ("latin1", "iso88591 latin1"),
    ("iso8859_2", "iso88592"),
    ("iso8859_5", "iso88595"),
    ("iso8859_7", "iso88597"),
    ("iso8859_15", "iso885915"),
    ("cp437", "ibm437 cp437"),
    ("cp866", "ibm866 cp866"),
    ("cp1250", "windows1250 cp1250"),
    ("cp1251", "windows1251 cp1251"),
    ("cp1252", "windows1252 cp1252"),
    ("cp1253", "windows1253 cp1253"),
    ("cp1254", "windows1254 cp1254"),
    ("cp1255", "windows1255 cp1255"),
    ("cp1256", "windows1256 cp1256"),
    ("cp1257", "windows1257 cp1257"),
    ("cp1258", "windows1258 cp1258"),
    ("koi8_r", "koi8r"),
    ("mac_roman", "macroman macintosh"),
    ("shift_jis", "shiftjis sjis"),
    ("euc_jp", "eucjp"),
    ("euc_kr", "euckr"),
    ("gb18030", "gb18030"),
    ("big5", "big5"),
];

/// The type that an attribute is in, with its defaults.
pub(crate) struct Scope<'a> {
    pub(crate) model: &'a Model,
    pub(crate) id: TypeId,
    pub(crate) encoding: Option<&'a Node>,
    pub(crate) bit_order: Order,
    pub(crate) has_endian: bool,
}

impl Scope<'_> {
    pub(crate) fn expr(&self, node: &Node) -> Result<Expr> {
        if let Content::List(items) = &*node.content {
            return Ok(Expr::Bytes(items.iter().map(byte).collect::<Result<_>>()?));
        }
        let parser = Parser::new(self.model, self.id, node.text()?);
        parser
            .whole_expression()
            .map_err(|cause| node.place.problem(cause))
    }

    fn optional(&self, node: &Node, key: &str) -> Result<Option<Expr>> {
        node.get(key).map(|node| self.expr(node)).transpose()
    }

    fn enumeration(&self, node: &Node) -> Result<Option<EnumId>> {
        let Some(node) = node.get("enum") else {
            return Ok(None);
        };
        let name = node.text()?;
        let path: Vec<&str> = name.split("::").collect();
        let unknown = || node.place.problem(format_args!("unknown enum `{name}`"));
        self.model
            .find_enum(self.id, &path)
            .ok_or_else(unknown)
            .map(Some)
    }

    pub(crate) fn param(&self, node: &Node) -> Result<Ty> {
        node.check_keys("id type enum doc doc-ref")?;
        if let Some(id) = self.enumeration(node)? {
            return Ok(Ty::Enum(id));
        }
        let name = node.get("type").map_or(Ok("bytes"), Node::text)?;
        let element = name.trim_end_matches("[]");
        let ty = match (element, primitive(element)) {
            ("bool", _) | (_, Some(Kind::Bits(1, _))) => Ty::Bool,
            (_, Some(Kind::Int(int, _))) => Ty::Int(int),
            (_, Some(Kind::Bits(bits, _))) => Ty::Int(Int {
                bits,
                is_signed: false,
            }),
            (_, Some(_)) => Ty::Float,
            ("bytes", _) => Ty::Bytes,
            ("str", _) => Ty::Text("utf8"),
            ("io", _) => Ty::Stream,
            ("struct" | "any", _) => Ty::Any,
            _ => Ty::Struct(self.user(&element.split("::").collect::<Vec<_>>(), node)?),
        };
        Ok(if element == name {
            ty
        } else {
            Ty::Array(ty.into())
        })
    }

    fn user(&self, path: &[&str], node: &Node) -> Result<TypeId> {
        let unknown = || {
            node.place
                .problem(format_args!("unknown type `{}`", path.join("::")))
        };
        self.model.find_type(self.id, path).ok_or_else(unknown)
    }

    pub(crate) fn value(&self, name: String, place: &Place, node: &Node) -> Result<ValueInstance> {
        node.check_keys("value enum if doc doc-ref")?;
        Ok(ValueInstance {
            name,
            place: place.clone(),
            doc: doc(node)?,
            value: self.expr(node.require("value")?)?,
            enumeration: self.enumeration(node)?,
            condition: self.optional(node, "if")?,
        })
    }

    pub(crate) fn field(&self, name: &str, place: &Place, node: &Node) -> Result<Field> {
        node.check_keys(FIELD_KEYS)?;
        let flag = |key, default| node.get(key).map_or(Ok(default), Node::flag);
        let ty = node.get("type");
        let is_strz = ty.is_some_and(|ty| ty.text().is_ok_and(|name| name == "strz"));
        let terminator = match node
            .get("terminator")
            .map(byte)
            .transpose()?
            .or(is_strz.then_some(0))
        {
            Some(byte) => Some(Terminator {
                byte,
                is_consumed: flag("consume", true)?,
                is_included: flag("include", false)?,
                is_required: flag("eos-error", true)?,
            }),
            None => None,
        };
        let enumeration = self.enumeration(node)?;
        let field = Field {
            name: name.to_owned(),
            place: place.clone(),
            doc: doc(node)?,
            kind: match (node.get("contents"), ty) {
                (Some(contents), _) => Kind::Magic(magic(contents)?),
                (_, Some(ty)) if ty.is_map() => self.switch(ty, node)?,
                (_, Some(ty)) => self.kind(ty, node)?,
                (None, None) => Kind::Bytes,
            },
            enumeration,
            has_hex_cases: (ty.iter().flat_map(|ty| ty.entries_of("cases")).flatten())
                .any(|(key, _)| key.text().is_ok_and(|key| key.starts_with("0x"))),
            size: match (self.optional(node, "size")?, flag("size-eos", false)?) {
                (Some(_), true) => {
                    return Err(place.problem("`size` and `size-eos` exclude each other"));
                }
                (Some(size), _) => Size::Given(size),
                (_, true) => Size::ToEnd,
                _ => Size::Natural,
            },
            terminator,
            pad: node.get("pad-right").map(byte).transpose()?,
            process: node
                .get("process")
                .map(|node| self.process(node))
                .transpose()?,
            repeat: self.repeat(node)?,
            condition: self.optional(node, "if")?,
            valid: node
                .get("valid")
                .map(|node| self.valid(node, enumeration))
                .transpose()?,
            pos: self.optional(node, "pos")?,
            io: self.optional(node, "io")?,
            parent: self.optional(node, "parent")?.unwrap_or(Expr::This),
        };
        check(field)
    }

    fn kind(&self, ty: &Node, field: &Node) -> Result<Kind> {
        let name = ty.text()?;
        if matches!(name, "str" | "strz") {
            let missing = || ty.place.problem("text needs an `encoding`");
            return text(
                field
                    .get("encoding")
                    .or(self.encoding)
                    .ok_or_else(missing)?,
            );
        }
        match primitive(name) {
            Some(Kind::Bits(bits, None)) => Ok(Kind::Bits(bits, Some(self.bit_order))),
            Some(Kind::Int(Int { bits: 16.., .. }, None) | Kind::Float(_, None))
                if !self.has_endian =>
            {
                Err(ty
                    .place
                    .problem(format_args!("`{name}` needs a byte order")))
            }
            Some(kind) => Ok(kind),
            None => {
                let parsed = Parser::new(self.model, self.id, name).whole_type();
                let (path, arguments) = parsed.map_err(|cause| ty.place.problem(cause))?;
                Ok(Kind::User(self.user(&path, ty)?, arguments))
            }
        }
    }

    fn switch(&self, ty: &Node, field: &Node) -> Result<Kind> {
        ty.check_keys("switch-on cases")?;
        let mut cases = Vec::new();
        for (key, case) in ty.require("cases")?.entries()? {
            let is_framed = ["size", "size-eos", "terminator"]
                .iter()
                .any(|key| field.get(key).is_some());
            let mut kind = self.kind(case, field)?;
            match (case.text()?, is_framed) {
                ("str", false) => {
                    return Err(case
                        .place
                        .problem("this needs `size`, `size-eos` or `terminator`"));
                }
                ("strz", true) => kind = Kind::UpToZero(kind.into()),
                _ => {}
            }
            let value = Some(self.expr(key)?).filter(|value| !value.is_name("_"));
            cases.push((value, kind));
        }
        if cases.len() > 1024 {
            return Err(ty.place.problem("more than 1024 cases"));
        }
        cases.sort_by_key(|(value, _)| value.is_none());
        Ok(Kind::Switch(self.expr(ty.require("switch-on")?)?, cases))
    }

    fn process(&self, node: &Node) -> Result<Process> {
        let name = node.text()?;
        let parsed = Parser::new(self.model, self.id, name).whole_type();
        match parsed
            .as_ref()
            .map(|(path, arguments)| (&**path, &**arguments))
        {
            Ok((["zlib"], [])) => Ok(Process::Zlib),
            Ok((["xor"], [key])) => Ok(Process::Xor(key.clone())),
            _ => Err(node
                .place
                .problem(format_args!("there is no codec for `{name}`"))),
        }
    }

    fn repeat(&self, field: &Node) -> Result<Option<Repeat>> {
        let Some(node) = field.get("repeat") else {
            return match field.get("repeat-expr").or(field.get("repeat-until")) {
                Some(key) => Err(key.place.problem("`repeat` is missing")),
                None => Ok(None),
            };
        };
        Ok(Some(match node.text()? {
            "eos" => Repeat::ToEnd,
            "expr" => Repeat::Count(self.expr(field.require("repeat-expr")?)?),
            "until" => Repeat::Until(self.expr(field.require("repeat-until")?)?),
            _ => return Err(node.place.problem("expected `eos`, `expr` or `until`")),
        }))
    }

    fn valid(&self, node: &Node, enumeration: Option<EnumId>) -> Result<Expr> {
        let compare = |operator, value| Expr::name("_").binary(operator, value);
        if !node.is_map() {
            return Ok(compare("==", self.expr(node)?));
        }
        node.check_keys("eq min max any-of expr in-enum")?;
        let mut tests = Vec::new();
        for (key, operator) in [("eq", "=="), ("min", ">="), ("max", "<=")] {
            tests.extend(
                self.optional(node, key)?
                    .map(|value| compare(operator, value)),
            );
        }
        tests.extend(self.optional(node, "expr")?);
        let allowed = node.list_of("any-of")?.iter().map(|node| self.expr(node));
        let mut allowed = allowed.collect::<Result<Vec<_>>>()?;
        if node.get("in-enum").map_or(Ok(false), Node::flag)? {
            let id = enumeration.ok_or_else(|| node.place.problem("`in-enum` needs an `enum`"))?;
            let variants = self.model.enums[id].variants.iter();
            allowed.extend(variants.map(|variant| Expr::Variant(id, variant.value)));
        }
        let allowed: Vec<Expr> = allowed
            .into_iter()
            .map(|value| compare("==", value))
            .collect();
        tests.extend(joined("||", &allowed));
        joined("&&", &tests).ok_or_else(|| node.place.problem("`valid` checks nothing"))
    }
}

/// The tests as a balanced tree, so that many do not make it deep.
fn joined(operator: &'static str, tests: &[Expr]) -> Option<Expr> {
    if tests.len() < 2 {
        return tests.first().cloned();
    }
    let (left, right) = tests.split_at(tests.len().div_ceil(2));
    Some(joined(operator, left)?.binary(operator, joined(operator, right)?))
}

fn check(mut field: Field) -> Result<Field> {
    if matches!((&field.kind, &field.size), (Kind::Magic(bytes), &Size::Given(Expr::Int(size))) if size == bytes.len() as i128)
    {
        field.size = Size::Natural;
    }
    let is_integer = matches!(field.kind, Kind::Int(..) | Kind::Bits(..));
    let has_own_size = field.kind.bits().is_some() || matches!(field.kind, Kind::Magic(_));
    let has_number_case = field.kind.cases().iter().any(|case| case.bits().is_some());
    let needs_size = matches!(field.kind, Kind::Bytes | Kind::Text(..));
    let needs_size = needs_size || field.process.is_some() || field.pad.is_some();
    let mistake = if needs_size && !field.is_framed() {
        "this needs `size`, `size-eos` or `terminator`"
    } else if has_own_size && field.is_framed() {
        "a number or `contents` with a size or a terminator cannot be imported"
    } else if has_number_case
        && (field.terminator.is_some() || field.pad.is_some() || field.process.is_some())
    {
        "a switch with a number among its cases cannot have a terminator, padding or `process`"
    } else if field.enumeration.is_some() && !is_integer {
        "`enum` needs one integer type"
    } else {
        // Padding only applies to a known size.
        field.pad = field.pad.filter(|_| field.size != Size::Natural);
        return Ok(field);
    };
    Err(field.place.problem(mistake))
}

fn text(encoding: &Node) -> Result<Kind> {
    let given = encoding.text()?;
    let name = given.to_ascii_lowercase().replace(['-', '_'], "");
    let order = match &*name {
        "utf16le" => Some(Order::Little),
        "utf16be" => Some(Order::Big),
        _ => None,
    };
    let found = ENCODINGS
        .iter()
        .find(|(_, names)| names.split(' ').any(|own| own == name));
    let unknown = || {
        encoding
            .place
            .problem(format_args!("there is no character set `{given}`"))
    };
    Ok(Kind::Text(found.ok_or_else(unknown)?.0, order))
}

fn magic(node: &Node) -> Result<Vec<u8>> {
    let is_list = node.list().is_ok();
    let mut bytes = Vec::new();
    for part in node.one_or_more() {
        let text = part.text()?;
        let is_plain = matches!(*part.content, Content::Scalar { is_plain: true, .. });
        // In a list, Kaitai takes even a quoted number for a byte.
        let is_digits =
            |text: &str, radix| !text.is_empty() && text.chars().all(|digit| digit.is_digit(radix));
        if is_plain && integer(text).is_some()
            || is_list
                && text
                    .strip_prefix("0x")
                    .is_some_and(|digits| is_digits(digits, 16))
        {
            bytes.push(byte(part)?);
        } else if is_list && is_digits(text, 10) {
            return Err(part
                .place
                .problem("quoted digits in a list may mean a byte or text; write the bytes"));
        } else {
            bytes.extend(text.as_bytes());
        }
    }
    Ok(bytes)
}

pub(crate) fn number(node: &Node) -> Result<i128> {
    integer(node.text()?).ok_or_else(|| node.place.problem("expected an integer"))
}

fn byte(node: &Node) -> Result<u8> {
    u8::try_from(number(node)?).map_err(|_| node.place.problem("expected a byte, from 0 to 255"))
}

pub(crate) fn identifier(node: &Node) -> Result<String> {
    let name = node.text()?;
    let is_allowed = |letter| matches!(letter, 'a'..='z' | '0'..='9' | '_');
    if !name.starts_with(|first: char| first.is_ascii_lowercase())
        || !name.chars().all(is_allowed)
        || name.len() > 200
    {
        let message = "a name is a lower-case letter and up to 199 more, or digits, or `_`";
        return Err(node.place.problem(message));
    }
    Ok(name.to_owned())
}

/// `doc`, with a paragraph for each `doc-ref`.
pub(crate) fn doc(node: &Node) -> Result<String> {
    let mut paragraphs = Vec::new();
    for text in node.get("doc").map_or(&[][..], Node::one_or_more) {
        paragraphs.push(text.text()?.trim().to_owned());
    }
    for reference in node.get("doc-ref").map_or(&[][..], Node::one_or_more) {
        let text = reference.text()?.trim();
        let (first, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        paragraphs.push(match first.contains("://") {
            true => format!("See <{first}>{rest}"),
            false => format!("See {text}"),
        });
    }
    Ok(paragraphs.join("\n\n"))
}
