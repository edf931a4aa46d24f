//! One form for the values of all types, so that they can be compared.

use std::boxed::Box;
use std::collections::BTreeSet;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use crate::endian::ByteOrder;
use crate::error::Result;
use crate::text::{Str, Text};
use crate::view::array::Array;
use crate::view::element::Element;
use crate::view::list::List;

/// The content of a value: what an owned value stores, with floats as their bits.
#[derive(Clone, Debug, Eq)]
#[non_exhaustive]
pub enum Tree {
    /// An optional field that is not there, or an arm with no data.
    Absent,
    /// An integer, a `bool`, an enum's number or a float's bits. A `u128` wraps.
    Number(i128),
    /// A string, or a byte order.
    Text(String),
    /// An array, bytes, or inflated bytes.
    List(Vec<Tree>),
    /// A struct, a `bits` or parameters: its type's name, and its fields.
    Record(String, Vec<(String, Tree)>),
    /// The arm of a `match`.
    Arm(String, Box<Tree>),
    /// Coded bytes that decode. A view does not show what is in them, so this is equal to any content.
    Coded,
}

const TARGET: &str = "bytespec::Target";

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) => true,
            (Self::Absent, _) | (_, Self::Absent) => false,
            (Self::Coded, _) | (_, Self::Coded) => true,
            (Self::Number(a), Self::Number(b)) => a == b,
            // A view has the number of an offset that `points`, and knows no owner.
            (Self::Number(_), Self::Record(ty, _)) | (Self::Record(ty, _), Self::Number(_)) => {
                ty == TARGET
            }
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Record(a, x), Self::Record(b, y)) => (a, x) == (b, y),
            (Self::Arm(a, x), Self::Arm(b, y)) => (a, x) == (b, y),
            _ => false,
        }
    }
}

impl Tree {
    /// A [`Tree::Record`].
    pub fn record<const N: usize>(name: &str, fields: [(&str, Self); N]) -> Self {
        Self::Record(
            name.into(),
            fields
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
        )
    }

    /// A [`Tree::Arm`].
    pub fn arm(name: &str, data: Self) -> Self {
        Self::Arm(name.into(), Box::new(data))
    }

    /// Takes from `cases` those that this value shows, such as `Entry.stamp is absent`.
    pub(super) fn strike(&self, cases: &mut BTreeSet<&str>) {
        match self {
            _ if cases.is_empty() => {}
            Self::List(elements) => elements.iter().for_each(|element| element.strike(cases)),
            Self::Arm(_, data) => data.strike(cases),
            Self::Record(ty, fields) => {
                for (name, value) in fields {
                    let presence = if *value == Self::Absent {
                        "absent"
                    } else {
                        "present"
                    };
                    let content = match value {
                        Self::Number(number) => number.to_string(),
                        Self::Text(text) | Self::Arm(text, _) => text.clone(),
                        _ => String::new(),
                    };
                    cases.remove(format!("{ty}.{name} is {presence}").as_str());
                    cases.remove(format!("{ty}.{name} = {content}").as_str());
                    value.strike(cases);
                }
            }
            Self::Absent | Self::Number(_) | Self::Text(_) | Self::Coded => {}
        }
    }
}

/// A value that has a [`Tree`].
pub trait Describe {
    /// Its content.
    fn describe(&self) -> Tree;
}

macro_rules! describe {
    ($($(for<$($generic:ident),*>)? [$($ty:ty),*] |$this:ident| $tree:expr;)*) => {
        $(describe!(@each [$($($generic),*)?] [$($ty),*] |$this| $tree);)*
    };
    (@each $generics:tt [$($ty:ty),*] |$this:ident| $tree:expr) => {$(describe!(@one $generics $ty, |$this| $tree);)*};
    (@one [$($generic:ident),*] $ty:ty, |$this:ident| $tree:expr) => {
        impl<$($generic: Describe),*> Describe for $ty {
            fn describe(&$this) -> Tree {
                $tree
            }
        }
    };
}

describe! {
    [bool, u8, u16, u32, u64, i8, i16, i32, i64] |self| Tree::Number((*self).into());
    [i128] |self| Tree::Number(*self);
    [u128] |self| Tree::Number(self.cast_signed());
    [f32, f64] |self| self.to_bits().describe();
    [crate::via::Coded<'_>] |self| self.decode().map_or_else(|error| Tree::Text(error.to_string()), |_| Tree::Coded);
    [crate::target::Target] |self| Tree::record(TARGET, [
        ("owner", self.owner.describe()), ("offset", self.offset.describe()), ("$bits", self.to_bits().describe()),
    ]);
    [()] |self| Tree::Absent;
    [str, String, ByteOrder, Text<'_>, Str<'_>] |self| Tree::Text(self.to_string());
    for<T> [[T], Vec<T>] |self| Tree::List(self.iter().map(T::describe).collect());
    for<T> [Box<T>] |self| T::describe(self);
    for<T> [Option<T>] |self| self.as_ref().map_or(Tree::Absent, T::describe);
    for<T> [Result<T>] |self| self.as_ref().map_or_else(|error| Tree::Text(error.to_string()), T::describe);
}

#[cfg(feature = "compression")]
describe! {
    [crate::compression::Compressed] |self| self.plain.describe();
    [crate::compression::CompressedView<'_>] |self| self.inflate().describe();
}

impl<T: Describe + ?Sized> Describe for &T {
    fn describe(&self) -> Tree {
        T::describe(self)
    }
}

impl<T: Describe, const N: usize> Describe for [T; N] {
    fn describe(&self) -> Tree {
        self.as_slice().describe()
    }
}

impl<'a, El: Element<'a, Item: Describe>> Describe for Array<'a, El> {
    fn describe(&self) -> Tree {
        Tree::List(self.iter().map(|element| element.describe()).collect())
    }
}

impl<'a, El: Element<'a, Item: Describe>> Describe for List<'a, El> {
    fn describe(&self) -> Tree {
        Tree::List(self.iter().map(|element| element.describe()).collect())
    }
}
