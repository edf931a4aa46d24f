//! Values as text for people. Nothing from a file comes out as a control character.

use std::borrow::Cow;
use std::fmt::{self, Display, Write as _};
use std::ops::Range;

use bytespec_executor::{CompressedView, Leaf, Limits, Node};
use bytespec_front::ir::Role;
use bytespec_output::printable;

/// The bytes that stand for a longer array.
pub(crate) const SHORT_BYTES: usize = 32;

/// The characters that stand for a longer text.
pub(crate) const SHORT_TEXT: usize = 80;

/// From here on, a number is as likely to be an address or a hash as a quantity.
const HEX_FROM: i128 = 1 << 16;

/// Bytes in hexadecimal, with spaces between them.
pub(crate) struct Hex<'a>(pub(crate) &'a [u8]);

impl Display for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<String> = self.0.iter().map(|byte| format!("{byte:02x}")).collect();
        f.pad(&pairs.join(" "))
    }
}

/// Bytes as in the right margin of a hex dump.
pub(crate) fn margin(bytes: &[u8]) -> String {
    let shown = |byte| {
        if is_visible(byte) {
            char::from(byte)
        } else {
            '.'
        }
    };
    bytes.iter().copied().map(shown).collect()
}

fn is_visible(byte: u8) -> bool {
    byte == b' ' || byte.is_ascii_graphic()
}

/// `1 byte`, `2 bytes`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `[3]` or `[3..=7]`, for a range that is not empty.
pub(crate) fn indices(range: Range<usize>) -> String {
    match range.len() {
        1 => format!("[{}]", range.start),
        _ => format!("[{}..={}]", range.start, range.end - 1),
    }
}

/// A string in quotes. Only what would act on the screen is escaped, so that any script stays readable.
pub(crate) fn quoted(text: &str) -> String {
    let text = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\0', "\\0");
    format!("\"{}\"", printable(&text))
}

/// A leaf on one line, with a long one cut short.
pub(crate) fn brief(leaf: &Leaf<'_>) -> String {
    match leaf {
        Leaf::Unit => "()".to_owned(),
        Leaf::Bool(flag) => flag.to_string(),
        Leaf::Enum {
            variant: Some(variant),
            ..
        } => variant.name.text.clone(),
        Leaf::Enum {
            declaration,
            number,
            ..
        } if declaration.is_byte_string => {
            let places = (0..declaration.repr.bytes).rev();
            let letters: Vec<u8> = places.map(|place| (number >> (8 * place)) as u8).collect();
            bytes(&letters, letters.len())
        }
        Leaf::Int(number) | Leaf::Enum { number, .. } => number.to_string(),
        Leaf::BigInt(number) => number.to_string(),
        Leaf::F32(number) => format!("{number:?}"),
        Leaf::F64(number) => format!("{number:?}"),
        Leaf::Bits { .. } => set_bits(leaf),
        Leaf::Bytes(content) => bytes(content, content.len()),
        Leaf::Text(text) => match text.char_indices().nth(SHORT_TEXT) {
            Some((end, _)) => format!(
                "{}... ({} characters)",
                quoted(&text[..end]),
                text.chars().count()
            ),
            None => quoted(text),
        },
        Leaf::Compressed(data) => {
            let (mut start, mut size) = (Vec::new(), 0);
            inflate(data, |piece| {
                start.extend(piece.iter().take(SHORT_BYTES - start.len()));
                size += piece.len();
            });
            format!("inflates to {}", bytes(&start, size))
        }
    }
}

/// As [`brief`], and in hexadecimal too where that helps.
pub(crate) fn annotated(node: &Node<'_>, leaf: &Leaf<'_>) -> String {
    let is_checksum = node
        .field
        .is_some_and(|field| matches!(field.role, Role::Checksum(_)));
    match *leaf {
        Leaf::Int(number) if number >= HEX_FROM || is_checksum => format!("{number} ({number:#x})"),
        Leaf::Enum {
            declaration,
            number,
            variant: None,
        } if !declaration.is_byte_string && number > 9 => {
            format!("{number} ({number:#x})")
        }
        Leaf::BigInt(number) => format!("{number} ({number:#x})"),
        // As the spec writes it.
        Leaf::Bytes(ref magic) if node.is_constant() && magic.len() <= SHORT_BYTES => {
            format!("b\"{}\"", magic.escape_ascii())
        }
        _ => brief(leaf),
    }
}

/// An array of `size` bytes that starts with `start`, as a byte string if it is mostly text.
pub(crate) fn bytes(start: &[u8], size: usize) -> String {
    let start = &start[..start.len().min(SHORT_BYTES)];
    let visible = start.iter().filter(|&&byte| is_visible(byte)).count();
    let mut text = if 4 * visible >= 3 * start.len() {
        format!("b\"{}\"", start.escape_ascii())
    } else {
        Hex(start).to_string()
    };
    if size > start.len() {
        // A string takes any text.
        let _ = write!(text, "... ({size} bytes)");
    }
    text
}

/// The runs that are not zero.
fn set_bits(leaf: &Leaf<'_>) -> String {
    let runs: Vec<String> = bit_runs(leaf)
        .filter_map(|(name, value)| match value {
            Leaf::Bool(false) | Leaf::Int(0) => None,
            Leaf::Bool(true) => Some(name.to_owned()),
            _ => Some(format!("{name}: {}", brief(&value))),
        })
        .collect();
    format!("{{{}}}", runs.join(", "))
}

/// The named runs of a `bits` value, and then its other bits as `_`.
pub(crate) fn bit_runs<'a>(leaf: &Leaf<'a>) -> impl Iterator<Item = (&'a str, Leaf<'a>)> + use<'a> {
    let unnamed = leaf.unnamed_bits();
    let unnamed = i128::try_from(unnamed).map_or(Leaf::BigInt(unnamed), Leaf::Int);
    let named = leaf
        .runs()
        .map(|(run, value)| (run.name.text.as_str(), value));
    named.chain([("_", unnamed)])
}

fn inflate(data: &CompressedView<'_>, take: impl FnMut(&[u8])) {
    // The inspection has inflated this stream under the user's limits, so it cannot fail now.
    let _ = data.inflate_pieces(Limits::new().work(u64::MAX), take);
}

/// All bytes of a byte array, or all that a stream inflates to.
pub(crate) fn content<'l>(leaf: &'l Leaf<'_>) -> Option<Cow<'l, [u8]>> {
    match leaf {
        Leaf::Bytes(bytes) => Some(Cow::Borrowed(bytes)),
        Leaf::Compressed(data) => {
            let mut plain = Vec::new();
            inflate(data, |piece| plain.extend_from_slice(piece));
            Some(Cow::Owned(plain))
        }
        _ => None,
    }
}

/// The first paragraph of a doc comment, on one line.
pub(crate) fn summary(docs: &str) -> String {
    let lines: Vec<&str> = docs
        .lines()
        .take_while(|line| !line.trim().is_empty())
        .collect();
    lines.join(" ")
}
