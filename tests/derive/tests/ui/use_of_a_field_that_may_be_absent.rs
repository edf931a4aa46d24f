#[derive(bytespec::Layout)]
struct S {
    version: u8,
    #[bytespec(if = version > 1)]
    len: Option<u8>,
    #[bytespec(count = len)]
    data: Vec<u8>,
}

fn main() {}
