//! Functions written in Rust that scripts call: their calling shape, and a typed way to write one.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::heap::Handle;
use crate::shortcut::Inline;
use crate::value::borrow_handle;
use crate::{Kind, Signature, Slot, Status, Str, Thread, Value, Vector};

/// Reads borrowed arguments and writes owned results, or gives [`Thread::fail`]'s status and writes
/// nothing. Both pointers stay valid if it calls script code. It must not unwind: see
/// [`Thread::guard`].
pub type NativeFn = unsafe extern "C" fn(
    thread: &Thread,
    data: *const (),
    args: *const Slot,
    results: *mut Slot,
) -> Status;

/// What a call site needs of a native or a host operation.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Binding {
    pub function: NativeFn,
    pub data: *const (),
}

// SAFETY: whoever makes a `Native` promises that its data can be used on any thread.
unsafe impl Send for Binding {}
// SAFETY: as above.
unsafe impl Sync for Binding {}

/// A native function or a host operation.
#[derive(Clone)]
pub struct Native {
    pub(crate) binding: Binding,
    pub(crate) signature: Signature,
    /// Its usual case, which native code does without a call.
    pub(crate) shortcut: Option<Arc<dyn Inline>>,
    /// What `binding.data` points to, unless that lives for ever.
    _data: Option<Arc<dyn Any + Send + Sync>>,
}

impl Native {
    /// From a function whose parameters are [`Argument`]s and whose result is a [`NativeResult`].
    /// A panic in it becomes a script error.
    pub fn new<Marker, F: TypedNative<Marker>>(function: F) -> Self {
        unsafe extern "C" fn call<Marker, F: TypedNative<Marker>>(
            thread: &Thread,
            data: *const (),
            args: *const Slot,
            results: *mut Slot,
        ) -> Status {
            // SAFETY: `data` is the function, and linking has checked the slots' kinds.
            thread.guard(|| unsafe { (*data.cast::<F>()).call(args, results) })
        }
        let data = Arc::new(function);
        let binding = Binding { function: call::<Marker, F>, data: Arc::as_ptr(&data).cast() };
        Self { binding, signature: F::signature(), shortcut: None, _data: Some(data) }
    }

    /// # Safety
    /// The function keeps to the signature, and `data` is valid for ever and on every thread.
    pub unsafe fn from_raw(function: NativeFn, data: *const (), signature: Signature) -> Self {
        Self { binding: Binding { function, data }, signature, shortcut: None, _data: None }
    }

    /// # Safety
    /// The shortcut is one of this function's.
    pub unsafe fn with_shortcut(self, shortcut: Option<Arc<dyn Inline>>) -> Self {
        Self { shortcut, ..self }
    }

    pub fn binding(&self) -> Binding {
        self.binding
    }

    pub fn shortcut(&self) -> Option<&dyn Inline> {
        self.shortcut.as_deref()
    }
}

