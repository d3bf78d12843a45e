//! The object that rows edit in place of the real one.
//!
//! Godot's editors read a property of an object, and so do its Copy and its revert arrow. A part of
//! a value is no property, so each row keeps what it shows in a cell here, named by the way to it.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;
use rustc_hash::FxHashMap;

#[derive(GodotClass)]
#[class(tool, init, internal, base = RefCounted)]
pub struct TurmericCells {
    cells: RefCell<FxHashMap<String, Cell>>,
    folds: RefCell<FxHashMap<String, bool>>,
    pages: RefCell<FxHashMap<String, usize>>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub value: Variant,
    pub revert: Option<Variant>,
    pub preview: Option<Preview>,
}

/// Hears of a value that an editor only tries out, as a colour picker does while it is open.
type Preview = Rc<dyn Fn(&Variant)>;

#[godot_api]
impl IRefCounted for TurmericCells {
    fn on_get(&self, name: StringName) -> Option<Variant> {
        Some(self.cells.borrow().get(&name.to_string())?.value.clone())
    }

    fn on_set(&mut self, name: StringName, value: Variant) -> bool {
        let Some(cell) = self.cells.get_mut().get_mut(&name.to_string()) else { return false };
        cell.value = value;
        cell.preview.iter().for_each(|preview| preview(&cell.value));
        true
    }

    fn on_property_get_revert(&self, name: StringName) -> Option<Variant> {
        self.cells.borrow().get(&name.to_string())?.revert.clone()
    }
}

impl TurmericCells {
    pub fn put(&self, name: &str, cell: Cell) {
        let _old = self.cells.borrow_mut().insert(name.into(), cell);
    }

    pub fn put_value(&self, name: &str, value: &Variant) {
        if let Some(cell) = self.cells.borrow_mut().get_mut(name) {
            cell.value = value.clone();
        }
    }

    /// Whether a row is unfolded, if that has ever been chosen.
    pub fn is_unfolded(&self, name: &str) -> Option<bool> {
        self.folds.borrow().get(name).copied()
    }

    pub fn unfold(&self, name: &str, is_unfolded: bool) {
        self.folds.borrow_mut().insert(name.into(), is_unfolded);
    }

    /// Has the folds and pages within a collection's elements follow them to their new indices.
    pub fn follow(&self, collection: &str, new_index: impl Fn(usize) -> Option<usize>) {
        let prefix = format!("{collection}/");
        let renamed = |name: String| {
            let Some(within) = name.strip_prefix(&prefix) else { return Some(name) };
            let (index, rest) = within.split_at(within.find('/').unwrap_or(within.len()));
            Some(format!("{prefix}{}{rest}", new_index(index.parse().ok()?)?))
        };
        rename(&self.folds, renamed);
        rename(&self.pages, renamed);
    }

    pub fn page(&self, name: &str) -> usize {
        self.pages.borrow().get(name).copied().unwrap_or(0)
    }

    pub fn turn_to(&self, name: &str, page: usize) {
        self.pages.borrow_mut().insert(name.into(), page);
    }
}

fn rename<T>(map: &RefCell<FxHashMap<String, T>>, renamed: impl Fn(String) -> Option<String>) {
    let old = map.take().into_iter();
    map.replace(old.filter_map(|(name, value)| Some((renamed(name)?, value))).collect());
}

type Key = (InstanceId, String);

thread_local! {
    /// The cells of properties that are not on show, while the plugin lives.
    static RESTING: RefCell<Option<FxHashMap<Key, Gd<TurmericCells>>>> = const { RefCell::new(None) };
}

pub fn start() {
    RESTING.set(Some(FxHashMap::default()));
}

pub fn stop() {
    RESTING.take();
}

/// The cells of one property. The inspector makes its rows anew at each selection, and these
/// outlast them, so that what was unfolded stays so. That goes for Godot's own editors too, which
/// note it in the object that they edit.
pub struct Cells {
    key: Key,
    pub object: Gd<TurmericCells>,
}

impl Cells {
    pub fn of(owner: &Gd<Object>, property: &str) -> Self {
        let key = (owner.instance_id(), property.to_owned());
        let resting = RESTING.with_borrow_mut(|resting| {
            let resting = resting.as_mut()?;
            resting.retain(|(owner, _), _| owner.lookup_validity());
            resting.remove(&key)
        });
        Self { key, object: resting.unwrap_or_else(TurmericCells::new_gd) }
    }

    pub fn get(&self) -> GdRef<'_, TurmericCells> {
        self.object.bind()
    }
}

impl Drop for Cells {
    fn drop(&mut self) {
        let _values = self.get().cells.take();
        RESTING.with_borrow_mut(|resting| {
            resting.as_mut().map(|resting| resting.insert(self.key.clone(), self.object.clone()))
        });
    }
}
