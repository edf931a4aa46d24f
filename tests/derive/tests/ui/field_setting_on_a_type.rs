#[derive(bytespec::Layout)]
#[bytespec(count = 4)]
struct S(u16);

fn main() {}
