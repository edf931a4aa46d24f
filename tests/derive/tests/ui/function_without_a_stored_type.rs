#[derive(bytespec::Layout)]
struct S {
    #[bytespec(decode = char::try_from)]
    letter: char,
}

fn main() {}
