//! The operations on tapes, by which a value becomes the engine's plain data and comes back.

use parking_lot::Mutex;
use turmeric_data::{Flaw, Mode, Schema, Tape};
use turmeric_engine_api::{HostOp, VariantType};
use turmeric_godot_ffi::variant::Held;
use turmeric_runtime::{Boxed, SharedTape, to_index};

use super::operation::Operation;
use crate::data::watch::{self, Watch};
use crate::data::{self};
use crate::fault::Fault;
use crate::values::{Output, Value};

/// Runs `work` on the tape that an argument holds.
pub fn with_tape<T>(
    tape: Value,
    work: impl FnOnce(&mut Tape) -> Result<T, Flaw>,
) -> Result<T, Fault> {
    let tape =
        tape.reference().downcast::<SharedTape>().ok_or_else(|| Fault::new("there is no tape"))?;
    work(&mut tape.lock()).map_err(fault)
}

/// For an operation whose result is a tape.
pub fn put_tape(output: Output, tape: Tape) {
    output.put_opaque(Boxed::new(Mutex::new(tape)));
}

fn fault(flaw: Flaw) -> Fault {
    Fault::new(flaw.to_string())
}

pub fn put_leaf(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, _| {
        let (depth, value) = (to_index(arguments.get(1).integer()), arguments.get(2));
        with_tape(arguments.get(0), |tape| {
            let held = if tape.mode.shares() { value.outward() } else { value.held() };
            data::put_leaf(tape, held.into_variant(), value.shape.ty, depth)
        })
    })
}

pub fn take_leaf(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        output.put(Held::new(with_tape(arguments.get(0), |tape| data::take_leaf(tape, op.result))?))
    })
}

pub fn encode_tape(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        output.put(Held::new(with_tape(arguments.get(0), |tape| data::encode(tape))?))
    })
}

pub fn decode_tape(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let schema = Schema::by_number(arguments.get(1).integer() as u32);
        let schema = schema.ok_or_else(|| Fault::new("there is no such schema"))?;
        let (data, mode) = (arguments.get(0).held().into_variant(), arguments.get(2).integer());
        let tape = Tape::decode(schema, data::data_of(data), Mode::ALL[to_index(mode)]);
        put_tape(output, tape.map_err(fault)?);
        Ok(())
    })
}

pub fn note_shared(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, _| {
        with_tape(arguments.get(0), |tape| {
            watch::note(tape, arguments.get(1).to_origin());
            Ok(())
        })
    })
}

pub fn watch_data(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let source = arguments.get(1).held();
        let watch = with_tape(arguments.get(0), |tape| Watch::new(tape, &source))?;
        output.put_opaque(Boxed::new(watch));
        Ok(())
    })
}

pub fn write_back(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, _| {
        let watch = arguments.get(0).reference().downcast::<Boxed<Watch>>();
        let watch = watch.ok_or_else(|| Fault::new("there is no watch"))?;
        with_tape(arguments.get(1), |tape| watch.write_back(tape))
    })
}

pub fn has_tags(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        output.put(Held::word(VariantType::Bool, data::has_tags(&arguments.get(0).held()).into()))
    })
}
