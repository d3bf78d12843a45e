//! Whose errors stop a module.
//!
//! Its own do, and those of what is part of it: the classes that it extends, and what it imports,
//! methods aside. A class that it only names may have errors of its own, and those count only if
//! they have spoiled something that this module needs.

use rustc_hash::FxHashSet;
use turmeric_ir::{Repr, Ty, TyKind};
use turmeric_syntax::{Allowances, Diagnostic};

use crate::checker::Checker;
use crate::limits;
use crate::world::{DefId, DefKind, Info, ModuleId, World};

impl World {
    /// Gives a module a diagnostic that arose in one of its definitions, or in none.
    pub(crate) fn add_diagnostic(&mut self, id: ModuleId, def: Option<DefId>, found: Diagnostic) {
        if !found.is_error() && Allowances::read(&self.files.get(found.span.file).text).has(&found)
        {
            return;
        }
        let is_in_method = def.is_some_and(|def| self.peek(def).owner.is_some());
        if found.is_error() {
            self.database.faulty.insert(id);
            def.into_iter().for_each(|def| self[def].is_faulty = true);
        }
        let module = &mut self[id];
        let room = if found.is_error() { 2 } else { 1 } * limits::DIAGNOSTICS / 2;
        if module.diagnostics.len() < room && !module.diagnostics.contains(&found) {
            module.trace.method_errors.extend(is_in_method.then_some(module.diagnostics.len()));
            module.diagnostics.push(found);
        }
    }

    /// Notes that something was abandoned for a fault that was reported elsewhere.
    pub(crate) fn spoil(&mut self, module: ModuleId, def: Option<DefId>) {
        self[module].trace.is_spoiled = true;
        def.into_iter().for_each(|def| self[def].is_faulty = true);
    }

    pub(crate) fn note_faulty(&mut self, module: ModuleId) {
        self.database.faulty.insert(module);
    }

    /// True if it had any.
    pub(crate) fn forget_errors(&mut self, module: ModuleId) -> bool {
        self[module].diagnostics.clear();
        self[module].is_halted = false;
        self.database.faulty.remove(&module)
    }

    pub fn has_errors(&self, module: ModuleId) -> bool {
        self.database.faulty.contains(&module)
    }

    /// Has a module read afresh the next time that it is compiled.
    pub fn note_refused(&mut self, module: ModuleId) {
        self[module].trace.has_been_refused = self.has_errors(module);
    }
}

impl Checker<'_> {
    /// A module's diagnostics, and the errors of others that stop it, in source order.
    pub fn diagnostics_of(&mut self, root: ModuleId) -> Vec<Diagnostic> {
        let mut all = vec![];
        if !self.world.database.faulty.is_empty() {
            self.add_errors(ModuleId::LIBRARY, true, &mut all);
            let (parts, lineage) = (self.world.closure(root), self.world.lineage(root));
            for &module in parts.iter().filter(|&&module| module != root) {
                self.add_errors(module, lineage.contains(&module), &mut all);
            }
            if !lineage.iter().all(|&module| self.is_sound_module(module)) {
                self.add_causes(root, &mut all);
            }
        }
        let start = all.len();
        all.extend(self.world.peek_module(root).diagnostics.iter().cloned());
        all[start..].sort_by_key(|found| (found.span.file, found.span.start));
        all
    }

    fn add_errors(&self, id: ModuleId, with_methods: bool, all: &mut Vec<Diagnostic>) {
        let (module, start) = (self.world.peek_module(id), all.len());
        for (index, found) in module.diagnostics.iter().enumerate() {
            let counts = with_methods || !module.trace.method_errors.contains(&index);
            if found.is_error() && counts && !all.contains(found) {
                all.push(found.clone());
            }
        }
        all[start..].sort_by_key(|found| (found.span.file, found.span.start));
    }

    /// Adds the errors that may have spoiled a module: those of the nearest that it rests on.
    pub(crate) fn add_causes(&mut self, root: ModuleId, all: &mut Vec<Diagnostic>) {
        self.record_reads();
        let mut nearest = self.world.lineage(root);
        let mut seen = FxHashSet::from_iter(nearest.iter().copied());
        while !nearest.is_empty() {
            nearest = Vec::from_iter(nearest.iter().flat_map(|&it| self.world.providers(it)));
            nearest.retain(|&module| seen.insert(module));
            nearest.sort_by_key(|&module| self.world.peek_module(module).path.as_str());
            // Its own errors may be all there is to it, but may as well follow from a neighbour's.
            let is_cause =
                |ck: &Self, module| ck.world.has_errors(module) && ck.spoils(root, module);
            for &module in &nearest {
                if is_cause(self, module) {
                    self.add_errors(module, true, all);
                }
            }
            if self.world.has_errors(root) || all.iter().any(Diagnostic::is_error) {
                return;
            }
        }
    }

    /// Whether a module with errors is worth blaming for another's.
    fn spoils(&self, root: ModuleId, module: ModuleId) -> bool {
        let faulty = self.world.peek_module(module);
        !self.world.has_errors(root) || faulty.trace.method_errors.len() < faulty.diagnostics.len()
    }

    fn is_sound_module(&self, id: ModuleId) -> bool {
        let module = self.world.peek_module(id);
        !module.trace.is_spoiled
            && !self.world.has_errors(id)
            && module.defs.iter().all(|&def| self.is_sound(def))
    }

    /// Whether a definition, as far as it has been checked, is free of errors and of their effects.
    pub fn is_sound(&self, id: DefId) -> bool {
        if self.world.database.faulty.is_empty() {
            return true;
        }
        let (def, mut seen) = (self.world.peek(id), FxHashSet::default());
        let mut is_spoiled = |ty| self.is_spoiled_type(ty, &mut seen);
        let is_halted = self.world.peek_module(def.module).is_halted;
        let mut is_sound = !def.is_faulty && !is_halted;
        is_sound &= match &def.info {
            Info::Function(signature) => !signature.types().any(&mut is_spoiled),
            // A version that was tried and given up is one.
            Info::Failed => def.kind == DefKind::Made,
            _ => true,
        };
        let Some(function) = def.body.as_ref().filter(|_| is_sound) else { return is_sound };
        let mut pending = vec![&function.body];
        while let Some(expr) = pending.pop() {
            if is_spoiled(expr.ty) {
                return false;
            }
            expr.for_each_child(|child| pending.push(child));
        }
        !function.locals.iter().any(|local| is_spoiled(local.ty))
    }

    /// Whether a type, or that of a field inside it, could not be worked out.
    pub fn is_spoiled_type(&self, ty: Ty, seen: &mut FxHashSet<Ty>) -> bool {
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            if ty == Ty::ERROR {
                return true;
            }
            if !seen.insert(ty) {
                continue;
            }
            pending.extend(self.types.kind(ty).children());
            let TyKind::Named(id, _) = *self.types.kind(ty) else { continue };
            if self.world.data_def(id).is_some_and(|def| self.world.peek(def).is_faulty) {
                return true;
            }
            let def = self.types.def(id);
            pending.extend(def.variants().iter().flat_map(|it| &it.fields).map(|field| field.ty));
            pending.extend(if let Repr::Opaque(base) = def.repr { Some(base) } else { None });
        }
        false
    }
}
