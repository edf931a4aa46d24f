//! Reading arrays.

use bytespec::__v1::{self as rt, Count};
use bytespec::{Reader, Result};
use bytespec_front::ir::{self, Repeat, Type};

use super::flat::Flat;
use super::types::arguments;
use super::{Focus, Reading, Site};
use crate::eval::{self, Item, Scope};
use crate::plan::Keep;
use crate::{Key, Segment, Value};

/// An array that is being read.
struct Elements<'a, 'p> {
    array: &'a ir::Array,
    /// That of the next element.
    site: Site<'a, 'p>,
    /// The element that the path leads to, and the rest of the path.
    target: Option<(usize, &'p [Segment])>,
    /// The struct that each element is, with its arguments, if they are the same for all.
    shared: Option<(Item<'a>, Vec<i128>)>,
    is_kept: bool,
    kept: Vec<Value>,
    len: usize,
}

impl Elements<'_, '_> {
    #[inline]
    fn push(&mut self, element: Value) {
        if self.is_kept {
            self.kept.push(element);
        }
        self.len += 1;
    }

    /// Takes all the elements in `bytes` the quick way, or none, and returns their number. It takes none
    /// if any is invalid: the general way finds the error.
    fn take_flat(&mut self, scope: &Scope<'_, '_>, bytes: &[u8], stride: u64) -> usize {
        // Fewer elements than this do not repay working out their layout.
        const FEWEST: u64 = 4;
        let is_suitable = matches!(self.site.focus, Focus::Off)
            && matches!(self.site.keep, Keep::Nothing | Keep::All)
            && self.array.element_weight <= ir::INLINE_WEIGHT
            && (bytes.len() as u64).checked_div(stride) >= Some(FEWEST);
        let (program, order, mut size) = (scope.item.program, self.site.node.order, 0);
        let flat = match &self.shared {
            _ if !is_suitable => None,
            Some((item, args)) => Flat::of_struct(*item, args, order, &mut size),
            None => Flat::of_type(scope, &self.array.element, order, &mut size),
        };
        let Some(flat) = flat.filter(|_| size as u64 == stride) else {
            return 0;
        };
        let chunks = bytes.chunks_exact(size);
        if !flat.accepts_all(program) && !chunks.clone().all(|chunk| flat.accepts(program, chunk)) {
            return 0;
        }
        self.len = chunks.len();
        if self.is_kept {
            chunks.for_each(|chunk| flat.push_value(&mut self.kept, program, chunk));
        }
        self.len
    }
}

impl<'a> Reading<'a, '_> {
    pub(super) fn array(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        site: &Site<'a, '_>,
        array: &'a ir::Array,
    ) -> Result<Value> {
        let name = &site.node.name.text;
        let (focus, target) = match site.focus {
            Focus::Toward([Segment::Index(index), rest @ ..]) => (Focus::Off, Some((*index, rest))),
            Focus::Toward([segment, ..]) => return Err(self.no_part(name, segment)),
            focus => (focus, None),
        };
        let is_kept = site.keep >= Keep::Inspected;
        let keep = match array.repeat {
            _ if is_kept => site.keep,
            Repeat::Until { .. } => Keep::Inspected,
            _ => Keep::Nothing,
        };
        let mut node = site.node.part(Key::Index(0), site.node.name);
        node.ty = Some(crate::lowering::unsized_type(&array.element));
        let mut elements = Elements {
            array,
            site: Site {
                node,
                keep,
                focus,
                ..*site
            },
            target,
            shared: None,
            is_kept,
            kept: Vec::new(),
            len: 0,
        };
        self.elements(r, scope, &mut elements)?;
        match target {
            Some((index, _)) => Err(self.no_element(name, index, elements.len)),
            None if is_kept => Ok(Value::Array(elements.kept)),
            None => Ok(Value::Int(elements.len as i128)),
        }
    }

    fn elements(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        elements: &mut Elements<'a, '_>,
    ) -> Result<()> {
        let array = elements.array;
        let count = match array.repeat {
            Repeat::Parallel { .. } => return self.parallel(r, scope, elements),
            Repeat::Count(count) => Count::Exactly(scope.extent(count, r)?),
            Repeat::ToEnd | Repeat::Until { .. } => Count::ToEnd,
        };
        if let Type::Struct { id, args } = &array.element {
            let item = Item::new(scope.item.program, *id);
            elements.shared = Some((item, arguments(r, scope, &item, args)?));
        }
        let weight = array.element_weight;
        if let Repeat::Until { element: it, test } = &array.repeat {
            loop {
                let element =
                    r.element(elements.len, weight, |r| self.element(r, scope, elements))?;
                let is_last = scope.with(*it, &element).test(test, r)?;
                elements.push(element);
                if is_last {
                    return Ok(());
                }
            }
        }
        let stride = match (&array.stride, &elements.shared) {
            (Some(_), Some((item, args))) => rt::size(item.stride(args)?)?,
            (Some(stride), None) => scope.size(stride, r)?,
            (None, _) => {
                return r.each(count, array.min_element_size, weight, |r| {
                    self.next(r, scope, elements)
                });
            }
        };
        self.strided(r, scope, elements, count, stride)
    }

    fn strided(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        elements: &mut Elements<'a, '_>,
        count: Count,
        stride: u64,
    ) -> Result<()> {
        let weight = if elements.site.is_in_run {
            0
        } else {
            elements.array.element_weight
        };
        let fitting = r.fitting(count, stride, weight)?;
        if elements.site.can_skip(r) {
            elements.len = elements
                .target
                .map_or(fitting, |(index, _)| index.min(fitting));
            r.take(elements.len as u64 * stride)?;
            if elements.len < fitting {
                return r.element(elements.len, 0, |r| self.next(r, scope, elements));
            }
        } else {
            if elements.is_kept {
                elements.kept.reserve_exact(fitting);
            }
            let done = elements.take_flat(scope, &r.peek()[..fitting * stride as usize], stride);
            r.take(done as u64 * stride)?;
            if done == 0 {
                r.each_fitting(fitting, stride, |r| self.next(r, scope, elements))?;
            }
        }
        r.end_strided(count, stride, fitting, |r| self.next(r, scope, elements))
    }

    fn parallel(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        elements: &mut Elements<'a, '_>,
    ) -> Result<()> {
        let Repeat::Parallel {
            element: name,
            source,
            filter,
        } = &elements.array.repeat
        else {
            return Ok(());
        };
        let source = scope.value(source, r)?;
        r.scan(eval::len(&source)?)?;
        for partner in (0..).map_while(|index| eval::element(&source, index)) {
            let scope = scope.with(*name, &partner);
            if filter
                .as_ref()
                .map_or(Ok(true), |filter| scope.test(filter, r))?
            {
                r.element(elements.len, elements.array.element_weight, |r| {
                    self.next(r, &scope, elements)
                })?;
            }
        }
        Ok(())
    }

    #[inline]
    fn next(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        elements: &mut Elements<'a, '_>,
    ) -> Result<()> {
        self.element(r, scope, elements)
            .map(|element| elements.push(element))
    }

    fn element(
        &mut self,
        r: &mut Reader<'a>,
        scope: &Scope<'_, 'a>,
        elements: &mut Elements<'a, '_>,
    ) -> Result<Value> {
        elements.site.node.key = Key::Index(elements.len);
        match (elements.target, &elements.shared) {
            (Some((index, rest)), _) if index == elements.len => {
                (elements.site.focus, elements.site.keep) = (Focus::Toward(rest), Keep::Nothing);
            }
            (_, Some((item, args))) => return self.record(r, *item, args, &elements.site),
            _ => {}
        }
        self.value(r, scope, &elements.site, &elements.array.element)
    }
}
