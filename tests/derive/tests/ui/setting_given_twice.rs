#[derive(bytespec::Layout)]
#[bytespec(endian = big, endian = little)]
struct S(u16);

fn main() {}
