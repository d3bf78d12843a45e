//! Native code against its oracle, the interpreter.

mod cancelling;
mod differential;
mod generate;
mod grammar;
mod operators;
mod shared_functions;
mod tiering;

use std::sync::Arc;

use turmeric_bytecode::{Function, Position, PositionId, Unit};
use turmeric_compiler::{Compiler, Options, Program, Sources};
use turmeric_runtime::backend::Backend;
use turmeric_runtime::{Runtime, Stop, capture_output, live_objects};

struct NoFiles;

impl Sources for NoFiles {
    fn read(&self, path: &str) -> Result<String, String> {
        Err(format!("there is no {path}"))
    }
}

fn compiler(debug: bool) -> Compiler {
    Compiler::new(Options { debug, ..Options::default() })
}

fn compile(compiler: &mut Compiler, text: &str) -> Result<Program, String> {
    let outcome = compiler.compile_program(&NoFiles, "test.tur", text);
    let render =
        |diagnostic: &_| turmeric_syntax::Diagnostic::render(diagnostic, compiler.files(), false);
    outcome.value.ok_or_else(|| outcome.diagnostics.iter().map(render).collect())
}

/// A unit of one function that was written by hand, with no positions.
fn unit_of(mut function: Function) -> Unit {
    let position = Position {
        file: "test".into(),
        line: 1,
        revision: None,
        function: "test".into(),
        library: false,
        inlined_at: None,
    };
    function.positions = vec![PositionId(0); function.code.len()];
    Unit { functions: vec![function], positions: vec![position], ..Unit::default() }
}

/// Everything that a run shows.
#[derive(Debug, PartialEq)]
struct Behaviour {
    output: String,
    /// The exit status, or the error.
    ending: String,
    stack: Vec<(String, u32)>,
    leaked: isize,
}

fn run(program: &Program, backend: Option<Arc<dyn Backend>>) -> Behaviour {
    let before = live_objects();
    let ((ending, stack), output) = capture_output(|| {
        let runtime = Runtime::new();
        runtime.set_backend(backend);
        match runtime.link(program.unit.clone()).map(|linked| linked.function(program.entry).run())
        {
            Ok(Ok(values)) => (format!("exit {:?}", values.get::<i64>()), Vec::new()),
            Ok(Err(Stop::Failed(error))) => {
                let stack =
                    error.stack.iter().map(|frame| (frame.function.to_string(), frame.line));
                (error.to_string(), stack.collect())
            }
            Ok(Err(Stop::Suspended(_))) => ("suspended".into(), Vec::new()),
            Err(error) => (format!("not linked: {error}"), Vec::new()),
        }
    });
    Behaviour { output, ending, stack, leaked: live_objects() - before }
}
