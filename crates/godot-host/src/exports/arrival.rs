//! Tells a value that comes from a file from one that code assigns.
//!
//! The engine gives both to the same function, and never says that an object has been loaded. But a
//! loader attaches the script itself, and then assigns each export once, on that thread and in that
//! frame, before a node enters the tree. Before it assigns a container it reads the export, to learn
//! the type of its elements. What passes for all that is taken as stored, since refusing a stored
//! value would lose it.

use std::thread::ThreadId;

use godot::classes::{Node, ResourceLoader};
use godot::prelude::*;
use turmeric_godot_ffi::object::{self, Live};

use crate::context::Context;

/// A thread, and the frame if that is the main one. Others work across frames.
#[derive(Clone, Copy, PartialEq)]
pub struct Moment(ThreadId, u64);

impl Moment {
    pub fn now() -> Self {
        let frame = Context::get().is_main().then(object::process_frames);
        Self(std::thread::current().id(), frame.unwrap_or_default())
    }
}

/// What has happened to an object since the engine attached its script. Every instance has room
/// for one, so it is kept small.
pub struct Arrival {
    moment: Moment,
    file: Option<Box<FileState>>,
    /// The export that was read last, unless one has been assigned since.
    read: Option<u32>,
    assigned: Box<[u32]>,
}

/// How an assignment stands to those before it.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    is_repeated: bool,
    /// Whether it gives a container that no read has asked the type of.
    is_unannounced: bool,
}

impl Arrival {
    pub fn new(owner: Live) -> Self {
        Self {
            moment: Moment::now(),
            file: FileState::of(owner),
            read: None,
            assigned: Box::default(),
        }
    }

    pub fn note_read(&mut self, index: usize) {
        self.read = Some(index as u32);
    }

    pub fn note_write(&mut self, index: usize, is_container: bool) -> Turn {
        let index = index as u32;
        let is_repeated = self.assigned.contains(&index);
        if !is_repeated {
            self.assigned = [&self.assigned[..], &[index]].concat().into();
        }
        Turn { is_repeated, is_unannounced: self.read.take() != Some(index) && is_container }
    }

    /// Whether a loader may be making an assignment.
    pub fn may_be_loading(&self, owner: Live, turn: Turn) -> bool {
        if self.moment != Moment::now() || self.file != FileState::of(owner) {
            return false;
        }
        match as_node(owner) {
            Some(node) if node.is_inside_tree() || node.is_node_ready() => false,
            // Each scene around the one that made it may override the export.
            Some(node) if !scenes_of(&node).is_empty() => !turn.is_unannounced,
            // `str_to_var` and `duplicate` read nothing first, but what they make has no path.
            _ => {
                let has_path = self.file.as_ref().is_some_and(|file| !file.path.is_empty());
                !(turn.is_repeated || has_path && turn.is_unannounced)
            }
        }
    }
}

/// What changes about a resource once its file has been loaded.
#[derive(PartialEq)]
struct FileState {
    path: String,
    /// For one that is built into another's file.
    is_outer_cached: bool,
}

impl FileState {
    fn of(owner: Live) -> Option<Box<Self>> {
        let path = owner.resource_path()?;
        let outer = path.split_once("::").map(|(file, _)| file).filter(|file| !file.is_empty());
        let is_outer_cached =
            outer.is_some_and(|file| ResourceLoader::singleton().has_cached(file));
        Some(Box::new(Self { path, is_outer_cached }))
    }
}

fn as_node(object: Live) -> Option<Gd<Node>> {
    object.is_node().then(|| object.to_variant().try_to().ok())?
}

/// The files that may store a node's values, innermost first.
fn scenes_of(node: &Gd<Node>) -> Vec<GString> {
    let owners = std::iter::successors(Some(node.clone()), |it| it.get_owner());
    owners.map(|it| it.get_scene_file_path()).filter(|file| !file.is_empty()).collect()
}

/// Whether an object has come far enough for [`whereabouts`] to say all that it ever will.
pub fn is_placed(object: Live) -> bool {
    match as_node(object) {
        Some(node) => node.is_inside_tree(),
        None => object.resource_path().is_some_and(|path| !path.is_empty()),
    }
}

/// A resource's file, or a node and its scenes.
pub fn whereabouts(object: Live) -> Option<String> {
    let Some(node) = as_node(object) else {
        return object.resource_path().filter(|it| !it.is_empty()).map(|it| format!("`{it}`"));
    };
    let root = std::iter::successors(Some(node.clone()), |it| it.get_owner()).last()?;
    let mut path = Some(root.get_name().to_string()).filter(|name| !name.is_empty())?;
    if root != node {
        path = format!("{path}/{}", root.get_path_to(&node));
    }
    let scenes = Vec::from_iter(scenes_of(&node).iter().map(|file| format!("`{file}`")));
    Some(match scenes.is_empty() {
        true => format!("the node `{path}`"),
        false => format!("the node `{path}` of {}", scenes.join(" or ")),
    })
}

/// The message for a flaw in what is stored for an object.
pub fn located(flaw: &str, owner: Option<Live>) -> String {
    let place = owner.and_then(whereabouts).map(|it| format!(" in {it}"));
    format!(
        "{flaw}; the value stored{} is kept until the export is changed",
        place.unwrap_or_default()
    )
}
