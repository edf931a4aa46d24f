//! What `cargo xtask gen` makes of `grammar.pest`.

#![allow(dead_code, unreachable_pub, unused_imports)]

pub(super) struct Grammar;

include!("generated/parser.rs");
