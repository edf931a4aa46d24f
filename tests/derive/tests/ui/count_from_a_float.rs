#[derive(bytespec::Layout)]
struct S {
    len: f32,
    #[bytespec(count = len)]
    data: Vec<u8>,
}

fn main() {}
