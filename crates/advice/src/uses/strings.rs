//! The names of input actions, groups, animations and files.

use turmeric_project::paths;
use turmeric_survey::{Code, Making};
use turmeric_syntax::{Diagnostic, Name, Span, nearest};

use super::Uses;
use super::steps::{Access, Id, Kind, READ, Way};
use super::values::{Fault, Value};
use crate::codes::{
    LETTER_CASE, MISSING_ACTION, MISSING_ANIMATION, MISSING_GROUP, WRONG_ARGUMENTS,
};
use crate::files;
use crate::wording::{advising, listing};

/// Those of an `AnimationPlayer` and of an animated sprite whose first argument is an animation.
pub(super) const ANIMATION_METHODS: [&str; 10] = [
    "play",
    "play_backwards",
    "play_with_capture",
    "play_section",
    "queue",
    "get_animation",
    "set_animation",
    "set_current_animation",
    "set_assigned_animation",
    "set_autoplay",
];

/// The actions that every project has, as far as games use them.
const BUILT_IN_ACTIONS: [&str; 19] = [
    "ui_accept",
    "ui_select",
    "ui_cancel",
    "ui_focus_next",
    "ui_focus_prev",
    "ui_left",
    "ui_right",
    "ui_up",
    "ui_down",
    "ui_page_up",
    "ui_page_down",
    "ui_home",
    "ui_end",
    "ui_cut",
    "ui_copy",
    "ui_paste",
    "ui_undo",
    "ui_redo",
    "ui_menu",
];

/// What the names of the engine's other actions start with. Each version adds some.
const BUILT_IN_FAMILIES: [&str; 9] = [
    "ui_text_",
    "ui_graph_",
    "ui_filedialog_",
    "ui_colorpicker_",
    "ui_accessibility_",
    "ui_close_dialog",
    "ui_focus_mode",
    "ui_swap_input_direction",
    "ui_unicode_start",
];

/// A literal with one of these is taken for a file that must be there, wherever it is written.
const RESOURCE_EXTENSIONS: [&str; 16] = [
    "tscn", "scn", "tres", "res", "tur", "gd", "gdshader", "png", "jpg", "svg", "webp", "wav",
    "ogg", "mp3", "glb", "ttf",
];

/// How many of a method's first arguments are actions.
fn action_count(access: &Access) -> usize {
    let is_input = access.class.is_some_and(|class| class.starts_with("Input"));
    match access.name.as_str() {
        "get_vector" if is_input => 4,
        "get_axis" if is_input => 2,
        name if is_input || access.class.is_none() => usize::from(
            name.starts_with("is_action") && name != "is_action_type"
                || matches!(name, "get_action_strength" | "get_action_raw_strength")
                || is_input && name.starts_with("action_"),
        ),
        _ => 0,
    }
}

/// Which argument of a method is a group that should have members.
fn group_index(method: &str) -> Option<usize> {
    match method {
        "get_nodes_in_group"
        | "get_first_node_in_group"
        | "get_node_count_in_group"
        | "is_in_group"
        | "remove_from_group"
        | "call_group"
        | "notify_group"
        | "set_group" => Some(0),
        "call_group_flags" | "notify_group_flags" | "set_group_flags" => Some(1),
        _ => None,
    }
}

