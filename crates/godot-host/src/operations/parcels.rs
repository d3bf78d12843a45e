//! The operations that wrap and unwrap Turmeric's values, and the choice of who gets a parcel.

use godot::builtin::{AnyArray, AnyDictionary};
use godot::prelude::*;
use turmeric_engine_api::{Action, EngineType, HostOp, Recognition, VariantType, Wrapping};
use turmeric_godot_ffi::callable;
use turmeric_godot_ffi::containers::ask;
use turmeric_godot_ffi::object::Live;
use turmeric_godot_ffi::variant::{self, Held};

use super::arguments::Arguments;
use super::operation::Operation;
use crate::crossing::{Origin, parcel, remembered};
use crate::fault::Fault;
use crate::instances::{self, Instance};
use crate::values::{self, Owned, Shape, Value};
use crate::{context, data, plain};

pub fn wrap(op: &'static HostOp, wrapping: Wrapping) -> Operation {
    let is_closed = op.result == EngineType::Parcel || wrapping == Wrapping::Reference;
    Operation::new(op, move |arguments, output| {
        let origin = arguments.get(0).to_origin().wrapped(arguments.get(1).reference(), wrapping);
        output.put(Held::new(if is_closed { origin.into_parcel() } else { origin.into_data() }))
    })
}

pub fn unwrap(op: &'static HostOp, recognition: Recognition) -> Operation {
    Operation::new(op, move |arguments, output| {
        let value = arguments.get(0).held();
        let is_recognised = |origin: &Origin| match recognition {
            _ if origin.wrapping == Wrapping::Shared => true,
            Recognition::Shared => false,
            Recognition::Unchanged => origin.matches(&value),
            Recognition::Any => true,
        };
        let lent =
            || (recognition == Recognition::Shared).then(|| instances::lent_value(&value))?;
        let origin = parcel::content(&value)
            .or_else(|| remembered::origin(&value).filter(is_recognised).or_else(lent));
        output.put_any(origin);
        Ok(())
    })
}

/// A conversion that, unlike any other, may not share its operand's box.
pub fn open(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| output.put(arguments.get(0).held()))
}

/// Whom an operation hands its arguments to.
enum Route {
    /// The method of this name, of the first argument.
    Method(StringName),
    Property(StringName),
    /// Whichever of the two it has.
    Member(StringName),
    /// The method or the signal that the second argument names, of the first.
    NamedMethod,
    NamedSignal,
    /// The `_init` of a Turmeric script.
    Constructor,
}

impl Route {
    fn of(op: &HostOp) -> Option<Self> {
        Some(match op.action {
            Action::VarargMethod { name, .. } if name == "emit_signal" => Self::NamedSignal,
            Action::VarargMethod { .. } => Self::NamedMethod,
            Action::Call { name, .. }
            | Action::BuiltinMethod {
                owner: VariantType::Callable | VariantType::Signal,
                name,
                ..
            } => Self::Method(name.as_str().into()),
            Action::Get { name, .. } | Action::Set { name, .. } => {
                Self::Property(name.as_str().into())
            }
            Action::GetOrCall { name, .. } => Self::Member(name.as_str().into()),
            Action::New => Self::Constructor,
            _ => return None,
        })
    }

    /// Whether every receiver is a Turmeric function, which opens the parcels that it cannot take.
    fn is_direct(&self, arguments: Arguments) -> bool {
        let named = || arguments.get(1).held().try_to_relaxed::<StringName>().ok();
        let object = || arguments.get(0).object().ok();
        match self {
            Self::Constructor => true,
            Self::NamedMethod => {
                object().is_some_and(|it| named().is_some_and(|name| runs(it, &name)))
            }
            Self::NamedSignal => {
                if object().is_none() {
                    return false;
                }
                let (target, signal) = (arguments.get(0), arguments.get(1));
                let hears = |signal: &Variant| {
                    are_ours(&ask(&target.held(), "get_signal_connection_list", &[signal]))
                };
                hears(&signal.held())
                    && instances::written_signal_name(target, signal).is_none_or(|it| hears(&it))
            }
            Self::Property(name) => object().is_some_and(|it| instances::has_property(it, name)),
            Self::Member(name) if object().is_some_and(|it| instances::has_property(it, name)) => {
                true
            }
            Self::Method(name) | Self::Member(name) => {
                let target = arguments.get(0).held();
                match variant::type_of(&target) {
                    VariantType::Callable => {
                        (*name == "call" || *name == "call_deferred") && is_ours(&target)
                    }
                    VariantType::Signal => {
                        *name == "emit"
                            && Live::find(variant::signal_owner(&target)).is_some()
                            && are_ours(&ask(&target, "get_connections", &[]))
                    }
                    _ => object().is_some_and(|it| runs(it, name)),
                }
            }
        }
    }
}

