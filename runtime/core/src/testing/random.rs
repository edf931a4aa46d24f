//! The traits of types that generated tests run on.

use super::rng::Rng;
use super::tree::Tree;
use crate::endian::ByteOrder;
use crate::error::Result;
use crate::layout::Layout;
use crate::read::Reader;

/// A type that can make up valid values of itself.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot make random values",
    note = "give its macro or its derive the option `random`"
)]
pub trait Random: Layout + Sized {
    /// One attempt at a value for these parameters. Implement this; call the others.
    ///
    /// # Errors
    ///
    /// Fails if the choices that it made lead to no valid value.
    fn generate(rng: &mut Rng, params: Self::Params) -> Result<Self>;

    /// Some valid parameters.
    fn random_params(rng: &mut Rng) -> Self::Params;

    /// A valid value.
    ///
    /// # Errors
    ///
    /// Fails if none turns up in many attempts, as when a `where` admits very few values.
    fn random(rng: &mut Rng) -> Result<Self>
    where
        Self: Layout<Params = ()>,
    {
        Self::random_with(rng, ())
    }

    /// [`random`](Self::random) for a type with parameters.
    ///
    /// # Errors
    ///
    /// As [`random`](Self::random).
    fn random_with(rng: &mut Rng, params: Self::Params) -> Result<Self> {
        rng.afresh(|rng| Self::generate(rng, params))
    }
}

/// An owned type that has a view.
#[doc(hidden)]
pub trait Viewed: Layout {
    /// Validating a view follows offsets that reading the owned value does not.
    const HAS_PINNED: bool;

    /// Makes a view, and describes it if asked to.
    fn view(
        r: &mut Reader<'_>,
        order: ByteOrder,
        params: Self::Params,
        describe: bool,
    ) -> Result<Tree>;
}
