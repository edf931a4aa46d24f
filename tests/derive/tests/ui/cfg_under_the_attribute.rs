#[bytespec::layout]
struct S {
    #[cfg(unix)]
    mode: u8,
}

fn main() {}
