//! What a scene asks of scripts and files: its connections, its stored values and its scripts' bases.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use turmeric_compiler::{Symbol, SymbolKind};
use turmeric_godot_types::{MemberOutline, script_name, type_text};
use turmeric_project::scene::{Connection, Link, Scene, Section, Stored, Value};
use turmeric_project::{paths, settings};
use turmeric_survey::{Node, Search, Spot};
use turmeric_syntax::{Diagnostic, Name, Span, is_allowed};

use crate::classes::{Classes, Lookup, Sought, Subject};
use crate::codes::*;
use crate::fitting::converts;
use crate::wording::{advising, being, is_handler, listing, with_articles};
use crate::{Report, files};

/// How many scenes are looked through for one script. `gdtur check` of a folder looks through all.
const MAX_USERS: usize = 64;

/// Reports what concerns a script in the scenes that hold it, and in those that instance them.
pub(crate) fn check_users(classes: &mut Classes, script: &str, report: &mut Report) {
    let links = classes.survey.links();
    let family = links.family(script);
    let (mut users, mut seen) = (Vec::from_iter(family.iter().copied()), BTreeSet::new());
    let mut next = 0;
    while let Some(&file) = users.get(next) {
        let room = (family.len() + MAX_USERS).saturating_sub(users.len());
        users.extend(
            links.holders(file).iter().map(|it| &**it).filter(|it| seen.insert(*it)).take(room),
        );
        next += 1;
    }
    users[family.len()..].iter().for_each(|path| check(classes, path, Some(&family), report));
}

/// With `scripts`, only what concerns one of those is reported.
pub(crate) fn check(
    classes: &mut Classes,
    path: &str,
    scripts: Option<&[&str]>,
    report: &mut Report,
) {
    let survey = classes.survey;
    let mut check = Check { classes, scripts, found: vec![] };
    if path == settings::PATH {
        let named = survey.settings().first_files.iter();
        check.found.extend(
            named.filter_map(|(location, at)| files::fault(check.classes, location, span(at))),
        );
    } else if let Some(Ok(scene)) = survey.scene(path) {
        check.scene(&path.into(), &scene);
    }
    if check.found.is_empty() {
        return;
    }
    let text: Arc<str> = survey.text(path).unwrap_or_default().into();
    let file = report.file(path.into(), &text);
    check.found.sort_by_key(|warning| warning.span.start);
    for warning in check.found {
        let before = text.get(..warning.span.start as usize).unwrap_or_default();
        let above = before.rsplit('\n').nth(1).filter(|line| line.starts_with(';'));
        if !is_allowed(&warning, above.unwrap_or_default()) {
            let span = Span { file, ..warning.span };
            report.diagnostics.push(with_articles(Diagnostic { span, ..warning }));
        }
    }
}

fn span(at: &Range<usize>) -> Span {
    Span { start: at.start as u32, end: at.end as u32, ..Span::default() }
}

struct Check<'k, 'a, 's, 'c> {
    classes: &'k mut Classes<'a, 's, 'c>,
    scripts: Option<&'k [&'k str]>,
    found: Vec<Diagnostic>,
}

impl Check<'_, '_, '_, '_> {
    fn warn(&mut self, warning: Diagnostic, about: &[&Section]) {
        if !about.iter().any(|section| is_allowed(&warning, &section.remarks)) {
            self.found.push(warning);
        }
    }

    fn concerns(&self, subject: Option<&Subject>) -> bool {
        let script = subject.and_then(|subject| subject.script);
        self.scripts.is_none_or(|scripts| script.is_some_and(|script| scripts.contains(&&*script)))
    }

    fn scene(&mut self, path: &Arc<str>, scene: &Arc<Scene>) {
        let survey = self.classes.survey;
        let top = scene.nodes.first().map(|root| &root.object).or(scene.resources.last());
        let is_whole = self.scripts.is_none();
        for external in scene.externals.iter().filter(|_| is_whole) {
            // The path is only a fallback, where the file with that UID may be one that cannot be read.
            let warning = files::fault(self.classes, &survey.resolve(external), span(&external.at));
            let is_binary =
                !["tur", "gd", "tscn", "tres"].contains(&&*paths::extension(&external.path));
            let may_have_moved = || is_binary && external.uid.is_some() && survey.may_hide_uids();
            if let Some(warning) = warning.filter(|_| !may_have_moved()) {
                self.warn(warning, top.as_slice());
            }
        }
        for section in &scene.resources {
            if let Some(subject) =
                self.classes.of_resource(section).filter(|it| self.concerns(Some(it)))
            {
                self.object(&subject, section, "this resource");
            }
        }
        let spot = |index| Spot { path: path.clone(), scene: scene.clone(), index };
        let Some(root) = scene.nodes.first().and_then(|_| survey.node_at(&spot(0))) else { return };
        let mut nodes: Vec<Option<Node>> = vec![];
        for entry in &scene.nodes {
            let child = |parent: usize| nodes[parent].as_ref()?.child(survey, &entry.name);
            let node = entry.parent.map_or(Some(root.clone()), child);
            match node.as_ref().map(|node| (node, self.classes.of_node(node))) {
                Some((_, Some(subject))) if self.concerns(Some(&subject)) => {
                    self.object(&subject, &entry.object, &format!("`{}`", entry.name))
                }
                Some((node, None)) if self.scripts.is_none() => self.vanished(node, &entry.object),
                _ => {}
            }
            nodes.push(node);
        }
        scene.connections.iter().for_each(|connection| self.connection(&root, connection));
    }

