//! Recursion makes chains of calls of any length, which differ in nothing that a compiler can use.

/// Drops each run of frames that repeats the run before it: first those of one frame, then of two, and so
/// on. Each length gets one pass, as in llvm-profgen, so a repeat that a later pass uncovers stays.
pub(super) fn compress<T: Copy + PartialEq>(frames: &mut Vec<T>) {
    let mut period = 1;
    while 2 * period <= frames.len() {
        // What is before `kept` is done. What is from `start` on has not moved.
        let (mut kept, mut start) = (0, 0);
        while let Some(window) = frames.get(start..start + 2 * period) {
            let (first, second) = window.split_at(period);
            // No repeat can start at or before the last difference.
            match first.iter().zip(second).rposition(|(a, b)| a != b) {
                Some(difference) => {
                    let length = difference + 1;
                    if kept < start {
                        frames.copy_within(start..start + length, kept);
                    }
                    kept += length;
                    start += length;
                }
                None => start += period,
            }
        }
        frames.drain(kept..start);
        period += 1;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn repeats_go_from_the_shortest() {
        for (frames, expected) in [
            ("", ""),
            ("abc", "abc"),
            ("maaaab", "mab"),
            ("mabababc", "mabc"),
            ("maabbaabbx", "mabx"),
            ("mabcabcabx", "mabcabx"),
            ("abcbcabcbc", "abc"),
        ] {
            let mut frames = frames.as_bytes().to_vec();
            super::compress(&mut frames);
            assert_eq!(frames, expected.as_bytes());
        }
    }
}
