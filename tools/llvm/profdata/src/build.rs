/// Builds a generated struct, which another crate cannot name in a literal.
macro_rules! build {
    ($type:ty { $($field:ident: $value:expr),* $(,)? }) => {{
        let mut built = <$type>::default();
        $(built.$field = $value;)*
        built
    }};
}

pub(crate) use build;
