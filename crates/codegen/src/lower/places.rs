//! Locals, globals, instance state and fields: building, reading and assigning them.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};
use turmeric_bytecode::Kind;
use turmeric_ir::{Expr, ExprKind, LocalId, Ty};
use turmeric_syntax::Span;

use super::{Binding, Lowering};
use crate::layout::{Field, Layout, Records, Shape, Slots, slots};
use crate::ssa::{Op, Space, Value, Values, Variable};

/// Registers that can be read and perhaps written. The objects that hold them are evaluated.
enum Place {
    Values(Values),
    Variables(SmallVec<[Variable; 4]>),
    Memory {
        space: Space,
        address: Values,
        slots: Slots,
    },
    /// Slots of a record that never changes: writing them puts a changed copy in the holder.
    Copied {
        holder: Box<Place>,
        records: Rc<Records>,
        variant: usize,
        slots: Slots,
    },
}

fn pick<T: Copy>(items: &[T], places: &[u32]) -> SmallVec<[T; 4]> {
    places.iter().map(|&place| items[place as usize]).collect()
}

impl Place {
    fn select(self, places: &[u32]) -> Self {
        match self {
            Self::Values(values) => Self::Values(pick(&values, places)),
            Self::Variables(variables) => Self::Variables(pick(&variables, places)),
            Self::Memory { space, address, slots } => {
                Self::Memory { space, address, slots: pick(&slots, places) }
            }
            Self::Copied { holder, records, variant, slots } => {
                Self::Copied { holder, records, variant, slots: pick(&slots, places) }
            }
        }
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn binding(&self, local: LocalId) -> &Binding {
        &self.locals[&(self.frame.id, local)]
    }

    pub(super) fn variables(&mut self, initial: &[Value]) -> Binding {
        Binding::Variables(initial.iter().map(|&value| self.builder.variable(value)).collect())
    }

    pub(super) fn bind(&mut self, local: LocalId, values: Values) {
        let facts = self.source().local(local);
        let binding = if facts.in_cell.get() {
            let ty = self.source().function.locals[local.0 as usize].ty;
            let cell = self.record(0, values);
            self.note_held(ty, &[cell]);
            Binding::Cell(cell)
        } else if facts.assigned {
            let values = self.make_visible(values);
            self.variables(&values)
        } else {
            Binding::Values(self.make_visible(values))
        };
        self.declare(local, binding);
    }

    pub(super) fn declare(&mut self, local: LocalId, binding: Binding) {
        self.watch(local, &binding);
        self.locals.insert((self.frame.id, local), binding);
    }

    pub(super) fn read_local(&mut self, local: LocalId) -> Values {
        match self.local_place(local) {
            Place::Values(values) => values,
            place @ Place::Variables(_) => self.read_place(&place, &[]),
            place => {
                let layout = self.local_layout(local);
                self.read_place(&place, &layout.kinds)
            }
        }
    }

    fn local_place(&mut self, local: LocalId) -> Place {
        match self.binding(local).clone() {
            Binding::Values(values) => Place::Values(values),
            Binding::Variables(variables) => Place::Variables(variables),
            Binding::Cell(cell) => {
                let slots = slots(&self.local_layout(local).kinds);
                Place::Memory { space: Space::Shared, address: smallvec![cell], slots }
            }
        }
    }

    pub(super) fn read(&mut self, expr: &'a Expr) -> Option<Values> {
        let place = self.place(expr)?;
        let layout = self.layout(expr.ty);
        self.at(expr.span);
        Some(self.read_place(&place, &layout.kinds))
    }

    pub(super) fn assign(
        &mut self,
        target: &'a Expr,
        value: &'a Expr,
        span: Span,
    ) -> Option<Values> {
        let place = self.place(target)?;
        let values = self.value(value)?;
        self.at(span);
        let runs_code = self.release_runs_code(target.ty);
        self.write_place(&place, values, runs_code);
        Some(Values::new())
    }

    fn place(&mut self, expr: &'a Expr) -> Option<Place> {
        let consecutive =
            |first: u32, layout: &Layout| (first..).take(layout.kinds.len()).collect();
        Some(match &expr.kind {
            ExprKind::Local(local) if expr.ty != Ty::NEVER => self.local_place(*local),
            ExprKind::Global(global) => {
                let layout = self.layout(expr.ty);
                let space = Space::Global(self.program.tables.global(*global, &layout.kinds));
                Place::Memory { space, address: Values::new(), slots: consecutive(0, &layout) }
            }
            ExprKind::State { instance, slot } => {
                let address = self.value(instance)?;
                let slots = consecutive(*slot, &self.layout(expr.ty));
                Place::Memory { space: Space::State, address, slots }
            }
            ExprKind::Field { base, variant, index } => {
                let holder = self.place(base)?;
                let layout = self.layout(base.ty);
                self.at(expr.span);
                self.field_place(holder, &layout, *variant as usize, *index as usize)
            }
            _ => Place::Values(self.value(expr)?),
        })
    }

    fn field_place(
        &mut self,
        holder: Place,
        layout: &Layout,
        variant: usize,
        index: usize,
    ) -> Place {
        match layout.shape {
            Shape::Flat(ref variants) => holder.select(&variants[variant][index].places),
            Shape::Record { ty, shared } => {
                let records = self.program.records(ty);
                let slots = records.variants[variant].fields[index].places.clone();
                // A guard may follow the record.
                let holder = holder.select(&[0]);
                if shared {
                    let address = self.read_place(&holder, &[Kind::Ref]);
                    Place::Memory { space: Space::Shared, address, slots }
                } else {
                    Place::Copied { holder: Box::new(holder), records, variant, slots }
                }
            }
            _ => unreachable!("only structs and sums have fields"),
        }
    }

    /// The concrete type and the registers of a field of a value that holds a variant.
    pub(super) fn field(
        &mut self,
        whole: &Values,
        layout: &Layout,
        variant: usize,
        index: usize,
    ) -> (Ty, Values) {
        let ty = match layout.shape {
            Shape::Flat(ref variants) => variants[variant][index].ty,
            Shape::Record { ty, .. } => self.program.records(ty).variants[variant].fields[index].ty,
            _ => unreachable!("only structs and sums have fields"),
        };
        let place = self.field_place(Place::Values(whole.clone()), layout, variant, index);
        let kinds = &self.program.layout(ty).kinds;
        (ty, self.read_place(&place, kinds))
    }

    fn read_place(&mut self, place: &Place, kinds: &[Kind]) -> Values {
        match place {
            Place::Values(values) => values.clone(),
            Place::Variables(variables) => {
                variables.iter().map(|&variable| self.builder.read(variable)).collect()
            }
            Place::Memory { space, address, slots } => self.load(*space, address, slots, kinds),
            Place::Copied { holder, slots, .. } => {
                let record = self.read_place(holder, &[Kind::Ref]);
                self.load(Space::Frozen, &record, slots, kinds)
            }
        }
    }

    fn write_place(&mut self, place: &Place, values: Values, runs_code: bool) {
        match place {
            // A part of a temporary: nothing can see the change.
            Place::Values(_) => {}
            Place::Variables(variables) => {
                for (&variable, value) in variables.iter().zip(self.make_visible(values)) {
                    self.builder.write(variable, value);
                }
            }
            Place::Memory { space, address, slots } => {
                self.store(*space, address, slots, &values, runs_code)
            }
            Place::Copied { holder, records, variant, slots } => {
                let variant = &records.variants[*variant];
                let record = self.read_place(holder, &[Kind::Ref]);
                let every: Slots = (0..variant.kinds.len() as u32).collect();
                let mut contents = self.load(Space::Frozen, &record, &every, &variant.kinds);
                for (&slot, value) in slots.iter().zip(values) {
                    contents[slot as usize] = value;
                }
                let copy = self.record(variant.tag, contents);
                self.write_place(holder, smallvec![copy], runs_code);
            }
        }
    }

    pub(super) fn load(
        &mut self,
        space: Space,
        address: &[Value],
        slots: &[u32],
        kinds: &[Kind],
    ) -> Values {
        let must_check = matches!(space, Space::Shared | Space::State | Space::Element { .. });
        if must_check {
            if let (&[slot], &[_]) = (slots, kinds) {
                let value = self.emit(Op::Load { space, slot, checked: true }, address, kinds);
                self.keep_through(space);
                return value;
            }
            let slot = slots.iter().copied().min().unwrap_or(0);
            self.emit(Op::Load { space, slot, checked: true }, address, &[]);
        }
        let mut values: Values = smallvec![Value(0); slots.len()];
        for at in runs(slots).into_iter().flatten() {
            values[at] = self.builder.load(space, address, slots[at], kinds[at]);
        }
        self.keep_through(space);
        values
    }

    pub(super) fn store(
        &mut self,
        space: Space,
        address: &[Value],
        slots: &[u32],
        values: &[Value],
        runs_code: bool,
    ) {
        if slots.is_empty() {
            self.load(space, address, &[], &[]);
        }
        for run in runs(slots) {
            let args: Values =
                address.iter().copied().chain(run.iter().map(|&at| values[at])).collect();
            let runs_code =
                runs_code && run.iter().any(|&at| self.builder.graph.is_ref(values[at]));
            self.emit(Op::Store { space, slot: slots[run[0]], runs_code }, &args, &[]);
        }
    }

    /// Puts references first, as every heap object has them.
    pub(super) fn in_slot_order(&self, mut values: Values) -> Values {
        values.sort_by_key(|&value| !self.builder.graph.is_ref(value));
        values
    }

    pub(super) fn record(&mut self, tag: u32, values: Values) -> Value {
        let slots = self.in_slot_order(values);
        self.builder.emit_one(Op::Record { tag }, &slots, Kind::Ref)
    }

    pub(super) fn construct(
        &mut self,
        expr: &Expr,
        variant: u32,
        fields: &'a [Expr],
    ) -> Option<Values> {
        let contents = self.operands(fields)?;
        let layout = self.layout(expr.ty);
        self.at(expr.span);
        let values = self.build(&layout, variant, contents);
        Some(self.with_null_guards(values, expr.ty))
    }

    /// A variant from its fields' registers, one after another.
    fn build(&mut self, layout: &Layout, variant: u32, contents: Values) -> Values {
        match layout.shape {
            Shape::Flat(ref variants) if variants.len() > 1 => {
                let mut values = self.zeros(&layout.kinds);
                values[0] = self.int(variant.into());
                let places = variants[variant as usize].iter().flat_map(|field| &field.places);
                for (&place, value) in places.zip(contents) {
                    values[place as usize] = value;
                }
                values
            }
            Shape::Record { ty, .. } => {
                let records = self.program.records(ty);
                if records.null == Some(variant) {
                    return self.zeros(&layout.kinds);
                }
                smallvec![self.record(records.variants[variant as usize].tag, contents)]
            }
            _ => contents,
        }
    }

    /// The zero of a concrete type. One that is a record only because of its size is built, so
    /// that it behaves as a smaller one does.
    pub(super) fn default_value(&mut self, ty: Ty) -> Values {
        let layout = self.program.layout(ty);
        let values = match layout.shape {
            Shape::Record { ty, shared: false }
                if !self.program.layouts.is_recursive(self.program.defs.types(), ty) =>
            {
                let records = self.program.records(ty);
                let contents = self.zeros(&records.variants[0].kinds);
                self.build(&layout, 0, contents)
            }
            Shape::Flat(ref variants) if variants.len() == 1 && !layout.kinds.is_empty() => {
                variants[0].iter().flat_map(|&Field { ty, .. }| self.default_value(ty)).collect()
            }
            _ => self.zeros(&layout.kinds),
        };
        self.with_null_guards(values, ty)
    }
}

/// The indices of slots, in runs of neighbours that one instruction can reach. References come
/// last, so that code run by the release of an overwritten one sees the whole of the new value.
fn runs(slots: &[u32]) -> SmallVec<[SmallVec<[usize; 4]>; 2]> {
    let mut order: SmallVec<[usize; 8]> = (0..slots.len()).collect();
    order.sort_by_key(|&at| slots[at]);
    order
        .chunk_by(|&before, &after| slots[before] + 1 == slots[after])
        .rev()
        .map(SmallVec::from)
        .collect()
}
