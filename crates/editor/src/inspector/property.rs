//! The row that the inspector is given for a whole export.

use std::rc::Rc;

use godot::classes::{EditorProperty, IEditorProperty};
use godot::prelude::*;
use turmeric_engine_api::Property;

use super::editing::Editing;
use super::place;

/// `None` if Godot has a fitting editor.
pub fn editor(export: Property) -> Option<Gd<EditorProperty>> {
    let is_needed = place::leaf_of(&export.whole).is_none();
    let make = |base| TurmericProperty { export, editing: None, base };
    is_needed.then(|| Gd::from_init_fn(make).upcast())
}

#[derive(GodotClass)]
#[class(tool, no_init, internal, base = EditorProperty)]
struct TurmericProperty {
    export: Property,
    /// Begun at the first update, by when the inspector has set the row up.
    editing: Option<Rc<Editing>>,
    base: Base<EditorProperty>,
}

#[godot_api]
impl IEditorProperty for TurmericProperty {
    fn update_property(&mut self) {
        if self.editing.is_none() {
            self.editing = Editing::begin(self.to_gd().upcast(), self.export.clone());
        }
        self.editing.iter().for_each(Editing::refresh);
    }
}
