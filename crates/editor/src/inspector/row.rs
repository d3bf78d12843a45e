//! The row of one part of a value, with the rows that unfold beneath it.
//!
//! A row is kept for as long as its [`Look`] stays the same, and only shown its new value, so that
//! an edit takes neither the focus nor a slider from the person who makes it.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::control::SizeFlags;
use godot::classes::node::AutoTranslateMode;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{Button, CheckBox, EditorProperty, HBoxContainer, OptionButton};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use turmeric_engine_api::{Layout, Part, PartId};
use turmeric_godot_host::exports::parts;

use super::cells::Cell;
use super::collection::Collection;
use super::editing::Editing;
use super::fields::Fields;
use super::place::{self, Place, Step};
use super::widgets::{self, Drawer};
use super::{defaults, dropping, fitting, remote, summary};

/// What stands before a row's editor.
#[derive(Clone)]
pub enum Title {
    /// The export's own row, which the inspector has made and labelled.
    Whole,
    Label {
        text: String,
        doc: String,
    },
    /// Nothing, for it lies within another row.
    None,
}

/// What decides which controls a row has.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    part: PartId,
    fits: bool,
    is_read_only: bool,
    /// Whether it is an object in the running game.
    is_remote: bool,
}

impl Look {
    fn of(editing: &Editing, place: &Place) -> Self {
        let fits = fitting::misfit(place).is_none();
        let is_remote = remote::object_id(&place.value).is_some();
        Self { part: place.part.id(), fits, is_read_only: editing.frame.is_read_only(), is_remote }
    }
}

pub struct Row {
    pub frame: Gd<EditorProperty>,
    editing: Weak<Editing>,
    look: Look,
    place: RefCell<Place>,
    header: RefCell<Header>,
    body: RefCell<Option<(Drawer, Body)>>,
}

/// The controls beside the label, unless the frame is one of Godot's editors.
#[derive(Default)]
struct Header {
    line: Option<Gd<HBoxContainer>>,
    check: Option<Gd<CheckBox>>,
    choice: Option<Gd<OptionButton>>,
    /// Folds the row, or shows a value that does not fit.
    button: Option<Gd<Button>>,
    /// What an `Option` holds, if that is small enough.
    held: Option<Rc<Row>>,
}

enum Body {
    Fields(Fields),
    Collection(Collection),
}

/// Whether a part's editor takes one line, and so can share a row with another.
pub fn is_small(part: &Part) -> bool {
    use PropertyHint as Hint;
    use turmeric_engine_api::VariantType::{Bool, Color, Float, Int, NodePath, String, StringName};
    let one_line =
        [Hint::NONE, Hint::RANGE, Hint::ENUM, Hint::PLACEHOLDER_TEXT, Hint::COLOR_NO_ALPHA];
    match part.layout() {
        Layout::Leaf(leaf) => {
            matches!(
                leaf.ty.variant_type(),
                Bool | Int | Float | String | StringName | NodePath | Color
            ) && one_line.iter().any(|hint| hint.ord() as u32 == leaf.hint)
        }
        Layout::Sum(cases) => cases.iter().all(|case| case.payload.is_none()),
        _ => false,
    }
}

impl Row {
    /// Shows a part in its old row if that still suits it. Otherwise the caller must place the new one.
    pub fn show(
        old: Option<Rc<Self>>,
        editing: &Rc<Editing>,
        place: Place,
        title: Title,
    ) -> Rc<Self> {
        let misfit = fitting::misfit(&place);
        let look = Look::of(editing, &place);
        let row = match old {
            Some(old) if old.look == look => old,
            old => {
                old.inspect(|old| old.clear());
                Self::new(editing, look, &place, &title)
            }
        };
        row.place.replace(place.clone());
        if !matches!(title, Title::Whole) {
            row.fill_cell(editing, &place, &title, misfit.as_deref());
        }
        match misfit {
            Some(cause) => row.show_misfit(&place, &cause),
            None if place::leaf_of(&place.part).is_some() => row.frame.clone().update_property(),
            None => row.show_parts(editing, &place),
        }
        row
    }

