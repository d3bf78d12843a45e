//! A type with all that is inside it: its schema, or the part that keeps it from having one.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use turmeric_data::{Case, Field, Node, Part, Payload, Schema, Type};
use turmeric_ir::{Ty, TyKind};
use turmeric_syntax::Name;

use super::Obstacle;
use super::structure::{Constructor, Structure};
use crate::checker::Checker;
use crate::declare::signature::Param;
use crate::limits;
use crate::world::{ModuleId, Namespace};

/// Each type inside another, with the position of the one that first led to it.
struct Survey(IndexMap<Ty, (usize, Option<Structure>), FxBuildHasher>);

impl Checker<'_> {
    /// The schema of a concrete type, or why it has none. It may hold what only this process can
    /// use: any of the platform's types, `any`, and types with `Drop`.
    pub fn data_schema(&mut self, ty: Ty) -> Result<&'static Schema, Obstacle> {
        let mut survey = self.survey(ty)?;
        for (&part, (_, structure)) in &mut survey.0 {
            if matches!(structure, Some(Structure::Host)) {
                *structure = self.platform.host_node(self, part).map(Structure::Leaf);
            }
        }
        let types = survey.0.keys().map(|&part| Type {
            name: self.types.display(part),
            node: survey.node(part, &|def| self.world[def].name.to_string()),
        });
        Ok(Schema { types: types.collect() }.intern())
    }

    /// Whether a type can go into a file, so far as it is known.
    pub fn check_storable(&mut self, ty: Ty) -> Result<(), Obstacle> {
        let survey = self.survey(ty)?;
        for (position, (&part, (_, structure))) in survey.0.iter().enumerate() {
            let what = match structure {
                _ if part == Ty::ANY => Some("of no known type"),
                _ if self.is_guarded(part) => {
                    Some("a type with `Drop`, which a copy would run again")
                }
                Some(Structure::Host) => self.platform.transience(self, part),
                _ => None,
            };
            if let Some(what) = what {
                return Err(self.obstacle(&survey, position, what.into()));
            }
        }
        Ok(())
    }

    fn survey(&mut self, ty: Ty) -> Result<Survey, Obstacle> {
        let mut survey = Survey(IndexMap::from_iter([(self.resolve(ty), (0, None))]));
        let mut position = 0;
        while let Some((&part, _)) = survey.0.get_index(position) {
            self.spend(8);
            if position == limits::STORED_TYPES || self.types.size(part) > limits::STORED_TYPE_SIZE
            {
                return Err(format!(
                    "`{}` cannot be stored: it leads to more than {} types, or to ever larger ones",
                    self.show(ty),
                    limits::STORED_TYPES
                )
                .into());
            }
            let is_unknown = matches!(
                self.types.kind(part),
                TyKind::Param(..) | TyKind::Apply(..) | TyKind::Infer(_) | TyKind::Error
            );
            if !is_unknown {
                let structure = self.structure_of(part).map_err(Obstacle::from);
                let structure = structure.and_then(|it| self.readable_again(part, it));
                let structure = structure.map_err(|what| self.obstacle(&survey, position, what))?;
                for inner in structure.parts() {
                    survey.0.entry(inner).or_insert((position, None));
                }
                survey.0[position].1 = Some(structure);
            }
            position += 1;
        }
        Ok(survey)
    }

    /// Refuses a type whose stored form could not be made into the same value again.
    fn readable_again(&mut self, ty: Ty, structure: Structure) -> Result<Structure, Obstacle> {
        let constructors = match &structure {
            Structure::Record(only) => std::slice::from_ref(only),
            Structure::Sum(constructors) => constructors,
            Structure::Union(members) => {
                let mut names = FxHashSet::default();
                let are_distinct = members.iter().all(|&it| names.insert(self.types.display(it)));
                let what = "a union of two types that have one name";
                return if are_distinct { Ok(structure) } else { Err(what.into()) };
            }
            Structure::Set { element: key, .. } | Structure::Map { key, .. }
                if !self.platform.owns(self, ty)
                    && !self.types.is_open(*key)
                    && !self.lacked_by_key(*key).is_empty() =>
            {
                let cause = format!("keyed by `{}`, which lacks `Eq` or `Hash`", self.show(*key));
                return Err(Obstacle { cause, remedy: Some(self.key_remedy(*key)) });
            }
            _ => &[],
        };
        for constructor in constructors.iter().filter(|it| it.has_names()) {
            let mut names = FxHashSet::default();
            let mut stored = constructor.fields.iter().map(|field| stored_name(field.name));
            if let Some(name) = stored.find(|name| !names.insert(name.clone())) {
                return Err(
                    format!("a type with two fields that are both stored as `{name}`").into()
                );
            }
        }
        Ok(structure)
    }

    /// The classes that a key needs and a type has no instance of.
    fn lacked_by_key(&mut self, ty: Ty) -> Vec<&'static str> {
        let (span, mut classes) = (self.body.extent, vec!["Eq", "Hash"]);
        classes.retain(|name| {
            let class = self.library_def(Namespace::Class, name, span);
            !class.is_ok_and(|class| self.has_instance(class, ty, span))
        });
        classes
    }

    /// How to make a type a key. The program's own types inside it need the instances too.
    fn key_remedy(&mut self, key: Ty) -> String {
        let mut forms = Vec::new();
        for part in self.types_within(key) {
            let def = self.types.as_named(part).and_then(|(id, _)| self.world.data_def(id));
            let lacked = self.lacked_by_key(part).join(" ");
            if def.is_some_and(|def| self.world[def].module != ModuleId::LIBRARY)
                && !lacked.is_empty()
            {
                forms.push(format!("`(derive {} {lacked})`", self.types.short_name(part)));
            }
        }
        match forms.is_empty() {
            true => "use keys of a type that has `Eq` and `Hash`".into(),
            false => format!("add {}", forms.join(" and ")),
        }
    }

    /// Says that a type cannot be stored, because of what the part at a position is.
    fn obstacle(&mut self, survey: &Survey, position: usize, found: Obstacle) -> Obstacle {
        let Obstacle { cause: what, remedy } = found;
        let type_at = |position| survey.0.get_index(position).map_or(Ty::ERROR, |entry| *entry.0);
        let (whole, part) = (self.show(type_at(0)), self.show(type_at(position)));
        let (mut inner, mut field) = (position, None);
        while inner != 0 && field.is_none() {
            let outer = survey.0[inner].0;
            let constructors = match &survey.0[outer].1 {
                Some(Structure::Record(only)) => std::slice::from_ref(only),
                Some(Structure::Sum(constructors)) => constructors,
                _ => &[],
            };
            field = constructors.iter().find_map(|constructor| {
                let found = constructor.fields.iter().find(|field| field.ty == type_at(inner))?;
                let owner = self.world[constructor.def].name;
                Some(match found.name.as_str() {
                    "" => format!(" in `{owner}`"),
                    name => format!(" in the field `{name}` of `{owner}`"),
                })
            });
            inner = outer;
        }
        let cause = match position {
            0 => format!("`{whole}` cannot be stored: it is {what}"),
            _ => format!(
                "`{whole}` cannot be stored: the `{part}`{} is {what}",
                field.unwrap_or_else(|| " in it".into())
            ),
        };
        Obstacle { cause, remedy }
    }

    /// Whether a copy of a value shares something that its plain data would not: one of Turmeric's
    /// that can be changed in place, or a platform's container that is stored by its parts.
    pub fn has_shared_part(&mut self, ty: Ty) -> bool {
        self.has_part(ty, |ck, part| {
            ["Vec", "MutableSet"].iter().any(|it| ck.library_args(part, it).is_some())
                || ck.is_heap(part) && ck.library_args(part, "Cons").is_none()
                || matches!(
                    ck.platform.structure(ck, part),
                    Some(Structure::List(_) | Structure::Map { .. })
                )
        })
    }

    /// Whether a type, or one inside it, passes a test. One with too many parts to visit does.
    pub fn has_part(&mut self, ty: Ty, test: impl Fn(&mut Self, Ty) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![self.resolve(ty)], FxHashSet::default());
        while let Some(part) = pending.pop() {
            if !seen.insert(part) {
                continue;
            }
            let is_vast = seen.len() > limits::STORED_TYPES
                || self.types.size(part) > limits::STORED_TYPE_SIZE;
            if is_vast || test(self, part) {
                return true;
            }
            pending.extend(self.structure_of(part).iter().flat_map(Structure::parts));
        }
        false
    }
}

