//! The steps that read and write a struct. Every back end follows the same ones, so they all meet
//! the same error first.

use super::ids::{ExtentId, MemberId, VarId};

/// Neighbouring members of constant size, which share one bounds check.
///
/// Each has no condition and is placed next. It is a scalar field, a field of inline bytes, an inline
/// array of scalars that need no check (so not `bool` or a closed enum), a constant skip, an `align`
/// with known padding and no `or end`, or a `let` or `assert` between two of those. Such a field or skip is never
/// handled outside a run.
///
/// A run ends after a magic, a constant or a check with `else unsupported`, so that a short file of
/// another kind is not reported as truncated. A field that selects the order is a run of its own.
#[derive(Clone, Debug)]
pub struct Run {
    /// The members, in order.
    pub slots: Vec<Slot>,
    /// Their total size.
    pub size: usize,
}

/// A member's place in a [`Run`].
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// The member.
    pub member: MemberId,
    /// Its offset in the run.
    pub offset: usize,
    /// Its size.
    pub size: usize,
}

/// One step of reading a struct.
///
/// Reading a field checks, in this order, its encoding, its constant and its `where`. Members that
/// only the checker looks at have no step. Nor has an `align` that a member with `at` follows.
#[derive(Clone, Debug)]
pub enum ReadStep {
    /// Takes the run's bytes, then handles its members in order.
    Run(Run),
    /// Handles one member. For a pool, this moves past its bytes.
    Member(MemberId),
    /// Works out where a pool is: just before its member, or before its first use if that is earlier.
    /// In that case the pool has an `at` or a base, and one with no `at` is taken to end where the
    /// region does.
    OpenPool(MemberId),
    /// Compares a computed field or a checksum with its definition, once all that it needs is read.
    Verify(MemberId),
    /// Moves to the start of the trailer. It is the first step, and the trailer's steps follow.
    EnterTrailer,
    /// Checks that the trailer ended with the region, and goes back to the struct's start. The
    /// remaining members must fill the room before the trailer.
    LeaveTrailer,
}

/// One step of writing a struct.
///
/// Stored fields, the chosen order of `selects endian`, constants, pools and parameters that are not
/// derived are known from the start. A step uses only variables, marks and observations that earlier
/// steps have provided. Members that only the checker looks at have no step, nor has a pinned field that is only viewed.
///
/// A struct that declares pools repeats all of its steps until the pools' places and bytes settle.
#[derive(Clone, Debug)]
pub enum WriteStep {
    /// Observes an extent by looking at the owned value, before its member is written. It is the
    /// count of the field's own type, the plain size of that type, or the size of a `within` directly
    /// around open bytes or open UTF-8 or ASCII text. Writing the member does not observe it again.
    Count(ExtentId),
    /// Finds the last values that an array carries by going through the owned value, before it is written.
    Tally(MemberId),
    /// Computes a `let`, a computed or measured field, or a derived parameter, and checks that it fits
    /// its type. A conditional field's condition is known by now. A pinned field is read from the finished bytes.
    Bind(VarId),
    /// Encodes a stored field into a side buffer, which observes its extents apart from an `at`.
    Stage(MemberId),
    /// Notes the cursor as the [`Reached`](super::Mark::Reached) of a member that needs it.
    Reach(MemberId),
    /// Writes the run's members in one go. A `let` or `assert` in it is ignored: it has its own step.
    Run(Run),
    /// Writes one member: a field, its staged bytes, padding or a pool. For an `endian if`, it sets the
    /// order, and may come early.
    ///
    /// An optional stored field is written if the owned value has it; any other member if its condition
    /// holds. Here and in a run, a derived field that is not bound yet is written as zeros; it is then
    /// of fixed width.
    Member(MemberId),
    /// Fills in a field that was written as zeros, after its `Bind`. A checksum has no `Bind`, and is
    /// computed here; one over the whole file is left to the end of all writing.
    Patch(MemberId),
    /// Compares an observed extent, if it was reached, with its value. Left out where the one is bound
    /// to equal the other.
    VerifyExtent(ExtentId),
    /// Checks a conditional field against its condition: an optional stored field is there exactly
    /// when it holds, and a stored or measured field with a default has that value when it does not.
    VerifyPresence(MemberId),
    /// Checks that the tag of a `match` selects the arm that the owned value has.
    VerifyArm(MemberId),
    /// Checks a field's `where`, or an `assert`.
    VerifyCheck(MemberId),
}
