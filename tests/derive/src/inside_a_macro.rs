//! Types, names and settings that come from a `macro_rules!`.

macro_rules! table {
    ($name:ident, $field:ident: $element:ty, $prefix:ty, $length:expr, $order:ident, $limit:expr) => {
        /// A table.
        #[derive(bytespec::Layout, Debug)]
        #[bytespec(endian = $order, params($order: u8), tests)]
        pub struct $name {
            #[bytespec(count = $prefix)]
            $field: Vec<$element>,
            fixed: [$element; $length],
            #[bytespec(assert = last < $limit * 2)]
            last: $prefix,
        }
    };
}

table!(Words, values: u16, u8, 2, big, 3 + 4);
table!(Nested, rows: [u8; 2], u16, 1 + 1, little, 9);
