#[derive(bytespec::Layout)]
struct S {
    #[bytespec(count = u8, rest)]
    data: Vec<u8>,
}

fn main() {}
