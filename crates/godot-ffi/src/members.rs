//! What one name means on each class and builtin type that it has been used on.
//!
//! The engine searches for a member at every use. Here the search is made once, and a later use with
//! arguments of exactly the right types goes straight to the method. Anything else is left to the
//! engine, so that conversions and errors stay its own.

use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::classes::ClassDb;
use godot::prelude::*;
use turmeric_engine_api::{Api, Constant, EngineType, VariantType, api};

use crate::call::{self, BuiltinMethod, CallError, MethodBind};
use crate::classes::Classified;
use crate::object::{ClassTest, Live};
use crate::sharing::Shared;
use crate::variant::{self, Held};
use crate::{interface, names};

/// The most classes that one name remembers.
const MAX_CLASSES: usize = 32;
/// More than any builtin method that is worth remembering has.
const MAX_PARAMS: usize = 6;

type Table<T, const SIZE: usize> = OnceLock<Box<[OnceLock<T>; SIZE]>>;

#[inline(always)]
fn places<T, const SIZE: usize>(table: &Table<T, SIZE>) -> &[OnceLock<T>; SIZE] {
    table.get_or_init(|| Box::new([const { OnceLock::new() }; SIZE]))
}

pub struct Meanings {
    name: StringName,
    /// The id of the last *stranger*: an object whose class lacks the name, and whose script was
    /// asked through the engine. A GDScript manager or autoload is the same object at every use.
    stranger: AtomicU64,
    classes: Table<(u16, Option<Box<OnClass>>), MAX_CLASSES>,
    values: Table<Option<Box<OnValue>>, { VariantType::ALL.len() }>,
}

impl Meanings {
    pub fn new(name: StringName) -> Self {
        Self {
            name,
            stranger: AtomicU64::new(0),
            classes: OnceLock::new(),
            values: OnceLock::new(),
        }
    }

    #[inline(always)]
    pub fn name(&self) -> &StringName {
        &self.name
    }

    /// `None` where only the engine can tell.
    #[inline(always)]
    pub fn on_object(&self, object: Classified) -> Option<&OnClass> {
        let (places, class) = (places(&self.classes), object.class());
        for step in 0..MAX_CLASSES {
            let find = || (class, OnClass::find(&object.object.class_name(), &self.name));
            let (found, meaning) =
                places[(usize::from(class) + step) % MAX_CLASSES].get_or_init(find);
            if *found == class {
                return meaning.as_deref();
            }
        }
        None
    }

    /// Remembers an object that has been left to the engine, if its class lacks the name.
    #[inline(always)]
    pub fn note_stranger(&self, object: Classified) {
        let lacks = |it: &OnClass| !it.has_method && it.getter.is_none() && it.setter.is_none();
        if self.on_object(object).is_some_and(lacks) {
            self.stranger.store(object.id(), Ordering::Relaxed);
        }
    }

    /// Whether the value is that object, and it is alive.
    #[inline(always)]
    pub fn is_stranger(&self, value: &Variant) -> bool {
        variant::has_type(value, VariantType::Object)
            && variant::word(value) == self.stranger.load(Ordering::Relaxed)
            && Live::in_variant(value).is_some()
    }

    /// Calls that object's script. `None` for any other value.
    #[inline(always)]
    pub fn call_stranger(
        &self,
        value: &Variant,
        arguments: &[&Variant],
        result: &mut Held,
    ) -> Option<Result<(), CallError>> {
        self.is_stranger(value).then_some(())?;
        // SAFETY: an object's class never changes, so no native method has the name.
        Some(unsafe { call::by_name_unchecked(value, &self.name, arguments, result) })
    }

    /// `None` if values of this one's type have no such method. It is no object.
    #[inline(always)]
    pub fn on_value(&self, value: &Variant) -> Option<&OnValue> {
        let place = &places(&self.values)[variant::type_of(value) as usize];
        place.get_or_init(|| OnValue::find(value, &self.name)).as_deref()
    }

    /// Calls the method on such a value. False leaves the call to the engine.
    #[inline(always)]
    pub fn call_on_value(
        &self,
        value: &Variant,
        arguments: &[&Variant],
        result: &mut Held,
    ) -> bool {
        self.on_value(value).is_some_and(|method| method.call(value, arguments, result).is_some())
    }
}

/// A name among the native members of a class.
pub struct OnClass {
    pub has_method: bool,
    method: Option<Method>,
    getter: Option<Accessor>,
    setter: Option<Accessor>,
}

struct Method {
    bind: MethodBind,
    params: Box<[(EngineType, ClassTest)]>,
    fewest: usize,
    has_result: bool,
}

struct Accessor {
    method: Method,
    index: Option<i64>,
    /// The property's type, if it lies in a Variant, owns nothing and has no index.
    plain: Option<VariantType>,
}

