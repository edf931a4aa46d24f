#[derive(Clone, Debug, PartialEq)]
struct Port;

bytespec::spec!("struct Packet { port: u8 }", type Packet.port = Port);

fn main() {}
