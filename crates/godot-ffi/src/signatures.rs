//! The checks of a call by name that only a debug build of the engine makes.
//!
//! A release build reads past the end when a native method is given too few arguments, turns one of
//! the wrong type into a zero, and frees a `RefCounted` that is still referred to.

use std::sync::{Arc, LazyLock};

use godot::builtin::{AnyArray, AnyDictionary};
use godot::classes::ClassDb;
use godot::prelude::*;
use godot::register::info::MethodFlags;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use turmeric_engine_api::{Api, VariantType};

use crate::classes::Classified;
use crate::core_functions::functions;
use crate::error::CallError;
use crate::object::{self, ClassTest, Live};
use crate::{names, variant};

/// What a native method takes.
#[derive(Default)]
struct Signature {
    fewest: usize,
    most: Option<usize>,
    /// `Nil` takes anything.
    params: Vec<(VariantType, ClassTest)>,
    role: Role,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Plain,
    Frees,
    /// It calls another method, with the rest of its arguments.
    Forwards,
    /// The same, with the arguments in an array.
    ForwardsArray,
}

/// By the type, the class's number and the identity of the method's name, which each entry keeps.
type Signatures = FxHashMap<(VariantType, u16, usize), (StringName, Arc<Signature>)>;
static SIGNATURES: LazyLock<RwLock<Signatures>> = LazyLock::new(RwLock::default);

/// What a method is called on. A `RefCounted` that is being deleted can be in no Variant.
#[derive(Clone, Copy)]
enum Target<'a> {
    Object(Live),
    Value(&'a Variant),
}

/// Refuses a call whose arguments do not fit.
#[inline]
pub(crate) fn check(
    target: &Variant,
    name: &StringName,
    arguments: &[&Variant],
) -> Result<(), CallError> {
    if engine_checks(arguments) {
        Ok(())
    } else if variant::has_type(target, VariantType::Object) {
        let object = Live::in_variant(target).ok_or(CallError::NullInstance)?;
        check_here(Target::Object(object), name, arguments)
    } else {
        check_here(Target::Value(target), name, arguments)
    }
}

/// Refuses a call of an object's method whose arguments do not fit.
pub fn check_on(object: Live, name: &StringName, arguments: &[&Variant]) -> Result<(), CallError> {
    if engine_checks(arguments) {
        Ok(())
    } else {
        check_here(Target::Object(object), name, arguments)
    }
}

#[inline]
fn engine_checks(arguments: &[&Variant]) -> bool {
    // Even a debug build does not check the class of every object.
    functions().is_debug_build
        && !arguments.iter().any(|it| variant::has_type(it, VariantType::Object))
}

/// Lets go of the names that calls have gathered, while the engine can still take them back.
pub fn forget() {
    SIGNATURES.write().clear();
}

fn check_here(target: Target, name: &StringName, arguments: &[&Variant]) -> Result<(), CallError> {
    let (ty, class) = match target {
        Target::Object(object) if object.has_script_method(name) => return Ok(()),
        Target::Object(object) => {
            (VariantType::Object, Classified::new(object, object.id()).map(Classified::class))
        }
        Target::Value(value) => (variant::type_of(value), Some(0)),
    };
    let key = class.map(|class| (ty, class, names::identity(name)));
    let known = key.and_then(|key| SIGNATURES.read().get(&key).map(|(_, it)| it.clone()));
    let signature = known.unwrap_or_else(|| {
        let class = if let Target::Object(it) = target { it.class_name() } else { "".into() };
        let signature = Arc::new(Signature::find(ty, &class, &name.to_string()));
        SIGNATURES.write().extend(key.map(|key| (key, (name.clone(), signature.clone()))));
        signature
    });
    signature.check(arguments)?;
    match signature.role {
        Role::Frees if matches!(target, Target::Object(it) if object::is_counted(it.id())) => {
            Err(CallError::NoSuchMethod)
        }
        Role::Plain | Role::Frees => Ok(()),
        role => check_forwarded(target, role, arguments),
    }
}

