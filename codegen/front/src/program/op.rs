//! What turns bytes into one value, and that value into bytes.

use super::coding::Coding;
use super::term::{Local, Place, Term};
use crate::ir::{
    BitRun, Codec, Delimiter, Encoding, Int, MemberId, Name, NumberCode, Order, Scalar, StructId,
    ValueSet, VarId,
};

/// How one value is read or written.
#[derive(Clone, Debug)]
pub enum Op {
    /// Decodes or encodes a number.
    Number(Number),
    /// Takes or puts bytes.
    Bytes(Bytes),
    /// Takes or puts a string.
    Text(Text),
    /// Takes or puts a compressed stream, whose value has both its plain and its stored bytes.
    Stream(Stream),
    /// Enters a region, and handles a value there.
    Region(Box<Source>, Box<Op>),
    /// Handles the elements of an array.
    Loop(Box<Loop>),
    /// Handles one of several arms.
    Branch(Branch),
    /// Runs the body of a struct.
    Call(Call),
}

/// A count, size, offset or argument.
#[derive(Clone, Debug)]
pub enum Extent {
    /// It is computed. A writer holds the data to it, and a reader has no other kind.
    Given(Term),
    /// The writer puts what the data has in this local.
    Noted(Local),
    /// It is seen to elsewhere.
    Settled,
    /// The second term, to which a writer holds the data if the first holds.
    Foreseen(Box<(Term, Term)>),
}

/// A number, a `bool`, an enum or a `bits`.
#[derive(Clone, Debug)]
pub struct Number {
    /// The value.
    pub value: Scalar,
    /// Its bytes.
    pub form: Form,
    /// Their order. It is [`Order::Inherited`] only if the struct leaves its order open.
    pub order: Order,
    /// Not every number is a value.
    pub is_checked: bool,
    /// How to make one up, in a body that does.
    pub draw: Option<Draw>,
}

