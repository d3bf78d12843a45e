//! Engine values on the runtime's heap, and what keeps track of them there.

mod boxes;
mod kept;
pub mod origins;

pub use boxes::{
    Boxed, Register, State, as_slots, as_slots_mut, borrow, give, new_text, owner_of, take,
    take_variant, unboxed_variant,
};
pub use kept::{Kept, release_kept};
pub use origins::{Origins, check_packed_copies};
