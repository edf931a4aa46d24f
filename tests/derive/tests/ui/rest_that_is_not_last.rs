#[derive(bytespec::Layout)]
struct S {
    #[bytespec(rest)]
    data: Vec<u8>,
    end: u8,
}

fn main() {}
