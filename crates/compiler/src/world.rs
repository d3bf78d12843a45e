//! The tables that outlive one compilation: modules and their definitions.
//!
//! Indexing the world by another module, or by one of its definitions, is recorded as a read of
//! it: see [`crate::database`].

use std::any::Any;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use slab::Slab;
use turmeric_ir::{EffectId, FnId, Function, GlobalId, Intrinsic, Ty, TypeId};
use turmeric_macros::Macro;
use turmeric_syntax::{Diagnostic, FileId, Form, Name, SourceMap, Span};

use crate::Options;
use crate::check::erasure::Existential;
use crate::database::{Database, Fact, Record, Role, Trace};
use crate::declare::classes::Class;
use crate::declare::data::Data;
use crate::declare::effects::Effect;
use crate::declare::globals::Global;
use crate::declare::instance_index::InstanceIndex;
use crate::declare::instances::Instance;
use crate::declare::signature::Signature;
use crate::declare::state::editions::{Editions, Reading};
use crate::units::{Shared, SharedUnits};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// It has been reset, or its file is gone.
    Unread,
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
    /// The module whose code it continues: the class that it extends, or a REPL's last entry.
    pub base: Option<ModuleId>,
    /// Other modules whose definitions it names. These may form cycles.
    pub uses: Vec<ModuleId>,
    pub defs: Vec<DefId>,
    pub(crate) instances: Vec<DefId>,
    pub statements: Vec<Statement>,
    /// The modules of the macros that wrote some of its statements.
    pub macro_homes: Vec<ModuleId>,
    pub reading: Reading,
    /// Runs its top-level forms, unless they have run.
    pub init: Option<DefId>,
    /// Runs its top-level `defer`s.
    pub exit: Option<DefId>,
    pub diagnostics: Vec<Diagnostic>,
    /// It has run out of steps or stack, so any of its results may be incomplete.
    pub(crate) is_halted: bool,
    pub(crate) record: Record,
    pub(crate) trace: Trace,
    pub(crate) shared: Shared,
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
            base: None,
            uses: vec![],
            instances: vec![],
            defs: vec![],
            statements: vec![],
            macro_homes: vec![],
            reading: Reading::default(),
            init: None,
            exit: None,
            diagnostics: vec![],
            is_halted: false,
            record: Record::default(),
            trace: Trace::default(),
            shared: Shared::default(),
        }
    }

    /// Whether it does anything as it loads, besides giving definitions their values.
    pub(crate) fn has_statements(&self) -> bool {
        self.statements.iter().any(|statement| matches!(statement, Statement::Run(_)))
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
    /// What it is for, if the compiler wrote it and other modules may name it.
    pub(crate) role: Option<Role>,
    /// An error arose in it.
    pub(crate) is_faulty: bool,
    /// It belongs to a reading that has ended, and only its number is left.
    pub(crate) is_vacant: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    modules: Slab<Module>,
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
    global_ids: IndexSet<(Name, Name, Ty), FxBuildHasher>,
    /// So does an effect, so that a handler from before the reload still matches it.
    effect_ids: FxHashMap<(Name, Name, Vec<Ty>), EffectId>,
    pub editions: Editions,
    /// Which arguments of a type are free when it stands for a higher-kinded variable.
    pub holes: FxHashMap<TypeId, Vec<bool>>,
    /// One for each copy of the module of its classes.
    pub existentials: FxHashMap<TypeId, Vec<Arc<Existential>>>,
    /// Numbers effects, instances, readings of modules and generated symbols. None is ever used twice.
    counter: u32,
    pub(crate) database: Database,
    pub(crate) shared_units: SharedUnits,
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

    pub(crate) fn remove_module(&mut self, module: ModuleId) {
        self.modules.remove(module.0 as usize);
    }

    pub(crate) fn module_ids(&self) -> impl Iterator<Item = ModuleId> {
        self.modules.iter().map(|(id, _)| ModuleId(id as u32))
    }

    /// `None` if it has been dropped.
    pub(crate) fn module_mut(&mut self, module: ModuleId) -> Option<&mut Module> {
        self.modules.get_mut(module.0 as usize)
    }

    /// A module, for a purpose that no result rests on. This is not recorded as a read.
    pub fn peek_module(&self, module: ModuleId) -> &Module {
        &self.modules[module.0 as usize]
    }

    /// The same for a definition.
    pub fn peek(&self, def: DefId) -> &Def {
        &self.defs[def.0 as usize]
    }

    pub(crate) fn insert_def(&mut self, def: Def) -> DefId {
        DefId(self.defs.insert(def) as u32)
    }

    pub(crate) fn remove_def(&mut self, def: DefId) {
        self.defs.remove(def.0 as usize);
    }

    pub(crate) fn global_id(&mut self, module: ModuleId, name: Name, ty: Ty) -> GlobalId {
        let key = (self[module].identity, name, ty);
        GlobalId(self.global_ids.insert_full(key).0 as u32)
    }

    /// The identity of the module that a global belongs to.
    pub(crate) fn home_of_global(&self, id: GlobalId) -> Name {
        self.global_ids[id.0 as usize].0
    }

    /// `types` are those of all that passes between the effect's performer and its handler.
    pub(crate) fn effect_id(&mut self, module: ModuleId, name: Name, types: &[Ty]) -> EffectId {
        let (key, next) = ((self[module].identity, name, types.to_vec()), self.next_number());
        *self.effect_ids.entry(key).or_insert(EffectId(next))
    }

    pub(crate) fn add_data(&mut self, id: TypeId, def: DefId) {
        let is_published = self.peek_module(self.peek(def).module).record.is_published;
        let copies = self.data.entry(id).or_default();
        copies.insert(if is_published { 0 } else { copies.len() }, def);
    }

    pub(crate) fn remove_data(&mut self, id: TypeId, def: DefId) {
        self.data.entry(id).or_default().retain(|&copy| copy != def);
    }

    /// The definition of a type: the reader's own copy, or else the one that scripts share.
    pub(crate) fn data_def(&self, id: TypeId) -> Option<DefId> {
        let copies = self.data.get(&id)?;
        let is_own = |def: &&DefId| self.peek(**def).module == self.reader();
        copies.iter().skip(1).find(is_own).or(copies.first()).copied()
    }

    /// Makes a module's code part of the reader's, which is then made again whenever that is.
    pub fn extend(&mut self, module: ModuleId, base: ModuleId) {
        self.note(base, Fact::Whole);
        self[module].base = Some(base);
    }

    /// The module, and then its bases.
    pub fn lineage(&self, module: ModuleId) -> Vec<ModuleId> {
        std::iter::successors(Some(module), |&module| self.peek_module(module).base).collect()
    }

    /// The module and all that it imports or extends, at any remove. Each comes after its imports.
    pub fn closure(&self, root: ModuleId) -> Vec<ModuleId> {
        self.closure_of_all([root])
    }

    pub(crate) fn closure_of_all(
        &self,
        roots: impl IntoIterator<Item = ModuleId>,
    ) -> Vec<ModuleId> {
        let (mut order, mut seen) = (vec![], FxHashSet::default());
        let mut roots = Vec::from_iter(roots);
        // A base may import its subclass, so it waits for the imports that are under way.
        while let Some(root) = roots.pop() {
            let mut work = vec![(root, false)];
            while let Some((id, finished)) = work.pop() {
                if finished {
                    order.push(id);
                } else if seen.insert(id) {
                    let module = self.peek_module(id);
                    work.push((id, true));
                    work.extend(module.imports.iter().map(|&next| (next, false)));
                    roots.extend(module.base);
                }
            }
        }
        order
    }
}

impl Index<ModuleId> for World {
    type Output = Module;

    #[inline]
    fn index(&self, id: ModuleId) -> &Module {
        self.note(id, Fact::Outline);
        self.peek_module(id)
    }
}

impl IndexMut<ModuleId> for World {
    #[inline]
    fn index_mut(&mut self, id: ModuleId) -> &mut Module {
        &mut self.modules[id.0 as usize]
    }
}

impl Index<DefId> for World {
    type Output = Def;

    #[inline]
    fn index(&self, id: DefId) -> &Def {
        let def = self.peek(id);
        self.note(def.module, Fact::Def(id));
        def
    }
}

impl IndexMut<DefId> for World {
    #[inline]
    fn index_mut(&mut self, id: DefId) -> &mut Def {
        &mut self.defs[id.0 as usize]
    }
}
