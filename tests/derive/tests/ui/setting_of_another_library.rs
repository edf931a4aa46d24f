#[derive(bytespec::Layout)]
struct S {
    a: u8,
    #[bytespec(cond = a == 1)]
    b: Option<u8>,
}

fn main() {}
