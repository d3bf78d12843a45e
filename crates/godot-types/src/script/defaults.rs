//! Code for the defaults that only running an initialiser can tell, such as `(deg-to-rad 45)`.
//!
//! The editor must know them, since a scene stores only what differs from the default, but it may
//! not run the game. So the initialisers are compiled a second time, from trees in which every
//! effect has become a refusal and every loop and call counts a step. Purity is thus judged by the
//! path that is taken: a function that prints only for bad arguments is pure for good ones.

use std::sync::Arc;

use easy_ext::ext;
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_compiler::check::body::{after, discard};
use turmeric_compiler::checker::Checker;
use turmeric_compiler::declare::state::turns::is_pure_native;
use turmeric_compiler::world::DefId;
use turmeric_engine_api::{Action, DefaultsCode, FieldCode, HostOp, Probe, ScriptClass};
use turmeric_ir::{Callee, Definitions, Expr, ExprKind, Function, GlobalId, Intrinsic, Ty, Types};
use turmeric_syntax::{SourceMap, Span};

use super::Class;
use super::accessors::CheckedField;
use super::purity::is_pure;
use crate::host::zero_bits;
use crate::prelude::*;

/// By the slot of each export, the functions that become its [`FieldCode::readers`].
type Readers = FxHashMap<u32, Vec<(Option<u32>, DefId)>>;

#[ext(ScriptDefaultsExt)]
pub(crate) impl Checker<'_> {
    /// Gives the exports whose defaults are not constants the code that works them out.
    fn add_defaults_code(&mut self, class: &Arc<Class>, described: &mut ScriptClass) {
        let fields = self.checked_fields(class);
        let is_wanted = |checked: &&Arc<CheckedField>| {
            checked.is_saved && (checked.default.is_none() || !checked.member_defaults.is_empty())
        };
        let (variant, mut readers) = (self.variant_type(), Readers::default());
        for checked in fields.iter().filter(is_wanted) {
            let field = &checked.field;
            let whole = self.field_function(field, None, |ck, mut args| {
                Ok(ck.stored_form(field.storage(args.remove(0), field.written().1), variant))
            });
            self.for_this_compilation(whole);
            let members = (0..).map(Some).zip(checked.member_defaults.iter().copied());
            readers.insert(field.slot, members.chain([(None, whole)]).collect());
        }
        if readers.is_empty() {
            return;
        }
        let Some((code, steps)) = self.generate_defaults(class, &fields, &readers) else { return };
        let code = Arc::new(DefaultsCode {
            unit: code,
            field_slots: described.field_slots.clone(),
            fields: steps,
            results: Default::default(),
        });
        for property in &mut described.properties {
            property.defaults_code = readers.contains_key(&property.slot).then(|| code.clone());
        }
    }

    /// Compiles the fields that have readers, and those that their initialisers use.
    fn generate_defaults(
        &mut self,
        class: &Arc<Class>,
        fields: &[Arc<CheckedField>],
        readers: &Readers,
    ) -> Option<(turmeric_bytecode::Unit, Vec<FieldCode>)> {
        let mut pure = PureDefinitions {
            constants: FxHashMap::default(),
            methods: self.methods_by_slot(class),
            checker: self,
            rewritten: FxHashMap::default(),
            used: readers.keys().copied().collect(),
        };
        loop {
            let used = |pure: &PureDefinitions| -> Vec<&CheckedField> {
                fields
                    .iter()
                    .map(Arc::as_ref)
                    .filter(|checked| pure.used.contains(&checked.field.slot))
                    .collect()
            };
            let chosen = used(&pure);
            let readers_of = |it: &CheckedField| readers.get(&it.field.slot).into_iter().flatten();
            let functions = |it: &&CheckedField| {
                it.initialiser.into_iter().chain(readers_of(it).map(|it| it.1))
            };
            let roots: Vec<_> = chosen.iter().flat_map(functions).map(plain).collect();
            // Any fault is one that the script's own unit has too, and reports.
            let code = turmeric_codegen::generate(&mut pure, &roots, Default::default()).ok()?;
            if used(&pure).len() == chosen.len() {
                let mut ids = code.roots.into_iter();
                let step = |checked: &CheckedField| FieldCode {
                    slot: checked.field.slot,
                    initialiser: checked.initialiser.and_then(|_| ids.next()),
                    readers: readers_of(checked).map(|it| it.0).zip(&mut ids).collect(),
                };
                return Some((code.unit, chosen.into_iter().map(step).collect()));
            }
        }
    }

    /// The method that a call of each slot reaches on an object of this very class, unless it
    /// is a task.
    fn methods_by_slot(&mut self, class: &Arc<Class>) -> FxHashMap<u32, DefId> {
        let mut methods = FxHashMap::default();
        for level in class.lineage() {
            for def in self.script(level.module).methods.clone() {
                for (slot, version) in self.slots_of(level, def) {
                    let version = (!self.is_task(def)).then_some(version);
                    methods.entry(slot).or_insert(version);
                    methods.entry(slot + 1).or_insert(version);
                }
            }
        }
        methods.into_iter().filter_map(|(slot, method)| Some((slot, method?))).collect()
    }
}

