#[derive(bytespec::Layout)]
#[bytespec(allocated_size = 8)]
struct S(u32, u16);

fn main() {}
