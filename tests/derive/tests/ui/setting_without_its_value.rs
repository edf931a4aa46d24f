#[derive(bytespec::Layout)]
#[bytespec(endian)]
struct S(u16);

fn main() {}
