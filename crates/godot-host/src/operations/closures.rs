//! Closures as Callables: which are equal, and whose life each depends on.
//!
//! Both are read from the closure itself, since it may have come through any number of functions
//! and fields on its way to the engine.

use std::sync::Arc;

use godot::prelude::*;
use rustc_hash::FxHashSet;
use turmeric_bytecode::{BinaryOp, Callee as Target, Instruction, Kind, Role};
use turmeric_engine_api::{Action, EngineType, HostOp, Name, VariantType};
use turmeric_godot_ffi::call::CallError;
use turmeric_godot_ffi::callable::Facts;
use turmeric_godot_ffi::object::{self, Live};
use turmeric_godot_ffi::variant::{self, Held};
use turmeric_runtime::backend::Code;
use turmeric_runtime::{Closure, Record, Ref};

use super::callables::{self, Body};
use super::operation::Operation;
use crate::calling::{Callee, Signature};
use crate::console;
use crate::fault::Fault;
use crate::heap::{self, Boxed, State};
use crate::instances::NamedFunction;

/// The most captured values that are looked through for an instance.
const MAX_SEARCHED: usize = 256;

struct ClosureBody {
    closure: Closure,
    signature: Arc<Signature>,
    named: Option<NamedFunction>,
    /// The parameters that are `int`s only by inference.
    guessed_ints: Vec<usize>,
}

impl ClosureBody {
    /// Whether the closure would give another result than GDScript's for these arguments, which has
    /// then been reported. A whole float does no harm unless there is a division.
    fn refuses(&self, arguments: &[&Variant]) -> bool {
        let divides = |code: &Code| {
            let function = code.bytecode();
            function.code.iter().any(|it| matches!(it, Instruction::Binary { op: BinaryOp::Div, dst, .. } if function.registers[dst.index()] == Kind::Int))
        };
        self.guessed_ints.iter().any(|&index| {
            if !variant::has_type(arguments[index], VariantType::Float) {
                return false;
            }
            let number = f64::from_bits(variant::word(arguments[index]));
            let code = without_adapters(&self.closure).code();
            let is_cut = number.fract() != 0.0 || divides(code);
            if is_cut && let Some(place) = code.definition() {
                let message = format!(
                    "this function takes argument {} as an `int`, but was given {number:?}; write its type",
                    index + 1
                );
                console::report_at(&message, &place.function, &place.file, place.line);
            }
            is_cut
        })
    }
}

impl Body for ClosureBody {
    #[inline]
    fn call(
        &self,
        instance: Option<&State>,
        arguments: &[&Variant],
        result: &mut Variant,
    ) -> Result<(), CallError> {
        if let Some(named) = &self.named
            && let Some(given) =
                named.call_newer(without_adapters(&self.closure).code(), instance, arguments)
        {
            return given.map(|given| variant::assign(result, given));
        }
        self.signature.check_count(arguments.len())?;
        if self.refuses(arguments) {
            return Ok(());
        }
        self.signature.call_into(Callee::Closure(&self.closure), instance, arguments, result)
    }
}

pub fn to_callable(
    op: &'static HostOp,
    params: &'static [EngineType],
    result: EngineType,
) -> Operation {
    let signature = Arc::new(Signature::of_closure(params, result));
    Operation::new(op, move |arguments, output| {
        let null = || Fault::new("null function: it was used before being given a value");
        let closure = arguments.get(0).reference().downcast::<Closure>().ok_or_else(null)?;
        let (inner, current) = (without_adapters(closure), arguments.get(1).state());
        if let Some(callable) = engines_own(inner) {
            return output.put(Held::new(callable));
        }
        let address = |name: &str| Name::from(name).as_ptr().addr() as u64;
        let role = &inner.code().bytecode().role;
        let named = (*role == Role::Named).then(|| NamedFunction::of(inner.code(), current));
        let (identity, instance) = match (role, &named) {
            // The script's own, or one that uses `self`, is another Callable for each object, as a method is.
            (_, Some(named)) => {
                let instance =
                    if named.is_own { current.cloned() } else { instance_used(inner, current) };
                ([named.identity as u64, instance.as_ref().map_or(0, |it| it.slot().0)], instance)
            }
            (Role::Method(name), _) => {
                ([address(name), receiver(inner)], instance_used(inner, None))
            }
            _ => ([inner.as_ref().slot().0, 0], instance_used(inner, current)),
        };
        let inferred = inner.code().bytecode().inferred.iter().copied();
        let guessed_ints =
            inferred.filter(|&at| params.get(at) == Some(&EngineType::INT)).collect();
        let body = ClosureBody {
            closure: closure.clone(),
            signature: signature.clone(),
            named,
            guessed_ints,
        };
        let facts = Facts { identity: Some(identity), argument_count: Some(signature.len()) };
        output.put(Held::new(callables::make(body, facts, instance)))
    })
}

