//! The engine's operators on Variants, kept from the operands that would crash it.

use godot::builtin::{AnyArray, Variant};
use turmeric_engine_api::{Operator, VariantType};

use crate::{blocks, interface, text, variant};

/// The widest field of a format string. The engine lets the bytes of its padding overflow.
const MAX_FIELD_WIDTH: u64 = 1 << 24;

/// A unary operator takes null on the right. An error has the reason, if one is known.
pub fn evaluate(
    operator: Operator,
    left: &Variant,
    right: &Variant,
) -> Result<Variant, Option<String>> {
    use VariantType::*;
    if matches!(operator, Operator::Divide | Operator::Modulo) {
        match (variant::type_of(left), variant::type_of(right)) {
            // The processor traps on the least integer divided by -1.
            (Int, Int) if variant::word(right) as i64 == -1 => {
                let quotient = variant::word(left).wrapping_neg();
                let result = if operator == Operator::Divide { quotient } else { 0 };
                return Ok(variant::from_word(Int, result));
            }
            (ty @ (Vector2i | Vector3i | Vector4i), other) if other == ty || other == Int => {
                return divide_components(operator, left, right);
            }
            (String | StringName, _) if has_vast_field(left, right) => {
                return Err(Some(format!("a field may be at most {MAX_FIELD_WIDTH} wide")));
            }
            _ => {}
        }
    }
    let (left, right, mut ok) = (variant::pointer(left), variant::pointer(right), 0);
    // SAFETY: the engine checks the operands' types, and fills the result.
    let result = unsafe {
        variant::filled(|result| {
            (interface().variant_evaluate)(operator as _, left, right, result, &mut ok)
        })
    };
    if ok != 0 { Ok(result) } else { Err(variant::as_string(&result).map(text::rust_text)) }
}

/// The engine tests an integer divisor for zero, and then keeps only 32 bits of it.
fn divide_components(
    operator: Operator,
    vector: &Variant,
    divisor: &Variant,
) -> Result<Variant, Option<String>> {
    let ty = variant::type_of(vector);
    let component = |value: &Variant, index: usize| {
        if variant::has_type(value, VariantType::Int) {
            return variant::word(value) as i32;
        }
        // SAFETY: the value is an integer vector of type `ty`, which has this component.
        unsafe { variant::value_pointer(value).cast::<i32>().add(index).read() }
    };
    let divide = if operator == Operator::Divide { i32::wrapping_div } else { i32::wrapping_rem };
    let mut result = variant::Components::default();
    for (index, result) in result.iter_mut().enumerate().take(ty.kinds().len()) {
        *result = match component(divisor, index) {
            0 => return Err(Some("division by zero".to_owned())),
            divisor => divide(component(vector, index), divisor) as u32,
        };
    }
    Ok(variant::from_components(ty, &result))
}

/// Whether a format string asks for too wide a field, by its digits or by a `*` among the values.
fn has_vast_field(format: &Variant, values: &Variant) -> bool {
    // A vast field takes a `*`, or eight digits.
    let is_digit = |unit: &u32| (u32::from(b'0')..=u32::from(b'9')).contains(unit);
    let is_harmless = |units: &[u32]| {
        !units.contains(&u32::from(b'*')) && units.iter().filter(|unit| is_digit(unit)).count() < 8
    };
    if blocks::characters(format).is_some_and(is_harmless) {
        return false;
    }
    let is_vast = |value: Variant| {
        let width = variant::convert(&value, VariantType::Int);
        width.is_some_and(|width| (variant::word(&width) as i64).unsigned_abs() > MAX_FIELD_WIDTH)
    };
    let value_at = |index| values.try_to::<AnyArray>().ok()?.get(index);
    let (mut width, mut next_value) = (None::<u64>, 0);
    for &character in format.stringify().chars() {
        width = match (width, character) {
            (None, '%') | (Some(_), '.') => Some(0),
            (None, _) | (Some(_), '%') => None,
            (Some(width), '0'..='9') => Some(width * 10 + (character as u64 - '0' as u64)),
            (Some(width), '-' | '+' | 'u') => Some(width),
            (Some(_), '*') if value_at(next_value).is_some_and(is_vast) => return true,
            (Some(_), _) => {
                next_value += 1;
                (character == '*').then_some(0)
            }
        };
        if width.is_some_and(|width| width > MAX_FIELD_WIDTH) {
            return true;
        }
    }
    false
}
