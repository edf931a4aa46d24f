//! What a loop does around each element: carrying values, and a writer's chores.

use bytespec_front::ir::VarId;
use bytespec_front::program::{Chore, Loop, Repeat, Round, Term};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::code::{Code, Outcome};
use crate::scope::{Mode, Scope};

impl Scope<'_> {
    fn carried_value(&self, var: VarId, value: &Term) -> TokenStream {
        self.computed(value, self.cx.program.holder(self.id, var))
            .value()
    }

    /// The variables of the carried values.
    pub(crate) fn carried(&self, array: &Loop) -> Vec<Ident> {
        array
            .carries
            .iter()
            .map(|carry| self.var(carry.var))
            .collect()
    }

    /// Declares the carried values.
    pub(super) fn start_carrying(&self, code: &mut Code, array: &Loop) {
        for carry in &array.carries {
            let (name, first) = (
                self.var(carry.var),
                self.carried_value(carry.var, &carry.first),
            );
            code.add(quote!(let mut #name = #first;), carry.first.can_fail);
        }
    }

    /// `code`, after which the last carried values are noted.
    pub(super) fn end_carrying(&self, array: &Loop, code: Code) -> Code {
        let pairs = array
            .carries
            .iter()
            .filter_map(|carry| Some((self.var(carry.last?), self.var(carry.var))));
        let notes: TokenStream = pairs
            .map(|(last, var)| quote!(#last = Some(#var);))
            .collect();
        if notes.is_empty() {
            return code;
        }
        let (mut whole, name, value) = (Code::default(), self.temp("elements"), code.tried());
        let (setup, is_done) = (&code.setup, value.is_empty());
        if is_done {
            whole.add(quote!(#setup #notes), true);
            return whole;
        }
        whole.add(quote!(#setup let #name = #value; #notes), true);
        whole.ending(Outcome::Value(quote!(#name)))
    }

    /// Binds `it` to an element that is at hand by value.
    pub(super) fn bind_element(&self, it: VarId, element: &Ident) -> TokenStream {
        let is_lent = self.mode != Mode::View && !self.item[it].ty.is_number();
        let (it, borrow) = (self.var(it), is_lent.then(|| quote!(&)));
        quote!(let #it = #borrow #element;)
    }

    /// The next carried values, as a tuple.
    fn next_carried(&self, array: &Loop) -> TokenStream {
        let values = array
            .carries
            .iter()
            .map(|carry| self.carried_value(carry.var, &carry.next));
        quote!((#(#values,)*))
    }

    /// `element`, after which the next carried values are put in `target`.
    pub(crate) fn carrying(&self, array: &Loop, element: Code, target: &TokenStream) -> Code {
        let Some(it) = array.latest else {
            return element;
        };
        let (mut code, name, value) = (Code::default(), self.temp("element"), element.value());
        let (it, next) = (self.bind_element(it, &name), self.next_carried(array));
        code.add(quote!(let #name = #value; #it #target = #next;), true);
        code.ending(Outcome::Value(quote!(#name)))
    }

    pub(super) fn chores(&self, chores: &[Chore]) -> TokenStream {
        let statement = |chore: &Chore| match chore {
            Chore::Look(look) => {
                let name = self.name(*look);
                quote!(#name = w.look();)
            }
            Chore::Require {
                when,
                test,
                expected,
            } => {
                let test = self.term(test).tokens;
                let require = quote!(rt::require(#test, #expected, "otherwise")?;);
                let when = when.as_ref().map(|when| self.term(when).tokens);
                when.map_or(require.clone(), |when| quote!(if #when { #require }))
            }
            Chore::Push {
                array,
                value,
                holder,
                partner,
            } => {
                let name = partner.map_or_else(|| self.temp("number"), |partner| self.var(partner));
                let (array, value) = (self.var(*array), self.term(value).typed_as(*holder).tokens);
                quote!(let #name = #value; #array.push(#name);)
            }
            Chore::RanToEnd => quote!(w.ran_to_end();),
            Chore::ExpectRoom => quote!(w.expect_room()?;),
        };
        chores.iter().map(statement).collect()
    }

    /// Writes `elements` one by one. `write` writes the one that is called `element`.
    pub(super) fn write_round(
        &self,
        array: &Loop,
        round: &Round,
        elements: &TokenStream,
        write: &Code,
    ) -> Code {
        let [index, element, total, is_last] =
            ["index", "element", "total", "is_last"].map(|name| self.temp(name));
        let mut code = Code::default();
        code.add(quote!(let #total = #elements.len();), false);
        if round.needs_one {
            code.add(
                quote!(rt::require(#total > 0, "a sentinel as the last element", "none")?;),
                true,
            );
        }
        self.start_carrying(&mut code, array);
        let [before, after, end] =
            [&round.before, &round.after, &round.end].map(|chores| self.chores(chores));
        let (it, write) = (
            round.it.map(|it| self.element_pattern(it)).into_iter(),
            write.statements(),
        );
        let last = round
            .needs_one
            .then(|| quote!(let #is_last = #index + 1 == #total;));
        let (names, next) = (self.carried(array), self.next_carried(array));
        let advance = (!names.is_empty()).then(|| quote!((#(#names,)*) = #next;));
        let method = if array.may_be_empty {
            quote!(item)
        } else {
            quote!(element)
        };
        let one = quote!(w.#method(#index, |w| { #before { #write } #(let #it = #element;)* #last #after #advance Ok(()) })?;);
        let walk = match &array.repeat {
            Repeat::For(each) => {
                let walk = self.for_each(
                    each,
                    quote!(if let Some(#element) = #elements.get(#index) { #one } #index += 1;),
                );
                quote!(let mut #index = 0; #walk rt::agrees("count", #index, #total)?;)
            }
            _ if self.is_items(array) => {
                quote!(for (#index, #element) in #elements.results().enumerate() { let #element = &#element?; #one })
            }
            _ => quote!(for (#index, #element) in #elements.iter().enumerate() { #one }),
        };
        code.add(quote!(#walk #end), true);
        self.end_carrying(array, code)
    }
}
