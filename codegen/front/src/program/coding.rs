//! Numbers that are more than the plain bytes of their value. The runtime has a code for each.

use std::sync::Arc;

use super::term::Term;
use crate::ir::{Digits, Forms, Mapping, NumberCode, Order};

/// A code of the runtime, with its arguments. Each [`Order`] here is that of bits.
#[derive(Clone, Debug)]
pub enum Coding {
    /// 1 to 64 bits. If they are whole bytes, those come in the number's order.
    Bits {
        /// Their number.
        width: u8,
        /// In two's complement.
        is_signed: bool,
        /// Their order.
        order: Order,
        /// In a run or a patch, how many bits of the first byte come before them.
        first_bit: u8,
    },
    /// So many bits. A width outside `0..=64` is an error.
    BitWidth {
        /// Their number.
        width: Term,
        /// In two's complement.
        is_signed: bool,
        /// Their order.
        order: Order,
    },
    /// So many bytes, in the number's order. A width outside `1..=8` is an error.
    Word {
        /// Their number.
        width: Term,
        /// In two's complement.
        is_signed: bool,
    },
    /// A code that takes no arguments.
    Code(&'static NumberCode),
    /// An Exp-Golomb code.
    Golomb {
        /// Every other code is negative.
        is_signed: bool,
        /// The order of its bits.
        order: Order,
    },
    /// The bits up to the next byte.
    Leftover(Order),
    /// Whole bytes that may start inside one.
    Shifted(Box<Coding>, Order),
    /// The unsigned integer that stands for the value.
    Mapped(&'static Mapping, Box<Coding>),
    /// One of several forms.
    Forms(Arc<Forms>, Order),
    /// Text.
    Digits(Digits),
    /// Nothing. A reader gets this value, and a writer has none.
    Computed(Option<Term>),
}

impl Coding {
    /// The code that it is stored as: itself, unless it is shifted or mapped.
    pub fn stored(&self) -> &Self {
        match self {
            Self::Shifted(inner, _) | Self::Mapped(_, inner) => inner.stored(),
            other => other,
        }
    }

    /// Whether other bits than the writer's can give the same value.
    pub fn has_spellings(&self) -> bool {
        matches!(
            self.stored(),
            Self::Code(_) | Self::Forms(..) | Self::Digits(_)
        )
    }

    /// What it computes.
    pub fn term(&self) -> Option<&Term> {
        match self.stored() {
            Self::BitWidth { width, .. } | Self::Word { width, .. } => Some(width),
            Self::Computed(value) => value.as_ref(),
            _ => None,
        }
    }

    /// The order of its bits, if that has a say.
    pub fn bit_order(&self) -> Option<Order> {
        match self {
            Self::Bits { order, .. }
            | Self::BitWidth { order, .. }
            | Self::Golomb { order, .. } => Some(*order),
            Self::Leftover(order) | Self::Shifted(_, order) | Self::Forms(_, order) => Some(*order),
            Self::Mapped(_, inner) => inner.bit_order(),
            Self::Word { .. } | Self::Code(_) | Self::Digits(_) | Self::Computed(_) => None,
        }
    }
}
