//! The profile tool's own logic, above the specs.

use std::io;
use std::num::NonZeroU64;

use bytespec_profdata::{
    ByteOrder, ConvertOptions, IndexVersion, MergeOptions, Merger, Profile, ShowOptions, convert,
};

use crate::target::{Target, files_in};

/// Reads a text profile. The text that is written for it must read back as the same text.
pub const TEXT_PROFILE: Target = Target {
    name: "text_profile",
    check: check_text,
    seeds: || {
        profiles()
            .iter()
            .filter_map(|bytes| text_of(&Profile::read(bytes, &[]).ok()?))
            .collect()
    },
};

/// Merges the files that `SEPARATOR` divides the input into, on the fast path and on the general one,
/// and then shows, writes and converts them.
pub const MERGE: Target = Target {
    name: "merge",
    check: check_merge,
    seeds: || {
        profiles()
            .iter()
            .map(|bytes| [bytes, SEPARATOR, bytes].concat())
            .collect()
    },
};

const SEPARATOR: &[u8] = b"--next--";

fn profiles() -> Vec<Vec<u8>> {
    let samples = ["memprof", "profdata", "profraw"]
        .map(|name| files_in(&format!("generated-tests/samples/{name}"), ""));
    let more = [".profraw", ".profdata", ".proftext"]
        .map(|suffix| files_in("tools/llvm/profdata/tests/samples", suffix));
    samples.into_iter().chain(more).flatten().collect()
}

fn text_of(profile: &Profile) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    profile.write_text(&mut text).ok().map(|()| text)
}

fn check_text(bytes: &[u8]) {
    let Ok(mut profile) = Profile::read(bytes, &[]) else {
        return;
    };
    // The text form has no way to name the others.
    for trace in &mut profile.traces.sample {
        let is_known = |md5: &u64| profile.functions.iter().any(|f| f.name.md5() == *md5);
        trace.functions.retain(is_known);
    }
    let Some(text) = text_of(&profile) else {
        return;
    };
    let again = Profile::read(&text, &[]).expect("text that is written can be read");
    assert_eq!(
        text_of(&again).as_deref().map(String::from_utf8_lossy),
        Some(String::from_utf8_lossy(&text))
    );
}

fn check_merge(input: &[u8]) {
    let [mut fast, mut general] = [(); 2].map(|()| Merger::new(MergeOptions::default()));
    let cut = input
        .windows(SEPARATOR.len())
        .position(|part| part == SEPARATOR);
    let files = cut.map_or([input, input], |at| {
        [&input[..at], &input[at + SEPARATOR.len()..]]
    });
    for (bytes, weight) in files
        .into_iter()
        .zip([NonZeroU64::MIN, NonZeroU64::new(3).unwrap()])
    {
        let outcome = fast.add_bytes(bytes, weight);
        let expected = Profile::read(bytes, &[]).and_then(|profile| general.add(profile, weight));
        assert_eq!(
            outcome.is_ok(),
            expected.is_ok(),
            "{outcome:?}, but {expected:?}"
        );
        check_conversion(bytes);
    }
    let (mut merged, expected) = (fast.finish(), general.finish());
    // Only the fast path applies a weight to temporal traces.
    assert_eq!(
        (merged.flags, &merged.functions),
        (expected.flags, &expected.functions)
    );
    let mut options = ShowOptions::default();
    (
        options.all_functions,
        options.counts,
        options.detailed_summary,
    ) = (true, true, true);
    (
        options.ic_targets,
        options.memop_sizes,
        options.show_vtables,
    ) = (true, true, true);
    (options.temporal_profile_traces, options.topn) = (true, 2);
    merged.show(&options, io::sink()).unwrap();
    merged.drop_unused_functions();
    let version = IndexVersion::for_profile(&merged);
    if let Ok(indexed) = merged.into_indexed(version) {
        Profile::read(&indexed, &[]).expect("an indexed profile that is written can be read");
    }
}

fn check_conversion(bytes: &[u8]) {
    let mut options = ConvertOptions::default();
    options.endian = Some(ByteOrder::Big);
    options.version = Some(7 + (bytes.len() / 8 % 5) as u32);
    if let (Ok(profile), Ok(converted)) = (Profile::read(bytes, &[]), convert(bytes, &options)) {
        let again = Profile::read(&converted, &[]).expect("a converted profile can be read");
        assert_eq!(again.functions, profile.functions);
    }
}
