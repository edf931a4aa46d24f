#[derive(bytespec::Layout)]
struct S {
    flag: u8,
    #[bytespec(aligned = 4)]
    word: u32,
}

fn main() {}
