//! The shapes that definitions share: marks, annotations, parameter lists and function headers.

use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use crate::checker::Res;
use crate::limits;

/// A run of `^marks`.
#[derive(Clone, Copy, Default)]
pub struct Marks<'f>(&'f [Form]);

impl Marks<'_> {
    pub fn has(&self, mark: &str) -> bool {
        self.0.iter().any(|form| mark_name(form) == Some(mark))
    }

    /// Refuses the marks that only make sense when compiling to C.
    pub fn check(&self) -> Res<()> {
        let is_systems =
            |form: &&Form| matches!(mark_name(form), Some("export-as" | "atomic" | "thread-local"));
        self.0.iter().find(is_systems).map_or(Ok(()), |form| Err(systems_only(form, form.span)))
    }
}

pub(crate) fn systems_only(what: impl std::fmt::Display, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{what}` is not available in scripts"))
        .with_help("scripts have managed memory and no access to C")
}

/// What follows the caret of a mark.
pub(crate) fn mark_name(form: &Form) -> Option<&'static str> {
    form.as_symbol()?.as_str().strip_prefix('^').filter(|rest| !rest.is_empty())
}

pub(crate) fn take_marks(forms: &[Form]) -> (Marks<'_>, &[Form]) {
    let (marks, rest) = forms.split_at(forms.iter().take_while(|f| mark_name(f).is_some()).count());
    (Marks(marks), rest)
}

/// `#fx{...}`.
pub(crate) fn is_row(form: &Form) -> bool {
    matches!(&form.kind, FormKind::Tagged(tag, _) if *tag == "fx")
}

pub(crate) fn is_annotation(form: &Form) -> bool {
    matches!(form.kind, FormKind::Annotation(_) | FormKind::Keyword(_))
}

/// Splits off a leading `: T` or `:T`. A keyword with nothing after it is a value, not a type.
pub(crate) fn take_annotation(forms: &[Form]) -> (Option<&Form>, &[Form]) {
    match forms {
        [first, rest @ ..] if matches!(first.kind, FormKind::Annotation(_)) => (Some(first), rest),
        [first, rest @ ..] if is_annotation(first) && !rest.is_empty() => (Some(first), rest),
        _ => (None, forms),
    }
}

/// A parameter or a field, as written.
#[derive(Clone)]
pub struct Parameter {
    pub name: Name,
    pub span: Span,
    pub mutable: bool,
    /// Follows `&`.
    pub rest: bool,
    pub ty: Option<Form>,
    pub default: Option<Form>,
    /// What follows the default of a field.
    pub options: Vec<(Name, Form)>,
}

#[derive(Default)]
pub(crate) struct Parameters {
    pub list: Vec<Parameter>,
    /// Each `^Class a` among them, as the form `(Class a)`.
    pub constraints: Vec<Form>,
}

/// The class that a mark such as `^Show` names.
fn class_mark(form: &Form) -> Option<Form> {
    let name = mark_name(form)?;
    let last = name.rsplit('/').next()?;
    last.starts_with(char::is_uppercase).then(|| Form::symbol(name, form.span))
}

/// Whether a list among parameters is `(name : T default)` and not the previous one's type.
pub(crate) fn is_defaulted(form: &Form) -> bool {
    use FormKind::{Annotation, Bool, Float, Int, Keyword, Str};
    let Some((head, args)) = form.as_call().filter(|(head, _)| *head != "$nfx$") else {
        return false;
    };
    match args {
        [Form { kind: Annotation(_), .. }, ..] => true,
        [Form { kind: Int(..) | Float(..) | Str(_) | Bool(_), .. }] => true,
        [Form { kind: Keyword(_), .. }, value] => {
            head.starts_with(char::is_lowercase) && !is_annotation(value)
        }
        _ => false,
    }
}

/// Types whose names, among parameters, are far more likely to lack a colon than to be meant.
const BASIC_TYPES: [&str; 4] = ["int", "float", "bool", "cstr"];

/// Refuses a list that is longer than any call could pass.
pub(crate) fn check_count(count: usize, what: &str, span: Span) -> Res<()> {
    if count <= limits::PARAMETERS {
        return Ok(());
    }
    Err(Diagnostic::error(span, format!("there are more than {} {what} here", limits::PARAMETERS))
        .with_help("gather some of them in a struct or a vector"))
}

/// Refuses forms that follow the last part of something.
pub(crate) fn refuse_extra(extra: &[Form], last_part: &str) -> Res<()> {
    extra.first().map_or(Ok(()), |form| {
        Err(Diagnostic::error(form.span, format!("nothing may follow {last_part}")))
    })
}

/// Names and types, as effects have them: with no default and no `&`.
pub(crate) fn plain_parameters(forms: &[Form], owner: &str) -> Res<Vec<Parameter>> {
    let list = parameters(forms)?.list;
    refuse_optional(&list, owner)?;
    Ok(list)
}

pub(crate) fn refuse_optional(list: &[Parameter], owner: &str) -> Res<()> {
    list.iter().find(|found| found.rest || found.default.is_some()).map_or(Ok(()), |found| {
        let part = if found.rest { "follow `&`" } else { "have a default" };
        Err(Diagnostic::error(found.span, format!("{owner} cannot {part}")))
    })
}

pub(crate) fn parameters(forms: &[Form]) -> Res<Parameters> {
    parameters_with(forms, |_, value| {
        refuse_extra(&value[value.len().min(1)..], "a parameter's default")?;
        Ok((value.first().cloned(), vec![]))
    })
}

/// A default and options.
pub(crate) type Extras = (Option<Form>, Vec<(Name, Form)>);

/// `read_extras` is given the type of `(name : Type ...)`, and what follows it.
pub(crate) fn parameters_with(
    mut forms: &[Form],
    read_extras: impl Fn(Option<&Form>, &[Form]) -> Res<Extras>,
) -> Res<Parameters> {
    let mut parsed = Parameters::default();
    let (mut mutable, mut rest) = (false, false);
    // Unannotated parameters straight after `^Class a` have the type `a`.
    let mut implied: Option<&Form> = None;
    while let [first, following @ ..] = forms {
        forms = following;
        if let (Some(class), [variable, following @ ..]) = (class_mark(first), forms) {
            parsed.constraints.push(Form::list([class, variable.clone()], first.span));
            (implied, forms) = (Some(variable), following);
        } else if let Some(mark) = mark_name(first) {
            mutable |= mark == "mut";
        } else if is_row(first) {
            // A row after a field of function type says nothing that is checked.
        } else if first.is_symbol("&") {
            rest = true;
        } else {
            let (name, ty, (default, options)) = if is_defaulted(first) {
                let (ty, value) = take_annotation(&first.children()[1..]);
                (&first.children()[0], ty, read_extras(ty, value)?)
            } else {
                let is_type = |next: &&Form| match next.kind {
                    FormKind::List(_) => !is_defaulted(next),
                    _ => is_annotation(next),
                };
                let ty = forms.first().filter(is_type);
                forms = &forms[usize::from(ty.is_some())..];
                (first, ty, Extras::default())
            };
            let follows_bare_name = parsed.list.last().is_some_and(|last| last.ty.is_none());
            if follows_bare_name && ty.is_none() && BASIC_TYPES.iter().any(|ty| name.is_symbol(ty))
            {
                return Err(Diagnostic::error(name.span, "a type follows a colon")
                    .with_help(format!("write `name : {name}`")));
            }
            implied = implied.filter(|_| ty.is_none());
            parsed.list.push(Parameter {
                name: name.as_symbol().ok_or_else(|| {
                    let help = match parsed.list.last() {
                        Some(Parameter { name: last, ty: Some(_), default: None, .. }) => {
                            format!("a default goes in brackets: `({last} : Type {name})`")
                        }
                        _ => "write `name : Type`".into(),
                    };
                    Diagnostic::error(name.span, "expected a name").with_help(help)
                })?,
                span: name.span,
                mutable: std::mem::take(&mut mutable),
                rest,
                ty: ty.or(implied).cloned(),
                default,
                options,
            });
            check_count(parsed.list.len(), "parameters or fields", name.span)?;
            if rest && let Some(extra) = forms.first() {
                return Err(Diagnostic::error(extra.span, "nothing may follow a `&` parameter"));
            }
        }
        if forms.is_empty() && (first.is_symbol("&") || mutable) {
            return Err(Diagnostic::error(first.span, format!("a name must follow `{first}`")));
        }
    }
    Ok(parsed)
}

/// A type variable's name, and how many type arguments it takes.
pub(crate) type TypeVariable = (Name, usize);

/// The variables in `[A B]`, `[^f]` or `[^Show A]`, and the constraints among them.
pub(crate) fn type_variables(forms: &[Form]) -> Res<(Vec<TypeVariable>, Vec<Form>)> {
    let (mut names, mut classes, mut constraints) = (vec![], vec![], vec![]);
    for (index, form) in forms.iter().enumerate() {
        if let Some(class) = class_mark(form).filter(|_| index + 1 < forms.len()) {
            classes.push(class);
            continue;
        }
        let expected = || Diagnostic::error(form.span, "expected the name of a type variable");
        let written = form.as_symbol().ok_or_else(expected)?.as_str();
        let name = written.trim_start_matches('^');
        let variable = Form::symbol(name, form.span);
        constraints.extend(classes.drain(..).map(|c| Form::list([c, variable.clone()], form.span)));
        if names.iter().all(|(known, _)| *known != name) {
            names.push((Name::from(name), written.len() - name.len()));
        }
        check_count(names.len(), "type variables", form.span)?;
    }
    Ok((names, constraints))
}

/// Everything of a function after its name.
pub struct Header<'f> {
    pub(crate) type_variables: Vec<Name>,
    pub constraints: Vec<Form>,
    pub parameters: Vec<Parameter>,
    pub(crate) row: Option<&'f Form>,
    pub result: Option<&'f Form>,
    pub(crate) preconditions: Vec<&'f Form>,
    pub(crate) postconditions: Vec<&'f Form>,
    pub body: &'f [Form],
}

