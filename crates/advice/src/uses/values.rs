//! What each step gives at one place, and what is wrong with it there.

use std::rc::Rc;

use turmeric_compiler::SymbolKind;
use turmeric_engine_api::{EngineType, VariantType};
use turmeric_godot_types::{MemberOutline, Outlines, type_text};
use turmeric_project::paths;
use turmeric_project::scene::{self, Link};
use turmeric_survey::Node;
use turmeric_syntax::{Diagnostic, Name, Span};

use super::Uses;
use super::places::{ANYWHERE, NOWHERE};
use super::steps::{Id, Kind, Variable};
use crate::classes::{Sought, Subject};
use crate::codes::{WRONG_CLASS, WRONG_VALUE};
use crate::wording::being;

/// How many variables may lead to one another. It also ends those that lead to themselves.
const MAX_DEPTH: usize = 64;

#[derive(Clone)]
pub(super) enum Value {
    Unknown,
    /// It differs from place to place, and none has been chosen.
    Unplaced,
    /// It lies above the root of the place's scene.
    Outside,
    Plain(VariantType),
    /// `self`.
    Own,
    Object(Subject),
    /// A `PackedScene`, by its path.
    Scene(Name),
    /// A script, by its path.
    Class(Name),
    /// A method or a signal as a value, or an enum of GDScript's.
    Member(Rc<MemberOutline>),
}

impl Value {
    pub fn of_type(ty: EngineType) -> Self {
        match (ty, ty.variant_type()) {
            (EngineType::Object(object), _) => Self::Object(Subject::of_type(object)),
            (_, VariantType::Nil) => Self::Unknown,
            (_, builtin) => Self::Plain(builtin),
        }
    }
}

/// Those that take a search to excuse or to word wait until the places have been weighed.
#[derive(Clone)]
pub(super) enum Fault {
    /// The node has no child for that step of a path.
    Node(Node, String),
    Member {
        owner: Value,
        written: Name,
        sought: Sought,
        span: Span,
    },
    Worded(Rc<Diagnostic>),
}

/// A step's value, or why it has none.
pub(super) type Outcome = Result<Value, Fault>;

pub(super) fn worded(
    code: &'static str,
    span: Span,
    message: String,
    help: impl Into<String>,
) -> Fault {
    Fault::Worded(Diagnostic::warning(code, span, message).with_help(help).into())
}

impl Uses<'_, '_, '_, '_> {
    pub(super) fn outcome(&mut self, id: Id, place: usize) -> Outcome {
        if place != ANYWHERE {
            match self.outcome(id, ANYWHERE) {
                Ok(Value::Unplaced) => {}
                everywhere => return everywhere,
            }
        }
        if let Some(known) = self.places[place].outcomes.get(&id) {
            return known.clone();
        }
        self.depth += 1;
        let outcome =
            if self.depth > MAX_DEPTH { Ok(Value::Unknown) } else { self.work_out(id, place) };
        self.depth -= 1;
        self.places[place].outcomes.insert(id, outcome.clone());
        outcome
    }

    /// After a fault, nothing more is said of what follows from it.
    pub(super) fn value(&mut self, id: Id, place: usize) -> Value {
        self.outcome(id, place).unwrap_or(Value::Unknown)
    }

    fn work_out(&mut self, id: Id, place: usize) -> Outcome {
        let step = &self.steps.list[id];
        Ok(match &step.kind {
            Kind::Own => Value::Own,
            Kind::Resource(location) => self.resource(location).unwrap_or(Value::of_type(step.ty)),
            Kind::Script(path) => Value::Class(*path),
            Kind::Autoload(name) => self.autoload(name),
            Kind::New => match Value::of_type(step.ty) {
                Value::Object(subject) => Value::Object(self.made(subject)),
                other => other,
            },
            Kind::Variable(variable) => self.variable(*variable, step.ty, place),
            &Kind::Convert(inner) => {
                let value = self.value(inner, place);
                // What has been tested is converted only where the test has passed.
                if self.steps.tests(inner) && step.ty != EngineType::Variant {
                    return Ok(Value::of_type(step.ty));
                }
                return self.given_as(value, id, place);
            }
            Kind::Closure(types) => {
                let params = types.iter().map(|&ty| (Name::default(), ty)).collect();
                Value::Member(
                    MemberOutline::new("", SymbolKind::Method, EngineType::Variant)
                        .taking(params)
                        .into(),
                )
            }
            &Kind::Named(object, name) => return self.named(id, object, name, place),
            Kind::Access(access) => return self.access(id, access, place),
            Kind::Either(..) if step.ty.variant_type() == VariantType::Object => Value::Unknown,
            Kind::Other | Kind::Text(_) | Kind::Number(_) | Kind::Either(..) => {
                Value::of_type(step.ty)
            }
        })
    }

