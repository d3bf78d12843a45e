//! What one script can learn of another as a class, for the compiler's record of what each rests on.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use easy_ext::ext;
use turmeric_compiler::checker::Checker;
use turmeric_compiler::database::{Fact, hash_form};
use turmeric_compiler::world::{DefId, DefKind, ModuleId};
use turmeric_syntax::Name;

use super::Class;
use crate::host::godot_name;
use crate::prelude::*;

/// The names of all of a class's own members. Any other such fact is what one name means.
pub(crate) static MEMBER_NAMES: LazyLock<Fact> = LazyLock::new(|| Fact::Platform("#names".into()));
/// Its fields that have refinements, which may name any other field.
pub(super) static REFINED_FIELDS: LazyLock<Fact> =
    LazyLock::new(|| Fact::Platform("#refined".into()));

#[ext(ScriptFactsExt)]
pub(crate) impl Checker<'_> {
    fn hash_class_fact(&mut self, module: ModuleId, fact: Fact, mut hasher: &mut dyn Hasher) {
        if let Fact::Def(def) = fact {
            return self.hash_function(def, hasher);
        }
        let is_of_class = matches!(fact, Fact::Outline | Fact::Platform(_));
        let Some(class) = is_of_class.then(|| self.class_of(module)).flatten() else { return };
        match fact {
            _ if fact == *MEMBER_NAMES => {
                let names = class.fields.keys().chain(class.signals.keys());
                names.chain(class.definitions.keys()).for_each(|name| name.hash(&mut hasher));
            }
            _ if fact == *REFINED_FIELDS => {
                for field in self.fields_with_refinements(&class) {
                    self.hash_member(&class, godot_name(&field.written().0), hasher);
                }
            }
            Fact::Platform(name) => self.hash_member(&class, name, hasher),
            _ => {
                let name = class.declaration.name.map(|(name, _)| name);
                (name, class.object, class.open, class.broken).hash(&mut hasher);
                (class.declaration.tool, self.is_class(module)).hash(&mut hasher);
            }
        }
    }

    /// Whether a module is a class, and not a file of bare functions.
    fn is_class(&mut self, module: ModuleId) -> bool {
        self.script(module).declaration.is_some()
    }

    fn hash_member(&mut self, class: &Arc<Class>, name: Name, mut hasher: &mut dyn Hasher) {
        (name, class.definitions.get(&name)).hash(&mut hasher);
        if let Some(&index) = class.fields.get(&name) {
            let declared = &class.declaration.fields[index];
            let accessors = [declared.getter, declared.setter].map(|it| it.map(|(name, _)| name));
            (declared.name, declared.section as u8, accessors).hash(&mut hasher);
            (declared.default.is_some(), declared.ty.is_some()).hash(&mut hasher);
            declared.hint.iter().for_each(|(_, value)| hash_form(value, hasher));
            if let Ok(field) = self.script_field(class, index, declared.span) {
                (field.ty, field.slot, field.loan_flag, &field.guard).hash(&mut hasher);
                field.refinement.iter().for_each(|it| it.hash_in(class.module, hasher));
            }
        }
        if let Some(&index) = class.signals.get(&name) {
            let signal = self.class_signal(class, index);
            (signal.written, &signal.params).hash(&mut hasher);
            for refinement in &signal.refinements {
                refinement.is_some().hash(&mut hasher);
                refinement.iter().for_each(|it| it.hash_in(class.module, hasher));
            }
        }
    }

    /// What a call depends on besides the signature.
    fn hash_function(&mut self, def: DefId, mut hasher: &mut dyn Hasher) {
        if self.world[def].kind != DefKind::Function {
            return;
        }
        let module = self.world[def].module;
        (self.is_task(def), self.guessed_ints(def)).hash(&mut hasher);
        let general = self.general_version(def);
        general.hash(&mut hasher);
        general.and_then(|it| self.signature(it)).inspect(|it| it.hash_in(module, hasher));
        if let Some(class) = self.is_method(def).then(|| self.class_of(module)).flatten() {
            self.slots_of(&class, def).hash(&mut hasher);
        }
    }
}
