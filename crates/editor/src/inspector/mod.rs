//! Turmeric's own types in Godot's inspector, and in the debugger's list of variables.
//!
//! An export reaches the engine as plain data, which Godot would show as raw dictionaries. Here it
//! gets a row for each part of its type. A row never changes a container: it makes a new whole
//! value and gives that to the inspector, which does the undo step and marks the scene as changed.

mod cells;
mod collection;
mod defaults;
mod dropping;
mod editing;
mod fields;
mod fitting;
mod keys;
mod pager;
mod place;
mod property;
mod remote;
mod reverting;
mod row;
mod scripts;
mod summary;
mod together;
mod variables;
mod widgets;

use godot::classes::{EditorInspectorPlugin, EditorPlugin, IEditorInspectorPlugin, IEditorPlugin};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use turmeric_engine_api::Property;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TurmericInspecting {
    rows: Option<Gd<TurmericRows>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TurmericInspecting {
    fn enter_tree(&mut self) {
        let rows = self.rows.insert(TurmericRows::new_gd()).clone();
        self.base_mut().add_inspector_plugin(&rows);
        cells::start();
    }

    fn exit_tree(&mut self) {
        cells::stop();
        if let Some(rows) = self.rows.take() {
            self.base_mut().remove_inspector_plugin(&rows);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorInspectorPlugin)]
struct TurmericRows {
    base: Base<EditorInspectorPlugin>,
}

#[godot_api]
impl IEditorInspectorPlugin for TurmericRows {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| {
            remote::is_remote(&object) || edited(&object).first().is_some_and(scripts::has_script)
        })
    }

    fn parse_property(
        &mut self,
        object: Option<Gd<Object>>,
        _type: VariantType,
        name: GString,
        hint: PropertyHint,
        _hint_string: GString,
        _usage: PropertyUsageFlags,
        _wide: bool,
    ) -> bool {
        let Some(object) = object else { return false };
        let editor = match remote::is_remote(&object) {
            // A value that has no data, as when it holds itself, arrives as an object.
            true if hint == PropertyHint::OBJECT_ID => None,
            true => variables::editor(&object, &name)
                .or_else(|| property::editor(remote::field(&object, &name.to_string())?)),
            false => common_export(&object, &name.to_string()).and_then(property::editor),
        };
        editor.inspect(|editor| self.base_mut().add_property_editor(&name, editor)).is_some()
    }
}

/// The objects that an inspected one stands for: itself, or the nodes that are selected together.
fn edited(object: &Gd<Object>) -> Vec<Gd<Object>> {
    together::nodes(object).unwrap_or_else(|| vec![object.clone()])
}

/// An export that has one type in all that is edited.
fn common_export(object: &Gd<Object>, name: &str) -> Option<Property> {
    let mut exports = edited(object).into_iter().map(|object| scripts::export_of(&object, name));
    let first = exports.next()??;
    let is_common = exports.all(|other| other.is_some_and(|other| other.whole == first.whole));
    is_common.then_some(first)
}
