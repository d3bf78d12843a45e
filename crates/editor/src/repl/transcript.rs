//! What the REPL's tab has shown so far. An answer with parts has an arrow that unfolds them.

use godot::classes::{EncodedObjectAsId, RichTextLabel};
use godot::global::var_to_str;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use crate::tree::Branch;

pub struct Transcript {
    pub label: Gd<RichTextLabel>,
    lines: Vec<Line>,
    /// The branches that are unfolded, each as its line's number and those of the parts down to it.
    unfolded: FxHashSet<String>,
}

struct Line {
    text: GString,
    /// One of the editor's.
    colour: &'static str,
    tree: Option<Branch>,
}

impl Transcript {
    pub fn new() -> Self {
        let mut label = RichTextLabel::new_alloc();
        label.set_selection_enabled(true);
        label.set_scroll_follow(true);
        label.set_meta_underline(false);
        Self { label, lines: vec![], unfolded: FxHashSet::default() }
    }

    pub fn add(&mut self, text: GString, colour: &'static str, tree: Option<Branch>) {
        self.label.set_scroll_follow(true);
        self.lines.push(Line { text, colour, tree: tree.filter(|tree| !tree.parts.is_empty()) });
        self.write(self.lines.len() - 1);
    }

    /// Folds or unfolds the branch whose line was clicked.
    pub fn toggle(&mut self, path: String) {
        if !self.unfolded.remove(&path) {
            self.unfolded.insert(path);
        }
        let Some(mut bar) = self.label.get_v_scroll_bar() else { return };
        let (scrolled, height) = (bar.get_value(), self.label.get_content_height());
        let is_at_end = scrolled + bar.get_page() >= bar.get_max() - 1.0;
        self.label.set_scroll_follow(false);
        self.label.clear();
        (0..self.lines.len()).for_each(|index| self.write(index));
        // Measuring lays the text out, and so gives the bar its new range.
        let growth = f64::from(self.label.get_content_height() - height);
        // What unfolds at the end would be out of sight. Half a view leaves its own line in sight.
        let shift = if is_at_end { growth.clamp(0.0, bar.get_page() / 2.0) } else { 0.0 };
        bar.set_value(scrolled + shift);
    }

    fn write(&self, index: usize) {
        let (mut label, line) = (self.label.clone(), &self.lines[index]);
        let colour = label.get_theme_color_ex(line.colour).theme_type("Editor").done();
        label.push_color(colour);
        self.write_part(&line.text.to_string(), line.tree.as_ref(), &index.to_string(), 0);
        label.pop();
    }

    fn write_part(&self, text: &str, branch: Option<&Branch>, path: &str, depth: usize) {
        let (mut label, is_unfolded) = (self.label.clone(), self.unfolded.contains(path));
        label.add_text(&"  ".repeat(depth));
        let Some(branch) = branch.filter(|branch| !branch.parts.is_empty()) else {
            label.add_text(&format!("{}{text}", if depth > 0 { "  " } else { "" }));
            return label.newline();
        };
        label.push_meta(&path.to_variant());
        label.add_text(&format!("{} {text}", if is_unfolded { '▾' } else { '▸' }));
        label.pop();
        label.newline();
        for (index, (name, part)) in branch.parts.iter().enumerate().filter(|_| is_unfolded) {
            let inner = Branch::of(part);
            let text = inner.as_ref().map_or_else(|| leaf_text(part), |inner| inner.text.clone());
            let path = format!("{path}/{index}");
            self.write_part(&format!("{name}: {text}"), inner.as_ref(), &path, depth + 1);
        }
    }
}

fn leaf_text(value: &Variant) -> String {
    match value.try_to::<Gd<EncodedObjectAsId>>() {
        Ok(object) => format!("<Object#{}>", object.get_object_id()),
        Err(_) => var_to_str(value).to_string(),
    }
}
