//! Members that are found by name when the script runs.

use godot::prelude::*;
use turmeric_engine_api::{Api, EngineType, HostOp, Name, VariantType};
use turmeric_godot_ffi::blocks::{DictionaryBlock, Found, Key};
use turmeric_godot_ffi::call::{self, CallError};
use turmeric_godot_ffi::classes::Classified;
use turmeric_godot_ffi::instance::{Caller, ScriptInstance};
use turmeric_godot_ffi::members::{Meanings, OnClass};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::variant::{self, Held};

use super::arguments::with_variants;
use super::hazards::Hazard;
use super::operation::Operation;
use super::refusals::refusal;
use crate::fault::Fault;
use crate::instances::Instance;
use crate::values::{Absence, describe};

/// A member's name in Godot's spelling, and as the script wrote it if that differs.
pub struct Member {
    meanings: Meanings,
    other_spelling: Option<StringName>,
    written: Name,
    hazard: Option<Hazard>,
    /// Whether it is `call`.
    forwards: bool,
    /// The name as a dictionary's key, and its hash.
    key: (Name, u32),
    /// Its place in a vector, and in a colour.
    component: [Option<usize>; 2],
}

/// An object of a class whose members are known, with what the name means there.
type Native<'a> = Option<(Subject, &'a OnClass)>;

#[derive(Clone, Copy)]
struct Subject {
    object: Live,
    class: Classified,
    /// False if it is sure to have no script.
    is_scripted: bool,
}

impl Subject {
    /// Asks its instance as the engine would, if it runs a Turmeric script.
    #[inline(always)]
    fn ask<T>(self, ask: impl FnOnce(&Instance, &Caller) -> T) -> Option<T> {
        if self.is_scripted { Instance::asking(self.object, ask) } else { None }
    }

    /// Does as `Object.call` does with a Turmeric method that takes the arguments. If this gives
    /// false, nothing has run.
    #[inline(never)]
    fn forward(self, arguments: &[&Variant], result: &mut Held) -> bool {
        let [name, rest @ ..] = arguments else { return false };
        let call = |name| self.ask(|it, caller| it.call(caller, name, rest, result.room()));
        matches!(variant::as_name(name).and_then(call), Some(Ok(())))
    }
}

impl Member {
    pub fn new(name: Name, written: Name) -> Self {
        let hash = turmeric_godot_ffi::blocks::hash_text(name.chars().map(u32::from));
        Self {
            meanings: Meanings::new(name.as_str().into()),
            other_spelling: (written != name).then(|| written.as_str().into()),
            written,
            hazard: Hazard::named(&name),
            forwards: name == "call",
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
    fn locate(&self, target: &Variant, verb: &str) -> Result<Native<'_>, Fault> {
        match (variant::type_of(target), Live::in_variant(target)) {
            (_, Some(object)) => {
                let Some(class) = Classified::new(object, variant::word(target)) else {
                    return Ok(None);
                };
                let Some(meaning) = self.meanings.on_object(class) else { return Ok(None) };
                Ok(Some((Subject { object, class, is_scripted: class.may_have_script() }, meaning)))
            }
            (VariantType::Nil, _) => Err(self.absent(Absence::Null, verb)),
            (VariantType::Object, _) => Err(self.absent(Absence::Freed, verb)),
            _ => Ok(None),
        }
    }

    /// The same, where leaving it all to the engine is safe.
    #[inline(always)]
    fn locate_property(
        &self,
        target: &Variant,
        is_foreign: bool,
        verb: &str,
    ) -> Result<Native<'_>, Fault> {
        let is_engines = match is_foreign {
            true => Live::in_variant(target).is_some(),
            false => self.meanings.is_stranger(target),
        };
        if is_engines { Ok(None) } else { self.locate(target, verb) }
    }

    #[cold]
    fn absent(&self, absence: Absence, verb: &str) -> Fault {
        absence.fault(&format!("{verb} `{}` on", self.written))
    }

    /// Whether the object has no script, or one of ours that `lacks` the name.
    #[inline(always)]
    fn is_native(&self, object: Subject, lacks: fn(&Instance, &StringName) -> bool) -> bool {
        !object.is_scripted
            || Instance::with(object.object, |it| lacks(it, self.name())) == Some(true)
    }

