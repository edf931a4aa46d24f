//! `T via codec`.

use super::body::Lowerer;
use super::failure::{Lowered, mistake};
use super::literals::check_fit;
use crate::ast::{self, ExprKind};
use crate::codes;
use crate::ir::{Codec, Int, Interval, Operand, Source, Type, ValueType};
use crate::spelling::suggest;

const BYTE: Int = Int {
    bytes: 1,
    is_signed: false,
};

impl Lowerer<'_> {
    /// `inner` in the bytes that a codec decodes. `fills_region` says that a `within` follows.
    pub(super) fn via(&mut self, inner: Type, via: &ast::Via, fills_region: bool) -> Lowered<Type> {
        let name = &via.codec;
        let Some(codec) = self.globals.codec(&name.text) else {
            let message = format!("unknown codec `{}`", name.text);
            let unknown = mistake(codes::UNKNOWN_CODEC, message, name.span, "");
            let known = || {
                Codec::ALL.iter().map(|codec| codec.name).chain(
                    self.globals
                        .spec
                        .externs
                        .iter()
                        .filter(|item| item.kind == crate::ir::ExternKind::Codec)
                        .map(|item| item.name.text.as_str()),
                )
            };
            let listed = unknown.hint(format!(
                "the codecs are `{}`",
                known().collect::<Vec<_>>().join("`, `")
            ));
            return Err(suggest(listed, &name.text, known()).into());
        };
        let wrong = |span, remark: &str| {
            let message = format!("wrong arguments for `{}`", codec.name);
            let usage = match codec.params {
                [] => "it takes none".to_owned(),
                params => format!("write `{}({})`", codec.name, params.join(", ")),
            };
            Err(mistake(codes::ARGUMENTS, message, span, remark)
                .hint(usage)
                .into())
        };
        if !(codec.required..=codec.params.len()).contains(&via.args.len()) {
            return wrong(name.span, "");
        }
        let mut args = Vec::new();
        for (arg, &param) in via.args.iter().zip(codec.params) {
            let operand = self.operand(arg, BYTE)?;
            match &operand {
                Operand::Literal(bytes) if bytes.is_empty() => {
                    return wrong(arg.span, "this has no bytes");
                }
                Operand::Literal(bytes) if bytes.len() == 1 => {}
                Operand::Number(..) => {}
                _ if param.ends_with("byte") => return wrong(arg.span, "expected a single byte"),
                Operand::Literal(_) | Operand::Bytes(_) => {}
            }
            args.push(operand);
        }
        if codec.name == "escaped" && codec.external.is_none() && !escapes_can_be_undone(&args) {
            let remark = "the constant special bytes must hold the escape, and each have a stand-in of its own";
            return wrong(name.span, remark);
        }
        if let Some(pool) = self
            .body
            .ir
            .type_exprs(&inner)
            .into_iter()
            .find(|expr| expr.ty == ValueType::Pool)
        {
            let outside = mistake(
                codes::BAD_VIA,
                "decoded bytes cannot point into a pool outside them",
                pool.span,
                "",
            )
            .label(
                name.span,
                "offsets inside count from the start of what this decodes",
            );
            return Err(outside
                .hint("declare the pool in the struct that is decoded")
                .into());
        }
        Ok(inner.inside(Source::Via {
            codec,
            args,
            fills_region,
        }))
    }

    /// A byte string, bytes, or a number that is held in `int`.
    pub(super) fn operand(&mut self, arg: &ast::Expr, int: Int) -> Lowered<Operand> {
        if let ExprKind::Bytes(bytes) = &arg.kind {
            return Ok(Operand::Literal(bytes.clone()));
        }
        let value = self.expr(arg, None)?;
        match value.ty {
            ValueType::Bytes => Ok(Operand::Bytes(self.flatten(value)?)),
            ValueType::Int => {
                if let Some(constant) = value.as_const() {
                    let Interval { max, .. } = int.bounds();
                    check_fit(constant, Interval::new(0, max), "this argument", arg.span)?;
                }
                Ok(Operand::Number(self.flatten(value)?, int))
            }
            _ => Err(self.mismatch("an integer or bytes", &value).into()),
        }
    }
}

fn escapes_can_be_undone(args: &[Operand]) -> bool {
    let constants: Option<Vec<Vec<u8>>> = args
        .iter()
        .map(|arg| match arg {
            Operand::Literal(bytes) => Some(bytes.clone()),
            Operand::Number(value, _) => Some(vec![value.as_const()? as u8]),
            Operand::Bytes(_) => None,
        })
        .collect();
    let Some([escape, special, stand_ins]) = constants.as_deref() else {
        return false;
    };
    let is_distinct =
        (1..stand_ins.len()).all(|index| !stand_ins[..index].contains(&stand_ins[index]));
    special.contains(&escape[0]) && special.len() == stand_ins.len() && is_distinct
}
