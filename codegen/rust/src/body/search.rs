//! Terms that go through an array or two strings, and reading a pinned field back.

use bytespec_front::ir::{Fold, Int, ValueType};
use bytespec_front::program::{Local, Reread, Step, Term, TermKind};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::code::{Code, Outcome};
use crate::scope::{Mode, Scope};

impl Scope<'_> {
    pub(super) fn item_name(&self, level: usize) -> Ident {
        self.temp(&format!("item{level}"))
    }

    fn pays(&self) -> bool {
        matches!(self.mode, Mode::Owned | Mode::View)
    }

    pub(super) fn over(&self, fold: Fold, level: usize, array: &Term, each: &Term) -> TokenStream {
        let (item, pay) = (
            self.item_name(level),
            self.pays().then(|| quote!(r.scan(1)?;)),
        );
        let (array, copied) = (self.term(array).atom(), self.copied(array));
        let each = match fold {
            Fold::Sum => self.term(each).typed_as(Int::I128).tokens,
            Fold::First | Fold::Any => self.term(each).tokens,
        };
        let args = quote!(#array.iter() #copied, |#item| { #pay Ok(#each) });
        match fold {
            Fold::First => quote!(rt::found(rt::position(#args)?)?),
            Fold::Any => quote!(rt::position(#args)?.is_some()),
            Fold::Sum => quote!(rt::total(#args)?),
        }
    }

    pub(super) fn equal(&self, left: &Term, right: &Term) -> TokenStream {
        let [left, right] = [left, right].map(|side| match (self.term(side).atom(), &side.ty) {
            (text, ValueType::Text) => quote!(rt::Spelled::characters(&#text)),
            (bytes, _) => quote!(#bytes.iter()),
        });
        match self.pays() {
            true => {
                quote!(({ let (is_same, alike) = rt::compare(#left, #right); r.scan(alike)?; is_same }))
            }
            false => quote!(rt::compare(#left, #right).0),
        }
    }

    pub(super) fn reread(&self, step: &Step, reread: &Reread) -> TokenStream {
        // A reader has each field in a variable.
        let inputs = reread.inputs.iter().filter_map(|&local| {
            let Local::Var(var) = local else { return None };
            let (name, field, borrow) = (
                self.name(local),
                self.local(local),
                (!self.is_copied(local)).then(|| quote!(&)),
            );
            self.slot(var)?
                .is_owned
                .then(|| quote!(let #name = #borrow #field;))
        });
        let (look, horizon, read) = (
            self.local(reread.look),
            self.name(Local::Horizon),
            self.in_mode(Mode::Owned).read(&reread.op),
        );
        let read = quote!(w.reread(#look, |r| { let #horizon = r.horizon(); #(#inputs)* #read }));
        let Some(stored) = &reread.stored else {
            return self.provide(step, Local::Var(reread.var), |scope| {
                scope.named(&step.label, Outcome::Call(read).into())
            });
        };
        let is_reference =
            matches!(stored.kind, TermKind::Required(var) if !self.is_copied(Local::Var(var)));
        let (borrow, stored, name) = (
            (!is_reference).then(|| quote!(&)),
            self.term(stored).atom(),
            self.temp("stored"),
        );
        self.perform(step, |scope| {
            let mut code = Code::default();
            code.add(quote!(let #name = #borrow #stored;), true);
            scope.named(
                &step.label,
                code.call(quote!(rt::pin_agrees(rt::is_same(&#read?, #name)))),
            )
        })
    }
}
