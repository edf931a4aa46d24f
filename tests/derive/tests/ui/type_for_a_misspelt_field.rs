bytespec::spec!("struct Packet { port: u8 }", type Packet.prot = u32);

fn main() {}
