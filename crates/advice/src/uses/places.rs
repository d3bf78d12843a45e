//! Weighs what is wrong with a step at each node that runs the script.
//!
//! A scene that instances or inherits another can only add to it. So a step that is right in the
//! script's own scene is right wherever that is used, and those others are looked at only to excuse a
//! step that is wrong, or to follow a path that leaves the scene.

use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_project::scene::{self, Link, SceneNode, Stored};
use turmeric_survey::{Node, Spot};
use turmeric_syntax::Diagnostic;

use super::Uses;
use super::steps::Id;
use super::values::{Fault, Outcome, Value};
use crate::classes::{Lookup, Sought};

/// The place that stands for all. A step that needs a node is [`Value::Unplaced`] there.
pub(super) const ANYWHERE: usize = 0;

/// The place of a script that is in no scene, or in one that cannot be known.
pub(super) const NOWHERE: usize = 1;

/// How many of the nodes that are given a script it is checked at.
const MAX_ATTACHED: usize = 1000;

/// With those in the scenes that use theirs. Past this, nothing is said.
const MAX_PLACES: usize = 20_000;

/// How many scenes deep the instances of a scene are followed.
const MAX_LIFTS: usize = 16;

#[derive(Default)]
pub(super) struct Place {
    pub node: Option<Node>,
    pub outcomes: FxHashMap<Id, Outcome>,
    /// The same node in each scene that instances or inherits this one's, once they are needed.
    lifts: Option<Vec<usize>>,
}

impl Uses<'_, '_, '_, '_> {
    fn add_place(&mut self, node: Node) -> usize {
        if self.places.len() >= MAX_PLACES {
            return NOWHERE;
        }
        self.places.push(Place { node: Some(node), ..Place::default() });
        self.places.len() - 1
    }

    pub(super) fn attached(&mut self) -> Vec<usize> {
        if self.attached.is_none() {
            let (survey, path) = (self.classes.survey, self.source.file.path);
            let family = survey.links().family(&path);
            let spots = family.iter().flat_map(|script| survey.links().attachments(script));
            // Copies that stand side by side, as coins in a level do, all have the same to say.
            let mut seen = FxHashSet::default();
            let is_new = |spot: &&Spot| {
                let SceneNode { parent, children, instance, object, .. } = spot.entry();
                let has_objects =
                    |it: &Stored| matches!(it.value, scene::Value::Link(_) | scene::Value::Node(_));
                let script =
                    if let Some(Link::File(file)) = &object.script { &*file.path } else { "" };
                let instance = instance.as_ref().map(|file| file.path.clone());
                !children.is_empty()
                    || object.stored.iter().any(has_objects)
                    || instance.is_none() && object.class.is_none()
                    || seen.insert((
                        spot.path.clone(),
                        *parent,
                        instance,
                        object.class.clone(),
                        script.to_owned(),
                    ))
            };
            let nodes =
                spots.filter(is_new).take(MAX_ATTACHED).filter_map(|spot| survey.node_at(spot));
            let mut places = Vec::from_iter(nodes.map(|node| self.add_place(node)));
            places.extend(places.is_empty().then_some(NOWHERE));
            self.attached = Some(places);
        }
        self.attached.clone().unwrap_or_default()
    }

    fn lifts(&mut self, place: usize) -> Vec<usize> {
        let (None, Some(node)) = (&self.places[place].lifts, self.places[place].node.clone())
        else {
            return self.places[place].lifts.clone().unwrap_or_default();
        };
        let survey = self.classes.survey;
        let roots =
            survey.links().instances(node.scene_path()).iter().filter_map(|it| survey.node_at(it));
        let lifted = roots.filter_map(|root| root.descend(survey, node.names()));
        // One that is given another script is a place of that script's.
        let lifted = Vec::from_iter(lifted.filter(|lifted| lifted.script() == node.script()));
        let lifts = Vec::from_iter(lifted.into_iter().map(|node| self.add_place(node)));
        self.places[place].lifts.insert(lifts).clone()
    }

