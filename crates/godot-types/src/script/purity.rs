//! What gives the same answer in the editor as in the game, and changes nothing outside itself.

use easy_ext::ext;
use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_compiler::checker::Checker;
use turmeric_compiler::database::Fact;
use turmeric_compiler::platform::Timing;
use turmeric_compiler::world::{DefId, DefKind, ModuleId};
use turmeric_engine_api::{Action, Api, EngineType, HostOp, VariantType, api, loads_a_script};
use turmeric_ir::{Expr, ExprKind, GlobalId, Intrinsic, LocalId};

/// How many calls deep an argument is followed. One that goes deeper counts as changed.
const DEEPEST_CALL: usize = 32;

/// When an operation may run, if it helps to compute a definition that is needed early.
pub(crate) fn timing(op: &HostOp) -> Timing {
    match op.action {
        Action::Literal(_) | Action::Collect if !loads_a_script(op.result) => Timing::Inert,
        // Another script's definitions keep their own order when it is loaded.
        Action::Script(_) => Timing::Timeless,
        _ if is_pure(op) => Timing::Timeless,
        _ => Timing::InTurn,
    }
}

/// Objects are left alone, apart from naming a preloaded one: they have state, and run scripts.
pub(crate) fn is_pure(op: &HostOp) -> bool {
    use VariantType::{Callable, Nil, Object, Signal};
    let is_data = |ty: VariantType| !matches!(ty, Nil | Object | Callable | Signal);
    let target = op.params.first().map_or(Nil, EngineType::variant_type);
    let is_random = |name: &str| matches!(name, "shuffle" | "pick_random");
    match &op.action {
        Action::BuiltinMethod { owner, name, .. } => is_data(*owner) && !is_random(name),
        Action::Call { name, .. } | Action::GetOrCall { name, .. } => {
            is_data(target) && !is_random(name)
        }
        Action::Utility { name, .. } => {
            const EFFECTS: [&str; 9] = [
                "print",
                "push_",
                "randf",
                "randi",
                "randomize",
                "seed",
                "rid_",
                "str_to_var",
                "bytes_to_var_with_objects",
            ];
            !name.contains("instance") && !EFFECTS.iter().any(|prefix| name.starts_with(prefix))
        }
        Action::Construct { .. } => is_data(op.result.variant_type()),
        Action::Get { .. } | Action::GetIndex => target != Object,
        Action::Set { .. } | Action::SetIndex | Action::Append => is_data(target),
        Action::Operator(_)
        | Action::GetOr
        | Action::Length
        | Action::Collect
        | Action::Elements
        | Action::Convert
        | Action::Is(_)
        | Action::Truth
        | Action::Literal(_)
        | Action::Wrap(_)
        | Action::Unwrap(_)
        | Action::PutLeaf
        | Action::TakeLeaf
        | Action::EncodeTape
        | Action::DecodeTape
        | Action::NoteShared
        | Action::HasTags
        | Action::Preload(_) => true,
        _ => false,
    }
}

/// Whether an operation may change the container that is its first operand.
fn changes_target(op: &HostOp) -> bool {
    match &op.action {
        Action::BuiltinMethod { owner, name, is_static: false, .. } => {
            Api::of(api::NEWEST).builtin(*owner).method(name).is_none_or(|method| !method.is_const)
        }
        Action::Set { .. } | Action::SetIndex | Action::Append | Action::Call { .. } => true,
        _ => false,
    }
}

/// Where a value came from, of which it may be a part.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Global(GlobalId),
    Parameter(usize),
}

/// Finds the globals and parameters whose contents functions change.
struct Changes<'a, 'c> {
    checker: &'a mut Checker<'c>,
    globals: FxHashSet<GlobalId>,
    /// For each function that has been begun, the positions of the parameters that it changes.
    parameters: FxHashMap<DefId, Vec<usize>>,
    depth: usize,
}

