//! The engine's methods and functions as pointers. A call through one checks nothing.

use std::ffi::c_void;
use std::ptr;

use godot::classes::ClassDb;
use godot::obj::Singleton;
use godot::prelude::StringName;
use godot::sys;
use turmeric_engine_api::{Api, Operator, VariantType, api};

use crate::{interface, method_calls, names};

/// The arguments of a pointer call.
pub type Pointers = *const *const c_void;

/// A method of an engine class.
pub struct MethodBind(pub(crate) sys::GDExtensionMethodBindPtr);

// SAFETY: the engine never changes a method once it is registered.
unsafe impl Send for MethodBind {}
// SAFETY: as above.
unsafe impl Sync for MethodBind {}

impl MethodBind {
    /// `None` if this build of the engine lacks the method, as a game lacks the editor's.
    pub fn find(class: &str, name: &str, hash: u32) -> Option<Self> {
        let (class, name) = (StringName::from(class), StringName::from(name));
        if !ClassDb::singleton().class_exists(&class) {
            return None;
        }
        // SAFETY: the engine gives null for a method that it does not have.
        let bind = unsafe {
            (method_calls().find)(names::pointer(&class), names::pointer(&name), hash.into())
        };
        (!bind.is_null()).then_some(Self(bind))
    }

    /// For generated code: the function behind [`Self::call_exact`], whose first argument is a bind.
    pub fn caller() -> usize {
        method_calls().call_exact as usize
    }

    pub fn address(&self) -> usize {
        self.0.expose_provenance()
    }

    /// A method that every build has.
    pub(crate) fn named(class: &str, name: &str) -> Self {
        let method = Api::of(api::OLDEST).class(class).and_then(|class| class.method(name));
        method
            .and_then(|method| Self::find(class, name, method.hash))
            .expect("the engine has its core methods")
    }

    /// # Safety
    /// The object must be of the method's class, or null for a static method, and the arguments and
    /// the result must have exactly the method's types.
    #[inline(always)]
    pub unsafe fn call_exact(
        &self,
        object: sys::GDExtensionObjectPtr,
        arguments: Pointers,
        result: *mut c_void,
    ) {
        // SAFETY: passed on to the caller.
        unsafe { (method_calls().call_exact)(self.0, object, arguments.cast(), result.cast()) }
    }
}

/// A method of a builtin type.
#[derive(Clone, Copy)]
pub struct BuiltinMethod(sys::BuiltinMethodBind);

impl BuiltinMethod {
    /// For generated code.
    pub fn address(self) -> usize {
        self.0 as usize
    }

    pub fn find(owner: VariantType, name: &str, hash: u32) -> Option<Self> {
        let name = StringName::from(name);
        // SAFETY: the engine gives null for a method that it does not have.
        unsafe {
            (interface().variant_get_ptr_builtin_method)(
                owner as _,
                names::pointer(&name),
                hash.into(),
            )
        }
        .map(Self)
    }

    /// A method that every build has.
    pub(crate) fn named(owner: VariantType, name: &str) -> Self {
        let method = Api::of(api::OLDEST).builtin(owner).method(name);
        method
            .and_then(|method| Self::find(owner, name, method.hash))
            .expect("the engine has its core methods")
    }

    /// # Safety
    /// The value, the arguments and the result must have exactly the method's types.
    #[inline(always)]
    pub unsafe fn call_exact(
        self,
        value: *mut c_void,
        arguments: Pointers,
        count: usize,
        result: *mut c_void,
    ) {
        // SAFETY: passed on to the caller.
        unsafe { (self.0)(value.cast(), arguments.cast(), result.cast(), count as i32) }
    }

    /// # Safety
    /// As for [`Self::call_exact`], on a method with one argument and a `bool` result.
    #[inline(always)]
    pub(crate) unsafe fn ask(self, value: *mut c_void, argument: *const c_void) -> bool {
        let mut answer = 0u8;
        // SAFETY: passed on to the caller.
        unsafe { self.call_exact(value, &argument, 1, ptr::from_mut(&mut answer).cast()) };
        answer != 0
    }
}

/// A global function, such as `print` or `lerp`.
#[derive(Clone, Copy)]
pub struct Utility(
    unsafe extern "C" fn(sys::GDExtensionTypePtr, *const sys::GDExtensionConstTypePtr, i32),
);

impl Utility {
    /// For generated code.
    pub fn address(self) -> usize {
        self.0 as usize
    }

    pub fn find(name: &str, hash: u32) -> Option<Self> {
        let find = interface().variant_get_ptr_utility_function;
        // SAFETY: the engine gives null for a function that it does not have.
        unsafe { find(names::pointer(&name.into()), hash.into()) }.map(Self)
    }

    /// # Safety
    /// The arguments and the result must have exactly the function's types.
    #[inline(always)]
    pub unsafe fn call_exact(self, arguments: Pointers, count: usize, result: *mut c_void) {
        // SAFETY: passed on to the caller.
        unsafe { (self.0)(result.cast(), arguments.cast(), count as i32) }
    }
}

/// One constructor of a builtin type.
#[derive(Clone, Copy)]
pub struct Constructor {
    pub(crate) ty: VariantType,
    pub(crate) construct: unsafe extern "C" fn(
        sys::GDExtensionUninitializedTypePtr,
        *const sys::GDExtensionConstTypePtr,
    ),
    pub(crate) destroy: sys::GDExtensionPtrDestructor,
}

