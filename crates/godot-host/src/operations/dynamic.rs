//! Operations on values whose types are known only at run time, and conversions.

use godot::prelude::*;
use smallvec::SmallVec;
use turmeric_engine_api::{EngineType, HostOp, Name, Operator, VariantType};
use turmeric_godot_ffi::call::{self, CallError};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::operators;
use turmeric_godot_ffi::variant::{self, Held};

use super::arguments::with_variants;
use super::hazards::Hazard;
use super::operation::Operation;
use super::refusals::refusal;
use crate::fault::Fault;
use crate::heap::Kept;
use crate::values::{Absence, Form, Shape, describe};

/// A member's name in Godot's spelling, and as the script wrote it if that differs.
pub struct Member {
    spellings: SmallVec<[StringName; 2]>,
    written: Name,
    hazard: Option<Hazard>,
}

impl Member {
    pub fn new(name: Name, written: Name) -> Self {
        let spellings = std::iter::once(name).chain((written != name).then_some(written));
        let spellings = spellings.map(|name| name.as_str().into()).collect();
        Self { spellings, written, hazard: Hazard::named(&name) }
    }

    #[inline]
    fn call(
        &self,
        target: &Variant,
        arguments: &[&Variant],
    ) -> Result<Result<Variant, CallError>, Fault> {
        let (name, others) = (&self.spellings[0], &self.spellings[1..]);
        let outcome = match self.hazard {
            Some(hazard) => hazard.call(target, name, arguments)?,
            None => call::by_name(target, name, arguments),
        };
        Ok(match (outcome, others) {
            (Err(CallError::NoSuchMethod), [written]) => call::by_name(target, written, arguments),
            (outcome, _) => outcome,
        })
    }

    #[inline]
    fn get(&self, target: &Variant) -> Option<Variant> {
        self.spellings.iter().find_map(|name| variant::get_named(target, name))
    }

    /// A dictionary takes any key, so it is given the one that a read would find.
    #[inline]
    fn spellings_to_set(&self, target: &Variant) -> &[StringName] {
        let holds = |name| variant::get_named(target, name).is_some();
        match &self.spellings[..] {
            [name, written]
                if variant::has_type(target, VariantType::Dictionary)
                    && !holds(name)
                    && holds(written) =>
            {
                &self.spellings[1..]
            }
            all => all,
        }
    }

    /// A release build of the engine does not check that an object is still there.
    #[inline]
    fn check(&self, target: &Variant, verb: &str) -> Result<(), Fault> {
        let absence = match variant::type_of(target) {
            VariantType::Nil => Absence::Null,
            VariantType::Object if Live::in_variant(target).is_none() => Absence::Freed,
            _ => return Ok(()),
        };
        Err(absence.fault(&format!("{verb} `{}` on", self.written)))
    }

    #[cold]
    fn missing(&self, target: &Variant) -> Fault {
        Fault::new(format!("{} has no member `{}`", describe(target), self.written))
    }
}

pub fn call(op: &'static HostOp, member: Member) -> Operation {
    Operation::new(op, move |arguments, output| {
        let (target, rest) = arguments.split_first();
        let target = target.held();
        member.check(&target, "call")?;
        let result = with_variants(rest, |variants| {
            member
                .call(&target, variants)?
                .map_err(|error| refusal(&member.written, Some(&target), variants, error))
        });
        output.put(Held::new(result?))
    })
}

pub fn get(op: &'static HostOp, member: Member) -> Operation {
    Operation::new(op, move |arguments, output| {
        let target = arguments.get(0).held();
        member.check(&target, "read")?;
        output.put(Held::new(member.get(&target).ok_or_else(|| member.missing(&target))?))
    })
}

pub fn get_or_call(op: &'static HostOp, member: Member) -> Operation {
    Operation::new(op, move |arguments, output| {
        let target = arguments.get(0).held();
        member.check(&target, "use")?;
        output.put(Held::new(match member.call(&target, &[])? {
            Err(CallError::NoSuchMethod) => {
                member.get(&target).ok_or_else(|| member.missing(&target))?
            }
            result => {
                result.map_err(|error| refusal(&member.written, Some(&target), &[], error))?
            }
        }))
    })
}

pub fn set(op: &'static HostOp, member: Member) -> Operation {
    Operation::new(op, move |arguments, output| {
        let (mut target, value) = (arguments.get(0).held().into_variant(), arguments.get(1).held());
        member.check(&target, "set")?;
        let mut spellings = member.spellings_to_set(&target).iter();
        if spellings.any(|name| variant::set_named(&mut target, name, &value)) {
            return output.put(Held::new(target));
        }
        Err(match member.get(&target) {
            Some(_) => Fault::new(format!(
                "cannot set `{}` of {} to {}",
                member.written,
                describe(&target),
                describe(&value)
            )),
            None => member.missing(&target),
        })
    })
}

pub fn operator(op: &'static HostOp, operator: Operator) -> Operation {
    Operation::new(op, move |arguments, output| {
        let left = arguments.get(0).held();
        let right =
            if arguments.len() > 1 { arguments.get(1).held() } else { Held::new(variant::nil()) };
        let result = operators::evaluate(operator, &left, &right).map_err(|reason| {
            let operands: Vec<String> = [&left, &right][..arguments.len()]
                .iter()
                .map(|operand| describe(operand))
                .collect();
            let unsupported = || {
                format!("the operator {operator:?} does not apply to {}", operands.join(" and "))
            };
            Fault::new(reason.map_or_else(unsupported, |reason| {
                reason.trim_end_matches(" error").to_lowercase()
            }))
        });
        output.put(Held::new(result?))
    })
}

pub fn convert(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let value = arguments.get(0);
        let held = value.held();
        // Sharing a box saves making one.
        if value.boxed().is_some() && output.shape.can_share(&held) {
            output.put_shared(value.reference().clone(), &held);
            return Ok(());
        }
        output.put(held)
    })
}

pub fn is(op: &'static HostOp, ty: EngineType) -> Operation {
    let wanted = Shape::of(ty);
    Operation::new(op, move |arguments, output| {
        let value = arguments.get(0);
        let answer = match wanted.form {
            Form::Object => value.object().is_ok_and(|object| wanted.admits(object)),
            _ => wanted.is_type_of(&value.held()),
        };
        output.put_word(answer.into());
        Ok(())
    })
}

pub fn truth(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let value = arguments.get(0);
        let truth = match value.shape.form {
            Form::Object | Form::Instance => value.object().is_ok(),
            _ => value.held().booleanize(),
        };
        output.put_word(truth.into());
        Ok(())
    })
}

pub fn literal(op: &'static HostOp, text: Name) -> Operation {
    let kept = Kept::default();
    Operation::new(op, move |_, output| {
        let shape = output.shape;
        let (boxed, content) = kept.share(|| {
            let text = variant::from_text(&text);
            variant::convert(&text, shape.ty.variant_type()).ok_or_else(|| shape.mismatch(&text))
        })?;
        output.put_shared(boxed, content);
        Ok(())
    })
}
