//! Each target on what once broke it, and on seeded mutations of valid inputs.

use std::panic::catch_unwind;

use bytespec::testing::Rng;
use fuzz::{TARGETS, files_in};

const MUTATIONS: u64 = 100;

#[test]
fn reproducers_stay_fixed() {
    let mut replayed = 0;
    for target in TARGETS {
        for input in files_in(&format!("tests/fuzz/reproducers/{}", target.name), "") {
            (target.check)(&input);
            replayed += 1;
        }
    }
    assert!(replayed > 0, "the reproducers are missing");
}

#[test]
fn mutated_inputs_break_nothing() {
    for target in TARGETS {
        let inputs = (target.seeds)();
        for seed in 0..MUTATIONS {
            let input = mutated(&inputs[seed as usize % inputs.len()], &mut Rng::new(seed));
            let outcome = catch_unwind(|| (target.check)(&input));
            assert!(
                outcome.is_ok(),
                "`{}` fails with seed {seed}, on b\"{}\"",
                target.name,
                input.escape_ascii()
            );
        }
    }
}

/// A copy with one or two changes that suit text as well as numbers.
fn mutated(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = input.to_vec();
    for _ in 0..=rng.below(2) {
        if bytes.is_empty() {
            break;
        }
        let [at, other] = [(); 2].map(|()| rng.below(bytes.len() as u64) as usize);
        let span = at..bytes.len().min(at + rng.pick(&[1, 2, 4, 8, 32]));
        match rng.below(5) {
            0 => bytes[at] ^= 1 << rng.below(8),
            1 => bytes[at] = bytes[other],
            2 => bytes[span].fill(rng.pick(&[0, 0xff, b'9'])),
            3 => drop(bytes.drain(span)),
            _ => drop(bytes.splice(other..other, bytes[span].to_vec())),
        }
    }
    bytes
}
