//! An `Option` of an object that is passed as the object, so that `None` arrives as null.

use rustc_hash::FxHashSet;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::world::ModuleId;
use turmeric_engine_api::{Action, HostOp};
use turmeric_godot_types::Outlines;
use turmeric_ir::{Expr, ExprKind, Function, Intrinsic};
use turmeric_syntax::Diagnostic;

use crate::codes::UNCHECKED_OPTION;
use crate::source::{Source, core_of, walk};

/// Methods of the engine's that are meant to be given null.
fn takes_null(method: &str) -> bool {
    ["set_", "is_", "has_"].iter().any(|start| method.starts_with(start))
        && method != "is_ancestor_of"
}

pub(super) fn check(
    ck: &mut Checker,
    source: &Source,
    function: &Function,
    found: &mut Vec<Diagnostic>,
) {
    let mut options = vec![];
    walk(&function.body, &mut |expr| {
        let passed: Vec<&Expr> = match &expr.kind {
            ExprKind::CallSlot(_, args) => args.iter().collect(),
            ExprKind::Call(callee, args)
                if ck.world.peek(callee.id.into()).module != ModuleId::LIBRARY =>
            {
                args.iter().collect()
            }
            // A look-up of the operation takes a lock, so it waits for a sign of an option.
            ExprKind::Host(number, args) if args.iter().any(|arg| option_in(ck, arg).is_some()) => {
                let Some(&HostOp { action: Action::Method { class, name, .. }, .. }) =
                    HostOp::by_number(*number)
                else {
                    return;
                };
                let method = ck.engine_api().class(&class).and_then(|class| class.method(&name));
                let optional = method.map_or(0, |method| method.params.len() - method.required());
                args.iter().rev().skip(optional).filter(|_| !takes_null(&name)).collect()
            }
            _ => return,
        };
        options.extend(passed.into_iter().filter_map(|arg| option_in(ck, arg)));
    });
    // What the function's tests look at, leaving out the uses that are in question.
    let (uses, mut tested) =
        (FxHashSet::from_iter(options.iter().map(|it| it.span)), FxHashSet::default());
    walk(&function.body, &mut |expr| match &expr.kind {
        ExprKind::If(test, ..) | ExprKind::Match(test, _) if !uses.is_empty() => {
            walk(test, &mut |part| {
                tested.extend((!uses.contains(&part.span)).then(|| source.text_at(part.span)))
            })
        }
        _ => {}
    });
    for option in options {
        let written = source.text_at(option.span);
        if !tested.contains(written) && !written.starts_with("(Some ") && !written.contains("None")
        {
            let name = if written.contains('(') { "this".into() } else { format!("`{written}`") };
            let help =
                format!("take the object out first: `(match {written} (Some it) ... (None) ...)`");
            let message = format!("{name} may be `None`, which is passed as null");
            found.push(Diagnostic::warning(UNCHECKED_OPTION, option.span, message).with_help(help));
        }
    }
}

/// The option that the checker has opened to make an argument.
fn option_in<'e>(ck: &mut Checker, arg: &'e Expr) -> Option<&'e Expr> {
    match &core_of(arg).kind {
        ExprKind::Call(callee, args)
            if let [option, Expr { kind: ExprKind::Intrinsic(Intrinsic::Zero, _), span, .. }] =
                &args[..] =>
        {
            let is_opening =
                ck.world.peek(callee.id.into()).name == "unwrap-or" && *span == option.span;
            (is_opening && ck.is_optional_object(option.ty)).then_some(option)
        }
        _ => None,
    }
}
