//! An engine type, with what has been worked out once about its registers and its checks.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use godot::classes::Script;
use godot::prelude::Variant;
use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use turmeric_bytecode::Kind;
use turmeric_engine_api::{Constant, Element, EngineType, ObjectType, ScriptRef, VariantType};
use turmeric_godot_ffi::classes::Membership;
use turmeric_godot_ffi::containers::{self, Typing};
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{known, variant};

use super::flat;
use crate::crossing::parcel;
use crate::fault::Fault;
use crate::heap::Kept;
use crate::named::{Key, Named};
use crate::process;

/// How a type lies in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Void,
    /// A `bool`, `int`, `float` or `RID`.
    Word(VariantType),
    /// One register for each 32-bit component.
    Flat(VariantType),
    Text,
    Object,
    Boxed(VariantType),
    Variant,
    Instance,
    /// A value that the engine never sees.
    Runtime,
}

pub struct Shape {
    pub ty: EngineType,
    pub form: Form,
    /// The number of registers.
    pub width: usize,
    /// Whether the last register is a reference. No other ever is.
    pub has_reference: bool,
    pub has_integer_components: bool,
    class: OnceLock<Box<Membership>>,
    element: OnceLock<&'static Self>,
    /// An empty container of this type, to compare others with.
    pattern: Kept,
    /// A pattern would keep its elements' script loaded, so an array of those remembers only its id.
    /// An object's type remembers that of its own script.
    known_script: AtomicU64,
    /// What the keys and the elements of a typed container are typed as.
    typings: Option<[ElementTyping; 2]>,
}

