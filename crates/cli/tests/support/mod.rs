//! Runs a program on both back ends, and holds it to what its comments expect.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gdtur::execute;
use turmeric_compiler::{Compiler, Program};
use turmeric_runtime::backend::Backend;
use turmeric_runtime::{Runtime, capture_output, live_objects};
use turmeric_syntax::{Diagnostic, SourceFile, TokenKind, tokenize};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

pub fn render(diagnostics: &[Diagnostic], compiler: &Compiler) -> String {
    diagnostics.iter().map(|diagnostic| diagnostic.render(compiler.files(), false) + "\n").collect()
}

#[derive(Debug, Default, PartialEq)]
pub struct Expected {
    /// From `;; out: line`.
    pub output: String,
    /// From `;; exit: status`.
    status: i64,
    /// From `;; fails: text`, with that comment's line.
    failure: Option<(u32, String)>,
}

impl Expected {
    pub fn from_comments(text: &str) -> Self {
        let (file, mut expected) = (SourceFile::new("", text), Self::default());
        for token in tokenize(text).into_iter().filter(|token| token.kind == TokenKind::LineComment)
        {
            let Some((key, value)) = token.text(text).split_once(':') else { continue };
            let value = value.strip_prefix(' ').unwrap_or(value);
            match key {
                ";; out" => expected.output += &format!("{value}\n"),
                ";; exit" => expected.status = value.trim().parse().expect("an exit status"),
                ";; fails" => {
                    expected.failure = Some((file.line(token.start), value.trim().to_owned()))
                }
                _ => {}
            }
        }
        expected
    }

    #[cfg(feature = "commands")]
    pub fn verify(&self, program: &Program) -> Result<(), String> {
        let jit = turmeric_jit::Jit::eager();
        for (mode, backend) in [("interpreted", None), ("with the JIT", Some(jit.clone() as _))] {
            let run = || self.verify_with(backend, program);
            // Each run gets a thread, as live objects and captured output are counted by thread.
            let outcome = std::thread::scope(|scope| {
                std::thread::Builder::new()
                    .stack_size(64 << 20)
                    .spawn_scoped(scope, run)
                    .unwrap()
                    .join()
            });
            let outcome = outcome.unwrap_or(Err("the runtime panicked".into()));
            outcome.map_err(|fault| format!("{mode}: {fault}"))?;
        }
        match jit.faults() {
            0 => Ok(()),
            _ => Err("a function could not be compiled".into()),
        }
    }

    /// The web has no JIT, and may have no threads.
    #[cfg(not(feature = "commands"))]
    pub fn verify(&self, program: &Program) -> Result<(), String> {
        self.verify_with(None, program)
    }

    fn verify_with(
        &self,
        backend: Option<Arc<dyn Backend>>,
        program: &Program,
    ) -> Result<(), String> {
        let before = live_objects();
        let (result, output) = capture_output(|| {
            let runtime = Runtime::new();
            runtime.set_backend(backend);
            execute::run(&runtime, program.unit.clone(), program.entry)
        });
        match (result, &self.failure) {
            (Ok(status), None) if status == self.status => {}
            (Ok(status), None) => return Err(format!("exited with {status}, not {}", self.status)),
            (Ok(_), Some((_, text))) => {
                return Err(format!("did not fail with `{text}`\n{output}"));
            }
            (Err(error), None) => return Err(format!("{error:#}\nafter printing:\n{output}")),
            (Err(error), Some((line, text))) => {
                if !error.message.contains(text)
                    || error.location().map(|at| at.line) != Some(*line)
                {
                    return Err(format!("expected `{text}` at line {line}, but got {error:#}"));
                }
            }
        }
        if output != self.output {
            let same = output.lines().zip(self.output.lines()).take_while(|(a, b)| a == b).count();
            let [wanted, got] = [&self.output, &output].map(|text| text.lines().nth(same));
            return Err(format!(
                "line {} should be {wanted:?}, but is {got:?}, in:\n{output}",
                same + 1
            ));
        }
        turmeric_runtime::free_unused_code();
        match live_objects() {
            after if after == before => Ok(()),
            after => Err(format!("leaked: {before} objects were live before, and {after} after")),
        }
    }
}