impl Constructor {
    /// For generated code.
    pub fn address(self) -> usize {
        self.construct as usize
    }

    pub fn find(ty: VariantType, index: u32) -> Option<Self> {
        // SAFETY: the engine gives null for a constructor that it does not have, and for a destructor
        // that is not needed.
        unsafe {
            Some(Self {
                ty,
                construct: (interface().variant_get_ptr_constructor)(ty as _, index as i32)?,
                destroy: (interface().variant_get_ptr_destructor)(ty as _),
            })
        }
    }
}

/// An operator on two given types, neither of which is `Nil`.
#[derive(Clone, Copy)]
pub struct Evaluator(
    unsafe extern "C" fn(
        sys::GDExtensionConstTypePtr,
        sys::GDExtensionConstTypePtr,
        sys::GDExtensionTypePtr,
    ),
);

impl Evaluator {
    /// For generated code.
    pub fn address(self) -> usize {
        self.0 as usize
    }

    pub fn find(operator: Operator, left: VariantType, right: VariantType) -> Option<Self> {
        let find = interface().variant_get_ptr_operator_evaluator;
        // SAFETY: the engine gives null for an operator that it does not have.
        unsafe { find(operator as _, left as _, right as _) }.map(Self)
    }

    /// # Safety
    /// The two operands and the result must have exactly the operator's types.
    #[inline(always)]
    pub unsafe fn call_exact(self, operands: Pointers, result: *mut c_void) {
        // SAFETY: passed on to the caller.
        unsafe { (self.0)(operands.read().cast(), operands.add(1).read().cast(), result.cast()) }
    }
}

type ReadElement = unsafe extern "C" fn(*const c_void, i64) -> *const c_void;
type WriteElement = unsafe extern "C" fn(*mut c_void, i64) -> *mut c_void;

/// The engine's functions for one type of array. Each takes a pointer to the array itself.
pub struct ArrayAccess {
    read: ReadElement,
    write: WriteElement,
    size: BuiltinMethod,
    push: BuiltinMethod,
}

impl ArrayAccess {
    pub fn of(ty: VariantType) -> Option<Self> {
        macro_rules! indexers {
            ($($ty:ident: $read:ident $write:ident,)*) => {
                match ty {
                    // SAFETY: the signatures differ only in what their pointers point to.
                    $(VariantType::$ty => unsafe {(
                        std::mem::transmute::<*const (), ReadElement>(interface().$read as *const ()),
                        std::mem::transmute::<*const (), WriteElement>(interface().$write as *const ()),
                    )},)*
                    _ => return None,
                }
            };
        }
        let (read, write) = indexers! {
            Array: array_operator_index_const array_operator_index,
            PackedByteArray: packed_byte_array_operator_index_const packed_byte_array_operator_index,
            PackedInt32Array: packed_int32_array_operator_index_const packed_int32_array_operator_index,
            PackedInt64Array: packed_int64_array_operator_index_const packed_int64_array_operator_index,
            PackedFloat32Array: packed_float32_array_operator_index_const packed_float32_array_operator_index,
            PackedFloat64Array: packed_float64_array_operator_index_const packed_float64_array_operator_index,
            PackedStringArray: packed_string_array_operator_index_const packed_string_array_operator_index,
            PackedVector2Array: packed_vector2_array_operator_index_const packed_vector2_array_operator_index,
            PackedVector3Array: packed_vector3_array_operator_index_const packed_vector3_array_operator_index,
            PackedVector4Array: packed_vector4_array_operator_index_const packed_vector4_array_operator_index,
            PackedColorArray: packed_color_array_operator_index_const packed_color_array_operator_index,
        };
        Some(Self {
            read,
            write,
            size: BuiltinMethod::named(ty, "size"),
            push: BuiltinMethod::named(ty, "push_back"),
        })
    }

    /// # Safety
    /// `array` must point to an array of this type.
    #[inline(always)]
    pub unsafe fn length(&self, array: *mut c_void) -> i64 {
        let mut length = 0i64;
        // SAFETY: `size` takes nothing and gives an integer.
        unsafe { self.size.call_exact(array, ptr::null(), 0, ptr::from_mut(&mut length).cast()) };
        length
    }

    /// An element, counted from the end if the index is negative, or null if there is none.
    ///
    /// # Safety
    /// As for [`Self::length`].
    #[inline(always)]
    pub unsafe fn element(&self, array: *mut c_void, index: i64) -> *const c_void {
        // SAFETY: the engine checks the index.
        unsafe { (self.read)(array, if index < 0 { index + self.length(array) } else { index }) }
    }

    /// As [`Self::element`], once a packed array has stopped sharing its storage.
    ///
    /// # Safety
    /// As for [`Self::length`].
    #[inline(always)]
    pub unsafe fn element_to_write(&self, array: *mut c_void, index: i64) -> *mut c_void {
        // SAFETY: the engine checks the index.
        unsafe { (self.write)(array, if index < 0 { index + self.length(array) } else { index }) }
    }

    /// # Safety
    /// As for [`Self::length`], and `element` must be as a pointer call takes one.
    #[inline(always)]
    pub unsafe fn push(&self, array: *mut c_void, element: *const c_void) {
        // SAFETY: `push_back` takes one element, and gives a `bool` or nothing.
        unsafe { self.push.ask(array, element) };
    }
}
