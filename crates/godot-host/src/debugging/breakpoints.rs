//! Finding out whether any Turmeric line has a breakpoint. The engine stores breakpoints and
//! answers for one line at a time, but does not say when one is set.

use std::collections::BTreeSet;
use std::ops::Bound;

use godot::classes::EngineDebugger;
use godot::prelude::*;
use turmeric_bytecode::{Revision, Unit};

use super::session::{Place, SESSION, Sweep};
use super::status::{self, Reason};

const LINES_PER_FRAME: usize = 256;

/// The first of these places that has a breakpoint.
fn first_marked<'a>(places: impl Iterator<Item = &'a Place>) -> Option<&'a Place> {
    let (debugger, mut name) = (EngineDebugger::singleton(), None::<(&str, StringName)>);
    places.into_iter().find(|(file, line)| {
        name.take_if(|(known, _)| *known != &**file);
        debugger
            .is_breakpoint(*line as i32, &name.get_or_insert_with(|| (file, (&**file).into())).1)
    })
}

/// Takes in the lines of code that is about to be linked, so that a breakpoint set before the game
/// started holds from the first call.
pub fn note_unit(unit: &Unit) {
    if status::is_attached() {
        let own = unit.positions.iter().filter(|position| !position.library);
        let mut sweep = SESSION.sweep.lock();
        let mut lines = BTreeSet::new();
        for position in own {
            let place = (position.file.clone(), position.line);
            match &position.revision {
                Some(revision) => _ = sweep.movable.insert((place, revision.clone())),
                None => _ = lines.insert(place),
            }
        }
        // An edit that moves those is followed by a new unit.
        let moved = |((file, line), text): &(Place, Revision)| (file.clone(), text.follow(*line));
        lines.extend(sweep.movable.iter().map(moved));
        let marked = first_marked(lines.iter()).cloned();
        sweep.lines.extend(lines);
        if marked.is_some() {
            sweep.next = marked;
            Reason::Breakpoint.set(true);
        }
    }
}

/// Looks at the next few lines. Before it lets go of a breakpoint, it looks at all of them.
pub fn sweep() {
    let Sweep { lines, next, .. } = &mut *SESSION.sweep.lock();
    let start = next.take().map_or(Bound::Unbounded, Bound::Included);
    let count =
        if Reason::Breakpoint.holds() { lines.len() } else { lines.len().min(LINES_PER_FRAME) };
    let mut ahead = lines.range((start, Bound::Unbounded)).chain(lines.iter());
    let marked = first_marked(ahead.by_ref().take(count));
    Reason::Breakpoint.set(marked.is_some());
    *next = marked.or_else(|| ahead.next()).cloned();
}
