//! The types that have no parts, and awkward values of each.

use fastrand::Rng;

#[derive(Debug)]
pub struct Leaf {
    pub name: &'static str,
    /// Whether it can be the key of a map.
    pub is_key: bool,
    /// Whether the engine has the same type, so that its containers can hold one.
    pub is_engines: bool,
    pub value: fn(&mut Rng) -> String,
}

const fn ours(name: &'static str, is_key: bool, value: fn(&mut Rng) -> String) -> Leaf {
    Leaf { name, is_key, is_engines: false, value }
}

const fn engines(name: &'static str, is_key: bool, value: fn(&mut Rng) -> String) -> Leaf {
    Leaf { name, is_key, is_engines: true, value }
}

/// The first four can be told apart in a union with no tag.
pub const LEAVES: &[Leaf] = &[
    engines("int", true, int),
    engines("float", false, float),
    engines("cstr", true, text),
    engines("bool", true, |it| it.bool().to_string()),
    ours("Sym", true, |it| format!("(str->sym {})", text(it))),
    ours("Char", true, |it| format!("(int->char {})", pick(it, &[10, 34, 97, 233, 0x1F600]))),
    ours("uint8", true, |it| format!("(as uint8 {})", pick(it, &[0, 7, 255]))),
    ours("int32", false, |it| format!("(as int32 {})", int32(it))),
    ours("uint64", false, |it| format!("(as uint64 {})", int(it))),
    ours("float32", false, |it| format!("(as float32 {})", float32(it))),
    engines("Vector2", false, |it| call("Vector2", 2, float32, it)),
    engines("Vector2i", true, |it| call("Vector2i", 2, int32, it)),
    engines("Vector3", false, vector3),
    engines("Color", false, |it| call("Color", 4, float32, it)),
    engines("Rect2i", false, |it| call("Rect2i", 4, int32, it)),
    engines("Quaternion", false, |it| call("Quaternion", 4, float32, it)),
    engines("Transform3D", false, |it| call("Transform3D", 4, vector3, it)),
    engines("StringName", false, |it| call("StringName", 1, text, it)),
    engines("NodePath", false, |it| format!("(NodePath {:?})", pick(it, &["", "../A:b", "%C"]))),
    ours("PackedByteArray", false, |it| list("PackedByteArray", |it| it.u8(..).to_string(), it)),
    ours("PackedInt64Array", false, |it| list("PackedInt64Array", int, it)),
    ours("PackedStringArray", false, |it| list("PackedStringArray", text, it)),
    ours("PackedVector3Array", false, |it| list("PackedVector3Array", vector3, it)),
    ours("Variant", false, |it| variant(it, 2)),
    ours("Array", false, |it| list("Array", |it| variant(it, 1), it)),
    ours("Dictionary", false, |it| dictionary(it, 1)),
    engines("Gradient", false, |_| "(preload \"res://dawn.tres\")".into()),
];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn call(name: &str, count: usize, part: fn(&mut Rng) -> String, random: &mut Rng) -> String {
    format!("({name} {})", Vec::from_iter((0..count).map(|_| part(random))).join(" "))
}

fn list(name: &str, part: fn(&mut Rng) -> String, random: &mut Rng) -> String {
    format!("(:: [{}] {name})", Vec::from_iter((0..random.u8(..4)).map(|_| part(random))).join(" "))
}

fn int(random: &mut Rng) -> String {
    let any = random.i64(..);
    pick(random, &[0, 1, -1, (1 << 53) + 1, i64::MAX, i64::MIN, any, any >> 40]).to_string()
}

fn int32(random: &mut Rng) -> String {
    pick(random, &[0, 3, -1, i32::MAX, i32::MIN]).to_string()
}

fn written(number: f64) -> String {
    match number {
        f64::INFINITY => "INF".into(),
        f64::NEG_INFINITY => "(- INF)".into(),
        _ if number.is_nan() => "NAN".into(),
        _ => format!("{number:?}"),
    }
}

fn float(random: &mut Rng) -> String {
    let (any, usual) = (f64::from_bits(random.u64(..)), random.f64() * 100.0);
    let edges = [0.0, -0.0, 2.0, 0.1, 5e-324, f64::MAX, f64::INFINITY, -f64::INFINITY, f64::NAN];
    let edge = pick(random, &edges);
    written(pick(random, &[any, usual, edge, edge]))
}

fn float32(random: &mut Rng) -> String {
    let (any, usual) = (f32::from_bits(random.u32(..)), random.f32() * 100.0);
    let edge = pick(random, &[0.0, -0.0, 1.0, 0.1, 1e-45, f32::MAX, f32::INFINITY]);
    written(pick(random, &[any, usual, usual, edge]).into())
}

fn vector3(random: &mut Rng) -> String {
    call("Vector3", 3, float32, random)
}

/// Many of these mean something to JSON, to a `.tres` or to the stored form.
fn text(random: &mut Rng) -> String {
    let texts = [
        "",
        "a",
        "Some",
        "None",
        "inf",
        "nan",
        "null",
        "12",
        "$resource",
        "$Vector2",
        "uid",
        "int",
        "two-words",
        "two_words",
        "\"quoted\" \\ \n\t",
        "héllo 😀",
        " [x]; ",
        "res://dawn.tres",
    ];
    format!("{:?}", pick(random, &texts))
}

fn variant(random: &mut Rng, depth: u8) -> String {
    let value = match random.u8(..if depth == 0 { 6 } else { 8 }) {
        0 => "nil".into(),
        1 => text(random),
        2..=5 => {
            let leaves = Vec::from_iter(LEAVES.iter().filter(|leaf| leaf.is_engines));
            (pick(random, &leaves).value)(random)
        }
        6 => list("Array", |it| variant(it, 0), random),
        _ => dictionary(random, depth - 1),
    };
    format!("(:: {value} Variant)")
}

fn dictionary(random: &mut Rng, depth: u8) -> String {
    let stores = (0..random.u8(..3)).map(|_| {
        let key = pick(random, &[text as fn(&mut Rng) -> String, text, int])(random);
        format!("(set! (at table {key}) {})", variant(random, depth))
    });
    format!("(let [table (Dictionary)] {} table)", Vec::from_iter(stores).join(" "))
}
