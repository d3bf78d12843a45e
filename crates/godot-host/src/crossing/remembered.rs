//! The Turmeric value that each array or dictionary was made from, for as long as anything holds it.
//!
//! The engine says nothing when a container dies. So the table holds each one, which also keeps its
//! address from being used again, and lets go once it is the only holder. New entries are looked
//! at by the end of their frame, since most are dead by then. Older ones take turns, a fixed number
//! at a time, so no frame pays for the size of the table.

use godot::prelude::Variant;
use turmeric_godot_ffi::{Shared, containers, sharing};

use super::origin::Origin;
use super::tables::{Entry, Remembered, TABLES};

/// How many new entries start a sweep before the frame ends.
const MOST_YOUNG: usize = 64;
/// How many older entries a sweep looks at. It outnumbers the new ones, so the dead cannot pile up.
const OLD_AT_A_TIME: usize = 4 * MOST_YOUNG;

impl Remembered {
    /// Takes out entries that nothing holds. Drop them without the lock, since that may run scripts.
    fn sweep(&mut self) -> Vec<Entry> {
        let turns = self.old.len().min(OLD_AT_A_TIME);
        let due: Vec<usize> = self.old.drain(..turns).chain(self.young.drain(..)).collect();
        let mut dead = vec![];
        for address in due {
            if sharing::is_shared(&self.entries[&address].container) {
                self.old.push_back(address);
            } else {
                dead.extend(self.entries.remove(&address));
            }
        }
        dead
    }
}

/// Notes the origin of an array or a dictionary. Any other value is passed over.
pub fn add(container: &Variant, origin: Origin) {
    let Some(address) = containers::address(container) else { return };
    let mut table = TABLES.remembered.lock();
    let entry = Entry { container: Shared(container.clone()), origin };
    let former = table.entries.insert(address, entry);
    table.young.extend(former.is_none().then_some(address));
    let dead = (table.young.len() >= MOST_YOUNG).then(|| table.sweep());
    drop(table);
    drop((former, dead));
}

pub fn origin(container: &Variant) -> Option<Origin> {
    let address = containers::address(container)?;
    Some(TABLES.remembered.lock().entries.get(&address)?.origin.clone())
}

/// The work between frames.
pub fn sweep() {
    let dead = TABLES.remembered.lock().sweep();
    drop(dead);
}

pub fn forget_all() {
    // A value that is dropped may run a script, which may add more.
    loop {
        let table = std::mem::take(&mut *TABLES.remembered.lock());
        if table.entries.is_empty() {
            break;
        }
    }
}
