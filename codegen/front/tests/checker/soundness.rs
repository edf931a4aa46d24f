//! Whatever the checker proves about a random struct holds for every value of it.

use bytespec_front::compile;
use bytespec_front::ir::{BinaryOp, MemberKind};
use fastrand::Rng;

use crate::support::evaluate;

/// The values of `v`, `w`, `a` and `b`.
type Inputs = [i128; 4];
/// A piece of a spec, and what it computes. `None` is invalid data.
type Model<T> = (String, Box<dyn Fn(T) -> Option<i128>>);

const SEEDS: u64 = 400;
const NAMES: [&str; 4] = ["v", "w", "a", "b"];
const PRELUDE: &str = "struct Part(k: i64) { _: u16, data: [u16; k % 5], align 4 if k > 2 }";

fn part_size(k: i128) -> Option<i128> {
    let size = 2 + 2 * Some(k % 5).filter(|count| *count >= 0)?;
    Some(if k > 2 { (size + 3) / 4 * 4 } else { size })
}

fn constant(value: i128) -> Model<Inputs> {
    (value.to_string(), Box::new(move |_| Some(value)))
}

fn binary(
    symbol: &str,
    op: BinaryOp,
    (a, f): Model<Inputs>,
    (b, g): Model<Inputs>,
) -> Model<Inputs> {
    let text = match op {
        BinaryOp::RoundUp | BinaryOp::Min | BinaryOp::Max => format!("{symbol}({a}, {b})"),
        _ => format!("({a} {symbol} {b})"),
    };
    let eval = move |inputs| match (op, f(inputs)?) {
        (BinaryOp::And, 0) => Some(0),
        (BinaryOp::Or, 1) => Some(1),
        (_, left) => op.apply(left, g(inputs)?),
    };
    (text, Box::new(eval))
}

fn number(rng: &mut Rng, depth: u32) -> Model<Inputs> {
    use BinaryOp::{Add, BitAnd, BitOr, BitXor, Div, Max, Min, Mul, Rem, RoundUp, Shl, Shr, Sub};
    let small = |rng: &mut Rng| constant(rng.choice([1, 2, 3, 4, 4, 7, 8, 8]).unwrap());
    match rng.u32(0..if depth == 0 { 3 } else { 10 }) {
        0 => small(rng),
        1 | 2 => {
            let index = rng.usize(0..4);
            (
                NAMES[index].to_owned(),
                Box::new(move |inputs| Some(inputs[index])),
            )
        }
        3 => {
            let ((c, test), (a, f), (b, g)) =
                (test(rng, 0), number(rng, depth - 1), number(rng, depth - 1));
            let eval = move |inputs| {
                if test(inputs)? != 0 {
                    f(inputs)
                } else {
                    g(inputs)
                }
            };
            (format!("(if {c} {{ {a} }} else {{ {b} }})"), Box::new(eval))
        }
        4..=6 => {
            let ops = [
                ("+", Add),
                ("-", Sub),
                ("*", Mul),
                ("min", Min),
                ("max", Max),
                ("|", BitOr),
                ("^", BitXor),
                ("&", BitAnd),
            ];
            let (symbol, op) = rng.choice(ops).unwrap();
            binary(symbol, op, number(rng, depth - 1), number(rng, depth - 1))
        }
        _ => {
            let ops = [
                ("*", Mul),
                ("/", Div),
                ("%", Rem),
                ("&", BitAnd),
                ("<<", Shl),
                (">>", Shr),
                ("round_up", RoundUp),
            ];
            let (symbol, op) = rng.choice(ops).unwrap();
            binary(symbol, op, number(rng, depth - 1), small(rng))
        }
    }
}

fn test(rng: &mut Rng, depth: u32) -> Model<Inputs> {
    use BinaryOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
    if depth > 0 && rng.bool() {
        let (symbol, op) = rng.choice([("&&", And), ("||", Or)]).unwrap();
        return binary(symbol, op, test(rng, depth - 1), test(rng, depth - 1));
    }
    let ops = [
        ("==", Eq),
        ("!=", Ne),
        ("<", Lt),
        ("<=", Le),
        (">", Gt),
        (">=", Ge),
    ];
    let (symbol, op) = rng.choice(ops).unwrap();
    binary(symbol, op, number(rng, depth), number(rng, 0))
}

