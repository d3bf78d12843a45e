//! Generated types: a family of definitions that name each other and themselves.

use std::fmt;

use fastrand::Rng;

use super::leaves::{LEAVES, Leaf};

#[derive(Clone, Debug)]
pub enum Ty {
    Leaf(&'static Leaf),
    /// The type variable of a generic definition.
    Variable,
    /// One of the library's or the engine's generic types.
    Applied(&'static str, Vec<Ty>),
    Union(Vec<Ty>),
    /// A definition by its position, with its argument if it is generic.
    Defined(usize, Option<Box<Ty>>),
}

pub struct Definition {
    pub is_generic: bool,
    pub is_shared: bool,
    pub is_sum: bool,
    /// A struct has one. The first of a sum never holds the sum, so that a value can end.
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub name: String,
    pub has_names: bool,
    pub fields: Vec<Ty>,
}

/// The first definition is a struct that can be a key, and an element of the engine's containers.
pub struct Family(pub Vec<Definition>);

const FIELD_NAMES: [&str; 4] = ["hit-points", "uid", "ready?", "x"];

/// What a type may mention.
#[derive(Clone, Copy)]
struct Scope<'a> {
    earlier: &'a [Definition],
    has_variable: bool,
}

impl Family {
    pub fn generate(random: &mut Rng) -> Self {
        let fields = vec![Ty::Leaf(&LEAVES[0]), Ty::Leaf(&LEAVES[2])];
        let variants = vec![Variant { name: "Kind0".into(), has_names: true, fields }];
        let key = Definition { is_generic: false, is_shared: false, is_sum: false, variants };
        let mut definitions = vec![key];
        for _ in 0..random.u8(2..6) {
            definitions.push(definition(&definitions, random));
        }
        Self(definitions)
    }

    /// A type that has parts, and mentions the family more often than not.
    pub fn whole(&self, random: &mut Rng) -> Ty {
        let scope = Scope { earlier: &self.0, has_variable: false };
        let last = scope.defined(self.0.len() - 1, 1, random);
        match random.u8(..4) {
            0 => scope.applied(3, random),
            1 => Ty::Applied("Tuple2", vec![last, scope.applied(2, random)]),
            2 => Ty::Applied("Vec", vec![last]),
            _ => last,
        }
    }
}

fn definition(earlier: &[Definition], random: &mut Rng) -> Definition {
    let (position, is_sum, is_generic) = (earlier.len(), random.bool(), random.u8(..3) == 0);
    let (scope, is_shared) =
        (Scope { earlier, has_variable: is_generic }, !is_sum && random.bool());
    let itself = Ty::Defined(position, is_generic.then(|| Ty::Variable.into()));
    let variant = |index: u8| {
        let count = random.usize(usize::from(!is_sum)..FIELD_NAMES.len());
        let mut fields = Vec::from_iter((0..count).map(|_| scope.any(2, random)));
        if random.u8(..3) == 0 {
            fields.push(match (is_shared, index) {
                (true, _) => Ty::Applied("Option", vec![itself.clone()]),
                (_, 0) => Ty::Applied("Vec", vec![itself.clone()]),
                _ => itself.clone(),
            });
        }
        let name =
            if is_sum { format!("Case{position}x{index}") } else { format!("Kind{position}") };
        Variant { name, has_names: !is_sum || !fields.is_empty() && random.bool(), fields }
    };
    let variants = (0..if is_sum { 1 + position as u8 % 4 } else { 1 }).map(variant).collect();
    Definition { is_generic, is_shared, is_sum, variants }
}

fn leaf(random: &mut Rng, suits: fn(&Leaf) -> bool) -> Ty {
    let leaves = Vec::from_iter(LEAVES.iter().filter(|leaf| suits(leaf)));
    Ty::Leaf(leaves[random.usize(..leaves.len())])
}

/// One of some leaves, or now and then the family's first struct.
fn simple(random: &mut Rng, suits: fn(&Leaf) -> bool) -> Ty {
    if random.u8(..4) == 0 { Ty::Defined(0, None) } else { leaf(random, suits) }
}

impl Scope<'_> {
    fn any(self, depth: u8, random: &mut Rng) -> Ty {
        match random.u8(..10) {
            0 | 1 if self.has_variable => Ty::Variable,
            2..=5 if depth > 0 => self.applied(depth, random),
            6 | 7 if depth > 0 => self.defined(random.usize(..self.earlier.len()), depth, random),
            _ => leaf(random, |_| true),
        }
    }

