//! The fields of structs and variants as they are written, with their defaults and options.

use rustc_hash::FxHashSet;
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use super::header::{Extras, is_annotation, is_defaulted, parameters_with};
use super::type_syntax::type_name;
use crate::check::body::discard;
use crate::checker::{Checker, Res, malformed};
use crate::world::DefId;

/// The options that tell an editor how to show a field. They are read on every platform, so that
/// one module can serve all, and mean something only on those that have an editor.
pub const HINTS: [&str; 14] = [
    "range",
    "enum",
    "flags",
    "layers",
    "file",
    "dir",
    "global-file",
    "global-dir",
    "multiline",
    "placeholder",
    "exp-easing",
    "color-no-alpha",
    "node-path",
    "hint",
];

pub struct WrittenField {
    pub name: Option<Name>,
    pub ty: Option<Form>,
    pub span: Span,
    pub default: Option<Form>,
    pub options: Vec<(Name, Form)>,
}

impl WrittenField {
    pub fn new(name: Option<Name>, ty: &Form, span: Span) -> Self {
        Self { name, ty: Some(ty.clone()), span, default: None, options: vec![] }
    }
}

/// Whether what a variant has in square brackets is its fields, and not the type of a vector.
pub(super) fn are_named(items: &[Form]) -> bool {
    items.is_empty() || items.iter().any(|item| is_annotation(item) || is_defaulted(item))
}

pub(super) fn named_fields(forms: &[Form]) -> Res<Vec<WrittenField>> {
    let list = parameters_with(forms, read_extras)?.list;
    let mut names = FxHashSet::from_iter(list.iter().map(|field| field.name.replace('-', "_")));
    for field in &list {
        if field.rest {
            return Err(Diagnostic::error(field.span, "a field cannot follow `&`"));
        }
        if field.ty.is_none() && field.default.is_some() {
            return Err(Diagnostic::error(field.span, "a field with a default needs its type")
                .with_help(format!("write `({} : Type value)`", field.name)));
        }
        // Old data and new would mean different things by the name.
        if let Some(taken) =
            former_names(&field.options).find(|it| !names.insert(it.to_string().replace('-', "_")))
        {
            return Err(Diagnostic::error(taken.span, format!("`{taken}` already names a field"))
                .with_help("to reuse a name, give the format a new version"));
        }
    }
    let written = list.into_iter().map(|field| WrittenField {
        name: Some(field.name),
        ty: field.ty,
        span: field.span,
        default: field.default,
        options: field.options,
    });
    Ok(written.collect())
}

pub(super) fn struct_fields(body: &[&Form], span: Span) -> Res<Vec<WrittenField>> {
    if let [Form { kind: FormKind::Vector(items), .. }] = body {
        return named_fields(items);
    }
    let field = |form: &&Form| match form.as_call() {
        Some((name, [ty])) => Ok(WrittenField::new(Some(name), ty, form.children()[0].span)),
        _ => Err(malformed(span, "(defstruct Name [field : Type ...])")),
    };
    body.iter().map(field).collect()
}

/// What `:was name` and `:was [names...]` list.
pub(super) fn former_names(options: &[(Name, Form)]) -> impl Iterator<Item = &Form> {
    let values = options.iter().filter(|(option, _)| *option == "was").map(|(_, value)| value);
    values.flat_map(|value| value.as_vector().unwrap_or(std::slice::from_ref(value)))
}

fn known_options() -> impl Iterator<Item = &'static str> {
    HINTS.into_iter().chain(["was"])
}

fn read_extras(ty: Option<&Form>, forms: &[Form]) -> Res<Extras> {
    // A keyword can be a default too, but only where the field holds one.
    let holds_keywords = ty.and_then(type_name).is_some_and(|name| name == "Sym");
    let is_value = |form: &&Form| {
        form.as_keyword().is_none_or(|key| holds_keywords && known_options().all(|it| key != it))
    };
    let mut forms = forms.iter().peekable();
    let (default, mut options) = (forms.next_if(is_value).cloned(), vec![]);
    while let Some(form) = forms.next() {
        let Some(option) = form.as_keyword() else {
            return Err(Diagnostic::error(
                form.span,
                "expected an option, such as `:was old-name`",
            ));
        };
        if known_options().all(|known| option != known) {
            return Err(Diagnostic::error(form.span, format!("a field has no option `:{option}`"))
                .suggesting(&option, known_options()));
        }
        let value = forms.next_if(|next| next.as_keyword().is_none()).cloned();
        options.push((option, value.unwrap_or(Form::new(FormKind::Bool(true), form.span))));
    }
    let misfit = former_names(&options).find(|name| name.as_symbol().is_none()).map(|it| it.span);
    match misfit {
        Some(span) => Err(Diagnostic::error(span, "`:was` takes the name that the field had")
            .with_help("write `:was amount`, or `:was [amount total]`")),
        None => Ok((default, options)),
    }
}

impl Checker<'_> {
    /// Defines a type, and checks its fields' defaults, which otherwise only a use of them would.
    pub(super) fn check_field_defaults(&mut self, def: DefId) {
        let constructors = self.data(def).map(|data| data.constructors.clone());
        for constructor in constructors.into_iter().flatten() {
            let Some(signature) = self.signature(constructor) else { continue };
            for field in &signature.params {
                let Some(default) = &field.default else { continue };
                self.make_function(self.world[def].module, field.name, field.span, |ck| {
                    ck.body.generics = signature.generics.clone();
                    Ok((vec![], discard(ck.check(default, field.ty))))
                });
            }
        }
    }
}