/// The bytes of a [`Number`].
#[derive(Clone, Debug)]
pub enum Form {
    /// An integer of this width. A float is its bits.
    Fixed(Int),
    /// An integer of so many bytes. A width outside `1..=8` is an error.
    Word {
        /// The width.
        width: Term,
        /// In two's complement.
        is_signed: bool,
    },
    /// Whatever the runtime's code of this name says.
    Code(&'static NumberCode),
    /// Whatever a code of the runtime says that takes arguments.
    Coded(Box<Coding>),
}

/// How to make up a number.
#[derive(Clone, Debug)]
pub enum Draw {
    /// Any of these, since nothing depends on it.
    Any(ValueSet),
    /// One of these, and mostly a small one or one of those that the spec compares it with.
    Steering(ValueSet, Vec<i128>),
    /// Each of these alike.
    OneOf(Vec<i128>),
    /// As many random bits as the form has, but for these runs.
    Bits(Vec<(BitRun, Draw)>),
    /// A length.
    Length,
}

/// An array of bytes.
#[derive(Clone, Debug)]
pub struct Bytes {
    /// Their number, unless they run to the end of the region.
    pub count: Option<Extent>,
    /// The same, if it is a constant and the value holds them inline. They then cost nothing.
    pub inline: Option<usize>,
    /// In a body that makes them up, the big-endian numbers worth trying, if anything depends on them.
    pub hints: Option<Vec<i128>>,
}

/// A string.
#[derive(Clone, Debug)]
pub struct Text {
    /// How characters become bytes.
    pub encoding: Encoding,
    /// The order of wide code units.
    pub order: Order,
    /// Where it ends.
    pub framing: Framing,
}

/// Where a [`Text`] ends.
#[derive(Clone, Debug)]
pub enum Framing {
    /// At the end of the region.
    Open,
    /// At this code unit, which it consumes.
    Terminated(u8),
    /// It is filled with this code unit, up to so many bytes.
    Padded(u8, Term),
}

/// Compressed bytes.
#[derive(Clone, Debug)]
pub struct Stream {
    /// Their format.
    pub codec: &'static Codec,
    /// Their size after inflating, if the spec states it.
    pub plain_size: Option<Extent>,
    /// Their end is known without inflating them.
    pub fills_region: bool,
}

/// Where the bytes of an [`Op::Region`] are, and on what terms.
#[derive(Clone, Debug)]
pub enum Source {
    /// The next so many, which must be used up.
    Size(Extent),
    /// An entry of a pool. The cursor comes back.
    Pool {
        /// The pool.
        pool: VarId,
        /// The entry's offset.
        offset: Extent,
        /// Where a writer puts the entry, if not just after the others.
        goal: Option<Goal>,
        /// What the value costs a reader.
        weight: u64,
        /// The member whose [`Local::Entry`] is set, if a checksum needs it.
        entry: Option<MemberId>,
    },
    /// Those at an offset, which another field owns. The cursor comes back. A writer only rereads them.
    Pin {
        /// What the offset counts from.
        base: Place,
        /// The offset.
        offset: Term,
        /// What the value costs a reader.
        weight: u64,
        /// The region ends at the [`Local::Horizon`], not with the input.
        is_bounded: bool,
    },
    /// What the next ones decode to, as an input or output of their own.
    Via(Coder),
    /// The same bytes, for an offset whose value is its target. A view never has this, and so gives the number.
    Follow {
        /// The position that it counts from.
        base: Term,
        /// It counts towards the start.
        is_back: bool,
        /// Its number may be negative.
        is_signed: bool,
        /// What the value looks like.
        target: Op,
    },
    /// The same bytes, one level deeper against the limit on depth. The value costs a reader this much.
    Recursion(u64),
    /// The side buffer of a member, which holds the value already. A writer only appends it.
    Staged(MemberId),
    /// The same bits, which must end with a whole byte. Only a writer has this.
    Whole,
    /// The same bytes, which a view must not edit in place.
    Sealed,
    /// Those up to a delimiter, which must be used up. In text, it is made of that encoding's code units.
    Delimiter(Delimiter, Option<(Encoding, Order)>),
    /// The next so many, of which a reader skips what is left, and a writer fills that with this byte.
    Room(Term, u8),
    /// The same bytes, and those after them up to the [`Local::Horizon`]. Only a view has this.
    Seeing,
    /// The same bytes, with chores before and after them. Only a writer has this.
    Around(Vec<Chore>, Vec<Chore>),
    /// None: a writer passes over what is inside.
    Unwritten,
    /// Often one of these strings, instead of made-up text or bytes.
    Among(Vec<Vec<u8>>),
}

/// Something that a writer does inside a field, and that writes nothing.
#[derive(Clone, Debug)]
pub enum Chore {
    /// Notes the cursor as this [`Local::Look`].
    Look(Local),
    /// Fails unless a test holds.
    Require {
        /// The test under which it is done.
        when: Option<Term>,
        /// The test.
        test: Term,
        /// What the error says was expected.
        expected: &'static str,
    },
    /// Adds a number to a derived array.
    Push {
        /// The array.
        array: VarId,
        /// The number.
        value: Term,
        /// The integer that the array holds it as.
        holder: Int,
        /// The name after `for`, if that goes through the array. It gets the number too.
        partner: Option<VarId>,
    },
    /// Notes that what was just written runs to the end of the region.
    RanToEnd,
    /// Fails if the element before this one ran to the end of the region.
    ExpectRoom,
}

/// What a writer does around the elements of an array.
#[derive(Clone, Debug, Default)]
pub struct Round {
    /// Before each.
    pub before: Vec<Chore>,
    /// What the chores after each, and the carried values, call the element.
    pub it: Option<VarId>,
    /// After each, before the carried values change.
    pub after: Vec<Chore>,
    /// After the last.
    pub end: Vec<Chore>,
    /// An array with no element is an error.
    pub needs_one: bool,
}

/// A value that goes from each element to the next.
#[derive(Clone, Debug)]
pub struct Carry {
    /// Its variable inside the array.
    pub var: VarId,
    /// Its first value, which is computed after the count.
    pub first: Term,
    /// Its next. That is computed as a part of the element, and taken on after any `until`.
    pub next: Term,
    /// The optional variable that gets its last value, if anything needs that.
    pub last: Option<VarId>,
}

/// A codec with its arguments.
#[derive(Clone, Debug)]
pub struct Coder {
    /// The codec.
    pub codec: &'static Codec,
    /// Each is bytes, or a number that is one byte.
    pub args: Vec<Term>,
    /// The end of the coded bytes is known without decoding them.
    pub fills_region: bool,
}

/// Where a writer puts an entry of a pool, so that its offset can say it.
#[derive(Clone, Debug)]
pub enum Goal {
    /// At this offset.
    Exact(Term),
    /// At the offset that the term gives, when the local is the first free one.
    Next(Local, Term),
}

/// An array.
#[derive(Clone, Debug)]
pub struct Loop {
    /// One element.
    pub element: Op,
    /// When to stop.
    pub repeat: Repeat,
    /// The size of every element, if a reader knows it before the first.
    pub stride: Option<Term>,
    /// A test that a writer must pass if there is no element, and what it expects.
    pub when_empty: Option<(Term, String)>,
    /// No element takes fewer bytes.
    pub min_size: u64,
    /// What an element costs a reader. It is 0 inside a run.
    pub weight: u64,
    /// The count, if it is a constant and the value holds the elements inline.
    pub inline: Option<usize>,
    /// A view finds any element without looking at the others.
    pub is_indexed: bool,
    /// In a view, what an element needs if it is not the same simple thing each time.
    pub context: Option<ElementContext>,
    /// An element that takes no bytes is no error.
    pub may_be_empty: bool,
    /// The terms in an element may have other values for each.
    pub varies: bool,
    /// The values that it carries.
    pub carries: Vec<Carry>,
    /// What their `next` calls the element.
    pub latest: Option<VarId>,
    /// What a writer does around its elements. It has this if it carries a value, and no test of its own then.
    pub round: Option<Round>,
}

/// What a view must keep in order to read an array's elements later.
#[derive(Clone, Debug)]
pub struct ElementContext {
    /// How many arrays of the same field have one before it.
    pub index: usize,
    /// The locals that an element needs, and for each gated field, whether it must be there.
    pub captures: Vec<(Local, bool)>,
    /// Each element needs its own element of the array after `for`, which this finds.
    pub source: Option<Each>,
}

/// When a [`Loop`] stops.
#[derive(Clone, Debug)]
pub enum Repeat {
    /// After this many elements.
    Count(Extent),
    /// At the end of the region.
    ToEnd,
    /// After the first element that passes the test, which calls it by this variable.
    Until(VarId, Term),
    /// Before the first element for which the test fails.
    While(Term),
    /// After one element for each of another array's.
    For(Each),
}

/// The elements of an array that pass a test. A reader first pays for the array's length.
#[derive(Clone, Debug)]
pub struct Each {
    /// What each is called.
    pub element: VarId,
    /// The array.
    pub source: Term,
    /// The test, if there is one.
    pub filter: Option<Term>,
}

/// One of several arms.
#[derive(Clone, Debug)]
pub struct Branch {
    /// What selects the arm. A writer has none: it takes the arm that the value has.
    pub tag: Option<Term>,
    /// The arms. The first whose pattern holds the tag is taken, and none is an error.
    pub arms: Vec<Arm>,
}

impl Branch {
    /// For an `advisory` part, the position of the arm that keeps the region's bytes. A
    /// reader checks the selected arm in full, and takes this one if that fails.
    pub fn unread(&self) -> Option<usize> {
        let last = self.arms.len().checked_sub(1)?;
        self.arms[last].is_unread.then_some(last)
    }

