#[derive(bytespec::Layout)]
#[bytespec(tag = u8)]
enum E {
    #[bytespec(other)]
    Unknown(u8),
    A,
}

fn main() {}
