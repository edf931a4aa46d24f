#[derive(bytespec::Layout)]
#[bytespec(before(flags: u8))]
struct S;

fn main() {}
