//! Describes the parts of a field's value for the engine, with the hints that their types ask for.

use easy_ext::ext;
use rustc_hash::FxHashMap;
use turmeric_compiler::check::data::{Constructor, Obstacle, Structure};
use turmeric_compiler::checker::{Checker, Res, already_reported};
use turmeric_compiler::declare::signature::Param;
use turmeric_compiler::world::DefId;
use turmeric_data::Node;
use turmeric_engine_api::{
    Case, Declared, Described, EngineType, Layout, Leaf, Limit, Member, Part, PartId,
};
use turmeric_ir::Ty;
use turmeric_syntax::{Form, FormKind, Name, Span};

use super::fields::Field;
use super::hints::Hint;
use crate::host::godot_name;
use crate::prelude::*;

/// The most parts of one field. A type makes another for each set of hints that it has.
const MOST_PARTS: usize = 4096;

/// What the way that a type is written adds to it. An enum is an `int` but for this.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Hints {
    /// For the value, or for each of the values in a container.
    pub own: Option<Hint>,
    /// For the type's arguments.
    pub args: Vec<Hints>,
}

impl Hints {
    fn arg(&self, index: usize) -> Self {
        self.args.get(index).cloned().unwrap_or_default()
    }

    /// Those of a container's values, which are its last argument.
    fn element(&self, index: usize) -> Self {
        let arg = self.arg(index);
        Self { own: self.own.clone().or(arg.own), args: arg.args }
    }

    fn innermost(&self) -> Option<Hint> {
        self.own.clone().or_else(|| self.args.last()?.innermost())
    }
}

/// The parts so far. One that is still being described is a place for itself to lead back to.
pub(crate) struct Parts<'a> {
    field: &'a Field,
    /// The function that gives each [`Declared::Computed`] default.
    computed: Vec<DefId>,
    all: Vec<Described>,
    known: FxHashMap<(Ty, Hints), PartId>,
    pending: Vec<(PartId, Ty, Hints)>,
}

impl Parts<'_> {
    fn add(&mut self, title: String, layout: Layout) -> PartId {
        self.all.push(Described { title, layout });
        PartId(self.all.len() as u32 - 1)
    }

    fn of(&mut self, ty: Ty, hints: Hints) -> PartId {
        if let Some(&id) = self.known.get(&(ty, hints.clone())) {
            return id;
        }
        let id = self.add(String::new(), Layout::Tuple(vec![]));
        self.known.insert((ty, hints.clone()), id);
        self.pending.push((id, ty, hints));
        id
    }
}

