//! From `.ksy` files to the [model](crate::model).

mod attribute;
mod load;
mod parse;
mod wrap;
mod yaml;

pub(crate) use load::load;
pub(crate) use wrap::filler;
