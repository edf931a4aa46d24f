//! The bytespec language: grammar, AST, check passes, IR and diagnostics.
//!
//! [`compile`] turns a spec's text into the checked [`ir::Spec`] that every back end reads.
//! The AST and the IR are **unstable**: any release may change them.

#![forbid(unsafe_code)]

pub mod diagnostic;
pub mod ir;
pub mod source;
