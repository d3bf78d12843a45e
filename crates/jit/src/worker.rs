//! The thread that compiles, so that no frame waits for it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{Builder, JoinHandle};

use parking_lot::{Condvar, Mutex};

const STACK_BYTES: usize = 8 << 20;

pub type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct Worker(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    urgent: VecDeque<Job>,
    others: VecDeque<Job>,
    thread: Option<JoinHandle<()>>,
    is_stopped: bool,
}

impl Worker {
    /// The job is dropped if the worker has stopped, or if the system gives it no thread.
    pub fn submit(&self, job: Job, is_urgent: bool) {
        let mut state = self.0.state.lock();
        if state.thread.is_none() && !state.is_stopped {
            let shared = self.0.clone();
            let builder = Builder::new().name("turmeric-jit".into()).stack_size(STACK_BYTES);
            state.thread = builder.spawn(move || shared.work()).ok();
            state.is_stopped = state.thread.is_none();
        }
        if !state.is_stopped {
            if is_urgent { &mut state.urgent } else { &mut state.others }.push_back(job);
            self.0.changed.notify_one();
        }
    }

    pub fn stop(&self) {
        let stopped = State { is_stopped: true, ..State::default() };
        let State { thread, .. } = std::mem::replace(&mut *self.0.state.lock(), stopped);
        self.0.changed.notify_one();
        // A job can hold the last count of its worker.
        let other = |thread: &JoinHandle<()>| thread.thread().id() != std::thread::current().id();
        if let Some(thread) = thread.filter(other) {
            // A panic there has been printed already.
            let _ = thread.join();
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn work(&self) {
        loop {
            let mut state = self.state.lock();
            self.changed.wait_while(&mut state, |state| {
                state.urgent.is_empty() && state.others.is_empty() && !state.is_stopped
            });
            let Some(job) = state.urgent.pop_front().or_else(|| state.others.pop_front()) else {
                return;
            };
            drop(state);
            job();
        }
    }
}
