bytespec::spec!("struct Frame { body: [u8; ..] via cobs }", borrowed);

fn main() {}