    /// A node of an instanced scene that this one changes, and that the other no longer has.
    fn vanished(&mut self, node: &Node, section: &Section) {
        let is_instance = node.layers().iter().any(|spot| spot.entry().instance.is_some());
        let Some(parent) = node.parent().filter(|parent| parent.class().is_some() && !is_instance)
        else {
            return;
        };
        let first = node.layers()[0]
            .entry()
            .children
            .values()
            .map(|&it| &node.layers()[0].scene.nodes[it].object.at);
        let at = [&section.at].into_iter().chain(first).find(|at| !at.is_empty());
        let message = format!(
            "`{}` has no child `{}`, so what is set on it here is lost",
            parent.name(),
            node.name()
        );
        let warning = Diagnostic::warning(MISSING_NODE, at.map(span).unwrap_or_default(), message);
        self.warn(
            advising(warning, node.name(), parent.child_names(), "if the node was renamed, rename it in this file too; otherwise save the scene to drop it"),
            &[section],
        );
    }

    fn object(&mut self, subject: &Subject, section: &Section, title: &str) {
        let Some(script) = subject.script.filter(|script| !script.is_empty()) else { return };
        if let Some(Link::File(_)) = section.script
            && let Some(needed) = self.classes.native_of(script)
            && self.classes.inherits(&subject.native, &needed) == Some(false)
        {
            let message =
                format!("{title} is a `{}`, but `{script}` extends `{needed}`", subject.native);
            let help = format!(
                "change its type to `{needed}`, or have the script extend `{}`",
                subject.native
            );
            return self.warn(
                Diagnostic::warning(WRONG_BASE, span(&section.at), message).with_help(help),
                &[section],
            );
        }
        for stored in section.stored.iter().filter(|stored| !stored.precedes_script) {
            if let Some(warning) = self.stored(subject, script, stored, title) {
                self.warn(warning, &[section]);
            }
        }
    }

