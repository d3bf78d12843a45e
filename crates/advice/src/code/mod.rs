//! What one script shows by itself.

mod enums;
mod format;
mod hooks;
mod options;
mod statements;
mod unused;

use turmeric_syntax::Diagnostic;

use crate::classes::Classes;
use crate::source::{MAX_FOUND, Source};

pub(crate) fn check(classes: &mut Classes, source: &Source) -> Vec<Diagnostic> {
    let mut found = vec![];
    for (def, function) in &source.functions {
        if found.len() > MAX_FOUND {
            break;
        }
        enums::check(classes.ck, source, *def, function, &mut found);
        format::check(classes.ck, function, &mut found);
        options::check(classes.ck, source, function, &mut found);
        if let Some(def) = *def {
            statements::check((classes.ck, classes.survey), source, def, function, &mut found);
            unused::check_locals(classes, source, def, function, &mut found);
            found.extend(hooks::check(classes, source, def));
        }
    }
    unused::check_definitions(classes, source, &mut found);
    found
}

/// Whether a name is used anywhere but in definitions of functions, by any script or scene.
fn is_used(classes: &Classes, source: &Source, name: &str) -> bool {
    let uses = |code: &turmeric_survey::Code| code.count(name) > code.definitions(name);
    uses(source.code())
        || classes.survey.links().names_member(&name.replace('-', "_"))
        || others_with(classes, source, name).any(uses)
}

/// The other scripts that have a name.
fn others_with<'s>(
    classes: &Classes<'_, 's, '_>,
    source: &Source,
    name: &str,
) -> impl Iterator<Item = &'s turmeric_survey::Code> + use<'s> {
    let own = source.file.path;
    classes.survey.scripts_with(name).filter(move |code| own != code.path)
}
