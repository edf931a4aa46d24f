use bytespec_sampleprof::ErrorKind;

use crate::{CONTEXTS, INLINED, PROBES, read, text_of};

#[test]
fn counts_add_up_times_their_weight() {
    let mut sum = read("f:3:1\n 1: 1 g:1\n 2: g:2\n  0: 2\n");
    let amiss = sum
        .merge(read("f:5:2\n 1: 4 h:4\n 2: g:1\n  0: 1\n"), 10)
        .unwrap();
    assert_eq!(amiss, []);
    assert_eq!(
        text_of(&sum),
        "f:53:21\n 1: 41 h:40 g:1\n 2: g:12\n  0: 12\n"
    );
}

#[test]
fn an_overflow_and_another_checksum_are_reported() {
    let mut sum = read("f:1:0\n !CFGChecksum: 1\ng:1:0\n !CFGChecksum: 1\n");
    let other = read("f:2:0\n !CFGChecksum: 1\ng:2:0\n !CFGChecksum: 2\n");
    let amiss = sum.merge(other, u64::MAX).unwrap();
    let amiss = amiss
        .iter()
        .map(|(context, how)| (context.to_string(), how.overflowed, how.mismatched));
    assert_eq!(
        Vec::from_iter(amiss),
        [("f".into(), true, false), ("g".into(), false, true)]
    );
    let expected = "f:18446744073709551615:0\n !CFGChecksum: 1\ng:1:0\n !CFGChecksum: 1\n";
    assert_eq!(text_of(&sum), expected);
}

#[test]
fn kinds_do_not_mix_but_an_empty_profile_joins_any() {
    for other in [CONTEXTS, PROBES] {
        let mut sum = read(INLINED);
        assert_eq!(
            sum.merge(read(other), 1).unwrap_err().kind(),
            ErrorKind::Incompatible
        );
        assert_eq!(sum, read(INLINED));
        let mut sum = read("");
        for text in [other, ""] {
            sum.merge(read(text), 1).unwrap();
        }
        assert_eq!(sum, read(other));
    }
}

#[test]
fn a_name_meets_its_md5() {
    let (mut hashed, mut twice) = (read(INLINED), read(""));
    hashed.hash_names();
    twice.merge(hashed.clone(), 2).unwrap();
    for [mut first, second] in [[hashed.clone(), read(INLINED)], [read(INLINED), hashed]] {
        first.merge(second, 1).unwrap();
        assert_eq!(first, twice);
    }
}