impl Method {
    /// One whose count of parameters a newer engine has changed is not the method that was described.
    fn find(method: &api::Method) -> Option<Self> {
        let classes = ClassDb::singleton();
        let is_as_described = !method.is_vararg
            && !method.is_virtual
            && !method.uses_pointers
            && method.name != "callv"
            && classes.class_has_method(method.class.name, method.name)
            && classes.class_get_method_argument_count(method.class.name, method.name) as usize
                == method.params.len();
        let param = |param: &api::Param| match param.ty {
            EngineType::Object(object) => (param.ty, ClassTest::new(&object.class)),
            ty => (ty, ClassTest::default()),
        };
        is_as_described.then_some(())?;
        Some(Self {
            bind: MethodBind::find(method.class.name, method.name, method.hash)?,
            params: method.params.iter().map(param).collect(),
            fewest: method.params.iter().filter(|param| param.default.is_none()).count(),
            has_result: method.result != EngineType::Void,
        })
    }

    #[inline(always)]
    fn takes(&self, arguments: &[&Variant]) -> bool {
        use VariantType::{Float, Int, NodePath, String, StringName};
        let fits = |((wanted, class), given): (&(EngineType, ClassTest), &&Variant)| match (
            *wanted,
            variant::type_of(given),
        ) {
            (EngineType::Variant, _) => true,
            (EngineType::Object(_), _) => {
                Live::in_variant(given).is_some_and(|it| class.passes(it))
            }
            (EngineType::Builtin(wanted), ty) => {
                wanted == ty
                    || matches!((wanted, ty), (Float, Int) | (StringName | NodePath, String))
            }
            _ => false,
        };
        (self.fewest..=self.params.len()).contains(&arguments.len())
            && self.params.iter().zip(arguments).all(fits)
    }
}

impl Accessor {
    #[inline(always)]
    fn call(&self, object: Live, value: Option<&Variant>, result: &mut Held) -> bool {
        let (bind, pointer) = (&self.method.bind, object.pointer());
        match (self.plain, value) {
            (Some(ty), None) => {
                let place = variant::inline_pointer_mut(result.plain_room(ty));
                // SAFETY: this was found for the object's class, and gives a value of that type.
                unsafe { bind.call_exact(pointer, ptr::null(), place) };
            }
            (Some(ty), Some(value)) if variant::has_type(value, ty) => {
                let value = variant::inline_pointer(value).cast_const();
                // SAFETY: this was found for the object's class, takes such a value and gives nothing.
                unsafe { bind.call_exact(pointer, &value, ptr::null_mut()) };
            }
            _ => return self.call_with_variants(object, value, result),
        }
        true
    }

    #[inline(never)]
    fn call_with_variants(&self, object: Live, value: Option<&Variant>, result: &mut Held) -> bool {
        let index = Held::word(VariantType::Int, self.index.unwrap_or(0) as u64);
        let both = [&*index, value.unwrap_or(&index)];
        let arguments = &both[usize::from(self.index.is_none())..1 + usize::from(value.is_some())];
        // SAFETY: this was found for the object's class, and the arguments fit.
        self.method.takes(arguments)
            && unsafe { self.method.bind.call(object.pointer(), arguments, result) }.is_ok()
    }
}

/// A class whose members are all known. A script answers names in ways of its own, as the classes
/// of Java and of extensions may.
pub(crate) fn described(class: &StringName) -> Option<&'static api::Class> {
    Api::running().class(&class.to_string()).filter(|class| {
        !class.inherits("Script") && !["Java", "JNI"].iter().any(|it| class.name.starts_with(it))
    })
}

impl OnClass {
    #[cold]
    fn find(class: &StringName, name: &StringName) -> Option<Box<Self>> {
        let described = described(class)?;
        let (mut classes, text) = (ClassDb::singleton(), name.to_string());
        let owner = described.lineage().find(|it| it.members().properties.contains_key(&*text));
        let accessor = |actual: StringName, pick: fn(&api::Property) -> Option<&'static str>| {
            let property = owner?.property(&text)?;
            let method = owner?.method(pick(property).filter(|&name| actual == name)?)?;
            let plain = match (&method.params[..], method.result) {
                ([], EngineType::Builtin(ty)) => Some(ty),
                ([api::Param { ty: EngineType::Builtin(ty), .. }], EngineType::Void) => Some(*ty),
                _ => None,
            };
            let plain = plain.filter(|&ty| variant::is_plain(ty) && property.index.is_none());
            Some(Accessor { method: Method::find(method)?, index: property.index, plain })
        };
        Some(Box::new(Self {
            has_method: text == "free" || classes.class_has_method(class, name),
            method: described.method(&text).and_then(Method::find),
            getter: accessor(classes.class_get_property_getter(class, name), |it| it.getter),
            // In the editor, setting a property by its name also marks the object as edited.
            setter: accessor(classes.class_get_property_setter(class, name), |it| it.setter)
                .filter(|_| !godot::classes::Engine::singleton().is_editor_hint()),
        }))
    }

    /// Calls the method, or the script's of that name. `is_native` says that no script has one.
    /// `None` if the arguments need the checks of [`call::by_name`].
    #[inline(always)]
    pub fn call(
        &self,
        (target, object): (&Variant, Live),
        name: &StringName,
        arguments: &[&Variant],
        (result, is_wanted): (&mut Held, bool),
        is_native: impl FnOnce() -> bool,
    ) -> Option<Result<(), CallError>> {
        // SAFETY: the object is alive and of this class, and a native method takes these arguments.
        unsafe {
            if self.has_method {
                let method = self.method.as_ref().filter(|method| method.takes(arguments))?;
                // A newer engine's method may give something where the described one did not.
                if (method.has_result || !is_wanted) && is_native() {
                    return Some(method.bind.call(object.pointer(), arguments, result));
                }
            }
            Some(call::by_name_unchecked(target, name, arguments, result))
        }
    }

    /// Reads the native property, if `is_native` says that no script answers for the name.
    #[inline(always)]
    pub fn get(&self, object: Live, result: &mut Held, is_native: impl FnOnce() -> bool) -> bool {
        self.getter.as_ref().is_some_and(|getter| is_native() && getter.call(object, None, result))
    }

    /// Sets it likewise.
    #[inline(always)]
    pub fn set(&self, object: Live, value: &Variant, is_native: impl FnOnce() -> bool) -> bool {
        let set = |setter: &Accessor| setter.call(object, Some(value), &mut Held::nil());
        self.setter.as_ref().is_some_and(|setter| is_native() && set(setter))
    }
}

