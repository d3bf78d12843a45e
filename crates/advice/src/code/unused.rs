//! Names that nothing uses.

use rustc_hash::FxHashSet;
use turmeric_compiler::SymbolKind;
use turmeric_compiler::world::{DefId, DefKind, Namespace};
use turmeric_godot_types::Outlines;
use turmeric_ir::{ExprKind, Function, Local};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span, TokenKind, tokenize};

use super::{is_used, others_with};
use crate::classes::Classes;
use crate::codes::UNUSED_NAME;
use crate::source::{Source, forms_down_to, walk};
use crate::wording::is_handler;

fn unused(what: &str, name: &str, span: Span) -> Diagnostic {
    Diagnostic::warning(UNUSED_NAME, span, format!("the {what} `{name}` is never used"))
}

/// Whether a form has a name after an offset, by itself or at the start of a path.
fn mentions(form: &Form, name: Name, offset: u32) -> bool {
    match form.kind {
        _ if form.span.end <= offset => false,
        FormKind::Symbol(word) => word.split('.').next() == Some(&name),
        _ => form.children().iter().any(|child| mentions(child, name, offset)),
    }
}

pub(super) fn check_locals(
    classes: &mut Classes,
    source: &Source,
    def: DefId,
    function: &Function,
    found: &mut Vec<Diagnostic>,
) {
    let mut read = FxHashSet::default();
    walk(&function.body, &mut |expr| {
        read.extend(if let ExprKind::Local(local) = expr.kind {
            Some(local.0 as usize)
        } else {
            None
        })
    });
    let form = classes.ck.world.peek(def).form.clone();
    for (index, &Local { name, span, ty, .. }) in function.locals.iter().enumerate() {
        if read.contains(&index)
            || name.is_empty()
            || name.starts_with('_')
            || name != source.text_at(span)
        {
            continue;
        }
        let Some(path) = forms_down_to(&form, span) else { continue };
        let head = |form: &Form| form.as_call().map_or("", |(head, _)| head.as_str());
        // The tree may have put something else in its place, so the text must agree.
        let (what, scope) = match path[..] {
            [.., scope, list, _]
                if list.as_vector().is_some() && matches!(head(scope), "let" | "let*") =>
            {
                ("variable", scope)
            }
            [.., scope, definition, _] if matches!(head(definition), "def" | "define") => {
                ("variable", scope)
            }
            [.., scope, definition, _] if head(definition) == "defn" => ("function", scope),
            [whole, list, _]
                if list.as_vector().is_some()
                    && chooses_parameters(classes, source, def, function) =>
            {
                ("parameter", whole)
            }
            _ => continue,
        };
        // A value with a `Drop` may be held only for that.
        if mentions(scope, name, span.end) || classes.ck.is_guarded(ty) {
            continue;
        }
        found.push(unused(what, &name, span).with_help(match what {
            "function" => "a `defn` inside a function is local to it; for a method, check the brackets before it".into(),
            _ => format!("remove it, or name it `_{name}` if it is meant to be unused"),
        }));
    }
}

/// Whether a function's parameters are its author's choice. Those of a hook, a handler, an override
/// or a stub are set by whoever calls it.
fn chooses_parameters(
    classes: &mut Classes,
    source: &Source,
    def: DefId,
    function: &Function,
) -> bool {
    let (name, kind) = (classes.ck.world.peek(def).name, classes.ck.world.peek(def).kind);
    let is_stub = classes
        .ck
        .world
        .peek(def)
        .form
        .children()
        .last()
        .is_none_or(|last| last.as_list().is_none());
    kind == DefKind::Function
        && !is_stub
        && function.body.ty != turmeric_ir::Ty::NEVER
        && !name.starts_with('_')
        && !is_handler(&name)
        && !source.code().passes(&name)
        && !classes.ck.is_overriding(def)
        && !classes.survey.links().names_member(&name.replace('-', "_"))
        && !others_with(classes, source, &name)
            .any(|code| code.definitions(&name) > 0 || code.passes(&name))
}

