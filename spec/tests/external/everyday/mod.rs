//! The formats that have no Rust of their own. Each file comes back byte for byte through JSON, both
//! engines agree on it, and a judge accepts it after an edit.

mod archives;
mod captures;
mod code;
mod media;
mod records;

use bytespec::prelude::*;
use bytespec_executor::json::{Document, Dump};
use bytespec_executor::{Format, Options, Spec};
use bytespec_formats::BUNDLED;
use serde_json::Value;

use crate::support::{case, says, script};

/// A file of one format, and its dump.
struct File {
    format: Format,
    /// Validates a view, reads the owned value and writes it.
    generated: fn(&[u8]) -> bytespec::Result<Vec<u8>>,
    json: Value,
}

macro_rules! formats {
    ($($name:ident $path:literal $owned:ident $view:ident,)*) => {$(
        fn $name(bytes: &[u8]) -> File {
            mod types {
                bytespec::include_spec!($path);
            }
            File::new(stringify!($name), bytes, |bytes| {
                types::$view::from_bytes(bytes)?.validate()?;
                types::$owned::from_bytes(bytes)?.to_bytes()
            })
        }
    )*};
}

formats! {
    ar "ar.bspec" Archive ArchiveView,
    class "class.bspec" Class ClassView,
    gitpack "gitpack.bspec" Pack PackView,
    h264 "h264.bspec" Stream StreamView,
    jpeg "jpeg.bspec" Jpeg JpegView,
    midi "midi.bspec" Midi MidiView,
    mp4 "mp4.bspec" Mp4 Mp4View,
    msgpack "msgpack.bspec" Stream StreamView,
    pcap "pcap.bspec" Capture CaptureView,
    pcapng "pcapng.bspec" Capture CaptureView,
    pe "pe.bspec" Image ImageView,
    protobuf "protobuf.bspec" Message MessageView,
    sqlite "sqlite.bspec" Database DatabaseView,
    tar "tar.bspec" Tar TarView,
    ttc "ttc.bspec" Collection CollectionView,
    wasm "wasm.bspec" Module ModuleView,
    wav "wav.bspec" Wave WaveView,
}

impl File {
    fn new(name: &str, bytes: &[u8], generated: fn(&[u8]) -> bytespec::Result<Vec<u8>>) -> Self {
        let files = BUNDLED.iter().find(|spec| spec.name == name).unwrap().files;
        let format = Spec::from_sources(files)
            .unwrap()
            .format(&Options::new())
            .unwrap();
        let mut text = Vec::new();
        Dump::new(&format).write(bytes, &mut text).unwrap();
        let json = serde_json::from_slice(&text).unwrap();
        let file = Self {
            format,
            generated,
            json,
        };
        assert!(file.encode() == bytes, "the dump gives other bytes");
        file
    }

    /// The bytes of the dump as it is now. Both engines must read them, and write the same for their value.
    fn encode(&self) -> Vec<u8> {
        let text = serde_json::to_vec(&self.json).unwrap();
        let bytes = Document::parse(&text)
            .unwrap()
            .encode(&self.format)
            .unwrap();
        let plain = self
            .format
            .write(&self.format.read(&bytes).unwrap())
            .unwrap();
        assert!(
            (self.generated)(&bytes).unwrap() == plain,
            "the engines write different bytes"
        );
        bytes
    }

    /// Every value under this key, at any depth, in the order of the dump's arrays.
    fn all(&self, key: &str) -> Vec<&Value> {
        let (mut found, mut pending) = (Vec::new(), vec![&self.json]);
        while let Some(value) = pending.pop() {
            found.extend(value.get(key));
            match value {
                Value::Array(items) => pending.extend(items.iter().rev()),
                Value::Object(fields) => pending.extend(
                    fields
                        .iter()
                        .filter(|(key, _)| !key.starts_with('$'))
                        .map(|(_, value)| value),
                ),
                _ => {}
            }
        }
        found
    }

    /// The bytes after each string `old` has become `new`. There must be one.
    fn replacing(mut self, old: &str, new: &str) -> Vec<u8> {
        let (mut count, mut pending) = (0, vec![&mut self.json]);
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(
                    fields
                        .iter_mut()
                        .filter(|(key, _)| !key.starts_with('$'))
                        .map(|(_, value)| value),
                ),
                Value::String(text) if text == old => (*text, count) = (new.to_owned(), count + 1),
                _ => {}
            }
        }
        assert!(count > 0, "the dump has no {old:?}");
        self.encode()
    }
}

fn shared(name: &str) -> Vec<u8> {
    case(&format!("samples/{name}"))
}
