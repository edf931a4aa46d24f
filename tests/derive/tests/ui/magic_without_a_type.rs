#[derive(bytespec::Layout)]
#[bytespec(magic = 0xCAFE)]
struct S;

fn main() {}
