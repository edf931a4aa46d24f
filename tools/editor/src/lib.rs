//! The formatter and the language server of the bytespec language.

#![forbid(unsafe_code)]

mod formatter;
mod server;

pub use formatter::format;
pub use server::serve;
