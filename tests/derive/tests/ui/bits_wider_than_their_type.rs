#[derive(bytespec::Layout)]
struct S {
    #[bytespec(bits = 16)]
    level: u8,
}

fn main() {}
