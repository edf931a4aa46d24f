bytespec::spec!("struct S { a: u8 }", serde, views_only);

fn main() {}
