//! Readers and writers for common binary formats. Each module is behind the feature of its name, and
//! is generated from the `.bspec` file of that name.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "compiled")]
extern crate alloc;

mod bundled;

pub use bundled::{BUNDLED, Bundled};

#[cfg(feature = "dtb")]
pub mod dtb;
#[cfg(feature = "elf")]
pub mod elf;
#[cfg(feature = "gzip")]
pub mod gzip;
#[cfg(feature = "mo")]
pub mod mo;
#[cfg(feature = "png")]
pub mod png;
#[cfg(feature = "ttf")]
pub mod ttf;
#[cfg(feature = "tzif")]
pub mod tzif;
#[cfg(feature = "zip")]
pub mod zip;

/// LLVM's indexed profiles.
#[cfg(feature = "profdata")]
pub mod profdata {
    bytespec::include_spec!("profdata.bspec", constructors, use "memprof.bspec" = crate::memprof, use "profraw.bspec" = crate::profraw);
}

/// Unix archives, such as static libraries.
#[cfg(feature = "ar")]
pub mod ar {
    bytespec::include_spec!("ar.bspec");
}

/// Java's class files.
#[cfg(feature = "class")]
pub mod class {
    bytespec::include_spec!("class.bspec");
}

/// Git's pack files.
#[cfg(feature = "gitpack")]
pub mod gitpack {
    bytespec::include_spec!("gitpack.bspec");
}

/// H.264 byte streams.
#[cfg(feature = "h264")]
pub mod h264 {
    bytespec::include_spec!("h264.bspec");
}

/// JPEG images.
#[cfg(feature = "jpeg")]
pub mod jpeg {
    bytespec::include_spec!("jpeg.bspec");
}

/// LLVM's heap profiles.
#[cfg(feature = "memprof")]
pub mod memprof {
    bytespec::include_spec!("memprof.bspec", constructors);
}

/// Standard MIDI files.
#[cfg(feature = "midi")]
pub mod midi {
    bytespec::include_spec!("midi.bspec");
}

/// MP4 and QuickTime files.
#[cfg(feature = "mp4")]
pub mod mp4 {
    bytespec::include_spec!("mp4.bspec");
}

/// MessagePack.
#[cfg(feature = "msgpack")]
pub mod msgpack {
    bytespec::include_spec!("msgpack.bspec");
}

/// Packet captures in the classic format.
#[cfg(feature = "pcap")]
pub mod pcap {
    bytespec::include_spec!("pcap.bspec");
}

/// Packet captures in the pcapng format.
#[cfg(feature = "pcapng")]
pub mod pcapng {
    bytespec::include_spec!("pcapng.bspec");
}

/// Windows programs and libraries.
#[cfg(feature = "pe")]
pub mod pe {
    bytespec::include_spec!("pe.bspec");
}

/// LLVM's raw instrumentation profiles.
#[cfg(feature = "profraw")]
pub mod profraw {
    bytespec::include_spec!("profraw.bspec", constructors);
}

/// The wire format of Protocol Buffers.
#[cfg(feature = "protobuf")]
pub mod protobuf {
    bytespec::include_spec!("protobuf.bspec");
}

/// LLVM's pseudo probes.
#[cfg(feature = "pseudo_probe")]
pub mod pseudo_probe {
    bytespec::include_spec!("pseudo_probe.bspec");
}

/// The memory that Linux shares with a thread for restartable sequences.
#[cfg(feature = "rseq")]
pub mod rseq {
    bytespec::include_spec!("rseq.bspec");
}

/// LLVM's sample profiles.
#[cfg(feature = "sampleprof")]
pub mod sampleprof {
    bytespec::include_spec!("sampleprof.bspec", constructors);
}

/// SQLite's databases.
#[cfg(feature = "sqlite")]
pub mod sqlite {
    bytespec::include_spec!("sqlite.bspec");
}

/// Tar archives.
#[cfg(feature = "tar")]
pub mod tar {
    bytespec::include_spec!("tar.bspec");
}

/// WebAssembly modules.
#[cfg(feature = "wasm")]
pub mod wasm {
    bytespec::include_spec!("wasm.bspec");
}

/// WAVE audio files.
#[cfg(feature = "wav")]
pub mod wav {
    bytespec::include_spec!("wav.bspec");
}

/// Collections of fonts.
#[cfg(feature = "ttc")]
pub mod ttc {
    bytespec::include_spec!("ttc.bspec", use "ttf.bspec" = crate::ttf);
}
