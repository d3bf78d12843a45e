//! Reads a `.tscn` or a `.tres`.

use std::ops::Range;

use rustc_hash::FxHashMap;
use turmeric_engine_api::VariantType;

use super::{Connection, External, Link, Scene, Section, Stored, Value};
use crate::paths;
use crate::text_format::{Entry, Item, Tag, elements, first_tag, items, pairs, range_in, string};

/// How deeply nodes may nest. The engine runs out of stack not far beyond.
const MAX_DEPTH: usize = 1000;

/// A longer value is bulk data, such as a mesh, and names nothing.
const LONGEST_SEARCHED: usize = 1 << 16;

/// The engine's `CONNECT_APPEND_SOURCE_OBJECT`.
const APPENDS_SOURCE: usize = 16;

/// Why a file cannot be read, and at which line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    pub line: usize,
    pub cause: String,
}

/// Reads the text of the file at `path`.
pub fn read(path: &str, text: &str) -> Result<Scene, Damage> {
    let (scene, links, node_keys) = Default::default();
    let mut reader = Reader { path, text, scene, links, node_keys, current: Current::Nothing };
    let damage = |part: &str, cause: &str| {
        let line = 1 + text[..range_in(text, part).start].matches('\n').count();
        Damage { line, cause: cause.to_owned() }
    };
    let mut items = items(text);
    let is_scene = match items.next() {
        Some(Item::Tag(tag)) if tag.written("format").is_some_and(|it| it < "3") => {
            return Err(damage(text, "it was saved by Godot 3 or earlier"));
        }
        Some(Item::Tag(tag)) if tag.name == "gd_scene" => true,
        Some(Item::Tag(tag)) if tag.name == "gd_resource" => false,
        _ => return Err(damage(text, "it does not start as a scene or a resource does")),
    };
    reader.scene.uid = first_tag(text).and_then(|tag| tag.attribute("uid"));
    for item in items {
        match item {
            Item::Tag(tag) => reader.tag(tag).map_err(|cause| damage(tag.name, cause))?,
            Item::Entry(entry) => {
                reader.entry(entry).map_err(|cause| damage(entry.written_key, cause))?
            }
            Item::Damage(rest) if rest.starts_with("<<<<<<<") => {
                return Err(damage(rest, "it has a merge conflict"));
            }
            Item::Damage(rest) => return Err(damage(rest, "this is cut short or not well formed")),
        }
    }
    match is_scene && reader.scene.nodes.is_empty() {
        true => Err(damage(text, "it has no nodes")),
        false => Ok(reader.scene),
    }
}

/// What the entries belong to.
#[derive(Clone, Copy)]
enum Current {
    Nothing,
    Node(usize),
    Resource(usize),
}

struct Reader<'t> {
    path: &'t str,
    text: &'t str,
    scene: Scene,
    /// By whether it is external, and its id.
    links: FxHashMap<(bool, &'t str), Link>,
    /// The current node's properties that hold nodes.
    node_keys: Vec<String>,
    current: Current,
}

type Outcome<T = ()> = Result<T, &'static str>;

fn strings(list: Option<&str>) -> Vec<String> {
    list.into_iter().flat_map(elements).filter_map(string).collect()
}

impl<'t> Reader<'t> {
    /// From a part of the text to the end of its line.
    fn rest_of_line(&self, part: &str) -> Range<usize> {
        let start = range_in(self.text, part).start;
        start..start + self.text[start..].lines().next().map_or(0, str::len)
    }

    fn tag(&mut self, tag: Tag<'t>) -> Outcome {
        let at = self.rest_of_line(tag.name);
        let required = |name| tag.attribute(name).ok_or("this tag lacks a part");
        let id = || tag.written("id").map(|id| id.trim_matches('"')).ok_or("this tag has no id");
        self.current = Current::Nothing;
        match tag.name {
            "ext_resource" => {
                let path = paths::named_from(self.path, &required("path")?);
                let external = External { path, uid: tag.attribute("uid"), at };
                self.links.insert((true, id()?), Link::File(external.clone()));
                self.scene.externals.push(external);
            }
            "sub_resource" | "resource" => {
                let index = self.scene.resources.len();
                self.links.extend(id().map(|id| ((false, id), Link::Inner(index))));
                let header = || first_tag(self.text)?.attribute("type");
                let class = tag.attribute("type").or_else(header);
                self.scene.resources.push(Section { class, at, ..Section::default() });
                self.current = Current::Resource(index);
            }
            "node" => self.node(tag, &required("name")?, at)?,
            "connection" => {
                let number = |name| tag.written(name).and_then(|it| it.parse().ok()).unwrap_or(0);
                let binds = tag.written("binds").map_or(0, |list| elements(list).count());
                self.scene.connections.push(Connection {
                    signal: required("signal")?,
                    from: required("from")?,
                    to: required("to")?,
                    method: required("method")?,
                    unbinds: number("unbinds"),
                    binds: binds + usize::from(number("flags") & APPENDS_SOURCE != 0),
                    at,
                });
            }
            "editable" => {}
            _ => return Err("this is no tag of a scene"),
        }
        Ok(())
    }

