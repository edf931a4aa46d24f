#[derive(bytespec::Layout)]
struct S {
    #[bytespec(bits = 3)]
    level: u8,
    next: u8,
}

fn main() {}