pub(super) fn check_definitions(
    classes: &mut Classes,
    source: &Source,
    found: &mut Vec<Diagnostic>,
) {
    // A name that a macro has made is not written where it is defined.
    let is_alone = |span: Span| {
        let name = source.text_at(span);
        !name.is_empty()
            && name.chars().all(turmeric_syntax::is_symbol_char)
            && source.code().count(name) == 1
    };
    let world = &classes.ck.world;
    for def in world.peek_module(source.module).defs.iter().map(|&def| world.peek(def)) {
        let is_private = def.form.children().iter().any(|mark| mark.is_symbol("^private"));
        let what = if def.kind == DefKind::Function { "function" } else { "definition" };
        if is_private && def.parent.is_none() && !def.name.starts_with('_') && is_alone(def.span) {
            found.push(
                unused(&format!("private {what}"), &def.name, def.span).with_help("remove it"),
            );
        }
    }
    for span in referred_names(source).into_iter().filter(|&span| is_alone(span)) {
        let name = Name::from(source.text_at(span));
        let lookup = |namespace| classes.ck.lookup_from(source.module, namespace, name);
        let def = lookup(Namespace::Value).filter(|_| lookup(Namespace::Type).is_none());
        let world = &classes.ck.world;
        // An imported macro may write the name.
        let imports = &world.peek_module(source.module).imports;
        let mut macros =
            imports.iter().flat_map(|&it| &world.peek_module(it).defs).map(|&it| world.peek(it));
        if def
            .is_some_and(|def| matches!(world.peek(def).kind, DefKind::Function | DefKind::Global))
            && !macros.any(|def| def.kind == DefKind::Macro && mentions(&def.form, name, 0))
        {
            found.push(unused("import", &name, span).with_help("remove it from the list"));
        }
    }
    let outline = classes.outline(source.file.path);
    for member in outline.iter().flat_map(|outline| &outline.members) {
        let (what, help) = match member.kind {
            SymbolKind::Signal => ("signal", "emit it, or remove it"),
            SymbolKind::Field if member.name.starts_with('_') && !member.is_exported => {
                ("field", "remove it")
            }
            SymbolKind::Method
                if member.name.starts_with("_on_") && knows_all_connections(classes, source) =>
            {
                (
                    "handler",
                    "connect a signal to it in the Node dock or with `connect`, or remove it",
                )
            }
            _ => continue,
        };
        if let Some((span, _)) = member.place.filter(|&(span, _)| is_alone(span))
            && !classes.survey.links().names_member(&member.name)
            && match member.kind {
                SymbolKind::Method => !is_used(classes, source, &member.name),
                _ => others_with(classes, source, &member.name).next().is_none(),
            }
        {
            found.push(unused(what, source.text_at(span), span).with_help(help));
        }
    }
}

/// A script that writes `"_on_"` by itself makes up the names of handlers.
fn knows_all_connections(classes: &Classes, source: &Source) -> bool {
    let links = classes.survey.links();
    !links.attachments(&source.file.path).is_empty()
        && !links.has_unread_scenes
        && !source.code().has("_on_")
        && classes.survey.scripts_with("_on_").next().is_none()
}

/// The names in each `:refer [...]`.
fn referred_names(source: &Source) -> Vec<Span> {
    // Imports come first in nearly every file, so this seldom reads far.
    let end =
        source.text().rfind(":refer").and_then(|at| Some(at + source.text()[at..].find(']')?));
    let tokens = tokenize(&source.text()[..end.unwrap_or(0)]);
    let lists = tokens.split(|token| token.text(source.text()) == ":refer").skip(1);
    let lists =
        lists.filter(|list| list.first().is_some_and(|open| open.text(source.text()) == "["));
    let names =
        lists.flat_map(|list| list[1..].iter().take_while(|token| token.kind == TokenKind::Symbol));
    names.map(|token| Span { file: source.id, start: token.start, end: token.end }).collect()
}
