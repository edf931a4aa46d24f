#[derive(bytespec::Layout)]
struct S {
    text: Text,
    end: u8,
}

bytespec::spec! { struct Text { text: utf8 } }

fn main() {}
