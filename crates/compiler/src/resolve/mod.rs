//! The one place that says what a name means.
//!
//! The rest of the checker hands a name to this module, together with the position that it stands
//! in, and gets a value back: a [`Value`], a [`Head`], a [`Target`], a [`PatternName`] or a
//! [`TypeName`]. It then builds code from that value, and never looks the name up again. A pass that
//! only peeks at a form, to see whether it is an `is?` say, must ask here too: by its spelling alone
//! it might be the script's own function.
//!
//! # The ranks
//!
//! Meanings are ranked, and the nearest one wins. Not every rank applies in every position.
//!
//! | Rank | Value | Head of a call | Type |
//! |---|---|---|---|
//! | Reserved | | `let`, `if`, `match` and the like | |
//! | Local | variables | variables that can be called | type variables |
//! | Own | definitions | macros, then functions and methods | definitions |
//! | Member | the platform's | the platform's | |
//! | Language | | other special forms, operators, `.member` | `int`, `cstr` and the like |
//! | Library | definitions | macros, then functions and methods | definitions |
//! | Global | the platform's | the platform's | the platform's |
//! | Last | `a.b`; an operator or macro as a function | `a.b`; a definition inside a body | a new type variable |
//!
//! *Own* means the current module's definitions and imports, and those that it reaches as
//! `alias/name`. Inside the expansion of a macro, those of the macro's module follow, innermost macro
//! first. That is all the hygiene there is: a template can reach its module's private helpers, but
//! the module that uses it can hide them. `scopes` has the details.
//!
//! The platform has two ranks because a script's members must beat the library, or each function that
//! the library gains would break a script with a field of that name. The platform's thousands of
//! global names must not, or they would hide the library.
//!
//! No definition is called `std/name`, so that spelling passes the nearer ranks by, and means the
//! language's or the library's `name`. The library's macros rely on it.
//!
//! # Where the order bends
//!
//! - An own macro comes before a local at the head of a call, and a local that cannot be called is
//!   passed over there. So a number named `mod` does not hide the function.
//! - Two meanings of a head may both survive, for the arguments' types to choose between: an own
//!   method and an own function, or the library's function and the platform's.
//! - What is assigned passes over methods and the library's functions, as neither could be assigned.
//! - Only a definition can be a constructor, a class, an effect or a dynamic variable, so those are
//!   found by [`Checker::lookup`](crate::checker::Checker::lookup), whatever locals there are.
//! - The top level of a file is read before any type is known, and a macro runs on forms alone.
//!   Neither has locals or members.
//!
//! # What asking costs
//!
//! Asking about the language's ranks changes nothing. Asking the platform may: to know that a name
//! is a field it works out the script's class, which can fail. Those functions take `&mut self` and
//! give a `Res`. The platform's answer is a closure that checks the use, since only the platform can
//! make sense of what it found.

mod heads;
mod scopes;
mod types;
mod unknown;
mod values;

pub use heads::{GlobalCall, Head, MemberCall};
pub(crate) use heads::{PlaceHead, is_lifted};
pub use scopes::HIDDEN_MARK;
pub use types::TypeName;
pub use values::{PatternName, PlatformValue, Target, Value, expand_path};

use turmeric_syntax::Name;

/// A name as the language or the library has it: `std/when` is `when`.
pub fn plain(name: Name) -> &'static str {
    name.as_str().strip_prefix("std/").unwrap_or(name.as_str())
}