fn without_adapters(mut closure: &Closure) -> &Closure {
    while closure.code().bytecode().role == Role::Adapter
        && let Some(inner) = closure.captured().find_map(Ref::downcast)
    {
        closure = inner;
    }
    closure
}

/// The Callable that a closure was made from, or that of the method which it stands for.
fn engines_own(closure: &Closure) -> Option<Variant> {
    match &closure.code().bytecode().role {
        Role::Adapter => {
            let boxed =
                closure.captured().find_map(Ref::downcast::<turmeric_runtime::Boxed<Boxed>>);
            Some(boxed?.variant().clone())
        }
        Role::Method(name) => {
            let (id, name) = (receiver(closure), StringName::from(&**name));
            // The closure may be all that keeps another counted object alive, as a method would not.
            let is_held = object::is_counted(id) && closure.captured_bits().next().is_some();
            let object = Live::find(id).filter(|it| !is_held && it.has_script_method(&name))?;
            variant::construct(VariantType::Callable, &[&object.to_variant(), &name.to_variant()])
                .ok()
        }
        Role::Named | Role::Lambda => None,
    }
}

/// The id of the object whose method a closure stands for. It captures the object or its instance.
fn receiver(closure: &Closure) -> u64 {
    match closure.captured().find_map(Ref::downcast::<State>) {
        Some(state) => heap::owner_of(state).map_or(0, Live::id),
        None => closure.captured_bits().next().map_or(0, |id| id.0),
    }
}

/// The instance that a closure uses as `self`: the nearest that it captures, or else the current one
/// if it may ask for that.
fn instance_used(closure: &Closure, current: Option<&State>) -> Option<State> {
    let (mut values, mut next, mut asks) = (vec![closure.as_ref().clone()], 0, false);
    while let Some(value) = values.get(next).filter(|_| next < MAX_SEARCHED).cloned() {
        next += 1;
        if let Some(state) = value.downcast::<State>() {
            return Some(state.clone());
        } else if let Some(closure) = value.downcast::<Closure>() {
            let holds_function = closure.captured().any(|it| it.downcast::<Closure>().is_some());
            let reach = *closure.code().host_note.get_or_init(|| reach(closure.code()));
            asks |= reach == ASKS || reach == MAY_CALL_ASKER && !holds_function;
            values.extend(closure.captured().cloned());
        } else if let Some(record) = value.downcast::<Record>() {
            values.extend((0..).map_while(|index| record.reference(index)));
        }
    }
    current.filter(|_| asks).cloned()
}

const NEVER_ASKS: u8 = 0;
/// It calls closures, in a unit where some function asks.
const MAY_CALL_ASKER: u8 = 1;
const ASKS: u8 = 2;

/// Whether code reaches a plain function's use of `self`, which checks the current instance's class.
fn reach(code: &Code) -> u8 {
    let unit = code.linked().unit();
    let asks = |function: &turmeric_bytecode::Function| {
        let mut ops = function.code.iter().filter_map(|instruction| match *instruction {
            Instruction::Call { callee: Target::Host(host), .. }
            | Instruction::Lookup { host, .. } => {
                HostOp::by_number(unit.host_calls[host.index()].operation)
            }
            _ => None,
        });
        let is_current = ops.clone().any(|op| op.action == Action::CurrentInstance);
        ops.any(|op| match op.action {
            Action::InstanceOf(_) => op.params == [EngineType::Instance],
            Action::Await | Action::Callable { .. } => false,
            // A file of bare functions has no class to check.
            _ => is_current && op.params.contains(&EngineType::Instance),
        })
    };
    if !unit.functions.iter().any(asks) {
        return NEVER_ASKS;
    }
    let (mut seen, mut pending) = (FxHashSet::from_iter([code.id()]), vec![code.id()]);
    let mut found = NEVER_ASKS;
    while let Some(function) = pending.pop() {
        if asks(&unit[function]) {
            return ASKS;
        }
        for instruction in &unit[function].code {
            let target = match *instruction {
                Instruction::Call { callee, .. } | Instruction::TailCall { callee, .. } => callee,
                Instruction::Closure { function, .. } => Target::Function(function),
                _ => continue,
            };
            match target {
                Target::Function(next) if seen.insert(next) => pending.push(next),
                Target::Closure(_) | Target::Extern(_) => found = MAY_CALL_ASKER,
                _ => {}
            }
        }
    }
    found
}
