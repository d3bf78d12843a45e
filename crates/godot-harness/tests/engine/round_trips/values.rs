//! Generated values, as the expressions that make them.

use fastrand::Rng;

use super::types::{Family, Ty};

/// How many levels a value may grow, after which collections are empty.
const DEPTH: u8 = 5;

pub fn literal(family: &Family, ty: &Ty, random: &mut Rng) -> String {
    Maker { family, random }.value(ty, DEPTH)
}

struct Maker<'a> {
    family: &'a Family,
    random: &'a mut Rng,
}

impl Maker<'_> {
    fn value(&mut self, ty: &Ty, room: u8) -> String {
        let inner = room.saturating_sub(1);
        let value = match ty {
            Ty::Leaf(leaf) => (leaf.value)(self.random),
            Ty::Variable => unreachable!("a value's type has its arguments"),
            Ty::Applied(name, parts) => self.applied(ty, name, parts, room),
            Ty::Union(members) => {
                let member = &members[self.random.usize(..members.len())];
                self.value(member, inner)
            }
            Ty::Defined(position, argument) => {
                let variants = &self.family.0[*position].variants;
                let choices = if room == 0 { 1 } else { variants.len() };
                let variant = &variants[self.random.usize(..choices)];
                let fields = Vec::from_iter(variant.fields.iter().map(|it| it.given(argument)));
                format!("({} {})", variant.name, self.values(&fields, inner))
            }
        };
        format!("(:: {value} {ty})")
    }

    fn values(&mut self, types: &[Ty], room: u8) -> String {
        Vec::from_iter(types.iter().map(|ty| self.value(ty, room))).join(" ")
    }

    fn applied(&mut self, ty: &Ty, name: &str, parts: &[Ty], room: u8) -> String {
        let (count, inner) = (self.random.u8(..=room.min(3)), room.saturating_sub(1));
        let mut several = || Vec::from_iter((0..count).map(|_| self.values(parts, inner)));
        let vector = |items: Vec<String>| format!("(:: [{}] (Vec {}))", items.join(" "), parts[0]);
        match name {
            "Option" if count == 0 => "(None)".into(),
            "Option" => format!("(Some {})", self.values(parts, inner)),
            "Result" if count == 0 => format!("(Err {})", self.value(&parts[1], inner)),
            "Result" => format!("(Ok {})", self.value(&parts[0], inner)),
            "Tuple2" | "Tuple3" => format!("({name} {})", self.values(parts, inner)),
            "Vec" | "Array" => format!("[{}]", several().join(" ")),
            "Cons" => format!("(list-from {})", vector(several())),
            "Set" => format!("(set-from {})", vector(several())),
            "MutableSet" => format!("(mutset-from {})", vector(several())),
            "Map" => several().iter().fold(format!("(:: (map-new) {ty})"), |table, entry| {
                format!("(map-assoc {table} {entry})")
            }),
            _ => {
                let empty = if name == "MutableMap" { "(mutmap-new)" } else { "#map{}" };
                let stores = (0..count).map(|_| {
                    let key = self.value(&parts[0], inner);
                    format!("(set! (at table {key}) {})", self.value(&parts[1], inner))
                });
                format!("(let [table : {ty} {empty}] {} table)", Vec::from_iter(stores).join(" "))
            }
        }
    }
}
