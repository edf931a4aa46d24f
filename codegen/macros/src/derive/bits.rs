//! Bit fields. Neighbouring ones share an integer, which the spec declares as a `bits` type.

use bytespec_front::ast::{self, Expr, ExprKind, ItemKind};
use proc_macro2::Span;
use syn::{Error, Result, Type};

use super::draft::Draft;
use super::settings::{Setting, Settings};
use super::types::{integer_holder, named};

/// Bit fields share an integer until it would grow past this.
const MOST_BITS: u32 = 64;

/// One bit field, with the unused bits around it.
#[derive(Clone)]
pub(super) struct Run {
    pub(super) name: String,
    pub(super) width: u32,
    before: u32,
    after: u32,
    is_signed: bool,
    span: Span,
}

impl Run {
    pub(super) fn new(
        name: &str,
        ty: &Type,
        bits: &Setting,
        settings: &mut Settings,
    ) -> Result<Self> {
        let width = bits.number()?;
        let type_name = named(ty).map(|(name, _)| name).unwrap_or_default();
        let integer = integer_holder(&type_name);
        let room = match integer {
            _ if type_name == "bool" => 1,
            Some(holder) => holder[1..].parse().unwrap_or(MOST_BITS).min(MOST_BITS),
            None => MOST_BITS,
        };
        if !(1..=room).contains(&width) {
            let most = if room == 1 {
                "1 bit".to_owned()
            } else {
                format!("1 to {room} bits")
            };
            return Err(bits.wrong(format!("a bit field of this type has {most}")));
        }
        let mut padding = |name| {
            settings.take(name).map_or(Ok(0), |setting| {
                Ok::<_, Error>(setting.number()?.min(u16::MAX.into()))
            })
        };
        let (before, after) = (padding("pad_bits_before")?, padding("pad_bits_after")?);
        let is_signed = integer.is_some_and(|holder| holder.starts_with('i'));
        Ok(Self {
            name: name.to_owned(),
            width,
            before,
            after,
            is_signed,
            span: bits.span(),
        })
    }

    /// Whether the checker takes it for a `bool`.
    pub(super) fn is_flag(&self) -> bool {
        self.width == 1 && !self.is_signed
    }

    fn total(&self) -> u32 {
        self.before + self.width + self.after
    }
}

fn total(runs: &[Run]) -> u32 {
    runs.iter().map(Run::total).sum()
}

/// How many of these neighbouring runs share the next integer: the most that end at a byte boundary.
pub(super) fn group_length(runs: &[Run]) -> Result<usize> {
    let fits = |length: &usize| total(&runs[..*length]) <= MOST_BITS;
    let lengths = (1..=runs.len()).take_while(fits);
    let whole = lengths
        .clone()
        .filter(|&length| total(&runs[..length]).is_multiple_of(8))
        .last();
    whole.ok_or_else(|| {
        let length = (lengths.count() + 1).min(runs.len());
        let (bits, span) = (total(&runs[..length]), runs[length - 1].span);
        Error::new(
            span,
            match bits {
                ..=MOST_BITS => format!(
                    "these bit fields end {} bits into a byte; fill it with `pad_bits_after = {}`",
                    bits % 8,
                    8 - bits % 8
                ),
                _ => format!("bit fields must reach a byte boundary within {MOST_BITS} bits"),
            },
        )
    })
}

impl Draft {
    /// Declares the `bits` type of a group.
    pub(super) fn bits_type(&mut self, runs: &[Run]) -> ast::Type {
        let (name, span, mut parts) = (
            format!("Packed__{}", self.page.end()),
            runs[0].span,
            Vec::new(),
        );
        for run in runs {
            let around = [
                ("_", run.before, false),
                (&run.name, run.width, run.is_signed),
                ("_", run.after, false),
            ];
            for (name, width, is_signed) in around.into_iter().filter(|&(_, width, _)| width > 0) {
                let name = self.named(name, run.span);
                let width = Expr {
                    kind: ExprKind::Int(width.into()),
                    span: name.span,
                };
                parts.push(ast::BitRun {
                    name,
                    width,
                    is_signed,
                });
            }
        }
        let repr = self.plain_type(&format!("u{}", total(runs)), span, Vec::new());
        let item = ast::Bits {
            name: self.named(&name, span),
            repr,
            is_msb_first: self.is_msb_first,
            runs: parts,
        };
        self.declare(item.name.span, ItemKind::Bits(item));
        self.plain_type(&name, span, Vec::new())
    }
}
