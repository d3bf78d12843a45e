//! The nodes that a scene would make, through the scenes that it instances and inherits.
//!
//! A node is worked out when a path reaches it. The whole tree never is, since a few scenes that
//! each instance the next many times describe more nodes than fit in memory.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use turmeric_project::scene::{Link, Scene, SceneNode, Section, Stored, Value};

use crate::{Spot, Survey};

/// How many scenes may inherit one another. It also ends a scene that inherits itself.
const MAX_INHERITED: usize = 64;

#[derive(Clone)]
pub struct Node(Rc<Inner>);

struct Inner {
    parent: Option<Node>,
    /// What each scene says of it. The outermost comes first, and wins.
    layers: Vec<Spot>,
}

/// Where a path leads.
pub enum Search {
    Found(Node),
    /// That node has no child, or unique node, for that step.
    Missing(Node, String),
    /// Above the root, where only a scene that instances this one can tell.
    Outside,
    /// Into something that cannot be read, such as an imported model.
    Unknown,
}

impl Spot {
    pub fn entry(&self) -> &SceneNode {
        &self.scene.nodes[self.index]
    }
}

impl Survey {
    pub fn root_of(&self, scene: &str) -> Option<Node> {
        Some(Node::new(self, None, vec![self.root_spot(scene)?]))
    }

    fn root_spot(&self, path: &str) -> Option<Spot> {
        let scene = self.scene(path)?.ok().filter(|scene| !scene.nodes.is_empty())?;
        Some(Spot { path: path.into(), scene, index: 0 })
    }

    /// The node of an entry, in the tree of its own scene.
    pub fn node_at(&self, spot: &Spot) -> Option<Node> {
        let root = Node::new(self, None, vec![Spot { index: 0, ..spot.clone() }]);
        root.descend(self, spot.scene.names_to(spot.index))
    }

    /// The names of the animations in a library or in sprite frames.
    fn animations_in(&self, scene: &Scene, link: &Link) -> Option<Vec<String>> {
        let names = |section: &Section| match section.class.as_deref()? {
            "AnimationLibrary" => Some(section.animations.clone().unwrap_or_default()),
            "SpriteFrames" => Some(section.animations.clone().unwrap_or(vec!["default".into()])),
            _ => None,
        };
        match link {
            Link::Inner(index) => names(scene.resources.get(*index)?),
            Link::File(file) => names(self.scene(&self.resolve(file))?.ok()?.resources.last()?),
            Link::Null => None,
        }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        let [one, other] = [self, other].map(|node| (node.scene_path(), node.names()));
        one == other
    }
}

impl Node {
    fn new(survey: &Survey, parent: Option<Node>, entries: Vec<Spot>) -> Self {
        let instanced =
            |spot: &Spot| survey.root_spot(&survey.resolve(spot.entry().instance.as_ref()?));
        let with_bases = |spot| std::iter::successors(Some(spot), instanced).take(MAX_INHERITED);
        let mut layers = Vec::from_iter(entries.into_iter().flat_map(with_bases));
        // Scenes that instance each other would otherwise have more layers at each step.
        let mut seen = BTreeSet::new();
        layers.retain(|spot| seen.insert((spot.path.clone(), spot.index)));
        Self(Rc::new(Inner { parent, layers }))
    }

    pub fn parent(&self) -> Option<&Node> {
        self.0.parent.as_ref()
    }

    fn lineage(&self) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    pub fn root(&self) -> &Node {
        self.lineage().last().unwrap_or(self)
    }

    pub fn layers(&self) -> &[Spot] {
        &self.0.layers
    }

    pub fn name(&self) -> &str {
        &self.layers()[0].entry().name
    }

    /// The scene whose tree it is in.
    pub fn scene_path(&self) -> &Arc<str> {
        &self.root().layers()[0].path
    }