#[ext(ScriptPartsExt)]
pub(crate) impl Checker<'_> {
    /// The parts of a field, with the functions that give the defaults which are not constants, or
    /// else why the engine cannot show and save it.
    fn parts_of(&mut self, field: &Field, hints: Hints) -> Result<(Part, Vec<DefId>), Obstacle> {
        self.saved_type(field.ty)?;
        let (needs_data, (all, known, pending, computed)) =
            (self.needs_data(field.ty), Default::default());
        let mut parts = Parts { field, computed, all, known, pending };
        parts.of(field.ty, hints);
        while let Some((id, part, hints)) = parts.pending.pop() {
            if parts.all.len() > MOST_PARTS {
                let shown = self.show(field.ty);
                return Err(format!("a `{shown}` has parts of more than {MOST_PARTS} types").into());
            }
            let part = self.resolve(part);
            let layout = match needs_data || self.option_payload(part).is_some() {
                true => self.layout_of(part, &hints, &mut parts)?,
                false => self.leaf(part, &hints),
            };
            parts.all[id.0 as usize] = Described { title: self.show(part), layout };
        }
        Ok((Part::new(parts.all), parts.computed))
    }

    /// The one part of a value that crosses as it does to another script.
    fn single_part(&mut self, ty: Ty) -> Part {
        let layout = self.leaf(ty, &Hints::default());
        Part::new(vec![Described { title: self.show(ty), layout }])
    }

    fn leaf(&mut self, ty: Ty, hints: &Hints) -> Layout {
        let (range, ty) = (self.narrow_range(ty), self.crossing_type(ty));
        let own =
            hints.innermost().or_else(|| range.map(|(least, most)| Hint::between(least, most)));
        let hint = Hint::complete(own, ty, &|class| self.native_class(class));
        let limit = range.map(|(least, greatest)| Limit::Narrow { least, greatest });
        Layout::Leaf(Leaf { ty, limit, hint: hint.kind, hint_string: hint.text })
    }

    fn layout_of(&mut self, ty: Ty, hints: &Hints, parts: &mut Parts) -> Result<Layout, String> {
        Ok(match self.structure_of(ty)? {
            Structure::Leaf(Node::Letter) => {
                let (ty, limit) = (EngineType::STRING, Some(Limit::Letter));
                Layout::Leaf(Leaf { ty, limit, hint: 0, hint_string: String::new() })
            }
            Structure::Leaf(_) | Structure::Host => self.leaf(ty, hints),
            Structure::Opaque(base) => {
                self.layout_of(base, &Hints { own: hints.own.clone(), args: vec![] }, parts)?
            }
            Structure::Option(held) => Layout::Option(parts.of(held, hints.element(0))),
            Structure::List(element) => Layout::List(parts.of(element, hints.element(0))),
            Structure::Set { element, .. } => Layout::Set(parts.of(element, hints.element(0))),
            Structure::Map { key, value, .. } => {
                Layout::Map(parts.of(key, hints.arg(0)), parts.of(value, hints.element(1)))
            }
            Structure::Tuple(places) => {
                let place = |(index, ty)| position(parts.of(ty, hints.arg(index)));
                Layout::Tuple(places.into_iter().enumerate().map(place).collect())
            }
            Structure::Record(only) => Layout::Struct(self.members(ty, &only, hints, parts)),
            Structure::Sum(all) => Layout::Sum(
                all.iter().map(|it| self.described_case(ty, it, hints, parts)).collect(),
            ),
            Structure::Union(members) => {
                let case = |member| {
                    let known = self.engine_form(member);
                    Case {
                        name: Name::from(&self.types.display(member)),
                        payload: Some(parts.of(member, Hints::default())),
                        known_by: known.map(|(ty, _)| ty),
                        is_bare: known.is_some_and(|(_, is_bare)| is_bare),
                        doc: String::new(),
                    }
                };
                Layout::Sum(members.into_iter().map(case).collect())
            }
        })
    }

    /// The engine's type that a member of a union is, if any, and whether it is stored with no name.
    fn engine_form(&mut self, member: Ty) -> Option<(EngineType, bool)> {
        match self.structure_of(member).ok()? {
            Structure::Opaque(base) => self.engine_form(base),
            Structure::Host => self.engine_leaf(member).map(|ty| (ty, ty.variant_type().is_flat())),
            Structure::Leaf(node) if node.is_bare_member() || node == Node::Symbol => {
                Some((self.crossing_type(member), true))
            }
            _ => None,
        }
    }

    fn described_case(
        &mut self,
        ty: Ty,
        variant: &Constructor,
        hints: &Hints,
        parts: &mut Parts,
    ) -> Case {
        let (name, members) =
            (self.world[variant.def].name, self.members(ty, variant, hints, parts));
        let payload = match &members[..] {
            [] => None,
            _ if variant.has_names() => Some(parts.add(name.to_string(), Layout::Struct(members))),
            [only] => Some(only.part),
            _ => Some(parts.add(name.to_string(), Layout::Tuple(members))),
        };
        Case {
            name,
            payload,
            known_by: None,
            is_bare: false,
            doc: self.own_doc(self.world[variant.def].form.span),
        }
    }

    /// The fields of a variant, in a type whose parameters have been given `hints`.
    fn members(
        &mut self,
        ty: Ty,
        variant: &Constructor,
        hints: &Hints,
        parts: &mut Parts,
    ) -> Vec<Member> {
        let form = self.world[variant.def].form.clone();
        let params = self.types.as_named(ty).map(|(id, _)| self.types.def(id).params.clone());
        let params = params.unwrap_or_default();
        let member = |field: &Param| {
            let written = match field.name.is_empty() {
                true => form.children().iter().find(|child| child.span == field.span),
                false => type_after(&form, field.span),
            };
            let mut hints = written.map_or_else(Hints::default, |written| {
                self.looking_into(variant.def, |ck| ck.written_hints(written, &params, hints))
            });
            if let Some((option, value)) = field.options.iter().rfind(|it| it.0 != "was") {
                let asked = self.option_hint(*option, value, field.ty);
                hints.own = self.reported(asked);
            }
            Member {
                name: godot_name(&field.name),
                former_names: field.former_names().map(|name| godot_name(&name)).collect(),
                default: field
                    .default
                    .as_ref()
                    .map(|_| self.default_of_member(variant, field, parts)),
                doc: if field.name.is_empty() { String::new() } else { self.own_doc(field.span) },
                part: parts.of(field.ty, hints),
            }
        };
        variant.fields.iter().map(member).collect()
    }

    fn default_of_member(
        &mut self,
        of: &Constructor,
        field: &Param,
        parts: &mut Parts,
    ) -> Declared {
        let (variant, mut constant) = (self.variant_type(), None);
        let function = self.field_function(parts.field, None, |ck, _| {
            let value =
                ck.declared_default(of, field).ok_or_else(|| already_reported(field.span))?;
            constant = ck.stored_constant(&value);
            Ok(ck.stored_form(value, variant))
        });
        constant.map(Declared::Constant).unwrap_or_else(|| {
            parts.computed.push(function);
            Declared::Computed(parts.computed.len() as u32 - 1)
        })
    }

    /// The hint that an option asks for, on a value or on what lies inside its options and containers.
    fn option_hint(&mut self, option: Name, value: &Form, mut ty: Ty) -> Res<Hint> {
        ty = self.resolve(ty);
        while let Ok(
            Structure::Opaque(inner)
            | Structure::Option(inner)
            | Structure::List(inner)
            | Structure::Set { element: inner, .. }
            | Structure::Map { value: inner, .. },
        ) = self.structure_of(ty)
        {
            self.step(value.span)?;
            ty = inner;
        }
        Hint::from_option(option, value, self.saved_type(ty).unwrap_or(self.crossing_type(ty)))
    }

    /// The `;;;` comment above something that begins its line.
    fn own_doc(&self, span: Span) -> String {
        let before = &self.world.files.get(span.file).text[..span.start as usize];
        let line = before.rsplit('\n').next().unwrap_or_default();
        let is_first = line.chars().all(|it| it.is_whitespace() || "[(".contains(it));
        if is_first { self.line_and_doc(span).1 } else { String::new() }
    }

    /// The hints of a written type, in which each of `params` stands for an argument of `outer`.
    fn written_hints(&mut self, written: &Form, params: &[Name], outer: &Hints) -> Hints {
        if let FormKind::Annotation(inner) = &written.kind {
            return self.written_hints(inner, params, outer);
        }
        if let Some([_, args @ ..]) = written.as_list() {
            let mut args: Vec<_> =
                args.iter().map(|arg| self.written_hints(arg, params, outer)).collect();
            // Most types have no hints, and those are all one part however they are written.
            if args.iter().all(|arg| *arg == Hints::default()) {
                args.clear();
            }
            return Hints { own: None, args };
        }
        match params.iter().position(|&param| written.as_symbol() == Some(param)) {
            Some(index) => outer.arg(index),
            None => Hints { own: self.enum_hint(written), args: vec![] },
        }
    }
}

fn position(part: PartId) -> Member {
    Member { name: Name::default(), former_names: vec![], part, default: None, doc: String::new() }
}

/// The type that is written after the name of a field.
fn type_after(form: &Form, name: Span) -> Option<&Form> {
    let children = form.children();
    match children.iter().position(|child| child.span == name) {
        Some(at) => children.get(at + 1),
        None => children.iter().find_map(|child| type_after(child, name)),
    }
}
