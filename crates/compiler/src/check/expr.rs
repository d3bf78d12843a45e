//! Checking one expression: literals and names here, every other form from here.

use turmeric_ir::{Expr, ExprKind, Intrinsic, Literal, LocalId, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, NumKind, Span};

use super::body::{FrameKind, after, discard};
use crate::budget::STEPS_PER_EXPRESSION;
use crate::checker::{Checker, Res, already_reported};
use crate::declare::header::systems_only;
use crate::limits;
use crate::resolve::Value;
use crate::world::{DefId, DefKind};

/// What the surroundings will do with an expression's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// Use it, whatever its type.
    Infer,
    /// Drop it, so branches need not agree.
    Discard,
    /// Return it from a function with no declared result: branches that disagree give nil.
    Result,
    /// Convert it to this type.
    Type(Ty),
}

/// The two numbers of `#rat{3/4}`, which reads as `3` and `/4`.
fn fraction_parts(items: &[Form], span: Span) -> Res<Vec<Form>> {
    if let [numerator, below] = items
        && let Some(digits) = below.as_symbol().and_then(|name| name.as_str().strip_prefix('/'))
        && let Ok(denominator @ 1..) = digits.parse()
    {
        let denominator = Form::new(FormKind::Int(denominator, None), below.span);
        return Ok(vec![numerator.clone(), denominator]);
    }
    Err(Diagnostic::error(span, "this fraction is not well formed")
        .with_help("write `#rat{3/4}`, with a denominator above zero"))
}