    fn defined(self, position: usize, depth: u8, random: &mut Rng) -> Ty {
        let argument = self.earlier[position].is_generic.then(|| self.any(depth - 1, random));
        Ty::Defined(position, argument.map(Box::new))
    }

    fn applied(self, depth: u8, random: &mut Rng) -> Ty {
        let (key, part) = (simple(random, |leaf| leaf.is_key), self.any(depth - 1, random));
        let element = simple(random, |leaf| leaf.is_engines);
        let (name, arguments) = match random.u8(..15) {
            0 | 1 => ("Option", vec![part]),
            2 => ("Option", vec![Ty::Applied("Option", vec![part])]),
            3 | 4 => ("Vec", vec![part]),
            5 => ("Cons", vec![part]),
            6 => ("Set", vec![key]),
            7 => ("MutableSet", vec![key]),
            8 => ("Map", vec![key, part]),
            9 => ("MutableMap", vec![key, part]),
            10 => ("Tuple3", vec![part, key, element]),
            11 => ("Result", vec![part, self.any(depth - 1, random)]),
            12 => ("Array", vec![element]),
            13 => ("Dictionary", vec![leaf(random, |it| it.is_key && it.is_engines), element]),
            _ => {
                let first = random.usize(..3);
                let plain = LEAVES[first..first + 2].iter().map(Ty::Leaf);
                return Ty::Union(plain.chain([Ty::Defined(0, None)]).collect());
            }
        };
        Ty::Applied(name, arguments)
    }
}

impl Ty {
    /// A field's type in one use of its definition.
    pub fn given(&self, argument: &Option<Box<Self>>) -> Self {
        match (self, argument) {
            (Self::Variable, Some(argument)) => (**argument).clone(),
            (Self::Applied(name, parts), _) => {
                Self::Applied(name, parts.iter().map(|part| part.given(argument)).collect())
            }
            (Self::Defined(position, Some(inner)), _) => {
                Self::Defined(*position, Some(inner.given(argument).into()))
            }
            _ => self.clone(),
        }
    }
}

fn joined(types: &[Ty], gap: &str) -> String {
    Vec::from_iter(types.iter().map(Ty::to_string)).join(gap)
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Leaf(leaf) => out.write_str(leaf.name),
            Self::Variable => out.write_str("A"),
            Self::Applied(name, parts) => write!(out, "({name} {})", joined(parts, " ")),
            Self::Union(members) => write!(out, "({})", joined(members, " | ")),
            Self::Defined(position, None) => write!(out, "Kind{position}"),
            Self::Defined(position, Some(argument)) => write!(out, "(Kind{position} {argument})"),
        }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.has_names {
            return out.write_str(&joined(&self.fields, " "));
        }
        let fields =
            FIELD_NAMES.iter().zip(&self.fields).map(|(name, ty)| format!("{name} : {ty}"));
        write!(out, "[{}]", Vec::from_iter(fields).join(" "))
    }
}

impl fmt::Display for Family {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (position, Definition { is_generic, is_shared, is_sum, variants }) in
            self.0.iter().enumerate()
        {
            let variable = if *is_generic { " [A]" } else { "" };
            if *is_sum {
                let variants =
                    Vec::from_iter(variants.iter().map(|it| format!("({} {it})", it.name)));
                writeln!(out, "(defdata Kind{position}{variable} {})", variants.join(" "))?;
            } else {
                let mark = if *is_shared { "^heap " } else { "" };
                writeln!(out, "(defstruct {mark}Kind{position}{variable} {})", variants[0])?;
            }
        }
        out.write_str("(derive Kind0 Eq Hash)")
    }
}
