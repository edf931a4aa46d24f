//! The arguments of a struct.

use super::body::Lowerer;
use super::build;
use super::facts::ParamType;
use super::failure::{Failure, Lowered, mistake};
use super::shape::Binding;
use super::types::Context;
use crate::ast::{self, Name};
use crate::codes;
use crate::ir::{Expr, ExtentId, StructId, ValueSet, ValueType, VarKind};

pub(super) fn check_count(callee: &ast::Struct, call: &Name, given: usize) -> Lowered<()> {
    let wanted = callee.params.len();
    if given == wanted {
        return Ok(());
    }
    let message = format!(
        "`{}` takes {wanted} argument{}",
        call.text,
        if wanted == 1 { "" } else { "s" }
    );
    let params: Vec<&str> = callee
        .params
        .iter()
        .map(|param| param.name.text.as_str())
        .collect();
    let list = if wanted == 0 {
        String::new()
    } else {
        format!("({})", params.join(", "))
    };
    Err(mistake(
        codes::ARGUMENTS,
        message,
        call.span,
        format!("given {given}"),
    )
    .label(callee.name.span, "declared here")
    .hint(format!("write `{}{list}`", call.text))
    .into())
}

impl Lowerer<'_> {
    /// One extent for each parameter that `id` has in the IR.
    pub(super) fn arguments(
        &mut self,
        id: StructId,
        name: &Name,
        args: &[ast::Expr],
        context: Context,
    ) -> Lowered<Vec<ExtentId>> {
        let globals = self.globals;
        let callee = &globals.bodies[id.0];
        check_count(globals.structs[id.0].ast, name, args.len())?;
        let mut extents = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            let accepts = globals.signatures[id.0][index]
                .as_ref()
                .ok_or(Failure::Consequence)?;
            if accepts.is_range() {
                extents.extend(self.lend_range(arg)?.map(|end| self.add_extent(end, false)));
                continue;
            }
            let value = match super::loans::literal(arg, &accepts.ty) {
                Some(literal) => literal,
                None if globals.structs[id.0].ast.is_external => self.typed(arg, &accepts.ty)?,
                None => self.argument(arg, accepts)?,
            };
            let mut values = Vec::new();
            match globals.shapes[id.0].params[index] {
                Binding::Var(var) => values.push((var, value)),
                _ => {
                    for flat in callee.flattened.iter().filter(|flat| flat.param == index) {
                        let replace = &mut |part: &Expr| Ok(part.as_var().map(|_| value.clone()));
                        values.push((flat.var, build::substitute(&flat.value, arg.span, replace)?));
                    }
                }
            }
            for (var, value) in values {
                let is_derived = match &callee.ir[var].kind {
                    VarKind::Param { derived_from, .. } => !derived_from.is_empty(),
                    _ => false,
                };
                let mut value = self.flatten(value)?;
                if value.ty.is_sequence() {
                    value = self.lend(value, id, var)?;
                }
                extents.push(self.add_extent(value, is_derived && context.is_observed()));
            }
        }
        Ok(extents)
    }

    pub(super) fn argument(&mut self, arg: &ast::Expr, accepts: &ParamType) -> Lowered<Expr> {
        let value = self.typed(arg, &accepts.ty)?;
        if accepts.ty == ValueType::Int
            && accepts
                .values
                .intersection(&ValueSet::from(value.bounds))
                .is_empty()
        {
            let remark = format!("the parameter takes {}", accepts.values);
            return Err(mistake(
                codes::DOES_NOT_FIT,
                "this argument is not among the parameter's values",
                arg.span,
                remark,
            )
            .into());
        }
        Ok(value)
    }
}
