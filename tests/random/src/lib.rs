//! Compiles made-up specs, and holds the generated code and the executor to each other.
//!
//! The build script writes one batch, with each spec beside its code in `OUT_DIR`. For another, name a
//! range of seeds: `BYTESPEC_SPECS=100..120 cargo test -p random-tests`.

#![cfg(test)]
#![forbid(unsafe_code)]

use bytespec::custom::Externs;
use bytespec::testing::{Laws, Rng};
use bytespec_executor::testing::{Engines, Generated, agreement_of};

/// Checks the laws on a made-up type. It may have no valid value, but it still has errors.
fn check<T: Generated>(sources: &[(&str, &str)], externs: Externs, name: &str, is_writable: bool) {
    let (engines, mut rng) = (
        Engines::<T>::new(sources, name).with_externs(externs),
        Rng::new(0),
    );
    for len in 0..200 {
        let byte = |_| rng.pick(&[0, 0, 0, 1, 1, 2, 3, 4, 7, b'a', 0x80, 0xff]);
        let bytes: Vec<u8> = (0..len / 4).map(byte).collect();
        let (order, params) = (rng.order(), T::random_params(&mut rng));
        if let Err(failure) = engines.compare(&bytes, order, params) {
            panic!("{failure}\n  order: {order}, parameters: {params:?}\n  bytes: {bytes:02x?}");
        }
    }
    let mut laws = Laws::<T>::new().even_if_unsatisfiable();
    if is_writable {
        laws = laws.always_writable();
    }
    laws.also(&agreement_of(engines)).check();
}

include!(concat!(env!("OUT_DIR"), "/batch.rs"));