    fn new(editing: &Rc<Editing>, look: Look, place: &Place, title: &Title) -> Rc<Self> {
        let leaf = place::leaf_of(&place.part).filter(|_| look.fits);
        let mut frame = match (&leaf, title) {
            (_, Title::Whole) => editing.frame.clone(),
            (Some(_), _) if look.is_remote => {
                let hint = PropertyHint::OBJECT_ID.ord() as u32;
                widgets::editor(&editing.cells, VariantType::INT, hint, "")
            }
            (Some(leaf), _) => {
                let kind = VariantType::from_ord(leaf.ty.variant_type() as i32);
                widgets::editor(&editing.cells, kind, leaf.hint, &leaf.hint_string)
            }
            (None, _) => EditorProperty::new_alloc(),
        };
        let row = Rc::new(Self {
            frame: frame.clone(),
            editing: Rc::downgrade(editing),
            look,
            place: place.clone().into(),
            header: RefCell::default(),
            body: RefCell::default(),
        });
        if !matches!(title, Title::Whole) {
            frame.set_read_only(look.is_read_only);
            frame.set_use_folding(editing.frame.is_using_folding());
            frame.set_draw_label(!matches!(title, Title::None));
            frame.set_selectable(!matches!(title, Title::None));
            frame.set_h_size_flags(SizeFlags::EXPAND_FILL);
            row.on(&frame, "property_changed", |editing, place, arguments| {
                let is_changing = arguments.get(3).is_some_and(|flag| flag.booleanize());
                editing.offer(&place, arguments[1], is_changing);
            });
            let selected = frame.clone();
            row.on(&frame, "selected", move |editing, _, _| editing.select(Some(selected.clone())));
            widgets::forward(&frame, &editing.frame, "resource_selected");
            widgets::forward(&frame, &editing.frame, "object_id_selected");
        }
        if leaf.is_none() {
            row.header.replace(row.make_header(&place.part));
        }
        row
    }

    /// Calls a function at each signal, with the row's part as it then is.
    pub fn on<T: Inherits<Object>>(
        self: &Rc<Self>,
        object: &Gd<T>,
        signal: &str,
        hear: impl Fn(&Editing, Place, &[&Variant]) + 'static,
    ) {
        widgets::listen(object, signal, self, move |row, arguments| {
            row.current().inspect(|(editing, place)| hear(editing, place.clone(), arguments));
        });
    }

    pub fn current(&self) -> Option<(Rc<Editing>, Place)> {
        let editing = self.editing.upgrade()?;
        let place = editing.find(&self.place.borrow().path)?;
        Some((editing, place))
    }

    /// The part whose own parts are listed beneath the row: what an `Option` holds, or else the row's.
    pub fn listed(&self) -> Option<(Rc<Editing>, Place)> {
        let (editing, place) = self.current()?;
        let listed = listed(&editing, &place)?;
        Some((editing, listed))
    }

    pub fn suits(&self, editing: &Editing, place: &Place) -> bool {
        self.look == Look::of(editing, place)
    }

    pub fn has_choice(&self) -> bool {
        self.header.borrow().choice.is_some()
    }

    pub fn is_read_only(&self) -> bool {
        self.look.is_read_only
    }

    fn clear(&self) {
        self.header.take().line.inspect(widgets::discard);
        self.close();
    }

    fn close(&self) {
        if let Some((drawer, _)) = self.body.take() {
            drawer.close();
        }
    }

    fn fill_cell(&self, editing: &Rc<Editing>, place: &Place, title: &Title, misfit: Option<&str>) {
        let (weak, path) = (Rc::downgrade(editing), place.path.clone());
        let preview = move |value: &Variant| {
            weak.upgrade().inspect(|editing| editing.preview(&path, value));
        };
        let converted = remote::object_id(&place.value)
            .or_else(|| fitting::converted(&place.value, &place::leaf_of(&place.part)?));
        let cell = Cell {
            value: converted.filter(|_| misfit.is_none()).unwrap_or_else(|| place.value.clone()),
            revert: place.revert.clone().filter(|_| !matches!(title, Title::None)),
            preview: Some(Rc::new(preview)),
        };
        editing.cells.get().put(&place.name, cell);
        let mut frame = self.frame.clone();
        frame.set_object_and_property(&editing.cells.object, &place.name);
        if let Title::Label { text, doc } = title {
            frame.set_label(text);
            frame.set_tooltip_text(format!("{text} : {}\n{doc}", place.part.title()).trim_end());
        }
        let is_draft = editing.is_draft(place);
        frame.set_draw_warning(misfit.is_some() || is_draft);
        frame.set_modulate(if is_draft { widgets::warning_colour() } else { Color::WHITE });
        frame.call("_update_editor_property_status", &[]);
    }

