//! The rows beneath a vector, a set or a map: one page of its elements, and the means to add, remove
//! and move them.

use std::rc::Rc;

use godot::classes::control::{CursorShape, MouseFilter, SizeFlags};
use godot::classes::{
    Button, Control, EditorSpinSlider, HBoxContainer, InputEventMouseButton, InputEventMouseMotion,
    Label, VBoxContainer,
};
use godot::global::MouseButton;
use godot::prelude::*;
use turmeric_engine_api::{Layout, Part};
use turmeric_godot_host::exports::parts;
use turmeric_godot_host::plain;
use turmeric_runtime::to_index;

use super::editing::Editing;
use super::pager::{Pager, page_length};
use super::place::{self, Place, Step};
use super::row::{self, Row, Title};
use super::widgets::{self, Flanked};
use super::{dropping, keys};

/// The most elements that the Size field makes, so that a slip of a finger cannot hang the editor.
const LARGEST_SIZE: usize = 100_000;

/// How much of its row the index of a sum takes. Half would leave too little for the variant's name.
const INDEX_SHARE: f32 = 0.4;

type Entries = Vec<(Variant, Variant)>;

pub struct Collection {
    size: Option<Gd<EditorSpinSlider>>,
    list: Gd<VBoxContainer>,
    pager: Pager,
    slots: Vec<Slot>,
}

/// The controls of one element on the page.
struct Slot {
    column: Gd<VBoxContainer>,
    /// The element, or a map's key and its value.
    rows: Vec<Rc<Row>>,
}

impl Collection {
    pub fn new(owner: &Rc<Row>, column: &Gd<VBoxContainer>, part: &Part) -> Self {
        let (mut column, list) = (column.clone(), widgets::column());
        let size = matches!(part.layout(), Layout::List(_)).then(|| size_field(owner, &mut column));
        column.add_child(&list);
        let mut add = Button::new_alloc();
        add.set_text("Add Element");
        add.set_button_icon(widgets::icon("Add").as_ref());
        add.set_theme_type_variation("InspectorActionButton");
        add.set_h_size_flags(SizeFlags::SHRINK_CENTER);
        add.set_disabled(owner.is_read_only());
        widgets::listen(&add, "pressed", owner, |owner, _| edit(owner, add_element));
        dropping::accept(owner, &add);
        column.add_child(&add);
        let pager = Pager::new(owner, |owner, page| {
            let Some((editing, place)) = owner.listed() else { return };
            editing.cells.get().turn_to(&place.name, page);
            editing.refresh_soon();
        });
        column.add_child(&pager.line);
        Self { size, list, pager, slots: vec![] }
    }

    pub fn show(&mut self, owner: &Rc<Row>, editing: &Rc<Editing>, place: &Place) {
        if let Some(size) = &mut self.size {
            size.set_block_signals(true);
            size.set_max(LARGEST_SIZE.max(place.len()) as f64);
            size.set_value(place.len() as f64);
            size.set_block_signals(false);
        }
        let page = editing.cells.get().page(&place.name);
        let indices = self.pager.show(page, place.len());
        editing.cells.get().turn_to(&place.name, indices.start / page_length());
        self.list.set_visible(!indices.is_empty());
        let mut old = std::mem::take(&mut self.slots).into_iter();
        for (position, index) in indices.enumerate() {
            let mut slot = old.next().unwrap_or_else(|| {
                let column = widgets::column();
                self.list.add_child(&column);
                Slot { column, rows: vec![] }
            });
            // A drag leaves the slots out of order.
            self.list.move_child(&slot.column, position as i32);
            slot.show(owner, editing, place, index, position);
            self.slots.push(slot);
        }
        old.for_each(|slot| widgets::discard(&slot.column));
    }
}