#[ext(ScriptPurityExt)]
pub(crate) impl Checker<'_> {
    /// The initialiser of a global, if that is never assigned, and no code of the current module,
    /// of what that imports or extends, or of the global's own file is seen to change its contents.
    fn unchanging_value(&mut self, id: GlobalId) -> Option<DefId> {
        let def = self.defined_global(id)?;
        let global = self.global(def).filter(|global| !global.mutable)?;
        let home = self.world[def].module;
        if home == ModuleId::LIBRARY || !self.can_change(global.ty, 0) {
            return Some(global.initialiser);
        }
        self.check_closure(home);
        let mut modules = self.world.closure(self.world.reader());
        modules.push(home);
        modules.iter().for_each(|&module| self.world.note(module, Fact::Whole));
        let defs = Vec::from_iter(modules.iter().flat_map(|&it| &self.world[it].defs).copied());
        let (globals, parameters) = Default::default();
        let mut changes = Changes { checker: self, globals, parameters, depth: 0 };
        defs.iter().for_each(|&def| changes.study(def));
        (!changes.globals.contains(&id)).then_some(global.initialiser)
    }
}

impl Changes<'_, '_> {
    fn study(&mut self, def: DefId) {
        if self.parameters.contains_key(&def) {
            return;
        }
        self.parameters.insert(def, vec![]);
        let is_function = self.checker.world[def].kind == DefKind::Function
            && self.checker.world[def].module == ModuleId::LIBRARY;
        let function = match is_function {
            true => self.checker.function_body(def),
            false => self.checker.world[def].body.clone(),
        };
        let Some(function) = function else { return };
        let mut locals =
            function.params.iter().copied().zip((0..).map(Origin::Parameter)).collect();
        self.depth += 1;
        self.origin(def, &function.body, &mut locals);
        self.depth -= 1;
    }

    /// Notes what an expression in `def` changes, and gives the origin of its value.
    fn origin(
        &mut self,
        def: DefId,
        expr: &Expr,
        locals: &mut FxHashMap<LocalId, Origin>,
    ) -> Option<Origin> {
        use Intrinsic::{Relabel, VecGet, VecPop, VecPush, VecSet, VecTruncate};
        let mut operands = vec![];
        expr.for_each_child(|child| operands.push(self.origin(def, child, locals)));
        let first = operands.first().copied().flatten();
        match &expr.kind {
            ExprKind::Global(global) => return Some(Origin::Global(*global)),
            ExprKind::Local(local) => return locals.get(local).copied(),
            ExprKind::Block(_) => return operands.last().copied().flatten(),
            ExprKind::Field { .. } | ExprKind::Intrinsic(Relabel | VecGet, _) => return first,
            ExprKind::Let(local, _) => locals.extend(first.map(|origin| (*local, origin))),
            ExprKind::Assign(target, _) if self.is_inside_heap_struct(target) => {
                self.change(def, first)
            }
            ExprKind::Intrinsic(VecSet | VecPush | VecPop | VecTruncate, _) => {
                self.change(def, first)
            }
            ExprKind::Host(number, _) => match HostOp::by_number(*number)? {
                op if changes_target(op) => self.change(def, first),
                op if matches!(op.action, Action::GetIndex | Action::Get { .. }) => {
                    return first.filter(|_| !op.result.variant_type().is_flat());
                }
                _ => {}
            },
            ExprKind::Call(callee, _) if operands.iter().any(Option::is_some) => {
                let called = DefId::from(callee.id);
                // A class's method has no one body, so its name has to tell.
                let is_marked = self.checker.world[called].name.ends_with('!');
                if is_marked || self.depth > DEEPEST_CALL {
                    self.change(def, first);
                } else {
                    self.study(called);
                    for position in self.parameters[&called].clone() {
                        self.change(def, operands.get(position).copied().flatten());
                    }
                }
            }
            _ => {}
        }
        None
    }

    /// Whether assigning to a place changes more than a variable's own copy of a struct.
    fn is_inside_heap_struct(&self, place: &Expr) -> bool {
        let ExprKind::Field { base, .. } = &place.kind else { return false };
        let types = &self.checker.types;
        let repr = types.as_named(base.ty).map(|(id, _)| &types.def(id).repr);
        matches!(repr, Some(turmeric_ir::Repr::Heap(_))) || self.is_inside_heap_struct(base)
    }

    fn change(&mut self, def: DefId, origin: Option<Origin>) {
        match origin {
            Some(Origin::Global(global)) => drop(self.globals.insert(global)),
            Some(Origin::Parameter(position)) => {
                let changed = self.parameters.entry(def).or_default();
                changed.extend((!changed.contains(&position)).then_some(position));
            }
            None => {}
        }
    }
}
