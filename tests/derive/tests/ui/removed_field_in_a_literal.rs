#[bytespec::layout]
struct S {
    len: u8,
    #[bytespec(count = len)]
    data: Vec<u8>,
}

const EMPTY: S = S { len: 0, data: Vec::new() };

fn main() {}