impl Shape {
    pub fn of(ty: EngineType) -> &'static Self {
        static SHAPES: LazyLock<Mutex<FxHashMap<EngineType, &'static Shape>>> =
            LazyLock::new(Mutex::default);
        SHAPES.lock().entry(ty).or_insert_with(|| Box::leak(Box::new(Self::new(ty))))
    }

    fn new(ty: EngineType) -> Self {
        use VariantType::{Bool, Float, Int, Rid};
        let form = match (ty, ty.variant_type()) {
            (EngineType::Void, _) => Form::Void,
            (EngineType::Variant | EngineType::Parcel, _) => Form::Variant,
            (EngineType::Instance, _) => Form::Instance,
            (_, VariantType::Nil) => Form::Runtime,
            (_, VariantType::Object) => Form::Object,
            (_, VariantType::String) => Form::Text,
            (_, word @ (Bool | Int | Float | Rid)) => Form::Word(word),
            (_, flat) if flat.is_flat() => Form::Flat(flat),
            (_, boxed) => Form::Boxed(boxed),
        };
        let kinds = ty.kinds();
        Self {
            ty,
            form,
            width: kinds.len(),
            has_reference: kinds.last() == Some(&Kind::Ref),
            has_integer_components: kinds.first() == Some(&Kind::Int),
            class: OnceLock::new(),
            element: OnceLock::new(),
            pattern: Kept::default(),
            known_script: AtomicU64::new(0),
            typings: ty.typed_elements().map(|elements| elements.map(ElementTyping::new)),
        }
    }

    /// That of a typed array's elements.
    #[inline]
    pub fn element(&self) -> Option<&'static Self> {
        let EngineType::TypedArray(element) = self.ty else { return None };
        Some(self.element.get_or_init(|| Self::of(element.into())))
    }

    pub fn is_typed_container(&self) -> bool {
        matches!(self.ty, EngineType::TypedArray(_) | EngineType::TypedDictionary(..))
    }

    /// What a variable of this type holds at first. A container is a new one each time.
    pub fn zero(&self) -> Variant {
        match (self.ty, &self.typings) {
            (EngineType::TypedArray(_), Some([element, _])) => {
                containers::typed_array(&element.get())
            }
            (_, Some([key, value])) => containers::typed_dictionary(&key.get(), &value.get()),
            (EngineType::Builtin(ty), _) if ty.is_flat() => match Constant::zero(self.ty) {
                Constant::Flat(_, numbers) => flat::from_numbers(ty, &numbers),
                _ => variant::empty(ty),
            },
            (EngineType::Builtin(builtin), _) => variant::empty(builtin),
            _ => variant::nil(),
        }
    }

    /// Whether an object is of this type.
    #[inline]
    pub fn admits(&self, object: Live) -> bool {
        let EngineType::Object(ObjectType { class, script }) = &self.ty else { return false };
        self.membership(class).passes(object, object.id())
            && script.as_ref().is_none_or(|script| self.is_run_by(object, script))
    }

    pub fn membership(&self, class: &str) -> &Membership {
        self.class.get_or_init(|| Box::new(Membership::new(class)))
    }

    fn is_run_by(&self, object: Live, script: &ScriptRef) -> bool {
        if let Some(class) = script.id
            && let Some(answer) = (process::hooks().is_of_class)(object, class)
        {
            return answer;
        }
        let own = object.script();
        let id = variant::word(&own);
        if id == 0 || !is_script(script) || id == self.known_script.load(Ordering::Relaxed) {
            return id != 0 || !is_script(script);
        }
        let mut lineage =
            std::iter::successors(own.try_to::<Gd<Script>>().ok(), |it| it.get_base_script());
        let found = lineage.position(|it| it.get_path() == script.path.as_str());
        // A reload may change what a script extends, but not what it is.
        if found == Some(0) {
            self.known_script.store(id, Ordering::Relaxed);
        }
        found.is_some()
    }

    /// The class of the Turmeric script that objects of this type run.
    #[inline(always)]
    pub fn script_class(&self) -> Option<u32> {
        let EngineType::Object(object) = &self.ty else { return None };
        Some(object.script.as_ref()?.id?.0)
    }

    #[inline(always)]
    fn is_known_to_admit(&self, value: &Variant) -> bool {
        variant::has_type(value, VariantType::Object)
            && self
                .script_class()
                .and_then(|it| known::instance(variant::word(value), it))
                .is_some()
    }

    /// GDScript's `is`.
    #[inline]
    pub fn is_type_of(&self, value: &Variant) -> bool {
        match self.form {
            Form::Variant => true,
            Form::Object => {
                self.is_known_to_admit(value)
                    || Live::in_variant(value).is_some_and(|it| self.admits(it))
            }
            _ if self.is_typed_container() => self.is_typed_alike(value),
            _ => variant::has_type(value, self.ty.variant_type()),
        }
    }

    fn is_typed_alike(&self, value: &Variant) -> bool {
        let has_script =
            |element| matches!(element, Element::Object(ObjectType { script: Some(_), .. }));
        match self.ty {
            _ if !variant::has_type(value, self.ty.variant_type()) => false,
            EngineType::TypedArray(element) if has_script(element) => {
                let script = containers::element_script(value);
                if script != 0 && script == self.known_script.load(Ordering::Relaxed) {
                    return true;
                }
                let is_alike = containers::same_typed(value, &self.zero());
                if is_alike {
                    self.known_script.store(script, Ordering::Relaxed);
                }
                is_alike
            }
            EngineType::TypedDictionary(key, entry) if has_script(key) || has_script(entry) => {
                containers::same_typed(value, &self.zero())
            }
            _ => containers::same_typed(value, self.pattern.get_or_make(|| self.zero())),
        }
    }

    /// Whether a box that holds the value can stand for a value of this type as it is.
    pub fn can_share(&self, value: &Variant) -> bool {
        matches!(self.form, Form::Boxed(_) | Form::Object | Form::Variant) && self.is_type_of(value)
    }

    /// Whether a value is of this type, as far as a glance can tell.
    #[inline(always)]
    pub fn plainly_fits(&self, value: &Variant) -> bool {
        match (self.form, variant::type_of(value)) {
            (Form::Variant, _) | (Form::Text, VariantType::String) => true,
            (Form::Word(wanted) | Form::Flat(wanted), ty) => wanted == ty,
            (Form::Boxed(wanted), ty) => wanted == ty && self.typings.is_none(),
            (Form::Object, _) => self.is_known_to_admit(value),
            _ => false,
        }
    }

    /// Gives the value converted to this type, or `None` if it needs no converting.
    #[inline]
    pub fn fit(&self, value: &Variant) -> Result<Option<Variant>, Mismatch> {
        match (self.form, variant::type_of(value)) {
            // A freed object passes, so that scripts can ask whether it is valid. Any other use fails.
            (Form::Object, VariantType::Nil | VariantType::Object) => Live::in_variant(value)
                .is_none_or(|object| self.admits(object))
                .then_some(None)
                .ok_or(Mismatch),
            (Form::Object, _) => Err(Mismatch),
            _ if self.is_type_of(value) => Ok(None),
            _ if self.is_typed_container() => self.copy_container(value).map(Some),
            _ => variant::convert(value, self.ty.variant_type()).map(Some).ok_or(Mismatch),
        }
    }

    fn copy_container(&self, source: &Variant) -> Result<Variant, Mismatch> {
        let fitted = |element: Element, value: Variant| {
            Ok::<_, Mismatch>(Self::of(element.into()).fit(&value)?.unwrap_or(value))
        };
        let source = variant::convert(source, self.ty.variant_type()).ok_or(Mismatch)?;
        let (mut copy, mut fits) = (self.zero(), true);
        variant::iterate(&source, |item| {
            fits = match self.ty {
                EngineType::TypedDictionary(key, value) => {
                    let entry = variant::get_keyed(&source, &item)
                        .ok_or(Mismatch)
                        .and_then(|entry| fitted(value, entry));
                    matches!((fitted(key, item), entry), (Ok(key), Ok(entry)) if variant::set_keyed(&mut copy, &key, &entry))
                }
                EngineType::TypedArray(element) => {
                    fitted(element, item).is_ok_and(|item| containers::push(&copy, &item))
                }
                _ => false,
            };
            fits
        });
        if fits { Ok(copy) } else { Err(Mismatch) }
    }

    #[cold]
    pub fn mismatch(&self, value: &Variant) -> Fault {
        let is_same_sort =
            self.is_typed_container() && variant::has_type(value, self.ty.variant_type());
        let detail = if is_same_sort { " with an element of another type" } else { "" };
        Fault::new(format!("expected {}, but the value is {}{detail}", self.ty, describe(value)))
    }
}

