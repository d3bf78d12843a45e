//! Methods that nothing calls, and whose names are nearly those of the engine's hooks.

use turmeric_compiler::world::{DefId, DefKind};
use turmeric_godot_types::{Outlines, script_name};
use turmeric_syntax::{Diagnostic, nearest};

use super::is_used;
use crate::classes::{Classes, Subject};
use crate::codes::MISSPELT_HOOK;
use crate::source::Source;

/// The hooks of every object, which the API description leaves out, with their counts of parameters.
const OBJECT_HOOKS: [(&str, usize); 9] = [
    ("_init", 0),
    ("_notification", 1),
    ("_get", 1),
    ("_set", 2),
    ("_get_property_list", 0),
    ("_validate_property", 1),
    ("_property_can_revert", 1),
    ("_property_get_revert", 1),
    ("_to_string", 0),
];

pub(super) fn check(classes: &mut Classes, source: &Source, def: DefId) -> Option<Diagnostic> {
    let found = classes.ck.world.peek(def);
    let (written, span) = (found.name, found.span);
    let (name, is_bare) = (
        written.replace('-', "_"),
        found.form.children().iter().find_map(|it| it.as_vector())?.is_empty(),
    );
    if found.kind != DefKind::Function
        || written != source.text_at(span)
        || source.code().count(&name) > 1
    {
        return None;
    }
    let own = classes.ck.objects_of(source.module).map(Subject::of_type);
    let class = match own.and_then(|own| classes.engine_class(&own)) {
        Some(class) if class.name != "Object" => class,
        // A script that does not say what it extends is most often a node's.
        _ if name.starts_with('_') => classes.api.class("Control")?,
        _ => return None,
    };
    let virtuals = class
        .lineage()
        .flat_map(|class| class.members().methods.values())
        .filter(|it| it.is_virtual);
    let hooks = Vec::from_iter(virtuals.map(|it| (it.name, it.params.len())).chain(OBJECT_HOOKS));
    if hooks.iter().any(|(hook, _)| *hook == name) {
        return None;
    }
    let squeezed = |name: &str| {
        name.chars().filter(|&it| it != '_').flat_map(char::to_lowercase).collect::<String>()
    };
    let bare = squeezed(&name);
    let alike = hooks
        .iter()
        .filter(|(hook, params)| (*params == 0) == is_bare && hook.len().abs_diff(name.len()) < 5);
    let alike = Vec::from_iter(alike.map(|(hook, _)| *hook));
    // Short words such as `get` and `init` are names in their own right.
    let meant = match alike.iter().find(|hook| squeezed(hook) == bare) {
        Some(hook) if name.starts_with('_') || bare.len() > 4 => hook,
        _ if name.starts_with('_') && !name.starts_with("_on_") => nearest(&name, &alike)?,
        _ => return None,
    };
    if source.code().definitions(meant) > 0
        || is_used(classes, source, &name)
        || classes.ck.is_overriding(def)
    {
        return None;
    }
    let message = format!("nothing calls `{written}`, and the engine has no such hook");
    let help = format!("did you mean `{}`?", script_name(meant));
    Some(Diagnostic::warning(MISSPELT_HOOK, span, message).with_help(help))
}
