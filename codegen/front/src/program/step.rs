//! The steps of a body.

use super::op::{Branch, Extent, Number, Op};
use super::term::{Local, Place, Term};
use crate::ir::{Algorithm, Base, Int, Mark, MemberId, Order, VarId};

/// What reads, writes or makes up one struct.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The locals that the steps use and none provides, such as parameters.
    pub inputs: Vec<Local>,
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// The pools that a writer fills. It repeats the steps until their places and bytes settle.
    pub pools: Vec<PoolRules>,
}

/// How a writer fills a pool.
#[derive(Clone, Copy, Debug)]
pub struct PoolRules {
    /// The pool.
    pub var: VarId,
    /// What offsets count from, if not from the pool's start.
    pub base: Option<Base>,
    /// Each entry is padded to a multiple of this.
    pub entry_align: u64,
    /// An entry is not stored again if an earlier one ends with it.
    pub is_shared: bool,
}

/// One thing to do.
#[derive(Clone, Debug)]
pub struct Step {
    /// The member that it belongs to, if any.
    pub member: Option<MemberId>,
    /// What it adds to the path of an error; often nothing. The error is at the cursor, unless it says
    /// otherwise or the action has a place of its own.
    pub label: String,
    /// The test under which it is done. If that fails, what the step would provide is absent, or has
    /// the step's default.
    pub when: Option<Term>,
    /// The value of what the step provides when it is not done.
    pub default: Option<Term>,
    /// What it does.
    pub action: Action,
}

/// What a [`Step`] does.
#[derive(Clone, Debug)]
pub enum Action {
    /// Notes the cursor's position.
    Mark(Mark),
    /// Notes the cursor as this [`Local::Look`].
    Look(Local),
    /// Gives a local its value. That of [`Local::ChosenOrder`] is whether it is big-endian.
    Bind(Local, Term),
    /// Takes or puts neighbouring members of constant size in one go.
    Run(Run),
    /// Reads a field into its variable, or writes it.
    Transfer(Box<Transfer>),
    /// In a writer that sees the finished bytes, reads a pinned field from them.
    Reread(Box<Reread>),
    /// Takes a field's bytes as [`Local::Bytes`], for a view to decode later.
    Take {
        /// The field.
        member: MemberId,
        /// The number of bytes.
        size: Term,
        /// That is the width of an integer, which must be from 1 to 8.
        is_width: bool,
    },
    /// Sets [`Local::ChosenOrder`]: big-endian if the next bytes are a value of this number in that
    /// order, or this constant if there is one. It takes no bytes.
    SelectOrder(Number, Option<i128>),
    /// Fails, at this place, unless the check passes.
    Check(Check, Place),
    /// Moves the cursor.
    Move(Move),
    /// Fills in, at this place, a number that was written as zeros.
    Patch(Place, Number, Term),
    /// Compares a checksum if the reader checks everything, or fills one in.
    Sum(Sum),
}

/// Neighbouring members of constant size, which share one bounds check.
///
/// A reader takes the bytes as the [`Local::Bytes`] of the first, and then does the steps. A writer
/// does the steps on zeros, and then puts those.
#[derive(Clone, Debug)]
pub struct Run {
    /// The first member.
    pub first: MemberId,
    /// Where it starts. This is marked before the run.
    pub start: Mark,
    /// The size of all.
    pub size: usize,
    /// The label and size of each member that takes bytes, for the error if they do not fit.
    pub parts: Vec<(String, usize)>,
    /// The steps. An error in a transfer is at its own bytes.
    pub steps: Vec<Step>,
}

/// A field on its way in or out.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// The field.
    pub var: VarId,
    /// How it is read or written.
    pub op: Op,
    /// Where its bytes are.
    pub via: Via,
    /// What is written. A reader has none.
    pub value: Option<Term>,
    /// The locals that the operation sets, which are absent or empty until it does.
    pub notes: Vec<Note>,
    /// The `where` that a made-up value is drawn again for, until it passes.
    pub retry: Option<Check>,
}

/// A pinned field, which a writer reads from its finished bytes.
#[derive(Clone, Debug)]
pub struct Reread {
    /// The field. It gets the value, unless there is a `stored` one.
    pub var: VarId,
    /// The look from the struct's start. The reader starts there, and its region ends at the [`Local::Horizon`].
    pub look: Local,
    /// How it is read.
    pub op: Op,
    /// The locals that this uses.
    pub inputs: Vec<Local>,
    /// What the owned value has for the field, which must be the same.
    pub stored: Option<Term>,
}

/// Where the bytes of a [`Transfer`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    /// At the cursor.
    Cursor,
    /// At the cursor, and a view keeps them as the [`Local::Bytes`] of this member.
    Capture(MemberId),
    /// In the [`Local::Bytes`] of a member, at this offset.
    Slice(MemberId, usize),
    /// In a side buffer, which becomes the [`Local::Bytes`] of this member.
    Aside(MemberId),
    /// In place of as many zeros, which were written at this mark.
    Over(Mark),
}

/// A local that a [`Transfer`] sets on its way.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    /// A [`Local::Found`], a [`Local::Entry`], a [`Local::Look`], a carried value or a derived array.
    pub local: Local,
    /// The integer that holds what is found.
    pub holder: Int,
    /// Some values do not reach it, which leaves it absent.
    pub is_optional: bool,
}

