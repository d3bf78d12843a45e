//! Files, resources and nodes that are dragged onto a vector or a set of them.

use std::rc::Rc;

use godot::classes::{Button, ResourceLoader};
use godot::prelude::*;
use turmeric_engine_api::{EngineType, Layout};

use super::row::Row;
use super::{collection, fitting, place};

/// Has a button add what is dropped on it to a row's collection.
pub fn accept(owner: &Rc<Row>, button: &Gd<Button>) {
    let [asked, told] = [Rc::downgrade(owner), Rc::downgrade(owner)];
    let can_drop = Callable::from_fn("can_drop", move |arguments| {
        asked.upgrade().and_then(|owner| elements(&owner, arguments[1])).is_some()
    });
    let drop = Callable::from_fn("drop", move |arguments| {
        let Some(owner) = told.upgrade() else { return };
        collection::edit(&owner, |_, place, entries| {
            let is_set = matches!(place.part.layout(), Layout::Set(_));
            for element in elements(&owner, arguments[1])? {
                if !is_set || entries.iter().all(|(known, _)| *known != element) {
                    entries.push((element, Variant::nil()));
                }
            }
            Some(())
        });
    });
    button.clone().set_drag_forwarding(&Callable::invalid(), &can_drop, &drop);
}

/// What is being dragged, if all of it fits the collection.
fn elements(owner: &Row, dragged: &Variant) -> Option<Vec<Variant>> {
    let (editing, place) = owner.listed().filter(|_| !owner.is_read_only())?;
    let (Layout::List(element) | Layout::Set(element)) = place.part.layout() else { return None };
    let leaf = place::leaf_of(&place.part.at(*element))?;
    let dragged = dragged
        .try_to::<VarDictionary>()
        .ok()
        .filter(|_| matches!(leaf.ty, EngineType::Object(_)))?;
    let kind = dragged.get("type")?.to_string();
    let found = dragged.get(kind.as_str())?;
    let object = |(path, _): (Variant, _)| match kind.as_str() {
        "files" => {
            let (mut loader, path) = (ResourceLoader::singleton(), path.stringify());
            Some(loader.exists(&path).then(|| loader.load(&path))??.to_variant())
        }
        _ => Some(editing.frame.get_node_or_null(&path.try_to::<NodePath>().ok()?)?.to_variant()),
    };
    let objects = match kind.as_str() {
        "resource" => vec![found],
        "files" | "nodes" => {
            place::entries(&found).into_iter().map(object).collect::<Option<_>>()?
        }
        _ => return None,
    };
    objects.iter().map(|object| fitting::converted(object, &leaf)).collect()
}
