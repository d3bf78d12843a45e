//! One export while it is on show: its value, and the way of a change from a row to the inspector.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::{EditorInterface, EditorProperty};
use godot::prelude::*;
use turmeric_engine_api::{Layout, Property};
use turmeric_godot_host::exports::walking::are_equal;

use super::cells::Cells;
use super::place::{self, Duplicate, Place, Step};
use super::row::{Row, Title};
use super::{fitting, remote, reverting, together, widgets};

pub struct Editing {
    pub export: Property,
    pub cells: Cells,
    pub frame: Gd<EditorProperty>,
    owner: InstanceId,
    /// Those who listened for changes to the frame, the inspector among them. They are told from
    /// here, so that a paste into the frame can be refused.
    listeners: Vec<Callable>,
    whole: RefCell<Place>,
    /// The hash of what the owner gave back for the last change, if only the order of keys differed.
    /// Until that changes, the rows keep their own order, so that none moves from under the caret.
    echo: RefCell<Option<u32>>,
    /// A key that is shown but not stored, since another entry has it. Typing may pass through one.
    draft: RefCell<Option<(Vec<Step>, Variant)>>,
    top: RefCell<Option<Rc<Row>>>,
    selected: RefCell<Option<Gd<EditorProperty>>>,
}

impl Editing {
    pub fn begin(mut frame: Gd<EditorProperty>, export: Property) -> Option<Rc<Self>> {
        let owner = frame.get_edited_object()?;
        let name = export.name.to_string();
        let mut cells = Cells::of(&owner, &name);
        if owner.is_class("Node") {
            // Godot's node picker looks here for the node that paths start from.
            cells.object.set_meta("__base_node_relative", &owner.to_variant());
        }
        if remote::is_remote(&owner) && !remote::can_send(&export) {
            frame.set_read_only(true);
        }
        let connections = frame.get_signal_connection_list("property_changed");
        let listeners: Vec<Callable> = connections
            .iter_shared()
            .filter_map(|found| found.get("callable")?.try_to().ok())
            .collect();
        listeners.iter().for_each(|listener| frame.disconnect("property_changed", listener));
        let whole = Place {
            path: vec![],
            revert: reverting::revert_value(&owner, &name.as_str().into()),
            name,
            part: export.whole.clone(),
            value: Variant::nil(),
        };
        let editing = Rc::new(Self {
            export,
            cells,
            frame: frame.clone(),
            owner: owner.instance_id(),
            listeners,
            whole: whole.into(),
            echo: None.into(),
            draft: None.into(),
            top: None.into(),
            selected: None.into(),
        });
        widgets::listen(&frame, "property_changed", &editing, |editing, arguments| {
            editing.offer(&editing.whole(), arguments[1], false);
        });
        widgets::listen(&frame, "selected", &editing, |editing, _| editing.select(None));
        if let Some(inspector) = widgets::inspector_of(&frame) {
            let weak = Rc::downgrade(&editing);
            let deselect = Callable::from_linked_fn("deselect", &frame, move |_| {
                weak.upgrade().inspect(|editing| editing.select(None));
            });
            widgets::connect(&inspector, "property_selected", &deselect);
        }
        // The inspector refreshes its rows only after the steps that it has made itself.
        let history = EditorInterface::singleton().get_editor_undo_redo();
        if let Some(history) = history.filter(|_| editing.together().is_some()) {
            widgets::connect(&history, "version_changed", &frame.callable("update_property"));
        }
        Some(editing)
    }

    fn owner(&self) -> Option<Gd<Object>> {
        Gd::try_from_instance_id(self.owner).ok()
    }

    fn together(&self) -> Option<Vec<Gd<Object>>> {
        together::nodes(&self.owner()?)
    }

    fn whole(&self) -> Place {
        self.whole.borrow().clone()
    }

    fn stored(&self) -> Variant {
        self.owner().map(|owner| owner.get(self.export.name.as_str())).unwrap_or_default()
    }

    /// Shows what the owner now holds.
    pub fn refresh(self: &Rc<Self>) {
        let stored = self.stored();
        if self.echo.borrow().is_none_or(|echo| echo != stored.hash_u32()) {
            if self.draft.borrow().is_some()
                && !are_equal(&stored, &self.whole().value, &self.export.whole)
            {
                self.draft.take();
            }
            self.echo.take();
            self.whole.borrow_mut().value = stored;
        }
        let old = self.top.take();
        self.top.replace(Some(Row::show(old, self, self.whole(), Title::Whole)));
    }

    /// Rows are not rebuilt from within their own signals.
    pub fn refresh_soon(&self) {
        self.frame.clone().call_deferred("update_property", &[]);
    }

