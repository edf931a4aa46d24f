#[derive(bytespec::Layout)]
#[bytespec(tag = u8)]
enum E {
    A,
    #[bytespec(other)]
    Unknown,
}

fn main() {}
