//! What a function or a top-level definition is made of, for its fingerprint.
//!
//! The typed tree is hashed rather than the text, so that a changed macro or constant of another
//! file counts, and a moved line or a new comment does not.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use turmeric_ir::{Callee, ExprKind, Ty};

use crate::checker::Checker;
use crate::world::{DefId, DefKind, ModuleId};

impl Checker<'_> {
    /// Hashes a definition's own code, and gives the definitions that its result may depend on.
    pub(crate) fn hash_code(&mut self, def: DefId, hasher: &mut impl Hasher) -> Vec<DefId> {
        if matches!(self.world[def].kind, DefKind::Global | DefKind::Dynamic) {
            // What a variable held at first says nothing of what it holds now.
            let constant = self.global(def).filter(|global| !global.mutable);
            if constant.is_some() && self.follows_statements(def) {
                self.edition(self.world[def].module).hash(hasher);
            }
            return Vec::from_iter(constant.map(|global| global.initialiser));
        }
        let mut named = self.callees(def);
        let module = self.world[def].module;
        named.extend(self.world[module].reading.reads.get(&def).into_iter().flatten());
        let Some(function) = self.function_body(def) else { return named };
        let mut pending = vec![&function.body];
        while let Some(expr) = pending.pop() {
            let before = pending.len();
            expr.for_each_child(|child| pending.push(child));
            (discriminant(&expr.kind), expr.ty, pending.len() - before).hash(hasher);
            if let ExprKind::Call(callee, _) | ExprKind::Function(callee) = &expr.kind {
                (self.world[DefId::from(callee.id)].name.as_str(), &callee.type_args).hash(hasher);
            }
            details(&expr.kind).hash(hasher);
        }
        named
    }

    /// The functions that a function may call by name, or through a class.
    pub(super) fn callees(&mut self, def: DefId) -> Vec<DefId> {
        let (mut named, mut homes) = (vec![], vec![]);
        let Some(function) = self.function_body(def) else { return named };
        let mut pending = vec![&function.body];
        while let Some(expr) = pending.pop() {
            expr.for_each_child(|child| pending.push(child));
            if let ExprKind::Call(callee, _) | ExprKind::Function(callee) = &expr.kind {
                named.push(callee.id.into());
                self.instance_homes(callee, &mut homes);
            }
        }
        // Which instances serve a generic call is known only in code generation.
        homes.extend((!homes.is_empty()).then_some(self.world[def].module));
        for home in homes {
            for instance in self.world[home].instances.clone() {
                named.extend(
                    self.instance(instance).iter().flat_map(|it| &it.methods).map(|it| it.1),
                );
            }
        }
        named
    }

    /// Adds the script modules whose types or classes a generic call is made at.
    fn instance_homes(&self, callee: &Callee, homes: &mut Vec<ModuleId>) {
        let called = DefId::from(callee.id);
        let mut defs =
            Vec::from_iter((self.world[called].kind == DefKind::Method).then_some(called));
        let mut types: Vec<Ty> = callee.type_args.clone();
        while let Some(ty) = types.pop() {
            defs.extend(self.types.as_named(ty).and_then(|(id, _)| self.world.data_def(id)));
            types.extend(self.types.kind(ty).children());
        }
        for home in defs.into_iter().map(|def| self.world[def].module) {
            homes.extend((home != ModuleId::LIBRARY && !homes.contains(&home)).then_some(home));
        }
    }
}

/// What an expression says apart from its children, its callee and its place in the text.
pub(crate) fn details(kind: &ExprKind) -> String {
    use ExprKind::*;
    match kind {
        Literal(literal) => format!("{literal:?}"),
        Local(local) | Let(local, _) => format!("{local:?}"),
        Global(global) => format!("{global:?}"),
        Lambda(params, _) => format!("{params:?}"),
        Match(_, arms) => format!("{:?}", Vec::from_iter(arms.iter().map(|arm| &arm.pattern))),
        Construct(number, _) | Host(number, _) | CallSlot(number, _) => number.to_string(),
        State { slot, .. } => slot.to_string(),
        Field { variant, index, .. } => format!("{variant} {index}"),
        Intrinsic(intrinsic, _) => format!("{intrinsic:?}"),
        Native(name, _) | Perform { name, .. } => name.to_string(),
        Handle { clauses, shallow, .. } => {
            format!("{shallow} {:?}", Vec::from_iter(clauses.iter().map(|clause| clause.effect)))
        }
        Block(_)
        | LetRec(_)
        | Defer(_)
        | Assign(..)
        | If(..)
        | Loop { .. }
        | Break
        | Continue
        | Return(_)
        | Call(..)
        | CallValue(..)
        | Function(_) => String::new(),
    }
}
