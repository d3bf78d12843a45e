//! Code that lists a value's leaves and choices, by which two values are compared. It uses only
//! `match` and loops, and so shares no mistake with the code that stores values.

use super::types::{Family, Ty};

/// `spell`, and a function for each type inside the whole.
pub fn functions(family: &Family, whole: &Ty) -> String {
    let mut speller = Speller { family, types: vec![] };
    let call = speller.call(whole, "it");
    let mut text = format!("(defn spell [it : Whole] : Array (let [out (Array)] {call} out))\n");
    let mut position = 0;
    while let Some(ty) = speller.types.get(position).cloned() {
        let body = speller.body(&ty);
        text += &format!("(defn spell-{position} [it : {ty} out : Array] : nil\n  {body})\n");
        position += 1;
    }
    text
}

struct Speller<'a> {
    family: &'a Family,
    types: Vec<Ty>,
}

impl Speller<'_> {
    fn call(&mut self, ty: &Ty, value: &str) -> String {
        let known = self.types.iter().position(|it| it.to_string() == ty.to_string());
        let position = known.unwrap_or_else(|| {
            self.types.push(ty.clone());
            self.types.len() - 1
        });
        format!("(spell-{position} {value} out)")
    }

    fn arm(&mut self, constructor: &str, fields: &[Ty]) -> String {
        let names = Vec::from_iter((0..fields.len()).map(|index| format!("part-{index}")));
        let calls = Vec::from_iter(fields.iter().zip(&names).map(|(ty, name)| self.call(ty, name)));
        let (names, calls) = (names.join(" "), calls.join(" "));
        format!("({constructor} {names}) (do (out.append \"{constructor}\") {calls})")
    }

    fn body(&mut self, ty: &Ty) -> String {
        let arms = match ty {
            Ty::Leaf(leaf) => {
                return match leaf.name {
                    "Sym" | "Char" | "uint64" => "(out.append (str it))".into(),
                    "float32" => "(out.append (as float it))".into(),
                    _ => "(out.append it)".into(),
                };
            }
            Ty::Variable => unreachable!("a value's type has its arguments"),
            Ty::Union(members) => Vec::from_iter(members.iter().map(|member| {
                let call = self.call(member, "member");
                format!("(member : {member}) (do (out.append \"{member}\") {call})")
            })),
            Ty::Defined(position, argument) => {
                Vec::from_iter(self.family.0[*position].variants.iter().map(|variant| {
                    let fields = Vec::from_iter(variant.fields.iter().map(|it| it.given(argument)));
                    self.arm(&variant.name, &fields)
                }))
            }
            Ty::Applied("Option", parts) => vec![self.arm("None", &[]), self.arm("Some", parts)],
            Ty::Applied("Result", parts) => {
                vec![self.arm("Ok", &parts[..1]), self.arm("Err", &parts[1..])]
            }
            Ty::Applied(name @ ("Tuple2" | "Tuple3"), parts) => vec![self.arm(name, parts)],
            Ty::Applied(name, parts) => {
                return format!("(out.append (len it)) {}", self.elements(name, parts));
            }
        };
        format!("(match it {})", arms.join(" "))
    }

    /// The entries of a map or a set go into a dictionary, whose order a comparison can pass over.
    /// The order of a persistent one means nothing.
    fn elements(&mut self, name: &str, parts: &[Ty]) -> String {
        let (entries, reads): (_, &[_]) = match name {
            "Set" | "MutableSet" => ("it", &["entry"]),
            "Dictionary" => ("it", &["entry", "(at it entry)"]),
            "Map" => ("(map-entries it)", &["entry.fst", "entry.snd"]),
            "MutableMap" => ("(mutmap-entries it)", &["entry.fst", "entry.snd"]),
            _ => return format!("(for-each [item it] {})", self.call(&parts[0], "item")),
        };
        let spelt =
            |(ty, read): (_, &&str)| format!("(let [out (Array)] {} out)", self.call(ty, read));
        let spelt = Vec::from_iter(parts.iter().zip(reads).map(spelt));
        let (key, value) = (&spelt[0], &spelt[spelt.len() - 1]);
        let sort = if matches!(name, "Set" | "Map") { "(table.sort)" } else { "" };
        format!(
            "(let [table (Dictionary)] (for-each [entry {entries}] \
             (set! (at table (str {key})) {value})) {sort} (out.append table))"
        )
    }
}
