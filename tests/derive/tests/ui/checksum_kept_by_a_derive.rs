#[derive(bytespec::Layout)]
struct S {
    data: u8,
    #[bytespec(checksum = crc32(..))]
    crc: u32,
}

fn main() {}