    /// Whether a script may make a scene at run time, and put it anywhere.
    pub(super) fn is_spawned(&self, scene: &str) -> bool {
        let survey = self.classes.survey;
        let file = scene.rsplit('/').next().unwrap_or(scene);
        survey.links().is_held(scene)
            || self.source.code().has(file)
            || survey.scripts_with(file).next().is_some()
            || survey.uid_of(scene).is_some_and(|uid| survey.scripts_with(&uid).next().is_some())
    }

    /// Adds the outcome at a place, or in its stead those in the scenes that use the place's.
    fn gather(&mut self, id: Id, place: usize, depth: usize, all: &mut Vec<(usize, Outcome)>) {
        let own = self.outcome(id, place);
        let is_open = matches!(own, Err(_) | Ok(Value::Outside));
        let lifts = if is_open && depth < MAX_LIFTS { self.lifts(place) } else { vec![] };
        let start = all.len();
        lifts.into_iter().for_each(|lift| self.gather(id, lift, depth + 1, all));
        let scene = self.places[place].node.as_ref().map(|node| node.scene_path().clone());
        match own {
            Err(_) if all[start..].iter().any(|(_, outcome)| outcome.is_ok()) => {}
            Ok(Value::Outside)
                if all.len() > start && !scene.is_some_and(|it| self.is_spawned(&it)) => {}
            Err(_) => drop(all.splice(start.., [(place, own)])),
            Ok(_) => all.push((place, own)),
        }
    }

    /// What a step comes to in each scene that has a say.
    pub(super) fn outcomes(&mut self, id: Id) -> Vec<(usize, Outcome)> {
        let mut all = vec![];
        match self.outcome(id, ANYWHERE) {
            Ok(Value::Unplaced) => {
                self.attached().into_iter().for_each(|place| self.gather(id, place, 0, &mut all))
            }
            everywhere => all.push((ANYWHERE, everywhere)),
        }
        all
    }

    /// A step that is right in one scene may be guarded in ways that cannot be seen, as by an export
    /// that says whether the node is there. It is wrong in another only if it must run there.
    pub(super) fn verdict(&mut self, id: Id) -> Option<Diagnostic> {
        if matches!(self.outcome(id, ANYWHERE), Ok(value) if !matches!(value, Value::Unplaced)) {
            return None;
        }
        let outcomes = self.outcomes(id);
        let is_always_wrong = outcomes.iter().all(|(_, outcome)| outcome.is_err());
        let mut faults =
            outcomes.into_iter().filter_map(|(place, outcome)| Some((place, outcome.err()?)));
        let (place, fault) =
            faults.find(|&(place, _)| is_always_wrong || self.must_run(id, place))?;
        match fault {
            Fault::Node(parent, step) => self.missing_node(id, place, &parent, &step),
            Fault::Member { owner, written, sought, span } => {
                self.missing_member(&owner, written, sought, span)
            }
            Fault::Worded(warning) => Some(Diagnostic::clone(&warning)),
        }
    }

    fn must_run(&mut self, id: Id, place: usize) -> bool {
        let step = &self.steps.list[id];
        let name = step.function;
        let is_called =
            name.is_empty() || name.starts_with('_') || self.steps.certain_calls.contains(&name);
        let subject = self.places[place].node.as_ref().and_then(|node| self.classes.of_node(node));
        let is_ours = |member: turmeric_godot_types::MemberOutline| {
            member.place.is_some_and(|(at, _)| at.file == self.source.id)
        };
        step.is_certain
            && is_called
            && match self.classes.script_member(
                subject.and_then(|it| it.script),
                &name,
                Sought::Method,
            ) {
                Lookup::Found(method) => is_ours(method),
                Lookup::Unsure => false,
                Lookup::Absent => true,
            }
    }
}
