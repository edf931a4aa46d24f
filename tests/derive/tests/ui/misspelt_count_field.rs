#[derive(bytespec::Layout)]
struct S {
    length: u8,
    #[bytespec(count = lenght)]
    data: Vec<u8>,
}

fn main() {}
