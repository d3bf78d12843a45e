//! The debugger's variables of Turmeric's own types, as rows that unfold.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::{EditorProperty, IEditorProperty, VBoxContainer};
use godot::global::HorizontalAlignment;
use godot::prelude::*;
use godot::register::info::PropertyHint;

use super::cells::{Cell, Cells};
use super::pager::Pager;
use super::remote;
use super::widgets::{self, Drawer};
use crate::tree::Branch;

pub fn editor(holder: &Gd<Object>, name: &GString) -> Option<Gd<EditorProperty>> {
    Branch::of(&holder.get(&StringName::from(name)))?;
    Some(TurmericVariable::new_alloc().upcast())
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorProperty)]
struct TurmericVariable {
    top: Option<Rc<BranchRow>>,
    base: Base<EditorProperty>,
}

#[godot_api]
impl IEditorProperty for TurmericVariable {
    /// The debugger makes its rows anew whenever a value changes.
    fn update_property(&mut self) {
        let frame: Gd<EditorProperty> = self.to_gd().upcast();
        let (holder, name) = (frame.get_edited_object(), frame.get_edited_property());
        if let (None, Some(holder)) = (&self.top, holder)
            && let Some(branch) = Branch::of(&holder.get(&name))
        {
            let cells = Rc::new(Cells::of(&holder, &name.to_string()));
            self.top = Some(BranchRow::new(&frame, &frame, cells, (name.to_string(), 0), branch));
        }
    }
}

struct BranchRow {
    frame: Gd<EditorProperty>,
    /// The variable's own row.
    top: Gd<EditorProperty>,
    cells: Rc<Cells>,
    name: String,
    depth: usize,
    branch: Branch,
    body: RefCell<Option<(Drawer, Vec<Rc<BranchRow>>)>>,
}

impl BranchRow {
    fn new(
        frame: &Gd<EditorProperty>,
        top: &Gd<EditorProperty>,
        cells: Rc<Cells>,
        (name, depth): (String, usize),
        branch: Branch,
    ) -> Rc<Self> {
        let (mut frame, mut button) = (frame.clone(), widgets::fold_button());
        let is_unfolded = cells.get().is_unfolded(&name).unwrap_or(false);
        let arrow = |is_unfolded| {
            widgets::icon(if is_unfolded { "GuiTreeArrowDown" } else { "GuiTreeArrowRight" })
        };
        button.set_text(&branch.text);
        button.set_tooltip_text(&branch.text);
        button.set_text_alignment(HorizontalAlignment::LEFT);
        button.set_toggle_mode(!branch.parts.is_empty());
        if !branch.parts.is_empty() {
            button.set_pressed_no_signal(is_unfolded);
            button.set_button_icon(arrow(is_unfolded).as_ref());
        }
        frame.add_child(&button);
        let row = Rc::new(Self {
            frame,
            top: top.clone(),
            cells,
            name,
            depth,
            branch,
            body: None.into(),
        });
        let toggled = button.clone();
        widgets::listen(&button, "toggled", &row, move |row, arguments| {
            let is_unfolded = arguments[0].booleanize();
            toggled.clone().set_button_icon(arrow(is_unfolded).as_ref());
            row.cells.get().unfold(&row.name, is_unfolded);
            row.show();
        });
        row.show();
        row
    }

    fn show(self: &Rc<Self>) {
        if let Some((drawer, _)) = self.body.take() {
            drawer.close();
        }
        if self.branch.parts.is_empty() || self.cells.get().is_unfolded(&self.name) != Some(true) {
            return;
        }
        let mut drawer = Drawer::open(&self.frame, self.depth);
        let mut pager = Pager::new(self, |row, page| {
            row.cells.get().turn_to(&row.name, page);
            row.show();
        });
        let indices = pager.show(self.cells.get().page(&self.name), self.branch.parts.len());
        let parts = self.branch.parts[indices].iter();
        let rows = parts.filter_map(|(label, value)| self.add(&mut drawer.column, label, value));
        let rows = rows.collect();
        drawer.column.add_child(&pager.line);
        self.body.replace(Some((drawer, rows)));
    }

    /// Adds the row of a part, and gives it if that is a branch.
    fn add(
        &self,
        column: &mut Gd<VBoxContainer>,
        label: &str,
        value: &Variant,
    ) -> Option<Rc<Self>> {
        let (name, branch) = (format!("{}/{label}", self.name), Branch::of(value));
        let id = remote::object_id(value);
        let hint = if id.is_some() { PropertyHint::OBJECT_ID } else { PropertyHint::NONE };
        let value = id.unwrap_or_else(|| value.clone());
        let mut frame = match branch {
            Some(_) => EditorProperty::new_alloc(),
            None => widgets::editor(&self.cells, value.get_type(), hint.ord() as u32, ""),
        };
        self.cells.get().put(&name, Cell { value, ..Cell::default() });
        frame.set_object_and_property(&self.cells.object, &name);
        frame.set_label(label);
        frame.set_read_only(true);
        frame.set_selectable(false);
        widgets::forward(&frame, &self.top, "object_id_selected");
        column.add_child(&frame);
        frame.update_property();
        Some(Self::new(&frame, &self.top, self.cells.clone(), (name, self.depth + 1), branch?))
    }
}