    /// The second of `result` says whether it is wanted.
    #[inline(always)]
    fn call(
        &self,
        (target, native): (&Variant, Native),
        arguments: &[&Variant],
        (result, is_wanted): (&mut Held, bool),
    ) -> Result<Result<(), CallError>, Fault> {
        let name = self.name();
        let known = match (self.hazard, native) {
            (Some(hazard), _) => Some(self.call_with_care(hazard, target, arguments, result)?),
            (_, Some((object, class))) => {
                // The engine would ask the script first, and so does this.
                let own = object
                    .ask(|instance, caller| instance.call(caller, name, arguments, result.room()));
                if own.is_none() && object.is_scripted && !class.has_method {
                    self.meanings.note_stranger(object.class);
                }
                match own {
                    Some(Err(CallError::NoSuchMethod))
                        if self.forwards && object.forward(arguments, result) =>
                    {
                        Some(Ok(()))
                    }
                    None | Some(Err(CallError::NoSuchMethod)) => {
                        let is_native = || own.is_some() || !object.is_scripted;
                        class.call(
                            (target, object.object),
                            name,
                            arguments,
                            (result, is_wanted),
                            is_native,
                        )
                    }
                    answer => answer,
                }
            }
            _ => self.call_on_value(target, arguments, result).then_some(Ok(())),
        };
        let outcome = known.unwrap_or_else(|| by_name(target, name, arguments, result));
        Ok(match (outcome, &self.other_spelling) {
            (Err(CallError::NoSuchMethod), Some(written)) => {
                by_name(target, written, arguments, result)
            }
            (outcome, _) => outcome,
        })
    }

    #[inline(always)]
    fn call_on_value(&self, target: &Variant, arguments: &[&Variant], result: &mut Held) -> bool {
        !variant::has_type(target, VariantType::Object)
            && self.meanings.call_on_value(target, arguments, result)
    }

    #[inline(never)]
    fn call_with_care(
        &self,
        hazard: Hazard,
        target: &Variant,
        arguments: &[&Variant],
        result: &mut Held,
    ) -> Result<Result<(), CallError>, Fault> {
        hazard.call(target, self.name(), arguments, &mut |target, arguments| {
            if let (Hazard::Frees, []) = (hazard, arguments)
                && let Some(outcome) = call::free(target, self.name())
            {
                return outcome;
            }
            match self.call_on_value(target, arguments, result) {
                true => Ok(()),
                false => by_name(target, self.name(), arguments, result),
            }
        })
    }

    /// Whether it is sure, without trying, that there is no method of this name.
    #[inline(always)]
    fn lacks_method(&self, target: &Variant, native: Native) -> bool {
        let Some((object, class)) = native else {
            return !variant::has_type(target, VariantType::Object)
                && self.meanings.on_value(target).is_none();
        };
        let has = |name| object.is_scripted && object.object.has_script_method(name);
        !class.has_method
            && !self.other_spelling.as_ref().is_some_and(has)
            && (self.is_native(object, Instance::lacks_method) || !has(self.name()))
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

    /// False if there is no such member.
    #[inline(always)]
    fn get<'a>(&self, (target, native): (&'a Variant, Native), result: &mut Held<'a>) -> bool {
        if let Some((object, class)) = native {
            // The engine would ask the script first, and so does this.
            let own =
                object.ask(|instance, caller| instance.plain_field(caller, self.name(), result));
            let is_native = || self.is_native(object, Instance::lacks_property);
            if own == Some(true) || class.get(object.object, result, is_native) {
                return true;
            }
            if own.is_none() {
                self.meanings.note_stranger(object.class);
            }
        } else if let Some((index, is_integer)) = self.component_of(target) {
            let bits = variant::component(target, index);
            *result = match is_integer {
                true => Held::word(VariantType::Int, i64::from(bits as i32) as u64),
                false => Held::word(VariantType::Float, f64::from(f32::from_bits(bits)).to_bits()),
            };
            return true;
        } else if let Some(dictionary) = DictionaryBlock::of(target)
            && let Some(Found::Present(value)) = dictionary.find(Key::Text(&self.key.0, self.key.1))
        {
            *result = Held::alias(value);
            return true;
        }
        variant::read_named(target, self.name(), result)
            || self
                .other_spelling
                .as_ref()
                .is_some_and(|it| variant::read_named(target, it, result))
    }

    /// A target that does not change in place is replaced. False if the member has not been set.
    #[inline(always)]
    fn set(&self, (target, native): (&mut Held, Native), value: &Variant) -> bool {
        if let Some((object, class)) = native {
            if class.set(object.object, value, || self.is_native(object, Instance::lacks_property))
            {
                return true;
            }
            self.meanings.note_stranger(object.class);
        } else if let Some((index, is_integer)) = self.component_of(target)
            && variant::has_type(
                value,
                if is_integer { VariantType::Int } else { VariantType::Float },
            )
        {
            let word = variant::word(value);
            let bits =
                if is_integer { word as u32 } else { (f64::from_bits(word) as f32).to_bits() };
            *target = Held::new(variant::with_component(target, index, bits));
            return true;
        }
        // A dictionary takes any key, so it is given the one that a read would find.
        let holds = |name| variant::read_named(target, name, &mut Held::nil());
        let prefers_written = self.other_spelling.as_ref().is_some_and(|written| {
            variant::has_type(target, VariantType::Dictionary)
                && !holds(self.name())
                && holds(written)
        });
        !prefers_written && target.set_named(self.name(), value)
            || self.other_spelling.as_ref().is_some_and(|it| target.set_named(it, value))
    }

    /// A dictionary's value under either spelling.
    #[inline(never)]
    fn entry_in(&self, dictionary: &Variant) -> Option<Variant> {
        let mut spellings = std::iter::once(self.name()).chain(&self.other_spelling);
        spellings.find_map(|name| variant::get_keyed(dictionary, &name.to_variant()))
    }

    #[cold]
    fn missing(&self, target: &Variant) -> Fault {
        let is_keyed = variant::has_type(target, VariantType::Dictionary);
        let sort = if is_keyed { "key or member" } else { "member" };
        Fault::new(format!("{} has no {sort} `{}`", describe(target), self.written))
    }
}

