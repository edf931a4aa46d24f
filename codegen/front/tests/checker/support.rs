//! Compiling small specs, and showing their plans as text.

use bytespec_front::ir::{
    Expr, ExprKind, ExtentId, MemberId, MemberKind, ReadStep, Run, Spec, Struct, WriteStep,
};
use bytespec_front::{Report, compile};

#[track_caller]
pub(crate) fn accept(text: &str) -> Spec {
    compile("test.bspec", text).unwrap_or_else(|report| panic!("{report}"))
}

#[track_caller]
pub(crate) fn reject(text: &str) -> Report {
    compile("test.bspec", text)
        .err()
        .unwrap_or_else(|| panic!("accepted: {text}"))
}

/// The codes of a spec's mistakes, if it has any.
pub(crate) fn codes(text: &str) -> Vec<u16> {
    let report = compile("test.bspec", text).err();
    report
        .iter()
        .flat_map(|report| &report.diagnostics)
        .map(|error| error.code)
        .collect()
}

/// The first struct of a spec.
#[track_caller]
pub(crate) fn root(text: &str) -> Struct {
    accept(text).structs.swap_remove(0)
}

/// The value of a stride of `item` for these arguments.
pub(crate) fn evaluate(spec: &Spec, item: &Struct, expr: &Expr, args: &[i128]) -> i128 {
    let eval = |expr: &Expr| evaluate(spec, item, expr, args);
    match &expr.kind {
        ExprKind::Const(value) => *value,
        ExprKind::Var(var) => args[item.params.iter().position(|param| param == var).unwrap()],
        ExprKind::Not(a) => (eval(a) == 0).into(),
        ExprKind::In(a, set) => set.contains(eval(a)).into(),
        ExprKind::Binary(op, a, b) => op.apply(eval(a), eval(b)).unwrap(),
        ExprKind::If(test, a, b) => eval(if eval(test) != 0 { a } else { b }),
        ExprKind::StrideOf(id, inner) => {
            let (callee, args): (_, Vec<_>) = (&spec[*id], inner.iter().map(eval).collect());
            evaluate(spec, callee, callee.layout.stride.as_ref().unwrap(), &args)
        }
        other => panic!("{other:?} in a stride"),
    }
}

fn member(item: &Struct, id: MemberId) -> &str {
    match &item[id].kind {
        MemberKind::Field(field) => &item[field.var].name.text,
        MemberKind::Let { var, .. } => &item[*var].name.text,
        MemberKind::Pool(pool) => &item[pool.var].name.text,
        MemberKind::Skip(_) => "<skip>",
        MemberKind::Align(_) => "<align>",
        MemberKind::Assert(_) => "<assert>",
        MemberKind::ChooseOrder(_) => "<endian>",
        MemberKind::Aligned(_) | MemberKind::SizeAssert(_) => "<claim>",
    }
}

fn run(item: &Struct, run: &Run) -> String {
    let names: Vec<_> = run
        .slots
        .iter()
        .map(|slot| member(item, slot.member))
        .collect();
    format!("[{}]", names.join(" "))
}

pub(crate) fn read_plan(item: &Struct) -> String {
    let step = |step: &ReadStep| match step {
        ReadStep::Run(slots) => run(item, slots),
        ReadStep::Member(id) => member(item, *id).to_owned(),
        ReadStep::OpenPool(id) => format!("open {}", member(item, *id)),
        ReadStep::Verify(id) => format!("verify {}", member(item, *id)),
        ReadStep::EnterTrailer => "enter".to_owned(),
        ReadStep::LeaveTrailer => "leave".to_owned(),
    };
    item.read.iter().map(step).collect::<Vec<_>>().join(", ")
}

pub(crate) fn write_plan(item: &Struct) -> String {
    let on = |verb: &str, id: &MemberId| format!("{verb} {}", member(item, *id));
    let on_extent = |verb: &str, id: &ExtentId| on(verb, &item[*id].member);
    let step = |step: &WriteStep| match step {
        WriteStep::Count(id) => on_extent("count", id),
        WriteStep::Bind(var) => format!("bind {}", item[*var].name.text),
        WriteStep::Stage(id) => on("stage", id),
        WriteStep::Run(slots) => run(item, slots),
        WriteStep::Member(id) => member(item, *id).to_owned(),
        WriteStep::Patch(id) => on("patch", id),
        WriteStep::VerifyExtent(id) => on_extent("extent", id),
        WriteStep::VerifyPresence(id) => on("presence", id),
        WriteStep::VerifyArm(id) => on("arm", id),
        WriteStep::Reach(id) => on("reach", id),
        WriteStep::Tally(id) => on("tally", id),
        WriteStep::VerifyCheck(id) => on("check", id),
    };
    item.write.iter().map(step).collect::<Vec<_>>().join(", ")
}
