#[derive(bytespec::Layout)]
#[bytespec(from = Record)]
struct S {
    address: u32,
}

bytespec::spec! { struct Record(word: 4 | 8) { address: uint(word) } }

fn main() {}
