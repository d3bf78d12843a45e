//! Generated programs must behave alike however they are compiled and run, and free all that they allocate.
//!
//! `TURMERIC_PROGRAMS` sets how many are tried, and `TURMERIC_SEED` the first one's seed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use turmeric_bytecode::Pc;
use turmeric_compiler::Compiler;
use turmeric_jit::Jit;
use turmeric_runtime::Function;
use turmeric_runtime::backend::Backend;

use crate::generate::Size;
use crate::{Behaviour, compile, compiler, generate, run};

const QUICK_BATCH: u64 = 64;

/// Large programs come first, and then seldom, so that a long run tries many.
fn size_of(seed: u64) -> Size {
    if seed < 12 || seed.is_multiple_of(100) { Size::LARGE } else { Size::SMALL }
}

/// Cranelift takes most of the time, so some programs only try the optimiser.
fn is_run_natively(seed: u64) -> bool {
    seed % 3 != 2
}

/// Compiles at a fixed moment, so that native code starts in mid-loop and mixes with bytecode.
struct Late(Arc<Jit>, u32);

impl Backend for Late {
    fn threshold(&self) -> u32 {
        self.1
    }

    fn hot(&self, function: Function, pc: Pc) {
        self.0.hot(function, pc);
    }
}

struct Trial {
    optimising: Compiler,
    plain: Compiler,
    debugging: Compiler,
}

impl Trial {
    fn new() -> Self {
        Self {
            optimising: compiler(false),
            plain: compiler(false).unoptimised(),
            debugging: compiler(true),
        }
    }

    /// Gives what the program does, or a line that names a fault and then the details.
    fn judge(&mut self, text: &str, seed: u64) -> Result<Behaviour, String> {
        catch_unwind(AssertUnwindSafe(|| self.compare(text, seed))).unwrap_or_else(|_| {
            *self = Self::new();
            Err("something panicked".into())
        })
    }

    fn compare(&mut self, text: &str, seed: u64) -> Result<Behaviour, String> {
        let program = compile(&mut self.optimising, text)?;
        let expected = run(&program, None);
        if expected.leaked != 0 || expected.ending.starts_with("not linked") {
            return Err(format!("the interpreter leaks, or refuses the code\n{expected:#?}"));
        }
        let check = |name: &str, actual: Behaviour| {
            let details = || format!("{name} differs\nexpected {expected:#?}\nfound {actual:#?}");
            if actual == expected { Ok(()) } else { Err(details()) }
        };

        // Both back ends run the optimiser's output, so only this shows that one's mistakes.
        // Inlining keeps in a stack some calls that tail calls would drop from it.
        let ignoring_stack = |other| Behaviour { stack: expected.stack.clone(), ..other };
        check("unoptimised code", ignoring_stack(run(&compile(&mut self.plain, text)?, None)))?;
        if !is_run_natively(seed) {
            return Ok(expected);
        }

        let jit = Jit::eager();
        check("native code", run(&program, Some(jit.clone())))?;
        let is_thorough = size_of(seed) == Size::LARGE || seed % 8 == 7;
        if is_thorough {
            let late = Late(jit.clone(), 2 + seed as u32 % 5);
            check("late native code", run(&program, Some(Arc::new(late))))?;
        }
        if jit.faults() > 0 || jit.compiled() == 0 {
            return Err("the JIT failed to compile".into());
        }
        if !is_thorough {
            return Ok(expected);
        }

        let backend = seed.is_multiple_of(4).then_some(jit as Arc<dyn Backend>);
        let watched = run(&compile(&mut self.debugging, text)?, backend);
        check("code for the debugger", ignoring_stack(watched))?;
        Ok(expected)
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

#[test]
fn generated_programs_behave_alike() {
    let (first, count) = (setting("TURMERIC_SEED", 0), setting("TURMERIC_PROGRAMS", QUICK_BATCH));
    let mut trial = Trial::new();
    let (mut lines, mut failures) = (0, 0);
    for seed in first..first + count {
        // A compiler keeps every type that it has seen, and each program declares its own.
        if seed % 500 == 499 {
            trial = Trial::new();
            eprintln!("seed {seed}: {lines} lines printed, {failures} of them failures");
        }
        let program = generate::program(seed, size_of(seed));
        match trial.judge(&program.to_string(), seed) {
            Ok(behaviour) => {
                lines += behaviour.output.lines().count();
                failures += behaviour.output.matches("failed: ").count();
            }
            Err(fault) => {
                let is_same = |other: String| other.lines().next() == fault.lines().next();
                let small =
                    program.shrink(|text| trial.judge(text, seed).is_err_and(is_same)).to_string();
                panic!(
                    "seed {seed}, shrunk:\n{small}\n{}",
                    trial.judge(&small, seed).err().unwrap_or(fault)
                );
            }
        }
    }
    let is_varied = 0 < failures && failures < lines / 2;
    assert!(is_varied || count < QUICK_BATCH, "{failures} of {lines} lines report a failure");
}
