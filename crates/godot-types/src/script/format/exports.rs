//! The exports in which a format's resource holds its value: one for each field of a struct, and
//! for any other type the one export `value`.

use easy_ext::ext;
use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::declare::data::written_struct;
use turmeric_compiler::declare::type_syntax::refinement_parts;
use turmeric_compiler::resolve::HIDDEN_MARK;
use turmeric_compiler::world::{DefId, ModuleId, Namespace, Stage};
use turmeric_engine_api::{Api, api};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use super::FormatDeclaration;
use crate::extension;
use crate::host::godot_name;
use crate::prelude::*;
use crate::script::hints;

/// Whether a name is in a module's scope only for the class of its format.
pub(crate) fn is_borrowed(name: &str) -> bool {
    name.contains(HIDDEN_MARK)
}

/// The parameter of `set-value`.
pub(super) const GIVEN: &str = "given";

pub(crate) struct Exports {
    pub declarations: Vec<Form>,
    /// The value, made from the exports.
    pub value: Form,
    /// What gives the exports the parts of [`GIVEN`].
    pub assignments: Vec<Form>,
}

#[ext(ScriptFormatExportsExt)]
pub(crate) impl Checker<'_> {
    fn format_exports(&mut self, format: &FormatDeclaration) -> Res<Exports> {
        let span = format.generated();
        let word = |text: &str| Form::symbol(text, span);
        let own = |name: &str| word(&format!("self.{name}"));
        let assign = |name: &str, value| Form::list([word("set!"), own(name), value], span);
        let typed = |ty: Form| Form::new(FormKind::Annotation(ty.into()), span);

        let named = self.type_named(&format.ty)?;
        let written = named.and_then(|def| Some((def, written_struct(&self.world[def].form)?)));
        let Some((def, fields)) = written else {
            return Ok(Exports {
                declarations: vec![Form::list([word("value"), typed(format.ty.clone())], span)],
                value: own("value"),
                assignments: vec![assign("value", word(GIVEN))],
            });
        };
        let (home, constructor) = (self.world[def].module, self.world[def].children.first());
        let constructor = constructor.copied().unwrap_or(def);
        let mut parts = vec![self.borrowed(Namespace::Value, constructor, span)];
        let (mut declarations, mut assignments) = (vec![], vec![]);
        for field in fields {
            // An export's line and help are those of the place where it is declared.
            let at = if home == self.body.module { field.span } else { format.ty.span };
            let written = field.name.unwrap_or_default();
            let name = export_name(written);
            let ty = field.ty.unwrap_or_else(|| word("int"));
            let mut entry = vec![Form::symbol(name, at), typed(self.moved(unrefined(&ty), home))];
            entry.extend(field.default.map(|default| self.moved(&default, home)));
            for (option, value) in field.options {
                if hints::options().any(|known| known == option.as_str()) {
                    entry.extend([Form::new(FormKind::Keyword(option), at), value]);
                }
            }
            declarations.push(Form::list(entry, at));
            parts.push(own(&name));
            assignments.push(assign(&name, word(&format!("{GIVEN}.{written}"))));
        }
        Ok(Exports { declarations, value: Form::list(parts, span), assignments })
    }

    /// The script's type that a form names. No class may be worked out yet, as ours has no fields.
    fn type_named(&mut self, ty: &Form) -> Res<Option<DefId>> {
        let Some(name) = ty.as_symbol() else { return Ok(None) };
        if let Some(def) = self.lookup_own(Namespace::Type, name) {
            return Ok(Some(def));
        }
        let Some((owner, rest)) = name.split_once('/') else { return Ok(None) };
        let autoload = self.project().autoload(owner).and_then(|found| found.script);
        let path = autoload.or_else(|| self.project_script(owner.into()));
        let path = path.filter(|path| extension(path) == "tur");
        let Some(module) = path.and_then(|path| self.module_at(&path, None).ok()) else {
            return Ok(None);
        };
        if self.world[module].stage == Stage::Declaring && module != self.body.module {
            return Err(Diagnostic::error(ty.span, format!("`{owner}` imports this file in turn"))
                .with_help(format!("define `{rest}` here, or in a module that both import")));
        }
        Ok(self.exported(module, Namespace::Type, rest.into()))
    }

    /// A form that means here what it does in its own module, whose names may be private.
    fn moved(&mut self, form: &Form, home: ModuleId) -> Form {
        if home == self.body.module {
            return form.clone();
        }
        let mut children = || form.children().iter().map(|it| self.moved(it, home)).collect();
        let kind = match &form.kind {
            FormKind::Symbol(name) => FormKind::Symbol(self.moved_name(*name, home)),
            FormKind::List(_) => FormKind::List(children()),
            FormKind::Vector(_) => FormKind::Vector(children()),
            FormKind::Tagged(tag, _) => FormKind::Tagged(*tag, children()),
            FormKind::Annotation(inner) => FormKind::Annotation(self.moved(inner, home).into()),
            other => other.clone(),
        };
        Form::new(kind, form.span)
    }

    fn moved_name(&mut self, written: Name, home: ModuleId) -> Name {
        let (name, path) = written.split_at(written.find('.').unwrap_or(written.len()));
        let (mut moved, borrowed) = (written, Name::from(&format!("{HIDDEN_MARK}{name}")));
        for namespace in Namespace::ALL {
            if let Some(def) = self.as_seen_from(home, |ck| ck.lookup_own(namespace, name.into())) {
                self.world[self.body.module].scope[namespace].insert(borrowed, def);
                moved = Name::from(&format!("{borrowed}{path}"));
            }
        }
        moved
    }

    /// A name for a definition that the module may have no other way to write.
    fn borrowed(&mut self, namespace: Namespace, def: DefId, span: Span) -> Form {
        let name = Name::from(&format!("{HIDDEN_MARK}{}", self.world[def].name));
        self.world[self.body.module].scope[namespace].insert(name, def);
        Form::symbol(name, span)
    }
}

/// A field's own test may name other fields, which are assigned one at a time. So it is left to the
/// struct's constructor, which every save calls.
fn unrefined(ty: &Form) -> &Form {
    match &ty.kind {
        FormKind::Annotation(inner) => unrefined(inner),
        _ => refinement_parts(ty).map_or(ty, |(_, base, _)| unrefined(base)),
    }
}

/// A field keeps its name, unless every resource has a property of that name.
fn export_name(field: Name) -> Name {
    let name = godot_name(&field);
    let is_taken = name == "script"
        || Api::of(api::OLDEST)
            .class("Resource")
            .is_some_and(|class| class.property(&name).is_some());
    if is_taken { Name::from(&format!("{field}_")) } else { field }
}
