//! What a script instance has to answer.

use std::sync::atomic::AtomicBool;

use godot::prelude::{GString, StringName, Variant};
use turmeric_engine_api::VariantType;

use crate::borrows::Caller;
use crate::error::CallError;
use crate::info::{MethodInfo, PropertyInfo};
use crate::variant::Held;

/// A script on one object. The engine asks it first about every dynamic call and property of that
/// object, so a miss must be cheap. A method that panics counts as having no answer.
pub trait ScriptInstance: Send + Sync + 'static {
    /// Whether it only holds values for the editor. The engine then sends it no notification, and
    /// asks for no argument count, text or validation.
    const IS_PLACEHOLDER: bool;

    /// `result` starts as null.
    fn call(
        &self,
        caller: &Caller,
        name: &StringName,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError>;

    fn has_method(&self, name: &StringName) -> bool;

    fn argument_count(&self, _name: &StringName) -> Option<usize> {
        None
    }

    fn methods(&self) -> Vec<MethodInfo>;

    fn get(&self, caller: &Caller, name: &StringName) -> Option<Held<'static>>;

    /// False if there is no such property, or the value does not fit it.
    fn set(&self, caller: &Caller, name: &StringName, value: &Variant) -> bool;

    /// Offers a placeholder a value that neither it nor its owner's class has a property for.
    fn set_stray(&self, _name: &StringName, _value: &Variant) {}

    fn property_type(&self, name: &StringName) -> Option<VariantType>;

    /// The list has its own headings. The engine adds none.
    fn properties(&self) -> Vec<PropertyInfo>;

    /// How a property is to be shown, if the script has a say. `property` is costly to call.
    fn validate_property(&self, _property: impl FnOnce() -> PropertyInfo) -> Option<PropertyInfo> {
        None
    }

    fn can_revert(&self, name: &StringName) -> bool;

    fn revert_value(&self, name: &StringName) -> Option<Variant>;

    fn to_text(&self) -> Option<GString> {
        None
    }

    /// A flag that is set while the instance wants [`Self::notify`]. It is asked for once, since
    /// every processing node is notified on every frame and few scripts listen.
    fn listens(&self) -> Option<&AtomicBool> {
        None
    }

    fn notify(&self, _what: i32, _is_reversed: bool) {}

    /// The owner is about to be deleted, which it may still cancel. `notify` hears of it next.
    fn before_deletion(&self) {}

    /// The last that the owner hears before its destructors. Godot 4.4 and 4.5 free the instance
    /// only after most of those.
    fn before_destructors(&self) {}

    /// The engine has let go of the instance, and will ask it nothing more.
    fn detach(&self);
}
