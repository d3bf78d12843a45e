//! A script's typed trees, boiled down to what it does with the engine. Each step comes after its
//! operands, but a variable may be read before the step that gives it its value.

use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_engine_api::EngineType;
use turmeric_ir::LocalId;
use turmeric_syntax::{Name, Span};

mod lowering;

pub(super) type Id = usize;

pub(super) struct Step {
    pub kind: Kind,
    pub ty: EngineType,
    pub span: Span,
    /// The function that it is in, in Godot's spelling. That is `_init` for a field's first
    /// value, and empty for that of an `:onready` field or a definition.
    pub function: Name,
    /// It runs whenever that function does.
    pub is_certain: bool,
}

pub(super) enum Kind {
    /// Only its type is known.
    Other,
    /// `self`.
    Own,
    Text(Name),
    Number(i64),
    Resource(Name),
    Script(Name),
    Autoload(Name),
    New,
    Variable(Variable),
    Convert(Id),
    /// One of two values.
    Either(Id, Id),
    /// A function, with the types of its parameters.
    Closure(Vec<EngineType>),
    /// A `Callable` or a `Signal`, made from an object and a name.
    Named(Id, Id),
    Access(Access),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    /// By the number of its function.
    Local(usize, LocalId),
    /// A field of `self`, by its slot.
    Field(u32),
}

pub(super) struct Access {
    /// Absent for a singleton and for a static method.
    pub receiver: Option<Id>,
    /// The engine's class, if the compiler has found the method there.
    pub class: Option<Name>,
    pub name: Name,
    pub written: Name,
    pub way: Way,
    pub args: Vec<Id>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Get,
    Set,
    Call,
    GetOrCall,
}

/// What makes two steps give the same object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Own,
    Path(Name),
    Variable(Variable),
    Step(Id),
}

#[derive(Default)]
pub(super) struct Steps {
    pub list: Vec<Step>,
    /// Those before this are of the initialisers of a base's fields.
    first_own: Id,
    /// The one step that gives each variable its value, or `None` if several may.
    pub sources: FxHashMap<Variable, Option<Id>>,
    /// The objects whose class or members the script tests.
    tested: FxHashSet<Origin>,
    /// Those that it tests in ways that say less: by group, or with a function of its own.
    vetted: FxHashSet<Origin>,
    /// The steps whose values it keeps in a variable, and reads in a condition.
    pub doubted: FxHashSet<Id>,
    /// The names that it gives to nodes.
    pub given_names: FxHashSet<Name>,
    /// The names and paths that it tests for or makes, in Godot's spelling.
    guarded: FxHashSet<String>,
    /// The methods that it calls whenever the caller runs.
    pub certain_calls: FxHashSet<Name>,
    /// The steps that may put a node in the tree or name one.
    pub additions: Vec<Id>,
    /// It writes a file whose path it computes.
    pub writes_files: bool,
}

/// Methods that ask whether something is there.
const TESTS: [&str; 17] = [
    "has_node",
    "has_node_and_resource",
    "get_node_or_null",
    "find_child",
    "has_method",
    "has_signal",
    "has_user_signal",
    "is_class",
    "has_action",
    "has_animation",
    "has_animation_library",
    "has_group",
    "exists",
    "file_exists",
    "dir_exists",
    "dir_exists_absolute",
    "has_id",
];

const ADDITIONS: [&str; 5] = ["add_child", "add_sibling", "reparent", "replace_by", "set_name"];

/// The flag of `FileAccess/open` that needs the file to be there.
pub(super) const READ: i64 = 1;

impl Steps {
    pub fn own(&self) -> impl Iterator<Item = Id> + use<> {
        self.first_own..self.list.len()
    }

