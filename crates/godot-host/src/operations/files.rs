//! The operations that join a `defformat`'s file to the code that makes and stores its value.

use godot::prelude::*;
use turmeric_data::Schema;
use turmeric_engine_api::{FormatSpec, HostOp};
use turmeric_godot_ffi::variant::Held;

use super::data::with_tape;
use super::operation::Operation;
use crate::fault::Fault;
use crate::files::FormatFile;
use crate::values::Value;

fn file_of(value: Value) -> Result<Gd<FormatFile>, Fault> {
    value.held().try_to().map_err(|_| Fault::new("this is not a file of a `defformat`"))
}

pub fn new_file(op: &'static HostOp, spec: &'static FormatSpec, schema: u32) -> Operation {
    Operation::new(op, move |_, output| {
        output.put(Held::new(FormatFile::new(spec, schema).to_variant()))
    })
}

pub fn file_to_tape(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, output| {
        let schema = Schema::by_number(arguments.get(1).integer() as u32);
        let schema = schema.ok_or_else(|| Fault::new("there is no such schema"))?;
        let tape = file_of(arguments.get(0))?.bind().open_tape(schema);
        output.put_opaque(tape.map_err(|failure| Fault::new(failure.to_string()))?);
        Ok(())
    })
}

pub fn tape_to_file(op: &'static HostOp) -> Operation {
    Operation::new(op, |arguments, _| {
        let file = file_of(arguments.get(0))?;
        with_tape(arguments.get(1), |tape| file.bind().store_tape(tape))
    })
}
