//! Laws 2 and 3 on any bytes, for each bundled format.

use std::sync::LazyLock;

use bytespec::testing::{Laws, Rng};
use bytespec::{ByteOrder, Limits, Reader, Writer};
use bytespec_executor::testing::{Engines, Generated};

use crate::target::{Target, files_in};

pub(crate) const ALL: &[Target] = &[
    DTB,
    ELF,
    GZIP,
    MEMPROF,
    MO,
    PNG,
    PROFDATA,
    PROFRAW,
    PSEUDO_PROBE,
    RSEQ,
    SAMPLEPROF,
    TTF,
    TZIF,
    ZIP,
];

/// Which files must come back byte for byte.
#[derive(Clone, Copy, PartialEq)]
enum Canonical {
    Every,
    Written,
}

macro_rules! targets {
    ($($target:ident: $module:ident::$root:ident, $canonical:ident;)*) => {$(
        #[doc = concat!("Reads and rewrites `", stringify!($module), "` files in both engines.")]
        pub const $target: Target = {
            use generated_tests::$module::{SPEC, $root};
            static ENGINES: LazyLock<Engines<$root>> = LazyLock::new(|| Engines::new(SPEC, stringify!($root)));
            Target {
                name: stringify!($module),
                check: |bytes| check(&ENGINES, bytes, Canonical::$canonical),
                seeds: || seeds::<$root>(stringify!($module)),
            }
        };
    )*};
}

targets! {
    AHEAD: ahead::Mixed, Written;
    CODECS: codecs::Coding, Written;
    DTB: dtb::DeviceTree, Written;
    ELF: elf::Elf, Every;
    GZIP: gzip::Gzip, Every;
    LOANS: loans::Lending, Written;
    MEMPROF: memprof::RawHeapFile, Written;
    MO: mo::Catalog, Written;
    NUMBERS: numbers::Medley, Written;
    PNG: png::Png, Every;
    PROFDATA: profdata::IndexedProfile, Written;
    PROFRAW: profraw::RawFile, Written;
    PSEUDO_PROBE: pseudo_probe::ProbeSection, Written;
    RSEQ: rseq::Rseq, Written;
    SAMPLEPROF: sampleprof::SampleFile, Written;
    TTF: ttf::Font, Written;
    TZIF: tzif::TimeZone, Every;
    ZIP: zip::Archive, Written;
}

/// Every root fixes its order, or finds it in the data.
const ORDER: ByteOrder = ByteOrder::Little;

fn check<T: Generated<Params = ()>>(engines: &Engines<T>, bytes: &[u8], canonical: Canonical) {
    Laws::<T>::new()
        .also(&|sample| engines.compare(sample.bytes, sample.order, ()))
        .check_input(bytes, ORDER, ());
    let Some(value) = read::<T>(bytes) else {
        return;
    };
    match (canonical, write(&value)) {
        (Canonical::Every, written) => assert_eq!(written.as_deref(), Some(bytes)),
        (Canonical::Written, Some(written)) => {
            assert_eq!(read::<T>(&written).as_ref().and_then(write), Some(written));
        }
        (Canonical::Written, None) => {}
    }
}

fn read<T: Generated<Params = ()>>(bytes: &[u8]) -> Option<T> {
    Reader::new(bytes, Limits::new())
        .whole(|r| r.root(ORDER, ()))
        .ok()
}

fn write<T: Generated<Params = ()>>(value: &T) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    Writer::append_to(&mut bytes, Limits::new(), |w| value.encode(w, ORDER, ())).ok()?;
    Some(bytes)
}

fn seeds<T: Generated<Params = ()>>(name: &str) -> Vec<Vec<u8>> {
    let made_up = (0..8).filter_map(|seed| write(&T::random(&mut Rng::new(seed)).ok()?));
    let samples = files_in(&format!("generated-tests/samples/{name}"), "");
    samples.into_iter().chain(made_up).collect()
}
