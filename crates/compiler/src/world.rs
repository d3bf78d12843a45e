//! The tables that outlive one compilation: modules and their definitions.

use std::any::Any;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;
use turmeric_ir::{EffectId, FnId, Function, GlobalId, Intrinsic, Ty, TypeId};
use turmeric_macros::Macro;
use turmeric_syntax::{Diagnostic, FileId, Form, Name, SourceMap, Span};

use crate::Options;
use crate::check::erasure::Existential;
use crate::declare::classes::Class;
use crate::declare::data::Data;
use crate::declare::effects::Effect;
use crate::declare::globals::Global;
use crate::declare::instance_index::InstanceIndex;
use crate::declare::instances::Instance;
use crate::declare::signature::Signature;
use crate::declare::state::editions::{Editions, Reading};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ModuleId(u32);

impl ModuleId {
    pub const LIBRARY: Self = Self(0);
}

/// Any definition. A function's is also its [`FnId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DefId(u32);

impl From<DefId> for FnId {
    fn from(id: DefId) -> Self {
        FnId(id.0)
    }
}

impl From<FnId> for DefId {
    fn from(id: FnId) -> Self {
        DefId(id.0)
    }
}

/// One name may mean a different thing in each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Value,
    Method,
    Macro,
    Type,
    Class,
    Effect,
}

impl Namespace {
    pub const ALL: [Self; 6] =
        [Self::Value, Self::Method, Self::Macro, Self::Type, Self::Class, Self::Effect];
}

/// What each name means, in each namespace.
#[derive(Clone, Default)]
pub struct Names([FxHashMap<Name, DefId>; Namespace::ALL.len()]);

impl Names {
    pub fn get(&self, namespace: Namespace, name: Name) -> Option<DefId> {
        self[namespace].get(&name).copied()
    }

    /// What a name means in the first namespace that has it.
    pub(crate) fn get_any(&self, name: Name) -> Option<DefId> {
        self.0.iter().find_map(|names| names.get(&name)).copied()
    }

    pub fn all(&self) -> impl Iterator<Item = Name> {
        self.0.iter().flat_map(|names| names.keys().copied())
    }
}

impl Index<Namespace> for Names {
    type Output = FxHashMap<Name, DefId>;

    fn index(&self, namespace: Namespace) -> &Self::Output {
        &self.0[namespace as usize]
    }
}