    /// The arms that a tag can select.
    pub fn selectable(&self) -> &[Arm] {
        let apart = self
            .unread()
            .filter(|&last| self.arms[last].pattern.is_some());
        &self.arms[..apart.unwrap_or(self.arms.len())]
    }
}

/// One arm of a [`Branch`].
#[derive(Clone, Debug)]
pub struct Arm {
    /// Its name, which is also its step in the path of an error.
    pub name: Name,
    /// The tags that select it, unless all do.
    pub pattern: Option<ValueSet>,
    /// Its data, if it has any.
    pub op: Option<Op>,
    /// It is the [`unread`](Branch::unread) one.
    pub is_unread: bool,
}

/// A struct.
#[derive(Clone, Debug)]
pub struct Call {
    /// The struct.
    pub id: StructId,
    /// One for each parameter, in order.
    pub args: Vec<Argument>,
    /// The order that it is given.
    pub order: Order,
    /// It holds its holder, with no array between them.
    pub is_boxed: bool,
}

/// What a [`Call`] has for one parameter.
#[derive(Clone, Debug)]
pub enum Argument {
    /// This value, which is among the parameter's.
    Given(Term),
    /// Whatever the struct's writer finds. It is given 0.
    Found(Extent),
}

impl Op {
    /// The operation inside any regions, which decides what the value looks like.
    pub fn content(&self) -> &Self {
        match self {
            Self::Region(_, inner) => self.target().unwrap_or_else(|| inner.content()),
            other => other,
        }
    }

