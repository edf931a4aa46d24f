//! The traits of a spec's structs that follow from a few names and numbers.

/// The sizes of an owned type whose values all have the same.
#[doc(hidden)]
#[macro_export]
macro_rules! __fixed_size {
    ($ty:ty, used = $used:literal, allocated = $allocated:literal) => {
        impl $crate::FixedSize for $ty {
            const USED_SIZE: usize = $used;
            const ALLOCATED_SIZE: usize = $allocated;
        }

        impl $crate::__v2::Strided for $ty {
            #[inline(always)]
            fn stride(_: <Self as $crate::Layout>::Params) -> $crate::Result<u64> {
                Ok($allocated)
            }
        }
    };
}

/// `Encode` for a type that is `Plain`.
#[doc(hidden)]
#[macro_export]
macro_rules! __encode_plain {
    ($ty:ty) => {
        impl $crate::Encode for $ty {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn encode_to<__B: $crate::Output, __E: $crate::Endian>(
                &self,
                w: &mut $crate::Writer<__B>,
                e: __E,
                params: Self::Params,
            ) -> $crate::Result<Self::Params> {
                $crate::__v2::Plain::store(self, w, e, params).map(|()| params)
            }

            $crate::__v2::encode_to_owned!();
            $crate::__v2::write_in_bulk!();
        }
    };
}

/// What lets a derived type, which cannot see a struct's parameters, give arguments for them.
#[doc(hidden)]
#[macro_export]
macro_rules! __parameters {
    ($ty:ident, $count:literal, [$($field:ident),*]) => {
        impl $crate::__v2::Arguments<$count> for $ty {
            #[inline(always)]
            fn from_numbers(numbers: [i128; $count]) -> $crate::Result<Self> {
                let mut numbers = ::core::iter::IntoIterator::into_iter(numbers);
                let mut next = || ::core::iter::Iterator::next(&mut numbers).unwrap_or(0);
                let params = Self { $($field: $crate::__v2::FromNumber::from_number(next())?),* };
                $crate::Params::check(&params).map(|()| params)
            }

            #[inline]
            fn to_numbers(&self) -> [i128; $count] {
                [$($crate::__v2::ToNumber::to_number(&self.$field)),*]
            }
        }
    };
}

/// Declares a view's editor, and gives the view `View` and `Debug`.
///
/// It takes the view; `Open` if it has a parameter for its byte order, or else `Own`; the editor; the
/// methods that `Debug` shows, and whether there are more; the owned type; and the sizes, if they are fixed.
#[doc(hidden)]
#[macro_export]
macro_rules! __view {
    ($view:ident, Open, $($rest:tt)*) => {
        $crate::__view!(@impl [__E: $crate::Endian] [__E] |e| e, $view, $($rest)*);
    };
    ($view:ident, Own, $($rest:tt)*) => {
        $crate::__view!(@impl [] [] |e| $crate::Le, $view, $($rest)*);
    };
    (@finish $fields:ident) => { $fields.finish() };
    (@finish $fields:ident $more:literal) => { $fields.finish_non_exhaustive() };
    (
        @impl [$($declared:tt)*] [$($given:tt)*] |$e:ident| $order:expr, $view:ident, $editor:ident,
        [$($field:ident $(as $text:literal)?),*] $(, more = $more:literal)? $(, of = $owned:ident)? $(, used = $used:literal, allocated = $allocated:literal)?
    ) => {
        #[doc = ::core::concat!("The fields of a [`", ::core::stringify!($view), "`] that can be edited in place.")]
        #[derive(Clone, Copy, Debug)]
        pub struct $editor<'a, $($declared)*>($view<'a, $($given)*>);

        impl<'a, $($declared)*> $crate::View<'a> for $view<'a, $($given)*> {
            type Editor = $editor<'a, $($given)*>;

            fn edit(&self) -> Self::Editor {
                $editor(*self)
            }
        }

        impl<'a, $($declared)*> $crate::__v2::fmt::Debug for $view<'a, $($given)*> {
            fn fmt(&self, f: &mut $crate::__v2::fmt::Formatter<'_>) -> $crate::__v2::fmt::Result {
                let mut fields = f.debug_struct(::core::stringify!($view));
                $(fields.field($crate::__spec_name!($field $($text)?), &Self::$field(self));)*
                $crate::__view!(@finish fields $($more)?)
            }
        }

        $crate::__view!(@of [$($owned)?] $view<'a, $($given)*>, 'a, |$e| $order);
        $crate::__view!(@sizes [$($used $allocated)?] ['a, $($declared)*] $view<'a, $($given)*>);
    };
    (@of [] $($ignored:tt)*) => {};
    (@of [$owned:ident] $view:ty, $input:lifetime, |$e:ident| $order:expr) => {
        impl $crate::__v2::HasView for $owned {
            type View<$input, __E: $crate::Endian> = $view;

            #[inline]
            fn parse_view<$input, __E: $crate::Endian>(
                r: &mut $crate::Reader<$input>,
                $e: __E,
                params: <Self as $crate::Layout>::Params,
            ) -> $crate::Result<$view> {
                $crate::__v2::Parse::parse(r, $order, params)
            }
        }
    };
    (@sizes [] $($ignored:tt)*) => {};
    (@sizes [$used:literal $allocated:literal] [$($generics:tt)*] $view:ty) => {
        impl<$($generics)*> $crate::FixedSize for $view {
            const USED_SIZE: usize = $used;
            const ALLOCATED_SIZE: usize = $allocated;
        }
    };
}

/// The `skip_over` of an owned type that has a view.
#[doc(hidden)]
#[macro_export]
macro_rules! __skip_by_view {
    ($input:lifetime) => {
        fn skip_over<__E: $crate::Endian>(
            r: &mut $crate::Reader<$input>,
            e: __E,
            params: <Self as $crate::Layout>::Params,
        ) -> $crate::Result<()> {
            r.skipping(|r| <Self as $crate::__v2::HasView>::parse_view(r, e, params))
        }
    };
}
