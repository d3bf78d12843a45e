//! Carries a write to a converted container over to its original, or fails if that cannot be done.
//!
//! The operation runs on the copy as usual. A change of one element is then repeated on the
//! original. After any other the original is filled afresh, if it still held what the copy did.
//! A change that an original cannot hold is undone everywhere.
//!
//! Whoever is given a copy might keep it, and write to it when no operation is watching. So it is
//! given a stand-in, whose changes are carried over when the operation ends. One that has been kept
//! becomes read-only.

use godot::global::is_same;
use godot::prelude::*;
use turmeric_engine_api::{Action, Api, EngineType, HostOp, Operator, VariantType};
use turmeric_godot_ffi::containers::{self, ask};
use turmeric_godot_ffi::{call, operators, sharing, variant};

use super::arguments::Arguments;
use crate::fault::Fault;
use crate::values::{Owned, Shape, Value, describe};

/// The parameters of an operation that may be containers which it changes, keeps or hands to a script.
pub fn changed_by(op: &HostOp) -> Box<[usize]> {
    let all = op.params.len();
    let range = match op.action {
        Action::GetOrCall { .. } => 0..1,
        // What it makes of a copy is a copy of that one's original too.
        Action::Convert if sharing::is_container(op.result.variant_type()) => 0..1,
        Action::BuiltinMethod { owner, name, is_static, vararg: false, .. } => {
            usize::from(!is_static && only_reads(owner, &name))..all
        }
        Action::Append | Action::SetIndex | Action::Set { .. } | Action::Collect => 0..all,
        Action::Call { .. } | Action::VarargMethod { .. } | Action::New => 0..all,
        Action::Method { .. } | Action::BuiltinMethod { .. } => 0..all,
        _ => 0..0,
    };
    // The engine takes a packed array by value, and a typed one that it asks for is its own.
    let is_exact =
        matches!(op.action, Action::Method { .. } | Action::BuiltinMethod { vararg: false, .. });
    let fits = |index: usize| match op.params[index] {
        EngineType::Variant | EngineType::Parcel => true,
        EngineType::Builtin(VariantType::Array | VariantType::Dictionary) => true,
        ty => sharing::is_container(ty.variant_type()) && (!is_exact || is_target(op, index)),
    };
    range.filter(|&index| fits(index)).collect()
}

/// Whether a parameter is what the operation works on, and not something that it is given.
fn is_target(op: &HostOp, index: usize) -> bool {
    index == 0
        && !matches!(
            op.action,
            Action::Collect
                | Action::New
                | Action::Method { .. }
                | Action::VarargMethod { .. }
                | Action::BuiltinMethod { is_static: true, .. }
        )
}

fn only_reads(owner: VariantType, method: &str) -> bool {
    Api::running().builtin(owner).method(method).is_none_or(|method| method.is_const)
}

/// How a change gets from the copy to an original.
enum Carry {
    Append,
    /// The element at the key which is the operation's second argument.
    Element,
    /// The element at this index, or else at the operation's second argument, may have gone.
    Removal(Option<i64>),
    /// Everything, if the copy no longer holds these.
    Whole(Variant),
    /// There is no change, but the result takes the originals on.
    Inherit,
}

struct Write {
    index: usize,
    copy: Variant,
    originals: Vec<Variant>,
    carry: Carry,
    stand_in: Option<Owned>,
}

/// What a container held, as far as a change may reach.
enum Before {
    Size(i64),
    Element(Variant, Option<Variant>),
    Whole(Variant),
    Nothing,
}

impl Before {
    fn restore(&self, container: &Variant) {
        match self {
            Self::Size(size) => drop(ask(container, "resize", &[&size.to_variant()])),
            Self::Element(key, Some(element)) => {
                variant::set_keyed(&mut container.clone(), key, element);
            }
            Self::Element(key, None) if variant::has_type(container, VariantType::Dictionary) => {
                ask(container, "erase", &[key]);
            }
            Self::Whole(all) if !all_pairs(all, container, is_same) => {
                refill(container, all);
            }
            _ => {}
        }
    }
}

/// The copies among the arguments of one call of an operation.
pub struct Writes<'a> {
    arguments: Arguments<'a>,
    writes: Vec<Write>,
    before: Vec<(Variant, Before)>,
}

