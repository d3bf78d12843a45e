//! The engine's methods that trust their callers with its life, and what makes each of them safe.

use godot::prelude::*;
use turmeric_engine_api::VariantType;
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::containers;
use turmeric_godot_ffi::object::{self, Live};
use turmeric_godot_ffi::variant;
use turmeric_runtime::{MAX_ALLOCATION, MAX_ALLOCATION_BYTES, to_index};

use crate::context;
use crate::fault::Fault;
use crate::values::describe;

/// The most characters that an engine string within the limit of an allocation has.
const LONGEST_TEXT: i64 = (MAX_ALLOCATION_BYTES / size_of::<char>()) as i64;

/// Calls a method on a value, with arguments.
type Call<'a> = &'a mut dyn FnMut(&Variant, &[&Variant]) -> Result<(), CallError>;

#[derive(Clone, Copy)]
pub enum Hazard {
    /// The engine goes on using an object once a call into its script returns.
    Frees,
    /// The first argument is a count of elements, and the engine lets their bytes overflow.
    Resizes,
    /// The first argument is a count of copies of the string.
    Repeats,
    /// The first argument is a length to fill the string to, perhaps with copies of the second.
    Pads,
    /// It adds its second argument, a length, to its first in 32 bits.
    Cuts,
    /// It writes its second argument into the string, and text with no UTF-8 form overruns a buffer.
    Spells,
    /// The first argument is an offset into the bytes, which it does not check.
    Decodes,
    /// It holds pointers into the array while it calls a function, which could change the array.
    Visits,
    /// The same, and it changes the array itself.
    Sorts,
}

impl Hazard {
    /// What a method of this name may do, if its receiver is of the type that has the hazard.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "free" => Self::Frees,
            "resize" => Self::Resizes,
            "repeat" => Self::Repeats,
            "lpad" | "rpad" | "pad_zeros" | "pad_decimals" => Self::Pads,
            "substr" => Self::Cuts,
            "replace_char" | "replace_chars" => Self::Spells,
            "decode_var" | "decode_var_size" | "has_encoded_var" => Self::Decodes,
            "all" | "any" | "bsearch_custom" | "filter" | "find_custom" | "map" | "reduce"
            | "rfind_custom" => Self::Visits,
            "sort_custom" => Self::Sorts,
            _ => return None,
        })
    }

    /// Calls the method through `call`, unless that would be unsafe.
    pub fn call(
        self,
        target: &Variant,
        name: &StringName,
        arguments: &[&Variant],
        call: Call,
    ) -> Result<Result<(), CallError>, Fault> {
        let ty = variant::type_of(target);
        let is_text = matches!(ty, VariantType::String | VariantType::StringName);
        let integer = |index: usize| {
            let given = *arguments.get(index)?;
            let number = match variant::type_of(given) {
                VariantType::Int => variant::word(given),
                _ => variant::word(&variant::convert(given, VariantType::Int)?),
            };
            Some(number as i64)
        };
        let count = || integer(0);
        let text_bytes = |text: &Variant| text.stringify().len() * size_of::<char>();
        match (self, element_bytes(ty)) {
            (Self::Frees, _) => check_free(target)?,
            (Self::Resizes, Some(bytes)) => check_size(name, count(), bytes)?,
            (Self::Repeats, _) if is_text => check_size(name, count(), text_bytes(target))?,
            (Self::Pads, _) if is_text => {
                let bytes = arguments.get(1).map_or(size_of::<char>(), |fill| text_bytes(fill));
                // A short negative length asks for no padding, but the engine keeps only 32 bits.
                check_size(name, count().map(i64::saturating_abs), bytes)?;
            }
            (Self::Cuts, _) if is_text && arguments.len() == 2 => {
                if let Some(length) = integer(1).filter(|n| !(-1..=LONGEST_TEXT).contains(n)) {
                    let length = length.clamp(0, LONGEST_TEXT).to_variant();
                    return Ok(call(target, &[arguments[0], &length]));
                }
            }
            (Self::Spells, _) if is_text => {
                let is_character =
                    |&code: &i64| u32::try_from(code).ok().and_then(char::from_u32).is_some();
                if let Some(code) = integer(1).filter(|code| !is_character(code)) {
                    return Err(Fault::new(format!("no character has the code {code}")));
                }
            }
            (Self::Decodes, _) if ty == VariantType::PackedByteArray => {
                let length = target.to::<PackedByteArray>().len();
                if let Some(offset) = count().filter(|&offset| offset > length as i64) {
                    return Err(Fault::new(format!(
                        "offset {offset} is out of bounds for PackedByteArray of length {length}"
                    )));
                }
            }
            (Self::Visits | Self::Sorts, _) if ty == VariantType::Array => {
                return self.call_on_copy(target, arguments, call);
            }
            _ => {}
        }
        Ok(call(target, arguments))
    }

    /// The copy shares the array's storage until either changes.
    fn call_on_copy(
        self,
        array: &Variant,
        arguments: &[&Variant],
        call: Call,
    ) -> Result<Result<(), CallError>, Fault> {
        let copy = containers::duplicate(array);
        if matches!(self, Self::Visits) {
            return Ok(call(&copy, arguments));
        }
        if containers::is_read_only(array) {
            return Ok(Err(CallError::NotConstant));
        }
        let result = call(&copy, arguments);
        if containers::length(array) != containers::length(&copy) {
            return Err(Fault::new("the Array changed its length while it was being sorted"));
        }
        containers::assign(array, &copy);
        Ok(result)
    }
}

fn element_bytes(array: VariantType) -> Option<usize> {
    use VariantType::*;
    Some(match array {
        PackedByteArray => 1,
        PackedInt32Array | PackedFloat32Array => 4,
        PackedInt64Array | PackedFloat64Array | PackedStringArray | PackedVector2Array => 8,
        PackedVector3Array => 12,
        PackedVector4Array | PackedColorArray => 16,
        Array => size_of::<Variant>(),
        _ => return None,
    })
}

/// A count that is missing, or is not a number, is for the call itself to refuse.
fn check_size(name: &StringName, count: Option<i64>, bytes_each: usize) -> Result<(), Fault> {
    let Some(count) = count else { return Ok(()) };
    let name = name.to_string().replace('_', "-");
    match to_index(count).saturating_mul(bytes_each) {
        _ if count < 0 => {
            Err(Fault::new(format!("`{name}` cannot take the negative count {count}")))
        }
        bytes if bytes < MAX_ALLOCATION_BYTES => Ok(()),
        _ => Err(Fault::new(format!(
            "allocation too large: `{name}` of {count} exceeds the limit of {MAX_ALLOCATION}"
        ))),
    }
}

fn check_free(target: &Variant) -> Result<(), Fault> {
    let Some(id) = Live::in_variant(target).map(Live::id) else { return Ok(()) };
    let refuse = |reason| Err(Fault::new(format!("cannot free {}: {reason}", describe(target))));
    if object::is_counted(id) {
        return refuse("it is counted, and goes with its last reference");
    }
    let node = |id: u64| Live::find(id).filter(|&it| !object::is_counted(id) && it.is_node());
    let holds = |owner| node(id).zip(node(owner)).is_some_and(|(up, down)| up.is_ancestor_of(down));
    match context::has_entered(|owner| owner == id || holds(owner)) {
        false => Ok(()),
        true if node(id).is_some() => {
            refuse("the engine is running its script, or that of a node under it; use `queue-free`")
        }
        true => refuse("the engine is running its script; use `(call-deferred \"free\")`"),
    }
}