    /// What its value looks like, if it is an offset that [follows](Source::Follow) its target.
    pub fn target(&self) -> Option<&Self> {
        match self {
            Self::Region(source, _) => match &**source {
                Source::Follow { target, .. } => Some(target),
                _ => None,
            },
            _ => None,
        }
    }

    /// The path of the Rust type that its value is, if that is an `extern type`.
    pub fn extern_type(&self) -> Option<&'static str> {
        let Self::Region(source, _) = self else {
            return None;
        };
        match &**source {
            Source::Via(coder) if coder.codec.is_extern_type() => Some(coder.codec.runtime),
            _ => None,
        }
    }

    /// The operations directly inside it.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Number(_) | Self::Bytes(_) | Self::Text(_) | Self::Stream(_) | Self::Call(_) => {
                Vec::new()
            }
            Self::Region(_, inner) => vec![inner],
            Self::Loop(array) => vec![&array.element],
            Self::Branch(branch) => branch.arms.iter().flat_map(|arm| &arm.op).collect(),
        }
    }

    /// It and each operation inside it, outermost first.
    pub fn all(&self) -> Vec<&Self> {
        let mut all = vec![self];
        all.extend(self.parts().into_iter().flat_map(Self::all));
        all
    }

    /// The terms that it computes itself, apart from those of its parts.
    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Number(Number {
                form: Form::Word { width: term, .. },
                ..
            })
            | Self::Text(Text {
                framing: Framing::Padded(_, term),
                ..
            }) => vec![term],
            Self::Number(number) => Vec::from_iter(number.coding().and_then(Coding::term)),
            Self::Text(_) => Vec::new(),
            Self::Bytes(Bytes { count: extent, .. })
            | Self::Stream(Stream {
                plain_size: extent, ..
            }) => extent.iter().flat_map(Extent::terms).collect(),
            Self::Region(source, _) => match &**source {
                Source::Size(size) => size.terms(),
                Source::Pool { offset, goal, .. } => {
                    let goal = goal
                        .iter()
                        .map(|(Goal::Exact(term) | Goal::Next(_, term))| term);
                    goal.chain(offset.given()).collect()
                }
                Source::Pin { offset, .. } => vec![offset],
                Source::Follow { base, .. } => vec![base],
                Source::Via(coder) => coder.args.iter().collect(),
                Source::Room(size, _) => vec![size],
                Source::Around(..) => self.chores().flat_map(Chore::terms).collect(),
                Source::Recursion(_) | Source::Staged(_) | Source::Whole | Source::Sealed => {
                    Vec::new()
                }
                Source::Delimiter(..) | Source::Seeing | Source::Unwritten | Source::Among(_) => {
                    Vec::new()
                }
            },
            Self::Loop(array) => {
                let terms = match &array.repeat {
                    Repeat::Count(count) => count.terms(),
                    Repeat::ToEnd => Vec::new(),
                    Repeat::Until(_, test) | Repeat::While(test) => vec![test],
                    Repeat::For(each) => each.filter.iter().chain([&each.source]).collect(),
                };
                let carried = array
                    .carries
                    .iter()
                    .flat_map(|carry| [&carry.first, &carry.next]);
                let more = carried.chain(self.chores().flat_map(Chore::terms));
                terms
                    .into_iter()
                    .chain(&array.stride)
                    .chain(more)
                    .chain(array.when_empty.iter().map(|(test, _)| test))
                    .collect()
            }
            Self::Branch(branch) => Vec::from_iter(&branch.tag),
            Self::Call(call) => call.args.iter().filter_map(Argument::given).collect(),
        }
    }

    /// Its own chores, without those of its parts.
    pub fn chores(&self) -> impl Iterator<Item = &Chore> {
        let lists: [&[Chore]; 3] = match self {
            Self::Region(source, _) => match &**source {
                Source::Around(before, after) => [before, after, &[]],
                _ => [&[]; 3],
            },
            Self::Loop(array) => (array.round.as_ref())
                .map_or([&[]; 3], |round| [&round.before, &round.after, &round.end]),
            _ => [&[]; 3],
        };
        lists.into_iter().flatten()
    }

    /// The same operation, inside a region.
    #[must_use]
    pub fn inside(self, source: Source) -> Self {
        Self::Region(source.into(), self.into())
    }
}

