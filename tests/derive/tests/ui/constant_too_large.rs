#[derive(bytespec::Layout)]
struct S {
    #[bytespec(value = 256)]
    version: u8,
}

fn main() {}
