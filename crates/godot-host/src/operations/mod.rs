//! What scripts ask of the engine: a function for each [`HostOp`], made when a unit first links it.

mod arguments;
mod callables;
mod closures;
mod containers;
mod copies;
mod data;
mod dynamic;
mod exact;
mod files;
mod hazards;
mod linked;
mod members;
mod objects;
mod operation;
mod parcels;
mod refusals;
mod repertoire;
mod shortcuts;
mod signals;
mod strings;

use turmeric_bytecode::HostCall;
use turmeric_engine_api::{Action, EngineType, HostOp, Operator};
use turmeric_godot_ffi::{classes, known, signatures};
use turmeric_runtime::{Host, Native};

use crate::heap::State;
use crate::instances;
use exact::Target;
use hazards::Hazard;
use linked::LINKED;
use members::Member;
use operation::Operation;

pub use objects::set_autoload;
pub use signals::cancel_abandoned_waits;

/// Godot, as the runtime's host.
pub struct Engine;

impl Host for Engine {
    fn operation(&self, call: &HostCall) -> Result<Native, String> {
        let op = HostOp::by_number(call.operation).ok_or("there is no such operation")?;
        turmeric_godot_ffi::check_layouts();
        let make = || {
            let own = repertoire::before(op, strings::before(op, prepare(op)));
            let operation = shortcuts::before(op, own);
            parcels::escorted(op, operation)
        };
        Ok(LINKED.operations.native(call.operation, make))
    }
}

/// Frees the operations, and with them their names. No script may run afterwards.
pub fn stop() {
    // A task whose object was leaked is dropped later still, with the signal that it awaits.
    turmeric_runtime::stop_defers();
    LINKED.operations.clear();
    LINKED.autoloads.lock().clear();
    signatures::forget();
    classes::forget();
    known::stop();
}

fn prepare(op: &'static HostOp) -> Operation {
    match &op.action {
        // The method that this one calls is checked along with it.
        &Action::Method { class, name, .. } if class == "Object" && name == "callv" => {
            members::call(op, Member::new(name, name))
        }
        // A pointer call drops the errors of a vararg method, as of a wrong `Callable.call`.
        &Action::BuiltinMethod { name, is_static: false, vararg, .. }
            if vararg || name == "callv" || Hazard::named(&name).is_some() =>
        {
            members::call(op, Member::new(name, name))
        }

        &Action::Method { class, name, hash, receiver, counted } => {
            exact::method(op, Target::new(class, name, hash, receiver), counted)
        }
        &Action::VarargMethod { class, name, hash, receiver } => {
            exact::vararg_method(op, Target::new(class, name, hash, receiver))
        }
        &Action::BuiltinMethod { owner, name, hash, is_static, vararg } => {
            exact::builtin_method(op, owner, name, hash, is_static, vararg)
        }
        &Action::Utility { name, hash, vararg } => exact::utility(op, name, hash, vararg),
        &Action::Construct { index } => exact::constructor(op, index),

        Action::Operator(Operator::In) => {
            dynamic::operator(op, Operator::In).unless(containers::has_key)
        }
        &Action::Operator(operator) => {
            exact::operator(op, operator).unwrap_or_else(|| dynamic::operator(op, operator))
        }
        &Action::Call { name, written } => members::call(op, Member::new(name, written)),
        &Action::Get { name, written } => members::get(op, Member::new(name, written)),
        &Action::Set { name, written } => members::set(op, Member::new(name, written)),
        &Action::GetOrCall { name, written, is_path } => {
            members::get_or_call(op, Member::new(name, written), is_path)
        }
        Action::Convert if op.params == [EngineType::Parcel] => parcels::open(op),
        Action::Convert => dynamic::convert(op),
        &Action::Is(ty) => dynamic::is(op, ty),
        Action::Truth => dynamic::truth(op),
        &Action::Literal(text) => dynamic::literal(op, text),

        Action::GetIndex => containers::get_index(op),
        Action::GetOr => containers::get_or(op),
        Action::SetIndex => containers::set_index(op),
        Action::Length => containers::length(op),
        Action::Append => containers::append(op),
        Action::Collect => containers::collect(op),
        Action::Elements => containers::elements(op),

        Action::ObjectFromId => objects::from_id(op),
        &Action::Wrap(wrapping) => parcels::wrap(op, wrapping),
        &Action::Unwrap(recognition) => parcels::unwrap(op, recognition),
        Action::PutLeaf => data::put_leaf(op),
        Action::TakeLeaf => data::take_leaf(op),
        Action::EncodeTape => data::encode_tape(op),
        Action::DecodeTape => data::decode_tape(op),
        Action::NoteShared => data::note_shared(op),
        Action::WatchData => data::watch_data(op),
        Action::WriteBack => data::write_back(op),
        Action::HasTags => data::has_tags(op),
        Action::NewFile { spec, schema } => files::new_file(op, spec, *schema),
        Action::FileToTape => files::file_to_tape(op),
        Action::TapeToFile => files::tape_to_file(op),
        &Action::Singleton(name) => objects::singleton(op, name),
        &Action::Autoload(name) => objects::autoload(op, name),
        &Action::Preload(path) => objects::preload(op, path),
        Action::New => objects::new(op),
        &Action::Script(script) => objects::script(op, script),
        Action::Owner => objects::owner(op),
        &Action::InstanceOf(script) => objects::instance_of(op, script),
        Action::CurrentInstance => objects::current_instance(op),
        Action::Recall => on_field(op, instances::recall),
        Action::EndLoans => on_field(op, instances::end_loans),

        Action::Callable { params, result } => closures::to_callable(op, params, *result),
        Action::TruthOfResult => signals::truth_of_result(op),
        Action::Await => signals::wait(op),
    }
}

/// An operation on the field at a slot of an instance.
fn on_field(op: &'static HostOp, act: fn(&State, u32)) -> Operation {
    Operation::new(op, move |arguments, _| {
        let slot = arguments.get(1).integer() as u32;
        arguments.get(0).state().inspect(|state| act(state, slot));
        Ok(())
    })
}
