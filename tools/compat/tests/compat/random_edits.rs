//! Seeded random edits of the bundled specs: "compatible" must hold on files, and a witness must be one.
//!
//! `BYTESPEC_EDITS=500 cargo test -p bytespec-compat random_edits` tries more of them.

use std::fs;
use std::path::Path;

use bytespec_compat::{Verdict, compare, samples};
use bytespec_executor::{Options, Spec};
use fastrand::Rng;

use crate::support::{check_witness, edited, first_lost, items, summary, tokens};

const EDITS_PER_SPEC: usize = 5;

macro_rules! language_specs {
    ($($name:literal),*) => {
        [$(($name, &[($name, include_str!(concat!("../../../../generated-tests/specs/", $name, ".bspec")))])),*]
    };
}

type Sources = &'static [(&'static str, &'static str)];

/// These have the corners of the language that no bundled format needs.
const LANGUAGE: [(&str, Sources); 3] = language_specs!("arrays", "places", "scalars");

/// Words that can stand for each other.
const ALTERNATIVES: [&[&str]; 9] = [
    &[
        "u8", "i8", "bool", "u16", "i16", "u32", "i32", "u64", "i64", "uleb128",
    ],
    &["little", "big"],
    &["ascii", "latin1", "utf8"],
    &["crc32", "crc32c", "adler32", "sum32"],
    &["true", "false"],
    &[" >= ", " > ", " <= ", " < ", " == ", " != "],
    &[" && ", " || "],
    &[" + ", " - ", " * "],
    &["..=", ".."],
];

const NEW_MEMBERS: [&str; 8] = [
    "added: u8,",
    "added: u32 if version > 99,",
    "added: u16 if version >= 2,",
    "added: [u8; 0],",
    "_: u8,",
    "align 2,",
    "align 8,",
    "endian big,",
];

const NEW_CLAUSES: [&str; 4] = [
    " endian big,",
    " endian little,",
    " if version > 1,",
    " = 0,",
];

/// Changes one line that is no comment.
fn edit(text: &str, rng: &mut Rng) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let is_code = |index: &usize| {
        lines[*index].contains([':', ',', ';']) && !lines[*index].trim().starts_with("//")
    };
    let code: Vec<usize> = (0..lines.len()).filter(is_code).collect();
    let place = rng.usize(..code.len());
    let (index, line) = (code[place], lines[code[place]].clone());
    match rng.u8(..12) {
        0 => drop(lines.remove(index)),
        1 => lines.swap(index, code[place.saturating_sub(1)]),
        2 | 3 => lines.insert(index, NEW_MEMBERS[rng.usize(..NEW_MEMBERS.len())].into()),
        4 => {
            lines[index] =
                line.trim_end_matches(',').to_owned() + NEW_CLAUSES[rng.usize(..NEW_CLAUSES.len())]
        }
        5 => {
            let name = line.trim().split(':').next().unwrap_or_default();
            lines[index] = match rng.u8(..4) {
                0 => line.replacen(name, if name == "_" { "added" } else { "_" }, 1),
                1 => line.replacen(name, "renamed", 1),
                2 => format!(
                    "{} where {name} != {},",
                    line.trim_end_matches(','),
                    rng.u8(..4)
                ),
                _ => format!(
                    "{},",
                    line.split(" where ")
                        .next()
                        .unwrap_or_default()
                        .trim_end_matches(',')
                ),
            };
        }
        _ => {
            let mut words: Vec<String> = tokens(&line).into_iter().map(String::from).collect();
            let others =
                words
                    .iter()
                    .enumerate()
                    .filter_map(|(index, word)| match word.parse::<u64>() {
                        Ok(number) => Some((
                            index,
                            [
                                number.wrapping_add(1),
                                number.saturating_sub(1),
                                number.wrapping_mul(2),
                            ][rng.usize(..3)]
                            .to_string(),
                        )),
                        Err(_) => {
                            let group =
                                ALTERNATIVES.iter().find(|group| group.contains(&&**word))?;
                            Some((index, group[rng.usize(..group.len())].to_owned()))
                        }
                    });
            let others: Vec<(usize, String)> = others.collect();
            if let Some((index, word)) = rng.choice(others) {
                words[index] = word;
            }
            lines[index] = words.concat();
        }
    }
    lines.join("\n") + "\n"
}

/// Random files of each type, and the real ones.
fn files(name: &str, spec: &Spec) -> Vec<(Options, Vec<u8>)> {
    let types = compare(spec, spec, None).unwrap().types;
    let random = types.iter().flat_map(|name| samples(spec, name, 7, 60));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../generated-tests/samples")
        .join(name);
    let real = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| fs::read(entry.unwrap().path()).unwrap());
    let real = real
        .filter(|bytes| bytes.len() < 4096)
        .map(|bytes| (Options::new(), bytes));
    // A file that the old spec reads but would not write, say with other padding, proves nothing.
    let is_canonical = |(options, bytes): &(Options, Vec<u8>)| {
        let format = spec.format(options).unwrap();
        format
            .read(bytes)
            .and_then(|value| format.write(&value))
            .is_ok_and(|written| written == *bytes)
    };
    random
        .map(|sample| (sample.options, sample.bytes))
        .chain(real.filter(is_canonical))
        .collect()
}

#[test]
fn verdicts_agree_with_the_executor() {
    let count =
        std::env::var("BYTESPEC_EDITS").map_or(EDITS_PER_SPEC, |count| count.parse().unwrap());
    let (mut compatible, mut witnessed, mut others) = (0, 0, 0);
    let bundled = crate::support::followed().map(|spec| (spec.name, spec.files));
    for (name, sources) in LANGUAGE.into_iter().chain(bundled) {
        let (old, mut rng) = (Spec::from_sources(sources).unwrap(), Rng::with_seed(1));
        let files = files(name, &old);
        let readings: Vec<_> = files
            .iter()
            .map(|(options, bytes)| items(&old, options, bytes).unwrap())
            .collect();
        let (root, text) = sources[0];
        let edits = std::iter::repeat_with(|| edit(text, &mut rng)).filter(|new| new != text);
        let valid = edits.filter_map(|new_text| {
            let new = edited(sources, |name, text| {
                if name == root {
                    new_text.clone()
                } else {
                    text.to_owned()
                }
            });
            let changed = new_text
                .lines()
                .zip(text.lines())
                .find(|(new, old)| new != old);
            Some((new.ok()?, format!("{name}: {changed:?}")))
        });
        for (new, label) in valid.take(count) {
            let report = compare(&old, &new, None).unwrap();
            match (report.verdict(), &report.witness) {
                (Verdict::Compatible, _) => {
                    for ((options, bytes), before) in files.iter().zip(&readings) {
                        let lost =
                            items(&new, options, bytes).map(|after| first_lost(before, &after));
                        assert_eq!(lost, Ok(None), "{label}\n{}", summary(&report));
                    }
                    compatible += 1;
                }
                (_, Some(witness)) => {
                    check_witness(&old, &new, witness);
                    witnessed += 1;
                }
                (_, None) => others += 1,
            }
        }
    }
    let tally =
        format!("{compatible} compatible, {witnessed} with a witness, {others} with neither");
    println!("{tally}");
    assert!(compatible >= count && witnessed > 3 * others, "{tally}");
}
