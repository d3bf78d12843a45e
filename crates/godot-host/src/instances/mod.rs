//! Scripts on objects.
//!
//! `instance` is what the engine holds, and `active` what running it takes. The modules above those
//! each add one subject to `Active`, and keep what they know in `records`. `answers` is the way in.

mod active;
mod agenda;
mod answers;
mod assigning;
mod attaching;
mod creating;
mod displaced;
#[allow(unsafe_code)]
mod fields;
mod following;
mod functions;
mod instance;
mod loans;
mod properties;
mod records;
mod retired;
mod reviews;
mod seldom;
mod unfit;

pub(crate) use agenda::stop;
pub use attaching::{Init, attach};
pub use creating::{WrongOwner, construct, create};
pub use displaced::Displaced;
pub use following::follow_reload;
pub use functions::NamedFunction;
pub use instance::{
    Instance, has_property, is_of_class, note_written_signal_use, written_signal_name,
};
pub use loans::{end_loans, lent_value, recall, settle_loans};
pub use reviews::run_reviews;
pub use unfit::report_unfit_values;
