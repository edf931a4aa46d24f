#[derive(bytespec::Layout)]
struct S {
    #[bytespec(count = len)]
    data: Vec<u8>,
    len: u8,
}

fn main() {}
