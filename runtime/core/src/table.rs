//! Enums whose variants the executor finds by the names in the checker's tables.

/// Declares an enum, and `named` for it.
macro_rules! table {
    ($(#[$attribute:meta])* pub enum $name:ident { $($(#[doc = $doc:literal])* $(#[cfg($gate:meta)])? $variant:ident,)* }) => {
        $(#[$attribute])*
        pub enum $name {
            $($(#[doc = $doc])* $(#[cfg($gate)])? $variant,)*
        }

        impl $name {
            /// The variant of this name.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($(#[cfg($gate)])? stringify!($variant) => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

pub(crate) use table;