    /// An object that has just been made, and so is of no subclass.
    pub(super) fn made(&mut self, subject: Subject) -> Subject {
        Subject { native: self.classes.native(&subject), is_exact: true, ..subject }
    }

    /// A value that a step gives as its own type.
    pub(super) fn given_as(&mut self, value: Value, id: Id, place: usize) -> Outcome {
        let step = &self.steps.list[id];
        let is_loose = matches!(step.ty.variant_type(), VariantType::Nil | VariantType::Bool);
        match value {
            Value::Unplaced | Value::Outside => Ok(value),
            _ if is_loose => Ok(value),
            _ if !self.fits(&value, step.ty)
                && !matches!(value, Value::Plain(_) if matches!(step.kind, Kind::Convert(_)) && self.is_static(id)) =>
            {
                let (found, wanted) = (self.title(&value), type_text(step.ty));
                let written = self.source.text_at(step.span);
                let what = if written.contains(['(', ' ']) {
                    "this".into()
                } else {
                    format!("`{written}`")
                };
                let node = self.node_of(&value, place).ok().flatten();
                let scene =
                    node.map(|node| format!(" in `{}`", node.scene_path())).unwrap_or_default();
                let code = if matches!(value, Value::Plain(_)) { WRONG_VALUE } else { WRONG_CLASS };
                let message =
                    format!("{what} {}{scene}, but is used as a `{wanted}`", being(&found));
                Err(worded(
                    code,
                    step.span,
                    message,
                    if scene.is_empty() {
                        "change the type that is written for it, or the member that it names"
                    } else {
                        "change the node's type or script in the scene, or the type that is written for it"
                    },
                ))
            }
            Value::Object(Subject { is_exact: false, .. }) | Value::Unknown | Value::Plain(_) => {
                Ok(Value::of_type(step.ty))
            }
            _ => Ok(value),
        }
    }

    /// Whether a conversion is of a value whose type the compiler knew, and so has allowed.
    fn is_static(&self, id: Id) -> bool {
        matches!(self.steps.list[id].kind, Kind::Convert(inner) if self.steps.list[inner].ty != EngineType::Variant)
    }

    pub(super) fn fits(&mut self, value: &Value, to: EngineType) -> bool {
        match value {
            Value::Plain(ty) => self.classes.type_fits(EngineType::Builtin(*ty), to),
            Value::Member(member) if member.kind == SymbolKind::Method => {
                self.fits(&Value::Plain(VariantType::Callable), to)
            }
            _ => self.subject(value).is_none_or(|subject| self.classes.object_fits(&subject, to)),
        }
    }

    pub(super) fn subject(&mut self, value: &Value) -> Option<Subject> {
        match value {
            Value::Object(subject) => Some(subject.clone()),
            Value::Own => self.classes.ck.objects_of(self.source.module).map(Subject::of_type),
            Value::Scene(_) => Some(Subject {
                native: "PackedScene".into(),
                script: None,
                is_exact: true,
                node: None,
            }),
            _ => None,
        }
    }

    /// A value's type as a person knows it.
    pub(super) fn title(&mut self, value: &Value) -> String {
        match value {
            Value::Plain(ty) => type_text(EngineType::Builtin(*ty)),
            Value::Class(path) => self.classes.title(&Subject {
                native: *path,
                script: Some(*path),
                is_exact: true,
                node: None,
            }),
            Value::Member(member) if member.kind == SymbolKind::Type => member.name.to_string(),
            Value::Member(member) if member.kind == SymbolKind::Signal => "Signal".into(),
            Value::Member(_) => "Callable".into(),
            _ => {
                self.subject(value).map_or("Variant".into(), |subject| self.classes.title(&subject))
            }
        }
    }

