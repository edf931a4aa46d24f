#[derive(bytespec::Layout)]
struct S {
    name: String,
}

fn main() {}
