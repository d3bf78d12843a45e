//! Blocks and the names that they bind.

use turmeric_ir::{Expr, ExprKind, Intrinsic, Local, LocalId, Ty};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use super::body::{FrameKind, after, is_path};
use super::call::Arg;
use super::expr::Want;
use super::forms::Special;
use super::places::Place;
use super::refinement::Refinement;
use crate::checker::{Checker, Res, counted, malformed};
use crate::declare::globals::def_parts;
use crate::declare::header::take_marks;
use crate::platform::Inferred;
use crate::resolve::{is_lifted, plain};

/// One entry of `[^mut name : Type value ...]`.
pub(crate) struct Binding<'f> {
    pub target: &'f Form,
    pub mutable: bool,
    pub ty: Option<&'f Form>,
    pub value: &'f Form,
}

impl Binding<'_> {
    pub fn name(&self) -> Res<Name> {
        self.target
            .as_symbol()
            .ok_or_else(|| Diagnostic::error(self.target.span, "expected a name"))
    }
}

impl Checker<'_> {
    /// Runs forms in order, in a scope of their own, and gives the last one's value.
    pub(crate) fn block(&mut self, forms: &[Form], want: Want, span: Span) -> Expr {
        self.scoped(span, |ck| ck.block_after(vec![], forms, want, span))
    }

    /// A block that starts with `items`, in the current scope.
    pub(crate) fn block_after(
        &mut self,
        mut items: Vec<Expr>,
        forms: &[Form],
        want: Want,
        span: Span,
    ) -> Expr {
        for (index, form) in forms.iter().enumerate() {
            let want = if index + 1 == forms.len() { want } else { Want::Discard };
            let result = self.block_item(form, want, &mut items);
            items.extend(result.err().map(|fault| self.fail(fault)));
        }
        if forms.is_empty() {
            items.push(Expr::nil(span));
        }
        let is_binder = |item: &Expr| {
            matches!(item.kind, ExprKind::Let(..) | ExprKind::LetRec(_) | ExprKind::Defer(_))
        };
        if items.len() == 1 && !is_binder(&items[0]) {
            return items.remove(0);
        }
        Expr::block(items, span)
    }

    fn block_item(&mut self, form: &Form, want: Want, items: &mut Vec<Expr>) -> Res<()> {
        if form.is_symbol("^tailcall") {
            return Ok(());
        }
        let Some((head, args)) = form.as_call() else {
            items.push(self.conform(form, want));
            return Ok(());
        };
        let item = match plain(head) {
            "def" | "define" => {
                let (mutable, target, ty, value) = def_parts(form)?;
                self.bind_value(&Binding { target, mutable, ty, value }, items)?;
                Expr::nil(form.span)
            }
            "defn" => self.local_function(form)?,
            "defer" => self.defer(args, form.span),
            _ if is_lifted(&head) => {
                self.declare(form);
                Expr::nil(form.span)
            }
            // A macro may expand to a definition, which belongs to this block.
            _ if let Some(def) = self.own_macro(head) => {
                return self
                    .expanding(def, form, |ck, expansion| ck.block_item(expansion, want, items))?;
            }
            _ => {
                items.push(self.conform(form, want));
                return Ok(());
            }
        };
        items.push(item);
        match want {
            Want::Type(ty) if self.shallow(ty) != Ty::NIL && !self.is_unknown(ty) => {
                let message =
                    format!("this body ends in `{head}`, but must give `{}`", self.show(ty));
                Err(Diagnostic::error(form.span, message).with_help("put the value after it"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn defer(&mut self, forms: &[Form], span: Span) -> Expr {
        let kind = FrameKind::Apart("a `defer`");
        let body = self.in_frame(kind, Ty::NIL, |ck| ck.block(forms, Want::Discard, span));
        Expr::new(ExprKind::Defer(super::body::discard(body).into()), Ty::NIL, span)
    }

    pub(crate) fn bindings<'f>(&mut self, form: &'f Form) -> Res<Vec<Binding<'f>>> {
        let mut rest = form.as_vector().ok_or_else(|| {
            Diagnostic::error(form.span, "expected names and values in square brackets")
                .with_help("write them as `[name value ...]`")
        })?;
        let mut bindings = vec![];
        while !rest.is_empty() {
            let (marks, unmarked) = take_marks(rest);
            let (target, ty, value, following) = match unmarked {
                [target, ty, value, following @ ..]
                    if matches!(ty.kind, FormKind::Annotation(_)) || self.names_type(ty) =>
                {
                    (target, Some(ty), value, following)
                }
                [target, value, following @ ..]
                    if !matches!(value.kind, FormKind::Annotation(_)) =>
                {
                    (target, None, value, following)
                }
                _ => {
                    let last = unmarked.first().unwrap_or(&rest[0]);
                    return Err(Diagnostic::error(last.span, "this name has no value")
                        .with_help("names and values come in pairs: `[name value ...]`"));
                }
            };
            if target.as_list().is_some() {
                return Err(Diagnostic::error(target.span, "expected a name")
                    .with_help("names and values come in flat pairs: `[name value ...]`"));
            }
            bindings.push(Binding { target, mutable: marks.has("mut"), ty, value });
            rest = following;
        }
        Ok(bindings)
    }

    /// Holds an annotation to a type that is declared elsewhere.
    pub(super) fn restate(&mut self, annotation: Option<&Form>, declared: Ty) {
        let Some(annotation) = annotation else { return };
        let written = self.type_of(annotation);
        if !self.unify(written, declared) {
            let (written, declared) = (self.show(written), self.show(declared));
            let message = format!("this is declared as `{declared}`, not `{written}`");
            self.report(Diagnostic::error(annotation.span, message));
        }
    }

    /// A value for a place of a declared type, which an annotation may restate and refine.
    pub(super) fn restated(&mut self, binding: &Binding, declared: Ty) -> Expr {
        self.restate(binding.ty, declared);
        let value = self.check(binding.value, declared);
        match binding.ty {
            Some(annotation) => self.refined(value, annotation),
            None => value,
        }
    }

    /// A value, converted to its annotation and held to that one's refinement.
    pub(crate) fn annotated(&mut self, annotation: Option<&Form>, value: &Form) -> Expr {
        let Some(annotation) = annotation else { return self.infer(value) };
        let ty = self.type_of(annotation);
        let mut value = self.check(value, ty);
        if value.ty == Ty::NEVER || value.ty == Ty::ERROR {
            value = Expr::new(ExprKind::Block(vec![value]), ty, annotation.span);
        }
        self.refined(value, annotation)
    }

    /// Panics unless a predicate holds.
    pub(super) fn contract(&mut self, predicate: &Form, failure: &str, span: Span) -> Expr {
        let test = self.check(predicate, Ty::BOOL);
        Expr::branch(
            test,
            Expr::nil(span),
            panic(&format!("{failure}: {predicate}"), span),
            Ty::NIL,
            span,
        )
    }

    pub(super) fn bind_value(&mut self, binding: &Binding, items: &mut Vec<Expr>) -> Res<()> {
        if let (Some((head, [place])), Some(name)) =
            (binding.value.as_call(), binding.target.as_symbol())
            && head == "&"
            && !binding.mutable
            && let Ok(place) = self.attempt(|ck| ck.place(place))
        {
            return self.bind_view(binding, name, place, items);
        }
        let value = self.first_value_of(binding, binding.mutable);
        let refinement = binding.ty.and_then(|annotation| self.refinement(annotation));
        self.bind_refined(binding, refinement, value, items)
    }

    fn first_value_of(&mut self, binding: &Binding, changes: bool) -> Expr {
        let value = self.annotated(binding.ty, binding.value);
        if changes && binding.ty.is_none() {
            self.platform.accumulator(self, binding.target, value)
        } else {
            value
        }
    }

    /// `name &place`: the name goes on to see what is assigned to the place.
    fn bind_view(
        &mut self,
        binding: &Binding,
        name: Name,
        place: Place,
        items: &mut Vec<Expr>,
    ) -> Res<()> {
        let Place { setup, read, .. } = place;
        items.extend(setup);
        let value = match binding.ty {
            Some(annotation) => {
                let ty = self.type_of(annotation);
                let value = self.coerce(read.clone(), ty);
                self.refined(value, annotation)
            }
            None => read.clone(),
        };
        let local = self.bind(name, value.ty, false, binding.target.span);
        if is_path(&read) && self.resolve(read.ty) == self.resolve(value.ty) {
            self.body.views.insert(local, read);
        }
        items.push(Expr::bind(local, value));
        Ok(())
    }

    /// Binds a value that has been checked, and holds what is later assigned to the same.
    pub(super) fn bind_refined(
        &mut self,
        binding: &Binding,
        refinement: Option<Refinement>,
        value: Expr,
        items: &mut Vec<Expr>,
    ) -> Res<()> {
        self.bind_target(binding.target, binding.mutable, value, items)?;
        self.note_refined(binding.target, refinement);
        Ok(())
    }

    fn note_refined(&mut self, target: &Form, refinement: Option<Refinement>) {
        let Some(refinement) = refinement else { return };
        for (index, part) in target.children().iter().enumerate() {
            self.note_refined(part, refinement.part(index).cloned());
        }
        if let Some(local) = target.as_symbol().and_then(|name| self.body.scope.get(name)) {
            self.body.refined.locals.insert(local, refinement);
        }
    }

    /// Binds a name, or each name of `[a b]` to a field of a tuple or struct.
    pub(super) fn bind_target(
        &mut self,
        target: &Form,
        mutable: bool,
        value: Expr,
        items: &mut Vec<Expr>,
    ) -> Res<()> {
        if let Some(name) = target.as_symbol() {
            let ty = if value.ty == Ty::NEVER { self.fresh() } else { value.ty };
            let local = self.bind(name, ty, mutable, target.span);
            if name == "_" && self.holds_dropped(ty) {
                self.body.locals[local.0 as usize].name = Local::HELD.into();
            }
            if !mutable {
                let source = self.declared_refinement(&value, items);
                self.note_alias(local, source);
            }
            items.push(Expr::bind(local, value));
            return Ok(());
        }
        let names =
            target.as_vector().ok_or_else(|| Diagnostic::error(target.span, "expected a name"))?;
        let ty = self.known(value.ty);
        let is_struct =
            self.types.as_named(ty).is_some_and(|(id, _)| self.types.def(id).variants().len() == 1);
        let mut fields = self.types.field_types(ty, 0);
        if ty != Ty::ERROR && (!is_struct || fields.len() != names.len()) {
            let message =
                format!("`{}` does not have {}", self.show(ty), counted(names.len(), "field"));
            self.report(
                Diagnostic::error(target.span, message)
                    .with_help("`[a b]` takes a tuple or a struct apart"),
            );
            fields.clear();
        }
        let whole = self.hoist(value, items);
        for (index, name) in names.iter().enumerate() {
            let kind =
                ExprKind::Field { base: whole.clone().into(), variant: 0, index: index as u32 };
            let held = fields.get(index).copied().unwrap_or(Ty::ERROR);
            let field = Expr::new(
                kind,
                self.platform.inferred_type(self, Inferred::Field(ty), held),
                name.span,
            );
            self.bind_target(name, mutable, field, items)?;
        }
        Ok(())
    }

    pub(super) fn let_form(&mut self, form: Special) -> Res<Expr> {
        let Special { args, want, span, .. } = form;
        match args {
            [name, bindings, body @ ..]
                if name.as_symbol().is_some() && bindings.as_vector().is_some() =>
            {
                self.named_let(name, bindings, body, want, span)
            }
            [bindings, body @ ..] => self.scoped(span, |ck| {
                let mut items = vec![];
                for binding in ck.bindings(bindings)? {
                    ck.bind_value(&binding, &mut items)?;
                }
                Ok(ck.block_after(items, body, want, span))
            }),
            [] => Err(malformed(span, "(let [name value ...] body...)")),
        }
    }

    fn named_let(
        &mut self,
        name: &Form,
        bindings: &Form,
        body: &[Form],
        want: Want,
        span: Span,
    ) -> Res<Expr> {
        let bindings = self.bindings(bindings)?;
        let values: Vec<Expr> =
            bindings.iter().map(|found| self.first_value_of(found, true)).collect();
        let params: Vec<Ty> = values.iter().map(|value| value.ty).collect();
        let result = match want {
            Want::Type(ty) => ty,
            Want::Discard => Ty::NIL,
            Want::Infer | Want::Result => self.platform.guess(self, Name::default(), span),
        };
        let ty = self.types.function(&params, result);
        self.scoped(span, |ck| {
            let function = ck.bind(name.as_symbol().unwrap_or_default(), ty, false, name.span);
            let (mut locals, mut checks) = (Vec::<LocalId>::new(), vec![]);
            for (binding, &ty) in bindings.iter().zip(&params) {
                let local = ck.bind(binding.name()?, ty, binding.mutable, binding.target.span);
                locals.push(local);
                checks.extend(ck.refine_parameter(local, binding.ty, false));
            }
            ck.body.refined.open_functions.push(function);
            let body = ck.function_body_forms(checks, body, result, true, span);
            let lambda = Expr::new(ExprKind::Lambda(locals, body.into()), ty, span);
            let define = Expr::new(ExprKind::LetRec(vec![(function, lambda)]), Ty::NIL, span);
            let args = values.into_iter().map(Arg::Done).collect();
            Ok(after(vec![define], ck.call_value(ck.read(function, span), args, want, span)?))
        })
    }
}

/// Fails with a fixed message.
pub fn panic(message: &str, span: Span) -> Expr {
    let payload = super::coerce::apply(Intrinsic::ToAny, Expr::str(message, span), Ty::ANY);
    Expr::intrinsic(Intrinsic::Panic, vec![Expr::str(message, span), payload], Ty::NEVER, span)
}
