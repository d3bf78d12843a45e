//! Members that are found by name when the script runs.

use godot::prelude::*;
use turmeric_engine_api::{EngineType, HostOp, Name, VariantType};
use turmeric_godot_ffi::blocks::{DictionaryBlock, Found, Key};
use turmeric_godot_ffi::call::{self, CallError};
use turmeric_godot_ffi::classes::Classified;
use turmeric_godot_ffi::members::{Meanings, OnClass};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::variant::{self, Held};

use super::arguments::with_variants;
use super::hazards::Hazard;
use super::operation::Operation;
use super::refusals::refusal;
use crate::fault::Fault;
use crate::instances::Instance;
use crate::values::{Absence, Form, Output, Value, describe};

/// A member's name in Godot's spelling, and as the script wrote it if that differs.
pub struct Member {
    meanings: Meanings,
    other_spelling: Option<StringName>,
    written: Name,
    hazard: Option<Hazard>,
    /// The name as a dictionary's key, and its hash.
    key: (Name, u32),
    /// Its place in a vector, and in a colour.
    component: [Option<usize>; 2],
}

/// What a member is used on.
struct Target<'a> {
    value: Held<'a>,
    /// For an object of a class whose members are known.
    native: Option<(Classified, &'a OnClass)>,
}

impl Member {
    pub fn new(name: Name, written: Name) -> Self {
        let hash = turmeric_godot_ffi::blocks::hash_text(name.chars().map(u32::from));
        Self {
            meanings: Meanings::new(name.as_str().into()),
            other_spelling: (written != name).then(|| written.as_str().into()),
            written,
            hazard: Hazard::named(&name),
            key: (name, hash),
            component: [["x", "y", "z", "w"], ["r", "g", "b", "a"]]
                .map(|all| all.iter().position(|it| name == *it)),
        }
    }

    #[inline(always)]
    fn name(&self) -> &StringName {
        self.meanings.name()
    }

    /// A release build of the engine does not check that an object is still there.
    #[inline(always)]
    fn target<'a>(&'a self, value: Value<'a>, verb: &str) -> Result<Target<'a>, Fault> {
        let value = value.held();
        let absence = match variant::type_of(&value) {
            VariantType::Nil => Absence::Null,
            VariantType::Object => match Live::in_variant(&value) {
                Some(object) => {
                    let object = Classified::new(object, variant::word(&value));
                    let native = object.and_then(|it| Some((it, self.meanings.on_object(it)?)));
                    return Ok(Target { value, native });
                }
                None => Absence::Freed,
            },
            _ => return Ok(Target { value, native: None }),
        };
        Err(absence.fault(&format!("{verb} `{}` on", self.written)))
    }

    /// Whether the object has no script, or one of ours that `lacks` the name.
    #[inline(always)]
    fn is_native(&self, object: Classified, lacks: fn(&Instance, &StringName) -> bool) -> bool {
        Instance::with(object.object, |instance| lacks(instance, self.name()))
            .unwrap_or_else(|| !object.may_have_script())
    }

    #[inline(always)]
    fn call(
        &self,
        target: &Target,
        arguments: &[&Variant],
        wants_result: bool,
    ) -> Result<Result<Variant, CallError>, Fault> {
        let (name, value) = (self.name(), &*target.value);
        let call = |value: &Variant, arguments: &[&Variant]| {
            let known = match target.native {
                Some((object, class)) => {
                    let is_native = || self.is_native(object, Instance::lacks_method);
                    class.call((value, object), name, arguments, wants_result, is_native)
                }
                None if variant::has_type(value, VariantType::Object) => None,
                None => self.meanings.call_on_value(value, arguments).map(Ok),
            };
            known.unwrap_or_else(|| call::by_name(value, name, arguments))
        };
        let outcome = match self.hazard {
            Some(hazard) => hazard.call(value, name, arguments, &call)?,
            None => call(value, arguments),
        };
        Ok(match (outcome, &self.other_spelling) {
            (Err(CallError::NoSuchMethod), Some(written)) => {
                call::by_name(value, written, arguments)
            }
            (outcome, _) => outcome,
        })
    }

    /// Whether it is sure, without trying, that there is no method of this name.
    #[inline(always)]
    fn lacks_method(&self, target: &Target) -> bool {
        match target.native {
            Some((object, class)) => {
                !class.has_method
                    && self
                        .other_spelling
                        .as_ref()
                        .is_none_or(|it| !object.object.has_script_method(it))
                    && (self.is_native(object, Instance::lacks_method)
                        || !object.object.has_script_method(self.name()))
            }
            None => {
                !variant::has_type(&target.value, VariantType::Object)
                    && self.meanings.on_value(&target.value).is_none()
            }
        }
    }

    /// Which component of a vector or a colour this is, and whether that is an integer.
    #[inline(always)]
    fn component_of(&self, value: &Variant) -> Option<(usize, bool)> {
        use VariantType::*;
        let (ty, [of_vector, of_colour]) = (variant::type_of(value), self.component);
        let index = match ty {
            Vector2 | Vector2i => of_vector.filter(|&index| index < 2),
            Vector3 | Vector3i => of_vector.filter(|&index| index < 3),
            Vector4 | Vector4i | Quaternion => of_vector,
            Color => of_colour,
            _ => None,
        };
        Some((index?, matches!(ty, Vector2i | Vector3i | Vector4i)))
    }

