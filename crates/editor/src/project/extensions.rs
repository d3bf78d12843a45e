//! Writes down the classes of the project's other extensions, which `gdtur` has no engine to ask for.

use godot::classes::class_db::ApiType;
use godot::classes::{ClassDb, Engine, FileAccess, GDExtensionManager};
use godot::prelude::*;
use godot::register::info::{MethodFlags, PropertyUsageFlags};
use turmeric_engine_api::{ADDON_CLASSES, VariantType};
use turmeric_project::extensions::{self, NativeClass, NativeClasses, NativeMember};

/// Brings the file up to date. A project that has never had another extension gets none.
pub(super) fn record() {
    let loaded = GDExtensionManager::singleton().get_loaded_extensions();
    if loaded.as_slice().iter().all(|file| extensions::is_ours(&file.to_string())) {
        return;
    }
    let classes = ClassDb::singleton();
    let is_others = |name: &&GString| {
        let text = name.to_string();
        matches!(
            classes.class_get_api_type(&StringName::from(*name)),
            ApiType::EXTENSION | ApiType::EDITOR_EXTENSION
        ) && !is_ours(&text)
    };
    let names = classes.get_class_list();
    let found = NativeClasses::from_iter(
        names.as_slice().iter().filter(is_others).map(|it| (it.to_string(), class(&it.into()))),
    );
    let former = FileAccess::file_exists(extensions::PATH)
        .then(|| FileAccess::get_file_as_string(extensions::PATH).to_string());
    // An extension that has no library for this system has still got its classes on the others.
    if found.is_empty() || former.is_some_and(|text| extensions::read(&text) == found) {
        return;
    }
    if let Err(failure) = formats::saving::replace(
        extensions::PATH,
        extensions::write(&found).as_bytes(),
        formats::Keeping::Nothing,
    ) {
        godot_warn!("Turmeric could not write {}: {failure}", extensions::PATH);
    }
}

fn is_ours(class: &str) -> bool {
    const INTERNAL: [&str; 5] =
        ["Turmeric", "ScriptedFormat", "ResourceFormatSupport", "NoteExport", "NoteRegistration"];
    INTERNAL.iter().any(|start| class.starts_with(start))
        || ADDON_CLASSES.iter().any(|own| own.name == class)
}

fn number(entry: &VarDictionary, key: &str) -> u64 {
    entry.get_or_nil(key).try_to::<i64>().unwrap_or(0).cast_unsigned()
}

fn type_name(property: &VarDictionary) -> String {
    let class =
        property.get_or_nil("class_name").try_to::<StringName>().unwrap_or_default().to_string();
    match usize::try_from(number(property, "type")).ok().and_then(|it| VariantType::ALL.get(it)) {
        Some(VariantType::Object) if !class.is_empty() && !class.contains(',') => class,
        None | Some(VariantType::Nil) => "Variant".into(),
        Some(ty) => ty.name().into(),
    }
}

fn list(entry: &VarDictionary, key: &str) -> Vec<Variant> {
    entry
        .get_or_nil(key)
        .try_to::<godot::builtin::AnyArray>()
        .iter()
        .flat_map(|it| it.iter_shared())
        .collect()
}

fn class(name: &StringName) -> NativeClass {
    let classes = ClassDb::singleton();
    let type_of = |property: Variant| type_name(&property.try_to().unwrap_or_default());
    let params =
        |entry: &VarDictionary| Vec::from_iter(list(entry, "args").into_iter().map(type_of));
    let named = |entry: &VarDictionary, member| (entry.get_or_nil("name").to_string(), member);
    let mut members = vec![];
    for entry in classes.class_get_method_list_ex(name).no_inheritance(true).done().iter_shared() {
        let (params, result) = (params(&entry), type_of(entry.get_or_nil("return")));
        let required = params.len().saturating_sub(list(&entry, "default_args").len());
        let is_variadic = number(&entry, "flags") & MethodFlags::VARARG.ord() != 0;
        members.push(named(&entry, NativeMember::Method { params, required, is_variadic, result }));
    }
    let headings =
        PropertyUsageFlags::GROUP | PropertyUsageFlags::SUBGROUP | PropertyUsageFlags::CATEGORY;
    let properties = classes.class_get_property_list_ex(name).no_inheritance(true).done();
    for entry in
        properties.iter_shared().filter(|entry| number(entry, "usage") & headings.ord() == 0)
    {
        members.push(named(&entry, NativeMember::Property(type_name(&entry))));
    }
    for entry in classes.class_get_signal_list_ex(name).no_inheritance(true).done().iter_shared() {
        members.push(named(&entry, NativeMember::Signal(params(&entry))));
    }
    for constant in
        classes.class_get_integer_constant_list_ex(name).no_inheritance(true).done().as_slice()
    {
        let value = classes.class_get_integer_constant(name, &StringName::from(constant));
        members.push((constant.to_string(), NativeMember::Constant(value)));
    }
    members.sort_by(|one, other| one.0.cmp(&other.0));
    let is_singleton = Engine::singleton().has_singleton(name);
    NativeClass { parent: classes.get_parent_class(name).to_string(), is_singleton, members }
}
