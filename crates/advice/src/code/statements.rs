//! Statements that do nothing, and statements that never run.

use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::DefId;
use turmeric_engine_api::{Action, EngineType, HostOp, VariantType};
use turmeric_godot_types::Outlines;
use turmeric_ir::{Expr, ExprKind, Function, Ty};
use turmeric_survey::Survey;
use turmeric_syntax::{BODIES, Diagnostic, Form, FormKind, Span};

use crate::codes::{NO_EFFECT, UNREACHABLE_CODE};
use crate::source::{Source, core_of, forms_down_to};
use crate::wording::is_handler;

/// The functions and the methods of value types that people expect to work in place.
const COPYING: [&str; 22] = [
    "normalized",
    "rotated",
    "scaled",
    "translated",
    "limit-length",
    "bounce",
    "slide",
    "snapped",
    "lerp",
    "lerpf",
    "move-toward",
    "clamp",
    "clampf",
    "clampi",
    "lightened",
    "darkened",
    "replace",
    "strip-edges",
    "to-upper",
    "to-lower",
    "trim-prefix",
    "trim-suffix",
];

pub(super) fn check(
    (ck, survey): (&mut Checker, &Survey),
    source: &Source,
    def: DefId,
    function: &Function,
    found: &mut Vec<Diagnostic>,
) {
    let (name, form) = (ck.world.peek(def).name, ck.world.peek(def).form.clone());
    let mut statements = Statements { ck, survey, source, form: &form, used: None, found };
    statements.visit(&function.body, false);
    let mut rest = form.children().iter().skip_while(|part| part.as_vector().is_none()).skip(1);
    let has_result = rest.next().is_some_and(|part| source.text_at(part.span).starts_with(':'));
    if !has_result && (is_handler(&name) || name.starts_with("set-") || name.starts_with("set_")) {
        statements.visit_result(&function.body);
    }
}

struct Statements<'a, 'c> {
    ck: &'a mut Checker<'c>,
    survey: &'a Survey,
    source: &'a Source,
    form: &'a Form,
    /// The innermost form whose value is used. The checker may have made statements of its parts.
    used: Option<Span>,
    found: &'a mut Vec<Diagnostic>,
}

