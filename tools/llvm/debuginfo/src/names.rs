//! The names that compilers give to copies and parts of a function.

/// Drops each of `suffixes` in turn if it is the name's last part. One that ends in a dot takes a number
/// with it.
///
/// ```
/// # use bytespec_debuginfo::without_suffixes;
/// assert_eq!(without_suffixes(b"sum.part.0.llvm.81", &[".llvm.", ".part."]), b"sum");
/// assert_eq!(without_suffixes(b"sum.cold", &[".cold"]), b"sum");
/// assert_eq!(without_suffixes(b"sum.part.0.cold", &[".part."]), b"sum.part.0.cold");
/// ```
pub fn without_suffixes<'n>(name: &'n [u8], suffixes: &[&str]) -> &'n [u8] {
    if !name.contains(&b'.') {
        return name;
    }
    suffixes.iter().fold(name, |name, suffix| {
        let Some(dot) = name.iter().rposition(|&byte| byte == b'.') else {
            return name;
        };
        if name[dot..].starts_with(suffix.as_bytes()) {
            return &name[..dot];
        }
        let stem = name[..=dot].strip_suffix(suffix.as_bytes());
        stem.unwrap_or(name)
    })
}
