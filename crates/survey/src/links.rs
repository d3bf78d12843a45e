//! Who uses whom, over all the scenes and scripts of a project.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use turmeric_project::scene::{Link, Scene};
use turmeric_project::{extensions, paths};

use crate::Survey;

/// A node's own entry in a scene.
#[derive(Clone)]
pub struct Spot {
    pub path: Arc<str>,
    pub scene: Arc<Scene>,
    pub index: usize,
}

#[derive(Default)]
pub struct Links {
    /// By script: the nodes that are given it.
    attachments: FxHashMap<String, Vec<Spot>>,
    /// By script or scene: the scenes and resources that list it.
    holders: FxHashMap<String, Vec<Arc<str>>>,
    /// By scene: the nodes that are an instance of it, and the roots that inherit it.
    instances: FxHashMap<String, Vec<Spot>>,
    /// By script: those that extend it directly.
    subclasses: FxHashMap<String, Vec<String>>,
    /// By the name of a root: its scenes.
    roots: FxHashMap<String, Vec<Arc<str>>>,
    /// The files that are stored values, which scripts get without naming them.
    held: FxHashSet<String>,
    /// Of signals, handlers and the members in tracks, in Godot's spelling.
    named_members: FxHashSet<String>,
    pub groups: FxHashSet<String>,
    /// Some scene cannot be read, so it may have anything.
    pub has_unread_scenes: bool,
    /// The extension files of addons other than ours.
    pub other_extensions: Vec<String>,
    pub(crate) built_in_code: Vec<String>,
    pub(crate) paths_in_lower_case: FxHashMap<String, String>,
}

fn listed<'a, T>(lists: &'a FxHashMap<String, Vec<T>>, key: &str) -> &'a [T] {
    lists.get(key).map_or(&[], Vec::as_slice)
}

impl Links {
    pub(crate) fn read(survey: &Survey) -> Self {
        let mut links = Self::default();
        for path in survey.paths() {
            links.paths_in_lower_case.insert(path.to_lowercase(), path.to_owned());
            let extension = paths::extension(path);
            match survey.scene(path) {
                Some(Ok(scene)) => links.add_scene(survey, &path.into(), &scene),
                Some(Err(_)) => links.has_unread_scenes |= extension != "tres",
                None if extension == "gdextension" => {
                    let is_other = !extensions::is_ours(path);
                    links.other_extensions.extend(is_other.then(|| path.to_owned()));
                }
                None => {
                    if let Some(base) = survey.base_of(path) {
                        links.subclasses.entry(base.to_owned()).or_default().push(path.to_owned());
                    }
                }
            }
        }
        links
    }

    fn add_scene(&mut self, survey: &Survey, path: &Arc<str>, scene: &Arc<Scene>) {
        let mut used = Vec::from_iter(scene.externals.iter().map(|it| survey.resolve(it)));
        for (index, node) in scene.nodes.iter().enumerate() {
            let spot = || Spot { path: path.clone(), scene: scene.clone(), index };
            let script = match &node.object.script {
                Some(Link::File(script)) => Some(script),
                _ => None,
            };
            for (file, lists) in
                [(script, &mut self.attachments), (node.instance.as_ref(), &mut self.instances)]
            {
                let Some(file) = file.map(|file| survey.resolve(file)) else { continue };
                lists.entry(file.clone()).or_default().push(spot());
                used.push(file);
            }
            self.groups.extend(node.groups.iter().cloned());
        }
        used.sort_unstable();
        used.dedup();
        used.into_iter().for_each(|file| self.holders.entry(file).or_default().push(path.clone()));
        if let Some(root) = scene.nodes.first() {
            self.roots.entry(root.name.clone()).or_default().push(path.clone());
        }
        self.held.extend(scene.held.iter().filter_map(|location| survey.path_at(location)));
        let connected = scene.connections.iter().flat_map(|it| [&it.signal, &it.method]);
        self.named_members
            .extend(connected.chain(&scene.named_members).map(|it| it.replace('-', "_")));
        self.built_in_code.extend(scene.code.iter().cloned());
    }

    pub fn attachments(&self, script: &str) -> &[Spot] {
        listed(&self.attachments, script)
    }

    pub fn holders(&self, file: &str) -> &[Arc<str>] {
        listed(&self.holders, file)
    }

    pub fn instances(&self, scene: &str) -> &[Spot] {
        listed(&self.instances, scene)
    }

    pub fn scenes_with_root(&self, name: &str) -> &[Arc<str>] {
        listed(&self.roots, name)
    }

    pub fn is_held(&self, file: &str) -> bool {
        self.held.contains(file)
    }

    /// Whether a connection, a track or a synchronizer of some scene names a member.
    pub fn names_member(&self, name: &str) -> bool {
        self.named_members.contains(name)
    }

    /// A script, and then all that descend from it.
    pub fn family<'a>(&'a self, script: &'a str) -> Vec<&'a str> {
        let (mut family, mut next) = (vec![script], 0);
        while let Some(&base) = family.get(next) {
            // Each has one base, so only a script that extends itself can come again.
            let subclasses = listed(&self.subclasses, base).iter().map(String::as_str);
            family.extend(subclasses.filter(|&subclass| subclass != script));
            next += 1;
        }
        family
    }
}
