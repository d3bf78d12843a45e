//! Finds the instances that might serve a type, without going through all those of its class.

use std::collections::HashMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use turmeric_ir::{Ty, TyKind, TypeId};
use turmeric_syntax::Name;

use super::instances::Instance;
use crate::checker::Checker;
use crate::database::Fact;
use crate::world::{DefId, ModuleId, World};

/// One module's instances of the classes that have one name.
#[derive(Default)]
pub struct Shelf {
    declared: Vec<DefId>,
    /// Those whose head has not been read.
    unread: Vec<Listed>,
    /// The others, under the declared type that their head starts with, if it does with one.
    by_type: FxHashMap<Option<TypeId>, Vec<Listed>>,
}

/// An instance, after a number that grows with each one declared.
type Listed = (u32, DefId);

/// Under the last segment of the class's name as written.
pub(crate) type InstanceIndex = FxHashMap<Name, FxHashMap<ModuleId, Shelf>>;

fn last_segment(name: Name) -> Name {
    name.rsplit_once('/').map_or(name, |(_, last)| last.into())
}

impl World {
    pub(crate) fn unlist_instances(&mut self, module: ModuleId) {
        for def in std::mem::take(&mut self[module].instances) {
            let key = last_segment(self.peek(def).name);
            self.instances.entry(key).or_default().remove(&module);
        }
    }
}

impl Checker<'_> {
    pub(super) fn list_instance(&mut self, def: DefId) {
        let (key, module) = (last_segment(self.world[def].name), self.world[def].module);
        let number = self.world.next_number();
        self.world[module].instances.push(def);
        let shelf = self.shelf(key, module);
        shelf.declared.push(def);
        shelf.unread.push((number, def));
    }

    /// A module's instances of the classes with a name, whether or not they have been read.
    pub(crate) fn declared_instances(&self, class: Name, module: ModuleId) -> Vec<DefId> {
        self.world.note(module, Fact::Outline);
        let shelf = self.world.instances.get(&class).and_then(|shelves| shelves.get(&module));
        shelf.map_or(vec![], |shelf| shelf.declared.clone())
    }

    fn shelf(&mut self, key: Name, module: ModuleId) -> &mut Shelf {
        self.world.instances.entry(key).or_default().entry(module).or_default()
    }

    /// The instances of a class that the current module can see and whose first type might be
    /// `subject`: the latest of the script's first, the library's last.
    pub(crate) fn instances_for(
        &mut self,
        class: DefId,
        subject: Ty,
    ) -> Vec<(DefId, Arc<Instance>)> {
        let key = last_segment(self.world[class].name);
        let (named, fits_all) = match self.types.kind(subject) {
            TyKind::Named(id, _) => (Some(*id), false),
            kind => (None, matches!(kind, TyKind::Infer(_) | TyKind::Apply(..) | TyKind::Error)),
        };
        let mut listed: Vec<Listed> = vec![];
        let defs = named.and_then(|id| self.world.data_def(id)).into_iter().chain([class]);
        let mut homes = Vec::from_iter(defs.map(|def| self.world[def].module));
        homes.retain(|&home| home != ModuleId::LIBRARY);
        for module in self.read_instances(key, homes) {
            let lists = &self.shelf(key, module).by_type;
            if fits_all {
                listed.extend(lists.values().flatten());
            } else {
                let own = named.and_then(|_| lists.get(&named));
                listed.extend(own.into_iter().chain(lists.get(&None)).flatten());
            }
        }
        self.spend(listed.len());
        listed.sort_by_key(|(number, _)| std::cmp::Reverse(*number));
        let read = listed.into_iter().filter_map(|(_, def)| Some((def, self.instance(def)?)));
        read.filter(|(_, instance)| instance.head.class == class).collect()
    }

    /// The current module, the files that it imports, extends or names, and their imports, if they
    /// have instances. So too those whose functions are being copied into its unit.
    pub(crate) fn modules_with_visible_instances(&self) -> Vec<ModuleId> {
        let own = self.body.module;
        if own == ModuleId::LIBRARY {
            return vec![];
        }
        let lineage = self.world.lineage(own).into_iter();
        let named = lineage.flat_map(|module| &self.world.peek_module(module).uses);
        let mut modules =
            self.world.closure_of_all(named.chain(&self.plan.copied).copied().chain([own]));
        modules.retain(|&it| {
            it != ModuleId::LIBRARY && !self.world.peek_module(it).instances.is_empty()
        });
        modules
    }

    /// Reads the heads of the instances under a key that the current module can see, and gives
    /// the modules that have them. Those in the `homes` of the type and the class go everywhere.
    fn read_instances(&mut self, key: Name, homes: Vec<ModuleId>) -> Vec<ModuleId> {
        homes.iter().for_each(|&home| self.world.note(home, Fact::Outline));
        let has_shelf = |ck: &Self, module: &ModuleId| {
            ck.world.instances.get(&key).is_some_and(|shelves| shelves.contains_key(module))
        };
        let (own, count) =
            (self.body.module, self.world.instances.get(&key).map_or(0, HashMap::len));
        let mut modules = vec![ModuleId::LIBRARY];
        modules.extend((own != ModuleId::LIBRARY).then_some(own));
        modules.retain(|module| has_shelf(self, module));
        if modules.len() < count {
            for module in self.modules_with_visible_instances().into_iter().chain(homes) {
                modules.extend(
                    (has_shelf(self, &module) && !modules.contains(&module)).then_some(module),
                );
            }
        }
        for &module in &modules {
            while let Some(listed) = self.shelf(key, module).unread.pop() {
                let Some(instance) = self.instance(listed.1) else { continue };
                let named = self.types.as_named(instance.head.args[0]).map(|(id, _)| id);
                self.shelf(key, module).by_type.entry(named).or_default().push(listed);
            }
        }
        modules
    }
}
