//! The library's `inspect`, for the types that it has no instance of its own for.

use turmeric_ir::{Arm, Expr, ExprKind, Intrinsic, Pattern, Repr, Ty, TyKind};
use turmeric_syntax::Span;

use super::call::Arg;
use super::coerce::apply;
use crate::checker::{Checker, Res};
use crate::world::{DefId, ModuleId, Namespace};

impl Checker<'_> {
    /// Whether this is the class that every type has.
    pub(crate) fn is_inspect(&self, class: DefId) -> bool {
        self.world[class].module == ModuleId::LIBRARY && self.world[class].name == "Inspect"
    }

    /// The method of `Inspect` at a concrete type.
    pub(crate) fn inspector(&mut self, ty: Ty, span: Span) -> DefId {
        self.make_function(self.body.module, "inspect", span, |ck| {
            let room = ck.library_type("Vec", &[Ty::INT], span)?;
            let params = [ty, room].map(|ty| ck.temporary(ty, false, span));
            let [value, room] = params.map(|param| ck.read(param, span));
            Ok((params.into(), ck.inspection(value, room)?))
        })
    }

    fn inspection(&mut self, value: Expr, room: Expr) -> Res<Expr> {
        let (ty, span) = (value.ty, value.span);
        let show = self.library_def(Namespace::Class, "Show", span)?;
        let def = self.types.as_named(ty).map(|(id, _)| self.types.def(id).clone());
        let is_declared = self.data_of(ty).is_some() && self.library_args(ty, "Char").is_none();
        let mut arms = vec![];
        match (self.types.kind(ty).clone(), def.filter(|_| is_declared).map(|def| (def.name, def)))
        {
            (TyKind::Union(members), _) => {
                for &member in members.iter() {
                    let local = self.temporary(member, false, span);
                    let body = self.inspect_part(self.read(local, span), &room)?;
                    arms.push(Arm {
                        pattern: Pattern::Holds(member, Pattern::Bind(local).into()),
                        guard: None,
                        body,
                    });
                }
            }
            (_, Some((name, def))) if let Repr::Opaque(_) = def.repr => {
                let base = self.opaque_base_of(ty).unwrap_or(Ty::NIL);
                let inner = self.inspect_part(apply(Intrinsic::Relabel, value, base), &room)?;
                return self.concatenated(vec![
                    Expr::str("(:: ", span),
                    inner,
                    Expr::str(&format!(" {name})"), span),
                ]);
            }
            (_, Some((_, def))) if !def.variants().is_empty() => {
                for (index, variant) in def.variants().iter().enumerate() {
                    let mut parts = vec![Expr::str(&format!("({}", variant.name), span)];
                    let mut patterns = vec![];
                    for (field, ty) in
                        variant.fields.iter().zip(self.types.field_types(ty, index as u32))
                    {
                        let local = self.temporary(ty, false, span);
                        let label = field.name.map_or(" ".into(), |name| format!(" :{name} "));
                        parts.extend([
                            Expr::str(&label, span),
                            self.inspect_part(self.read(local, span), &room)?,
                        ]);
                        patterns.push(Pattern::Bind(local));
                    }
                    parts.push(Expr::str(")", span));
                    let pattern = Pattern::Variant(index as u32, patterns);
                    arms.push(Arm { pattern, guard: None, body: self.concatenated(parts)? });
                }
            }
            _ if self.has_instance(show, ty, span) => {
                return self.call_library("show", vec![Arg::Done(value)], span);
            }
            _ => return Ok(Expr::str(&format!("<{}>", self.types.display(ty)), span)),
        }
        Ok(Expr::new(ExprKind::Match(value.into(), arms), Ty::STR, span))
    }

    fn inspect_part(&mut self, value: Expr, room: &Expr) -> Res<Expr> {
        self.call_library(
            "inspect-part",
            vec![Arg::Done(value), Arg::Done(room.clone())],
            room.span,
        )
    }

    fn concatenated(&mut self, parts: Vec<Expr>) -> Res<Expr> {
        let span = parts[0].span;
        let args = [self.vector_of(parts, span)?, Expr::str("", span)];
        self.call_library("string/join", args.map(Arg::Done).into(), span)
    }
}
