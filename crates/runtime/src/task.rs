//! Futures, and the suspended calls that wait for them.
//!
//! There is no scheduler. Completing a future resumes its waiters at once, in the order in which
//! they came, on the completing thread.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use smallvec::{SmallVec, smallvec};

use crate::heap::handle;
use crate::interpreter::{self, Exit, Segment};
use crate::{Boxed, Closure, Error, Instance, Kind, Ref, Slot, Status, Stop, Thread, Values};

/// How many closures deep a task's owner is looked for.
const OWNER_SEARCH_DEPTH: u32 = 3;

/// How a future ended.
#[derive(Debug)]
pub enum Outcome {
    Done(Values),
    Failed(Box<Error>),
    /// Tasks that await it are cancelled too.
    Cancelled,
}

/// A list that sheds its finished entries as it grows.
pub(crate) struct Roster<T>(SmallVec<[T; 1]>);

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<T> Roster<T> {
    /// Gives back what it sheds, for the caller to drop outside any lock.
    pub(crate) fn add(&mut self, entry: T, is_finished: impl Fn(&T) -> bool) -> Vec<T> {
        let mut finished = Vec::new();
        if self.0.len() == self.0.capacity() {
            for entry in std::mem::take(&mut self.0) {
                if is_finished(&entry) { finished.push(entry) } else { self.0.push(entry) }
            }
            self.0.reserve_exact(self.0.len() + 1);
        }
        self.0.push(entry);
        finished
    }

    pub(crate) fn remove_recent(&mut self, entry: &T) -> Option<T>
    where
        T: PartialEq,
    {
        let back = self.0.iter().rev().take(8).position(|other| other == entry)?;
        Some(self.0.remove(self.0.len() - 1 - back))
    }
}

impl<T> IntoIterator for Roster<T> {
    type Item = T;
    type IntoIter = smallvec::IntoIter<[T; 1]>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

enum Waiter {
    Task(Future),
    Observer(Box<dyn FnOnce(&Outcome) + Send>),
}

/// A suspended call.
struct Task {
    /// Dropped first, which runs the defers while what the frames borrow is still alive.
    frames: Segment,
    _args: Values,
    results: SmallVec<[Kind; 16]>,
    owner: Option<Instance>,
}

#[derive(Default)]
struct Pending {
    waiters: Roster<Waiter>,
    /// The task whose results the future is for, except while that is running.
    task: Option<Task>,
}

#[derive(Default)]
struct State {
    outcome: OnceLock<Outcome>,
    pending: Mutex<Pending>,
    /// Whether anything has taken note of a failure.
    observed: AtomicBool,
}

impl Drop for State {
    fn drop(&mut self) {
        if let Some(Outcome::Failed(error)) = self.outcome.get()
            && !*self.observed.get_mut()
        {
            crate::report(error);
        }
    }
}

/// Waiters that are due, each with the future that it waited for.
type Due = SmallVec<[(Waiter, Future); 2]>;

/// Values that may not be there yet. A failure that nothing awaits or observes is reported to the
/// console when the future is freed.
#[derive(Clone)]
#[repr(transparent)]
pub struct Future(Boxed<State>);

handle!(Future, "future", |object| Boxed::<State>::accepts(object));

impl Future {
    fn pending() -> Self {
        Self(Boxed::new(State::default()))
    }

    pub fn ready(outcome: Outcome) -> Self {
        let (pending, observed) = Default::default();
        Self(Boxed::new(State { outcome: outcome.into(), pending, observed }))
    }

    /// Calls a closure of no parameters as a task, up to its first suspension.
    pub fn spawn(body: &Closure) -> Self {
        match body.run() {
            Ok(values) => Self::ready(Outcome::Done(values)),
            Err(Stop::Failed(error)) => Self::ready(Outcome::Failed(error)),
            Err(Stop::Suspended(future)) => future,
        }
    }

    /// The future of a call that has just suspended for the first time.
    pub(crate) fn of_task(
        frames: Segment,
        awaited: &Future,
        args: Values,
        results: &[Kind],
    ) -> Self {
        let first = args.references().next().unwrap_or_default();
        // SAFETY: `args` keeps the reference alive.
        let owner = find_owner(unsafe { Ref::borrow(&first) }, OWNER_SEARCH_DEPTH).cloned();
        let (future, mut due) = (Self::pending(), Due::new());
        if owner.as_ref().is_some_and(|owner| !owner.adopt(&future)) {
            future.cancel();
        }
        future.park(
            Task { frames, _args: args, results: results.into(), owner },
            awaited,
            &mut due,
        );
        run_due(due);
        future
    }

    pub fn is_done(&self) -> bool {
        self.0.outcome.get().is_some()
    }

    /// How the future ended, if it has. A failure counts as observed from then on.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.0.outcome.get().inspect(|_| self.0.observed.store(true, Ordering::Relaxed))
    }

    /// An error at the place where this future's task is waiting.
    pub fn error_at_wait(&self, message: &str) -> Error {
        let stack = self.0.pending.lock().task.as_ref().map(|task| task.frames.stack_frames());
        Error { stack: stack.unwrap_or_default(), ..Error::new(message) }
    }