/// A method of a builtin type.
pub struct OnValue(Option<Exact>);

struct Exact {
    method: BuiltinMethod,
    params: Box<[Param]>,
    result: EngineType,
}

struct Param {
    /// `Nil` takes any.
    ty: VariantType,
    /// Its default, if that is null, a `bool` or an `int`.
    default: Option<Shared<Variant>>,
}

impl OnValue {
    #[cold]
    fn find(value: &Variant, name: &StringName) -> Option<Box<Self>> {
        // SAFETY: the engine takes any Variant.
        if unsafe {
            (interface().variant_has_method)(variant::pointer(value), names::pointer(name))
        } == 0
        {
            return None;
        }
        let ty = variant::type_of(value);
        let is_plain =
            |ty| matches!(ty, EngineType::Void | EngineType::Variant | EngineType::Builtin(_));
        let param = |param: &api::Param| {
            let default = match (&param.default, param.ty) {
                (Some(Constant::Nil), EngineType::Variant) => Some((VariantType::Nil, 0)),
                (&Some(Constant::Bool(truth)), EngineType::BOOL) => {
                    Some((VariantType::Bool, truth.into()))
                }
                (&Some(Constant::Int(number)), EngineType::INT) => {
                    Some((VariantType::Int, number as u64))
                }
                _ => None,
            };
            Param {
                ty: param.ty.variant_type(),
                default: default.map(|(ty, word)| Shared(variant::from_word(ty, word))),
            }
        };
        let method = Api::running().builtin(ty).method(&name.to_string()).filter(|method| {
            !matches!(ty, VariantType::Callable | VariantType::Signal | VariantType::Object)
                && !method.is_vararg
                && !method.is_static
                && method.params.len() <= MAX_PARAMS
                && method.params.iter().map(|param| param.ty).chain([method.result]).all(is_plain)
        });
        Some(Box::new(Self(method.and_then(|method| {
            Some(Exact {
                method: BuiltinMethod::find(ty, method.name, method.hash)?,
                params: method.params.iter().map(param).collect(),
                result: method.result,
            })
        }))))
    }

    /// `None` unless each argument has exactly its parameter's type. The value is of this type.
    #[inline]
    fn call(&self, value: &Variant, arguments: &[&Variant], result: &mut Held) -> Option<()> {
        let exact = self.0.as_ref().filter(|exact| arguments.len() <= exact.params.len())?;
        let mut pointers = [ptr::null::<c_void>(); MAX_PARAMS];
        for (index, (Param { ty, default }, pointer)) in
            exact.params.iter().zip(&mut pointers).enumerate()
        {
            let argument: &Variant = arguments.get(index).copied().or(default.as_deref())?;
            *pointer = match *ty {
                VariantType::Nil => ptr::from_ref(argument).cast(),
                ty => variant::has_type(argument, ty).then(|| variant::value_pointer(argument))?,
            };
        }
        let result = result.room();
        let place = match exact.result {
            EngineType::Builtin(ty) => {
                variant::assign(result, Held::new(variant::empty(ty)));
                if variant::is_inline(ty) {
                    variant::inline_pointer_mut(result)
                } else {
                    variant::value_pointer(result)
                }
            }
            _ => ptr::from_mut(result).cast(),
        };
        let (value, count) = (variant::value_pointer(value), exact.params.len());
        // SAFETY: the value, each argument and the result are of the method's types.
        unsafe { exact.method.call_exact(value, pointers.as_ptr(), count, place) };
        Some(())
    }
}
