//! The process's one compiler, made on first use, and its diagnostics in the engine's terms.

mod changes;

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::{Os, ProjectSettings};
use godot::obj::Singleton;
use godot::prelude::{Gd, Resource, VariantType};
use parking_lot::Mutex;
use turmeric_compiler::{Compiler, Occasion, Options, Outcome, Sources};
use turmeric_engine_api::{CompiledScript, ScriptClass, Sharing};
use turmeric_godot_ffi::guarded;
use turmeric_godot_host::heap::Boxed;
use turmeric_godot_host::running::{self, Provided};
use turmeric_godot_host::{console, debugging};
use turmeric_godot_types::{Godot, Scripts};
use turmeric_project::letter_case;
use turmeric_syntax::{Diagnostic, Position, SourceMap};

use crate::project::OpenProject;
use crate::{files, state};
use changes::Texts;

static COMPILER: Mutex<Option<Compiler>> = Mutex::new(None);

/// A diagnostic with its place looked up.
#[derive(Clone, Debug)]
pub struct Problem {
    pub is_error: bool,
    pub code: Option<&'static str>,
    pub path: String,
    pub start: Position,
    pub end: Position,
    /// The cause, then the likely fix.
    pub message: String,
}

impl Problem {
    pub fn new(diagnostic: &Diagnostic, files: &SourceMap) -> Self {
        let file = files.get(diagnostic.span.file);
        let help = diagnostic.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        Self {
            is_error: diagnostic.is_error(),
            code: diagnostic.code,
            path: file.path.to_string(),
            start: file.position(diagnostic.span.start),
            end: file.position(diagnostic.span.end),
            message: format!("{}{help}", diagnostic.message),
        }
    }

    /// An error of a file as a whole.
    pub fn of_file(path: &str, message: impl Into<String>) -> Self {
        let start = Position { line: 1, column: 1 };
        Self {
            is_error: true,
            code: None,
            path: path.to_owned(),
            start,
            end: start,
            message: message.into(),
        }
    }

    pub fn report(&self) {
        let message = format!("Compile error at column {}: {}", self.start.column, self.message);
        console::report_at(&message, "TurmericScript::reload", &self.path, self.start.line);
    }
}

/// What came of compiling. There is a value unless one of the problems is an error.
pub struct Compiled<T> {
    pub value: Option<T>,
    pub problems: Vec<Problem>,
}

/// What compiling a script brings with it, whether or not the script itself has compiled.
#[derive(Default)]
pub struct Aftermath {
    /// A file has turned out to differ from what other code was made from.
    pub has_found_changes: bool,
    /// The shared units that have been linked, which have yet to be started.
    pub shared: Vec<Provided>,
}

pub fn compile(
    path: &str,
    text: &str,
    sharing: Sharing,
    occasion: Occasion,
) -> (Compiled<CompiledScript>, Aftermath) {
    let mut sources = ProjectSources { takes_last_good: true, ..ProjectSources::default() };
    let (mut aftermath, mut unlinked) = (Aftermath::default(), vec![]);
    let mut compiled = with_compiler(path, |compiler, _| {
        let mut outcome = compiler.compile_script_for(occasion, &sources, path, text, sharing);
        // Two scripts may each need what is new in the other.
        if outcome.value.is_none() && *sources.has_taken_last_good.get_mut() {
            sources.takes_last_good = false;
            outcome = compiler.compile_script_for(occasion, &sources, path, text, sharing);
        }
        // Under the lock, since the next compilation counts on them.
        for unit in compiler.take_shared_units() {
            let file = unit.file.clone();
            match running::provide(unit) {
                Ok(provided) => aftermath.shared.push(provided),
                Err(message) => unlinked.push(Problem::of_file(&file, message)),
            }
        }
        outcome
    });
    compiled.value.take_if(|_| !unlinked.is_empty());
    compiled.problems.append(&mut unlinked);
    if matches!(sharing, Sharing::Shared) {
        sources.texts.note(path, text);
    }
    aftermath.has_found_changes = compiled.value.is_some() && sources.texts.commit();
    (compiled, aftermath)
}

/// Has the compiler ask again all that it has asked about the project's classes and resources.
pub fn review_answers() {
    if COMPILER.lock().is_some() {
        with_compiler("", |compiler, sources| {
            compiler.review_answers(sources);
            Outcome { value: Some(()), diagnostics: vec![] }
        });
    }
}

/// Checks a text without making code, and without changing what other scripts see.
pub fn check(path: &str, text: &str) -> Compiled<ScriptClass> {
    with_compiler(path, |compiler, sources| compiler.check_script(sources, path, text))
}

/// `work` must not run or load a script, which could ask for the compiler again.
pub fn with_compiler<T>(
    path: &str,
    work: impl FnOnce(&mut Compiler, &dyn Sources) -> Outcome<T>,
) -> Compiled<T> {
    let sources = ProjectSources::default();
    let mut compiler = COMPILER.lock();
    let compiled = guarded(|| {
        let compiler = compiler.get_or_insert_with(|| {
            turmeric_runtime::Ref::digest_boxes_with(digest);
            let compiler =
                Compiler::new(Options { platform: &Godot, debug: debugging::is_attached() });
            // A released game is not edited while it runs.
            if Os::singleton().is_debug_build() {
                compiler
            } else {
                compiler.copying_small_functions()
            }
        });
        let Outcome { value, diagnostics } = work(compiler, &sources);
        let problems = diagnostics
            .iter()
            .map(|diagnostic| Problem::new(diagnostic, compiler.files()))
            .collect();
        Compiled { value, problems }
    });
    compiled.unwrap_or_else(|| Compiled {
        value: None,
        problems: vec![Problem::of_file(
            path,
            "the compiler failed on this script, which is a bug in Turmeric",
        )],
    })
}

/// Lets the runtime see whether a program has changed an engine value that a definition holds.
fn digest(boxed: &turmeric_runtime::Ref) -> Option<u64> {
    let value = boxed.downcast::<turmeric_runtime::Boxed<Boxed>>()?.variant();
    let is_file = || value.try_to::<Gd<Resource>>().is_ok_and(|resource| !resource.is_built_in());
    (value.get_type() != VariantType::OBJECT || is_file()).then(|| value.hash_u32().into())
}

/// The project's files. Where a script is loaded, its text stands for its file.
#[derive(Default)]
struct ProjectSources {
    project: OpenProject,
    texts: Texts,
    /// Whether a loaded script stands for the version that is running, whatever its source now says.
    takes_last_good: bool,
    has_taken_last_good: AtomicBool,
}

impl Sources for ProjectSources {
    fn read(&self, path: &str) -> Result<String, String> {
        let loaded = state::cached(path).map(|script| state::of(&script));
        let last_good =
            loaded.as_ref().filter(|_| self.takes_last_good).and_then(|it| it.last_good_text());
        self.has_taken_last_good.fetch_or(last_good.is_some(), Ordering::Relaxed);
        last_good.or_else(|| Some(loaded?.text())).map(Ok).unwrap_or_else(|| {
            letter_case::check(path, || {
                let file = || ProjectSettings::singleton().globalize_path(path).to_string().into();
                Os::singleton().has_feature("editor").then(file)
            })?;
            let text = files::read_file(path).map_err(|failure| failure.to_string());
            text.inspect(|text| self.texts.note(path, text))
        })
    }

    fn answer(&self, question: &mut dyn Any) {
        turmeric_godot_types::answer(&self.project, question);
    }
}
