//! Data at the limits and past them, on a stack smaller than any of the engine's.

use turmeric_data::limits::{DEPTH, JSON_DEPTH, VALUES};
use turmeric_data::{Flaw, Mode, Node, Part, Portable, Schema, Tape, Type, json};

const STACK_BYTES: usize = 512 << 10;

/// Reads text as a type that holds only itself, and writes it again.
fn rewritten(node: Node, text: &str) -> Result<String, Flaw> {
    let schema = Schema { types: vec![Type { name: "Nest".into(), node }] }.intern();
    let work = || {
        let tape = Tape::decode(schema, json::parse(text)?, Mode::Portable)?;
        json::print(&tape.encode(&mut Portable)?)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn lists(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn the_deepest_value_fits_and_the_next_is_refused() {
    let list = || Node::List(Part(0));
    assert_eq!(rewritten(list(), &lists(DEPTH)), Ok(lists(DEPTH)));
    let cause = |depth| rewritten(list(), &lists(depth)).unwrap_err().to_string();
    assert!(cause(DEPTH + 1).ends_with("nests more than 256 deep"));
    assert!(cause(JSON_DEPTH).ends_with("nests more than 256 deep"));
    assert_eq!(cause(1_000_000), "arrays and objects nest more than 768 deep");

    let map = Node::Map { key: Part(0), value: Part(0), keeps_order: true };
    let pairs = "[[{},".repeat(DEPTH - 1) + "{}" + &"]]".repeat(DEPTH - 1);
    assert_eq!(rewritten(map, &pairs), Ok(pairs));
}

#[test]
fn too_many_values_are_refused() {
    let text = format!("[{}[]]", "[],".repeat(VALUES));
    let flaw = rewritten(Node::List(Part(0)), &text).unwrap_err();
    assert_eq!(flaw.to_string(), "there are more than 10000000 values");
}
