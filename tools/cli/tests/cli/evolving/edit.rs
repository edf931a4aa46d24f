//! The raw profile's spec before and after the edit that `docs/evolving.md` shows.

pub(crate) const PAGE: &str = include_str!("../../../../../docs/evolving.md");
pub(crate) const VERSION_11: &str = include_str!("../../../../../spec/profraw.bspec");

/// The bundled spec with the page's diff undone.
pub(crate) fn version_10() -> String {
    let diff = PAGE.lines().skip_while(|&line| line != "```diff").skip(1);
    let lines: Vec<&str> = diff.take_while(|&line| line != "```").collect();
    let mut spec = VERSION_11.replace("\r\n", "\n");
    for hunk in lines
        .split(|line| line.starts_with("@@"))
        .filter(|hunk| !hunk.is_empty())
    {
        let without = |sign: char| -> String {
            let kept = hunk.iter().filter(|line| !line.starts_with(sign));
            kept.flat_map(|line| [&line[1..], "\n"]).collect()
        };
        let (before, after) = (without('+'), without('-'));
        assert_eq!(
            spec.matches(&after).count(),
            1,
            "the spec does not have:\n{after}"
        );
        spec = spec.replace(&after, &before);
    }
    spec
}
