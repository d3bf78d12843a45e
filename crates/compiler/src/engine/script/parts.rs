//! Describes the parts of a field's value for the engine, with the hints that their types ask for.

use rustc_hash::FxHashMap;
use turmeric_engine_api::{
    Case, Described, EngineType, Layout, Leaf, Limit, Member, Part, PartId, VariantType,
};
use turmeric_ir::{Repr, Ty, TyKind};
use turmeric_syntax::{Form, FormKind, Name, Span};

use super::hints::Hint;
use crate::checker::Checker;
use crate::declare::signature::Param;
use crate::engine::host::godot_name;
use crate::world::{DefId, ModuleId};

/// The most parts of one field. A generic type can lead to new ones without end.
const MOST_PARTS: usize = 4096;

/// What the way that a type is written adds to it. An enum is an `int` but for this.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Hints {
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
#[derive(Default)]
struct Parts {
    all: Vec<Described>,
    known: FxHashMap<(Ty, Hints), PartId>,
    pending: Vec<(PartId, Ty, Hints)>,
}

impl Parts {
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

impl Checker<'_> {
    /// The parts of a type, or why the engine cannot show and save it.
    pub(super) fn parts_of(&mut self, ty: Ty, hints: Hints) -> Result<Part, String> {
        let mut parts = Parts::default();
        parts.of(ty, hints);
        while let Some((id, part, hints)) = parts.pending.pop() {
            if parts.all.len() > MOST_PARTS {
                let shown = self.show(ty);
                return Err(format!("a `{shown}` has parts of more than {MOST_PARTS} types"));
            }
            let part = self.resolve(part);
            let layout = self.layout_of(part, &hints, &mut parts)?;
            parts.all[id.0 as usize] = Described { title: self.show(part), layout };
        }
        Ok(Part::new(parts.all))
    }

    /// The one part of a value that crosses as it does to another script.
    pub(super) fn single_part(&mut self, ty: Ty) -> Part {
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

    fn library_args_of(&mut self, ty: Ty, names: &[&str]) -> Option<Vec<Ty>> {
        names.iter().find_map(|name| self.library_args(ty, name))
    }

    fn layout_of(&mut self, ty: Ty, hints: &Hints, parts: &mut Parts) -> Result<Layout, String> {
        let unfit = |ck: &mut Self| format!("the engine cannot show or save a `{}`", ck.show(ty));
        if let Some(found) = self.container(ty)
            && (self.is_opaque(found.key) || self.is_opaque(found.element))
        {
            return Ok(match found.builtin {
                VariantType::Array => Layout::List(parts.of(found.element, hints.element(0))),
                _ => Layout::Map(
                    parts.of(found.key, hints.arg(0)),
                    parts.of(found.element, hints.element(1)),
                ),
            });
        }
        if let Some(payload) = self.option_payload(ty) {
            return Ok(Layout::Option(parts.of(payload, hints.element(0))));
        }
        if !self.is_opaque(ty) {
            return match self.types.kind(ty) {
                TyKind::Fn(..) => Err(unfit(self)),
                _ => Ok(self.leaf(ty, hints)),
            };
        }
        if let Some(args) = self.library_args_of(ty, &["Vec", "Cons"]) {
            return Ok(Layout::List(parts.of(args[0], hints.element(0))));
        }
        if let Some(args) = self.library_args_of(ty, &["Set", "MutableSet"]) {
            return Ok(Layout::Set(parts.of(args[0], hints.element(0))));
        }
        if let Some(args) = self.library_args_of(ty, &["Map", "MutableMap"]) {
            let key = parts.of(args[0], hints.arg(0));
            return Ok(Layout::Map(key, parts.of(args[1], hints.element(1))));
        }
        if self.library_args(ty, "Char").is_some() {
            let (ty, limit) = (EngineType::STRING, Some(Limit::Letter));
            return Ok(Layout::Leaf(Leaf { ty, limit, hint: 0, hint_string: String::new() }));
        }
        let (Some((def, data)), Some((id, args))) = (self.data_of(ty), self.types.as_named(ty))
        else {
            return Err(unfit(self));
        };
        let (args, definition) = (args.to_vec(), self.types.def(id).clone());
        let is_library = self.world[def].module == ModuleId::LIBRARY;
        if is_library && (definition.name == "Pair" || definition.name.starts_with("Tuple")) {
            let place = |(index, &arg)| position(parts.of(arg, hints.arg(index)));
            return Ok(Layout::Tuple(args.iter().enumerate().map(place).collect()));
        }
        match definition.repr {
            Repr::Opaque(base) => {
                let base = self.types.substitute(base, &args);
                return self.layout_of(base, hints, parts);
            }
            Repr::Primitive(_) => return Err(unfit(self)),
            _ if is_library && data.sealed => return Err(unfit(self)),
            _ => {}
        }
        let mut cases = vec![];
        for (index, variant) in (0..).zip(definition.variants()) {
            let constructor = data.constructors[index as usize];
            let members = self.members((ty, index), constructor, &definition.params, hints, parts);
            let is_named = variant.fields.iter().all(|field| field.name.is_some());
            let is_struct = self.world[def].form.as_call().is_some_and(|it| it.0 == "defstruct");
            if is_named && (is_struct || definition.variants().len() == 1 && !members.is_empty()) {
                return Ok(Layout::Struct(members));
            }
            let title = variant.name.to_string();
            let payload = match &members[..] {
                [] => None,
                _ if is_named => Some(parts.add(title, Layout::Struct(members))),
                [only] => Some(only.part),
                _ => Some(parts.add(title, Layout::Tuple(members))),
            };
            let doc = self.own_doc(self.world[constructor].form.span);
            cases.push(Case { name: variant.name, payload, doc });
        }
        Ok(Layout::Sum(cases))
    }

    /// The fields of a variant, in a type whose parameters have been given `hints`.
    fn members(
        &mut self,
        (ty, variant): (Ty, u32),
        constructor: DefId,
        params: &[Name],
        hints: &Hints,
        parts: &mut Parts,
    ) -> Vec<Member> {
        let (form, module) = (self.world[constructor].form.clone(), self.world[constructor].module);
        let declared = self.signature(constructor).map(|it| it.params.clone()).unwrap_or_default();
        let types = self.types.field_types(ty, variant);
        let member = |(param, ty): (&Param, Ty)| {
            let written = match param.name.is_empty() {
                true => form.children().iter().find(|child| child.span == param.span),
                false => type_after(&form, param.span),
            };
            let hints = written.map_or_else(Hints::default, |written| {
                self.within(module, |ck| ck.written_hints(written, params, hints))
            });
            let doc = if param.name.is_empty() { String::new() } else { self.own_doc(param.span) };
            Member { name: godot_name(&param.name), doc, ..position(parts.of(ty, hints)) }
        };
        declared.iter().zip(types).map(member).collect()
    }

    /// The `;;;` comment above something that begins its line.
    fn own_doc(&self, span: Span) -> String {
        let before = &self.world.files.get(span.file).text[..span.start as usize];
        let line = before.rsplit('\n').next().unwrap_or_default();
        let is_first = line.chars().all(|it| it.is_whitespace() || "[(".contains(it));
        if is_first { self.line_and_doc(span).1 } else { String::new() }
    }

    /// The hints of a written type, in which each of `params` stands for an argument of `outer`.
    pub(super) fn written_hints(
        &mut self,
        written: &Form,
        params: &[Name],
        outer: &Hints,
    ) -> Hints {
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
