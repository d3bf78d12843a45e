//! The directives of a `format` against its values. The compiler has counted them.

use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::ModuleId;
use turmeric_engine_api::VariantType;
use turmeric_godot_types::Outlines;
use turmeric_ir::{Expr, ExprKind, Function, Intrinsic, Literal};
use turmeric_syntax::Diagnostic;

use crate::codes::BAD_FORMAT;
use crate::source::{core_of, walk};

const CONVERSIONS: &str = "sdixXobcfeg";

pub(super) fn check(ck: &mut Checker, function: &Function, found: &mut Vec<Diagnostic>) {
    walk(&function.body, &mut |expr| {
        let (name, args) = match &expr.kind {
            ExprKind::Native(name, args) => (*name, args),
            ExprKind::Call(callee, args)
                if ck.world.peek(callee.id.into()).module == ModuleId::LIBRARY =>
            {
                (ck.world.peek(callee.id.into()).name, args)
            }
            _ => return,
        };
        if let ("fill-template", [template, values]) = (name.as_str(), &args[..])
            && let ExprKind::Literal(Literal::Str(text)) = &core_of(template).kind
            && let ExprKind::Intrinsic(Intrinsic::VecOf, values) = &core_of(values).kind
        {
            found.extend(fault(ck, text, template, values));
        }
    });
}

fn directives(mut text: &str) -> impl Iterator<Item = &str> {
    let next = move || {
        let start = &text[text.find('%')?..];
        let last = start[1..].trim_start_matches(|it| matches!(it, '0'..='9' | '.' | '-' | '+'));
        let directive;
        (directive, text) = start
            .split_at(start.len() - last.len() + last.chars().next().map_or(0, char::len_utf8));
        Some(directive)
    };
    std::iter::from_fn(next).filter(|directive| *directive != "%%")
}

fn fault(ck: &mut Checker, text: &str, template: &Expr, values: &[Expr]) -> Option<Diagnostic> {
    let warning = |span, message: String| Diagnostic::warning(BAD_FORMAT, span, message);
    if let Some(odd) = directives(text).find(|it| !it.ends_with(|last| CONVERSIONS.contains(last)))
    {
        let help =
            "`%s` takes any value, `%d` an integer and `%f` a number; a percent sign is `%%`";
        return Some(
            warning(template.span, format!("`{odd}` is not a directive, so this fails"))
                .with_help(help),
        );
    }
    // A template that is a constant's has not been counted.
    let count = directives(text).count();
    if count != values.len() {
        let message = format!("this template takes {count} values, but is given {}", values.len());
        return Some(warning(template.span, message).with_help("each directive takes one value"));
    }
    directives(text).zip(values).find_map(|(directive, packed)| {
        let ExprKind::Call(_, args) = &core_of(packed).kind else { return None };
        let value = args.first().filter(|_| !directive.ends_with('s'))?;
        let fits = match (ck.engine_type_of(value.ty).variant_type(), &core_of(value).kind) {
            (VariantType::Nil | VariantType::Int | VariantType::Float, _) => true,
            (_, ExprKind::Literal(Literal::Str(text))) if text.trim().parse::<f64>().is_ok() => {
                true
            }
            (ty, _) => ty == VariantType::String && directive.ends_with('c'),
        };
        let message = || {
            format!("`{directive}` takes a number, but this is a `{}`", ck.types.display(value.ty))
        };
        (!fits)
            .then(|| warning(value.span, message()).with_help("write `%s`, which takes any value"))
    })
}