impl Loop {
    /// Whether a reader goes through it step by step, as opposed to knowing all about it from the start.
    pub fn is_walked(&self) -> bool {
        !matches!(self.repeat, Repeat::Count(_) | Repeat::ToEnd) || !self.carries.is_empty()
    }

    /// The struct that each element is, if its arguments are computed once, after the count.
    pub fn shared_call(&self) -> Option<&Call> {
        match (&self.element, &self.repeat) {
            _ if self.varies || self.round.is_some() => None,
            (
                Op::Call(call),
                Repeat::Count(_) | Repeat::ToEnd | Repeat::Until(..) | Repeat::While(_),
            ) => Some(call),
            _ => None,
        }
    }
}

impl Number {
    /// Its code, if that takes arguments.
    pub fn coding(&self) -> Option<&Coding> {
        if let Form::Coded(coding) = &self.form {
            Some(coding)
        } else {
            None
        }
    }

    /// Whether it takes no bytes, and names its place for offsets.
    #[inline]
    pub fn is_anchor(&self) -> bool {
        matches!(self.form, Form::Code(code) if code.is_anchor())
    }

    /// Whether it can fail although its bytes, or the room for them, are there.
    pub fn can_fail(&self, is_writing: bool) -> bool {
        match self.form {
            Form::Fixed(int) if is_writing => !int.bytes.is_power_of_two(),
            Form::Fixed(_) => self.is_checked,
            Form::Word { .. } => is_writing,
            Form::Code(_) | Form::Coded(_) => true,
        }
    }
}

impl Extent {
    /// Its value, if that is computed.
    pub fn given(&self) -> Option<&Term> {
        match self {
            Self::Given(term) => Some(term),
            Self::Noted(_) | Self::Settled | Self::Foreseen(_) => None,
        }
    }

    fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Foreseen(terms) => vec![&terms.0, &terms.1],
            other => Vec::from_iter(other.given()),
        }
    }
}

impl Call {
    /// Its arguments that are text, bytes or arrays.
    pub fn loans(&self) -> impl Iterator<Item = &Term> {
        self.args
            .iter()
            .filter_map(Argument::given)
            .filter(|arg| arg.ty.is_sequence())
    }
}

impl Argument {
    /// What is computed for it: the value that is given, or the one that the writer must find.
    pub fn given(&self) -> Option<&Term> {
        match self {
            Self::Given(term) => Some(term),
            Self::Found(extent) => extent.given(),
        }
    }
}

impl Chore {
    fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Require { when, test, .. } => when.iter().chain([test]).collect(),
            Self::Push { value, .. } => vec![value],
            Self::Look(_) | Self::RanToEnd | Self::ExpectRoom => Vec::new(),
        }
    }
}