impl IndexMut<Namespace> for Names {
    fn index_mut(&mut self, namespace: Namespace) -> &mut Self::Output {
        &mut self.0[namespace as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Its top-level forms are being read; to import it now would be a cycle.
    Declaring,
    Declared,
    Checked,
}

pub struct Module {
    /// What keys its types and globals across reloads: its path, unless it is a private copy.
    pub identity: Name,
    pub path: Name,
    /// The name in its `defmodule`.
    pub name: Option<Name>,
    /// The folder in which its imports are looked for first.
    pub root: String,
    pub stage: Stage,
    /// Its own file, then those that it loads.
    pub files: Vec<FileId>,
    /// Paths that it tried to read and could not. It is stale when one appears.
    pub missing: Vec<Name>,
    pub scope: Names,
    /// `None` if it has no `defmodule`: then everything is public.
    pub exports: Option<FxHashMap<Name, Span>>,
    /// What may stand before a `/` in a name.
    pub aliases: FxHashMap<Name, ModuleId>,
    /// Modules whose top-level forms run before its own.
    pub imports: Vec<ModuleId>,
    /// Other modules whose definitions it names. These may form cycles.
    pub uses: Vec<ModuleId>,
    pub defs: Vec<DefId>,
    pub statements: Vec<Statement>,
    /// The modules of the macros that wrote some of its statements.
    pub macro_homes: Vec<ModuleId>,
    pub reading: Reading,
    /// Runs its top-level forms, unless they have run.
    pub init: Option<DefId>,
    /// Runs its top-level `defer`s.
    pub exit: Option<DefId>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What a module does when it is loaded, in order.
#[derive(Clone)]
pub enum Statement {
    Initialise(DefId),
    Run(Form),
    Defer(Form),
}

impl Module {
    pub fn new(identity: Name, path: Name) -> Self {
        Self {
            identity,
            path,
            name: None,
            root: crate::declare::paths::folder(&path).to_string(),
            stage: Stage::Declaring,
            files: vec![],
            missing: vec![],
            scope: Names::default(),
            exports: None,
            aliases: FxHashMap::default(),
            imports: vec![],
            uses: vec![],
            defs: vec![],
            statements: vec![],
            macro_homes: vec![],
            reading: Reading::default(),
            init: None,
            exit: None,
            diagnostics: vec![],
        }
    }

    fn dependencies(&self) -> impl Iterator<Item = ModuleId> {
        self.imports.iter().chain(&self.uses).copied()
    }
}

pub struct Def {
    pub name: Name,
    /// Where the name is written.
    pub span: Span,
    pub module: ModuleId,
    /// The whole definition.
    pub form: Form,
    pub kind: DefKind,
    /// The type of a constructor, the class of a method, the enum of a constant.
    pub parent: Option<DefId>,
    pub children: Vec<DefId>,
    pub private: bool,
    /// The module of the macro that wrote it, whose private names it may use.
    pub(crate) macro_home: Option<ModuleId>,
    /// The script class that it is a member of, as the platform numbers them.
    pub owner: Option<u32>,
    pub info: Info,
    /// Being worked out further up the stack.
    pub busy: bool,
    /// Was asked for while it was busy.
    pub recursive: bool,
    pub body: Option<Arc<Function>>,
    /// Identifies the shape of a type, or what a function or a global is computed from.
    pub(crate) fingerprint: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefKind {
    Function,
    Intrinsic(Intrinsic),
    Native(Name),
    /// The variant at this index of its parent.
    Constructor(u32),
    /// A method of its parent class. Its own body, if it has one, is the default.
    Method,
    /// What its parent instance gives for this method.
    InstanceMethod(DefId),
    /// A function that the compiler wrote.
    Made,
    Global,
    Dynamic,
    Constant(i64),
    Data,
    Alias,
    Enum,
    /// The parameter at this index of its parent class.
    Associated(u32),
    Class,
    Instance,
    Effect,
    Macro,
}

/// What has been worked out about a definition.
#[derive(Clone)]
pub enum Info {
    Pending,
    /// It is wrong, and that has been reported.
    Failed,
    Function(Arc<Signature>),
    Global(Arc<Global>),
    Data(Arc<Data>),
    Alias(Ty),
    Class(Arc<Class>),
    Instance(Arc<Instance>),
    Effect(Arc<Effect>),
    Macro(Arc<Macro>),
}

#[derive(Default)]
pub struct World {
    pub options: Options,
    /// See [`crate::Compiler::unoptimised`].
    pub is_unoptimised: bool,
    pub files: SourceMap,
    pub modules: Slab<Module>,
    /// The modules that others may import, by path.
    pub published: FxHashMap<Name, ModuleId>,
    defs: Slab<Def>,
    pub instances: InstanceIndex,
    /// The definitions behind each declared type: one for each copy of its module.
    data: FxHashMap<TypeId, Vec<DefId>>,
    /// A type that a reload leaves unchanged keeps its number.
    pub type_ids: FxHashMap<(Name, Name, u64), TypeId>,
    /// So does an `exists` type, by its classes and its fields.
    pub existential_ids: FxHashMap<(Vec<Name>, Name, Vec<Ty>), TypeId>,
    /// So does a global, which thereby keeps its value.
    global_ids: FxHashMap<(Name, Name, Ty), GlobalId>,
    /// So does an effect, so that a handler from before the reload still matches it.
    effect_ids: FxHashMap<(Name, Name, Vec<Ty>), EffectId>,
    pub editions: Editions,
    /// Which arguments of a type are free when it stands for a higher-kinded variable.
    pub holes: FxHashMap<TypeId, Vec<bool>>,
    pub existentials: FxHashMap<TypeId, Arc<Existential>>,
    /// Numbers effects, instances, readings of modules and generated symbols. None is ever used twice.
    counter: u32,
    /// See [`Self::platform_state`].
    pub(crate) platform_state: Option<Box<dyn Any + Send>>,
}

impl World {
    pub fn new(options: Options) -> Self {
        Self { options, platform_state: Some(options.platform.new_state()), ..Self::default() }
    }

    pub fn next_number(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }

    pub fn add_module(&mut self, module: Module) -> ModuleId {
        ModuleId(self.modules.insert(module) as u32)
    }

    pub(crate) fn add_def(&mut self, def: Def) -> DefId {
        let (module, parent) = (def.module, def.parent);
        let id = DefId(self.defs.insert(def) as u32);
        self[module].defs.push(id);
        parent.into_iter().for_each(|parent| self[parent].children.push(id));
        id
    }

    pub(crate) fn global_id(&mut self, module: ModuleId, name: Name, ty: Ty) -> GlobalId {
        let (key, next) = ((self[module].identity, name, ty), self.global_ids.len() as u32);
        *self.global_ids.entry(key).or_insert(GlobalId(next))
    }

    /// `types` are those of all that passes between the effect's performer and its handler.
    pub(crate) fn effect_id(&mut self, module: ModuleId, name: Name, types: &[Ty]) -> EffectId {
        let (key, next) = ((self[module].identity, name, types.to_vec()), self.next_number());
        *self.effect_ids.entry(key).or_insert(EffectId(next))
    }

    pub(crate) fn add_data(&mut self, id: TypeId, def: DefId) {
        self.data.entry(id).or_default().push(def);
    }

    /// The oldest definition of a type. Its module is the one that scripts share, if any is.
    pub(crate) fn data_def(&self, id: TypeId) -> Option<DefId> {
        self.data.get(&id)?.first().copied()
    }

    /// The module and all that it depends on, dependencies first.
    pub fn closure(&self, root: ModuleId) -> Vec<ModuleId> {
        let (mut order, mut seen) = (vec![], FxHashSet::default());
        let mut work = vec![(root, false)];
        while let Some((module, finished)) = work.pop() {
            if finished {
                order.push(module);
            } else if seen.insert(module) {
                work.push((module, true));
                work.extend(self[module].dependencies().map(|next| (next, false)));
            }
        }
        order
    }

    /// The modules that read, or failed to read, a file.
    pub fn readers(&self, path: Name) -> Vec<ModuleId> {
        let reads = |module: &Module| {
            module.missing.contains(&path)
                || module.files.iter().any(|&file| self.files.get(file).path == path)
        };
        let found = self.modules.iter().filter(|(_, module)| reads(module));
        found.map(|(id, _)| ModuleId(id as u32)).filter(|&id| id != ModuleId::LIBRARY).collect()
    }

    /// Drops these modules and all that depend on them, and returns what was dropped.
    pub fn forget(&mut self, modules: &[ModuleId]) -> Vec<(ModuleId, Module)> {
        let mut stale: FxHashSet<ModuleId> = modules.iter().copied().collect();
        loop {
            let before = stale.len();
            for (id, module) in &self.modules {
                if module.dependencies().any(|dependency| stale.contains(&dependency)) {
                    stale.insert(ModuleId(id as u32));
                }
            }
            if stale.len() == before {
                break;
            }
        }
        self.published.retain(|_, module| !stale.contains(module));
        let defs = &self.defs;
        let kept = |def: &DefId| !stale.contains(&defs[def.0 as usize].module);
        for shelves in self.instances.values_mut() {
            shelves.retain(|module, _| !stale.contains(module));
        }
        self.data.values_mut().for_each(|list| list.retain(kept));
        self.existentials.retain(|_, existential| existential.classes.iter().all(kept));
        let mut dropped = vec![];
        for id in stale {
            let module = self.modules.remove(id.0 as usize);
            module.defs.iter().for_each(|def| drop(self.defs.remove(def.0 as usize)));
            module.files.iter().for_each(|&file| self.files.release(file));
            dropped.push((id, module));
        }
        dropped
    }
}

macro_rules! table {
    ($id:ty => $item:ty, $field:ident) => {
        impl Index<$id> for World {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl IndexMut<$id> for World {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    };
}

table!(ModuleId => Module, modules);
table!(DefId => Def, defs);