/// Something that valid data passes.
#[derive(Clone, Debug)]
pub enum Check {
    /// A test.
    Holds {
        /// The test.
        test: Term,
        /// What the error says was expected.
        expected: String,
        /// The number that it says was found, if there is one. This cannot fail.
        found: Option<Term>,
        /// Data that fails is too new or too old, not corrupt.
        is_unsupported: bool,
    },
    /// Two numbers are equal.
    Same {
        /// What they are, such as "count", unless they are a field's value.
        noun: Option<&'static str>,
        /// The one that the spec has.
        expected: Term,
        /// The one that the data has.
        found: Term,
    },
    /// Bytes are this magic.
    Magic(Vec<u8>, Term),
    /// An optional field is there exactly if its condition holds.
    Presence(VarId, Term),
    /// A value has the arm that the tag selects. The arms here have no operations.
    Arm(Term, Branch),
    /// Another check, if a test holds.
    When(Term, Box<Check>),
}

/// A way to move the cursor.
#[derive(Clone, Debug)]
pub enum Move {
    /// Skips so many bytes, or writes zeros.
    Skip(Term),
    /// The same up to a multiple, counted from the struct's start.
    Align {
        /// The multiple.
        to: Term,
        /// A reader accepts padding that the end of the region cuts short.
        may_end_early: bool,
    },
    /// Stands for so many bytes of padding at this offset in a run. It moves nothing.
    Padding(usize, usize),
    /// Goes to an offset from a place: a reader anywhere in the region, and a writer by padding.
    Jump(Place, Term),
    /// Writes zeros up to an offset from a place, unless that is passed.
    Fill(Place, Term),
    /// Goes past everything that the struct has read, after its jumps.
    Finish,
    /// Works out where a pool is, and gives its variable that value.
    OpenPool {
        /// The pool.
        pool: VarId,
        /// What its offset counts from.
        start: Place,
        /// Its offset.
        offset: Term,
        /// Its size, unless it takes the rest of the region.
        size: Option<Term>,
        /// What offsets into it count from, if not from its own start.
        base: Option<Place>,
    },
    /// Passes a pool's bytes, or appends them.
    Pool {
        /// The pool.
        pool: VarId,
        /// Its size, if the spec states one.
        size: Option<Extent>,
        /// With no size, a reader passes the rest of the region, as opposed to nothing.
        takes_rest: bool,
    },
    /// Goes to a trailer of at least so many bytes, which starts with this magic if its size varies.
    EnterTrailer(u64, Option<Vec<u8>>),
    /// A reader checks that the trailer ended with the region, and goes to the room before it.
    LeaveTrailer,
    /// Ends the room before the trailer. A reader checks that it is used up, and goes past the trailer.
    EndFront,
    /// Ends here the region of each look since this one.
    EndLooks(Local),
    /// Checks that a reader would find the trailer that was written at a place, with this least size and magic.
    CheckTrailer(Place, u64, Vec<u8>),
}

/// A checksum: `addend + sum` or `addend - sum`, modulo the field's range.
#[derive(Clone, Debug)]
pub struct Sum {
    /// How the bytes are summed.
    pub algorithm: Algorithm,
    /// The sum that it goes on from.
    pub seed: Option<Term>,
    /// How the field is written, if it is text. It then has the last digits of the sum.
    pub digits: Option<crate::ir::Digits>,
    /// A field of zeros says that there is no sum.
    pub is_optional: bool,
    /// What it takes in, in place of the range that it covers, unless there are none.
    pub parts: Vec<Part>,
    /// The constant term.
    pub addend: u64,
    /// The sum is subtracted.
    pub is_negated: bool,
    /// Which bytes.
    pub covered: Covered,
    /// Where the field is, and so any error.
    pub at: Place,
    /// The field's size.
    pub size: usize,
    /// The field's byte order.
    pub order: Order,
    /// What a reader found in the field.
    pub stored: Option<Term>,
    /// A reader accepts any number.
    pub is_advisory: bool,
}

/// One of several things that a [`Sum`] takes in.
#[derive(Clone, Debug)]
pub enum Part {
    /// The bytes from one place to another.
    Range(Place, Place),
    /// The bytes from one position in the input or output to another.
    Between(Term, Term),
    /// These bytes.
    Bytes(Term),
    /// A number in so many bytes, which it fits.
    Number(Term, usize),
}

/// The bytes that a [`Sum`] covers.
#[derive(Clone, Debug)]
pub enum Covered {
    /// From one place to another, with those between each pair taken as zeros.
    Range(Place, Place, Vec<(Place, Place)>),
    /// The [`Local::Entry`] of a member.
    Entry(MemberId),
    /// What a compressed field inflates to.
    Plain(Term),
    /// The whole input or output.
    File,
}

impl Step {
    /// A step that belongs to no member, and is always done.
    pub fn new(action: Action) -> Self {
        Self {
            member: None,
            label: String::new(),
            when: None,
            default: None,
            action,
        }
    }

    /// The same step, done only if `test` holds.
    #[must_use]
    pub fn when(self, test: Option<Term>) -> Self {
        Self { when: test, ..self }
    }
}

impl Check {
    /// Whether computing what it compares can fail.
    pub fn can_fail(&self) -> bool {
        match self {
            Self::Holds { test: term, .. } | Self::Magic(_, term) | Self::Presence(_, term) => {
                term.can_fail
            }
            Self::Same {
                expected, found, ..
            } => expected.can_fail || found.can_fail,
            Self::When(_, check) => check.can_fail(),
            Self::Arm(value, branch) => value.can_fail || branch.tag.iter().any(|tag| tag.can_fail),
        }
    }
}