/// A member, which maps the position before it to the one after it.
fn member(rng: &mut Rng, name: &str) -> Model<(Inputs, i128)> {
    let (e, value) = number(rng, 2);
    let (k, other) = number(rng, 1);
    let amount = move |inputs| value(inputs).filter(|value| *value >= 0);
    let (text, step): Model<(Inputs, i128)> = match rng.u32(0..8) {
        0 => {
            let (text, test) = test(rng, 1);
            let step = move |(inputs, at)| (test(inputs)? != 0).then_some(at);
            return (format!("assert {text}"), Box::new(step));
        }
        1 => (
            format!("_: zeros({e})"),
            Box::new(move |(x, at)| Some(at + amount(x)?)),
        ),
        2 => (
            format!("{name}: [u32; {e}]"),
            Box::new(move |(x, at)| Some(at + 4 * amount(x)?)),
        ),
        3 => (
            format!("{name}: [u32; ..] within {e}"),
            Box::new(move |(x, at)| Some(at + amount(x).filter(|size| size % 4 == 0)?)),
        ),
        4 => (
            format!("{name}: [Part({k}); {e}]"),
            Box::new(move |(x, at)| Some(at + amount(x)? * part_size(other(x)?)?)),
        ),
        5 => (
            format!("{name}: match {e} {{ 4 => one: u16, _ => two: uint(w) }}"),
            Box::new(move |(x, at)| Some(at + if amount(x)? == 4 { 2 } else { x[1] })),
        ),
        6 => (
            format!("{name}: [u8; {e}], _: zeros(-{e} & 3)"),
            Box::new(move |(x, at)| Some(at + BinaryOp::RoundUp.apply(amount(x)?, 4)?)),
        ),
        _ => (
            format!("align {k}"),
            Box::new(move |(x, at)| BinaryOp::RoundUp.apply(at, other(x)?)),
        ),
    };
    if rng.bool() || text.contains(", _") {
        return (text, step);
    }
    let (condition, test) = test(rng, 1);
    let step = move |(inputs, at)| {
        if test(inputs)? != 0 {
            step((inputs, at))
        } else {
            Some(at)
        }
    };
    (format!("{text} if {condition}"), Box::new(step))
}

fn all_inputs() -> impl Iterator<Item = Inputs> {
    let fields = || (0..10).chain([16, 255]);
    let params = (0..4).flat_map(|v| [2, 4, 8].map(|w| (v, w)));
    params.flat_map(move |(v, w)| fields().flat_map(move |a| fields().map(move |b| [v, w, a, b])))
}

#[test]
fn proofs_hold_for_every_value() {
    let (mut proofs, mut refusals) = (0, 0);
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let members: Vec<_> = (0..rng.u32(1..4))
            .map(|i| member(rng, &format!("f{i}")))
            .collect();
        let size = |inputs| {
            members
                .iter()
                .try_fold(8, |at, (_, step)| step((inputs, at)))
        };
        let sizes: Vec<_> = all_inputs().filter_map(|x| Some((x, size(x)?))).collect();
        let body: String = members
            .iter()
            .map(|(text, _)| format!("{text}, "))
            .collect();
        let with = |claim: &str| {
            format!(
                "struct A(v: 0..=3, w: 2 | 4 | 8) {{ a: u8, b: u8, _: [u8; 6], {body}{claim} }} {PRELUDE}"
            )
        };
        let text = with("align 4");
        let spec = match compile("random.bspec", &text) {
            Ok(spec) => spec,
            Err(report) => {
                let says_impossible = report.diagnostics.iter().any(|error| error.code == 414);
                assert!(!says_impossible || sizes.is_empty(), "{report}");
                continue;
            }
        };
        let item = &spec.structs[0];
        let Some(MemberKind::Align(align)) = item.members.last().map(|last| &last.kind) else {
            panic!("{text}");
        };
        for &(inputs, size) in &sizes {
            let padded = size + (-size & 3);
            assert!(i128::from(item.layout.min_size) <= padded, "{text}");
            assert!(
                align
                    .padding
                    .is_none_or(|bytes| size + i128::from(bytes) == padded),
                "{text}"
            );
            if let Some(stride) = &item.layout.stride {
                assert_eq!(
                    evaluate(&spec, item, stride, &inputs[..2]),
                    padded,
                    "{text}"
                );
            }
            let mut values = item.vars.iter().zip(inputs);
            assert!(
                values.all(|(var, value)| var.values.contains(value)),
                "{text}"
            );
        }
        let (multiple, (condition, applies)) = (rng.choice([2, 4, 8]).unwrap(), test(rng, 0));
        let text = with(&format!("aligned {multiple} if {condition}"));
        if compile("random.bspec", &text).is_ok() {
            let lie = sizes
                .iter()
                .find(|(x, size)| applies(*x) == Some(1) && size % multiple != 0);
            assert_eq!(lie, None, "{text}");
            proofs += 1;
        } else {
            refusals += 1;
        }
    }
    assert!(
        proofs > SEEDS / 8 && refusals > SEEDS / 8,
        "{proofs} proofs, {refusals} refusals"
    );
}
