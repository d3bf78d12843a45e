//! What all the functions of a unit share: specialisations, layouts and tables.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use turmeric_ir::{Callee, Definitions, Function, LocalId, Ty};
use turmeric_syntax::{Diagnostic, Span};
use typed_arena::Arena;

use crate::Options;
use crate::layout::{Layout, Layouts, Records};
use crate::source::{Source, delimit};
use crate::tables::Tables;

/// The most times that the type arguments may grow along one chain of generic calls.
pub const MAX_SPECIALISATION_DEPTH: u32 = 64;
/// The most parts that a function's type arguments may have between them, written out.
pub const MAX_TYPE_SIZE: u32 = if cfg!(target_family = "wasm") { 500 } else { 10_000 };
/// The most expressions in all of a unit's specialisations of generic functions.
pub const MAX_SPECIALISED_EXPRESSIONS: usize = 500_000;
/// What a specialisation counts for besides its expressions.
const SPECIALISATION_OVERHEAD: usize = 10;
/// The instructions and operands that a unit may have besides those that its source earns.
const CODE_ROOM: usize = 2_000_000;

/// A function at concrete type arguments.
pub struct Instance<'a> {
    pub id: usize,
    pub source: Rc<Source<'a>>,
    pub type_args: Vec<Ty>,
    type_size: u32,
    depth: u32,
}

/// Code that becomes a bytecode function if anything that is kept names it.
#[derive(Clone)]
pub struct Routine<'a> {
    pub instance: Rc<Instance<'a>>,
    /// An index into [`Source::bodies`].
    pub body: usize,
    /// Takes a closure before its parameters.
    pub takes_closure: bool,
}

