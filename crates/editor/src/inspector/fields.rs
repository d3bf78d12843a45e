//! The rows beneath a struct, a tuple, a variant or an `Option`.

use std::rc::Rc;

use godot::classes::{EditorProperty, VBoxContainer};
use godot::prelude::*;
use turmeric_engine_api::Layout;
use turmeric_godot_ffi::containers::ask;
use turmeric_godot_host::plain;

use super::cells::Cell;
use super::editing::Editing;
use super::place::{Place, Step};
use super::row::{self, Row, Title};
use super::{fitting, widgets};

pub struct Fields {
    column: Gd<VBoxContainer>,
    rows: Vec<Rc<Row>>,
    strays: Vec<Gd<EditorProperty>>,
}

impl Fields {
    pub fn new(column: &Gd<VBoxContainer>) -> Self {
        Self { column: column.clone(), rows: vec![], strays: vec![] }
    }

    pub fn show(&mut self, editing: &Rc<Editing>, place: &Place) {
        self.strays.drain(..).for_each(|stray| widgets::discard(&stray));
        let holder = payload(editing, place).unwrap_or_else(|| place.clone());
        let mut old = std::mem::take(&mut self.rows).into_iter();
        for step in holder.steps() {
            let Some(part) = editing.enter(&holder, step) else { continue };
            let old = old.next();
            let row = Row::show(old.clone(), editing, part, title(&holder, step));
            row::replace(&self.column, old.as_ref(), Some(&row));
            self.rows.push(row);
        }
        old.for_each(|old| widgets::discard(&old.frame));
        for (key, value) in holder.strays() {
            let stray = stray(editing, &holder, key, value);
            self.column.add_child(&stray);
            self.strays.push(stray);
        }
    }
}

/// The fields of a sum's variant, which go directly beneath the sum.
fn payload(editing: &Editing, sum: &Place) -> Option<Place> {
    let Layout::Sum(_) = sum.part.layout() else { return None };
    let payload = editing.enter(sum, sum.steps().pop()?)?;
    let has_fields = matches!(payload.part.layout(), Layout::Struct(_) | Layout::Tuple(_));
    (has_fields && fitting::misfit(&payload).is_none()).then_some(payload)
}

fn title(holder: &Place, step: Step) -> Title {
    let (text, doc) = match (holder.part.layout(), step) {
        (Layout::Struct(members), Step::Member(index)) => {
            (widgets::label_of(&members[index].name), members[index].doc.clone())
        }
        (_, Step::Member(index)) => (index.to_string(), String::new()),
        (Layout::Sum(cases), Step::Case(index)) => ("Value".into(), cases[index].doc.clone()),
        _ => ("Value".into(), String::new()),
    };
    Title::Label { text, doc }
}

/// The row of a stored entry that names no field. It can be copied, or removed.
fn stray(
    editing: &Rc<Editing>,
    holder: &Place,
    key: Variant,
    value: Variant,
) -> Gd<EditorProperty> {
    let (mut frame, mut line) = (EditorProperty::new_alloc(), widgets::line());
    let (name, written) = (format!("{}/{key}", holder.name), widgets::written(&value));
    editing.cells.get().put(&name, Cell { value, ..Cell::default() });
    frame.set_object_and_property(&editing.cells.object, &name);
    frame.set_label(&key.stringify());
    frame.set_draw_warning(true);
    frame.set_selectable(false);
    let mut text = widgets::fold_button();
    text.set_toggle_mode(false);
    text.set_text(&written);
    text.set_button_icon(widgets::icon("NodeWarning").as_ref());
    let title = holder.part.title();
    text.set_tooltip_text(&format!("{written}\nThis is kept, but {title} has no field `{key}`."));
    let mut remove = widgets::icon_button("Remove", "Remove");
    remove.set_disabled(editing.frame.is_read_only());
    let path = holder.path.clone();
    widgets::listen(&remove, "pressed", editing, move |editing, _| {
        let Some(rest) = editing.find(&path).map(|holder| plain::untyped(&holder.value)) else {
            return;
        };
        ask(&rest, "erase", &[&key]);
        editing.change(&path, rest);
    });
    line.add_child(&text);
    line.add_child(&remove);
    frame.add_child(&line);
    frame
}