fn runs(object: Live, method: &StringName) -> bool {
    Instance::with(object, |_| ()).is_some() && object.has_script_method(method)
}

fn is_ours(callable: &Variant) -> bool {
    match variant::as_method(callable) {
        Some((id, method)) => Live::find(id).is_some_and(|object| runs(object, method)),
        None => callable::is_ours(callable),
    }
}

fn are_ours(connections: &Variant) -> bool {
    let callable = |entry: Variant| entry.try_to::<AnyDictionary>().ok()?.get("callable");
    connections.try_to::<AnyArray>().is_ok_and(|list| {
        list.iter_shared().all(|entry| callable(entry).is_some_and(|it| is_ours(&it)))
    })
}

/// The methods that turn a Variant into bytes, and write an object as its id without asking it.
const ENCODERS: [&str; 6] = ["store_var", "put_var", "var_to_bytes", "encode_var", "rpc", "rpc_id"];

/// An operation with what it must do about Turmeric's values among its arguments and its result.
pub fn escorted(op: &'static HostOp, operation: Operation) -> Operation {
    let has_parcels = op.params.iter().chain([&op.result]).any(|&ty| ty == EngineType::Parcel);
    let operation = checking_encoded(op, operation);
    if let Some(route) = Route::of(op).filter(|_| has_parcels) {
        return operation.within(move |arguments, run| {
            let is_parcel = |value: Value| {
                value.shape.ty == EngineType::Parcel
                    && value.boxed().is_some_and(|it| parcel::may_be_one(it.variant()))
            };
            if op.result != EngineType::Parcel && !arguments.iter().any(is_parcel) {
                return Ok(run(&[]));
            }
            if route.is_direct(arguments) {
                return Ok(context::taking_parcels(|| run(&[])));
            }
            let open = |index: usize| {
                let data = parcel::opened(
                    &Some(arguments.get(index)).filter(|&it| is_parcel(it))?.held(),
                )?;
                Some((index, Owned::convert(Shape::of(EngineType::Variant), &data).ok()?))
            };
            Ok(run(&(0..arguments.len()).filter_map(open).collect::<Vec<_>>()))
        });
    }
    operation
}

/// An operation that fails rather than encode a value which has no data.
fn checking_encoded(op: &'static HostOp, operation: Operation) -> Operation {
    match op.action {
        Action::Method { name, .. }
        | Action::VarargMethod { name, .. }
        | Action::BuiltinMethod { name, .. }
        | Action::Utility { name, .. }
        | Action::Call { name, .. }
            if ENCODERS.contains(&name.as_str()) =>
        {
            // Whether a remote call carries objects is a setting of the network's.
            let is_remote = name.starts_with("rpc");
            operation.within(move |arguments, run| {
                let last = arguments.iter().last().map(Value::held);
                let keeps_objects = is_remote || last.is_some_and(|it| *it == true.to_variant());
                let flaw = |value: &Variant| {
                    parcel::unwritable(value)
                        .or_else(|| (!keeps_objects).then(|| loses_object(value))?)
                };
                let mut boxes = arguments.iter().filter_map(|value| value.boxed());
                match boxes.find_map(|boxed| flaw(boxed.variant())) {
                    Some(cause) => Err(Fault::new(cause)),
                    None => Ok(run(&[])),
                }
            })
        }
        _ => operation,
    }
}

/// Why a Variant cannot be made bytes without its objects, if it has the data of a value that holds one.
fn loses_object(value: &Variant) -> Option<String> {
    let object = |part: &Variant| Live::in_variant(part).map(|_| values::describe(part));
    let within_value =
        |part: &Variant| remembered::origin(part).and_then(|_| plain::find_within(part, object));
    let found = data::may_hold_objects().then(|| plain::find_within(value, within_value))??;
    Some(format!(
        "a Turmeric value in this holds {found}, which would be written as its id; \
         write `(to-data ...)` around that value"
    ))
}
