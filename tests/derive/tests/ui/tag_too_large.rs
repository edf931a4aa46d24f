#[derive(bytespec::Layout)]
#[bytespec(tag = u8)]
enum E {
    #[bytespec(tag = 256)]
    A,
}

fn main() {}
