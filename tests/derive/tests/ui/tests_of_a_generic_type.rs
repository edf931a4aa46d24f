#[derive(bytespec::Layout)]
#[bytespec(tests)]
struct S<T>(T);

fn main() {}