impl Checker<'_> {
    pub fn infer(&mut self, form: &Form) -> Expr {
        self.expr(form, Want::Infer)
    }

    /// The form's value as a `ty`.
    pub fn check(&mut self, form: &Form, to: Ty) -> Expr {
        let ty = self.known(to);
        let refined = if self.body.equalities.is_empty() { ty } else { self.refine(ty) };
        let value = match self.types.kind(refined) {
            TyKind::Nil => discard(self.expr(form, Want::Discard)),
            TyKind::Infer(_) => self.infer(form),
            TyKind::Forall(_) => self.check_polymorphic(form, refined),
            _ => self.expr(form, Want::Type(refined)),
        };
        // Upstream lets a function that gives `int` end in a statement.
        if ty == Ty::INT
            && value.ty == Ty::NIL
            && form.as_list().is_some()
            && self.is_tail(form.span)
        {
            self.report(
                Diagnostic::warning(
                    "missing-result",
                    form.span,
                    "this has no value, so the function gives 0",
                )
                .with_help("put the value after it, or make the result type `nil`"),
            );
            return after(vec![value], Expr::int(0, form.span));
        }
        self.coerce(value, to)
    }

    /// Like `expr`, but converts the value if a type is wanted.
    pub fn conform(&mut self, form: &Form, want: Want) -> Expr {
        if let Want::Type(ty) = want { self.check(form, ty) } else { self.expr(form, want) }
    }

    /// Checks a form, with `want` as a guide: the result may have another type.
    pub fn expr(&mut self, form: &Form, want: Want) -> Expr {
        let checked = self.nested(form.span, |ck| ck.try_expr(form, want));
        match checked.and_then(|expr| self.check_size(expr.ty, form.span).map(|_| expr)) {
            Ok(expr) => {
                self.note_expr(form.span, expr.ty);
                expr
            }
            Err(fault) => self.fail(fault),
        }
    }

    /// Runs `work` on a form that is one level deeper in the tree.
    pub(super) fn nested<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Res<T>,
    ) -> Res<T> {
        let depth = self.body.depth;
        self.spend(STEPS_PER_EXPRESSION);
        let result = self.deepen(1, span).and_then(|()| work(self));
        (self.body.depth, self.budget.current.place) = (depth, span);
        result
    }

    /// Takes the rest of the form at hand to lie `levels` deeper, as it does in a chain.
    pub fn deepen(&mut self, levels: usize, span: Span) -> Res<()> {
        self.check_depth(levels, span)?;
        self.body.depth += levels;
        self.step(span)
    }

    /// Refuses a tree that would be too deep with `extra` more levels.
    pub(crate) fn check_depth(&self, extra: usize, span: Span) -> Res<()> {
        if self.body.depth + extra <= limits::EXPRESSION_DEPTH {
            return Ok(());
        }
        let message = format!("expressions nest more than {} deep here", limits::EXPRESSION_DEPTH);
        Err(Diagnostic::error(span, message).with_help(
            "each clause of a `cond` and each operand of a chain is a level; move a part into a function",
        ))
    }

    fn try_expr(&mut self, form: &Form, want: Want) -> Res<Expr> {
        let span = form.span;
        if let Some(literal) = self.literal(form)? {
            return Ok(literal);
        }
        if let Want::Type(ty) = want
            && matches!(form.kind, FormKind::Vector(_) | FormKind::Tagged(..))
            && let Some(built) = self.platform.literal(self, form, ty)?
        {
            return Ok(built);
        }
        match &form.kind {
            FormKind::Symbol(name) => self.name(*name, want, span),
            FormKind::List(items) if items.is_empty() => Ok(Expr::nil(span)),
            FormKind::List(items) => {
                self.call(form, &items[0], &items[1..], want).map(|call| self.watched(call, span))
            }
            FormKind::Vector(items) => self.vector(items, want, span),
            FormKind::Tagged(tag, items) => {
                let builder = match tag.as_str() {
                    "map" => "std/hamt-of",
                    "set" => "std/set-of",
                    "rat" => "std/rat/of!",
                    "cx" => "std/complex/of",
                    _ => {
                        return Err(Diagnostic::error(
                            span,
                            format!("`#{tag}{{...}}` is not supported as a value"),
                        ));
                    }
                };
                let items =
                    if *tag == "rat" { fraction_parts(items, span)? } else { items.to_vec() };
                let call = std::iter::once(Form::symbol(builder, span)).chain(items);
                self.try_expr(&Form::list(call, span), want)
            }
            FormKind::Annotation(_) => Err(Diagnostic::error(span, "a type cannot stand here")
                .with_help("to give an expression a type, write `(:: expression Type)`")),
            FormKind::InlineC => Err(Diagnostic {
                message: "inline C is not available in scripts".into(),
                ..systems_only("", span)
            }),
            _ => Err(already_reported(span)),
        }
    }

    /// The form's value, if it is a literal.
    pub(super) fn literal(&mut self, form: &Form) -> Res<Option<Expr>> {
        let (literal, ty) = match &form.kind {
            FormKind::Nil => (Literal::Nil, Ty::NIL),
            FormKind::Bool(value) => (Literal::Bool(*value), Ty::BOOL),
            FormKind::Int(value, Some(kind)) if kind.is_float() => {
                (Literal::Float(*value as f64), self.types.num(*kind))
            }
            FormKind::Int(value, kind) => {
                (Literal::Int(*value), self.types.num(kind.unwrap_or(NumKind::I64)))
            }
            FormKind::Float(value, kind) => {
                (Literal::Float(*value), self.types.num(kind.unwrap_or(NumKind::F64)))
            }
            FormKind::Str(text) => (Literal::Str(text.clone()), Ty::STR),
            FormKind::Keyword(name) => (Literal::Sym(*name), Ty::SYM),
            FormKind::Char(code) => {
                (Literal::Int(*code as i64), self.library_type("Char", &[], form.span)?)
            }
            _ => return Ok(None),
        };
        Ok(Some(Expr::new(ExprKind::Literal(literal), ty, form.span)))
    }

    /// `[a b]`: a vector, or a tuple where one is wanted.
    pub(super) fn vector(&mut self, items: &[Form], want: Want, span: Span) -> Res<Expr> {
        if let Want::Type(ty) = want {
            if let Some(types) = self.library_args(ty, &format!("Tuple{}", items.len())) {
                let fields = items.iter().zip(types).map(|(item, ty)| self.check(item, ty));
                return Ok(Expr::new(ExprKind::Construct(0, fields.collect()), ty, span));
            }
            if let Some(args) =
                self.library_args(ty, "Vec").filter(|args| !self.is_unknown(args[0]))
            {
                let elements = items.iter().map(|item| self.check(item, args[0])).collect();
                return Ok(Expr::intrinsic(Intrinsic::VecOf, elements, ty, span));
            }
        }
        let elements = items.iter().map(|item| self.infer(item)).collect();
        self.vector_of(elements, span)
    }

    pub fn vector_of(&mut self, mut elements: Vec<Expr>, span: Span) -> Res<Expr> {
        let element = match self.join_all(&mut Vec::from_iter(&mut elements)) {
            Ok(Ty::NEVER) => self.fresh(),
            Ok(shared) => shared,
            Err((shared, odd)) => {
                return Err(self.mismatch(elements[odd].ty, shared, elements[odd].span).with_help(
                    "the elements of a vector share one type; a `(Vec any)` takes all",
                ));
            }
        };
        let ty = self.library_type("Vec", &[element], span)?;
        Ok(Expr::intrinsic(Intrinsic::VecOf, elements, ty, span))
    }

    fn name(&mut self, name: Name, want: Want, span: Span) -> Res<Expr> {
        let usual_arity = match self.resolve_value(name, span)? {
            Value::Local(local) => return Ok(self.local_value(local, span)),
            Value::Defined(def) => return self.def_value(def, want, span),
            Value::Arguments => return self.call_library("program-arguments", vec![], span),
            Value::Platform(check) => return check(self, want),
            Value::Path(path) => return self.try_expr(&path, want),
            Value::Operator(arity) => Some(arity),
            Value::Form => None,
            Value::Unknown => return Err(self.unknown_name(name, span)),
        };
        self.form_as_function(name, usual_arity, want, span)
            .ok_or_else(|| self.unknown_name(name, span))
    }

    fn local_value(&mut self, local: LocalId, span: Span) -> Expr {
        self.note_local(span, self.local(local).span);
        let mut value = self.read(local, span);
        value.ty = self.shallow(value.ty);
        if self.body.equalities.is_empty() {
            return value;
        }
        let refined = self.refine(value.ty);
        self.reinterpret(value, refined)
    }

    /// An operator or a macro passed as a function, which takes as many arguments as are wanted.
    fn form_as_function(
        &mut self,
        name: Name,
        usual_arity: Option<usize>,
        want: Want,
        span: Span,
    ) -> Option<Expr> {
        let wanted = if let Want::Type(ty) = want { Some(self.shallow(ty)) } else { None };
        let arity = match wanted.map(|ty| self.types.kind(ty)) {
            Some(TyKind::Fn(params, _)) => params.len(),
            _ => usual_arity?,
        };
        let params: Vec<Form> = (0..arity).map(|at| Form::symbol(format!("#{at}"), span)).collect();
        let call =
            Form::list(std::iter::once(Form::symbol(name, span)).chain(params.clone()), span);
        let lambda = [Form::symbol("fn", span), Form::vector(params, span), call];
        Some(self.expr(&Form::list(lambda, span), want))
    }

    /// A definition, used as a value.
    pub fn def_value(&mut self, def: DefId, want: Want, span: Span) -> Res<Expr> {
        self.note_def(span, def);
        match self.world[def].kind {
            DefKind::Constant(value) => Ok(Expr::int(value, span)),
            DefKind::Global | DefKind::Dynamic => {
                let global = self.global(def).ok_or_else(|| already_reported(span))?;
                if let Some(literal) = &global.constant {
                    return Ok(Expr::new(ExprKind::Literal(literal.clone()), global.ty, span));
                }
                if !global.recomputed {
                    self.check_initialised(def, span)?;
                }
                let value = self.global_place(def, span)?.into_value();
                Ok(Expr { ty: self.shallow(value.ty), ..value })
            }
            _ => self.function_value(def, want, span),
        }
    }

    /// Top-level forms run in source order, so one may not name a later global directly.
    fn check_initialised(&self, def: DefId, span: Span) -> Res<()> {
        let used = &self.world[def];
        let runs_now = self
            .body
            .frames
            .iter()
            .all(|frame| matches!(frame.kind, FrameKind::TopLevel | FrameKind::Loop { .. }));
        let is_above = span.file == used.span.file && span.end <= used.form.span.start;
        if !(self.body.in_source_order && runs_now && is_above) {
            return Ok(());
        }
        Err(Diagnostic::error(span, format!("`{}` is used before it has a value", used.name))
            .with_note(used.span, "defined here")
            .with_help("move its `def` above this"))
    }
}