/// Checks the call that an object's or a Callable's `call`, `callv` or `call_deferred` will make.
fn check_forwarded(target: Target, role: Role, arguments: &[&Variant]) -> Result<(), CallError> {
    let (object, name, rest) = match (target, arguments) {
        (Target::Value(value), rest) if let Some((id, name)) = variant::as_method(value) => {
            (Live::find(id).ok_or(CallError::NullInstance)?, name.clone(), rest)
        }
        (Target::Object(object), [name, rest @ ..]) => {
            (object, name.try_to_relaxed().unwrap_or_default(), rest)
        }
        _ => return Ok(()),
    };
    let object = Target::Object(object);
    if role == Role::Forwards {
        return check_here(object, &name, rest);
    }
    let array = rest.first().and_then(|array| variant::convert(array, VariantType::Array));
    let array = array.and_then(|array| array.try_to::<AnyArray>().ok());
    let items: Vec<Variant> = array.iter().flat_map(AnyArray::iter_shared).collect();
    let items: Vec<&Variant> = items.iter().collect();
    // An array can hold itself, so no `callv` that this one names is followed.
    if name == "callv" || name == "call" || name == "call_deferred" {
        return Ok(());
    }
    check_here(object, &name, &items)
}

impl Signature {
    /// A method that is not found takes anything, and is left to the engine.
    fn find(ty: VariantType, class: &StringName, name: &str) -> Self {
        let role = match (ty, name) {
            (VariantType::Object, "free") => Role::Frees,
            (VariantType::Object | VariantType::Callable, "call" | "call_deferred") => {
                Role::Forwards
            }
            (VariantType::Object | VariantType::Callable, "callv") => Role::ForwardsArray,
            _ => Role::Plain,
        };
        let found = match ty {
            VariantType::Object => Self::of_class(class, name),
            _ => Self::of_builtin(ty, name),
        };
        Self { role, ..found.unwrap_or_default() }
    }

    fn of_class(class: &StringName, name: &str) -> Option<Self> {
        // Listing the methods of a class and all its bases would take milliseconds.
        let classes = ClassDb::singleton();
        let base = |class: &_| Some(classes.get_parent_class(class)).filter(|it| !it.is_empty());
        let owner = std::iter::successors(Some(class.clone()), base)
            .find(|class| classes.class_has_method_ex(class, name).no_inheritance(true).done())?;
        let methods = classes.class_get_method_list_ex(&owner).no_inheritance(true).done();
        let method =
            methods.iter_shared().find(|method| method.get_or_nil("name").stringify() == name)?;
        let list = |key: &str| method.get_or_nil(key).try_to::<AnyArray>().ok();
        let param = |param: Variant| {
            let param = param.try_to::<AnyDictionary>().ok()?;
            let ty = *VariantType::ALL.get(param.get("type")?.try_to::<u32>().ok()? as usize)?;
            let class = param.get("class_name")?.stringify();
            let is_class = ty == VariantType::Object
                && ClassDb::singleton().class_exists(&StringName::from(&class));
            Some((
                ty,
                if is_class { ClassTest::new(&class.to_string()) } else { ClassTest::default() },
            ))
        };
        let params: Vec<_> = list("args")?.iter_shared().map(param).collect::<Option<_>>()?;
        let is_vararg =
            method.get("flags")?.try_to::<MethodFlags>().ok()?.is_set(MethodFlags::VARARG);
        Some(Self {
            fewest: params.len().saturating_sub(list("default_args")?.len()),
            most: (!is_vararg).then_some(params.len()),
            params,
            role: Role::Plain,
        })
    }

    fn of_builtin(ty: VariantType, name: &str) -> Option<Self> {
        let params = &Api::running().builtin(ty).method(name)?.params;
        Some(Self {
            fewest: params.iter().filter(|param| param.default.is_none()).count(),
            // A newer engine may have added parameters with defaults.
            most: None,
            params: params
                .iter()
                .map(|param| (param.ty.variant_type(), ClassTest::default()))
                .collect(),
            role: Role::Plain,
        })
    }

    fn check(&self, arguments: &[&Variant]) -> Result<(), CallError> {
        if arguments.len() < self.fewest {
            return Err(CallError::TooFew { expected: self.fewest });
        }
        if let Some(most) = self.most.filter(|&most| arguments.len() > most) {
            return Err(CallError::TooMany { expected: most });
        }
        for (index, (&(expected, ref class), argument)) in
            self.params.iter().zip(arguments).enumerate()
        {
            let fits = expected == VariantType::Nil
                || variant::can_convert(variant::type_of(argument), expected)
                    && Live::in_variant(argument).is_none_or(|object| class.passes(object));
            if !fits {
                return Err(CallError::WrongArgument { index, expected });
            }
        }
        Ok(())
    }
}
