#[derive(bytespec::Layout)]
#[bytespec(read_only)]
struct S {
    inner: Opaque,
}

struct Opaque;

fn main() {}