#[inline(never)]
fn by_name(
    target: &Variant,
    name: &StringName,
    arguments: &[&Variant],
    result: &mut Held,
) -> Result<(), CallError> {
    call::by_name(target, name, arguments).map(|given| *result = Held::new(given))
}

pub fn call(op: &'static HostOp, member: Member) -> Operation {
    let is_wanted = op.result != EngineType::Void;
    Operation::new(op, move |arguments, output| {
        let (target, rest) = arguments.split_first();
        let (target, mut result) = (target.held(), Held::nil());
        with_variants(
            rest,
            #[inline(always)]
            |variants| {
                let outcome = match member.meanings.call_stranger(&target, variants, &mut result) {
                    None | Some(Err(CallError::NoSuchMethod)) => {
                        let native = member.locate(&target, "call")?;
                        member.call((&target, native), variants, (&mut result, is_wanted))?
                    }
                    Some(outcome) => outcome,
                };
                outcome.map_err(|error| refusal(&member.written, Some(&target), variants, error))
            },
        )?;
        output.take(&mut result)
    })
}

/// Whether the target is typed as a class of another language, whose members only the engine finds.
fn has_foreign_target(op: &HostOp) -> bool {
    matches!(op.params[0], EngineType::Object(it) if it.script.is_some_and(|it| it.id.is_none()))
}

pub fn get(op: &'static HostOp, member: Member) -> Operation {
    let is_foreign = has_foreign_target(op);
    Operation::new(op, move |arguments, output| {
        let target = arguments.get(0).held();
        let (native, mut result) =
            (member.locate_property(&target, is_foreign, "read")?, Held::nil());
        match member.get((&target, native), &mut result) {
            true => output.take(&mut result),
            false => Err(member.missing(&target)),
        }
    })
}

pub fn get_or_call(op: &'static HostOp, member: Member, is_path: bool) -> Operation {
    let is_wanted = op.result != EngineType::Void;
    // What is being assigned is seldom a method, and a method reads as a Callable.
    let is_field = is_path && has_foreign_target(op);
    let hidden =
        Api::running().builtin(VariantType::Dictionary).method(&member.key.0).filter(|_| is_path);
    Operation::new(op, move |arguments, output| {
        let target = arguments.get(0).held();
        if let Some(method) = hidden
            && variant::has_type(&target, VariantType::Dictionary)
        {
            match member.entry_in(&target) {
                Some(value) => return output.put(Held::new(value)),
                None if method.is_const && method.params.iter().all(|it| it.default.is_some()) => {}
                None => return Err(member.missing(&target)),
            }
        }
        let (native, mut read) = (member.locate_property(&target, is_field, "use")?, Held::nil());
        let was_found = (is_field || member.lacks_method(&target, native)).then(
            #[inline(always)]
            || member.get((&target, native), &mut read),
        );
        // A class that the engine does not expose passes for its base, and may have the method.
        if was_found == Some(true) && !variant::has_type(&read, VariantType::Callable) {
            return output.take(&mut read);
        }
        let mut result = Held::nil();
        // Reading may have run a script.
        let native = member.locate(&target, "use")?;
        match member.call((&target, native), &[], (&mut result, is_wanted))? {
            Ok(()) => output.take(&mut result),
            Err(CallError::NoSuchMethod) => {
                match was_found.unwrap_or_else(|| member.get((&target, None), &mut read)) {
                    true => output.take(&mut read),
                    false => Err(member.missing(&target)),
                }
            }
            Err(error) => Err(refusal(&member.written, Some(&target), &[], error)),
        }
    })
}

pub fn set(op: &'static HostOp, member: Member) -> Operation {
    let is_foreign = has_foreign_target(op);
    Operation::new(op, move |arguments, output| {
        let (mut target, value) = (arguments.get(0).held(), arguments.get(1).held());
        let native = member.locate_property(&target, is_foreign, "set")?;
        if member.set((&mut target, native), &value) {
            return output.take(&mut target);
        }
        let native = member.locate(&target, "set")?;
        Err(match member.get((&target, native), &mut Held::nil()) {
            true => Fault::new(format!(
                "cannot set `{}` of {} to {}",
                member.written,
                describe(&target),
                describe(&value)
            )),
            false => member.missing(&target),
        })
    })
}