impl Uses<'_, '_, '_, '_> {
    /// Checks the names that mean the same in every scene.
    pub(super) fn check_strings(&mut self, id: Id, found: &mut Vec<Diagnostic>) {
        let (steps, step) = (self.steps, &self.steps.list[id]);
        match &step.kind {
            _ if !self.classes.survey.is_project() => {}
            Kind::Text(text)
                if text.contains("://") && self.source.text_at(step.span).starts_with('"') =>
            {
                let is_resource =
                    paths::is_uid(text) || RESOURCE_EXTENSIONS.contains(&&*paths::extension(text));
                let fault = self.file(*text, step.span);
                found.extend(fault.filter(|it| {
                    it.code == Some(LETTER_CASE) || is_resource && !steps.writes_files
                }));
            }
            Kind::Access(access) => {
                let literals = |index: usize| {
                    access.args.get(index).map(|&it| steps.literals(it)).unwrap_or_default()
                };
                let actions = (0..action_count(access)).flat_map(literals);
                found.extend(actions.filter_map(|(name, span)| self.action(name, span)));
                let groups = group_index(&access.name).into_iter().flat_map(literals);
                found.extend(groups.filter_map(|(name, span)| self.group(name, span)));
                let is_loading = match access.name.as_str() {
                    "open" => access
                        .args
                        .get(1)
                        .is_none_or(|&it| matches!(steps.list[it].kind, Kind::Number(READ))),
                    // A file of settings is often optional.
                    "load" => access.class.is_some_and(|class| class != "ConfigFile"),
                    "load_threaded_request"
                    | "load_threaded_get"
                    | "load_from_file"
                    | "get_files_at"
                    | "get_file_as_string"
                    | "get_file_as_bytes" => true,
                    _ => false,
                };
                let paths = is_loading.then_some(0).into_iter().flat_map(literals);
                let faults = paths.filter_map(|(path, span)| self.file(path, span));
                found
                    .extend(faults.filter(|it| !steps.doubted.contains(&id) || files::is_slip(it)));
                let scenes = (access.name == "change_scene_to_file")
                    .then_some(0)
                    .into_iter()
                    .flat_map(literals);
                found.extend(scenes.filter_map(|(path, span)| self.next_scene(path, span)));
            }
            _ => {}
        }
    }

    fn file(&mut self, location: Name, span: Span) -> Option<Diagnostic> {
        let survey = self.classes.survey;
        let is_template = location.contains(['%', '{', '*']) || location.len() <= "uid://".len();
        let fault = (!is_template).then(|| files::fault(self.classes, &location, span))??;
        let writes =
            |code: &Code| code.has_line(&location, "save") || code.has_line(&location, "WRITE");
        let may_come = || {
            self.steps.guards(&location)
                || survey
                    .scripts_with(&location)
                    .any(|code| self.source.file.path != code.path && writes(code))
                || survey.scripts_with("load_resource_pack").next().is_some()
        };
        (fault.code == Some(LETTER_CASE) || !may_come()).then_some(fault)
    }

    /// The engine takes a relative path from the project's root, not from the script's folder.
    fn next_scene(&mut self, location: Name, span: Span) -> Option<Diagnostic> {
        let is_relative = !location.contains(':') && !location.starts_with('/');
        let location =
            if is_relative { Name::from(&format!("res://{location}")) } else { location };
        self.file(location, span).or_else(|| {
            let path = self.classes.survey.path_at(&location)?;
            let extension = paths::extension(&path);
            if !matches!(&*extension, "tur" | "gd" | "cs") {
                return None;
            }
            let stem = path.get(..path.len() - extension.len())?;
            let message = format!("`{path}` is a script, not a scene");
            let help = match format!("{stem}tscn") {
                scene if self.classes.survey.has_file(&scene) => format!("did you mean `{scene}`?"),
                _ => "give the path of a `.tscn` file".into(),
            };
            Some(Diagnostic::warning(WRONG_ARGUMENTS, span, message).with_help(help))
        })
    }

    /// Whether a script may make something of a name through a function. One that computes the name
    /// may make any, but a name that it never writes and that is nearly another is still a slip.
    fn may_be_made(&self, function: &'static str, name: &str, is_near_miss: bool) -> bool {
        let (all, mut own) = (self.classes.survey.making(function), Making::default());
        self.source.code().add_to(&mut own, function);
        let others = all.computed_in.iter().filter(|code| self.source.file.path != code.path);
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        self.steps.guards(name)
            || [&all.literals, &own.literals]
                .iter()
                .any(|made| made.contains(&name.replace('-', "_")))
            || !own.computed_in.is_empty()
                && (!is_near_miss || stem != name || self.source.code().count(name) > 1)
            || others.into_iter().any(|code| !is_near_miss || stem != name || code.has(name))
    }

    /// The names that scripts write out when they make something through a function.
    fn made_by(&self, function: &'static str) -> Vec<String> {
        self.classes.survey.making(function).literals.iter().cloned().collect()
    }

