#[derive(bytespec::Layout)]
struct S {
    #[bytespec(parse_with = until_eof)]
    data: Vec<u8>,
}

fn main() {}
