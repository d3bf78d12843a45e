//! Why a call was refused, in our form and in the engine's.

use godot::sys;
use turmeric_engine_api::VariantType;

/// Why a call with Variants was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// With a tag of one byte, the processor stalls on reading a result that has just been written.
#[repr(usize)]
pub enum CallError {
    NoSuchMethod,
    WrongArgument { index: usize, expected: VariantType },
    TooMany { expected: usize },
    TooFew { expected: usize },
    NullInstance,
    NotConstant,
}

impl CallError {
    #[inline]
    pub(crate) fn from_engine(error: &sys::GDExtensionCallError) -> Option<Self> {
        let expected = error.expected.max(0) as usize;
        Some(match error.error {
            sys::GDEXTENSION_CALL_OK => return None,
            sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT => Self::WrongArgument {
                index: error.argument.max(0) as usize,
                expected: VariantType::ALL.get(expected).copied().unwrap_or(VariantType::Nil),
            },
            sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS => Self::TooMany { expected },
            sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS => Self::TooFew { expected },
            sys::GDEXTENSION_CALL_ERROR_INSTANCE_IS_NULL => Self::NullInstance,
            sys::GDEXTENSION_CALL_ERROR_METHOD_NOT_CONST => Self::NotConstant,
            _ => Self::NoSuchMethod,
        })
    }

    #[inline]
    pub(crate) fn to_engine(error: Option<Self>) -> sys::GDExtensionCallError {
        let (error, argument, expected) = match error {
            None => (sys::GDEXTENSION_CALL_OK, 0, 0),
            Some(Self::NoSuchMethod) => (sys::GDEXTENSION_CALL_ERROR_INVALID_METHOD, 0, 0),
            Some(Self::WrongArgument { index, expected }) => {
                (sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, index, expected as usize)
            }
            Some(Self::TooMany { expected }) => {
                (sys::GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS, 0, expected)
            }
            Some(Self::TooFew { expected }) => {
                (sys::GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, expected)
            }
            Some(Self::NullInstance) => (sys::GDEXTENSION_CALL_ERROR_INSTANCE_IS_NULL, 0, 0),
            Some(Self::NotConstant) => (sys::GDEXTENSION_CALL_ERROR_METHOD_NOT_CONST, 0, 0),
        };
        sys::GDExtensionCallError { error, argument: argument as i32, expected: expected as i32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_refusal_survives_the_engines_form() {
        use CallError::*;
        let wrong = WrongArgument { index: 3, expected: VariantType::Dictionary };
        let counts = [TooMany { expected: 2 }, TooFew { expected: 5 }];
        let all = [NoSuchMethod, NullInstance, NotConstant, wrong].into_iter().chain(counts);
        for refusal in all.map(Some).chain([None]) {
            assert_eq!(CallError::from_engine(&CallError::to_engine(refusal)), refusal);
        }
    }

    #[test]
    fn numbers_that_the_engine_left_unset_index_nothing() {
        let error = sys::GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT;
        let unset = sys::GDExtensionCallError { error, argument: -7, expected: 9999 };
        let expected = CallError::WrongArgument { index: 0, expected: VariantType::Nil };
        assert_eq!(CallError::from_engine(&unset), Some(expected));
    }
}
