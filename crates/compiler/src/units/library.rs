//! The library's larger functions, compiled once for all scripts at each list of its own types.

use rustc_hash::FxHashMap;
use turmeric_bytecode::{Instruction, SharedUnit};
use turmeric_ir::{Callee, SharedFunction, Ty, TyKind};

use super::Plan;
use crate::checker::Checker;
use crate::world::{DefId, DefKind, Module, ModuleId};

#[derive(Default)]
pub(crate) struct Specialisations {
    /// `None` for one that each unit must hold itself.
    known: FxHashMap<Callee, Option<SharedFunction>>,
    /// Where they are generated, so that no fault of theirs is the library's.
    module: Option<ModuleId>,
}

impl Checker<'_> {
    /// A function of the library at concrete types, unless its code could differ between scripts.
    pub(super) fn shared_specialisation_of(&mut self, callee: &Callee) -> Option<SharedFunction> {
        let def = self.world.peek(DefId::from(callee.id));
        let is_common = !self.plan.own.is_empty()
            && def.module == ModuleId::LIBRARY
            && def.kind != DefKind::Made
            && callee.type_args.iter().all(|&ty| self.is_library_type(ty))
            && !self.sees_instances_for_library_types();
        if !is_common {
            return None;
        }
        if let Some(&known) = self.world.shared_units.library.known.get(callee) {
            return known;
        }
        let made = self.specialise_for_all(callee);
        self.world.shared_units.library.known.insert(callee.clone(), made);
        made
    }

    fn is_library_type(&self, ty: Ty) -> bool {
        let is_ours = |def| self.world.peek(def).module == ModuleId::LIBRARY;
        let kind = self.types.kind(ty);
        !matches!(*kind, TyKind::Named(id, _) if !self.world.data_def(id).is_some_and(is_ours))
            && kind.children().all(|child| self.is_library_type(child))
    }

    /// Whether a script has, say, its own way to show an `int`.
    fn sees_instances_for_library_types(&mut self) -> bool {
        let modules = self.modules_with_visible_instances();
        let instances =
            Vec::from_iter(modules.iter().flat_map(|&it| &self.world[it].instances).copied());
        instances.into_iter().any(|def| {
            let Some(instance) = self.instance(def) else { return false };
            let subject = self.types.as_named(instance.head.args[0]);
            let data = subject.and_then(|(id, _)| self.world.data_def(id));
            self.world.peek(instance.head.class).module == ModuleId::LIBRARY
                && data.is_none_or(|data| self.world.peek(data).module == ModuleId::LIBRARY)
        })
    }

    fn specialise_for_all(&mut self, callee: &Callee) -> Option<SharedFunction> {
        let module = self.world.shared_units.library.module.unwrap_or_else(|| {
            let module = self.world.add_module(Module::new("std#".into(), "std#".into()));
            self.within(module, |ck| ck.read_file("std#", ""));
            *self.world.shared_units.library.module.insert(module)
        });
        let plan = Plan { is_shared: true, ..Plan::default() };
        let (code, _) =
            self.generate_with(self.code_generator(), plan, module, std::slice::from_ref(callee));
        // The script's own copy has the same fault, and it is reported there.
        let had_errors = self.world.forget_errors(module);
        let code = code.filter(|_| !had_errors)?;
        let mut instructions = code.unit.functions.iter().flat_map(|function| &function.code);
        // Effects change how a caller keeps its variables.
        if instructions
            .any(|it| matches!(it, Instruction::Perform { .. } | Instruction::Handle { .. }))
        {
            return None;
        }
        let result = self.function_body(callee.id.into())?.result;
        let result = self.types.substitute(result, &callee.type_args);
        let number = self.world.shared_units.next_number();
        self.world.shared_units.made.push(SharedUnit {
            file: format!("std#{number}").into(),
            unit: code.unit,
            provided: vec![(number, code.roots[0])],
            preparation: None,
            refresh: None,
        });
        Some(SharedFunction { number, result, conduct: code.conduct[0] })
    }
}
