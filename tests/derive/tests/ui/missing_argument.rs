#[derive(bytespec::Layout)]
#[bytespec(read_only)]
struct S {
    word: Word,
}

bytespec::spec! { struct Word(width: 4 | 8) { value: uint(width) } }

fn main() {}
