#[derive(bytespec::Layout)]
struct S {
    len: usize,
}

fn main() {}