fn plain(def: DefId) -> Callee {
    Callee { id: def.into(), type_args: vec![] }
}

fn probe(probe: Probe, operand: u32, span: Span) -> Expr {
    let operands = vec![Expr::int(operand.into(), span)];
    Expr::new(ExprKind::Host(probe.number(), operands), Ty::BOOL, span)
}

/// Makes an expression begin with a probe.
fn precede(expr: &mut Expr, first: Probe, operand: u32) {
    let span = expr.span;
    let rest = std::mem::replace(expr, Expr::nil(span));
    *expr = after(vec![probe(first, operand, span)], rest);
}

/// The checker's functions, rewritten to have no effects.
struct PureDefinitions<'a, 'c> {
    checker: &'a mut Checker<'c>,
    /// The initialiser of each global so far, if it may be read.
    constants: FxHashMap<GlobalId, Option<DefId>>,
    methods: FxHashMap<u32, DefId>,
    /// By the address of the original, which is kept so that no other function takes it.
    rewritten: FxHashMap<*const Function, [Arc<Function>; 2]>,
    /// The slots of the fields that the functions so far use.
    used: FxHashSet<u32>,
}

impl Definitions for PureDefinitions<'_, '_> {
    fn host_manner(&self, operation: u32) -> turmeric_ir::Manner {
        self.checker.host_manner(operation)
    }

    fn types(&mut self) -> &mut Types {
        self.checker.types
    }

    fn files(&self) -> &SourceMap {
        &self.checker.world.files
    }

    fn resolve(&mut self, callee: &Callee, call: Span) -> Option<(Arc<Function>, Vec<Ty>)> {
        let (original, type_args) = Definitions::resolve(self.checker, callee, call)?;
        let address = Arc::as_ptr(&original);
        if !self.rewritten.contains_key(&address) {
            let mut function = Function::clone(&original);
            self.rewrite(&mut function.body);
            precede(&mut function.body, Probe::Step, 0);
            self.rewritten.insert(address, [function.into(), original]);
        }
        Some((self.rewritten[&address][0].clone(), type_args))
    }
}

impl PureDefinitions<'_, '_> {
    fn rewrite(&mut self, expr: &mut Expr) {
        let span = expr.span;
        if self.only_prepares(expr) {
            *expr = Expr::nil(span);
        }
        if !self.is_allowed(expr) {
            let ty = if expr.ty == Ty::NEVER { Ty::NIL } else { expr.ty };
            *expr = if ty == Ty::NIL { Expr::nil(span) } else { zero_bits(ty, span) };
            return precede(expr, Probe::Refuse, 0);
        }
        expr.for_each_child_mut(|child| self.rewrite(child));
        match &mut expr.kind {
            ExprKind::Loop { body, .. } | ExprKind::Lambda(_, body) => {
                precede(body, Probe::Step, 0)
            }
            ExprKind::State { instance, slot } => {
                self.used.insert(*slot);
                precede(instance, Probe::Field, *slot);
            }
            ExprKind::CallSlot(slot, args) => {
                expr.kind = ExprKind::Call(plain(self.methods[slot]), std::mem::take(args))
            }
            &mut ExprKind::Global(global) if let Some(initialiser) = self.constants[&global] => {
                let value = ExprKind::Call(plain(initialiser), vec![]);
                let set = Expr::assign(expr.clone(), Expr::new(value, expr.ty, span), span);
                let is_unset = probe(Probe::IsUnset, global.0, span);
                let once = Expr::branch(is_unset, discard(set), Expr::nil(span), Ty::NIL, span);
                *expr = after(vec![once], expr.clone());
            }
            _ => {}
        }
    }

    /// Whether an expression only makes sure that definitions have been set. Here each is set as
    /// it is first read.
    fn only_prepares(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Call(callee, _) => self.checker.stands_in_for(callee.id.into()).is_some(),
            ExprKind::Host(number, _) => HostOp::by_number(*number)
                .is_some_and(|op| matches!(op.action, Action::Script(_)) && expr.ty == Ty::NIL),
            _ => false,
        }
    }

    fn is_allowed(&mut self, expr: &Expr) -> bool {
        match &expr.kind {
            &ExprKind::Global(global) => {
                let find = || self.checker.unchanging_value(global);
                self.constants.entry(global).or_insert_with(find).is_some()
            }
            ExprKind::Assign(target, _) => {
                let mut root = &**target;
                while let ExprKind::Field { base, .. } = &root.kind {
                    root = base;
                }
                !matches!(root.kind, ExprKind::Global(_))
            }
            ExprKind::Host(number, _) => HostOp::by_number(*number).is_some_and(is_pure),
            ExprKind::Native(name, _) => is_pure_native(name),
            ExprKind::Intrinsic(Intrinsic::Spawn | Intrinsic::Await, _) => false,
            // Only the object itself can be reached, since finding any other is refused.
            ExprKind::CallSlot(slot, _) => self.methods.contains_key(slot),
            _ => true,
        }
    }
}
