//! The headers of scripts, kept while their texts are the same. The editor's scan asks for each
//! several times, and again for each of its subclasses.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use parking_lot::Mutex;
use turmeric_engine_api::ScriptHeader;
use turmeric_godot_types::script_header;

/// By path, with the hash of the text.
static HEADERS: Mutex<BTreeMap<String, (u64, ScriptHeader)>> = Mutex::new(BTreeMap::new());

pub(super) fn of_text(path: &str, text: &str) -> ScriptHeader {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(text);
    if let Some((_, header)) = HEADERS.lock().get(path).filter(|(known, _)| *known == hash) {
        return header.clone();
    }
    let header = script_header(path, text);
    HEADERS.lock().insert(path.to_owned(), (hash, header.clone()));
    header
}
