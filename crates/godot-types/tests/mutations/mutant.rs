//! Damaging a program, and what must hold of compiling one. The fuzzer uses this too.

use turmeric_compiler::platform::Plain;
use turmeric_compiler::{Compiler, Options, Sources};
use turmeric_engine_api::Sharing;
use turmeric_godot_types::{Godot, Scripts};
use turmeric_syntax::{Diagnostic, FileId, Form, Span};

/// Forms whose types or ways out are special cases for the checker.
const AWKWARD: [&str; 8] =
    ["(panic \"stop\")", "(return)", "nil", "(break)", "[]", "(fn [x] x)", "never", "any"];

fn spans(text: &str) -> Vec<Span> {
    let forms = turmeric_syntax::read(FileId(0), text, "").forms;
    let (mut pending, mut spans): (Vec<&Form>, _) = (forms.iter().collect(), vec![]);
    while let Some(form) = pending.pop() {
        spans.push(form.span);
        pending.extend(form.children());
    }
    spans
}

/// A program in which one form is dropped, or is replaced or joined by one of the donor's.
pub fn graft(text: &str, donor: &str, random: &mut fastrand::Rng) -> Option<String> {
    let scion = match random.u8(..8) {
        0 => "",
        1 => random.choice(AWKWARD)?,
        _ => donor.get(random.choice(spans(donor))?.range())?,
    };
    let old = random.choice(spans(text))?.range();
    let rest = if random.u8(..6) == 0 { old.start } else { old.end };
    Some(format!("{} {scion} {}", text.get(..old.start)?, text.get(rest..)?))
}

struct NoFiles;

impl Sources for NoFiles {
    fn read(&self, _: &str) -> Result<String, String> {
        Err("no such file".into())
    }
}

/// One for each choice of options.
pub struct Compilers([Compiler; 4]);

impl Default for Compilers {
    fn default() -> Self {
        Self([0, 1, 2, 3].map(|n| {
            Compiler::new(Options {
                platform: if n >= 2 { &Godot } else { &Plain },
                debug: n % 2 == 1,
            })
        }))
    }
}

impl Compilers {
    /// Whether a text is accepted. Panics unless its code verifies or the refusal is explained.
    pub fn compile(&mut self, text: &str) -> bool {
        // The text chooses the options, so that it is all that a fault needs to be seen again.
        let is_script = text.contains("defgodot-script") || text.len().is_multiple_of(5);
        let compiler = &mut self.0[2 * usize::from(is_script) + usize::from(text.len() % 4 == 1)];
        let (unit, diagnostics) = if is_script {
            let outcome =
                compiler.compile_script(&NoFiles, "res://mutant.tur", text, Sharing::Private(None));
            (outcome.value.map(|script| (*script.units[0].unit).clone()), outcome.diagnostics)
        } else {
            let outcome = compiler.compile_program(&NoFiles, "mutant.tur", text);
            (outcome.value.map(|program| program.unit), outcome.diagnostics)
        };
        for fault in &diagnostics {
            let file = compiler.files().get(fault.span.file);
            assert!(file.text.get(fault.span.range()).is_some(), "{fault:?} lies outside its file");
        }
        assert_eq!(unit.is_none(), diagnostics.iter().any(Diagnostic::is_error));
        unit.inspect(|unit| turmeric_bytecode::verify(unit).unwrap()).is_some()
    }
}