struct ElementTyping {
    element: Element,
    class: Kept,
    script: Option<(ScriptRef, Arc<Named>)>,
}

impl ElementTyping {
    fn new(element: Element) -> Self {
        let script = if let Element::Object(object) = element { object.script } else { None };
        let script = script.filter(is_script).map(|it| (it, Named::of(Key::Script(it))));
        Self { element, class: Kept::default(), script }
    }

    fn get(&self) -> Typing {
        let class = match self.element {
            Element::Object(object) => {
                self.class.get_or_make(|| StringName::from(object.class.as_str()).to_variant()).to()
            }
            _ => StringName::default(),
        };
        let script = self.script.as_ref().and_then(|(script, named)| named.get_script(script).ok());
        let ty = EngineType::from(self.element).variant_type();
        Typing { ty, class, script: script.unwrap_or_else(variant::nil) }
    }
}

/// An autoload that is a scene is typed by its path too, which says nothing of its root's script.
fn is_script(script: &ScriptRef) -> bool {
    !script.path.ends_with("scn")
}

/// The type of a value, as an error message names it.
#[cold]
pub fn describe(value: &Variant) -> String {
    let value = &parcel::open_or_keep(value);
    match (variant::type_of(value), Live::in_variant(value)) {
        (_, Some(object)) if object.class_name() == "EncodedObjectAsID" => {
            "only an object's id (EncodedObjectAsID), since the engine sends and stores no objects; \
             send the value with Turmeric's `rpc` or as `(to-data ...)`, or hold a resource's path"
                .to_owned()
        }
        (_, Some(object)) => {
            match object.script().try_to::<Gd<Script>>().ok().map(|script| script.get_path()).filter(|path| !path.is_empty())
            {
                Some(path) => format!("{} ({})", object.class_name(), path.get_file()),
                None => object.class_name().to_string(),
            }
        }
        (VariantType::Object, None) if variant::word(value) != 0 => "a freed object".to_owned(),
        (VariantType::Object | VariantType::Nil, None) => "null".to_owned(),
        (ty, None) => ty.name().to_owned(),
    }
}

/// A value is not of the type that was wanted.
#[derive(Debug)]
pub struct Mismatch;
