//! The words for a call that the engine has refused.

use godot::prelude::*;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::variant;

use crate::fault::Fault;
use crate::values::describe;

/// Says why the engine refused a call.
#[cold]
pub fn refusal(
    name: &str,
    target: Option<&Variant>,
    arguments: &[&Variant],
    error: CallError,
) -> Fault {
    let is_callable = target.is_some_and(|target| variant::has_type(target, VariantType::Callable));
    let callee =
        if is_callable && name == "call" { "the Callable".to_owned() } else { format!("`{name}`") };
    let count = |bound: &str, expected: usize| {
        let plural = if expected == 1 { "" } else { "s" };
        format!(
            "{callee} takes {bound} {expected} argument{plural}, but was given {}",
            arguments.len()
        )
    };
    Fault::new(match error {
        CallError::NoSuchMethod | CallError::NullInstance if is_callable && name == "call" => {
            "the Callable is null, or its object is freed or has no such method".to_owned()
        }
        CallError::NoSuchMethod => {
            format!("{} has no method `{name}`", target.map_or("the object".to_owned(), describe))
        }
        CallError::NullInstance => format!("cannot call {callee} on a null object"),
        CallError::NotConstant => format!("cannot call {callee} on a read-only value"),
        CallError::TooFew { expected } => count("at least", expected),
        CallError::TooMany { expected } => count("at most", expected),
        CallError::WrongArgument { index, expected } => {
            let given = arguments
                .get(index)
                .map_or("of another type".to_owned(), |argument| describe(argument));
            let is_alike = given == expected.name();
            let expected = match expected {
                VariantType::Object => "an object of another class",
                VariantType::Array if is_alike => "a typed array such as `(Array int)`",
                VariantType::Dictionary if is_alike => {
                    "a typed dictionary such as `(Dictionary cstr int)`"
                }
                _ => expected.name(),
            };
            let given = if is_alike { "one of other elements, or untyped".into() } else { given };
            format!("argument {} of {callee} should be {expected}, but is {given}", index + 1)
        }
    })
}
