//! A resource in plain data is a reference to its file: `{"$resource": path, "uid": uid}`.

use formats::Dependency;
use godot::classes::resource_loader::CacheMode;
use godot::classes::{ResourceLoader, ResourceUid};
use godot::global::Error;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use turmeric_data::{Data, Flaw, Tape};
use turmeric_engine_api::EngineType;
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::{Shared, variant};

use crate::process;
use crate::values::{Shape, describe};

pub const PATH_KEY: &str = "$resource";
pub const UID_KEY: &str = "uid";

/// Many structs name the same few resources, and asking the engine about one is slow.
#[derive(Default)]
struct Known {
    references: FxHashMap<(u64, EngineType), Data>,
    resources: FxHashMap<(String, String, EngineType), Shared<Variant>>,
    source: Option<(String, CacheMode)>,
    refusal: Option<Error>,
}

/// Says which file a tape's data came from, and how that was asked for.
pub fn set_source(tape: &mut Tape, source: (String, CacheMode)) {
    known(tape).source = Some(source);
}

/// The code of the reference that did not load, if one did not.
pub fn refusal(tape: &mut Tape) -> Option<Error> {
    known(tape).refusal
}

fn known(tape: &mut Tape) -> &mut Known {
    let memo = tape.memo.get_or_insert_with(|| Box::new(Known::default()));
    memo.downcast_mut().expect("only this module uses a tape's memo")
}

/// The class that a file must load as. A scene loads only where its own class is asked for.
fn class_of(ty: EngineType) -> &'static str {
    if let EngineType::Object(object) = ty { object.class.as_str() } else { "" }
}

/// A reference to an object, if [`load`] would accept it as a `declared`.
pub fn reference(tape: &mut Tape, object: &Variant, declared: EngineType) -> Result<Data, Flaw> {
    let key = (variant::word(object), declared);
    if key.0 == 0 {
        return Ok(Data::Null);
    }
    if let Some(reference) = known(tape).references.get(&key) {
        return Ok(reference.clone());
    }
    let refuse = |cause: &str| Flaw::new(format!("{} cannot be stored: {cause}", describe(object)));
    let resource = Live::in_variant(object).and_then(|_| object.try_to::<Gd<Resource>>().ok());
    let resource = resource.ok_or_else(|| refuse("it is no resource"))?;
    if resource.is_built_in() {
        return Err(refuse("it has no file of its own"));
    }
    let path = resource.get_path().to_string();
    let dependency = Dependency::new(&path).of_class(class_of(declared));
    process::embedder().check_dependency(&dependency).map_err(|it| refuse(&it.to_string()))?;
    let id = ResourceLoader::singleton().get_resource_uid(&path);
    let uid = (id != i64::from(ResourceUid::INVALID_ID))
        .then(|| Data::text(ResourceUid::singleton().id_to_text(id).to_string()));
    let entries = [(PATH_KEY, Some(Data::text(path))), (UID_KEY, uid)];
    let entries = entries.into_iter().filter_map(|(key, value)| Some((Data::text(key), value?)));
    Ok(known(tape).references.entry(key).or_insert(Data::Map(entries.collect())).clone())
}

pub fn is_reference(data: &Data) -> bool {
    let has_path = |entries: &[(Data, Data)]| {
        entries.len() <= 2 && entries.iter().any(|(key, _)| key.as_text() == Some(PATH_KEY))
    };
    matches!(data, Data::Map(entries) if has_path(entries))
}

/// The resource that a reference names. A UID that the project knows wins over the path.
pub fn load(tape: &mut Tape, reference: Data, ty: EngineType) -> Result<Variant, Flaw> {
    let mut key = (String::new(), String::new(), ty);
    for (name, value) in reference.into_entries("a resource", &mut tape.room)? {
        let text = value.as_text().filter(|text| !text.contains('\0'));
        let text = text.ok_or_else(|| value.is_not("a path"))?.to_owned();
        match name.as_text() {
            Some(PATH_KEY) => key.0 = text,
            Some(UID_KEY) => key.1 = text,
            _ => return Err(name.is_not(&format!("\"{UID_KEY}\" beside \"{PATH_KEY}\""))),
        }
    }
    if let Some(resource) = known(tape).resources.get(&key) {
        return Ok(resource.0.clone());
    }
    let moved = key.1.starts_with("uid://").then(|| formats::resolve_uid(&key.1));
    let path = moved.filter(|path| *path != key.1).unwrap_or_else(|| key.0.clone());
    let dependency = Dependency::new(path).of_class(class_of(ty));
    let loaded = process::embedder().load_dependency(&dependency, known(tape).source.as_ref());
    known(tape).refusal = loaded.as_ref().err().map(formats::Failure::code);
    let resource = loaded.map_err(|failure| Flaw::new(failure.to_string()))?.to_variant();
    if !Shape::of(ty).is_type_of(&resource) {
        return Err(Flaw::expected(&ty.to_string(), &describe(&resource)));
    }
    known(tape).resources.insert(key, Shared(resource.clone()));
    Ok(resource)
}