    fn stored(
        &mut self,
        subject: &Subject,
        script: Name,
        stored: &Stored,
        title: &str,
    ) -> Option<Diagnostic> {
        // An export that holds nodes is stored in two parts. Other such keys are the engine's.
        let key = stored
            .key
            .strip_suffix("/nodes")
            .filter(|_| script.ends_with(".tur"))
            .unwrap_or(&stored.key);
        let is_the_engines = key.contains('/')
            || key.starts_with('_')
                && subject.node.as_ref().is_none_or(|node| node.layers().len() > 1);
        let warning = |code, message: String| Diagnostic::warning(code, span(&stored.at), message);
        let export = match self.classes.member(subject, &key.replace('-', "_"), Sought::Property) {
            Lookup::Found(member) if member.is_exported => member,
            Lookup::Found(_) if self.lists_properties(script) => return None,
            Lookup::Found(member) if member.kind == SymbolKind::Field => {
                let message = format!("{title} stores `{key}`, which `{script}` does not export");
                return Some(
                    warning(MISSING_EXPORT, message)
                        .with_help("export it, or the next save drops the value"),
                );
            }
            Lookup::Absent if !is_the_engines => {
                let (levels, _) = self.classes.lineage(Some(script));
                let members = levels.iter().flat_map(|(_, outline)| &outline.members);
                let exports = members.filter(|it| it.is_exported).map(|it| it.name);
                let message = format!(
                    "{title} stores `{key}`, but `{script}` has no such export, so the value is lost"
                );
                let help = "if the export was renamed, rename it in this file too; otherwise save the scene to drop it";
                return Some(advising(warning(MISSING_EXPORT, message), key, exports, help));
            }
            _ => return None,
        };
        match &stored.value {
            &Value::Plain(ty) if !converts(ty, export.ty.variant_type()) => {
                let message = format!(
                    "{title} stores a `{}` for `{key}`, which is a `{}`",
                    ty.name(),
                    type_text(export.ty)
                );
                Some(warning(WRONG_VALUE, message).with_help("set it again in the inspector"))
            }
            Value::Node(path) if !path.starts_with('/') => {
                match subject.node.as_ref()?.find(self.classes.survey, path) {
                    Search::Missing(parent, step) if !self.is_supplied(&parent, &step) => {
                        let message = format!(
                            "`{key}` of {title} is `{path}`, but `{}` has no child `{step}`",
                            parent.name()
                        );
                        Some(advising(
                            warning(MISSING_NODE, message),
                            &step,
                            parent.child_names(),
                            "choose the node again in the inspector",
                        ))
                    }
                    Search::Found(node) => {
                        let found = self
                            .classes
                            .of_node(&node)
                            .filter(|it| !self.classes.object_fits(it, export.ty))?;
                        let (found, wanted) = (self.classes.title(&found), type_text(export.ty));
                        let message = format!(
                            "`{key}` of {title} takes a `{wanted}`, but `{path}` {}",
                            being(&found)
                        );
                        Some(
                            warning(WRONG_CLASS, message)
                                .with_help("choose another node in the inspector"),
                        )
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether a script decides at run time what is stored.
    fn lists_properties(&mut self, script: Name) -> bool {
        ["_get_property_list", "_validate_property"].iter().any(|hook| {
            matches!(
                self.classes.script_member(Some(script), hook, Sought::Method),
                Lookup::Found(_)
            )
        })
    }

    /// Whether a scene that instances or inherits a node's gives it such a child.
    fn is_supplied(&self, parent: &Node, child: &str) -> bool {
        let survey = self.classes.survey;
        let roots = survey
            .links()
            .instances(parent.scene_path())
            .iter()
            .filter_map(|it| survey.node_at(it));
        roots
            .filter_map(|root| root.descend(survey, parent.names()))
            .any(|it| it.child(survey, child).is_some())
    }

    fn connection(&mut self, root: &Node, connection: &Connection) {
        let (mut ends, at) = (vec![], span(&connection.at));
        for path in [&connection.from, &connection.to] {
            match root.find(self.classes.survey, path) {
                Search::Found(node) => ends.push(node),
                Search::Missing(parent, step) if self.scripts.is_none() => {
                    let message = format!(
                        "this connects `{path}`, but `{}` has no child `{step}`",
                        parent.name()
                    );
                    let warning = Diagnostic::warning(MISSING_NODE, at, message);
                    let warning =
                        advising(warning, &step, parent.child_names(), "connect the signal again");
                    return self.warn(warning, &[&root.layers()[0].entry().object]);
                }
                _ => return,
            }
        }
        let [from, to] = [&ends[0], &ends[1]].map(|node| self.classes.of_node(node));
        if !self.concerns(from.as_ref()) && !self.concerns(to.as_ref()) {
            return;
        }
        let about =
            Vec::from_iter(ends.iter().flat_map(Node::layers).map(|spot| &spot.entry().object));
        let signal = from.and_then(|from| self.end(&from, Sought::Signal, connection, &about));
        let handler = to.and_then(|to| self.end(&to, Sought::Method, connection, &about));
        if let Some((signal, handler)) = signal.zip(handler)
            && let Some((message, help)) = self.classes.handler_fault(
                &signal,
                &handler,
                (connection.unbinds, connection.binds),
            )
        {
            self.warn(Diagnostic::warning(WRONG_HANDLER, at, message).with_help(help), &about);
        }
    }

    /// The signal or the handler of a connection. One that is missing is reported.
    fn end(
        &mut self,
        subject: &Subject,
        sought: Sought,
        connection: &Connection,
        about: &[&Section],
    ) -> Option<MemberOutline> {
        let Connection { signal, method, .. } = connection;
        let name = if sought == Sought::Signal { signal } else { method };
        match self.classes.member(subject, &name.replace('-', "_"), sought) {
            Lookup::Found(member) => return Some(member),
            Lookup::Unsure => return None,
            Lookup::Absent => {}
        }
        let (node, class) = (subject.node.as_ref()?.name(), self.classes.title(subject));
        let [name, signal] = [name, signal].map(|name| script_name(name));
        let (code, message, help) = match sought {
            Sought::Signal => (
                MISSING_SIGNAL,
                format!("`{node}` {}, which has no signal `{name}`", being(&class)),
                "declare the signal, or remove the connection",
            ),
            _ if subject.script.is_none() => (
                MISSING_HANDLER,
                format!("`{signal}` is connected to `{name}` of `{node}`, which has no script"),
                "attach the script, or remove the connection",
            ),
            _ => (
                MISSING_HANDLER,
                format!("`{signal}` is connected to `{name}`, but `{class}` has no such method"),
                "write the method, or remove the connection",
            ),
        };
        let others = Vec::from_iter(
            self.classes.symbols(subject).into_iter().filter(|it| sought.admits(it.kind)),
        );
        let is_likely = |it: &&Symbol| {
            it.help_class.is_none() && (sought == Sought::Signal || is_handler(&it.name))
        };
        let help = match Vec::from_iter(others.iter().filter(is_likely).map(|it| it.name)) {
            likely if likely.is_empty() => help.into(),
            likely => format!("{help}; the script has {}", listing(likely)),
        };
        let warning = Diagnostic::warning(code, span(&connection.at), message);
        self.warn(advising(warning, &name, others.iter().map(|it| it.name), help), about);
        None
    }
}
