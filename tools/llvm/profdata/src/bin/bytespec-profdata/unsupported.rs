//! What `llvm-profdata` does and this command does not.

const COMMANDS: [(&str, &str); 2] = [
    ("overlap", "comparing two profiles"),
    ("order", "ordering functions by their temporal traces"),
];

const FLAGS: [(&[&str], &str); 5] = [
    (&["gcc"], "the gcov format"),
    (&["remapping-file", "r"], "symbol remapping"),
    (
        &["debuginfod", "debug-file-directory", "correlate"],
        "looking for ELF files by their build ID",
    ),
    (
        &["memprof-random-hotness", "memprof-random-hotness-seed"],
        "random hotness",
    ),
    (
        &["sample-profile-format-version"],
        "another version of sample profiles than 103",
    ),
];

/// The refusal of a command.
pub(crate) fn command(name: &str) -> Option<String> {
    let (_, feature) = COMMANDS.iter().find(|(known, _)| *known == name)?;
    Some(format!(
        "unsupported: {feature} (`{name}`); use llvm-profdata for that"
    ))
}

/// The refusal of a flag, given without its dashes.
pub(crate) fn flag(name: &str) -> Option<String> {
    let (names, feature) = FLAGS.iter().find(|(names, _)| names.contains(&name))?;
    let name = if name.len() == 1 { names[0] } else { name };
    Some(format!(
        "unsupported: {feature} (--{name}); use llvm-profdata for that"
    ))
}