impl Slot {
    fn show(
        &mut self,
        owner: &Rc<Row>,
        editing: &Rc<Editing>,
        place: &Place,
        index: usize,
        position: usize,
    ) {
        let label = |text: String| Title::Label { text, doc: String::new() };
        let (steps, is_shared) = match place.part.layout() {
            Layout::Map(key, _) if row::is_small(&place.part.at(*key)) => (
                vec![(Step::Key(index), Title::None), (Step::Value(index), label(" ".into()))],
                true,
            ),
            Layout::Map(..) => {
                let key = (Step::Key(index), label("Key".into()));
                (vec![key, (Step::Value(index), label("Value".into()))], false)
            }
            Layout::Set(_) => (vec![(Step::Key(index), label(index.to_string()))], false),
            _ => (vec![(Step::Element(index), label(index.to_string()))], false),
        };
        let show = |old: &[Rc<Row>]| -> Vec<Rc<Row>> {
            let rows = steps.iter().enumerate().filter_map(|(nth, (step, title))| {
                let part = editing.enter(place, *step)?;
                Some(Row::show(old.get(nth).cloned(), editing, part, title.clone()))
            });
            rows.collect()
        };
        let old = std::mem::take(&mut self.rows);
        let is_kept = !old.is_empty()
            && old.iter().zip(&steps).all(|(row, (step, _))| {
                editing.enter(place, *step).is_some_and(|part| row.suits(editing, &part))
            });
        self.rows = show(if is_kept { &old } else { &[] });
        if !is_kept {
            let is_ordered = matches!(place.part.layout(), Layout::List(_));
            self.arrange(owner, is_shared, is_ordered, position);
        }
    }

    /// Lays out new rows. A small key is `shared`: it takes the place of its value's label.
    fn arrange(&mut self, owner: &Rc<Row>, is_shared: bool, is_ordered: bool, position: usize) {
        let controls = self.column.get_children();
        controls
            .iter_shared()
            .filter_map(|old| old.try_cast::<Control>().ok())
            .for_each(|old| widgets::discard(&old));
        let Some(main) = self.rows.get(is_shared as usize) else { return };
        let Flanked { outer, mut before, mut after } = Flanked::new(&main.frame);
        if is_ordered {
            if main.has_choice() {
                main.frame.clone().set_name_split_ratio(INDEX_SHARE);
            }
            before.add_child(&handle(owner, &self.column, position));
        }
        if is_shared {
            before.set_h_size_flags(SizeFlags::EXPAND_FILL);
            before.add_child(&self.rows[0].frame);
            // Room for the value's revert arrow, and to right-click its row.
            let mut gap = Control::new_alloc();
            gap.set_custom_minimum_size(Vector2::new(widgets::scaled(28.0), 0.0));
            gap.set_mouse_filter(MouseFilter::IGNORE);
            before.add_child(&gap);
        }
        let mut remove = widgets::icon_button("Remove", "Remove");
        remove.set_disabled(owner.is_read_only());
        widgets::listen(&remove, "pressed", owner, move |owner, _| {
            edit(owner, |editing, place, entries| {
                let index = first_shown(editing, place) + position;
                (index < entries.len()).then(|| entries.remove(index))?;
                let new_index = |old| (old != index).then(|| old - usize::from(old > index));
                editing.cells.get().follow(&place.name, new_index);
                Some(())
            });
        });
        after.add_child(&remove);
        self.column.add_child(&outer);
        if let (false, Some(value)) = (is_shared, self.rows.get(1)) {
            self.column.add_child(&value.frame);
        }
    }
}

fn first_shown(editing: &Editing, place: &Place) -> usize {
    editing.cells.get().page(&place.name) * page_length()
}

/// Changes the elements of a row's collection, unless `change` gives `None`.
pub fn edit(owner: &Row, change: impl FnOnce(&Editing, &Place, &mut Entries) -> Option<()>) {
    let Some((editing, place)) = owner.listed() else { return };
    let mut entries = place::entries(&place.value);
    if change(&editing, &place, &mut entries).is_none() {
        return editing.refresh_soon();
    }
    let value = match place.part.layout() {
        Layout::Map(..) => plain::dictionary(entries),
        _ => entries.into_iter().map(|(element, _)| element).collect::<VarArray>().to_variant(),
    };
    editing.change(&place.path, value);
}

