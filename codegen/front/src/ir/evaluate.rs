//! The value of an expression, as far as it follows from what is known without a file.

use super::expr::{BinaryOp, Expr, ExprKind, Mark};

impl Expr {
    /// Its value, or `None` if it fails or needs a number that is not known.
    ///
    /// `known` is asked first for each part. It gives variables, and whatever else looks into a value.
    pub fn evaluate(&self, known: &mut dyn FnMut(&Self) -> Option<i128>) -> Option<i128> {
        if let Some(value) = known(self) {
            return Some(value);
        }
        match &self.kind {
            ExprKind::Const(value) => Some(*value),
            ExprKind::Position(Mark::Start) => Some(0),
            ExprKind::Cast(value) => value.evaluate(known),
            ExprKind::Not(test) => Some((test.evaluate(known)? == 0).into()),
            ExprKind::In(value, set) => Some(set.contains(value.evaluate(known)?).into()),
            ExprKind::If(test, then, otherwise) => match test.evaluate(known)? {
                0 => otherwise.evaluate(known),
                _ => then.evaluate(known),
            },
            // Either side can decide these alone.
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let (decisive, left) = (Some((*op == BinaryOp::Or).into()), left.evaluate(known));
                let right = if left == decisive {
                    left
                } else {
                    right.evaluate(known)
                };
                right.filter(|_| left.is_some() || right == decisive)
            }
            ExprKind::Binary(op, left, right) => {
                op.apply(left.evaluate(known)?, right.evaluate(known)?)
            }
            _ => None,
        }
    }
}
