#[derive(bytespec::Layout)]
enum E {
    #[bytespec(magic = b"AB")]
    A,
    #[bytespec(magic = b"ABC")]
    B,
}

fn main() {}
