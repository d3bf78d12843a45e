//! What the button of a folded row says.

use godot::prelude::*;
use turmeric_engine_api::Layout;

use super::editing::Editing;
use super::place::Place;
use super::widgets;

pub fn of(editing: &Editing, place: &Place) -> String {
    let name = |part: &turmeric_engine_api::Part| {
        part.title().trim_start_matches('(').split(' ').next().unwrap_or_default().to_owned()
    };
    let (title, parts) = (name(&place.part), || place.parts(&editing.export));
    match place.part.layout() {
        // The size comes first, as a narrow inspector clips the end.
        Layout::List(element) => format!("{} × {}", place.len(), name(&place.part.at(*element))),
        Layout::Set(_) => format!("Set ({})", place.len()),
        Layout::Map(..) => format!("Map ({})", place.len()),
        Layout::Tuple(_) => {
            let written: Vec<_> = parts().map(|part| widgets::written(&part.value)).collect();
            written.join(", ")
        }
        // The first text in a struct is most often its name, which tells it from its neighbours.
        _ => {
            let is_text = |part: &Place| {
                matches!(part.part.layout(), Layout::Leaf(_))
                    && matches!(
                        part.value.get_type(),
                        VariantType::STRING | VariantType::STRING_NAME
                    )
            };
            match parts().find(is_text).filter(|text| text.value.booleanize()) {
                Some(text) => {
                    format!("{title} {}", widgets::written(&text.value.stringify().to_variant()))
                }
                None => title,
            }
        }
    }
}
