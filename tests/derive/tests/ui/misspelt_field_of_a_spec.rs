#[derive(bytespec::Layout)]
#[bytespec(from = Record)]
struct S {
    num_countres: u32,
}

bytespec::spec! { struct Record { hash: u64, num_counters: u32 } }

fn main() {}
