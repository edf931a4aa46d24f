#[derive(bytespec::Layout)]
struct S {
    #[bytespec(count = u8)]
    data: [u8; 4],
}

fn main() {}
