#[derive(bytespec::Layout)]
struct S {
    #[bytespec(count = u8)]
    names: Vec<String>,
}

fn main() {}
