//! Warnings about a script that compiles, and about what lies between it and its project.
//!
//! A game can add nodes and swap scripts, and an export has only binary scenes. So all of this is
//! advice: it is worked out after the compiler has finished, from its typed trees, and never changes
//! what a script means. A false alarm is worse than a miss, so whatever cannot be known is let pass.
//!
//! | Module | Job |
//! | --- | --- |
//! | `code` | What one script shows by itself: unused names, values with no effect, mixed enums |
//! | `uses` | What a script asks of scenes, settings, files and other scripts, by name |
//! | `scenes` | What a scene asks of scripts |
//! | `classes`, `fitting` | What members an object has, in any language, and what they take |

mod classes;
mod code;
pub mod codes;
mod files;
mod fitting;
mod report;
mod scenes;
mod source;
mod uses;
mod wording;

use std::rc::Rc;

pub use report::Report;
use rustc_hash::FxHashMap;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::ModuleId;
use turmeric_compiler::{Compiler, Sources};
use turmeric_survey::Survey;
use turmeric_syntax::{Diagnostic, Dialect, Name, misplaced_brackets};

use classes::{Classes, Outline};
use source::Source;

/// Advises on the files of one project, while none of them changes.
pub struct Advisor<'s> {
    survey: &'s Survey,
    outlines: FxHashMap<Name, Option<Rc<Outline>>>,
    /// The scripts that the compiler has an older text of. Nothing has been said of them.
    stale: Vec<Name>,
    /// How many more files may be searched for by a near miss, which reads every path.
    searches_left: usize,
}

/// Whether the warnings about a script include those in scenes, such as a lost connection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scenes {
    Included,
    LeftOut,
}

impl<'s> Advisor<'s> {
    pub fn new(survey: &'s Survey) -> Self {
        Self { survey, outlines: FxHashMap::default(), stale: vec![], searches_left: 100 }
    }

    /// Runs `work` for a compiler that outlives edits. The compiler does not watch a script that
    /// only a scene leads to, so if one turns out to have changed, the work is done again.
    pub fn up_to_date<T>(
        survey: &'s Survey,
        compiler: &mut Compiler,
        mut work: impl FnMut(&mut Compiler, &mut Self) -> T,
    ) -> T {
        let mut advisor = Self::new(survey);
        let result = work(compiler, &mut advisor);
        if advisor.stale.is_empty() {
            return result;
        }
        advisor.stale.iter().for_each(|path| compiler.invalidate(path));
        work(compiler, &mut Self::new(survey))
    }

    /// All errors and warnings of a text.
    pub fn check_script(
        &mut self,
        (compiler, sources): (&mut Compiler, &dyn Sources),
        path: &str,
        text: &str,
        scenes: Scenes,
    ) -> Report {
        compiler.run(sources, |ck| {
            ck.with_checked_text(path.into(), text, |ck, module| {
                let faults = ck.all_faults(module);
                self.report(ck, module, faults, scenes)
            })
        })
    }

    /// The compiler's diagnostics of a module that it has just checked, with our warnings.
    pub fn report(
        &mut self,
        ck: &mut Checker,
        module: ModuleId,
        mut found: Vec<Diagnostic>,
        scenes: Scenes,
    ) -> Report {
        let is_sound = !found.iter().any(Diagnostic::is_error);
        let source = if is_sound { Source::new(ck, module) } else { Source::text_of(ck, module) };
        let mut report = Report::default();
        let mut warnings = vec![];
        // A misplaced bracket explains the errors that it causes, unless they are its own.
        let is_laid_out = || {
            let parsed = turmeric_syntax::read(source.id, source.text(), &source.file.path);
            parsed.diagnostics.is_empty() && parsed.dialect != Dialect::Sweet
        };
        let misplaced = misplaced_brackets(source.id, source.text());
        if !misplaced.is_empty() && is_laid_out() {
            warnings = misplaced;
        }
        let mut classes = Classes::new(self, ck, Some(module));
        if is_sound {
            warnings.extend(code::check(&mut classes, &source));
            warnings.extend(uses::check(&mut classes, &source));
        }
        let warnings = source.without_allowed(warnings);
        found.splice(if is_sound { found.len()..found.len() } else { 0..0 }, warnings);
        if is_sound {
            found.sort_by_key(|it| (it.span.file != source.id, it.span.start));
        }
        found.into_iter().for_each(|it| report.adopt(it, &classes.ck.world.files));
        if is_sound && scenes == Scenes::Included {
            scenes::check_users(&mut classes, &source.file.path, &mut report);
        }
        report
    }

    /// The warnings of a scene or a text resource, or of `project.godot`.
    pub fn check_file(
        &mut self,
        (compiler, sources): (&mut Compiler, &dyn Sources),
        path: &str,
    ) -> Report {
        let mut report = Report::default();
        compiler.run(sources, |ck| {
            scenes::check(&mut Classes::new(self, ck, None), path, None, &mut report)
        });
        report
    }

    /// Adds what scenes and GDScript tell of a module's names to the analysis that is under way.
    pub fn annotate(&mut self, ck: &mut Checker, module: ModuleId) {
        let source = Source::new(ck, module);
        uses::annotate(&mut Classes::new(self, ck, Some(module)), &source);
    }
}
