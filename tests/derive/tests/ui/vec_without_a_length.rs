#[derive(bytespec::Layout)]
struct S {
    data: Vec<u16>,
}

fn main() {}
