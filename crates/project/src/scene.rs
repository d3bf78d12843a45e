//! What a scene or a text resource says of itself, without the files that it names.

mod reading;

use std::collections::BTreeMap;
use std::ops::Range;

pub use reading::{Damage, read};
use turmeric_engine_api::VariantType;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub uid: Option<String>,
    /// The root, and then the rest, each after its parent. A resource has none.
    pub nodes: Vec<SceneNode>,
    /// Those that are saved inside it, and last a resource's own.
    pub resources: Vec<Section>,
    pub connections: Vec<Connection>,
    pub externals: Vec<External>,
    /// The nodes that `%Name` finds.
    pub unique_nodes: BTreeMap<String, usize>,
    /// The paths and UIDs among its values: what a script may load from there.
    pub held: Vec<String>,
    /// The members that its tracks and other node paths name.
    pub named_members: Vec<String>,
    /// The texts of its built-in scripts.
    pub code: Vec<String>,
}

/// A node that the scene adds, or changes in a scene that it instances, or passes on the way to one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneNode {
    pub name: String,
    pub parent: Option<usize>,
    pub children: BTreeMap<String, usize>,
    /// The scene that it is the root of.
    pub instance: Option<External>,
    pub groups: Vec<String>,
    pub object: Section,
}

/// The values of one node or resource.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    /// Absent for a node that another scene defines.
    pub class: Option<String>,
    pub script: Option<Link>,
    pub stored: Vec<Stored>,
    /// The names in an `AnimationLibrary` or a `SpriteFrames`, or all that a live node can play.
    pub animations: Option<Vec<String>>,
    /// Its editor description and other remarks, in which warnings may be allowed.
    pub remarks: String,
    /// The bytes of its tag.
    pub at: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    pub key: String,
    pub value: Value,
    /// The engine writes its own properties before the script, and the script's after it.
    pub precedes_script: bool,
    pub at: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Link(Link),
    /// An exported node, by its path.
    Node(String),
    Plain(VariantType),
    Other,
}

/// A resource that is the value of something.
#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    File(External),
    /// One of [`Scene::resources`].
    Inner(usize),
    Null,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct External {
    pub path: String,
    /// If the project knows it, it wins over the path.
    pub uid: Option<String>,
    pub at: Range<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Connection {
    pub signal: String,
    /// Paths from the root.
    pub from: String,
    pub to: String,
    pub method: String,
    /// How many of the signal's arguments are dropped, and how many others are added.
    pub unbinds: usize,
    pub binds: usize,
    pub at: Range<usize>,
}

impl Scene {
    /// The child of this name, which is added if need be. With no parent, the root.
    pub fn node_under(&mut self, parent: Option<usize>, name: &str) -> usize {
        let next = self.nodes.len();
        let index = match parent {
            Some(parent) => *self.nodes[parent].children.entry(name.to_owned()).or_insert(next),
            None => 0,
        };
        if index == next {
            self.nodes.push(SceneNode { name: name.to_owned(), parent, ..SceneNode::default() });
        }
        index
    }

    /// Gives a scene that was made from live nodes what only its file has: the values that are stored
    /// for each node, and the places of whatever is still as it was saved.
    pub fn take_places_from(&mut self, saved: &Self) {
        let mut twins: Vec<Option<usize>> = vec![];
        for node in &mut self.nodes {
            let child =
                |parent: usize| saved.nodes[twins[parent]?].children.get(&node.name).copied();
            let twin = node.parent.map_or((!saved.nodes.is_empty()).then_some(0), child);
            twins.push(twin);
            let Some(SceneNode { object: twin, instance, .. }) = twin.map(|it| &saved.nodes[it])
            else {
                continue;
            };
            // A live root does not say which scene it inherits.
            node.instance =
                node.instance.take().or(instance.clone().filter(|_| node.parent.is_none()));
            node.object.at = twin.at.clone();
            let is_own = |stored: &&Stored| {
                matches!(stored.value, Value::Plain(_) | Value::Other)
                    && node.object.stored.iter().all(|live| live.key != stored.key)
            };
            let values = Vec::from_iter(twin.stored.iter().filter(is_own).cloned());
            node.object.stored.extend(values);
        }
        let key = |it: &Connection| [&it.signal, &it.from, &it.to, &it.method].map(String::clone);
        let places = BTreeMap::from_iter(saved.connections.iter().map(|it| (key(it), &it.at)));
        for connection in &mut self.connections {
            connection.at = places.get(&key(connection)).copied().cloned().unwrap_or_default();
        }
        self.uid.clone_from(&saved.uid);
        self.held.extend(saved.held.iter().cloned());
        self.named_members.extend(saved.named_members.iter().cloned());
        self.code.extend(saved.code.iter().cloned());
    }

    /// The names that lead from the root to a node.
    pub fn names_to(&self, node: usize) -> Vec<&str> {
        let upwards = std::iter::successors(Some(node), |&node| self.nodes[node].parent);
        let mut names = Vec::from_iter(upwards.map(|node| &*self.nodes[node].name));
        names.pop();
        names.reverse();
        names
    }
}