impl Survey {
    fn part(&self, ty: Ty) -> Part {
        Part(self.0.get_index_of(&ty).unwrap_or_default() as u32)
    }

    fn parts(&self, types: impl IntoIterator<Item = Ty>) -> Vec<Part> {
        types.into_iter().map(|ty| self.part(ty)).collect()
    }

    fn node(&self, ty: Ty, name_of: &dyn Fn(crate::world::DefId) -> String) -> Node {
        let case = |constructor: &Constructor| Case {
            name: name_of(constructor.def),
            payload: match constructor.has_names() {
                true => Payload::Named(self.fields(constructor)),
                false => Payload::Positional(self.parts(constructor.fields.iter().map(|it| it.ty))),
            },
        };
        let Some(structure) = &self.0[&ty].1 else { return Node::Nil };
        match *structure {
            Structure::Leaf(ref node) => node.clone(),
            Structure::Host => unreachable!("the platform has made it a leaf"),
            Structure::Opaque(base) => self.node(base, name_of),
            Structure::Option(held) => Node::Option(self.part(held)),
            Structure::Union(ref members) => Node::Union(self.parts(members.clone())),
            Structure::Tuple(ref types) => Node::Tuple(self.parts(types.clone())),
            Structure::Record(ref only) => Node::Record(self.fields(only)),
            Structure::Sum(ref constructors) => Node::Sum(constructors.iter().map(case).collect()),
            Structure::List(element) => Node::List(self.part(element)),
            Structure::Set { element, keeps_order } => {
                Node::Set { element: self.part(element), keeps_order }
            }
            Structure::Map { key, value, keeps_order } => {
                Node::Map { key: self.part(key), value: self.part(value), keeps_order }
            }
        }
    }

    fn fields(&self, constructor: &Constructor) -> Vec<Field> {
        let field = |param: &Param| Field {
            name: stored_name(param.name),
            former_names: param.former_names().map(stored_name).collect(),
            has_default: param.default.is_some(),
            part: self.part(param.ty),
        };
        constructor.fields.iter().map(field).collect()
    }
}

fn stored_name(name: Name) -> String {
    name.replace('-', "_")
}