    fn make_header(self: &Rc<Self>, part: &Part) -> Header {
        let (mut frame, mut line) = (self.frame.clone(), widgets::line());
        let mut header = Header { line: Some(line.clone()), ..Header::default() };
        frame.add_child(&line);
        if !self.look.fits {
            let mut text = widgets::fold_button();
            text.set_toggle_mode(false);
            line.add_child(&*header.button.insert(text));
            let mut reset = widgets::icon_button("Clear", "Replace with the type's default");
            reset.set_disabled(self.is_read_only());
            self.on(&reset, "pressed", |editing, place, _| {
                editing.change(&place.path, parts::default_of(&editing.export, &place.part));
            });
            line.add_child(&reset);
            return header;
        }
        let mut shown = part.clone();
        if let Layout::Option(held) = part.layout() {
            shown = part.at(*held);
            line.add_child(&*header.check.insert(self.make_check()));
            frame.add_focusable(header.check.as_ref());
            if is_small(&shown) {
                return header;
            }
        }
        let mut button = if matches!(shown.layout(), Layout::Sum(_)) {
            line.add_child(&*header.choice.insert(self.make_choice(&shown)));
            frame.add_focusable(header.choice.as_ref());
            let mut button = widgets::icon_button("CollapseTree", "Fold or unfold the fields");
            button.set_flat(true);
            button
        } else {
            widgets::fold_button()
        };
        button.set_toggle_mode(true);
        self.on(&button, "toggled", |editing, place, arguments| {
            editing.cells.get().unfold(&place.name, arguments[0].booleanize());
            editing.refresh_soon();
        });
        dropping::accept(self, &button);
        line.add_child(&button);
        frame.add_focusable(&button);
        Header { button: Some(button), ..header }
    }

    fn make_check(self: &Rc<Self>) -> Gd<CheckBox> {
        let mut check = CheckBox::new_alloc();
        check.set_flat(true);
        check.set_disabled(self.is_read_only());
        self.on(&check, "toggled", |editing, place, arguments| {
            let Layout::Option(held) = place.part.layout() else { return };
            let held = place.part.at(*held);
            let first = place.revert.as_ref().and_then(|it| parts::split_option(it, &held));
            let default = || first.unwrap_or_else(|| parts::default_of(&editing.export, &held));
            let payload = arguments[0].booleanize().then(default);
            editing.cells.get().unfold(&place.name, true);
            editing.change(&place.path, parts::join_option(payload, &held));
        });
        check
    }

    fn make_choice(self: &Rc<Self>, sum: &Part) -> Gd<OptionButton> {
        let mut choice = OptionButton::new_alloc();
        choice.set_flat(true);
        choice.set_clip_text(true);
        choice.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
        choice.set_fit_to_longest_item(false);
        choice.set_h_size_flags(SizeFlags::EXPAND_FILL);
        choice.set_theme_type_variation("EditorInspectorButton");
        choice.set_auto_translate_mode(AutoTranslateMode::DISABLED);
        choice.set_disabled(self.is_read_only());
        if let Layout::Sum(cases) = sum.layout() {
            // The variants of a union are types, whose names are not to be respelled.
            let is_union = cases.iter().any(|case| case.known_by.is_some());
            for (index, case) in (0..).zip(cases) {
                let name = case.name.to_string();
                choice.add_item(&if is_union { name } else { widgets::label_of(&name) });
                choice.set_item_tooltip(index, &case.doc);
            }
        }
        widgets::listen(&choice, "item_selected", self, |row, arguments| {
            row.choose(arguments[0].try_to::<u32>().unwrap_or(0) as usize);
        });
        choice
    }

    fn choose(&self, index: usize) -> Option<()> {
        let (editing, sum) = self.listed()?;
        let Layout::Sum(cases) = sum.part.layout() else { return None };
        editing.cells.get().unfold(&self.place.borrow().name, true);
        let case = defaults::default_of_case(&editing.export, &sum.part, cases.get(index)?);
        editing.change(&sum.path, case);
        Some(())
    }

    fn show_misfit(&self, place: &Place, cause: &str) {
        let Some(mut button) = self.header.borrow().button.clone() else { return };
        // An export is null while its default is one that only the running game can tell.
        if place.path.is_empty() && place.value.is_nil() {
            button.set_text("Set when the game runs");
            button.set_button_icon(Gd::null_arg());
            return button.set_tooltip_text("The button beside this gives it a value here.");
        }
        let written = widgets::written(&place.value);
        button.set_text(&written);
        button.set_button_icon(widgets::icon("NodeWarning").as_ref());
        button.set_tooltip_text(&format!("{written}\nThis is kept, but does not fit: {cause}."));
    }