/// Parses `[TypeVars]? [Constraints]? [params] #fx{}? [: R] body...`. Where the body is optional,
/// a last keyword is the result type.
pub fn header(forms: &[Form], span: Span, needs_body: bool) -> Res<Header<'_>> {
    let mut rest = &forms[usize::from(forms.len() > 1 && forms[0].as_str().is_some())..];
    let (mut variables, mut constraints) = (vec![], vec![]);
    // A vector is not the parameters if another follows it, unless that one is the whole body.
    while let [first, second, after @ ..] = rest
        && let (Some(items), Some(_)) = (first.as_vector(), second.as_vector())
        && !(after.is_empty() && needs_body)
    {
        if items.iter().all(|item| item.as_symbol().is_some()) {
            let (names, inline) = type_variables(items)?;
            variables.extend(names.into_iter().map(|(name, _)| name));
            constraints.extend(inline);
        } else if items.iter().all(|item| item.as_list().is_some() && !is_defaulted(item)) {
            constraints.extend_from_slice(items);
        } else {
            break;
        }
        rest = &rest[1..];
    }
    let Some(written) = rest.first().and_then(Form::as_vector) else {
        return Err(Diagnostic::error(
            rest.first().map_or(span, |f| f.span),
            "expected parameters",
        )
        .with_help("write them in square brackets, as in `[x : int]`, or `[]` for none"));
    };
    let Parameters { list, constraints: inline } = parameters(written)?;
    constraints.extend(inline);
    let mut header = Header {
        type_variables: variables,
        constraints,
        parameters: list,
        row: None,
        result: None,
        preconditions: vec![],
        postconditions: vec![],
        body: &rest[1..],
    };
    loop {
        header.body = match header.body {
            [row, ..] if is_row(row) && header.row.is_some() => {
                return Err(Diagnostic::error(row.span, "a function has only one `#fx{...}`")
                    .with_help("list all of its effects in the first"));
            }
            [row, rest @ ..] if is_row(row) => {
                header.row = Some(row);
                rest
            }
            [arrow, _, ..] if arrow.is_symbol("->") => {
                return Err(Diagnostic::error(arrow.span, "a result type follows a colon")
                    .with_help("write `[parameters] : Type`"));
            }
            [key, test, rest @ ..] if key.is_keyword("pre") => {
                header.preconditions.push(test);
                rest
            }
            [key, test, rest @ ..] if key.is_keyword("post") => {
                header.postconditions.push(test);
                rest
            }
            [result, rest @ ..]
                if header.result.is_none()
                    && is_annotation(result)
                    && (take_annotation(header.body).0.is_some() || !needs_body) =>
            {
                header.result = Some(result);
                rest
            }
            _ => return Ok(header),
        };
    }
}
