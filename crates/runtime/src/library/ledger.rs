//! Decides whether a top-level definition keeps its value when its module is read again.
//!
//! Each stored definition has a ledger. A value is *state* if it is mutable, or the program has
//! changed what it holds; state is always kept. Any other value is a constant, and is computed
//! again when its *recipe*, the hash of the code that computes it, has changed.
//!
//! A *reading* numbers one version of a module, and later readings have higher numbers. A value
//! arrives here as the three registers of an `any`.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use parking_lot::Mutex;

use crate::{Boxed, Closure, Error, Natives, Ref, StackFrame, reclaim, report};

/// The recipe of a mutable definition, which is never computed again.
const MUTABLE: i64 = 0;
/// The recipe of an object, which may have changed though it looks the same.
const OBJECT: i64 = 1;

type Handle = Boxed<Mutex<Ledger>>;

#[derive(Default)]
struct Ledger {
    entry: Option<Entry>,
    /// The entry that the last value computed took the place of.
    former: Option<Entry>,
    /// The entry of the value that is put aside while the module's statements run again, and
    /// whether that value is state.
    aside: Option<(Entry, bool)>,
    retired: Vec<Retired>,
}

/// The value that a definition had under an earlier type, which older code can still change.
struct Retired {
    ty: i64,
    /// What it shares with the value that took its place. A change to that is not lost.
    shared: Vec<Ref>,
    /// Its bits and digest at the last look.
    seen: (i64, Option<u64>),
}

/// Each looks at one retired value, and reports a change.
static WATCHES: Mutex<Vec<Closure>> = Mutex::new(Vec::new());

/// Reports what code from before a reload has written to definitions whose types have changed.
pub fn report_lost_writes() {
    let watches = WATCHES.lock().clone();
    watches.iter().for_each(|watch| drop(watch.run()));
}

/// Lets go of the code that [`report_lost_writes`] runs.
pub fn stop_watching_writes() {
    let watches = std::mem::take(&mut *WATCHES.lock());
    drop(watches);
}

#[derive(Clone, Copy)]
struct Entry {
    /// The reading that computed the value.
    born: i64,
    /// The number of its type.
    ty: i64,
    recipe: i64,
    /// Its digest when it was computed, if changes in it can be seen.
    first: Option<u64>,
    /// Its digest when the module's statements had run.
    settled: Option<u64>,
}

pub(super) fn register(natives: &mut Natives) {
    natives.add("ledger-open", |known: Ref| match known.is_null() {
        true => Handle::new(Mutex::default()).into(),
        false => known,
    });
    natives.add("ledger-type", |ledger: &Handle, restart: i64| {
        let entry = &mut ledger.lock().entry;
        entry.take_if(|entry| entry.born < restart);
        entry.map_or(-1, |entry| entry.ty)
    });
    natives.add(
        "ledger-is-outdated",
        |ledger: &Handle, recipe: i64, _: i64, bits: i64, held: Ref| {
            let entry = ledger.lock().entry;
            entry.is_some_and(|entry| entry.recipe != recipe && is_same(entry.first, bits, &held))
        },
    );
    natives.add("ledger-report-loss", |message: &str, file: &str, line: i64| {
        let frame = StackFrame { function: "".into(), file: file.into(), line: line as u32 };
        report(&Error { stack: vec![frame], ..Error::new(message) });
    });
    // What has been carried over from another type is state, and as old as what it came from.
    natives.add("ledger-note-carried", |ledger: &Handle| {
        if let Ledger { entry: Some(entry), former: Some(former), .. } = &mut *ledger.lock() {
            *entry = Entry { born: former.born, first: None, settled: None, ..*entry };
        }
    });
    // Forgets a value, if this reading computed it and its statements have left it as it was.
    // What they do to an alias, they do to its source.
    natives.add("ledger-retracts", |ledger: &Handle, reading: i64, is_alias: bool| {
        let is_untouched =
            |entry: &mut Entry| is_alias || entry.first.is_some() && entry.first == entry.settled;
        ledger.lock().entry.take_if(|entry| entry.born == reading && is_untouched(entry)).is_some()
    });
    natives.add("ledger-outlive", |_: i64, _: i64, old: Ref| reclaim::outlive_other_threads(old));
    natives.add("ledger-retire", retire);
    natives.add("ledger-watch", |watch: Closure| WATCHES.lock().push(watch));
    natives.add("ledger-former-has-changed", former_has_changed);
    natives.add("ledger-record", record);
    natives.add("ledger-set-aside", set_aside);
    natives.add("ledger-restores", restores);
}

