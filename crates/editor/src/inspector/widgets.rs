//! Controls that look like those in Godot's own rows.

use std::rc::Rc;

use godot::classes::control::{MouseFilter, SizeFlags};
use godot::classes::editor_toaster::Severity;
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{
    Button, Control, EditorInspector, EditorInterface, EditorProperty, HBoxContainer,
    PanelContainer, StyleBox, Texture2D, VBoxContainer,
};
use godot::global::var_to_str;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};

use super::cells::Cells;
use crate::signals;

/// The most characters of a value that a label shows.
const LONGEST_TEXT: usize = 80;

/// How many levels of nested resources the editor's theme has a colour for.
const TINTS: usize = 16;

pub fn connect<T: Inherits<Object>>(object: &Gd<T>, signal: &str, callable: &Callable) {
    signals::connect(&mut object.clone().upcast(), signal, callable);
}

/// Calls a function at each signal, for as long as its receiver lives.
pub fn listen<T: Inherits<Object>, R: 'static>(
    object: &Gd<T>,
    signal: &str,
    receiver: &Rc<R>,
    hear: impl Fn(&Rc<R>, &[&Variant]) + 'static,
) {
    let receiver = Rc::downgrade(receiver);
    let callable = Callable::from_fn(signal.to_owned(), move |arguments| {
        receiver.upgrade().inspect(|receiver| hear(receiver, arguments));
    });
    connect(object, signal, &callable);
}

pub fn setting(name: &str) -> Variant {
    let settings = EditorInterface::singleton().get_editor_settings();
    let settings = settings.filter(|settings| settings.has_setting(name));
    settings.map(|settings| settings.get_setting(name)).unwrap_or_default()
}

pub fn scaled(pixels: f32) -> f32 {
    pixels * EditorInterface::singleton().get_editor_scale()
}

pub fn icon(name: &str) -> Option<Gd<Texture2D>> {
    EditorInterface::singleton().get_editor_theme()?.get_icon(name, "EditorIcons")
}

pub fn warning_colour() -> Color {
    let theme = EditorInterface::singleton().get_editor_theme();
    theme.map_or(Color::YELLOW, |theme| theme.get_color("warning_color", "Editor"))
}

pub fn warn(message: &str) {
    if let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster() {
        toaster.push_toast_ex(message).severity(Severity::WARNING).done();
    }
}

/// A name as the inspector is set to show it.
pub fn label_of(name: &str) -> String {
    match setting("interface/inspector/default_property_name_style").booleanize() {
        true => GString::from(name).capitalize().to_string(),
        false => name.to_owned(),
    }
}

/// A value on one short line.
pub fn written(value: &Variant) -> String {
    let text = match value.get_type() {
        VariantType::OBJECT | VariantType::ARRAY | VariantType::DICTIONARY => value.stringify(),
        _ => var_to_str(value),
    };
    match text.len() > LONGEST_TEXT {
        true => format!("{}...", text.left(LONGEST_TEXT as i64)),
        false => text.to_string(),
    }
    .replace('\n', " ")
}

pub fn inspector_of(row: &Gd<EditorProperty>) -> Option<Gd<EditorInspector>> {
    ancestors(row).find_map(|node| node.try_cast().ok())
}

fn ancestors(row: &Gd<EditorProperty>) -> impl Iterator<Item = Gd<Node>> {
    std::iter::successors(row.get_parent(), |node| node.get_parent())
}

/// Godot's own editor for a type. Null stands for any `Variant`.
pub fn editor(cells: &Cells, kind: VariantType, hint: u32, text: &str) -> Gd<EditorProperty> {
    let hint = PropertyHint::try_from_ord(hint as i32).unwrap_or(PropertyHint::NONE);
    let usage = (PropertyUsageFlags::EDITOR | PropertyUsageFlags::NIL_IS_VARIANT).ord() as u32;
    EditorInspector::instantiate_property_editor(&cells.object, kind, "", hint, text, usage)
        .unwrap_or_else(EditorProperty::new_alloc)
}

/// Has a row's signal reach the inspector, which listens only to the frame.
pub fn forward(row: &Gd<EditorProperty>, frame: &Gd<EditorProperty>, signal: &'static str) {
    let mut target = frame.clone();
    let forward = Callable::from_linked_fn(signal, frame, move |arguments| {
        let name = target.get_edited_property();
        target.emit_signal(signal, vslice![name, *arguments[1]]);
    });
    connect(row, signal, &forward);
}

pub fn icon_button(icon_name: &str, tooltip: &str) -> Gd<Button> {
    let mut button = Button::new_alloc();
    button.set_button_icon(icon(icon_name).as_ref());
    button.set_tooltip_text(tooltip);
    button.set_theme_type_variation("EditorInspectorFlatButton");
    button
}

