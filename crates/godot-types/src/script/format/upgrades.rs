//! The way from each version of a format's files to its present type.

use easy_ext::ext;
use turmeric_compiler::check::body::after;
use turmeric_compiler::check::call::Arg;
use turmeric_compiler::check::data::unstorable;
use turmeric_compiler::check::expr::Want;
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_compiler::world::DefId;
use turmeric_ir::{Expr, Ty, TyKind};
use turmeric_syntax::{Diagnostic, Form, Name, Span};

use super::FormatDeclaration;

/// An older version: what its files hold, and a function from that to the present type.
pub(crate) struct Older {
    version: u32,
    ty: Ty,
    to_present: DefId,
}

#[ext(ScriptFormatUpgradesExt)]
pub(crate) impl Checker<'_> {
    /// The value in an open file, of whichever version that is.
    fn upgraded(&mut self, format: &FormatDeclaration, file: Expr, read: &Form) -> Res<Expr> {
        let (span, present, mut setup) = (format.generated(), self.type_of(&format.ty), vec![]);
        let file = self.hoist(file, &mut setup);
        self.check_storable(present).map_err(|cause| unstorable(cause, format.ty.span))?;
        let mut value = self.check(read, present);
        let mut later: Vec<Older> = vec![];
        for (index, function) in format.upgrades.iter().enumerate().rev() {
            let version = format.spec.oldest + index as u32;
            let older = self.older(version, function, present, &later)?;
            self.check_storable(older.ty).map_err(|cause| unstorable(cause, function.span))?;
            let stored = self.call_at("file->value*", &[older.ty], vec![file.clone()], span)?;
            let upgraded = self.call_plain(older.to_present, vec![stored], span);
            let operands = [file.clone(), Expr::int(version.into(), span)];
            let is_this = self.helper("has-version?*", operands, span);
            value = Expr::branch(is_this, upgraded, value, present, span);
            later.insert(0, older);
        }
        Ok(after(setup, value))
    }

    /// What a function gives goes on to the nearest later version of that type.
    fn older(&mut self, version: u32, function: &Form, present: Ty, later: &[Older]) -> Res<Older> {
        let span = function.span;
        let (ty, result) = self.upgrade_types(version, function)?;
        let next = later.iter().find(|next| next.ty == result);
        if next.is_none() && result != present {
            let (result, present) = (self.show(result), self.show(present));
            let or_next = later.first().map_or(String::new(), |next| {
                format!(", or the `{}` of version {}", self.types.display(next.ty), next.version)
            });
            let message = format!("this gives a `{result}`, which no later version holds");
            return Err(Diagnostic::error(span, message)
                .with_help(format!("it must give a `{present}`{or_next}")));
        }
        let (next, name) = (next.map(|next| next.to_present), format!("version {version}"));
        let to_present = self.make_function(self.body.module, Name::from(&name), span, |ck| {
            let (old, callee) = (ck.temporary(ty, false, span), ck.infer(function));
            let given = vec![Arg::Done(ck.read(old, span))];
            let value = ck.call_value(callee, given, Want::Type(result), span)?;
            Ok((
                vec![old],
                next.into_iter().fold(value, |it, next| ck.call_plain(next, vec![it], span)),
            ))
        });
        Ok(Older { version, ty, to_present })
    }

    fn upgrade_types(&mut self, version: u32, function: &Form) -> Res<(Ty, Ty)> {
        let ty = self.infer(function).ty;
        let ty = self.resolve(ty);
        if self.type_holds(ty, Ty::ERROR) {
            return Err(already_reported(function.span));
        }
        let is_known = !self.has_unknowns(ty);
        match self.types.kind(ty) {
            TyKind::Fn(params, result) if params.len() == 1 && is_known => Ok((params[0], *result)),
            _ => Err(untyped(version, function.span)),
        }
    }
}

fn untyped(version: u32, span: Span) -> Diagnostic {
    let message =
        format!("expected a function of one parameter, with the type of version {version}");
    Diagnostic::error(span, message).with_help(format!(
        "write `(defn upgrade-v{version} [old : SaveV{version}] : Save ...)` for your types"
    ))
}
