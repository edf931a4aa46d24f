//! Guesses at what a name that is not known was meant to be. **Unstable.**

use crate::diagnostic::Diagnostic;

/// The candidate that is a slip of the fingers away from `name`.
pub fn closest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_ascii_lowercase();
    let allowed = (name.len() / 3).clamp(usize::from(name.len() > 1), 4);
    let is_near = |other: &&str| {
        *other != name && name.len() < 100 && other.len().abs_diff(name.len()) <= allowed
    };
    let distances = candidates.filter(is_near).map(|other| {
        (
            strsim::osa_distance(&wanted, &other.to_ascii_lowercase()),
            other,
        )
    });
    distances
        .min()
        .filter(|best| best.0 <= allowed)
        .map(|best| best.1)
}

/// What to say after an unknown name: "did you mean" with the [`closest`] known one, or else the first few.
pub fn hint<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    match closest(unknown, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => {
            let listed = known[..known.len().min(MOST_LISTED)].join("`, `");
            let more = if known.len() > MOST_LISTED {
                ", ..."
            } else {
                ""
            };
            format!("expected one of `{listed}`{more}")
        }
    }
}

/// Adds "did you mean" if one of the candidates is close to `name`.
pub(crate) fn suggest<'a>(
    mistake: Diagnostic,
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Diagnostic {
    match closest(name, candidates) {
        Some(other) => mistake.hint(format!("did you mean `{other}`?")),
        None => mistake,
    }
}

/// `__u32` and `UINT32_T` without their decoration.
fn stem(name: &str) -> String {
    name.to_ascii_lowercase()
        .trim_start_matches('_')
        .trim_end_matches("_t")
        .to_owned()
}

/// The built-in type that another language calls `name`.
pub(crate) fn same_type(name: &str) -> Option<String> {
    let word = stem(name);
    let (kind, bits) = word.split_at(
        word.find(|c: char| c.is_ascii_digit())
            .unwrap_or(word.len()),
    );
    let is_width = matches!(
        bits,
        "8" | "16" | "24" | "32" | "40" | "48" | "56" | "64" | "128"
    );
    let same = match (kind, bits) {
        ("u" | "uint", _) if is_width => return Some(format!("u{bits}")),
        ("i" | "s" | "int" | "sint", _) if is_width => return Some(format!("i{bits}")),
        ("f" | "float", "32") | ("float", "") => "f32",
        ("f" | "float", "64") | ("double", "") => "f64",
        ("byte" | "char" | "uchar", "") => "u8",
        ("short", "") => "i16",
        ("ushort" | "word", "") => "u16",
        ("int", "") => "i32",
        ("uint" | "unsigned" | "dword", "") => "u32",
        ("qword", "") => "u64",
        ("boolean", "") => "bool",
        ("varint", "") | ("leb", "128") => "uleb128",
        ("bytes", "") => "[u8; count]",
        _ => return None,
    };
    Some(same.to_owned())
}

/// How to spell a type that another language calls `name`.
pub(crate) fn advice(name: &str) -> Option<String> {
    if let Some(same) = same_type(name) {
        return Some(format!("write `{same}`"));
    }
    let word = stem(name);
    for (marker, order) in [("le", "little"), ("be", "big")] {
        let prefixed = || Some(format!("u{}", word.strip_prefix(marker)?));
        let plain = word
            .strip_suffix(marker)
            .map(|rest| rest.trim_end_matches('_').to_owned())
            .or_else(prefixed);
        if let Some(plain) = plain.and_then(|plain| same_type(&plain)) {
            return Some(format!(
                "write `{plain} endian {order}`, or put `endian {order};` at the top of the file"
            ));
        }
    }
    let bits = word
        .strip_prefix(['u', 'i'])
        .and_then(|bits| bits.parse::<u8>().ok());
    let advice = match word.as_str() {
        "string" | "str" | "cstring" => {
            "a string says how it ends: `cstr`, `utf8 within size` or `ascii padded within 16`"
        }
        "usize" | "isize" | "size" | "long" | "ulong" | "uintptr" => {
            "a format fixes its widths: write `u32`, `u64`, or `uint(width)` for one that varies"
        }
        _ if bits.is_some() => "an integer is `u1` to `u64`, `i2` to `i64`, `u128` or `i128`",
        _ => return None,
    };
    Some(advice.to_owned())
}