impl<'a> Writes<'a> {
    pub fn begin(op: &HostOp, arguments: Arguments<'a>, changed: &[usize]) -> Result<Self, Fault> {
        let (mut writes, mut before) = (vec![], vec![]);
        for &index in changed {
            let value = arguments.get(index);
            let originals = value.origins().map(|origins| origins.shared()).unwrap_or_default();
            if originals.is_empty() {
                continue;
            }
            let copy = value.held().into_variant();
            let Some(carry) = Carry::of(op, index, &copy) else { continue };
            if !matches!(carry, Carry::Whole(_) | Carry::Inherit) {
                for original in &originals {
                    check_writable(&copy, original, size(&copy) == size(original))?;
                }
            }
            let stand_in = (!is_target(op, index)).then(|| {
                let shape = Shape::of(EngineType::Builtin(variant::type_of(&copy)));
                Owned::convert(shape, &ask(&copy, "duplicate", &[])).expect("it has that type")
            });
            // A stand-in takes the changes in its place.
            if stand_in.is_none() {
                before.push((copy.clone(), carry.before(&copy, arguments)));
            }
            writes.push(Write { index, copy, originals, carry, stand_in });
        }
        Ok(Self { arguments, writes, before })
    }

    /// What the operation is to be given in place of its arguments at these indices.
    pub fn stand_ins(&self) -> impl Iterator<Item = (usize, &Owned)> {
        self.writes.iter().filter_map(|write| Some((write.index, write.stand_in.as_ref()?)))
    }

    pub fn finish(mut self, result: Value) -> Result<(), Fault> {
        let mut outcome = Ok(());
        for mut write in std::mem::take(&mut self.writes) {
            let stand_in = write.stand_in.take().map(|it| it.value().held().into_variant());
            outcome = outcome.and_then(|()| self.carry(&write, stand_in.as_ref(), result));
            // Its own references would make the originals look shared.
            drop(write.originals);
            let origins = self.arguments.get(write.index).origins();
            if let Some((stand_in, origins)) = stand_in.filter(sharing::is_shared).zip(origins) {
                origins.hand_out(stand_in);
            }
        }
        if outcome.is_err() {
            self.before.iter().for_each(|(container, before)| before.restore(container));
        }
        outcome
    }

    fn carry(
        &mut self,
        Write { copy, originals, carry, .. }: &Write,
        stand_in: Option<&Variant>,
        result: Value,
    ) -> Result<(), Fault> {
        match (carry, stand_in) {
            (Carry::Whole(before), _) if all_pairs(before, stand_in.unwrap_or(copy), is_same) => {
                return Ok(());
            }
            (Carry::Whole(_), Some(stand_in)) => {
                self.before.push((copy.clone(), carry.before(copy, self.arguments)));
                carry.apply(stand_in, copy, self.arguments)?;
            }
            (Carry::Inherit, _) => {
                // The result may be the very box that was converted.
                let is_new = !is_same(&result.held(), copy);
                result.origins().filter(|_| is_new).inspect(|it| it.add(originals.clone()));
                return Ok(());
            }
            _ => {}
        }
        let mut changed = vec![];
        let outcome = originals.iter().try_for_each(|original| {
            changed.push((original.clone(), carry.before(original, self.arguments)));
            carry.apply(copy, original, self.arguments)
        });
        if outcome.is_err() {
            self.before.append(&mut changed);
        }
        outcome
    }
}

impl Carry {
    /// `None` if the operation only reads this argument.
    fn of(op: &HostOp, index: usize, copy: &Variant) -> Option<Self> {
        let ty = variant::type_of(copy);
        let whole = || Self::Whole(ask(copy, "duplicate", &[]));
        Some(match op.action {
            _ if !is_target(op, index) => whole(),
            Action::Convert => Self::Inherit,
            Action::Append => Self::Append,
            Action::SetIndex => Self::Element,
            Action::BuiltinMethod { name, .. }
            | Action::Call { name, .. }
            | Action::GetOrCall { name, .. } => match name.as_str() {
                name if only_reads(ty, name) => return None,
                "append" | "push_back" => Self::Append,
                "pop_back" => Self::Removal(Some(-1)),
                "pop_front" => Self::Removal(Some(0)),
                "pop_at" | "remove_at" => Self::Removal(None),
                "erase" if ty == VariantType::Dictionary => Self::Removal(None),
                _ => whole(),
            },
            _ => whole(),
        })
    }

    fn before(&self, container: &Variant, arguments: Arguments) -> Before {
        match self {
            Self::Append => Before::Size(size(container)),
            Self::Element => {
                let key = arguments.get(1).held().into_variant();
                let element = variant::get_keyed(container, &key);
                Before::Element(key, element)
            }
            Self::Whole(_) => Before::Whole(ask(container, "duplicate", &[])),
            Self::Removal(_) | Self::Inherit => Before::Nothing,
        }
    }

