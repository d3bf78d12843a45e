//! The table, called as the engine would call it. Nothing here needs an engine.

use std::any::TypeId;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use godot::prelude::{StringName, Variant};
use godot::sys;
use parking_lot::Mutex;
use turmeric_engine_api::VariantType;

use super::block::{Block, Header};
use super::script_instance::ScriptInstance;
use super::table;
use crate::borrows::Caller;
use crate::error::CallError;
use crate::info::{MethodInfo, PropertyInfo};
use crate::object::Live;
use crate::variant::{self, Held};

/// Logs what it hears of, and panics wherever it has no answer.
#[derive(Default)]
struct Probe {
    listens: AtomicBool,
    log: Mutex<Vec<String>>,
}

impl ScriptInstance for Probe {
    const IS_PLACEHOLDER: bool = false;

    fn call(
        &self,
        _: &Caller,
        _: &StringName,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError> {
        let [first, second] = arguments else { return Err(CallError::TooFew { expected: 2 }) };
        variant::assign_word(
            result,
            VariantType::Int,
            variant::word(first) / variant::word(second),
        );
        Ok(())
    }

    fn notify(&self, what: i32, _: bool) {
        self.log.lock().push(what.to_string());
    }

    fn before_deletion(&self) {
        self.log.lock().push("deletion".to_owned());
    }

    fn before_destructors(&self) {
        self.log.lock().push("destructors".to_owned());
    }

    fn has_method(&self, _: &StringName) -> bool {
        panic!()
    }

    fn methods(&self) -> Vec<MethodInfo> {
        panic!()
    }

    fn get(&self, _: &Caller, _: &StringName) -> Option<Held<'static>> {
        panic!()
    }

    fn set(&self, _: &Caller, _: &StringName, _: &Variant) -> bool {
        panic!()
    }

    fn property_type(&self, _: &StringName) -> Option<VariantType> {
        panic!()
    }

    fn properties(&self) -> Vec<PropertyInfo> {
        panic!()
    }

    fn can_revert(&self, _: &StringName) -> bool {
        panic!()
    }

    fn revert_value(&self, _: &StringName) -> Option<Variant> {
        panic!()
    }

    fn detach(&self) {
        panic!()
    }
}

/// Runs a test on a new probe, with the pointer that the engine would hold.
fn with_probe(test: impl FnOnce(&Probe, sys::GDExtensionScriptInstanceDataPtr)) {
    let header = Header {
        ty: TypeId::of::<Probe>(),
        // SAFETY: no test asks for the owner.
        owner: unsafe { Live::from_pointer(ptr::dangling_mut()) }.unwrap(),
        script: None,
        handle: AtomicPtr::new(ptr::dangling_mut()),
        listens: None,
    };
    let mut block = Block { header, instance: Probe::default() };
    block.header.listens = Some(NonNull::from(&block.instance.listens));
    test(&block.instance, ptr::from_ref(&block).cast_mut().cast());
}

/// The empty name is a null pointer.
fn name() -> sys::GDExtensionConstStringNamePtr {
    ptr::from_ref(&0usize).cast()
}

/// Dropping it would call the engine.
fn integer(number: u64) -> ManuallyDrop<Variant> {
    ManuallyDrop::new(variant::from_word(VariantType::Int, number))
}

#[test]
fn a_call_gives_a_result_or_a_refusal_and_null_after_a_panic() {
    with_probe(|_, data| {
        let call = |numbers: &[u64]| {
            let arguments: Vec<_> = numbers.iter().copied().map(integer).collect();
            let pointers: Vec<_> = arguments.iter().map(|it| variant::pointer(it)).collect();
            // The engine passes null for no arguments, and leaves the error unset.
            let start = if numbers.is_empty() { ptr::null() } else { pointers.as_ptr() };
            let mut error = sys::GDExtensionCallError { error: 77, argument: 77, expected: 77 };
            let mut result = ManuallyDrop::new(variant::nil());
            let (call, count) = (table::of::<Probe>().call_func.unwrap(), numbers.len() as _);
            // SAFETY: these are the pointers of a call.
            unsafe { call(data, name(), start, count, (&raw mut result).cast(), &mut error) };
            (variant::type_of(&result), variant::word(&result), CallError::from_engine(&error))
        };
        assert_eq!(call(&[12, 4]), (VariantType::Int, 3, None));
        assert_eq!(call(&[]), (VariantType::Nil, 0, Some(CallError::TooFew { expected: 2 })));
        assert_eq!(call(&[12, 0]), (VariantType::Nil, 0, None));
    });
}

#[test]
fn a_panic_counts_as_no_answer() {
    let (table, mut value) = (table::of::<Probe>(), integer(5));
    let (place, mut is_valid, mut count) = ((&raw mut value).cast(), 1, 77);
    // SAFETY: each pointer is to a live value of the type that the engine passes.
    with_probe(|_, data| unsafe {
        assert_eq!(table.has_method_func.unwrap()(data, name()), 0);
        assert_eq!(table.get_func.unwrap()(data, name(), place), 0);
        assert_eq!(table.set_func.unwrap()(data, name(), place), 0);
        assert_eq!(table.property_can_revert_func.unwrap()(data, name()), 0);
        assert_eq!(table.property_get_revert_func.unwrap()(data, name(), place), 0);
        table.get_property_type_func.unwrap()(data, name(), &mut is_valid);
        assert_eq!(is_valid, 0);

        let properties = table.get_property_list_func.unwrap()(data, &mut count);
        assert_eq!(std::mem::replace(&mut count, 77), 0);
        table.free_property_list_func.unwrap()(data, properties, 0);
        let methods = table.get_method_list_func.unwrap()(data, &mut count);
        assert_eq!(count, 0);
        table.free_method_list_func.unwrap()(data, methods, 0);
    });
    assert_eq!(variant::word(&value), 5);
}

#[test]
fn every_instance_hears_of_its_end_and_only_a_listener_of_the_rest() {
    with_probe(|probe, data| {
        let heard = || {
            for (what, is_reversed) in [(17, 0), (11, 1), (1, 1), (3, 1)] {
                // SAFETY: the pointer is to a probe's block.
                unsafe { table::of::<Probe>().notification_func.unwrap()(data, what, is_reversed) };
            }
            std::mem::take(&mut *probe.log.lock())
        };
        assert_eq!(heard(), ["deletion", "destructors"]);
        probe.listens.store(true, Ordering::Relaxed);
        assert_eq!(heard(), ["17", "11", "deletion", "1", "destructors"]);
    });
}