fn add_element(editing: &Editing, place: &Place, entries: &mut Entries) -> Option<()> {
    let default = |id| parts::default_of(&editing.export, &place.part.at(id));
    let fresh = |id| {
        let key = keys::fresh(&editing.export, &place.part.at(id), &place.value);
        if key.is_none() {
            widgets::warn(&format!("{} has no key left to give a new element.", place.name));
        }
        key
    };
    let entry = match *place.part.layout() {
        Layout::List(element) => (default(element), Variant::nil()),
        Layout::Set(element) => (fresh(element)?, Variant::nil()),
        Layout::Map(key, value) => (fresh(key)?, default(value)),
        _ => return None,
    };
    let cells = editing.cells.get();
    cells.turn_to(&place.name, entries.len() / page_length());
    cells.unfold(&format!("{}/{}", place.name, entries.len()), true);
    entries.push(entry);
    Some(())
}

fn size_field(owner: &Rc<Row>, column: &mut Gd<VBoxContainer>) -> Gd<EditorSpinSlider> {
    let (mut line, mut label, mut size) =
        (HBoxContainer::new_alloc(), Label::new_alloc(), EditorSpinSlider::new_alloc());
    label.set_text("Size:");
    label.set_h_size_flags(SizeFlags::EXPAND_FILL);
    size.set_h_size_flags(SizeFlags::EXPAND_FILL);
    size.set_step(1.0);
    size.set_editing_integer(true);
    size.set_read_only(owner.is_read_only());
    widgets::listen(&size, "value_changed", owner, |owner, arguments| {
        edit(owner, |editing, place, entries| {
            let Layout::List(element) = place.part.layout() else { return None };
            let default =
                || (parts::default_of(&editing.export, &place.part.at(*element)), Variant::nil());
            entries.resize_with(arguments[0].try_to::<f64>().ok()? as u32 as usize, default);
            Some(())
        });
    });
    line.add_child(&label);
    line.add_child(&size);
    column.add_child(&line);
    size
}

/// The grip by which an element is dragged. The slot follows the pointer, and the value changes
/// when it is let go. Let go beyond the page, the element goes to the next one.
fn handle(owner: &Rc<Row>, slot: &Gd<VBoxContainer>, position: usize) -> Gd<Button> {
    let mut handle = widgets::icon_button("TripleBar", "Drag to move");
    handle.set_default_cursor_shape(CursorShape::MOVE);
    handle.set_disabled(owner.is_read_only());
    let (slot, grip) = (slot.clone(), handle.clone());
    widgets::listen(&handle, "gui_input", owner, move |owner, arguments| {
        let list = slot.get_parent().and_then(|list| list.try_cast::<Control>().ok());
        let Some(mut list) = list.filter(|_| !owner.is_read_only()) else { return };
        let height = |within: Vector2| (grip.get_global_transform() * within).y;
        if let Ok(motion) = arguments[0].try_to::<Gd<InputEventMouseMotion>>()
            && motion.get_button_mask().is_set(godot::global::MouseButtonMask::LEFT)
        {
            let others = list.get_children();
            let above = others
                .iter_shared()
                .filter_map(|other| other.try_cast::<VBoxContainer>().ok())
                .filter(|other| {
                    *other != slot
                        && other.is_visible()
                        && other.get_global_rect().center().y < height(motion.get_position())
                });
            list.move_child(&slot, above.count() as i32);
        } else if let Ok(click) = arguments[0].try_to::<Gd<InputEventMouseButton>>()
            && click.get_button_index() == MouseButton::LEFT
            && !click.is_pressed()
        {
            let (page, pointer) = (list.get_global_rect(), height(click.get_position()));
            let beyond = i64::from(pointer > page.end().y) - i64::from(pointer < page.position.y);
            let target = i64::from(slot.get_index()) + beyond;
            edit(owner, |editing, place, entries| {
                move_element(editing, place, entries, position, target)
            });
        }
    });
    handle
}

/// Both positions count from the top of the page.
fn move_element(
    editing: &Editing,
    place: &Place,
    entries: &mut Entries,
    from: usize,
    to: i64,
) -> Option<()> {
    let (first, last) = (first_shown(editing, place), entries.len().checked_sub(1)?);
    let (from, to) = (first + from, to_index((first as i64 + to).max(0)).min(last));
    let moved = (from != to && from <= last).then(|| entries.remove(from))?;
    entries.insert(to, moved);
    editing.cells.get().follow(&place.name, |old| {
        let closed_up = old - usize::from(old > from);
        Some(if old == from { to } else { closed_up + usize::from(closed_up >= to) })
    });
    editing.cells.get().turn_to(&place.name, to / page_length());
    Some(())
}
