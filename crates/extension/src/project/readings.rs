//! What reading alone shows of scripts, kept while their texts are the same. The editor's scan asks
//! for a header several times and again for each subclass, and meets a module with each importer.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use turmeric_engine_api::ScriptHeader;
use turmeric_godot_types::{Mentions, script_header};

use super::caches::{ByText, CACHES};

pub(super) fn header(path: &str, text: &str) -> ScriptHeader {
    kept(&CACHES.headers, path, text, || script_header(path, text))
}

pub(super) fn mentions(path: &str, text: &str) -> Arc<Mentions> {
    kept(&CACHES.mentions, path, text, || Arc::new(Mentions::read(path, text)))
}

fn kept<T: Clone>(cache: &ByText<T>, path: &str, text: &str, read: impl FnOnce() -> T) -> T {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(text);
    if let Some((_, value)) = cache.lock().get(path).filter(|(known, _)| *known == hash) {
        return value.clone();
    }
    let value = read();
    cache.lock().insert(path.to_owned(), (hash, value.clone()));
    value
}
