#[derive(bytespec::Layout)]
#[bytespec(endian = middle)]
struct S(u16);

fn main() {}