    /// A part as it is shown.
    pub fn enter(&self, place: &Place, step: Step) -> Option<Place> {
        let mut part = place.enter(&self.export, step)?;
        if let Some((_, key)) = self.draft.borrow().as_ref().filter(|(at, _)| *at == part.path) {
            part.value = key.clone();
        }
        Some(part)
    }

    pub fn is_draft(&self, place: &Place) -> bool {
        self.draft.borrow().as_ref().is_some_and(|(at, _)| *at == place.path)
    }

    /// The part at the end of a path as it is now, which may be newer than its row.
    pub fn find(&self, path: &[Step]) -> Option<Place> {
        path.iter().try_fold(self.whole(), |place, &step| self.enter(&place, step))
    }

    /// Takes a value from one of Godot's editors, from a revert arrow or from the clipboard.
    pub fn offer(&self, place: &Place, value: &Variant, is_changing: bool) {
        let leaf = place::leaf_of(&place.part);
        let value = leaf
            .as_ref()
            .and_then(|leaf| fitting::converted(value, leaf))
            .unwrap_or_else(|| value.clone());
        let offered = Place { value, ..place.clone() };
        // An export whose default only the game can tell is reverted with null.
        let reverts = place
            .revert
            .as_ref()
            .is_some_and(|revert| are_equal(revert, &offered.value, &place.part));
        match fitting::flaw(&self.export, &offered).filter(|_| !reverts) {
            Some(flaw) => {
                widgets::warn(&format!("That value does not fit. {flaw}."));
                self.refresh_soon();
            }
            None => {
                self.cells.get().put_value(&place.name, &offered.value);
                self.store(&place.path, offered.value, is_changing);
            }
        }
    }

    /// Replaces a part, as one step of the editor's history.
    pub fn change(&self, path: &[Step], value: Variant) {
        self.store(path, value, false);
    }

    fn store(&self, path: &[Step], value: Variant, is_changing: bool) {
        match self.replaced(&self.whole(), path, value.clone()) {
            Some(Ok(whole)) => {
                self.draft.take();
                match self.together().filter(|_| !path.is_empty()) {
                    Some(nodes) => {
                        together::change(&nodes, &self.export, &self.whole(), path, &value);
                    }
                    None => self.tell(&whole, is_changing),
                }
                self.note(whole);
            }
            Some(Err(Duplicate { depth, key })) => {
                widgets::warn(&format!(
                    "{} is there already. The entry keeps its key until the new one differs.",
                    widgets::written(&key)
                ));
                self.draft.replace(Some((path[..depth].to_vec(), key)));
            }
            None => {}
        }
        self.refresh_soon();
    }

    fn replaced(
        &self,
        place: &Place,
        path: &[Step],
        value: Variant,
    ) -> Option<Result<Variant, Duplicate>> {
        let Some((&step, rest)) = path.split_first() else { return Some(Ok(value)) };
        let part = self.replaced(&self.enter(place, step)?, rest, value)?;
        Some(part.and_then(|part| place.with(step, part)))
    }

    fn tell(&self, value: &Variant, is_changing: bool) {
        let (name, field) = (StringName::from(self.export.name.as_str()), StringName::default());
        for listener in &self.listeners {
            listener.call(vslice![name, *value, field, is_changing]);
        }
    }

    /// Takes what the owner has made of a value that it was given.
    fn note(&self, value: Variant) {
        let (given, stored) = (Place { value, ..self.whole() }, self.stored());
        let has_keys = self
            .export
            .whole
            .layouts()
            .any(|layout| matches!(layout, Layout::Set(_) | Layout::Map(..)));
        let is_echo = has_keys && given.is_rearranged(&self.export, &stored);
        self.echo.replace(is_echo.then(|| stored.hash_u32()));
        self.whole.replace(if is_echo { given } else { Place { value: stored, ..given } });
    }

    /// Lets the scene show a value that is only being tried out. There is no step to undo.
    pub fn preview(&self, path: &[Step], value: &Variant) {
        let is_key = path.iter().any(|step| matches!(step, Step::Key(_)));
        if let Some(mut owner) = self.owner().filter(|_| !is_key && self.together().is_none())
            && let Some(Ok(whole)) = self.replaced(&self.whole(), path, value.clone())
        {
            owner.set(self.export.name.as_str(), &whole);
        }
    }

    /// Makes a row the one that Copy and Paste mean. The inspector knows only the frame, so that is
    /// reported as selected, which clears the selection of other properties.
    pub fn select(&self, row: Option<Gd<EditorProperty>>) {
        let old = self.selected.take();
        if row.is_some() {
            let (mut frame, name) = (self.frame.clone(), self.export.name.as_str());
            frame.emit_signal("selected", vslice![name, -1]);
            frame.deselect();
        }
        self.selected.replace(row.clone());
        if let Some(mut old) =
            old.filter(Gd::is_instance_valid).filter(|old| Some(old) != row.as_ref())
        {
            old.deselect();
        }
    }
}
