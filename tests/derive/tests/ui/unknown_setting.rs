#[derive(bytespec::Layout)]
struct S {
    #[bytespec(cuont = u8)]
    data: Vec<u8>,
}

fn main() {}
