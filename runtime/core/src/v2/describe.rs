//! The `Describe` of a spec's types, by which tests compare owned values, views and the executor's.

/// Implements `Describe`. The first word says for what, and `Open`, `Own` or `Plain` whether the type
/// has a byte order and a lifetime, only the lifetime, or neither.
#[doc(hidden)]
#[macro_export]
macro_rules! __describe {
    (text $ty:ty) => {
        $crate::__describe!(@for [] $ty, |this| $crate::testing::Tree::Text(::std::string::ToString::to_string(this)));
    };
    (enum $ty:ident) => {
        $crate::__describe!(@impl Plain $ty, |this| $crate::testing::Tree::Number($crate::__v2::ToNumber::to_number(this)));
    };
    (bits $ty:ident $(as $name:literal)?, [$($run:ident $(as $text:literal)?),*]) => {
        $crate::__describe!(@impl Plain $ty, |this| $crate::testing::Tree::record($crate::__spec_name!($ty $($name)?), [
            $(($crate::__spec_name!($run $($text)?), $crate::testing::Describe::describe(&Self::$run(*this))),)*
            ("$bits", $crate::testing::Describe::describe(&this.0)),
        ]));
    };
    (struct $ty:ident $(as $name:literal)?, [$($field:ident $(as $text:literal)?),*]) => {
        $crate::__describe!(@impl Plain $ty, |this| $crate::testing::Tree::record($crate::__spec_name!($ty $($name)?), [
            $(($crate::__spec_name!($field $($text)?), $crate::testing::Describe::describe(&this.$field))),*
        ]));
    };
    (match $ty:ident, $generics:ident, [$($variant:ident $(($data:ident))? as $text:literal),*]) => {
        $crate::__describe!(@impl $generics $ty, |this| match this {
            $($ty::$variant $(($data))? => $crate::testing::Tree::arm($text, $crate::testing::Describe::describe(&($($data)?)))),*
        });
    };
    (view $view:ident, $generics:ident, of = $ty:ident $(as $name:literal)?, pinned = $pinned:literal, [$($field:ident $(as $text:literal)?),*] $(, derived = [$($derived:ident),*])?) => {
        $crate::__describe!(@impl $generics $view, |this| {
            $($($crate::testing::saw_derived(::core::concat!(::core::stringify!($ty), ".", ::core::stringify!($derived)), &Self::$derived(this));)*)?
            $crate::testing::Tree::record($crate::__spec_name!($ty $($name)?), [
                $(($crate::__spec_name!($field $($text)?), $crate::testing::Describe::describe(&Self::$field(this)))),*
            ])
        });
        $crate::__describe!(@viewed $ty, $pinned, <$ty as $crate::__v2::HasView>::parse_view);
    };
    // With no view, the owned value stands in for one.
    (unviewed $ty:ident) => {
        $crate::__describe!(@viewed $ty, false, <$ty as $crate::Decode>::decode);
    };
    (@viewed $ty:ident, $pinned:literal, $parse:expr) => {
        impl $crate::testing::Viewed for $ty {
            const HAS_PINNED: bool = $pinned;

            fn view(
                r: &mut $crate::Reader<'_>,
                order: $crate::ByteOrder,
                params: <Self as $crate::Layout>::Params,
                describe: bool,
            ) -> $crate::Result<$crate::testing::Tree> {
                let view = $parse(r, order, params)?;
                Ok(if describe { $crate::testing::Describe::describe(&view) } else { $crate::testing::Tree::Absent })
            }
        }
    };
    (@impl Plain $ty:ident, $($rest:tt)*) => { $crate::__describe!(@for [] $ty, $($rest)*); };
    (@impl Own $ty:ident, $($rest:tt)*) => { $crate::__describe!(@for [] $ty<'_>, $($rest)*); };
    (@impl Open $ty:ident, $($rest:tt)*) => { $crate::__describe!(@for [__E: $crate::Endian] $ty<'_, __E>, $($rest)*); };
    (@for [$($generics:tt)*] $ty:ty, |$this:ident| $tree:expr) => {
        impl<$($generics)*> $crate::testing::Describe for $ty {
            fn describe(&self) -> $crate::testing::Tree {
                let $this = self;
                $tree
            }
        }
    };
}
