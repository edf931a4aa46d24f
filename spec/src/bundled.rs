//! The text of the specs, for programs that run them instead of compiling them.

/// The text of one format's spec.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bundled {
    /// The format's name, which is also that of its module and feature.
    pub name: &'static str,
    /// The name and text of the spec's file, and then of each file that it uses.
    pub files: &'static [(&'static str, &'static str)],
    /// Offsets and bytes, any one of which shows that a file has this format. Without any, the magic that the
    /// spec starts with does.
    pub marks: &'static [(usize, &'static [u8])],
}

impl Bundled {
    const fn marked(self, marks: &'static [(usize, &'static [u8])]) -> Self {
        Self { marks, ..self }
    }
}

macro_rules! bundled {
    ($name:literal $(, $used:literal)*) => {
        Bundled { name: $name, files: &[bundled!(@file $name) $(, bundled!(@file $used))*], marks: &[] }
    };
    (@file $name:literal) => {
        (concat!($name, ".bspec"), include_str!(concat!("../", $name, ".bspec")))
    };
}

/// Every format of this crate, whichever features are on, in the order of their names.
pub const BUNDLED: &[Bundled] = &[
    bundled!("ar").marked(&[(0, b"!<arch>\n")]),
    bundled!("class").marked(&[(0, b"\xca\xfe\xba\xbe")]),
    bundled!("dtb"),
    bundled!("elf"),
    bundled!("gitpack").marked(&[(0, b"PACK\0\0\0")]),
    bundled!("gzip"),
    bundled!("h264").marked(&[
        (0, b"\0\0\0\x01\x67"),
        (0, b"\0\0\0\x01\x27"),
        (0, b"\0\0\0\x01\x09"),
        (0, b"\0\0\0\x01\x06"),
        (0, b"\0\0\x01\x67"),
    ]),
    bundled!("jpeg").marked(&[(0, b"\xff\xd8\xff")]),
    bundled!("memprof"),
    bundled!("midi").marked(&[(0, b"MThd")]),
    bundled!("mo"),
    bundled!("mp4").marked(&[
        (4, b"ftyp"),
        (4, b"styp"),
        (4, b"moov"),
        (4, b"mdat"),
        (4, b"wide"),
    ]),
    bundled!("msgpack"),
    bundled!("pcap", "packet", "captured").marked(&[
        (0, b"\xa1\xb2\xc3\xd4"),
        (0, b"\xd4\xc3\xb2\xa1"),
        (0, b"\xa1\xb2\x3c\x4d"),
        (0, b"\x4d\x3c\xb2\xa1"),
    ]),
    bundled!("pcapng", "packet", "captured").marked(&[(0, b"\n\r\r\n")]),
    bundled!("pe").marked(&[(0, b"MZ")]),
    bundled!("png"),
    bundled!("profdata", "heap_index", "memprof", "profraw"),
    bundled!("profraw"),
    bundled!("protobuf"),
    bundled!("pseudo_probe"),
    bundled!("rseq"),
    bundled!("sampleprof"),
    bundled!("sqlite").marked(&[(0, b"SQLite format 3\0")]),
    bundled!("tar").marked(&[(257, b"ustar")]),
    bundled!("ttc", "ttf").marked(&[(0, b"ttcf")]),
    bundled!("ttf"),
    bundled!("tzif"),
    bundled!("wasm").marked(&[(0, b"\0asm")]),
    bundled!("wav").marked(&[(8, b"WAVE")]),
    bundled!("zip"),
];
