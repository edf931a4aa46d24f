#[derive(bytespec::Layout)]
struct S {
    header: Header,
    #[bytespec(count = header.cuont)]
    data: Vec<u8>,
}

bytespec::spec! { struct Header { count: u8 } }

fn main() {}
