//! Top-level `def` and `defdynamic`.

use std::sync::Arc;

use turmeric_ir::{EffectId, Expr, ExprKind, GlobalId, Intrinsic, Literal, Ty};
use turmeric_syntax::{Diagnostic, Form};

use super::header::take_annotation;
use super::top_level::named_parts;
use crate::checker::{Checker, Res, malformed};
use crate::database::Role;
use crate::world::{DefId, DefKind, Info, ModuleId};

pub struct Global {
    pub id: GlobalId,
    pub ty: Ty,
    pub mutable: bool,
    /// Its value, if that never changes and is known without running anything.
    pub constant: Option<Literal>,
    /// Nothing is stored: the initialiser runs at each use.
    pub(crate) recomputed: bool,
    /// Nothing decided a part of its type, which is therefore `int`.
    pub(crate) guessed: bool,
    /// Computes what is first stored in it.
    pub initialiser: DefId,
    /// Called before each use, unless it is inert or is not stored.
    pub guard: Option<DefId>,
    /// A dynamic variable is stored as a vector of one element. Performing this effect gives the
    /// vector of the innermost `binding`; the global holds the one for when there is none.
    pub dynamic: Option<EffectId>,
}

impl Global {
    pub fn is_stored(&self) -> bool {
        self.constant.is_none() && !self.recomputed
    }
}

/// The parts of `(def ^mut? name : Type? value)`.
pub fn def_parts(form: &Form) -> Res<(bool, &Form, Option<&Form>, &Form)> {
    let (marks, name, rest) = named_parts(form)?;
    marks.check()?;
    match take_annotation(rest) {
        (ty, [value]) => Ok((marks.has("mut"), name, ty, value)),
        _ => Err(malformed(form.span, "(def name : Type value)")),
    }
}

impl Checker<'_> {
    pub fn global(&mut self, def: DefId) -> Option<Arc<Global>> {
        if matches!(self.world[def].info, Info::Pending) {
            if std::mem::replace(&mut self.world[def].busy, true) {
                let (name, span) = (self.world[def].name, self.world[def].span);
                let message = format!("the value of `{name}` depends on itself");
                self.within_def(def, |ck| ck.report(Diagnostic::error(span, message)));
                return None;
            }
            let global = self.within_def(def, |ck| {
                let global = ck.define_global(def);
                ck.reported(global)
            });
            self.world[def].info = global.map_or(Info::Failed, |found| Info::Global(found.into()));
        }
        if let Info::Global(global) = &self.world[def].info { Some(global.clone()) } else { None }
    }

    /// The definition that is stored under a number, unless that is one of the compiler's own.
    pub fn defined_global(&self, id: GlobalId) -> Option<DefId> {
        let (reader, identity) = (self.world.reader(), self.world.home_of_global(id));
        let is_own = self.world[reader].identity == identity;
        let published = self.world.published.get(&identity).copied();
        let home = if is_own { reader } else { published.unwrap_or(ModuleId::LIBRARY) };
        self.world[home].reading.globals.get(&id).copied()
    }

    fn define_global(&mut self, def: DefId) -> Res<Global> {
        let known = &self.world[def];
        let (form, name, module) = (known.form.clone(), known.name, known.module);
        let (is_dynamic, home) = (known.kind == DefKind::Dynamic, known.macro_home);
        self.step(form.span)?;
        let (mutable, _, annotation, value) = def_parts(&form)?;
        let mut guessed = false;
        let initialiser =
            self.make_function_for(Some(Role::Initialiser(def)), module, name, form.span, |ck| {
                ck.body.macro_homes.extend(home);
                ck.body.in_source_order = true;
                let value = ck.annotated(annotation, value);
                ck.solve_pending();
                guessed = ck.has_unknowns(value.ty);
                Ok((vec![], if is_dynamic { ck.vector_of(vec![value], form.span)? } else { value }))
            });
        let function = self.function_body(initialiser);
        let stored = function.as_ref().map_or(Ty::ERROR, |function| function.result);
        let element = self.library_args(stored, "Vec").filter(|_| is_dynamic);
        let is_inert = function.as_ref().is_some_and(|function| self.is_inert(&function.body, 0));
        let mut global = Global {
            id: self.world.global_id(module, name, stored),
            ty: element.map_or(stored, |args| args[0]),
            mutable: mutable || is_dynamic,
            recomputed: !mutable
                && !is_dynamic
                && function
                    .as_ref()
                    .is_some_and(|function| self.platform.recomputes(self, &function.body)),
            constant: function.filter(|_| !mutable).and_then(|function| constant(&function.body)),
            guessed,
            initialiser,
            guard: None,
            dynamic: is_dynamic.then(|| self.world.effect_id(module, name, &[stored])),
        };
        self.world[module].reading.globals.insert(global.id, def);
        global.guard = (global.is_stored() && !is_inert).then(|| self.guard_stand_in(def));
        Ok(global)
    }
}

/// The value of an expression made of literals and arithmetic on `int` and `float`.
pub fn constant(expr: &Expr) -> Option<Literal> {
    use Intrinsic::{Add, BitAnd, BitOr, Convert, Div, Mul, Neg, Shl, Sub};
    use Literal::{Float, Int};
    let (operator, operands) = match &expr.kind {
        ExprKind::Literal(literal) if expr.ty != Ty::ERROR => return Some(literal.clone()),
        ExprKind::Intrinsic(operator, operands) if [Ty::INT, Ty::FLOAT].contains(&expr.ty) => {
            (operator, operands.iter().map(constant).collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    };
    Some(match (operator, &operands[..]) {
        (Add, [Int(a), Int(b)]) => Int(a.wrapping_add(*b)),
        (Sub, [Int(a), Int(b)]) => Int(a.wrapping_sub(*b)),
        (Mul, [Int(a), Int(b)]) => Int(a.wrapping_mul(*b)),
        (Div, [Int(a), Int(b)]) => Int(a.checked_div(*b)?),
        (BitAnd, [Int(a), Int(b)]) => Int(a & b),
        (BitOr, [Int(a), Int(b)]) => Int(a | b),
        (Shl, [Int(a), Int(b)]) => Int(a.wrapping_shl(*b as u32)),
        (Neg, [Int(a)]) => Int(a.wrapping_neg()),
        (Add, [Float(a), Float(b)]) => Float(a + b),
        (Sub, [Float(a), Float(b)]) => Float(a - b),
        (Mul, [Float(a), Float(b)]) => Float(a * b),
        (Div, [Float(a), Float(b)]) => Float(a / b),
        (Neg, [Float(a)]) => Float(-a),
        (Convert, [Int(a)]) if expr.ty == Ty::FLOAT && *a >= 0 => Float(*a as f64),
        _ => return None,
    })
}
