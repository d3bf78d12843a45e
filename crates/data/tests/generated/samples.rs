//! Generated schemas and values, and what must hold of any text that is read as one. The fuzzer
//! uses this file too.

use fastrand::Rng;
use turmeric_data::{
    Case, Data, Field, Flaw, Mode, Node, Part, Payload, Portable, Schema, Tape, Type, json,
};

const LEAVES: [Node; 10] = [
    Node::Nil,
    Node::Bool,
    Node::INT,
    Node::Float,
    Node::Text,
    Node::Int { least: -128, greatest: 127 },
    Node::Int { least: 0, greatest: u64::MAX },
    Node::Float32,
    Node::Symbol,
    Node::Letter,
];

/// How many types with parts a schema has. They come first, and the leaves follow.
const COMPOSITES: u32 = 6;

const TEXTS: [&str; 10] = ["", "a", "b", "Some", "inf", "nan", "7", "$x", "V0", "\"\\\n\0é😀"];

/// A type holds only later types, except inside a list, which may be empty.
pub fn schema(seed: u8) -> &'static Schema {
    let random = &mut Rng::with_seed(seed.into());
    let composites = Vec::from_iter((0..COMPOSITES).map(|position| composite(position, random)));
    let nodes = composites.into_iter().chain(LEAVES);
    let types =
        nodes.enumerate().map(|(position, node)| Type { name: format!("T{position}"), node });
    Schema { types: types.collect() }.intern()
}

fn composite(position: u32, random: &mut Rng) -> Node {
    let end = COMPOSITES + LEAVES.len() as u32;
    let later = |random: &mut Rng| {
        let end = if random.bool() { COMPOSITES + 1 } else { end };
        Part(random.u32(position + 1..end))
    };
    let parts = |least, it: &mut Rng| Vec::from_iter((0..it.u8(least..4)).map(|_| later(it)));
    let fields = |random: &mut Rng| {
        let named = ["a", "b", "two_words"].into_iter().zip(parts(1, random));
        Vec::from_iter(named.map(|(name, part)| Field {
            name: name.into(),
            former_names: vec![format!("old_{name}")],
            has_default: false,
            part,
        }))
    };
    match random.u8(..10) {
        0 => Node::Record(fields(random)),
        1 => Node::Tuple(parts(2, random)),
        2 | 3 => Node::Option(later(random)),
        4 | 5 => Node::Sum(Vec::from_iter((0..random.u8(1..4)).map(|index| Case {
            name: ["V0", "V1", "Some"][usize::from(index)].into(),
            payload: match random.bool() {
                true => Payload::Named(fields(random)),
                false => Payload::Positional(parts(0, random)),
            },
        }))),
        6 => {
            let mut members = parts(2, random);
            members.sort_by_key(|part| part.0);
            members.dedup();
            Node::Union(members)
        }
        7 => Node::List(Part(random.u32(..end))),
        8 => Node::Set { element: later(random), keeps_order: true },
        _ => Node::Map { key: later(random), value: later(random), keeps_order: true },
    }
}

/// The items that compiled code would put on a tape for some value.
pub fn items(schema: &Schema, random: &mut Rng) -> Vec<Data> {
    let mut items = vec![];
    add_value(schema, Schema::WHOLE, &mut items, random);
    items
}

fn add_value(schema: &Schema, part: Part, items: &mut Vec<Data>, random: &mut Rng) {
    let count = if items.len() > 60 { 0 } else { random.usize(..3) };
    let of_fields = |fields: &[Field]| Vec::from_iter(fields.iter().map(|field| field.part));
    let (item, parts) = match &schema[part].node {
        Node::Record(fields) => (0, of_fields(fields)),
        Node::Tuple(parts) => (0, parts.clone()),
        Node::Option(held) => (count.min(1), vec![*held; count.min(1)]),
        Node::Sum(cases) => match (count % cases.len(), &cases[count % cases.len()].payload) {
            (position, Payload::Named(fields)) => (position, of_fields(fields)),
            (position, Payload::Positional(parts)) => (position, parts.clone()),
        },
        Node::Union(members) => (count % members.len(), vec![members[count % members.len()]]),
        Node::List(element) | Node::Set { element, .. } => (count, vec![*element; count]),
        Node::Map { key, value, .. } => (count, [*key, *value].repeat(count)),
        leaf => return items.push(leaf_item(leaf, random)),
    };
    items.push(Data::Int(item as i64));
    parts.into_iter().for_each(|part| add_value(schema, part, items, random));
}

fn leaf_item(node: &Node, random: &mut Rng) -> Data {
    let edge = [0.0, -0.0, 3.0, f64::INFINITY, f64::NAN][random.usize(..5)];
    match node {
        Node::Nil => Data::Null,
        Node::Bool => Data::Bool(random.bool()),
        Node::Int { greatest: 127, .. } => Data::Int(random.i8(..).into()),
        Node::Int { .. } => Data::Int(random.i64(..) >> random.u8(..64)),
        Node::Float | Node::Float32 if random.bool() => Data::Float(edge),
        Node::Float => Data::Float(f64::from_bits(random.u64(..))),
        Node::Float32 => Data::Float(f32::from_bits(random.u32(..)).into()),
        Node::Letter => Data::Int(random.char(..) as i64),
        _ => Data::text(TEXTS[random.usize(..TEXTS.len())]),
    }
}

pub fn tree(schema: &'static Schema, items: &[Data]) -> Data {
    let mut tape = Tape::new(schema, Mode::Portable);
    items.iter().for_each(|item| tape.put(item.clone()).unwrap());
    tape.encode(&mut Portable).unwrap()
}

pub fn read(schema: &'static Schema, text: &str) -> Result<Tape, Flaw> {
    Tape::decode(schema, json::parse(text)?, Mode::Portable)
}

/// Text is refused at one of its lines, or is a value that can be written and read again.
pub fn check_text(schema: &'static Schema, text: &str) -> bool {
    let written = |tape: &Tape| json::print(&tape.encode(&mut Portable).unwrap()).unwrap();
    match read(schema, text) {
        Ok(tape) => {
            let again = written(&tape);
            assert_eq!(written(&read(schema, &again).unwrap()), again, "{text}");
            true
        }
        Err(flaw) => {
            let line = flaw.line().unwrap_or_else(|| json::line_of(text, &flaw.steps()));
            assert!((1..=text.split('\n').count()).contains(&line), "line {line} of {text}");
            assert!(flaw.to_string().len() < 8000, "{flaw}");
            false
        }
    }
}