    fn node(&mut self, tag: Tag<'t>, name: &str, at: Range<usize>) -> Outcome {
        let parent = match (tag.attribute("parent"), self.scene.nodes.is_empty()) {
            (None, true) => None,
            (None, false) => return Err("this is a second root"),
            (Some(_), true) => return Err("the first node has a parent"),
            (Some(path), false) if path.split('/').count() > MAX_DEPTH => {
                return Err("its nodes nest more than 1000 deep");
            }
            (Some(path), false) => {
                let steps = path.split('/').filter(|step| *step != ".");
                Some(steps.fold(0, |node, step| self.scene.node_under(Some(node), step)))
            }
        };
        let instance = match tag.written("instance").map(|it| self.link(it)).transpose()? {
            Some(Some(Link::File(external))) => Some(external),
            // What a placeholder holds depends on whether it has been replaced.
            _ => tag.written("instance_placeholder").map(|_| External::default()),
        };
        let index = self.scene.node_under(parent, name);
        let node = &mut self.scene.nodes[index];
        (node.instance, node.groups) = (instance, strings(tag.written("groups")));
        node.object = Section { class: tag.attribute("type"), at, ..Section::default() };
        (self.current, self.node_keys) = (Current::Node(index), strings(tag.written("node_paths")));
        Ok(())
    }

    /// The resource that a value is, if it is one.
    fn link(&self, value: &'t str) -> Outcome<Option<Link>> {
        let is_external = match value.split_once('(') {
            Some(("ExtResource", _)) => true,
            Some(("SubResource", _)) => false,
            _ => return Ok((value == "null").then_some(Link::Null)),
        };
        let id = elements(value).next().unwrap_or_default().trim_matches('"');
        let link = self.links.get(&(is_external, id));
        link.cloned().map(Some).ok_or("this names a resource that the file does not list")
    }

    fn value(&self, key: &str, written: &'t str) -> Outcome<Value> {
        let constructor = written.split_once('(').map(|(name, _)| name);
        Ok(match written {
            _ if let Some(link) = self.link(written)? => Value::Link(link),
            _ if self.node_keys.iter().any(|it| it == key) => match constructor {
                Some("NodePath") => Value::Node(strings(Some(written)).concat()),
                _ => Value::Other,
            },
            "true" | "false" => Value::Plain(VariantType::Bool),
            _ if written.starts_with('"') => Value::Plain(VariantType::String),
            _ if written.parse::<i64>().is_ok() => Value::Plain(VariantType::Int),
            _ if written.parse::<f64>().is_ok() => Value::Plain(VariantType::Float),
            _ => (constructor.and_then(VariantType::from_name).filter(|ty| ty.is_flat()))
                .map_or(Value::Other, Value::Plain),
        })
    }

    fn entry(&mut self, entry: Entry<'t>) -> Outcome {
        let (key, at) = (entry.key(), range_in(self.text, entry.written_key));
        let mut values = vec![(self.value(&key, entry.value)?, key.clone())];
        if key == "libraries" && entry.value.starts_with('{') {
            // Engines since 4.6 write each under such a key.
            let library = |(name, it)| Ok((self.value("", it)?, format!("libraries/{name}")));
            values = pairs(entry.value).map(library).collect::<Outcome<_>>()?;
        }
        if key != "script" && entry.value.len() <= LONGEST_SEARCHED {
            self.note_names(entry.value);
        }
        let section = match self.current {
            Current::Nothing => return Err("this value belongs to no node or resource"),
            Current::Node(index) => &mut self.scene.nodes[index].object,
            Current::Resource(index) => &mut self.scene.resources[index],
        };
        match (&*key, section.class.as_deref(), &values[..]) {
            ("script", _, [(Value::Link(link), _)]) => {
                section.script = Some(link.clone());
                section.stored.iter_mut().for_each(|stored| stored.precedes_script = true);
                return Ok(());
            }
            ("script/source", ..) => self.scene.code.extend(entry.string()),
            ("editor_description" | "metadata/note", ..) => {
                section.remarks.extend(entry.string());
            }
            ("_data", Some("AnimationLibrary"), _) => {
                section.animations = Some(pairs(entry.value).map(|(name, _)| name).collect());
            }
            ("animations", Some("SpriteFrames"), _) => {
                let name = |it| string(pairs(it).find(|(key, _)| key == "name")?.1);
                section.animations = Some(elements(entry.value).filter_map(name).collect());
            }
            ("unique_name_in_owner", ..) if entry.value == "true" => {
                if let Current::Node(index) = self.current {
                    self.scene.unique_nodes.insert(self.scene.nodes[index].name.clone(), index);
                }
                return Ok(());
            }
            _ => {}
        }
        let stored = |(value, key)| Stored { key, value, precedes_script: false, at: at.clone() };
        section.stored.extend(values.into_iter().map(stored));
        Ok(())
    }

    /// Notes the files and the members that a value names, at any depth.
    fn note_names(&mut self, value: &'t str) {
        let mut parts = value.split('"');
        while let (Some(before), Some(text)) = (parts.next(), parts.next()) {
            if before.ends_with("ExtResource(")
                && let Some(Link::File(external)) = self.links.get(&(true, text))
            {
                self.scene
                    .held
                    .extend([external.path.clone()].into_iter().chain(external.uid.clone()));
            } else if before.ends_with("NodePath(") {
                self.scene.named_members.extend(text.split(':').skip(1).map(String::from));
            } else if before.ends_with(": &") {
                self.scene.named_members.push(text.to_owned());
            } else if text.starts_with("res://") || paths::is_uid(text) {
                self.scene.held.push(text.to_owned());
            }
        }
    }
}