    fn note(&mut self, id: Id) {
        let (name, receiver, args) = match &self.list[id].kind {
            Kind::Access(access) => (access.name, access.receiver, access.args.clone()),
            &Kind::Named(object, name) => {
                (self.literal(name).unwrap_or_default(), Some(object), vec![])
            }
            _ => return,
        };
        let forwarded =
            args.first().and_then(|&it| self.literal(it)).filter(|_| name.starts_with("call"));
        if name == "name"
            || [Some(name), forwarded].iter().flatten().any(|it| ADDITIONS.contains(&it.as_str()))
        {
            self.additions.push(id);
        }
        let is_reading =
            args.get(1).is_some_and(|&flag| matches!(self.list[flag].kind, Kind::Number(READ)));
        let writes =
            ["save", "copy", "make_dir", "take_over_path"].iter().any(|it| name.starts_with(it))
                || name.starts_with("open") && args.len() > 1 && !is_reading;
        let literals =
            Vec::from_iter(args.iter().flat_map(|&arg| self.literals(arg)).map(|(text, _)| text));
        self.writes_files |= writes && literals.iter().all(|text| !text.contains("://"));
        if writes || TESTS.contains(&name.as_str()) {
            let parts = literals.iter().flat_map(|text| text.split('/').chain([text.as_str()]));
            self.guarded.extend(parts.map(|part| part.trim_start_matches('%').replace('-', "_")));
        }
        if matches!(name.as_str(), "name" | "set_name") {
            self.given_names.extend(literals);
        }
        if name == "is_in_group" {
            self.vetted.extend(receiver.map(|receiver| self.origin(receiver)));
        }
        if matches!(name.as_str(), "has_method" | "has_signal" | "is_class") {
            let origin = receiver.map(|receiver| self.origin(receiver));
            self.tested.extend(origin.filter(|origin| *origin != Origin::Own));
        }
    }

    /// Whether the script tests for a node, a member or a file of this name, or makes it.
    pub fn guards(&self, name: &str) -> bool {
        self.guarded.contains(&name.trim_start_matches('%').replace('-', "_"))
    }

    pub fn tests(&self, object: Id) -> bool {
        self.tested.contains(&self.origin(object))
    }

    /// Whether a step gives nothing.
    pub fn is_statement(&self, id: Id) -> bool {
        self.list[self.first_of(id, false)].ty == EngineType::Void
    }

    pub fn vets(&self, object: Id) -> bool {
        let origin = self.origin(object);
        origin != Origin::Own && self.vetted.contains(&origin)
    }

    /// The step that another merely passes on.
    fn passed_on(&self, id: Id, follows_fields: bool) -> Option<Id> {
        match self.list[id].kind {
            Kind::Convert(inner) => Some(inner),
            Kind::Variable(Variable::Field(_)) if !follows_fields => None,
            Kind::Variable(variable) => *self.sources.get(&variable)?,
            _ => None,
        }
    }

    fn first_of(&self, id: Id, follows_fields: bool) -> Id {
        const LONGEST_CHAIN: usize = 32;
        let chain = std::iter::successors(Some(id), |&id| self.passed_on(id, follows_fields));
        chain.take(LONGEST_CHAIN).last().unwrap_or(id)
    }

    fn origin(&self, id: Id) -> Origin {
        let id = self.first_of(id, true);
        match &self.list[id].kind {
            Kind::Own => Origin::Own,
            Kind::Variable(variable) => Origin::Variable(*variable),
            Kind::Autoload(name) => Origin::Path(*name),
            Kind::Access(Access { name, args, .. })
                if name.starts_with("get_") || *name == "instantiate" =>
            {
                Origin::Path(args.first().and_then(|&path| self.literal(path)).unwrap_or(*name))
            }
            _ => Origin::Step(id),
        }
    }

    /// The texts that a step may give, where it is written as one, or as a choice between some.
    /// A field is not followed, since any script may assign it.
    pub fn literals(&self, id: Id) -> Vec<(Name, Span)> {
        const MOST: usize = 64;
        let (mut found, mut pending) = (vec![], vec![id]);
        for _ in 0..MOST {
            let Some(step) = pending.pop().map(|id| &self.list[self.first_of(id, false)]) else {
                break;
            };
            match step.kind {
                Kind::Text(text) => found.push((text, step.span)),
                Kind::Either(first, second) => pending.extend([second, first]),
                _ => {}
            }
        }
        found
    }

    /// The one text that a step always gives.
    pub fn literal(&self, id: Id) -> Option<Name> {
        if let Kind::Text(text) = self.list[self.first_of(id, false)].kind {
            Some(text)
        } else {
            None
        }
    }
}
