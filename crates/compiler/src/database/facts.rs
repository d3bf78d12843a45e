//! The hash of each fact: of everything that a reader could have learnt from it.
//!
//! Types, globals, effects and lasting definitions are hashed by their numbers, which go by name.
//! Places in the text are left out, so that a moved line changes nothing.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use turmeric_ir::ExprKind;
use turmeric_syntax::{Form, Name};

use super::{Fact, Role};
use crate::checker::Checker;
use crate::declare::functions::header_of;
use crate::declare::signature::Signature;
use crate::declare::state::recipe::details;
use crate::world::{DefId, DefKind, ModuleId, Namespace, Stage};

/// Hashes what a form says, and not where.
pub fn hash_form(form: &Form, hasher: &mut dyn Hasher) {
    form.to_string().hash(&mut &mut *hasher);
}

impl Checker<'_> {
    /// That of a module or a definition which is gone is 0. The module must be the reader.
    pub(super) fn hash_of(&mut self, module: ModuleId, fact: Fact) -> u64 {
        if self.world[module].stage == Stage::Unread
            || fact.def().is_some_and(|it| !self.revive(it))
        {
            return 0;
        }
        let hasher = &mut DefaultHasher::new();
        match fact {
            Fact::Whole => {}
            Fact::Outline => self.hash_outline(module, hasher),
            Fact::Name(name) => self.hash_name(module, name, hasher),
            Fact::Def(def) => self.hash_def(def, hasher),
            Fact::Body(def) => self.hash_body(def, hasher),
            Fact::Reaches(def, quality) => self.reaches(def, quality).hash(hasher),
            Fact::Platform(_) => {}
        }
        self.platform.hash_fact(self, module, fact, hasher);
        hasher.finish()
    }

    /// Whether this reading has a definition, which may be one that is written only on demand.
    fn revive(&mut self, id: DefId) -> bool {
        let def = &self.world[id];
        let is_present = |ck: &Self, origin: DefId| !ck.world[origin].is_vacant;
        match (def.role, def.kind, def.parent) {
            _ if !def.is_vacant => {}
            (Some(Role::TopLevel), ..) => self.check_closure(def.module),
            (Some(Role::Settle(origin)), ..) if is_present(self, origin) => {
                self.settling_function(origin);
            }
            (Some(Role::Initialiser(origin) | Role::Guard(origin) | Role::Version(origin)), ..)
            | (_, DefKind::InstanceMethod(_), Some(origin)) => {
                self.shown(self.world[id].module, Fact::Def(origin));
            }
            _ => {}
        }
        is_present(self, id)
    }

    fn hash_outline(&mut self, id: ModuleId, hasher: &mut DefaultHasher) {
        let module = &self.world[id];
        let mut aliases = Vec::from_iter(module.aliases.iter().map(|(it, to)| (it.as_str(), *to)));
        aliases.sort_unstable();
        (module.name, aliases, module.has_statements()).hash(hasher);
        for import in module.imports.clone() {
            (import, self.shown(import, Fact::Outline).hash).hash(hasher);
        }
        for instance in self.world[id].instances.clone() {
            instance.hash(hasher);
            self.hash_def(instance, hasher);
        }
    }

    fn hash_name(&mut self, module: ModuleId, name: Name, hasher: &mut DefaultHasher) {
        for namespace in Namespace::ALL {
            let found = self.world.find(module, namespace, name);
            (found, self.exported(module, namespace, name)).hash(hasher);
            // Importing a type or a class brings these into scope.
            found.map(|def| &self.world.peek(def).children).hash(hasher);
        }
    }

    fn hash_def(&mut self, id: DefId, hasher: &mut DefaultHasher) {
        let def = &self.world[id];
        let (form, kind, module) = (def.form.clone(), def.kind, def.module);
        (kind, def.private, def.parent, def.macro_home, def.owner).hash(hasher);
        let body_forms = match kind {
            DefKind::Function | DefKind::InstanceMethod(_) => {
                header_of(&form, kind).map_or(0, |header| header.body.len())
            }
            DefKind::Instance => form.children().len(),
            _ => 0,
        };
        match form.children().len().saturating_sub(body_forms) {
            _ if body_forms == 0 => hash_form(&form, hasher),
            count => form.children()[..count].iter().for_each(|part| hash_form(part, hasher)),
        }
        match kind {
            DefKind::Global | DefKind::Dynamic => {
                let Some(global) = self.global(id) else { return };
                (global.id, global.ty, global.mutable, global.recomputed).hash(hasher);
                (global.guessed, global.guard, global.dynamic).hash(hasher);
                format!("{:?}", global.constant).hash(hasher);
            }
            DefKind::Data => self.data(id).map(|data| (data.id, data.sealed)).hash(hasher),
            DefKind::Alias => self.alias(id).hash(hasher),
            DefKind::Class => {
                let Some(class) = self.class(id) else { return };
                class.params.iter().for_each(|it| (it.arity, it.determined).hash(hasher));
                (&class.supers, &class.methods).hash(hasher);
            }
            DefKind::Instance => {
                let Some(instance) = self.instance(id) else { return };
                (&instance.generics, &instance.head, &instance.constraints).hash(hasher);
                instance.methods.hash(hasher);
            }
            DefKind::Effect => {
                let Some(effect) = self.effect(id) else { return };
                (effect.id, effect.parent).hash(hasher);
                effect.signature.hash_in(module, hasher);
            }
            DefKind::Macro | DefKind::Constant(_) | DefKind::Enum | DefKind::Associated(_) => {}
            DefKind::Function
            | DefKind::Intrinsic(_)
            | DefKind::Native(_)
            | DefKind::Constructor(_)
            | DefKind::Method
            | DefKind::InstanceMethod(_)
            | DefKind::Made => self.signature(id).iter().for_each(|it| it.hash_in(module, hasher)),
        }
        self.world[id].children.hash(hasher);
    }

    fn hash_body(&mut self, def: DefId, hasher: &mut DefaultHasher) {
        // The text tells how its lines lie to the first, which is all that a copy needs to follow it.
        let outermost = &self.world[self.world[def].parent.unwrap_or(def)];
        let span = outermost.form.span;
        self.world.files.get(span.file).text.get(span.range()).hash(hasher);
        hash_form(&self.world[def].form, hasher);
        let Some(function) = self.function_body(def) else { return };
        self.world[self.world[def].module].reading.reads.get(&def).hash(hasher);
        function.locals.iter().for_each(|it| (it.name, it.ty, it.mutable).hash(hasher));
        let mut pending = vec![&function.body];
        while let Some(expr) = pending.pop() {
            let before = pending.len();
            expr.for_each_child(|child| pending.push(child));
            (discriminant(&expr.kind), expr.ty, pending.len() - before).hash(hasher);
            details(&expr.kind).hash(hasher);
            if let ExprKind::Call(callee, _) | ExprKind::Function(callee) = &expr.kind {
                let is_lasting = self.world.peek(callee.id.into()).is_lasting();
                (is_lasting.then_some(callee.id), &callee.type_args).hash(hasher);
            }
        }
    }
}

impl Signature {
    /// Hashes the signature of a function of `home`.
    pub fn hash_in(&self, home: ModuleId, mut hasher: &mut dyn Hasher) {
        (&self.generics, &self.constraints, self.rest, self.result).hash(&mut hasher);
        self.result_refinement.iter().for_each(|it| it.hash_in(home, hasher));
        for param in &self.params {
            (param.name, param.ty, param.default.is_some()).hash(&mut hasher);
            param.default.iter().for_each(|form| hash_form(form, hasher));
            param.refinement.iter().for_each(|it| it.hash_in(home, hasher));
        }
    }
}
