//! Node paths: where they lead, and when one that leads nowhere is let pass.

use turmeric_survey::{Code, Node, Search};
use turmeric_syntax::{Diagnostic, nearest};

use super::Uses;
use super::steps::{Access, Id, Kind, Way};
use super::values::{Fault, Outcome, Value, worded};
use crate::codes::{MISSING_NODE, NODE_TOO_EARLY};
use crate::wording::listing;

/// How many nodes are searched for one that has been moved.
const MAX_SEARCHED: usize = 2000;

/// A name without the number that the engine adds to tell siblings apart.
fn stem(name: &str) -> &str {
    name.trim_start_matches('%').trim_end_matches(|it: char| it.is_ascii_digit())
}

impl Uses<'_, '_, '_, '_> {
    /// The result of a method that goes from one node to another.
    pub(super) fn navigate(&mut self, access: &Access, from: &Value, place: usize) -> Outcome {
        let path = match access.name.as_str() {
            "get_parent" => Some("..".into()),
            _ => access.args.first().and_then(|&path| self.steps.literal(path)),
        };
        let Some(path) = path else { return Ok(Value::Unknown) };
        let survey = self.classes.survey;
        let (start, rest) = match path.strip_prefix("/root/") {
            Some(inner) => {
                let (top, rest) = inner.split_once('/').unwrap_or((inner, ""));
                let is_autoload = survey.settings().autoloads.contains_key(top);
                let start = match survey.links().scenes_with_root(top) {
                    _ if is_autoload => self.autoload(top),
                    [only] => {
                        survey.root_of(only).map_or(Value::Unknown, |root| self.of_node(&root))
                    }
                    [] if access.name == "get_node" => {
                        return self.missing_top(top, access.args[0]);
                    }
                    _ => Value::Unknown,
                };
                (start, rest)
            }
            // A node that is moved at run time has other relatives than its scene shows.
            None if path.starts_with('/')
                || path.starts_with("..") && self.source.code().has("reparent") =>
            {
                return Ok(Value::Unknown);
            }
            None => (from.clone(), path.as_str()),
        };
        let node = match self.node_of(&start, place) {
            _ if rest.is_empty() => return Ok(start),
            Ok(Some(node)) => node,
            other => return Ok(other.err().unwrap_or(Value::Unknown)),
        };
        let moves_children = |parent: &Node| {
            let script = self.classes.of_node(parent).and_then(|it| it.script);
            survey.scripts_with("reparent").any(|code| script.is_some_and(|it| it == code.path))
        };
        if rest.starts_with("..") && node.parent().is_some_and(moves_children) {
            return Ok(Value::Unknown);
        }
        match node.find(survey, rest) {
            // The script may have put another node in its place.
            Search::Found(found) if self.steps.given_names.contains(&found.name().into()) => {
                Ok(Value::Unknown)
            }
            Search::Found(found) => Ok(self.of_node(&found)),
            Search::Missing(parent, step) if access.name == "get_node" => {
                Err(Fault::Node(parent, step))
            }
            Search::Outside => Ok(Value::Outside),
            _ => Ok(Value::Unknown),
        }
    }

    /// A scene gives a node its script first, and its children and its parent later.
    pub(super) fn too_early(&self, id: Id, from: &Value, place: usize) -> Option<Fault> {
        let step = &self.steps.list[id];
        let adds_early = || {
            self.steps
                .additions
                .iter()
                .map(|&it| self.steps.list[it].function)
                .any(|it| it == "_init" || self.steps.certain_calls.contains(&it))
        };
        let is_early = step.function == "_init" && step.is_certain && !adds_early();
        (is_early && matches!(from, Value::Own) && self.places[place].node.is_some()).then(|| {
            let message =
                "this runs while the node is being made, before it has children or a parent";
            let help = "declare the field under `:onready`, or move the line to `_ready`";
            worded(NODE_TOO_EARLY, step.span, message.into(), help)
        })
    }

    /// `/root/Name`, where neither an autoload nor the root of a scene has that name.
    fn missing_top(&mut self, name: &str, path: Id) -> Outcome {
        let survey = self.classes.survey;
        if !survey.is_project()
            || survey.links().has_unread_scenes
            || self.steps.guards(name)
            || self.may_be_named(name)
        {
            return Ok(Value::Unknown);
        }
        let message =
            format!("there is no autoload `{name}`, and no scene has a root of that name");
        let warning = Diagnostic::warning(MISSING_NODE, self.steps.list[path].span, message);
        let help = "add the autoload under Project Settings > Globals, or correct the name";
        Err(Fault::Worded(
            warning.with_help(help).suggesting(name, survey.settings().autoloads.keys()).into(),
        ))
    }

    /// Whether some script may give a node this name, or make a scene whose root has it.
    fn may_be_named(&self, name: &str) -> bool {
        let (survey, stem) = (self.classes.survey, stem(name));
        let namers = || survey.scripts_with("name").chain(survey.scripts_with("set_name"));
        let own = || [&**self.source.code()].into_iter();
        let mut scenes =
            [name, stem].into_iter().flat_map(|it| survey.links().scenes_with_root(it));
        stem.is_empty()
            || own().chain(namers()).any(|code| code.gives_name(stem))
            || own().chain(survey.scripts_with(name)).any(|code| code.quotes(name))
                && own().chain(namers()).any(Code::forwards_name)
            || scenes.any(|scene| self.is_spawned(scene))
    }

