//! The bytes that a Rust type stands for.

use bytespec_codegen::derive::{FieldBinding, Holder};
use proc_macro2::TokenStream;

/// What is stored for a field.
#[derive(Clone)]
pub(super) enum Stored {
    /// A type that a spec writes like this.
    Builtin(TokenStream),
    Text {
        is_borrowed: bool,
    },
    /// `&[u8]`
    Slice,
    Vec(Box<Stored>),
    Array(Box<Stored>, usize),
    /// The external type of this name.
    Foreign(String),
    /// Bytes, text or elements in another container than a slice, a `String` or a `Vec`.
    Held(Box<Stored>, Holder),
}

impl Stored {
    /// What is inside all arrays, and the number of those.
    pub(super) fn leaf(&self) -> (&Self, usize) {
        match self {
            Self::Vec(element) | Self::Array(element, _) => {
                let (leaf, depth) = element.leaf();
                (leaf, depth + 1)
            }
            Self::Held(content, _) => content.leaf(),
            leaf => (leaf, 0),
        }
    }

    /// `binding`, with what it says about a field of this type.
    pub(super) fn bound(&self, binding: FieldBinding) -> FieldBinding {
        let is_borrowed = matches!(
            self.leaf().0,
            Self::Slice | Self::Text { is_borrowed: true }
        );
        FieldBinding {
            is_borrowed,
            holders: self.holders(),
            ..binding
        }
    }

    /// The container at each level, from the outermost.
    fn holders(&self) -> Vec<Option<Holder>> {
        match self {
            Self::Builtin(_) | Self::Foreign(_) => Vec::new(),
            Self::Text { .. } | Self::Slice => vec![None],
            Self::Vec(element) | Self::Array(element, _) => {
                [vec![None], element.holders()].concat()
            }
            Self::Held(content, holder) => {
                let mut holders = content.holders();
                holders[0] = Some(holder.clone());
                holders
            }
        }
    }

    pub(super) fn describe(&self) -> &'static str {
        match self {
            Self::Builtin(_) => "a field of this type",
            Self::Text { .. } => "a string",
            Self::Slice => "a slice of bytes",
            Self::Vec(_) => "a `Vec`",
            Self::Array(..) => "an array, which has its own length",
            Self::Held(content, _) => content.describe(),
            Self::Foreign(_) => "a type with its own layout",
        }
    }
}