    /// Calls `observer` when the future ends, or at once if it has.
    pub fn on_complete(&self, observer: impl FnOnce(&Outcome) + Send + 'static) {
        let mut due = Due::new();
        self.add_waiter(Waiter::Observer(Box::new(observer)), &mut due);
        run_due(due);
    }

    /// Ends the future unless it has ended. Its task's defers run, and the task never resumes.
    pub fn cancel(&self) {
        self.finish(Outcome::Cancelled);
    }

    fn finish(&self, outcome: Outcome) {
        let mut due = Due::new();
        self.settle(outcome, &mut due);
        run_due(due);
    }

    fn settle(&self, outcome: Outcome, due: &mut Due) {
        if let Err(late) = self.0.outcome.set(outcome) {
            // A task that was cancelled while it ran can still fail.
            if let Outcome::Failed(error) = late {
                crate::report(&error);
            }
            return;
        }
        let Pending { waiters, task } = std::mem::take(&mut *self.0.pending.lock());
        if let Some(owner) = task.as_ref().and_then(|task| task.owner.as_ref()) {
            owner.disown(self);
        }
        drop(task);
        waiters.into_iter().for_each(|waiter| due.push((waiter, self.clone())));
    }

    fn add_waiter(&self, waiter: Waiter, due: &mut Due) {
        let mut pending = self.0.pending.lock();
        if self.is_done() {
            return due.push((waiter, self.clone()));
        }
        let is_stale = |waiter: &Waiter| matches!(waiter, Waiter::Task(task) if task.is_done());
        let stale = pending.waiters.add(waiter, is_stale);
        drop(pending);
        drop(stale);
    }

    /// Puts this future's task aside until `awaited` ends, or abandons it if it was cancelled.
    fn park(&self, task: Task, awaited: &Future, due: &mut Due) {
        let mut pending = self.0.pending.lock();
        if self.is_done() {
            drop(pending);
            return drop(task);
        }
        pending.task = Some(task);
        drop(pending);
        awaited.add_waiter(Waiter::Task(self.clone()), due);
    }

    /// Runs this future's task on from its `Await`.
    fn resume(&self, due: &mut Due) {
        let Some(mut task) = self.0.pending.lock().task.take() else { return };
        let mut results: SmallVec<[Slot; 4]> = smallvec![Slot::ZERO; task.results.len()];
        let exit = Thread::with(|thread| {
            // SAFETY: the frames are those of a call with these results, and `task` keeps its
            // arguments alive.
            let run = || unsafe { interpreter::resume(thread, &mut task.frames, &mut results) };
            (thread.enter(run) != Status::Done).then(|| interpreter::exit(thread))
        });
        let outcome = match exit {
            // SAFETY: a call that is done has written owned results.
            None => Outcome::Done(unsafe { Values::from_owned(&results, &task.results) }),
            Some(Exit::Failed(error)) => Outcome::Failed(error),
            Some(Exit::Awaiting(frames, awaited)) => {
                return self.park(Task { frames, ..task }, &awaited, due);
            }
        };
        task.owner.as_ref().inspect(|owner| owner.disown(self));
        drop(task);
        self.settle(outcome, due);
    }
}

/// A chain of tasks that wait for each other can be of any length, so this does not recurse.
fn run_due(mut due: Due) {
    while !due.is_empty() {
        for (waiter, awaited) in std::mem::take(&mut due) {
            match (waiter, awaited.outcome()) {
                (Waiter::Task(task), Some(Outcome::Cancelled)) => {
                    task.settle(Outcome::Cancelled, &mut due)
                }
                (Waiter::Task(task), _) => task.resume(&mut due),
                (Waiter::Observer(observer), outcome) => {
                    // The panic hook shows the message, and the other waiters are still owed their turn.
                    let _ = catch_unwind(AssertUnwindSafe(|| outcome.map(observer)));
                }
            }
        }
    }
}

fn find_owner(root: &Ref, depth: u32) -> Option<&Instance> {
    root.downcast().or_else(|| {
        let (closure, depth) = (root.downcast::<Closure>()?, depth.checked_sub(1)?);
        let direct = closure.captured().find_map(Ref::downcast);
        direct.or_else(|| closure.captured().find_map(|capture| find_owner(capture, depth)))
    })
}

impl PartialEq for Future {
    fn eq(&self, other: &Self) -> bool {
        self.as_ref() == other.as_ref()
    }
}

impl std::fmt::Debug for Future {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Future").field(&self.0.outcome.get()).finish()
    }
}

/// The host's end of a future. Dropping it before it is completed cancels the future.
#[derive(Debug)]
pub struct Promise(Future);

impl Default for Promise {
    fn default() -> Self {
        Self(Future::pending())
    }
}

impl Promise {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn future(&self) -> Future {
        self.0.clone()
    }

    /// False once nothing else holds the future, as when the task that awaited it was cancelled.
    pub fn is_wanted(&self) -> bool {
        !self.0.as_ref().is_unique()
    }

    /// Resumes the waiters, unless the future has ended already. An `Await` that expects other
    /// kinds of values fails.
    pub fn complete(&self, values: Values) {
        self.0.finish(Outcome::Done(values));
    }

    pub fn fail(&self, error: Error) {
        self.0.finish(Outcome::Failed(Box::new(error)));
    }
}

impl Drop for Promise {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
