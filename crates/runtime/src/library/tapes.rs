//! What compiled code puts a value's leaves on, and takes them from. See `std/data.tur`.

use parking_lot::Mutex;
use turmeric_data::{Data, Flaw, Mode, Portable, Schema, Tape, json};

use crate::{Boxed, Natives, Str, Symbol, to_index};

/// A tape as scripts hold it.
pub type SharedTape = Boxed<Mutex<Tape>>;

fn schema(number: i64) -> Result<&'static Schema, Flaw> {
    Schema::by_number(number as u32).ok_or_else(|| Flaw::new("there is no such schema"))
}

pub(super) fn register(natives: &mut Natives) {
    register_writing(natives);
    register_reading(natives);
}

fn register_writing(natives: &mut Natives) {
    natives.add("tape-new", |number: i64, mode: i64| {
        let tape = schema(number).map(|schema| Tape::new(schema, Mode::ALL[to_index(mode)]));
        tape.map(|tape| Boxed::new(Mutex::new(tape)))
    });
    natives.add("tape-open!", |tape: &SharedTape, item: i64, depth: i64| {
        tape.lock().open(item, to_index(depth))
    });
    natives.add("tape-take-notes!", |tape: &SharedTape| tape.lock().takes_notes = true);
    natives.add("tape-takes-notes?", |tape: &SharedTape| tape.lock().takes_notes);
    natives.add("tape-put-nil!", |tape: &SharedTape| tape.lock().put(Data::Null));
    natives.add("tape-put-bool!", |tape: &SharedTape, it: bool| tape.lock().put(Data::Bool(it)));
    natives.add("tape-put-int!", |tape: &SharedTape, it: i64| tape.lock().put(Data::Int(it)));
    natives.add("tape-put-float!", |tape: &SharedTape, it: f64| tape.lock().put(Data::Float(it)));
    natives.add("tape-put-text!", |tape: &SharedTape, text: &str| {
        tape.lock().put(Data::text(text.to_owned()))
    });
    natives.add("tape-put-symbol!", |tape: &SharedTape, symbol: Symbol| {
        tape.lock().put(Data::text(symbol.name().to_owned()))
    });
    natives.add("tape-refuse!", |tape: &SharedTape, cause: &str| {
        Err::<(), _>(tape.lock().place_next(Flaw::new(cause)))
    });
    natives.add("tape->json", |tape: &SharedTape| {
        tape.lock().encode(&mut Portable).and_then(|data| json::print(&data))
    });
}

fn register_reading(natives: &mut Natives) {
    natives.add("json->tape", |text: &str, number: i64| {
        let tape =
            json::parse(text).and_then(|it| Tape::decode(schema(number)?, it, Mode::Portable));
        tape.map(|tape| Boxed::new(Mutex::new(tape))).map_err(|flaw| with_line(&flaw, text))
    });
    natives.add("tape-skip!", |tape: &SharedTape| {
        tape.lock().take();
    });
    natives
        .add("tape-take-bool!", |tape: &SharedTape| matches!(tape.lock().take(), Data::Bool(true)));
    natives.add("tape-take-int!", |tape: &SharedTape| match tape.lock().take() {
        &Data::Int(number) => Ok(number),
        other => Err(other.is_not("int")),
    });
    natives.add("tape-take-float!", |tape: &SharedTape| tape.lock().take().to_float());
    natives.add("tape-take-text!", |tape: &SharedTape| {
        Str::new(tape.lock().take().as_text().unwrap_or_default())
    });
    natives.add("tape-take-absent!", |tape: &SharedTape| tape.lock().take_absent());
    natives.add("tape-position", |tape: &SharedTape| tape.lock().position() as i64);
    natives.add("tape-focus!", |tape: &SharedTape, position: i64| {
        tape.lock().focus_on(to_index(position))
    });
    natives.add("tape-rewind!", |tape: &SharedTape, position: i64| {
        tape.lock().rewind(to_index(position))
    });
    natives.add("tape-checks?", |tape: &SharedTape| tape.lock().mode != Mode::Stored);
    natives.add("tape-failure", |tape: &SharedTape, message: &str, source: &str| {
        with_line(&tape.lock().failure(message), source)
    });
}

/// A flaw in JSON text, with its line if the text has more than one.
fn with_line(flaw: &Flaw, text: &str) -> String {
    if !text.trim_ascii().contains('\n') {
        return flaw.to_string();
    }
    format!("{flaw} (line {})", flaw.line().unwrap_or_else(|| json::line_of(text, &flaw.steps())))
}
