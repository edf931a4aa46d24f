#[derive(bytespec::Layout)]
#[bytespec(magic = 0x1234_u16, selects_endian)]
struct S(u16);

fn main() {}
