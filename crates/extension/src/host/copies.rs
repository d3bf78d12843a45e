//! Carries a write to a converted container over to its original, or fails if that cannot be done.
//!
//! The operation runs on the copy as usual. A change of one element is then repeated on the
//! original. After any other the original is filled afresh, if it still held what the copy did.

use godot::global::is_same;
use godot::prelude::*;
use turmeric_engine_api::{Action, EngineType, HostOp, Operator, VariantType, api};

use super::operation::Arguments;
use crate::engine::{call, operators, sharing, variant};
use crate::running::Fault;
use crate::values::{Value, describe};

/// The parameters of an operation that may be containers which it changes, itself or by handing
/// them to a script.
pub fn changed_by(op: &HostOp) -> Box<[usize]> {
    let count = match op.action {
        Action::Append | Action::SetIndex | Action::Set { .. } | Action::GetOrCall { .. } => 1,
        // What it makes of a copy is a copy of that one's original too.
        Action::Convert if sharing::is_container(op.result.variant_type()) => 1,
        Action::Call { .. } | Action::VarargMethod { .. } | Action::New => op.params.len(),
        Action::BuiltinMethod { vararg: true, .. } => op.params.len(),
        Action::BuiltinMethod { owner, name, is_static: false, .. } => {
            usize::from(!only_reads(owner, &name))
        }
        _ => 0,
    };
    let fits =
        |ty: EngineType| ty == EngineType::Variant || sharing::is_container(ty.variant_type());
    (0..count).filter(|&index| fits(op.params[index])).collect()
}

fn only_reads(owner: VariantType, method: &str) -> bool {
    api::builtin(owner).method(method).is_none_or(|method| method.is_const)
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
    copy: Variant,
    originals: Vec<Variant>,
    carry: Carry,
}

/// The copies among the arguments of one call of an operation.
pub struct Writes<'a> {
    arguments: Arguments<'a>,
    writes: Vec<Write>,
}

impl<'a> Writes<'a> {
    pub fn begin(op: &HostOp, arguments: Arguments<'a>, changed: &[usize]) -> Result<Self, Fault> {
        let mut writes = vec![];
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
            writes.push(Write { copy, originals, carry });
        }
        Ok(Self { arguments, writes })
    }

    pub fn finish(self, result: Value) -> Result<(), Fault> {
        for Write { copy, originals, carry } in self.writes {
            match &carry {
                Carry::Whole(before) if all_pairs(before, &copy, is_same) => {}
                Carry::Inherit => {
                    // The result may be the very box that was converted.
                    let is_new = !is_same(&result.held(), &copy);
                    result.origins().filter(|_| is_new).inspect(|origins| origins.add(originals));
                }
                _ => originals.iter().try_for_each(|it| carry.apply(&copy, it, self.arguments))?,
            }
        }
        Ok(())
    }
}

impl Carry {
    /// `None` if the operation only reads this argument.
    fn of(op: &HostOp, index: usize, copy: &Variant) -> Option<Self> {
        let ty = variant::type_of(copy);
        let whole = || Self::Whole(ask(copy, "duplicate", &[]));
        Some(match op.action {
            _ if index > 0 => whole(),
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
    if ask(original, "is_read_only", &[]).booleanize() {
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

/// Calls a container's method. One that it lacks or refuses gives null.
fn ask(container: &Variant, method: &str, arguments: &[&Variant]) -> Variant {
    call::by_name(container, &method.into(), arguments).unwrap_or_default()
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
