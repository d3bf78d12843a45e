//! Engine values on the runtime's heap, and what keeps track of them there.

mod boxes;
mod holdings;
mod kept;
pub(crate) mod origins;
pub(crate) mod text;

pub use boxes::{Boxed, State, bare_state, owner_of};
pub(crate) use boxes::{
    Register, as_slots, as_slots_mut, borrow, give, take, take_variant, unboxed_object,
    unboxed_variant,
};
pub(crate) use kept::{Kept, release_kept};
pub(crate) use origins::{Origins, check_packed_copies};
