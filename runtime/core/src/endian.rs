//! Byte order, as a type or as a run-time value.

use core::fmt;

/// A byte order: [`Le`] or [`Be`] when it is known at compile time, else a [`ByteOrder`].
pub trait Endian: Copy + fmt::Debug + Send + Sync + sealed::Split + 'static {
    /// The order as a run-time value.
    fn order(self) -> ByteOrder;
}

/// Least significant byte first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Le;

/// Most significant byte first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Be;

#[cfg(target_endian = "big")]
pub use Be as NativeEndian;
#[cfg(target_endian = "little")]
pub use Le as NativeEndian;

/// A byte order that is chosen at run time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ByteOrder {
    /// Least significant byte first.
    #[default]
    Little,
    /// Most significant byte first.
    Big,
}

impl ByteOrder {
    /// The host's order.
    pub const NATIVE: Self = Self::big_if(cfg!(target_endian = "big"));

    /// `Big` if `is_big`, else `Little`.
    pub const fn big_if(is_big: bool) -> Self {
        if is_big { Self::Big } else { Self::Little }
    }
}

/// `little` or `big`.
impl fmt::Display for ByteOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Little => "little",
            Self::Big => "big",
        })
    }
}

pub(crate) mod sealed {
    /// The types that a loop runs with once it has looked at the order. A fixed order names itself
    /// twice, so that no code is made for the other.
    pub trait Split: Sized {
        type IfLittle: super::Endian + Default;
        type IfBig: super::Endian + Default;

        /// Calls `body` with a value that is a constant to the compiler.
        #[inline(always)]
        fn specialize<T>(self, body: impl FnOnce(Self) -> T) -> T {
            body(self)
        }
    }
}

macro_rules! endian {
    ($ty:ty, $little:ty, $big:ty, |$this:ident| $order:expr $(, $specialize:item)?) => {
        impl Endian for $ty {
            #[inline(always)]
            fn order($this) -> ByteOrder {
                $order
            }
        }

        impl sealed::Split for $ty {
            type IfLittle = $little;
            type IfBig = $big;
            $($specialize)?
        }
    };
}

endian!(Le, Le, Le, |self| ByteOrder::Little);
endian!(Be, Be, Be, |self| ByteOrder::Big);
endian!(
    ByteOrder,
    Le,
    Be,
    |self| self,
    #[inline(always)]
    fn specialize<T>(self, body: impl FnOnce(Self) -> T) -> T {
        match self {
            Self::Little => body(Self::Little),
            Self::Big => body(Self::Big),
        }
    }
);

/// Runs `$body` with `$e`, of type `$E`, bound again to an order that is known at compile time.
macro_rules! with_fixed_order {
    ($e:ident: $E:ty => $body:expr) => {
        match $e.order() {
            $crate::ByteOrder::Little => {
                let $e = <<$E as $crate::endian::sealed::Split>::IfLittle>::default();
                $body
            }
            $crate::ByteOrder::Big => {
                let $e = <<$E as $crate::endian::sealed::Split>::IfBig>::default();
                $body
            }
        }
    };
}
pub(crate) use with_fixed_order;
