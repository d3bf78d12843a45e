//! The headers of scripts, kept while their texts are the same. The editor's scan asks for each
//! several times, and again for each of its subclasses.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use turmeric_engine_api::ScriptHeader;
use turmeric_godot_types::script_header;

use super::caches::CACHES;

pub(super) fn of_text(path: &str, text: &str) -> ScriptHeader {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(text);
    if let Some((_, header)) = CACHES.headers.lock().get(path).filter(|(known, _)| *known == hash) {
        return header.clone();
    }
    let header = script_header(path, text);
    CACHES.headers.lock().insert(path.to_owned(), (hash, header.clone()));
    header
}