    /// Whether this script may put a node of a name under a parent.
    fn may_add(&mut self, place: usize, parent: &Node, name: &str) -> bool {
        let steps = self.steps;
        let computes_name = steps.additions.iter().any(|&id| match &steps.list[id].kind {
            Kind::Access(Access { name, args, way, .. })
                if *name == "set_name" || *name == "name" && *way == Way::Set =>
            {
                args.first().is_some_and(|&name| steps.literal(name).is_none())
            }
            _ => false,
        });
        let is_slip =
            nearest(name, parent.child_names()).is_some_and(|near| stem(near) != stem(name));
        steps.additions.iter().any(|&id| {
            let (method, target, child) = match &steps.list[id].kind {
                Kind::Access(Access { name, receiver: Some(receiver), args, .. }) => {
                    match &args[..] {
                        [method, child, ..] if name.starts_with("call") => {
                            (steps.literal(*method), *receiver, Some(*child))
                        }
                        [new_parent, ..] if *name == "reparent" => {
                            (Some("add_child".into()), *new_parent, Some(*receiver))
                        }
                        _ => (Some(*name), *receiver, args.first().copied()),
                    }
                }
                &Kind::Named(object, method) => (steps.literal(method), object, None),
                _ => return false,
            };
            let target = self.value(target, place);
            let holder = match (
                method.unwrap_or_default().as_str(),
                self.node_of(&target, place).ok().flatten(),
            ) {
                ("name" | "set_name", _) => return false,
                ("add_child", node) => node,
                (_, node) => node.and_then(|node| node.parent().cloned()),
            };
            let is_here = holder.as_ref() == Some(parent);
            let given = match child.map(|child| self.value(child, place)) {
                Some(Value::Object(child)) if child.is_exact => {
                    child.node.map_or(child.native.to_string(), |it| it.name().into())
                }
                _ => return is_here && !is_slip,
            };
            is_here && computes_name || (is_here || holder.is_none()) && stem(&given) == stem(name)
        })
    }

    pub(super) fn missing_node(
        &mut self,
        id: Id,
        place: usize,
        parent: &Node,
        step: &str,
    ) -> Option<Diagnostic> {
        let Kind::Access(access) = &self.steps.list[id].kind else { return None };
        let (path, span) =
            (self.steps.literal(access.args[0])?, self.steps.list[access.args[0]].span);
        let is_made_unique = step.starts_with('%')
            && self.classes.survey.scripts_with("unique_name_in_owner").next().is_some();
        // A path that has been tested as a whole is guarded at each step.
        if self.steps.guards(step)
            || is_made_unique
            || self.may_be_named(step)
            || self.may_add(place, parent, step)
        {
            return None;
        }
        let (scene, name) = (parent.scene_path(), step.trim_start_matches('%'));
        let elsewhere = self.search(parent.root(), name);
        let (message, help) = if step.starts_with('%') {
            let unique = Vec::from_iter(
                parent.unique_scopes().flat_map(|(_, scene)| scene.unique_nodes.keys()),
            );
            let help = match (elsewhere, nearest(name, &unique)) {
                (Some(node), _)
                    if node.owner() == Some(parent.owner().unwrap_or(parent))
                        || node.owner() == Some(parent) =>
                {
                    format!(
                        "right-click `{name}` in the Scene dock, and choose Access as Unique Name"
                    )
                }
                (_, Some(near)) => format!("did you mean `%{near}`?"),
                (Some(node), _) => format!(
                    "a unique name holds only in its own scene; this one is at `{}`",
                    node.names().join("/")
                ),
                _ if unique.is_empty() => {
                    "add the node, and choose Access as Unique Name for it".into()
                }
                _ => format!("its unique names are {}", listing(unique)),
            };
            (format!("`{scene}` has no node with the unique name `{name}`"), help)
        } else {
            let children = parent.child_names();
            let help = match (nearest(name, &children), elsewhere) {
                (Some(near), _) => format!("did you mean `{near}`?"),
                (_, Some(node)) => {
                    format!("from the root, that scene has it at `{}`", node.names().join("/"))
                }
                _ if children.is_empty() => {
                    format!("add the node to `{}`, which has no children", parent.name())
                }
                _ => format!("`{}` has {}", parent.name(), listing(&children)),
            };
            let whole =
                if path == step { String::new() } else { format!(", so `{path}` leads nowhere") };
            (format!("`{}` has no child `{name}` in `{scene}`{whole}", parent.name()), help)
        };
        Some(Diagnostic::warning(MISSING_NODE, span, message).with_help(help))
    }

    /// The nearest node of a name below another.
    fn search(&self, root: &Node, name: &str) -> Option<Node> {
        let mut pending = std::collections::VecDeque::from([root.clone()]);
        for _ in 0..MAX_SEARCHED {
            let node = pending.pop_front()?;
            let child = |name| node.child(self.classes.survey, name);
            if let Some(found) = child(name) {
                return Some(found);
            }
            let room = MAX_SEARCHED.saturating_sub(pending.len());
            pending.extend(node.child_names().into_iter().take(room).filter_map(child));
        }
        None
    }
}