    #[inline(always)]
    fn get<'a>(&self, target: &'a Target) -> Option<Held<'a>> {
        if let Some((object, class)) = target.native {
            if let Some(value) =
                class.get(object, || self.is_native(object, Instance::lacks_property))
            {
                return Some(Held::new(value));
            }
        } else if let Some((index, is_integer)) = self.component_of(&target.value) {
            let bits = variant::component(&target.value, index);
            return Some(match is_integer {
                true => Held::word(VariantType::Int, i64::from(bits as i32) as u64),
                false => Held::word(VariantType::Float, f64::from(f32::from_bits(bits)).to_bits()),
            });
        } else if let Some(dictionary) = DictionaryBlock::of(&target.value)
            && let Some(Found::Present(value)) = dictionary.find(Key::Text(&self.key.0, self.key.1))
        {
            return Some(Held::alias(value));
        }
        let read = |name| variant::get_named(&target.value, name);
        read(self.name()).or_else(|| read(self.other_spelling.as_ref()?)).map(Held::new)
    }

    /// Gives the changed value, if the target is one that does not change in place.
    #[inline(always)]
    fn set(&self, target: &Target, value: &Variant) -> Option<Option<Held<'static>>> {
        if let Some((object, class)) = target.native
            && class.set(object, value, || self.is_native(object, Instance::lacks_property))
        {
            return Some(None);
        }
        if let Some((index, is_integer)) = self.component_of(&target.value)
            && variant::has_type(
                value,
                if is_integer { VariantType::Int } else { VariantType::Float },
            )
        {
            let word = variant::word(value);
            let bits =
                if is_integer { word as u32 } else { (f64::from_bits(word) as f32).to_bits() };
            return Some(Some(Held::new(variant::with_component(&target.value, index, bits))));
        }
        let mut changed = variant::copy(&target.value);
        // A dictionary takes any key, so it is given the one that a read would find.
        let holds = |name| variant::get_named(&target.value, name).is_some();
        let prefers_written = self.other_spelling.as_ref().is_some_and(|written| {
            variant::has_type(&changed, VariantType::Dictionary)
                && !holds(self.name())
                && holds(written)
        });
        let is_set = !prefers_written && variant::set_named(&mut changed, self.name(), value)
            || self
                .other_spelling
                .as_ref()
                .is_some_and(|it| variant::set_named(&mut changed, it, value));
        let changed = Held::new(changed);
        is_set.then_some(Some(changed))
    }

    #[cold]
    fn missing(&self, target: &Variant) -> Fault {
        Fault::new(format!("{} has no member `{}`", describe(target), self.written))
    }
}

pub fn call(op: &'static HostOp, member: Member) -> Operation {
    let wants_result = op.result != EngineType::Void;
    Operation::new(op, move |arguments, output| {
        let (target, rest) = arguments.split_first();
        let target = member.target(target, "call")?;
        let result = with_variants(rest, |variants| {
            member
                .call(&target, variants, wants_result)?
                .map_err(|error| refusal(&member.written, Some(&target.value), variants, error))
        });
        output.put(Held::new(result?))
    })
}

pub fn get(op: &'static HostOp, member: Member) -> Operation {
    Operation::new(op, move |arguments, output| {
        let target = member.target(arguments.get(0), "read")?;
        output.put(member.get(&target).ok_or_else(|| member.missing(&target.value))?)
    })
}

pub fn get_or_call(op: &'static HostOp, member: Member) -> Operation {
    let wants_result = op.result != EngineType::Void;
    Operation::new(op, move |arguments, output| {
        let target = member.target(arguments.get(0), "use")?;
        let read = member.lacks_method(&target).then(|| member.get(&target));
        // A class that the engine does not expose passes for its base, and may have the method.
        let read = match read {
            Some(Some(value)) if !variant::has_type(&value, VariantType::Callable) => {
                return output.put(value);
            }
            other => other.map(|read| read.map(Held::into_owned)),
        };
        output.put(match member.call(&target, &[], wants_result)? {
            Err(CallError::NoSuchMethod) => {
                let read = read.unwrap_or_else(|| member.get(&target).map(Held::into_owned));
                read.ok_or_else(|| member.missing(&target.value))?
            }
            result => Held::new(
                result
                    .map_err(|error| refusal(&member.written, Some(&target.value), &[], error))?,
            ),
        })
    })
}

pub fn set(op: &'static HostOp, member: Member) -> Operation {
    Operation::new(op, move |arguments, output: Output| {
        let (target, value) = (member.target(arguments.get(0), "set")?, arguments.get(1).held());
        match member.set(&target, &value) {
            Some(_) if output.shape.form == Form::Void => Ok(()),
            Some(changed) => output.put(changed.unwrap_or(target.value)),
            None if member.get(&target).is_some() => Err(Fault::new(format!(
                "cannot set `{}` of {} to {}",
                member.written,
                describe(&target.value),
                describe(&value)
            ))),
            None => Err(member.missing(&target.value)),
        }
    })
}
