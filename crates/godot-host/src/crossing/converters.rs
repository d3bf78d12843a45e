//! The code that makes data of what an `any` holds. Its type is known only as the script runs, so
//! that is when it is compiled.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use turmeric_runtime::{Function, Slot, type_number};

use crate::heap::Register;
use crate::hooks;

static CONVERTERS: Mutex<BTreeMap<u32, Function>> = Mutex::new(BTreeMap::new());

/// The function from an `any` with this tag to a Variant, unless no script defines its type now.
pub fn for_tag(tag: Register) -> Option<Function> {
    let number = type_number(Slot(tag))?;
    if let Some(known) = CONVERTERS.lock().get(&number) {
        return Some(known.clone());
    }
    let converter = hooks::embedder().converter(number)?;
    Some(CONVERTERS.lock().entry(number).or_insert(converter).clone())
}

pub fn forget() {
    drop(std::mem::take(&mut *CONVERTERS.lock()));
}