/// Natives by name.
#[derive(Default)]
pub struct Natives(FxHashMap<&'static str, Native>);

impl Natives {
    /// Adds a typed function: see [`Native::new`].
    pub fn add<Marker>(&mut self, name: &'static str, function: impl TypedNative<Marker>) {
        self.insert(name, Native::new(function));
    }

    /// # Panics
    /// If the name is taken.
    pub fn insert(&mut self, name: &'static str, native: Native) {
        assert!(self.0.insert(name, native).is_none(), "two natives are named `{name}`");
    }

    pub fn get(&self, name: &str) -> Option<&Native> {
        self.0.get(name)
    }
}

/// A native's parameter: any [`Value`], or with no copying or counting, `&str` or `&` a handle.
///
/// # Safety
/// `get` reads only the slots of `Owned`.
pub unsafe trait Argument {
    type Owned: Value;
    type Borrowed<'a>;

    /// # Safety
    /// The slots hold values of `Owned`'s kinds that live for `'a`.
    unsafe fn get<'a>(slots: *const Slot) -> Result<Self::Borrowed<'a>, String>;
}

macro_rules! owned_arguments {
    ($($type:ty $(where $param:ident)?),*) => {$(
        // SAFETY: it reads what the value does.
        unsafe impl$(<$param: Send + Sync + 'static>)? Argument for $type {
            type Owned = Self;
            type Borrowed<'a> = Self;

            #[inline(always)]
            unsafe fn get<'a>(slots: *const Slot) -> Result<Self::Borrowed<'a>, String> {
                // SAFETY: the caller's promise.
                unsafe { <Self as Value>::read(slots) }
            }
        }
    )*};
}

owned_arguments! {
    i64, u64, bool, f64, f32, String, Str, Vector, crate::Symbol, crate::Ref, crate::Record,
    crate::Closure, crate::Future, crate::Instance, crate::Boxed<T> where T
}

// SAFETY: it reads the handle's one slot.
unsafe impl<T: Handle + 'static> Argument for &T {
    type Owned = T;
    type Borrowed<'a> = &'a T;

    #[inline(always)]
    unsafe fn get<'a>(slots: *const Slot) -> Result<Self::Borrowed<'a>, String> {
        // SAFETY: the caller's promise.
        unsafe { borrow_handle(slots) }
    }
}

// SAFETY: it reads the string's one slot.
unsafe impl Argument for &str {
    type Owned = Str;
    type Borrowed<'a> = &'a str;

    #[inline(always)]
    unsafe fn get<'a>(slots: *const Slot) -> Result<Self::Borrowed<'a>, String> {
        // SAFETY: the caller's promise.
        unsafe { borrow_handle(slots).map(Str::as_str) }
    }
}

/// A native's result: a [`Value`], or a `Result` of one, whose error becomes a script error.
pub trait NativeResult {
    type Value: Value;

    fn into_result(self) -> Result<Self::Value, String>;
}

impl<T: Value> NativeResult for T {
    type Value = T;

    #[inline(always)]
    fn into_result(self) -> Result<T, String> {
        Ok(self)
    }
}

impl<T: Value, E: std::fmt::Display> NativeResult for Result<T, E> {
    type Value = T;

    #[inline(always)]
    fn into_result(self) -> Result<T, String> {
        self.map_err(|error| error.to_string())
    }
}

/// A Rust function that can be a native. `Marker` only tells the implementations apart.
pub trait TypedNative<Marker>: Send + Sync + 'static {
    fn signature() -> Signature;

    /// # Safety
    /// The slots match the signature.
    unsafe fn call(&self, args: *const Slot, results: *mut Slot) -> Result<(), String>;
}

macro_rules! typed_natives {
    ($(($($param:ident)*))*) => {$(
        #[allow(non_snake_case, unused)]
        impl<Function, Out, $($param),*> TypedNative<fn($($param),*) -> Out> for Function
        where
            // The first bound lets the types be inferred, and the second is the one called.
            Function: Fn($($param),*) -> Out + for<'a> Fn($($param::Borrowed<'a>),*) -> Out,
            Function: Send + Sync + 'static,
            Out: NativeResult,
            $($param: Argument,)*
        {
            fn signature() -> Signature {
                let (mut params, mut results) = (Vec::<Kind>::new(), Vec::new());
                $($param::Owned::kinds(&mut params);)*
                Out::Value::kinds(&mut results);
                Signature { params, results }
            }

            #[inline(always)]
            unsafe fn call(&self, mut args: *const Slot, results: *mut Slot) -> Result<(), String> {
                #[allow(clippy::too_many_arguments)]
                fn apply<Out, $($param),*>(f: impl Fn($($param),*) -> Out, $($param: $param),*) -> Out {
                    f($($param),*)
                }
                // SAFETY: the caller's promise.
                unsafe {
                    $(let $param = $param::get(args)?; args = args.add($param::Owned::WIDTH);)*
                    apply::<Out, $($param::Borrowed<'_>),*>(self, $($param),*).into_result()?.write(results);
                }
                Ok(())
            }
        }
    )*};
}

typed_natives! {
    () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H)
}