    fn action(&self, name: Name, span: Span) -> Option<Diagnostic> {
        let actions = &self.classes.survey.settings().actions;
        // A keyword finds either spelling, and a string only its own.
        let is_keyword = self.source.text_at(span).starts_with(':');
        let spelt = if is_keyword { name.replace('-', "_") } else { name.to_string() };
        let known = || actions.iter().map(String::as_str).chain(BUILT_IN_ACTIONS);
        if known().any(|action| name == action || action == spelt)
            || BUILT_IN_FAMILIES.iter().any(|start| spelt.starts_with(start))
            // The editor has actions of its own, for tool scripts.
            || name.contains('/')
            || self.may_be_made("add_action", &name, nearest(&name, known()).is_some())
        {
            return None;
        }
        let warning = Diagnostic::warning(
            MISSING_ACTION,
            span,
            format!("the project has no input action `{name}`"),
        );
        let made = self.made_by("add_action");
        let candidates = known().chain(made.iter().map(String::as_str));
        let help = "add it under Project Settings > Input Map";
        let help = if actions.is_empty() {
            help.into()
        } else {
            format!("{help}, which has {}", listing(actions))
        };
        Some(advising(warning, &name, candidates, help))
    }

    fn group(&self, name: Name, span: Span) -> Option<Diagnostic> {
        let (survey, links) = (self.classes.survey, self.classes.survey.links());
        if links.groups.contains(name.as_str())
            || survey.settings().groups.iter().any(|it| name == *it)
        {
            return None;
        }
        let made = self.made_by("add_to_group");
        let known = || links.groups.iter().chain(&survey.settings().groups).chain(&made);
        let is_near_miss = nearest(&name, known()).is_some();
        if self.may_be_made("add_to_group", &name, is_near_miss)
            || links.has_unread_scenes && !is_near_miss
        {
            return None;
        }
        let message = format!("no scene or script puts a node in the group `{name}`");
        let warning = Diagnostic::warning(MISSING_GROUP, span, message);
        Some(advising(
            warning,
            &name,
            known(),
            "add a node to it, or declare it under Project Settings > Globals",
        ))
    }

    /// Checks a step that may name an animation. It gives a value only if that depends on the place.
    pub(super) fn animation(
        &mut self,
        access: &Access,
        player: &Value,
        place: usize,
    ) -> Result<Option<Value>, Fault> {
        let method = if access.way == Way::Set {
            format!("set_{}", access.name)
        } else {
            access.name.to_string()
        };
        let named = access.args.first().filter(|_| ANIMATION_METHODS.contains(&&*method));
        let names = named.map(|&named| self.steps.literals(named)).unwrap_or_default();
        let node = match self.node_of(player, place) {
            _ if names.is_empty() => return Ok(None),
            Ok(Some(node)) => node,
            other => return Ok(other.err()),
        };
        let survey = self.classes.survey;
        let Some(known) = node.animations(survey) else { return Ok(None) };
        let is_known =
            |name: &Name| name.is_empty() || *name == "[stop]" || known.iter().any(|it| name == it);
        for (name, span) in names.into_iter().filter(|(name, _)| !is_known(name)) {
            let (own, is_near_miss) =
                (name.rsplit('/').next().unwrap_or_default(), nearest(&name, &known).is_some());
            let swaps =
                ["sprite_frames", "set_sprite_frames", "add_animation_library", "rename_animation"];
            let may_swap = |word: &&str| {
                self.source.code().has(word)
                    || !is_near_miss && survey.scripts_with(word).next().is_some()
            };
            if !self.may_be_made("add_animation", own, is_near_miss) && !swaps.iter().any(may_swap)
            {
                let message = format!(
                    "`{}` in `{}` has no animation `{name}`",
                    node.name(),
                    node.scene_path()
                );
                let warning = Diagnostic::warning(MISSING_ANIMATION, span, message);
                return Err(Fault::Worded(
                    advising(warning, &name, &known, format!("it has {}", listing(&known))).into(),
                ));
            }
        }
        Ok(None)
    }
}
