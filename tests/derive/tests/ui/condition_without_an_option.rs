#[derive(bytespec::Layout)]
struct S {
    version: u8,
    #[bytespec(if = version > 1)]
    extra: u8,
}

fn main() {}
