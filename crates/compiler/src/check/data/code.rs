//! The code that puts a value on a tape, and takes one off, for one layer of its type.

use turmeric_data::Node;
use turmeric_ir::{Arm, Callee, Expr, ExprKind, Intrinsic, Literal, Pattern, Ty};
use turmeric_syntax::{Form, Span};

use super::Structure;
use super::structure::Constructor;
use crate::check::body::after;
use crate::check::coerce::apply;
use crate::check::enforce::Site;
use crate::checker::{Checker, Res, already_reported, malformed};
use crate::declare::signature::Param;
use crate::world::Namespace;

impl Checker<'_> {
    /// A call of one of the library's generic functions or methods, at these types.
    pub fn call_at(&mut self, name: &str, types: &[Ty], args: Vec<Expr>, span: Span) -> Res<Expr> {
        let def = self
            .library_def(Namespace::Value, name, span)
            .or_else(|_| self.library_def(Namespace::Method, name, span))?;
        let signature = self.signature(def).ok_or_else(|| already_reported(span))?;
        let result = self.types.substitute(signature.result, types);
        let callee = Callee { id: def.into(), type_args: types.to_vec() };
        Ok(Expr::new(ExprKind::Call(callee, args), result, span))
    }

    pub(super) fn on_tape<const N: usize>(
        &mut self,
        name: &str,
        tape: &Expr,
        args: [Expr; N],
    ) -> Expr {
        self.helper(name, std::iter::once(tape.clone()).chain(args), tape.span)
    }

    /// The library's `(%note-shared tape value)`.
    pub(crate) fn note_form(&mut self, args: &[Form], span: Span) -> Res<Expr> {
        let [tape, value] = args else { return Err(malformed(span, "(%note-shared tape value)")) };
        let ty = self.library_type("Tape*", &[], span)?;
        let (tape, value) = (self.check(tape, ty), self.infer(value));
        Ok(self.platform.note_shared(self, &tape, value))
    }

    /// A type that is not data has been reported for the whole that holds it.
    fn known_structure(&mut self, ty: Ty, span: Span) -> Res<Structure> {
        self.structure_of(ty).map_err(|_| already_reported(span))
    }

    fn put_part(&mut self, value: Expr, tape: &Expr, depth: &Expr) -> Res<Expr> {
        self.call_at("put-value*", &[value.ty], vec![value, tape.clone(), depth.clone()], tape.span)
    }

    pub(super) fn take_part(&mut self, ty: Ty, tape: &Expr) -> Res<Expr> {
        self.call_at("take-value*", &[ty], vec![tape.clone()], tape.span)
    }

    pub(super) fn put_value(&mut self, value: Expr, tape: &Expr, depth: &Expr) -> Res<Expr> {
        let (ty, span) = (value.ty, tape.span);
        let deeper = || {
            Expr::intrinsic(Intrinsic::Add, vec![depth.clone(), Expr::int(1, span)], Ty::INT, span)
        };
        // An option and a union add no container, and no type can hold itself through them alone.
        let (count, inner, outer) = match self.known_structure(ty, span)? {
            Structure::Leaf(node) => return Ok(self.put_leaf(&node, value, tape)),
            Structure::Opaque(base) => {
                return self.put_part(apply(Intrinsic::Relabel, value, base), tape, depth);
            }
            Structure::Union(members) => return self.put_member(&members, value, tape, depth),
            Structure::Option(_) => (2, depth.clone(), Expr::int(0, span)),
            Structure::Record(_) | Structure::Tuple(_) => (1, deeper(), depth.clone()),
            Structure::Sum(constructors) => (constructors.len() as u32, deeper(), depth.clone()),
            _ => return self.platform.put(self, value, tape, depth),
        };
        let mut arms = vec![];
        for index in 0..count {
            let item = Expr::int(index.into(), span);
            let mut steps = vec![self.on_tape("tape-open!", tape, [item, outer.clone()])];
            let mut patterns = vec![];
            for field in self.types.field_types(ty, index) {
                let local = self.temporary(field, false, span);
                patterns.push(Pattern::Bind(local));
                steps.push(self.put_part(self.read(local, span), tape, &inner)?);
            }
            let body = after(steps, Expr::nil(span));
            arms.push(Arm { pattern: Pattern::Variant(index, patterns), guard: None, body });
        }
        let put = Expr::new(ExprKind::Match(value.clone().into(), arms), Ty::NIL, span);
        if !self.is_heap(ty) {
            return Ok(put);
        }
        let put = after(vec![self.platform.note_shared(self, tape, value.clone())], put);
        let null = Expr::intrinsic(Intrinsic::Zero, vec![], ty, span);
        let is_null = Expr::intrinsic(Intrinsic::Same, vec![value, null], Ty::BOOL, span);
        let cause = Expr::str(&format!("this {} has been given no value", self.show(ty)), span);
        Ok(Expr::branch(is_null, self.on_tape("tape-refuse!", tape, [cause]), put, Ty::NIL, span))
    }

    fn put_leaf(&mut self, node: &Node, value: Expr, tape: &Expr) -> Expr {
        let (name, value) = match node {
            Node::Nil => return self.on_tape("tape-put-nil!", tape, []),
            Node::Bool => ("tape-put-bool!", value),
            Node::Text => ("tape-put-text!", value),
            Node::Symbol => ("tape-put-symbol!", value),
            Node::Float | Node::Float32 => ("tape-put-float!", converted(value, Ty::FLOAT)),
            Node::Letter => ("tape-put-int!", apply(Intrinsic::Relabel, value, Ty::INT)),
            _ => ("tape-put-int!", converted(value, Ty::INT)),
        };
        self.on_tape(name, tape, [value])
    }

    fn put_member(&mut self, members: &[Ty], value: Expr, tape: &Expr, depth: &Expr) -> Res<Expr> {
        let (span, mut arms) = (tape.span, vec![]);
        for (index, &member) in (0..).zip(members) {
            let local = self.temporary(member, false, span);
            let mark = self.on_tape("tape-put-int!", tape, [Expr::int(index, span)]);
            let body = after(vec![mark], self.put_part(self.read(local, span), tape, depth)?);
            let pattern = Pattern::Holds(member, Pattern::Bind(local).into());
            arms.push(Arm { pattern, guard: None, body });
        }
        Ok(Expr::new(ExprKind::Match(value.into(), arms), Ty::NIL, span))
    }

    pub(super) fn take_value(&mut self, ty: Ty, tape: &Expr) -> Res<Expr> {
        let (span, mut setup) = (tape.span, vec![]);
        let structure = self.known_structure(ty, span)?;
        if let Structure::Leaf(node) = &structure {
            return Ok(self.take_leaf(node, ty, tape));
        }
        let start = self.on_tape("tape-position", tape, []);
        let start = self.hoist(start, &mut setup);
        let choices = match structure {
            Structure::Opaque(base) => {
                let value = self.take_part(base, tape)?;
                let value = self.hoist(value, &mut setup);
                if let Some(refinement) = self.base_refinement(ty) {
                    let site = Site::at(span);
                    setup.push(self.check_taken(&value, &refinement, &site, tape, &start)?);
                }
                let value = self.owned(apply(Intrinsic::Relabel, value, ty));
                return Ok(after(setup, value));
            }
            Structure::Union(members) => {
                let take = |member| Ok(apply(Intrinsic::ToAny, self.take_part(member, tape)?, ty));
                members.into_iter().map(take).collect::<Res<_>>()?
            }
            Structure::Option(held) => {
                let variants = [vec![], vec![self.take_part(held, tape)?]];
                let make =
                    |(index, fields)| Expr::new(ExprKind::Construct(index, fields), ty, span);
                (0..).zip(variants).map(make).collect()
            }
            Structure::Tuple(parts) => {
                let parts = parts.into_iter().map(|part| self.take_part(part, tape));
                vec![Expr::new(ExprKind::Construct(0, parts.collect::<Res<_>>()?), ty, span)]
            }
            Structure::Record(only) => vec![self.take_variant(ty, 0, &only, tape)?],
            Structure::Sum(constructors) => {
                let take = |(index, constructor)| self.take_variant(ty, index, constructor, tape);
                (0..).zip(&constructors).map(take).collect::<Res<_>>()?
            }
            _ => return self.platform.take(self, ty, tape),
        };
        let last = choices.len() as i64 - 1;
        let arm = |(index, body)| {
            let pattern = Pattern::Literal(Literal::Int(index));
            Arm {
                pattern: if index == last { Pattern::Wildcard } else { pattern },
                guard: None,
                body,
            }
        };
        let (item, arms) = (self.on_tape("tape-take-int!", tape, []), (0..).zip(choices).map(arm));
        let value = Expr::new(ExprKind::Match(item.into(), arms.collect()), ty, span);
        let value = self.hoist(value, &mut setup);
        // A refinement that is tested next is about this value, and not about its last part.
        setup.push(self.on_tape("tape-focus!", tape, [start]));
        Ok(after(setup, value))
    }

    fn take_leaf(&mut self, node: &Node, ty: Ty, tape: &Expr) -> Expr {
        let name = match node {
            Node::Nil => "tape-skip!",
            Node::Bool => "tape-take-bool!",
            Node::Text | Node::Symbol => "tape-take-text!",
            Node::Float | Node::Float32 => "tape-take-float!",
            _ => "tape-take-int!",
        };
        let item = self.on_tape(name, tape, []);
        match node {
            Node::Symbol => self.helper("str->sym", [item], tape.span),
            Node::Letter => apply(Intrinsic::Relabel, item, ty),
            _ => converted(item, ty),
        }
    }

    fn take_variant(
        &mut self,
        ty: Ty,
        index: u32,
        constructor: &Constructor,
        tape: &Expr,
    ) -> Res<Expr> {
        let (span, mut setup) = (tape.span, vec![]);
        let (mut locals, mut refined) = (vec![], vec![]);
        for field in &constructor.fields {
            let local = self.temporary(field.ty, false, span);
            if let Some(refinement) = &field.refinement {
                let position = self.on_tape("tape-position", tape, []);
                refined.push((local, refinement, self.hoist(position, &mut setup)));
            }
            setup.push(Expr::bind(local, self.take_field(constructor, field, tape)?));
            locals.push((field.name, local));
        }
        let site = Site { neighbours: locals.clone(), ..Site::at(span) };
        for (local, refinement, start) in refined {
            setup.push(self.check_taken(
                &self.read(local, span),
                refinement,
                &site,
                tape,
                &start,
            )?);
        }
        let fields = locals.iter().map(|&(_, local)| self.read(local, span)).collect();
        let value = self.owned(Expr::new(ExprKind::Construct(index, fields), ty, span));
        Ok(after(setup, value))
    }

    fn take_field(&mut self, constructor: &Constructor, field: &Param, tape: &Expr) -> Res<Expr> {
        let stored = self.take_part(field.ty, tape)?;
        let Some(default) = &field.default else { return Ok(stored) };
        let home = self.world[constructor.def].module;
        let default = self.as_seen_from(home, |ck| ck.check(default, field.ty));
        let is_absent = self.on_tape("tape-take-absent!", tape, []);
        Ok(Expr::branch(is_absent, default, stored, field.ty, tape.span))
    }

    pub(super) fn when_checking(&mut self, tape: &Expr, steps: Vec<Expr>) -> Expr {
        let (checks, nil) = (self.on_tape("tape-checks?", tape, []), Expr::nil(tape.span));
        Expr::branch(checks, after(steps, nil.clone()), nil, Ty::NIL, tape.span)
    }
}

fn converted(value: Expr, to: Ty) -> Expr {
    if value.ty == to { value } else { apply(Intrinsic::Convert, value, to) }
}
