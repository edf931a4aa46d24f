//! What a struct reads ahead of its cursor.

use super::expr::Order;
use super::types::Type;

/// The argument of a `peek`.
#[derive(Clone, Debug)]
pub struct Peek {
    /// What is read: a number, bytes, text or a struct. Each expression in it is a constant.
    pub ty: Type,
    /// Its byte order.
    pub order: Order,
    /// The order of its bits.
    pub bit_order: Order,
    /// It may start inside a byte, which only a number can. Filled in by the analysis.
    pub is_shifted: bool,
}

/// What a reader may look at past the end of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    /// Nothing.
    #[default]
    Own,
    /// Some bytes.
    Bytes,
    /// Where the region ends, too.
    End,
}
