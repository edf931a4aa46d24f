#[derive(bytespec::Layout)]
union U {
    a: u8,
}

fn main() {}
