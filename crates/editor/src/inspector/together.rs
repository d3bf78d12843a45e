//! Nodes that are selected together. A change of one part leaves each node its other parts.

use godot::classes::EditorInterface;
use godot::classes::undo_redo::MergeMode;
use godot::prelude::*;
use turmeric_engine_api::Property;

use super::fitting;
use super::place::{self, Place, Step};

/// The nodes that an inspected object stands for, if it is not one object itself.
pub fn nodes(object: &Gd<Object>) -> Option<Vec<Gd<Object>>> {
    let selection = EditorInterface::singleton().get_selection();
    let selection = selection.filter(|_| object.is_class("MultiNodeEdit"))?;
    Some(selection.get_selected_nodes().iter_shared().map(Gd::upcast).collect())
}

/// Replaces a part of the `shown` value in each node that has such a part, as one step.
pub fn change(
    nodes: &[Gd<Object>],
    export: &Property,
    shown: &Place,
    path: &[Step],
    value: &Variant,
) -> Option<()> {
    let mut history = EditorInterface::singleton().get_editor_undo_redo()?;
    let part = path.iter().try_fold(shown.clone(), |place, &step| place.enter(export, step))?;
    history
        .create_action_ex(&format!("Set {} on {} nodes", part.name, nodes.len()))
        .merge_mode(MergeMode::ENDS)
        .custom_context(nodes.first()?)
        .done();
    let name = export.name.as_str();
    for node in nodes {
        let own = Place { value: node.get(name), ..shown.clone() };
        if let Some(new) = replaced(export, shown, &own, path, value) {
            history.add_do_property(node, name, &new);
            history.add_undo_property(node, name, &own.value);
        }
    }
    history.commit_action();
    Some(())
}

/// An entry of a map or a set is found by its key, as it may be elsewhere than in the one shown.
fn replaced(
    export: &Property,
    shown: &Place,
    own: &Place,
    path: &[Step],
    value: &Variant,
) -> Option<Variant> {
    let Some((&step, rest)) = path.split_first() else { return Some(value.clone()) };
    let position =
        |index| place::position(&own.value, &shown.enter(export, Step::Key(index))?.value);
    let own_step = match step {
        _ if fitting::misfit(own).is_some() => return None,
        Step::Key(index) => Step::Key(position(index)?),
        Step::Value(index) => Step::Value(position(index)?),
        _ => step,
    };
    let (shown_part, own_part) = (shown.enter(export, step)?, own.enter(export, own_step)?);
    own.with(own_step, replaced(export, &shown_part, &own_part, rest, value)?).ok()
}
