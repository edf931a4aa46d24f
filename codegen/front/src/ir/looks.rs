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
