#[derive(bytespec::Layout)]
struct S {
    a: [u8; 2],
    #[bytespec(count = a.len())]
    data: Vec<u8>,
}

fn main() {}
