//! What a caller must know of a function.

use std::sync::Arc;

use turmeric_ir::{Ty, TyKind, Types};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::classes::Constraint;
use super::header::Header;
use crate::check::body::Unknowns;
use crate::check::refinement::Refinement;
use crate::checker::{Checker, Res};

#[derive(Clone)]
pub struct Signature {
    pub generics: Vec<Name>,
    pub constraints: Vec<Constraint>,
    pub params: Vec<Param>,
    /// The element type of a last `& rest` parameter, which is a list of them.
    pub rest: Option<Ty>,
    pub result: Ty,
    pub result_refinement: Option<Arc<Refinement>>,
}

#[derive(Clone)]
pub struct Param {
    pub name: Name,
    pub ty: Ty,
    pub span: Span,
    pub default: Option<Form>,
    pub refinement: Option<Arc<Refinement>>,
    /// The options of a field: `:was`, and hints for the inspector.
    pub options: Vec<(Name, Form)>,
}

impl Param {
    pub fn new(name: Name, ty: Ty, span: Span) -> Self {
        Self { name, ty, span, default: None, refinement: None, options: vec![] }
    }

    pub fn former_names(&self) -> impl Iterator<Item = Name> {
        super::fields::former_names(&self.options).filter_map(Form::as_symbol)
    }
}

impl Signature {
    pub fn new(result: Ty) -> Self {
        Self {
            generics: vec![],
            constraints: vec![],
            params: vec![],
            rest: None,
            result,
            result_refinement: None,
        }
    }

    /// The parameters before any `& rest`.
    pub fn fixed(&self) -> &[Param] {
        &self.params[..self.params.len() - usize::from(self.rest.is_some())]
    }

    /// How many arguments a call must give.
    pub fn required(&self) -> usize {
        self.fixed().iter().rposition(|param| param.default.is_none()).map_or(0, |last| last + 1)
    }

    pub fn types(&self) -> impl Iterator<Item = Ty> {
        self.params.iter().map(|param| param.ty).chain([self.result])
    }

    /// The signature with each of its types changed.
    pub fn map_types(&self, mut change: impl FnMut(Ty) -> Ty) -> Self {
        let mut changed = self.clone();
        let params = changed.params.iter_mut().map(|param| &mut param.ty);
        let constraints = changed.constraints.iter_mut().flat_map(|found| &mut found.args);
        for ty in params.chain(constraints).chain(&mut changed.rest).chain([&mut changed.result]) {
            *ty = change(*ty);
        }
        changed
    }

    pub fn parameter_texts(&self, types: &Types) -> Vec<String> {
        let text = |param: &Param| match (&param.default, types.display(param.ty)) {
            (Some(default), ty) => format!("({} : {ty} {default})", param.name),
            (None, ty) if param.name.is_empty() => ty,
            (None, ty) => format!("{} : {ty}", param.name),
        };
        let rest = self.params.last().zip(self.rest);
        let rest = rest.map(|(param, ty)| format!("& {} : {}", param.name, types.display(ty)));
        self.fixed().iter().map(text).chain(rest).collect()
    }
}

/// Forms inside which a parameter's name may mean something else.
const BINDERS: &[&str] =
    &["fn", "λ", "let", "let*", "letrec", "match", "for-range", "for-each", "for", "quote"];

impl Checker<'_> {
    /// A default is evaluated by the caller, where the function's parameters are not in scope.
    fn refuse_parameters_in(&self, default: &Form, earlier: &[Param]) -> Res<()> {
        let named = |name: Name| {
            let base = name.split('.').next().unwrap_or_default();
            self.spend(earlier.len() / 8);
            earlier.iter().find(|param| param.name == base)
        };
        if let Some(param) = default.as_symbol().and_then(named) {
            let message = format!("a default cannot use the parameter `{}`", param.name);
            return Err(Diagnostic::error(default.span, message).with_help(
                "take an `Option` that defaults to `(none)`, and work the value out in the body",
            ));
        }
        // A parameter that cannot be called does not hide a function of its name.
        let is_hidden = |head: Name| {
            head.contains('.')
                || named(head)
                    .is_some_and(|param| matches!(self.types.kind(param.ty), TyKind::Fn(..)))
        };
        let parts = match default.as_call() {
            Some((head, _)) if BINDERS.contains(&head.as_str()) => &[],
            Some((head, args)) if !is_hidden(head) => args,
            _ => default.children(),
        };
        parts.iter().try_for_each(|part| self.refuse_parameters_in(part, earlier))
    }

    /// Reads a header into the current body, whose generics and givens it extends. `unwritten`
    /// gives the type of a parameter, or with no index of the result, that has no annotation.
    pub(crate) fn read_signature(
        &mut self,
        header: &Header,
        mut unwritten: impl FnMut(&mut Self, Option<usize>) -> Ty,
    ) -> Res<Signature> {
        self.body.unknowns = Unknowns::Generic;
        for &name in &header.type_variables {
            if !self.body.generics.contains(&name) {
                self.new_generic(name);
            }
        }
        for form in &header.constraints {
            let constraint = self.read_constraint(form)?;
            self.body.givens.push(constraint);
        }
        let mut signature = Signature::new(Ty::NIL);
        for (index, written) in header.parameters.iter().enumerate() {
            if let Some(default) = &written.default {
                self.refuse_parameters_in(default, &signature.params)?;
            }
            let mut ty = match (&written.ty, &written.default) {
                (Some(form), _) => self.type_of(form),
                (None, Some(default)) => self.infer(default).ty,
                (None, None) => unwritten(self, Some(index)),
            };
            if written.rest {
                signature.rest = Some(ty);
                ty = self.library_type("Cons", &[ty], written.span)?;
            } else if written.default.is_none()
                && signature.params.last().is_some_and(|last| last.default.is_some())
            {
                let message = format!("`{}` follows a parameter that has a default", written.name);
                return Err(Diagnostic::error(written.span, message).with_help("give it one too"));
            }
            let default = written.default.clone();
            let mut refinement = written.ty.as_ref().and_then(|form| self.refinement(form));
            if written.rest {
                refinement = Refinement::of_parts(vec![refinement]);
            }
            let refinement = refinement.map(Arc::new);
            signature.params.push(Param {
                default,
                refinement,
                ..Param::new(written.name, ty, written.span)
            });
        }
        let before_result = self.body.generics.len();
        signature.result = match header.result {
            Some(form) => self.type_of(form),
            None => unwritten(self, None),
        };
        signature.result_refinement =
            header.result.and_then(|form| self.refinement(form)).map(Arc::new);
        if let (TyKind::Param(index, name), Some(form)) =
            (self.types.kind(signature.result), header.result)
            && *index as usize >= before_result
        {
            return Err(Diagnostic::error(form.span, format!("unknown type `{name}`"))
                .with_help("a type variable must also be the type of a parameter"));
        }
        signature.generics = self.body.generics.clone();
        signature.constraints = self.body.givens.clone();
        Ok(signature)
    }
}
