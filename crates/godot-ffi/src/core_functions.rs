//! The engine's functions that this crate calls itself, looked up once. They own nothing.

use std::sync::{LazyLock, OnceLock};

use godot::classes::{ClassDb, Engine, Os};
use godot::obj::Singleton;
use godot::sys;
use turmeric_engine_api::VariantType;

use crate::binds::{ArrayAccess, BuiltinMethod, Constructor, MethodBind};
use crate::interface;

type SetScriptInstance =
    unsafe extern "C" fn(sys::GDExtensionObjectPtr, sys::GDExtensionScriptInstancePtr);

pub struct CoreFunctions {
    pub is_debug_build: bool,
    /// Whether a container's count of references lies where [`crate::sharing`] reads it, once tried.
    pub can_read_counts: OnceLock<bool>,
    /// By the type's number.
    pub types: [TypeFunctions; VariantType::ALL.len()],
    pub array: ArrayAccess,
    pub array_is_same_typed: BuiltinMethod,
    pub array_typed_script: BuiltinMethod,
    pub dictionary_is_same_typed: BuiltinMethod,
    pub signal_connect: BuiltinMethod,
    pub array_resize: BuiltinMethod,
    pub array_assign: BuiltinMethod,
    pub dictionary_get: BuiltinMethod,
    pub dictionary_keys: BuiltinMethod,
    pub instantiate: (MethodBind, Identity),
    pub process_frames: (MethodBind, Identity),
    pub is_ancestor_of: MethodBind,
    pub get_script: MethodBind,
    pub is_class: MethodBind,
    pub set_script: MethodBind,
    pub reference: MethodBind,
    pub unreference: MethodBind,
    pub resource_path: MethodBind,
    pub instance_is_script: bool,
    /// Godot 4.4 lacks it.
    pub set_script_instance: Option<SetScriptInstance>,
}

/// `Nil` has none.
#[derive(Default)]
pub struct TypeFunctions {
    pub copy_in: sys::GDExtensionVariantFromTypeConstructorFunc,
    pub empty: Option<Constructor>,
    pub value_pointer: sys::GDExtensionVariantGetInternalPtrFunc,
}

#[inline(always)]
pub fn functions() -> &'static CoreFunctions {
    static FUNCTIONS: LazyLock<CoreFunctions> = LazyLock::new(CoreFunctions::look_up);
    &FUNCTIONS
}

impl CoreFunctions {
    /// Nothing that this calls may ask for [`functions`].
    fn look_up() -> Self {
        let of_type = |index: usize| match VariantType::ALL[index] {
            VariantType::Nil => TypeFunctions::default(),
            // SAFETY: both take any type but `Nil`.
            ty => unsafe {
                TypeFunctions {
                    copy_in: (interface().get_variant_from_type_constructor)(ty as _),
                    empty: Constructor::find(ty, 0),
                    value_pointer: (interface().variant_get_ptr_internal_getter)(ty as _),
                }
            },
        };
        // SAFETY: this is the function's signature in every version that has it.
        let set_script_instance = || unsafe {
            std::mem::transmute::<_, Option<SetScriptInstance>>(sys::get_ffi_ptr_by_cstr(
                b"object_set_script_instance\0",
            ))
        };
        Self {
            is_debug_build: Os::singleton().is_debug_build(),
            can_read_counts: OnceLock::new(),
            types: std::array::from_fn(of_type),
            array: ArrayAccess::of(VariantType::Array).expect("it is an array"),
            array_is_same_typed: BuiltinMethod::named(VariantType::Array, "is_same_typed"),
            array_typed_script: BuiltinMethod::named(VariantType::Array, "get_typed_script"),
            dictionary_is_same_typed: BuiltinMethod::named(
                VariantType::Dictionary,
                "is_same_typed",
            ),
            signal_connect: BuiltinMethod::named(VariantType::Signal, "connect"),
            array_resize: BuiltinMethod::named(VariantType::Array, "resize"),
            array_assign: BuiltinMethod::named(VariantType::Array, "assign"),
            dictionary_get: BuiltinMethod::named(VariantType::Dictionary, "get"),
            dictionary_keys: BuiltinMethod::named(VariantType::Dictionary, "keys"),
            instantiate: (
                MethodBind::named("ClassDB", "instantiate"),
                Identity(ClassDb::singleton().obj_sys()),
            ),
            process_frames: (
                MethodBind::named("Engine", "get_process_frames"),
                Identity(Engine::singleton().obj_sys()),
            ),
            is_ancestor_of: MethodBind::named("Node", "is_ancestor_of"),
            get_script: MethodBind::named("Object", "get_script"),
            is_class: MethodBind::named("Object", "is_class"),
            set_script: MethodBind::named("Object", "set_script"),
            reference: MethodBind::named("RefCounted", "reference"),
            unreference: MethodBind::named("RefCounted", "unreference"),
            resource_path: MethodBind::named("Resource", "get_path"),
            instance_is_script: godot::init::GdextBuild::since_api("4.6"),
            set_script_instance: godot::init::GdextBuild::since_api("4.5")
                .then(set_script_instance)
                .flatten(),
        }
    }
}

/// A singleton that lasts as long as the engine.
pub struct Identity(pub sys::GDExtensionObjectPtr);

// SAFETY: the methods that are called on these may be called on any thread.
unsafe impl Send for Identity {}
// SAFETY: as above.
unsafe impl Sync for Identity {}
