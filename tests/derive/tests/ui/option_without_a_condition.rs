#[derive(bytespec::Layout)]
struct S {
    extra: Option<u8>,
}

fn main() {}