impl<'a> Statements<'a, '_> {
    fn visit(&mut self, expr: &Expr, is_dropped: bool) {
        let outer = self.used;
        if !is_dropped && expr.ty != Ty::NIL {
            self.used = Some(expr.span);
        }
        match (is_dropped && outer != Some(expr.span)).then(|| self.idle(expr)).flatten() {
            Some(warning) => self.found.push(warning),
            None => self.visit_parts(expr, is_dropped),
        }
        self.used = outer;
    }

    fn visit_parts(&mut self, expr: &Expr, is_dropped: bool) {
        let drops = is_dropped || expr.ty == Ty::NIL;
        match &expr.kind {
            ExprKind::Block(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.visit(item, drops || index + 1 < items.len());
                }
                let last = items.split_last().map_or(&[][..], |(_, others)| others);
                let leaving = last.iter().find(|item| item.ty == Ty::NEVER);
                self.found.extend(leaving.and_then(|item| self.after(item.span)));
            }
            ExprKind::If(test, then, otherwise) => {
                self.visit(test, false);
                [then, otherwise].into_iter().for_each(|arm| self.visit(arm, drops));
            }
            ExprKind::Match(subject, arms) => {
                self.visit(subject, false);
                arms.iter().for_each(|arm| self.visit(&arm.body, drops));
            }
            ExprKind::Loop { body, .. } => self.visit(body, true),
            _ => expr.for_each_child(|child| self.visit(child, false)),
        }
    }

    /// Nobody asks a handler or a setter for a comparison or a method.
    fn visit_result(&mut self, expr: &Expr) {
        let text = self.source.text_at(expr.span);
        let ty = self.ck.engine_type_of(expr.ty).variant_type();
        let is_slip =
            text.starts_with("(= ") || matches!(ty, VariantType::Callable | VariantType::Signal);
        match (is_slip.then(|| self.idle(expr)).flatten(), &expr.kind) {
            (Some(warning), _) => self.found.push(warning),
            (_, ExprKind::Block(items)) => {
                items.last().into_iter().for_each(|it| self.visit_result(it))
            }
            _ => {}
        }
    }

    /// A call that looks as if it changed its first operand, and only gives a changed copy.
    fn copying(&mut self, expr: &Expr, head: &str) -> Option<Diagnostic> {
        let name = head.rsplit('.').next().filter(|name| COPYING.contains(name))?;
        let ty = self.ck.engine_type_of(core_of(expr).ty).variant_type();
        let defines = |code: &turmeric_survey::Code| code.definitions(name) > 0;
        let (form, ..) = self.statement(expr.span)?;
        if matches!(ty, VariantType::Nil | VariantType::Object | VariantType::Bool)
            || defines(self.source.code())
            || self.survey.scripts_with(name).any(defines)
        {
            return None;
        }
        let help = match head.rsplit_once('.') {
            Some((place, _)) if !place.is_empty() => {
                format!("to keep it, write `(set! {place} {form})`")
            }
            _ => "assign it with `set!`, or remove the line".into(),
        };
        let message = format!("`{name}` changes nothing, and the value that it gives is not used");
        Some(Diagnostic::warning(NO_EFFECT, expr.span, message).with_help(help))
    }

    /// The form at a span, with the head of the body that it is in and the statements after it.
    /// The checker and macros make blocks too, whose statements are not the script's own.
    fn statement(&self, span: Span) -> Option<(&'a Form, &'static str, &'a [Form])> {
        let [.., parent, form] = forms_down_to(self.form, span)?[..] else { return None };
        let (head, parts) = parent.as_call().filter(|(head, _)| BODIES.contains(&head.as_str()))?;
        let index = parts.partition_point(|part| part.span.start < span.start);
        (index > 0 || head == "do").then(|| Some((form, head.as_str(), parts.get(index + 1..)?)))?
    }

    fn after(&self, leaving: Span) -> Option<Diagnostic> {
        let (_, head, rest) = self.statement(leaving)?;
        // A literal at the end is there to give the body a type.
        let is_filler = |form: &Form| rest.len() == 1 && form.children().is_empty();
        let next = rest
            .first()
            .filter(|next| !is_filler(next) && !matches!(head, "if" | "cond" | "case" | "match"))?;
        let warning = Diagnostic::warning(UNREACHABLE_CODE, next.span, "this never runs");
        let warning = warning.with_note(leaving, "nothing runs after this");
        Some(warning.with_help("move it up, or put what comes before it in a `when`"))
    }

    fn idle(&mut self, expr: &Expr) -> Option<Diagnostic> {
        let text = self.source.text_at(expr.span);
        let head = text
            .strip_prefix('(')
            .and_then(|inner| inner.split([' ', '\t', '\r', '\n', ')']).next());
        if let Some(head) = head.filter(|head| advice_for(head).is_none()) {
            return self.copying(expr, head);
        }
        let (form, ..) = self.statement(expr.span)?;
        let value = core_of(expr);
        let help = match &form.kind {
            FormKind::Symbol(name) if !name.contains('.') || only_reads(value) => {
                let ty = self.ck.engine_type_of(value.ty);
                let is_unknown =
                    matches!(value.ty, Ty::NIL) || ty == EngineType::Variant && name.contains('.');
                match ty.variant_type() {
                    VariantType::Callable => format!("to call it, put it in brackets: `({name})`"),
                    VariantType::Signal => format!("to emit it, write `({name}.emit)`"),
                    _ if is_unknown => {
                        format!("if it is a method, put it in brackets to call it: `({name})`")
                    }
                    _ => "use the value, or remove it".into(),
                }
            }
            FormKind::List(items) if self.ck.own_macro(items[0].as_symbol()?).is_none() => {
                let (head, operands) = form.as_call()?;
                let is_own = matches!(&value.kind, ExprKind::Call(callee, _) if self.ck.world.peek(callee.id.into()).name == head);
                match (advice_for(&head).filter(|_| !is_own)?, operands) {
                    (assigner @ ("set!" | "inc!" | "dec!" | "mul!" | "div!"), [place, value])
                        if place.as_symbol().is_some() =>
                    {
                        format!("to change `{place}`, write `({assigner} {place} {value})`")
                    }
                    _ => "use the value, or remove it".into(),
                }
            }
            _ => return None,
        };
        let message = match form.as_call() {
            Some((head, _)) if head == "=" => "this only compares, and its answer is not used",
            _ => "this value is not used, so the line does nothing",
        };
        Some(Diagnostic::warning(NO_EFFECT, expr.span, message).with_help(help))
    }
}

/// For an operator, the form that would change its first operand, or an empty name if none does.
fn advice_for(operator: &str) -> Option<&'static str> {
    Some(match operator {
        "=" => "set!",
        "+" => "inc!",
        "-" => "dec!",
        "*" => "mul!",
        "/" => "div!",
        "not=" | "<" | ">" | "<=" | ">=" | "not" | "mod" => "",
        _ => return None,
    })
}

/// A path may also call a method of a value type, as `items.clear` does.
fn only_reads(value: &Expr) -> bool {
    match value.kind {
        ExprKind::State { .. } | ExprKind::Field { .. } | ExprKind::Lambda(..) => true,
        ExprKind::Host(number, _) => HostOp::by_number(number).is_some_and(|op| {
            matches!(
                op.action,
                Action::Get { .. } | Action::Construct { .. } | Action::Method { .. }
            )
        }),
        _ => false,
    }
}