/// The button that folds a row, and says what is in it.
pub fn fold_button() -> Gd<Button> {
    let mut button = Button::new_alloc();
    button.set_toggle_mode(true);
    button.set_clip_text(true);
    button.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
    button.set_h_size_flags(SizeFlags::EXPAND_FILL);
    button.set_theme_type_variation("EditorInspectorButton");
    button.set_auto_translate_mode(godot::classes::node::AutoTranslateMode::DISABLED);
    button
}

pub fn line() -> Gd<HBoxContainer> {
    let mut line = HBoxContainer::new_alloc();
    line.add_theme_constant_override("separation", 0);
    line
}

pub fn column() -> Gd<VBoxContainer> {
    let mut column = VBoxContainer::new_alloc();
    column.set_theme_type_variation("EditorPropertyContainer");
    column
}

/// The bordered box beneath an unfolded row.
pub struct Drawer {
    frame: Gd<EditorProperty>,
    head: Gd<Node2D>,
    panel: Gd<PanelContainer>,
    pub column: Gd<VBoxContainer>,
}

impl Drawer {
    /// It is tinted as that of a resource is, `depth` levels beneath a property.
    pub fn open(frame: &Gd<EditorProperty>, depth: usize) -> Self {
        let (mut frame, mut panel, column) = (frame.clone(), PanelContainer::new_alloc(), column());
        let theme = EditorInterface::singleton().get_editor_theme();
        let tinted = |style: &str| {
            let style = format!("sub_inspector_{style}{}", (depth + 1).min(TINTS));
            theme.as_ref()?.get_stylebox(&style, "EditorStyles")
        };
        if let Some(style) = tinted("bg") {
            panel.add_theme_stylebox_override("panel", &style);
        }
        // A click must give the inspector the focus, or Ctrl+V would paste into the scene.
        panel.set_mouse_filter(MouseFilter::PASS);
        panel.add_child(&column);
        frame.add_child(&panel);
        frame.set_bottom_editor(&panel);
        // The dim label of a read-only row could not be read on the tint.
        let head = head(&frame, &panel, tinted("property_bg").filter(|_| !frame.is_read_only()));
        Self { frame, head, panel, column }
    }

    pub fn close(mut self) {
        // The binding's method cannot be given null.
        self.frame.call("set_bottom_editor", &[Variant::nil()]);
        self.head.hide();
        self.head.queue_free();
        discard(&self.panel);
    }
}

/// Tints a row above its drawer. It is no control, since a row would lay that out as its editor.
fn head(
    frame: &Gd<EditorProperty>,
    panel: &Gd<PanelContainer>,
    style: Option<Gd<StyleBox>>,
) -> Gd<Node2D> {
    let mut head = Node2D::new_alloc();
    head.set_draw_behind_parent(true);
    let (mut canvas, drawer) = (head.clone(), panel.clone());
    let draw = Callable::from_linked_fn("draw", panel, move |_| {
        let size = Vector2::new(drawer.get_size().x, drawer.get_position().y);
        style
            .iter()
            .for_each(|style| canvas.draw_style_box(style, Rect2::new(Vector2::ZERO, size)));
    });
    connect(&head, "draw", &draw);
    connect(panel, "item_rect_changed", &head.callable("queue_redraw"));
    frame.clone().add_child(&head);
    head
}

/// Frees a control that may be in the midst of a signal.
pub fn discard<T: Inherits<Control>>(control: &Gd<T>) {
    let mut control: Gd<Control> = control.clone().upcast();
    control.hide();
    control.queue_free();
}

/// A row with room for controls before its label and after its editor.
pub struct Flanked {
    /// What goes into the list of rows.
    pub outer: Gd<Control>,
    pub before: Gd<HBoxContainer>,
    pub after: Gd<HBoxContainer>,
}

impl Flanked {
    /// From Godot 4.6 a row has such room, which leaves the whole width to what unfolds beneath it.
    pub fn new(row: &Gd<EditorProperty>) -> Self {
        let children = row.get_children();
        let room = |index| {
            let found = children.get(index)?.try_cast::<HBoxContainer>().ok();
            found.filter(|found| found.get_child_count() == 0)
        };
        if let (Some(before), Some(after)) = (room(0), room(1)) {
            return Self { outer: row.clone().upcast(), before, after };
        }
        let (mut outer, before, after) = (line(), line(), line());
        row.clone().set_h_size_flags(SizeFlags::EXPAND_FILL);
        outer.add_child(&before);
        outer.add_child(row);
        outer.add_child(&after);
        Self { outer: outer.upcast(), before, after }
    }
}
