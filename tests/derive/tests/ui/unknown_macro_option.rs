bytespec::spec!("struct S { a: u8 }", serd);

fn main() {}
