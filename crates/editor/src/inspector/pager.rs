//! The buttons that turn the pages of a long collection. Only one page has rows.

use std::ops::Range;
use std::rc::Rc;

use godot::classes::box_container::AlignmentMode;
use godot::classes::{Button, HBoxContainer, Label, LineEdit};
use godot::prelude::*;
use turmeric_runtime::to_index;

use super::widgets;

pub struct Pager {
    pub line: Gd<HBoxContainer>,
    /// First, previous, next and last.
    buttons: [Gd<Button>; 4],
    number: Gd<LineEdit>,
    count: Gd<Label>,
}

pub fn page_length() -> usize {
    let length = widgets::setting("interface/inspector/max_array_dictionary_items_per_page");
    length.try_to::<u32>().map_or(20, |length| length.max(1) as usize)
}

impl Pager {
    /// `turn` is given the page that is asked for, from 0, which may be past the last.
    pub fn new<R: 'static>(receiver: &Rc<R>, turn: fn(&Rc<R>, usize)) -> Self {
        let (mut line, mut number, count) =
            (HBoxContainer::new_alloc(), LineEdit::new_alloc(), Label::new_alloc());
        line.set_alignment(AlignmentMode::CENTER);
        number.add_theme_constant_override("minimum_character_width", 2);
        number.set_expand_to_text_length_enabled(true);
        let typed = |number: &Gd<LineEdit>| number.get_text().to_int().saturating_sub(1);
        let moves = [("First", i64::MIN), ("Previous", -1), ("Next", 1), ("Last", i64::MAX)];
        let buttons = moves.map(|(name, distance)| {
            let button = widgets::icon_button(&format!("Page{name}"), &format!("{name} Page"));
            let number = number.clone();
            widgets::listen(&button, "pressed", receiver, move |receiver, _| {
                turn(receiver, to_index(typed(&number).saturating_add(distance).max(0)));
            });
            button
        });
        let field = number.clone();
        widgets::listen(&number, "text_submitted", receiver, move |receiver, _| {
            turn(receiver, to_index(typed(&field).max(0)));
        });
        buttons[..2].iter().for_each(|button| line.add_child(button));
        line.add_child(&number);
        line.add_child(&count);
        buttons[2..].iter().for_each(|button| line.add_child(button));
        Self { line, buttons, number, count }
    }

    /// Shows a page of so many elements, or the last if there is no such page. Gives their indices.
    pub fn show(&mut self, page: usize, elements: usize) -> Range<usize> {
        let length = page_length();
        let last = elements.saturating_sub(1) / length;
        let page = page.min(last);
        self.line.set_visible(last > 0);
        self.number.set_text(&(page + 1).to_string());
        self.count.set_text(&format!("/ {}", last + 1));
        for (index, button) in self.buttons.iter_mut().enumerate() {
            button.set_disabled(page == if index < 2 { 0 } else { last });
        }
        page * length..elements.min((page + 1) * length)
    }
}