fn digest(bits: i64, held: &Ref) -> Option<u64> {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    Some(HASHER.hash_one((bits, held.digest()?)))
}

fn is_same(known: Option<u64>, bits: i64, held: &Ref) -> bool {
    known.is_some() && known == digest(bits, held)
}

/// Notes a value that has just been computed. False if it equals the one in use, which then stays,
/// since other values may share that one.
fn record(ledger: &Handle, born: i64, ty: i64, recipe: i64, _: i64, bits: i64, held: Ref) -> bool {
    let first = if recipe == OBJECT { None } else { digest(bits, &held) };
    let Ledger { entry, former, .. } = &mut *ledger.lock();
    if let Some(same) =
        entry.as_mut().filter(|old| old.ty == ty && first.is_some() && old.first == first)
    {
        same.recipe = recipe;
        return false;
    }
    *former = entry.replace(Entry { born, ty, recipe, first, settled: first });
    true
}

/// Whether the statements need a fresh value in place of this one. They last ran to their end in
/// the reading `completed`; a value from a later attempt is not worth restoring.
fn set_aside(ledger: &Handle, reading: i64, completed: i64, _: i64, bits: i64, held: Ref) -> bool {
    let Some(entry) = ledger.lock().entry.take_if(|entry| entry.born < reading) else {
        return false;
    };
    let is_state = || entry.recipe == MUTABLE || !is_same(entry.settled, bits, &held);
    let aside = (entry.born <= completed).then(|| (entry, is_state()));
    ledger.lock().aside = aside;
    true
}

/// Whether the value that was set aside takes the place of this one, now that the statements have
/// finished or failed. It does not if it is a constant, and an edit has made it come out otherwise.
fn restores(ledger: &Handle, has_finished: bool, _: i64, bits: i64, held: Ref) -> bool {
    let entry = ledger.lock().entry;
    let settle =
        |entry: Entry| Entry { settled: entry.first.and_then(|_| digest(bits, &held)), ..entry };
    let fresh = if has_finished { entry.map(settle) } else { entry };
    let mut ledger = ledger.lock();
    let kept = ledger.aside.take().filter(|&(old, is_state)| {
        let is_replaced = |new: Entry| {
            let statements_count = old.first != old.settled || new.first != new.settled;
            (old.recipe != new.recipe || statements_count) && old.settled != new.settled
        };
        is_state || !has_finished || !fresh.is_some_and(is_replaced)
    });
    ledger.entry = kept.map(|(old, _)| old).or(fresh);
    kept.is_some()
}

/// Notes the value of an earlier type, beside the new one. False if that type is watched already.
#[allow(clippy::too_many_arguments)]
fn retire(ledger: &Handle, ty: i64, _: i64, bits: i64, old: Ref, _: i64, _: i64, new: Ref) -> bool {
    let shared = old.shared_with(&new);
    let seen = (bits, old.digest_without(&shared));
    let retired = &mut ledger.lock().retired;
    let known = retired.iter().position(|known| known.ty == ty).map(|at| retired.remove(at));
    retired.push(Retired { ty, shared, seen });
    known.is_none()
}

fn former_has_changed(ledger: &Handle, ty: i64, _: i64, bits: i64, held: Ref) -> bool {
    let Ledger { entry, retired, .. } = &mut *ledger.lock();
    // A later edit may have brought the type back.
    let is_retired = entry.is_some_and(|entry| entry.ty != ty);
    retired.iter_mut().find(|known| known.ty == ty && is_retired).is_some_and(|known| {
        let now = (bits, held.digest_without(&known.shared));
        std::mem::replace(&mut known.seen, now) != now
    })
}