    fn show_parts(self: &Rc<Self>, editing: &Rc<Editing>, place: &Place) {
        let listed = listed(editing, place);
        let is_there = listed.is_some();
        let mut header = self.header.borrow_mut();
        if let Some(check) = &mut header.check {
            check.set_pressed_no_signal(is_there);
            check.set_text(if is_there { "" } else { "None" });
        }
        let Some(mut button) = header.button.clone() else {
            return header.show_held(editing, listed);
        };
        // What an `Option` holds may be of no use as a list of parts, and then has a row of its own.
        let parted = listed.clone().filter(|listed| {
            fitting::misfit(listed).is_none()
                && !matches!(listed.part.layout(), Layout::Leaf(_) | Layout::Option(_))
        });
        let mut has_parts = is_there;
        if let Some(choice) = &mut header.choice {
            let case = parted.as_ref().and_then(|sum| sum.steps().pop());
            choice.set_visible(is_there);
            choice.select(if let Some(Step::Case(index)) = case { index as i32 } else { -1 });
            has_parts &= case.is_none_or(|case| {
                parted.as_ref().and_then(|sum| editing.enter(sum, case)).is_some()
            });
        }
        let is_open_at_first = header.choice.is_some() || parted.is_none();
        let chosen = editing.cells.get().is_unfolded(&place.name);
        let is_unfolded =
            has_parts && chosen.unwrap_or(is_open_at_first && !is_nested(editing, place));
        button.set_visible(has_parts);
        button.set_pressed_no_signal(is_unfolded);
        if header.choice.is_some() {
            // A plain arrow would look like a second drop-down.
            let icon = if is_unfolded { "CollapseTree" } else { "ExpandTree" };
            button.set_button_icon(widgets::icon(icon).as_ref());
        } else {
            let text = parted.as_ref().map_or("Some".into(), |listed| summary::of(editing, listed));
            button.set_text(&text);
            button.set_tooltip_text(&format!("{text} : {}", place.part.title()));
        }
        drop(header);
        match is_unfolded {
            true => self.show_body(editing, parted.as_ref().unwrap_or(place)),
            false => self.close(),
        }
    }

    fn show_body(self: &Rc<Self>, editing: &Rc<Editing>, listed: &Place) {
        let is_collection =
            matches!(listed.part.layout(), Layout::List(_) | Layout::Set(_) | Layout::Map(..));
        let is_other = |(_, body): &(_, Body)| matches!(body, Body::Collection(_)) != is_collection;
        if self.body.borrow().as_ref().is_some_and(is_other) {
            self.close();
        }
        let (drawer, mut body) = self.body.take().unwrap_or_else(|| {
            let drawer = Drawer::open(&self.frame, self.place.borrow().path.len());
            let body = match is_collection {
                true => Body::Collection(Collection::new(self, &drawer.column, &listed.part)),
                false => Body::Fields(Fields::new(&drawer.column)),
            };
            (drawer, body)
        });
        match &mut body {
            Body::Fields(fields) => fields.show(editing, listed),
            Body::Collection(collection) => collection.show(self, editing, listed),
        }
        self.body.replace(Some((drawer, body)));
    }
}

impl Header {
    fn show_held(&mut self, editing: &Rc<Editing>, held: Option<Place>) {
        let old = self.held.take();
        self.held = held.map(|held| Row::show(old.clone(), editing, held, Title::None));
        if let Some(line) = &self.line {
            replace(line, old.as_ref(), self.held.as_ref());
        }
    }
}

/// Puts a row where another was, or else last, unless they are the same.
pub fn replace<T: Inherits<Node>>(parent: &Gd<T>, old: Option<&Rc<Row>>, new: Option<&Rc<Row>>) {
    if old.zip(new).is_some_and(|(old, new)| Rc::ptr_eq(old, new)) {
        return;
    }
    match (old, new) {
        (Some(old), Some(new)) => old.frame.clone().add_sibling(&new.frame),
        (None, Some(new)) => parent.clone().upcast().add_child(&new.frame),
        _ => {}
    }
    old.inspect(|old| widgets::discard(&old.frame));
}

fn listed(editing: &Editing, place: &Place) -> Option<Place> {
    match place.part.layout() {
        Layout::Option(_) => editing.enter(place, Step::Held),
        _ => Some(place.clone()),
    }
}

/// Whether a part lies within another of its type. Such a one starts folded, as there may be many more.
fn is_nested(editing: &Editing, place: &Place) -> bool {
    let mut outer = (0..place.path.len()).filter_map(|depth| editing.find(&place.path[..depth]));
    outer.any(|outer| outer.part.title() == place.part.title())
}
