#[derive(bytespec::Layout)]
struct S<'a> {
    #[bytespec(rest, encoding = utf16)]
    text: &'a str,
}

fn main() {}
