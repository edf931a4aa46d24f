#[derive(bytespec::Layout)]
#[bytespec(allocated_size = 8)]
struct S(Inner, u32);

#[derive(bytespec::Layout)]
struct Inner(u16);

fn main() {}