    /// The node of a scene that a value is. The error is what stands for that at no place in particular.
    pub(super) fn node_of(&self, value: &Value, place: usize) -> Result<Option<Node>, Value> {
        match value {
            Value::Own if place == ANYWHERE => Err(Value::Unplaced),
            Value::Own if place != NOWHERE => Ok(self.places[place].node.clone()),
            Value::Object(subject) => Ok(subject.node.clone()),
            _ => Ok(None),
        }
    }

    pub(super) fn of_node(&self, node: &Node) -> Value {
        self.classes.of_node(node).map_or(Value::Unknown, Value::Object)
    }

    pub(super) fn resource(&self, location: &str) -> Option<Value> {
        let path = self.classes.survey.path_at(location)?;
        match &*paths::extension(&path) {
            "tscn" => Some(Value::Scene(path.as_str().into())),
            "gd" | "tur" => Some(Value::Class(path.as_str().into())),
            "tres" => self
                .classes
                .of_resource(self.classes.survey.scene(&path)?.ok()?.resources.last()?)
                .map(Value::Object),
            _ => None,
        }
    }

    pub(super) fn autoload(&mut self, name: &str) -> Value {
        let setting = self.classes.survey.settings().autoloads.get(name);
        match setting.and_then(|setting| self.resource(setting.trim_start_matches('*'))) {
            Some(Value::Scene(path)) => self
                .classes
                .survey
                .root_of(&path)
                .map_or(Value::Unknown, |root| self.of_node(&root)),
            Some(Value::Class(path)) => self.instance_of(path),
            _ => Value::Unknown,
        }
    }

    pub(super) fn instance_of(&mut self, script: Name) -> Value {
        let subject = |native| Subject { native, script: Some(script), is_exact: true, node: None };
        // A script with no `:extends` is put on whatever is needed.
        let native = self.classes.native_of(script).filter(|native| *native != "Object");
        native.map(subject).map_or(Value::Unknown, Value::Object)
    }

    fn variable(&mut self, variable: Variable, ty: EngineType, place: usize) -> Value {
        let source = self.steps.sources.get(&variable).copied();
        let export = match variable {
            Variable::Field(slot) => {
                self.source.fields.get(&slot).filter(|field| field.is_exported)
            }
            Variable::Local(..) => None,
        };
        match (ty.variant_type(), export, source) {
            (VariantType::Object, Some(export), None | Some(Some(_))) => {
                let stored = match self.node_of(&Value::Own, place) {
                    Ok(node) => node.and_then(|node| self.stored(&node, &export.name)),
                    Err(unplaced) => return unplaced,
                };
                stored.unwrap_or(Value::of_type(ty))
            }
            (
                VariantType::Object
                | VariantType::Nil
                | VariantType::Signal
                | VariantType::Callable,
                None,
                Some(Some(source)),
            ) => {
                match self.value(source, place) {
                    // A field that starts as one value may be given any other by another script.
                    Value::Plain(_)
                    | Value::Class(_)
                    | Value::Scene(_)
                    | Value::Object(Subject { node: None, .. })
                        if matches!(variable, Variable::Field(_)) =>
                    {
                        Value::of_type(ty)
                    }
                    // A variable's written type says more than that of a null.
                    Value::Unknown if matches!(self.steps.list[source].kind, Kind::Other) => {
                        Value::of_type(ty)
                    }
                    value => value,
                }
            }
            // The result of `get-node` is of a class that allows any member.
            (VariantType::Object, _, Some(None)) if ty == EngineType::object("Node") => {
                Value::Unknown
            }
            _ => Value::of_type(ty),
        }
    }

    /// The scene or the node that has been chosen for an export.
    fn stored(&self, node: &Node, export: &str) -> Option<Value> {
        let survey = self.classes.survey;
        match &node.stored().find(|(_, stored)| stored.key == export)?.1.value {
            scene::Value::Link(Link::File(file)) => {
                self.resource(&survey.resolve(file)).filter(|it| matches!(it, Value::Scene(_)))
            }
            scene::Value::Node(path) => match node.find(survey, path) {
                turmeric_survey::Search::Found(node) => Some(self.of_node(&node)),
                _ => None,
            },
            _ => None,
        }
    }
}
