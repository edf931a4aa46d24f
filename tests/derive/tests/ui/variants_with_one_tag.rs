#[derive(bytespec::Layout)]
#[bytespec(tag = u8)]
enum E {
    #[bytespec(tag = 1)]
    A(u8),
    #[bytespec(tag = 1)]
    B(u16),
}

fn main() {}
