//! Fields that are named like keywords, methods, or the locals of generated code.

/// Every name at once.
#[bytespec::layout(endian = big, params(r#in: u8, params: bool), tests)]
#[derive(Debug)]
#[allow(clippy::struct_field_names)]
pub struct Fields {
    r#type: u8,
    len: u8,
    #[bytespec(count = len)]
    bytes: Vec<u8>,
    from_bytes: u16,
    to_bytes: u16,
    #[bytespec(if = r#type == 1 && params, count = u8)]
    r: Option<Vec<u16>>,
    r_count: u8,
    w: u8,
    e: u8,
    rng: u8,
    rt: u8,
    order: u8,
    endian: u8,
    run: u8,
    at: u8,
    align: u8,
    #[bytespec(as = u8)]
    value: char,
    start: Inner,
    #[bytespec(bits = 4)]
    clone: u8,
    #[bytespec(bits = 4)]
    r#match: u8,
    #[bytespec(count = start.größe % 2)]
    maß: Vec<u8>,
}

/// Names that are not ASCII.
#[derive(bytespec::Layout, Debug)]
pub struct Inner {
    größe: u8,
}

/// The same in variants.
#[derive(bytespec::Layout, Debug)]
#[bytespec(tag = u8, magic = b"M", tests)]
pub enum Variants {
    /// Its fields are named like those that the macro adds.
    Named {
        /// Not the enum's tag.
        tag: u8,
        /// Not the enum's magic.
        magic: u8,
        /// A keyword.
        r#type: u8,
        /// A local.
        variant: u8,
    },
}

/// Its fields cannot be borrowed.
#[derive(bytespec::Layout, Debug, Clone, Copy)]
#[bytespec(tests)]
#[repr(C, packed)]
pub struct Packed {
    small: u8,
    large: u64,
}
