//! The indexed form and the choice of its version.

use bytespec_profdata::Format::{Indexed, Raw, Text};
use bytespec_profdata::{ErrorKind, IndexVersion, Profile};

use crate::{lines, merge, merged_text, sample, text_of};

fn version(number: u32) -> IndexVersion {
    IndexVersion::new(number).unwrap()
}

#[test]
fn each_version_holds_a_profile_or_says_what_it_cannot_hold() {
    let features = [
        ("ir-values", 6, ""),
        ("ir-temporal-blockcov", 10, "temporal traces"),
        ("fe-mcdc", 11, "MC/DC bitmaps"),
        ("ir-vtables", 12, "vtable profiles"),
    ];
    for (kind, since, feature) in features {
        let (profile, _) = merge(&[(1, &sample(&format!("v10-le64-{kind}.profraw")))]);
        for number in 6..since {
            let error = profile.clone().into_indexed(version(number)).unwrap_err();
            assert!(error.to_string().contains(feature), "{error}");
        }
        for number in since..=13 {
            let bytes = profile.clone().into_indexed(version(number)).unwrap();
            assert_eq!(merged_text(&bytes), text_of(&profile));
            let read = Profile::read(&bytes, &[]).unwrap();
            assert_eq!(read.sources, [Indexed(number)].into());
            assert_eq!(read.binary_ids == profile.binary_ids, number >= 9);
        }
    }
}

#[test]
fn the_default_version_suits_the_oldest_compiler() {
    let [small, short, long] =
        [(1_u64 << 54) - 1, 1 << 54, 1 << 60].map(|hash| format!("f {hash} 1 1"));
    let cases: [(&[_], &str, u32); 17] = [
        (&[Raw(5)], &short, 6),
        (&[Raw(7)], &short, 7),
        (&[Raw(8)], &short, 7),
        (&[Raw(9)], &short, 11),
        (&[Raw(10)], &small, 12),
        (&[Raw(10)], &short, 13),
        (&[Raw(10)], &format!("{short} {long}"), 12),
        (&[Raw(10)], &format!(":ir {short}"), 12),
        (&[Raw(11)], &small, 13),
        (&[Text], &short, 13),
        (&[Text, Raw(8)], &short, 7),
        (&[Indexed(2)], &small, 6),
        (&[Indexed(12)], &short, 12),
        (&[Indexed(12), Indexed(13)], &short, 13),
        (&[Raw(8), Raw(10)], &short, 7),
        (&[Raw(8), Raw(10)], "f 1 1 1 $1 1", 11),
        (&[Raw(8)], ":ir :temporal_prof_traces 0 0", 10),
    ];
    for (sources, words, expected) in cases {
        let mut profile = Profile::read(&lines(words), &[]).unwrap();
        profile.sources = sources.iter().copied().collect();
        assert_eq!(
            IndexVersion::for_profile(&profile).get(),
            expected,
            "{sources:?} {words}"
        );
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_order_of_the_functions() {
    let words: String = (0..60)
        .map(|index| format!("f{} {index} 1 {index} ", index / 2))
        .collect();
    let (mut profile, _) = merge(&[(1, &lines(&words))]);
    let forwards = profile.clone().into_indexed(version(12)).unwrap();
    profile.functions.reverse();
    assert_eq!(profile.into_indexed(version(12)).unwrap(), forwards);
}

#[test]
fn repeated_records_are_not_written_unmerged() {
    let profile = Profile::read(&lines("f 1 1 1 f 1 1 2"), &[]).unwrap();
    assert_eq!(
        profile.into_indexed(version(12)).unwrap_err().kind(),
        ErrorKind::WouldLoseData
    );
}
