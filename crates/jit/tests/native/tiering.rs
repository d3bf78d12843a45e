//! Moving between the interpreter and native code: hot loops, deep stacks and unsuitable functions.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use turmeric_jit::Jit;
use turmeric_runtime::{Console, Runtime, current_stack, with_console};

use crate::{Behaviour, compile, compiler, run};

/// Runs a program with every function compiled, on a thread as small as the engine's smallest.
fn run_natively(text: &str) -> Behaviour {
    let program = compile(&mut compiler(false), text).unwrap();
    let jit = Jit::eager();
    let behaviour = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(1 << 20);
        thread.spawn_scoped(scope, || run(&program, Some(jit.clone()))).unwrap().join().unwrap()
    });
    assert_eq!((jit.faults(), behaviour.leaked), (0, 0));
    assert!(jit.compiled() > 0);
    behaviour
}

/// Notes whether `say` was called from native code, the only kind of call that leaves no frame.
struct Watcher {
    saw_native_code: AtomicBool,
}

impl Console for Watcher {
    fn print(&self, _: &str) {
        let is_interpreted = current_stack(9).iter().any(|frame| &*frame.function == "say");
        self.saw_native_code.store(!is_interpreted, Ordering::Relaxed);
        // However busy the machine is, the compiling thread gets its turn before the loop ends.
        std::thread::sleep(Duration::from_millis(if is_interpreted { 100 } else { 0 }));
    }

    fn print_error(&self, text: &str) {
        panic!("{text}");
    }
}

#[test]
fn a_long_loop_turns_native_during_its_first_call() {
    let text = "
        (defn say [n : int] : nil (for-range [i 0 2000] (when (= i n) (println n))))
        (defn spin [] : int
          (let [^mut total 0]
            (for-range [outer 0 100]
              (for-range [middle 0 50] (for-range [inner 0 50] (inc! total (* middle inner))))
              (say outer))
            total))
        (defn main [] : int (spin))";
    // Code for the debugger inlines nothing.
    let program = compile(&mut compiler(true), text).unwrap();
    let (runtime, jit) = (Runtime::new(), Jit::in_background());
    runtime.set_backend(Some(jit.clone()));
    let main = runtime.link(program.unit).unwrap().function(program.entry);
    let watcher = Arc::new(Watcher { saw_native_code: false.into() });
    let total = with_console(watcher.clone(), || main.run()).unwrap();
    assert_eq!(total.get::<i64>(), Ok(100 * 1225 * 1225));
    assert!(watcher.saw_native_code.load(Ordering::Relaxed));
}

#[test]
fn cold_code_is_not_compiled_and_a_stopped_jit_compiles_nothing() {
    let count = |passes: u32, stop_first: bool| {
        let text = format!("(for-range [i 0 {passes}] (when (= i 9) (println i)))");
        let jit = Jit::in_background();
        if stop_first {
            jit.stop();
        }
        let program = compile(&mut compiler(false), &text).unwrap();
        assert_eq!(run(&program, Some(jit.clone())).output, "9\n");
        jit.stop();
        jit.compiled()
    };
    assert_eq!((count(10, false), count(500_000, true)), (0, 0));
}

#[test]
fn recursion_goes_deeper_than_the_machine_stack() {
    let text = "
        (defn depth [n : int name : cstr] : int
          (if (= n 0) (string/len name) (- (depth (- n 1) (str n)) -1)))
        (println (depth 200000 \"\"))";
    assert_eq!(run_natively(text).output, "200001\n");
}

#[test]
fn endless_recursion_is_an_error() {
    let behaviour =
        run_natively("(defn down [n : int] : int (- (down (+ n 1)) (down n))) (println (down 0))");
    assert!(behaviour.ending.contains("stack overflow"), "{}", behaviour.ending);
}

#[test]
fn tail_calls_run_in_constant_stack_even_when_they_own_their_arguments() {
    let text = "
        (defstruct ^heap Player [next : (fn [Player int cstr] int)])
        (defn pass [player : Player n : int ball : cstr] : int
          (if (= n 0) (string/len ball) (.next player player (- n 1) (str n))))
        (defn count [player : Player n : int ball : cstr] : int
          (if (= n 0) 7 (.next player player (- n 1) ball)))
        (println (pass (Player pass) 50000 \"\"))
        (println (count (Player count) 1000000 \"\"))";
    assert_eq!(run_natively(text).output, "1\n7\n");
}

#[test]
fn a_deep_native_stack_is_suspended_and_resumed_twice() {
    let text = "
        (defeffect Pick [] : int)
        (defn climb [n : int] : float
          (let [name (str n) half (* 0.5 n)]
            (if (= n 0) (as float (perform (Pick))) (+ (climb (- n 1)) half (string/len name)))))
        (println (handle (climb 999) (Pick [] ^multishot k) (- (resume k 5) (* 0.5 (resume k 1)))))";
    // Each resumption adds 249,750 in halves and 2,889 in digits.
    assert_eq!(run_natively(text).output, "126324\n");
}

#[test]
fn many_results_cross_calls_and_tail_calls() {
    let text = "
        (defstruct ^copy Six [a : int b : float c : int d : float32 e : cstr f : int])
        (defstruct ^copy Wide [left : Six right : Six a : int b : int c : int d : int])
        (defn even [n : int w : Wide] : Wide (if (= n 0) w (odd (- n 1) (.right w) (.left w))))
        (defn odd [n : int l : Six r : Six] : Wide
          (if (< n 0) (with (even 0 (Wide l r 0 0 0 0)) [d 1]) (even n (Wide l r n 2 3 (.a l)))))
        (let [w (odd 100001 (Six 1 2.0 3 4.0f32 \"l\" 6) (Six 7 8.0 9 1.5f32 \"r\" 12))]
          (println (str w.left.d w.left.e w.right.f w.right.b w.c w.d)))";
    assert_eq!(run_natively(text).output, "1.5r6237\n");
}
