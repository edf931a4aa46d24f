#[derive(bytespec::Layout)]
enum E {
    A(u8),
    B(u16),
}

fn main() {}
