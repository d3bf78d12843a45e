//! A platform of a few lines, written against the public interface alone.

use std::any::Any;

use turmeric_compiler::checker::{Checker, Res};
use turmeric_compiler::platform::{Plain, Platform};
use turmeric_compiler::resolve::PlatformValue;
use turmeric_compiler::{Compiler, Options, Sources};
use turmeric_ir::Expr;
use turmeric_syntax::{Form, Name, Span};

/// `(defpin name)` declares a pin, which is an `int` if the board has it and a `bool` if not.
#[derive(Debug)]
struct Board;

#[derive(Default)]
struct Pins(Vec<Name>);

struct PinQuestion {
    name: Name,
    number: Option<i64>,
}

impl Platform for Board {
    fn new_state(&self) -> Box<dyn Any + Send> {
        Box::new(Pins::default())
    }

    fn library(&self) -> &'static [(&'static str, &'static str)] {
        &[("board.tur", "(defn blink [pin : int] : int pin)")]
    }

    fn declare(&self, ck: &mut Checker, form: &Form) -> Res<bool> {
        let Some((_, names)) = form.as_call().filter(|(head, _)| *head == "defpin") else {
            return Ok(false);
        };
        ck.world.platform_state_mut::<Pins>().0.extend(names.iter().filter_map(Form::as_symbol));
        Ok(true)
    }

    fn global_value(&self, ck: &mut Checker, name: Name, span: Span) -> Res<Option<PlatformValue>> {
        let check: PlatformValue = Box::new(move |ck, _| {
            let mut question = PinQuestion { name, number: None };
            ck.caller.ask(&mut question);
            Ok(question.number.map_or(Expr::bool(false, span), |number| Expr::int(number, span)))
        });
        Ok(ck.world.platform_state::<Pins>().0.contains(&name).then_some(check))
    }
}

struct Wiring;

impl Sources for Wiring {
    fn read(&self, _: &str) -> Result<String, String> {
        Err("no such file".into())
    }

    fn answer(&self, question: &mut dyn Any) {
        if let Some(PinQuestion { name, number }) = question.downcast_mut() {
            *number = (*name == "led").then_some(13);
        }
    }
}

fn faults(compiler: &mut Compiler, text: &str) -> Vec<String> {
    compiler.check(&Wiring, "main.tur", text).into_iter().map(|fault| fault.message).collect()
}

#[test]
fn a_platform_adds_forms_names_and_library_functions() {
    let compiler = &mut Compiler::new(Options { platform: &Board, debug: false });
    assert_eq!(faults(compiler, "(blink led)"), ["unknown name `led`"]);
    assert_eq!(faults(compiler, "(defpin led bell) (blink led)"), [""; 0]);
    // The pins are remembered, and the sources say that this one is not wired.
    assert_eq!(faults(compiler, "(blink bell)"), ["expected `int`, found `bool`"]);
}

#[test]
fn the_plain_platform_adds_nothing() {
    let compiler = &mut Compiler::new(Options { platform: &Plain, debug: false });
    assert_eq!(faults(compiler, "(blink 1)"), ["unknown name `blink`"]);
    assert_eq!(faults(compiler, "(Vector2 1 2)"), ["unknown name `Vector2`"]);
}
