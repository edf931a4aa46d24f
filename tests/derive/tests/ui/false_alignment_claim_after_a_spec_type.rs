#[derive(bytespec::Layout)]
struct S {
    #[bytespec(count = u64)]
    ids: Vec<Id>,
    #[bytespec(aligned = 8)]
    next: u64,
}

bytespec::spec! { struct Id { len: u64, bytes: [u8; len], align 4 } }

fn main() {}