    /// The names that lead to it from the root.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::from_iter(self.lineage().map(Node::name));
        names.pop();
        names.reverse();
        names
    }

    /// Absent if it comes from something that cannot be read.
    pub fn class(&self) -> Option<&str> {
        self.layers().iter().find_map(|spot| spot.entry().object.class.as_deref())
    }

    pub fn script(&self) -> Option<&Link> {
        let script = self.layers().iter().find_map(|spot| spot.entry().object.script.as_ref());
        script.filter(|script| **script != Link::Null)
    }

    /// Each value that is stored for it, the winning one of a name first.
    pub fn stored(&self) -> impl Iterator<Item = (&Spot, &Stored)> {
        let layers = self.layers().iter();
        layers.flat_map(|spot| spot.entry().object.stored.iter().map(move |it| (spot, it)))
    }

    pub fn child_names(&self) -> BTreeSet<&str> {
        self.layers().iter().flat_map(|spot| spot.entry().children.keys()).map(|it| &**it).collect()
    }

    pub fn child(&self, survey: &Survey, name: &str) -> Option<Node> {
        let entry =
            |spot: &Spot| Some(Spot { index: *spot.entry().children.get(name)?, ..spot.clone() });
        let entries = Vec::from_iter(self.layers().iter().filter_map(entry));
        (!entries.is_empty()).then(|| Self::new(survey, Some(self.clone()), entries))
    }

    pub fn descend<'a>(
        &self,
        survey: &Survey,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Option<Node> {
        names.into_iter().try_fold(self.clone(), |node, name| node.child(survey, name))
    }

    /// The root of the scene that added it.
    pub fn owner(&self) -> Option<&Node> {
        let is_defining = |spot: &&Spot| {
            spot.index > 0
                && (spot.entry().object.class.is_some() || spot.entry().instance.is_some())
        };
        let spot = self.layers().iter().rfind(is_defining)?;
        self.lineage().nth(spot.scene.names_to(spot.index).len())
    }

    /// The nodes that `%Name` finds from here, each with the root of its scene and its entry there.
    /// As in the engine, those of the node's own scene come before those of its owner's.
    pub fn unique_scopes(&self) -> impl Iterator<Item = (&Node, &Scene)> {
        [Some(self), self.owner()].into_iter().flatten().flat_map(|root| {
            let own = root.layers().iter().filter(|spot| spot.index == 0);
            own.map(move |spot| (root, &*spot.scene))
        })
    }

    /// Follows a relative path, as `get_node` does.
    pub fn find(&self, survey: &Survey, path: &str) -> Search {
        let (mut node, names) = (self.clone(), path.split(':').next().unwrap_or(path));
        for step in names.split('/').filter(|step| !matches!(*step, "" | ".")) {
            let next = match step.strip_prefix('%') {
                _ if step == ".." => node.parent().cloned(),
                Some(name) => node.unique_scopes().find_map(|(root, scene)| {
                    root.descend(survey, scene.names_to(*scene.unique_nodes.get(name)?))
                }),
                None => node.child(survey, step),
            };
            node = match next {
                Some(next) => next,
                None if step == ".." => return Search::Outside,
                // The engine's own nodes have inner children, and give them such names.
                None if node.class().is_none() || step.starts_with(['_', '@']) => {
                    return Search::Unknown;
                }
                None => return Search::Missing(node, step.to_owned()),
            };
        }
        Search::Found(node)
    }

    /// What an `AnimationPlayer` or an animated sprite can play, if all of that is known.
    pub fn animations(&self, survey: &Survey) -> Option<Vec<String>> {
        if let Some(live) =
            self.layers().iter().find_map(|it| it.entry().object.animations.as_ref())
        {
            return Some(live.clone());
        }
        let (mut names, mut keys) = (None::<Vec<String>>, BTreeSet::new());
        for (spot, Stored { key, value, .. }) in self.stored() {
            let library = key.strip_prefix("libraries/").or((key == "sprite_frames").then_some(""));
            if let (Some(library), Value::Link(link), true) = (library, value, keys.insert(key)) {
                let slash = if library.is_empty() { "" } else { "/" };
                let own = survey.animations_in(&spot.scene, link)?.into_iter();
                names
                    .get_or_insert_default()
                    .extend(own.map(|name| format!("{library}{slash}{name}")));
            }
        }
        names.filter(|_| self.class().is_some())
    }
}