    fn apply(&self, copy: &Variant, original: &Variant, arguments: Arguments) -> Result<(), Fault> {
        let holds = |key: &Variant, element: &Variant| {
            variant::get_keyed(original, key).is_some_and(|stored| is_alike(&stored, element))
        };
        let is_kept = match self {
            Self::Append => {
                let last = (size(copy) - 1).to_variant();
                let element = variant::get_keyed(copy, &last).unwrap_or_default();
                ask(original, "push_back", &[&element]);
                holds(&last, &element)
            }
            Self::Element => {
                let key = arguments.get(1).held();
                let element = variant::get_keyed(copy, &key).unwrap_or_default();
                variant::set_keyed(&mut original.clone(), &key, &element) && holds(&key, &element)
            }
            Self::Removal(_) if size(copy) == size(original) => true,
            Self::Removal(_) if variant::has_type(copy, VariantType::Dictionary) => {
                ask(original, "erase", &[&arguments.get(1).held()]).booleanize()
            }
            Self::Removal(index) => {
                let given = || arguments.get(1).held().try_to_relaxed::<i64>().unwrap_or_default();
                let index = index.unwrap_or_else(given).rem_euclid(size(original).max(1));
                ask(original, "remove_at", &[&index.to_variant()]);
                true
            }
            // A script that the operation called may have carried its own writes over.
            Self::Whole(_) if all_pairs(copy, original, is_alike) => true,
            Self::Whole(before) => {
                check_writable(copy, original, all_pairs(before, original, is_alike))?;
                refill(original, copy)
            }
            Self::Inherit => true,
        };
        match is_kept && size(copy) == size(original) {
            true => Ok(()),
            false => Err(refusal(copy, original, "cannot hold what was written")),
        }
    }
}

fn check_writable(copy: &Variant, original: &Variant, is_in_step: bool) -> Result<(), Fault> {
    let is_read_only = ask(original, "is_read_only", &[]).booleanize();
    // Only a stand-in is typed as the copy is.
    if is_read_only && containers::same_typed(copy, original) {
        Err(Fault::new(format!(
            "this {} is a converted copy, and is read-only while the container, Callable or object \
             that it was given to keeps it; convert a `duplicate`",
            describe(copy)
        )))
    } else if is_read_only {
        Err(refusal(copy, original, "is read-only"))
    } else if !is_in_step {
        Err(refusal(copy, original, "no longer holds the same elements"))
    } else {
        Ok(())
    }
}

fn refusal(copy: &Variant, original: &Variant, reason: &str) -> Fault {
    Fault::new(format!(
        "this {} is a converted copy, and the {} that it came from {reason}; \
         write to the original, or to a `duplicate`",
        describe(copy),
        describe(original)
    ))
}

/// Gives the original the copy's elements. False, and nothing changes, if it cannot hold them.
fn refill(original: &Variant, copy: &Variant) -> bool {
    let is_keyed = variant::has_type(copy, VariantType::Dictionary);
    let mut staged = ask(original, "duplicate", &[]);
    ask(&staged, "clear", &[]);
    variant::iterate(copy, |item| match is_keyed {
        true => variant::get_keyed(copy, &item)
            .is_some_and(|it| variant::set_keyed(&mut staged, &item, &it)),
        false => call::by_name(&staged, &"push_back".into(), &[&item]).is_ok(),
    });
    let fits = all_pairs(&staged, copy, is_alike);
    if fits {
        ask(original, "clear", &[]);
        ask(original, if is_keyed { "merge" } else { "append_array" }, &[&staged]);
    }
    fits
}

fn size(container: &Variant) -> i64 {
    variant::word(&ask(container, "size", &[])) as i64
}

/// The elements of an array, or the keys and then the values of a dictionary.
fn contents(container: &Variant) -> Vec<Variant> {
    let mut items = vec![];
    let mut gather = |list: &Variant| {
        variant::iterate(list, |item| {
            items.push(item);
            true
        })
    };
    gather(container);
    if variant::has_type(container, VariantType::Dictionary) {
        gather(&ask(container, "values", &[]));
    }
    items
}

fn all_pairs(first: &Variant, second: &Variant, test: fn(&Variant, &Variant) -> bool) -> bool {
    let (first, second) = (contents(first), contents(second));
    first.len() == second.len() && first.iter().zip(&second).all(|(one, other)| test(one, other))
}

/// Whether one element is the other, converted without loss or rounded to a packed array's 32 bits.
fn is_alike(first: &Variant, second: &Variant) -> bool {
    let float = |number: &Variant| {
        variant::has_type(number, VariantType::Float).then(|| f64::from_bits(variant::word(number)))
    };
    let is_rounded = float(first).zip(float(second)).is_some_and(|(one, other)| {
        f64::from(one as f32) == other || f64::from(other as f32) == one
    });
    is_same(first, second)
        || is_rounded
        || operators::evaluate(Operator::Equal, first, second).is_ok_and(|equal| equal.booleanize())
}
