//! Made-up specs. A struct grows by one idea at a time, and keeps those that the checker accepts.

use bytespec_front::ir::{self, MemberKind, ValueType, VarKind};

use crate::dice::Dice;
use crate::names;

const STRUCTS: usize = 5;
const MOST_IDEAS: usize = 7;

const TYPES: &str = r#"
const TWO = 2;
enum Closed: u8 { A, B, C = 7 }
enum Open: i16 { A = -1, B = 2, C = 300, .. }
enum Tag: [u8; 2] { A = b"aa", B = b"ab", C = b"\0z", .. }
enum Magic: u24 { A = 0x010203, B = 0x010204, C = 0x7f0000 }
bits Low: u8 { flag: 1, small: 2, delta: 3 signed, _: 2 }
bits High: u40 msb { _: 3, small: 2, flag: 1, delta: 34 signed }
enum Pair: u2 { A, B, C = 3, .. }
enum Far: uleb128 { A, B = 200, C = 70000 }
number Short { { _: u1 = 0, value: u7 }, { _: u2 = 2, value: u14 }, { _: u8 = 0xff, value: i32 } }
number Tiny { { value: u2 where value < 3 }, { _: u2 = 3, value: u9 } }
extern type Address = "CUSTOM::Address";
extern number laced: u64 = "CUSTOM::Laced";
extern codec runs(key) = "CUSTOM::Runs";
extern codec ended_runs terminated = "CUSTOM::EndedRuns";
extern checksum fletcher: u16 = "CUSTOM::Fletcher";
bits Wide: u128 { small: 3, _: 60, flag: 1, delta: 64 signed }
"#;

/// Something that an expression can name.
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) ty: ValueType,
}

/// What the next idea for a struct can build on.
pub(crate) struct Draft<'a> {
    pub(crate) dice: &'a Dice,
    /// The spec so far. Its last struct is this one.
    pub(crate) spec: &'a ir::Spec,
    pub(crate) names: Vec<Name>,
    /// The fields and pools so far.
    pub(crate) places: Vec<String>,
    /// The members that the idea needs in front of itself.
    pub(crate) before: Vec<String>,
    taken: Vec<String>,
}

impl<'a> Draft<'a> {
    fn new(dice: &'a Dice, spec: &'a ir::Spec) -> Self {
        let item = spec.structs.last().expect("the struct is declared");
        let vars = || {
            item.vars
                .iter()
                .filter(|var| !matches!(var.kind, VarKind::Element) && var.name.text != "_")
        };
        let mut draft = Self {
            dice,
            spec,
            names: Vec::new(),
            places: Vec::new(),
            before: Vec::new(),
            taken: vars().map(|var| var.name.text.clone()).collect(),
        };
        for var in vars() {
            draft.learn(var.name.text.clone(), &var.ty);
            if let VarKind::Field(id) | VarKind::Pool(id) = var.kind
                && matches!(item[id].kind, MemberKind::Field(_) | MemberKind::Pool(_))
            {
                draft.places.push(var.name.text.clone());
            }
        }
        draft
    }

    /// Makes a value and its parts known to expressions.
    pub(crate) fn learn(&mut self, text: String, ty: &ValueType) {
        let spec = self.spec;
        match ty {
            ValueType::Bits(_) => {
                for (run, ty) in [
                    ("flag", ValueType::Bool),
                    ("small", ValueType::Int),
                    ("delta", ValueType::Int),
                ] {
                    self.learn(format!("{text}.{run}"), &ty);
                }
            }
            ValueType::Struct(id) if !text.contains('.') => {
                for (_, field) in spec[*id].fields() {
                    let var = &spec[*id][field.var];
                    self.learn(format!("{text}.{}", var.name.text), &var.ty);
                }
            }
            _ => {}
        }
        let ty = ty.clone();
        self.names.push(Name { text, ty });
    }

    pub(crate) fn fresh_name(&mut self) -> String {
        let awkward = self.dice.word(names::MEMBERS).to_owned();
        let is_usable = self.dice.one_in(3) && !self.taken.contains(&awkward);
        let name = if is_usable {
            awkward
        } else {
            format!("f{}_{}", self.spec.structs.len(), self.taken.len())
        };
        self.taken.push(name.clone());
        name
    }

    /// Declares a field in front of the idea, and returns its name.
    pub(crate) fn declare(&mut self, ty: &str) -> String {
        let name = self.fresh_name();
        self.before.push(format!("{name}: {ty}"));
        name
    }
}

/// The text of a spec, and its IR.
pub(crate) fn make(seed: u64) -> (String, ir::Spec) {
    let dice = Dice::new(seed);
    let mut text = format!(
        "{}{}",
        dice.word("endian little;,endian big;,endian native;,,"),
        TYPES.replace("CUSTOM", &format!("crate::seed_{seed}::custom"))
    );
    let mut spec = ir::Spec::default();
    for index in 0..STRUCTS {
        let params = dice.maybe(2, || format!("({})", params(&dice, index)));
        let heads = [
            format!("struct S{index}{params} {{\n"),
            format!("struct S{index} {{\n"),
        ];
        heads
            .iter()
            .find(|head| extend(&mut text, &mut spec, head))
            .expect("an empty struct is valid");
        let (mut kept, wanted) = (0, 1 + dice.below(MOST_IDEAS));
        for _ in 0..6 * MOST_IDEAS {
            let mut draft = Draft::new(&dice, &spec);
            let Some(idea) = (if kept + 1 == wanted && dice.one_in(3) {
                draft.ending()
            } else {
                draft.idea()
            }) else {
                continue;
            };
            let members: String = draft
                .before
                .iter()
                .chain([&idea])
                .map(|member| format!("    {member},\n"))
                .collect();
            kept += usize::from(extend(&mut text, &mut spec, &members));
            if kept == wanted {
                break;
            }
        }
        text.push_str("}\n");
    }
    names::make_awkward(&dice, text, spec)
}

/// Adds to the last struct, if the checker accepts that.
fn extend(text: &mut String, spec: &mut ir::Spec, addition: &str) -> bool {
    let whole = format!("{text}{addition}}}\n");
    let checked = std::panic::catch_unwind(|| bytespec_front::compile("random.bspec", &whole).ok());
    let checked = checked.unwrap_or_else(|_| panic!("the checker panicked on:\n{whole}"));
    checked
        .map(|checked| (*spec, *text) = (checked, format!("{text}{addition}")))
        .is_some()
}

fn params(dice: &Dice, index: usize) -> String {
    let param = |position| match dice.below(10) {
        0 if index > 0 => format!("p{position}: S{}", dice.below(index)),
        1 | 2 => format!(
            "p{position}: {}",
            dice.word("utf8,latin1,[u8],[u16],[u16],range")
        ),
        _ => format!(
            "p{position}: {}",
            dice.word("1..=3,2 | 4,-1..=1,u8,u8,u64,i16,bool,Closed,Open,Low,pool")
        ),
    };
    (0..1 + dice.below(2))
        .map(param)
        .collect::<Vec<_>>()
        .join(", ")
}
