#[derive(bytespec::Layout)]
#[bytespec(endian = big, tag = u8)]
enum Sample {
    Short(#[bytespec(as = u3)] u8),
}

fn main() {}
