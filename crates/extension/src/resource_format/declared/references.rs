//! The resources that a file names. They are found without its type, so in a file of any version.

use formats::{Dependency, Failure, Renames, Result};
use turmeric_data::{Data, file};
use turmeric_engine_api::FormatSpec;
use turmeric_godot_host::data::resources::{PATH_KEY, UID_KEY};
use turmeric_godot_host::files::failure_of;

pub(super) fn list(bytes: &[u8], spec: &FormatSpec) -> Result<Vec<Dependency>> {
    let mut found = std::collections::BTreeSet::new();
    each_reference(&mut parse(bytes, spec)?, |path, uid| {
        found.insert(path_of(uid).unwrap_or_else(|| path.clone()));
    });
    Ok(found.into_iter().map(Dependency::new).collect())
}

/// The file keeps its version and its form.
pub(super) fn rename(bytes: &[u8], spec: &FormatSpec, renames: &Renames) -> Result<Vec<u8>> {
    let mut envelope = parse(bytes, spec)?;
    each_reference(&mut envelope, |path, uid| {
        let now = path_of(uid).unwrap_or_else(|| path.clone());
        *path = renames.get(&now).cloned().unwrap_or(now);
    });
    file::print(&envelope, file::is_binary(bytes), spec.size_limit)
        .map_err(|flaw| Failure::invalid_data(flaw.to_string()))
}

/// A UID that the project knows wins over the path beside it, as in a load.
fn path_of(uid: Option<&str>) -> Option<String> {
    uid.map(formats::resolve_uid).filter(|path| Some(path.as_str()) != uid)
}

fn parse(bytes: &[u8], spec: &FormatSpec) -> Result<Data> {
    let parsed = file::parse(bytes, spec.size_limit);
    Ok(parsed.map_err(|flaw| failure_of(godot::global::Error::ERR_FILE_CORRUPT, &flaw))?.0)
}

fn each_reference(data: &mut Data, mut visit: impl FnMut(&mut String, Option<&str>)) {
    let mut pending = vec![data];
    while let Some(data) = pending.pop() {
        match data {
            Data::List(items) => pending.extend(items),
            Data::Map(entries) => {
                let uid = entries.iter().find(|(key, _)| key.as_text() == Some(UID_KEY));
                let uid = uid.and_then(|(_, uid)| Some(uid.as_text()?.to_owned()));
                for (key, value) in entries {
                    match value {
                        Data::Text(path) if key.as_text() == Some(PATH_KEY) => {
                            visit(path.to_mut(), uid.as_deref())
                        }
                        other => pending.push(other),
                    }
                }
            }
            _ => {}
        }
    }
}
