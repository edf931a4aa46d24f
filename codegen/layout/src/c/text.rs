//! Names and comments that are safe in C and C++.

use std::collections::HashSet;

/// The keywords of C23 and C++20, and the lower-case macros and types of compilers and of the headers
/// that are likely to be in scope.
const RESERVED: &str = "\
    alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char16_t char32_t \
    char8_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr \
    constinit continue decltype default delete do double dynamic_cast else enum errno explicit export \
    extern false float for friend goto i386 if inline int linux long mips mutable namespace new noexcept \
    noreturn not not_eq nullptr offsetof operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof sparc static static_assert static_cast \
    stderr stdin stdout struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual union unix unsigned using virtual void volatile while xor xor_eq";

/// The names of one scope, each handed out once.
#[derive(Default)]
pub(super) struct Names {
    prefix: String,
    taken: HashSet<String>,
}

impl Names {
    /// The file scope of a header, where each name starts with that of the spec's file.
    pub(super) fn new(stem: &str) -> Self {
        let words = stem.split(|letter: char| !letter.is_ascii_alphanumeric());
        let mut words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        if words
            .first()
            .is_none_or(|word| word.starts_with(|letter: char| letter.is_ascii_digit()))
        {
            words.insert(0, "spec");
        }
        Self {
            prefix: words.join("_"),
            ..Self::default()
        }
    }

    pub(super) fn prefix(&self) -> &str {
        &self.prefix
    }

    /// A name of the file scope, which is also free with each of `suffixes`.
    pub(super) fn global(&mut self, name: &str, suffixes: &[&str]) -> String {
        self.claim(format!("{}_{name}", self.prefix), suffixes)
    }

    /// The name of a member.
    pub(super) fn member(&mut self, name: &str) -> String {
        // Macros are upper-case, and the standard's types end in `_t`.
        let may_be_taken = RESERVED.split(' ').any(|word| word == name)
            || name.ends_with("_t")
            || (name.len() > 1 && !name.contains(|letter: char| letter.is_ascii_lowercase()))
            || name
                .strip_prefix('_')
                .is_some_and(|rest| !rest.starts_with(char::is_lowercase));
        self.claim(
            format!("{name}{}", if may_be_taken { "_" } else { "" }),
            &[],
        )
    }

    fn claim(&mut self, mut name: String, suffixes: &[&str]) -> String {
        let forms = |name: &str| -> Vec<String> {
            suffixes
                .iter()
                .chain(&[""])
                .map(|suffix| format!("{name}{suffix}"))
                .collect()
        };
        while forms(&name).iter().any(|form| self.taken.contains(form)) {
            name.push('_');
        }
        self.taken.extend(forms(&name));
        name
    }
}

/// A block comment with a final line break, or nothing for no text.
pub(super) fn comment(text: &str, indent: &str) -> String {
    let is_unsafe = |letter: char| {
        let is_bidi_control = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        is_bidi_control || (letter.is_control() && letter != '\n')
    };
    let text = text
        .trim()
        .replace(is_unsafe, " ")
        .replace("\n\n\n\n", "\n\n");
    // The last is a trigraph for a backslash.
    let text = text
        .replace("*/", "* /")
        .replace("/*", "/ *")
        .replace("??/", "?? /");
    match text.lines().count() {
        0 => String::new(),
        1 => format!("{indent}/* {text} */\n"),
        _ => {
            let lines = text
                .lines()
                .map(|line| format!("{indent} * {line}").trim_end().to_owned());
            format!(
                "{indent}/*\n{}\n{indent} */\n",
                lines.collect::<Vec<_>>().join("\n")
            )
        }
    }
}

/// A constant that keeps its value in any expression.
pub(super) fn literal(value: i128) -> String {
    match value {
        0..=0xffff => value.to_string(),
        0x1_0000..=0xffff_ffff => format!("UINT32_C({value:#x})"),
        0x1_0000_0000.. => format!("UINT64_C({value:#x})"),
        -0x7fff..0 => format!("({value})"),
        _ => format!("(-INT64_C({}) - 1)", -(value + 1)),
    }
}