impl Routine<'_> {
    pub fn span(&self) -> Span {
        let source = &self.instance.source;
        if self.body == 0 { source.function.span } else { source.bodies[self.body].expr.span }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RoutineId(u32);

impl RoutineId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Program<'a> {
    pub defs: &'a mut dyn Definitions,
    pub options: Options,
    pub optimises: bool,
    /// Some code handles an effect with a continuation that can be resumed many times, or performs
    /// one that another unit may handle so.
    pub may_resume_twice: bool,
    /// Variables that a closure shares, but that stay in registers while effects may be performed.
    pub exposed: Vec<(Rc<Source<'a>>, LocalId)>,
    pub tables: Tables,
    pub layouts: Layouts,
    pub routines: Vec<Routine<'a>>,
    pub diagnostics: Vec<Diagnostic>,
    /// The checker could not give a function, and has said why.
    pub incomplete: bool,
    /// How many more instructions and operands may be made.
    pub code_room: usize,
    functions: &'a Arena<Arc<Function>>,
    sources: FxHashMap<*const Function, Rc<Source<'a>>>,
    callees: FxHashMap<Callee, Option<Rc<Instance<'a>>>>,
    instances: FxHashMap<(*const Function, Vec<Ty>), Rc<Instance<'a>>>,
    routine_ids: FxHashMap<(usize, usize, bool), RoutineId>,
    substitutions: FxHashMap<(usize, Ty), Ty>,
    escapes: u32,
    specialised_expressions: usize,
}

impl<'a> Program<'a> {
    pub fn new(
        defs: &'a mut dyn Definitions,
        functions: &'a Arena<Arc<Function>>,
        options: Options,
        optimises: bool,
    ) -> Self {
        Self {
            defs,
            options,
            optimises,
            may_resume_twice: options.is_shared,
            exposed: vec![],
            tables: Tables::default(),
            layouts: Layouts::default(),
            routines: vec![],
            diagnostics: vec![],
            incomplete: false,
            code_room: CODE_ROOM,
            functions,
            sources: table(),
            callees: table(),
            instances: table(),
            routine_ids: table(),
            substitutions: FxHashMap::default(),
            escapes: 0,
            specialised_expressions: 0,
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// What a type in a function's tree is in one of its instances.
    pub fn concrete(&mut self, instance: &Instance, ty: Ty) -> Ty {
        if instance.type_args.is_empty() || !self.defs.types().is_open(ty) {
            return ty;
        }
        let substitute = || self.defs.types().substitute(ty, &instance.type_args);
        *self.substitutions.entry((instance.id, ty)).or_insert_with(substitute)
    }

    pub fn layout(&mut self, concrete: Ty) -> Rc<Layout> {
        self.layouts.of(self.defs.types(), concrete)
    }

    pub fn records(&mut self, concrete: Ty) -> Rc<Records> {
        self.layouts.records(self.defs.types(), concrete)
    }

    /// The instance that a call means. `None` follows an error.
    pub fn specialise(
        &mut self,
        callee: &Callee,
        caller: Option<&Instance>,
        call: Span,
    ) -> Option<Rc<Instance<'a>>> {
        let concrete = |&ty: &Ty| caller.map_or(ty, |caller| self.concrete(caller, ty));
        let callee =
            Callee { id: callee.id, type_args: callee.type_args.iter().map(concrete).collect() };
        if let Some(known) = self.callees.get(&callee) {
            return known.clone();
        }
        let instance = self.instantiate(&callee, caller, call);
        self.incomplete |= instance.is_none();
        self.callees.insert(callee, instance.clone());
        instance
    }

    fn instantiate(
        &mut self,
        callee: &Callee,
        caller: Option<&Instance>,
        call: Span,
    ) -> Option<Rc<Instance<'a>>> {
        let (function, type_args) = self.defs.resolve(callee, call)?;
        let key = (Arc::as_ptr(&function), type_args);
        if let Some(instance) = self.instances.get(&key) {
            return Some(instance.clone());
        }
        let types = self.defs.types();
        let type_size = key.1.iter().fold(0u32, |sum, &ty| sum.saturating_add(types.size(ty)));
        let depth = caller
            .filter(|_| type_size > 0)
            .map_or(0, |caller| caller.depth + u32::from(type_size > caller.type_size));
        if depth > MAX_SPECIALISATION_DEPTH || type_size > MAX_TYPE_SIZE {
            self.report(growth_error(&function, call, depth > MAX_SPECIALISATION_DEPTH));
            return None;
        }
        if type_size > 0 {
            self.specialised_expressions += SPECIALISATION_OVERHEAD + function.body.size();
            if self.specialised_expressions > MAX_SPECIALISED_EXPRESSIONS {
                if self.diagnostics.is_empty() {
                    self.report(spread_error(&function, call));
                }
                return None;
            }
        }
        let (id, source) = (self.instances.len(), self.source(function));
        let instance = Rc::new(Instance { id, source, type_args: key.1.clone(), type_size, depth });
        self.instances.insert(key, instance.clone());
        Some(instance)
    }

    fn source(&mut self, function: Arc<Function>) -> Rc<Source<'a>> {
        let analyse = || {
            let types = self.defs.types();
            // The original is kept even if it is rewritten, since its address is its identity.
            let mut kept = self.functions.alloc(function.clone());
            if let Some(rewritten) = delimit(kept, types, &mut self.escapes) {
                kept = self.functions.alloc(Arc::new(rewritten));
            }
            Rc::new(Source::new(kept, types))
        };
        self.sources.entry(Arc::as_ptr(&function)).or_insert_with(analyse).clone()
    }

    pub fn routine(
        &mut self,
        instance: &Rc<Instance<'a>>,
        body: usize,
        takes_closure: bool,
    ) -> RoutineId {
        *self.routine_ids.entry((instance.id, body, takes_closure)).or_insert_with(|| {
            self.routines.push(Routine { instance: instance.clone(), body, takes_closure });
            RoutineId(self.routines.len() as u32 - 1)
        })
    }
}

/// A table with room for the functions that a usual script reaches.
fn table<K, V>() -> FxHashMap<K, V> {
    FxHashMap::with_capacity_and_hasher(64, FxBuildHasher)
}

fn growth_error(function: &Function, call: Span, too_deep: bool) -> Diagnostic {
    let name = function.name;
    let message = if too_deep {
        format!(
            "the types that `{name}` is used at grow more than {MAX_SPECIALISATION_DEPTH} times"
        )
    } else {
        format!("`{name}` is used at types of more than {MAX_TYPE_SIZE} parts")
    };
    Diagnostic::error(call, message).with_help(
        "a generic function is compiled once for each type it is used at, so it cannot keep \
         calling itself at a larger one; pass the value as `any` instead",
    )
}

fn spread_error(function: &Function, call: Span) -> Diagnostic {
    let message = format!(
        "with `{}`, generic functions have been specialised to more than \
         {MAX_SPECIALISED_EXPRESSIONS} expressions",
        function.name
    );
    Diagnostic::error(call, message).with_help(
        "a generic function is compiled once for each type it is used at; look for ones that call \
         each other at ever new types",
    )
}
