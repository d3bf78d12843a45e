//! Methods that nothing calls, and whose names are nearly those of hooks or of a base's methods.

use turmeric_compiler::SymbolKind;
use turmeric_compiler::world::{DefId, DefKind};
use turmeric_godot_types::{Outlines, script_name};
use turmeric_syntax::{Diagnostic, Name, nearest};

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

/// What Godot calls the hooks of other engines, and of its own past.
const FOREIGN_HOOKS: [(&str, &str); 5] = [
    ("_awake", "_enter_tree"),
    ("_start", "_ready"),
    ("_update", "_process"),
    ("_fixed_update", "_physics_process"),
    ("_fixed_process", "_physics_process"),
];

pub(super) fn check(classes: &mut Classes, source: &Source, def: DefId) -> Option<Diagnostic> {
    let found = classes.ck.world.peek(def);
    let (written, span) = (found.name, found.span);
    let params = found.form.children().iter().find_map(|it| it.as_vector())?;
    let (name, is_bare) = (written.replace('-', "_"), params.is_empty());
    if found.kind != DefKind::Function
        || written != source.text_at(span)
        || source.code().count(&name) > 1
    {
        return None;
    }
    let (meant, lack) = match near_hook(classes, source, &name, is_bare) {
        Some(hook) => (hook, "the engine has no such hook"),
        None => (near_inherited(classes, source, &name, is_bare)?, "it overrides nothing"),
    };
    if meant == name
        || source.code().definitions(meant) > 0
        || is_used(classes, source, &name)
        || classes.ck.is_overriding(def)
    {
        return None;
    }
    let message = format!("nothing calls `{written}`, and {lack}");
    let help = format!("did you mean `{}`?", script_name(meant));
    Some(Diagnostic::warning(MISSPELT_HOOK, span, message).with_help(help))
}

/// A method of a base script whose name is one slip of the hand away. Names that differ in a letter,
/// as `move-x` and `move-y` do, are not.
fn near_inherited(
    classes: &mut Classes,
    source: &Source,
    name: &str,
    is_bare: bool,
) -> Option<&'static str> {
    let base = classes.survey.base_of(&source.file.path).map(Name::from);
    let (levels, _) = classes.lineage(base);
    let is_slip = |other: &str| {
        let start =
            name.bytes().zip(other.bytes()).take_while(|(ours, theirs)| ours == theirs).count();
        match (&name.as_bytes()[start..], &other.as_bytes()[start..]) {
            ([first, second, ours @ ..], [third, fourth, theirs @ ..])
                if (first, second, ours) == (fourth, third, theirs) =>
            {
                true
            }
            ([_, longer @ ..], shorter) | (shorter, [_, longer @ ..]) if longer == shorter => {
                !shorter.is_empty() && start > 0
            }
            _ => false,
        }
    };
    let members = levels.iter().flat_map(|(_, outline)| &outline.members);
    let methods =
        members.filter(|it| it.kind == SymbolKind::Method && it.params.is_empty() == is_bare);
    methods.map(|it| it.name.as_str()).find(|other| other.len() > 3 && is_slip(other))
}

fn near_hook(
    classes: &mut Classes,
    source: &Source,
    name: &str,
    is_bare: bool,
) -> Option<&'static str> {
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
    let usual = FOREIGN_HOOKS.iter().find(|(foreign, _)| *foreign == name).map(|it| it.1);
    if let Some((hook, _)) = [Some(name), usual]
        .into_iter()
        .flatten()
        .find_map(|name| hooks.iter().find(|it| it.0 == name))
    {
        return Some(hook);
    }
    let squeezed = |name: &str| {
        name.chars().filter(|&it| it != '_').flat_map(char::to_lowercase).collect::<String>()
    };
    let bare = squeezed(name);
    let alike = hooks
        .iter()
        .filter(|(hook, params)| (*params == 0) == is_bare && hook.len().abs_diff(name.len()) < 5);
    let alike = Vec::from_iter(alike.map(|(hook, _)| *hook));
    // Short words such as `get` and `init` are names in their own right.
    match alike.iter().find(|hook| squeezed(hook) == bare) {
        Some(hook) if name.starts_with('_') || bare.len() > 4 => Some(hook),
        _ if name.starts_with('_') && !name.starts_with("_on_") => nearest(name, alike),
        _ => None,
    }
}
