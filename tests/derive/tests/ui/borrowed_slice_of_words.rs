#[derive(bytespec::Layout)]
struct S<'a> {
    #[bytespec(rest)]
    words: &'a [u32],
}

fn main() {}
