//! A task that is given up runs its defers and releases all that it holds, on both back ends.
#![allow(unsafe_code)]

use std::sync::Arc;

use turmeric_jit::Jit;
use turmeric_runtime::backend::Backend;
use turmeric_runtime::{
    Closure, Future, Outcome, Promise, Ref, Runtime, Stop, capture_output, live_objects,
};

use crate::{compile, compiler};

/// Only a host can make a future that does not finish, so the program hands over a function of one.
const PROGRAM: &str = r#"
(defeffect Ask [] : int)

(defn hold [depth : int gate : (Future int)] : int
  (let [held [(str "frame " depth)]]
    (defer (println (at held 0)))
    (+ (len held) (if (= depth 0) (+ (perform (Ask)) (await gate)) (hold (- depth 1) gate)))))

(panic-with
  (fn [gate : (Future int)] : nil
    (let [name (str "outer " 1)
          numbers (gen [] (defer (println "generator")) (while true (yield name)))
          inner (async (handle (hold 2 gate) (Ask [] k) (+ 1 (resume k (len name)))))]
      (defer (println name))
      (gen-next numbers)
      (await inner)
      (gen-next numbers))))
"#;

/// Starts the tasks, lets `give_up` end them, and checks what is left.
fn leaves_nothing(give_up: fn(Promise, &Future)) {
    let program = compile(&mut compiler(false), PROGRAM).unwrap();
    for backend in [None, Some(Jit::eager() as Arc<dyn Backend>)] {
        let before = live_objects();
        let ((), output) = capture_output(|| {
            let runtime = Runtime::new();
            runtime.set_backend(backend);
            let linked = runtime.link(program.unit.clone()).unwrap();
            let Err(Stop::Failed(error)) = linked.function(program.entry).run() else {
                panic!("the program did not hand over its function");
            };
            let (_, _, function): (i64, i64, Ref) = error.payload.get().unwrap();
            let (function, promise) = (function.downcast::<Closure>().unwrap(), Promise::new());
            let gate = promise.future();
            // SAFETY: the function takes one future, which outlives the call, and gives nothing.
            let started = unsafe { function.call(&[gate.as_ref().slot()], &mut []) };
            let Err(Stop::Suspended(task)) = started else { panic!("the call did not wait") };
            give_up(promise, &task);
            assert!(matches!(task.outcome(), Some(Outcome::Cancelled)));
        });
        let mut lines: Vec<&str> = output.lines().collect();
        lines.sort_unstable();
        assert_eq!(lines, ["frame 0", "frame 1", "frame 2", "generator", "outer 1"]);
        assert_eq!(live_objects(), before);
    }
}

#[test]
fn a_cancelled_task_is_released() {
    leaves_nothing(|_promise, task| task.cancel());
}

#[test]
fn a_task_whose_promise_is_dropped_is_released() {
    leaves_nothing(|promise, _task| drop(promise));
}
