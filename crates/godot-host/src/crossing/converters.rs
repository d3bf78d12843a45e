//! The code that makes data of what an `any` holds. Its type is known only as the script runs, so
//! that is when it is compiled.

use turmeric_runtime::{Function, Slot, type_number};

use crate::heap::Register;
use crate::process::{self, PROCESS};

/// The function from an `any` with this tag to a Variant, unless no script defines its type now.
pub fn for_tag(tag: Register) -> Option<Function> {
    let number = type_number(Slot(tag))?;
    if let Some(known) = PROCESS.converters.lock().get(&number) {
        return Some(known.clone());
    }
    let converter = process::embedder().converter(number)?;
    Some(PROCESS.converters.lock().entry(number).or_insert(converter).clone())
}

pub fn forget() {
    drop(std::mem::take(&mut *PROCESS.converters.lock()));
}
