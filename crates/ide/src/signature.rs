//! The signature of the call that the cursor is in.

use std::ops::Range;

use turmeric_compiler::CURSOR;
use turmeric_syntax::{FileId, Form, FormKind, read, tokenize};

use crate::forms::usage;
use crate::look_up::{declaration, written_names};
use crate::{Document, SymbolKind, words};

#[derive(Clone, Debug)]
pub struct Signature {
    pub label: String,
    /// Where each parameter stands in the label.
    pub parameters: Vec<Range<usize>>,
    /// The parameter that the cursor is on.
    pub active: Option<usize>,
    pub doc: Option<String>,
}

impl Document<'_> {
    pub fn signature(&mut self, offset: usize) -> Option<Signature> {
        let (before, after) = self.text.split_at_checked(offset)?;
        let tokens = tokenize(self.text);
        let is_between = words::token_before(&tokens, offset).is_none();
        // With an argument at the cursor, a call whose closer is missing reaches that far.
        let text =
            if is_between { format!("{before}{CURSOR} {after}") } else { self.text.to_owned() };
        let forms = read(FileId::default(), &text, self.path).forms;
        let is_inside = |form: &&Form| {
            let is_past =
                offset == form.span.end as usize && text[..offset].ends_with([')', ']', '}']);
            !is_past && form.as_list().is_some() && (form.span.start as usize) < offset
        };
        let call = words::forms_around(&forms, offset).into_iter().rfind(is_inside)?;
        let (head, arguments) =
            call.children().split_first().filter(|(head, _)| (head.span.end as usize) < offset)?;
        let is_passed = |form: &&Form| {
            (form.span.end as usize) < offset && !matches!(form.kind, FormKind::Annotation(_))
        };
        let position = arguments.iter().filter(is_passed).count();
        let name = head.as_symbol()?;
        if let Some(usage) = usage(&name) {
            let hint =
                Signature::new(usage.to_owned(), &usage_parameters(usage), Some(position), None);
            return Some(hint).filter(|hint| !hint.parameters.is_empty());
        }

        let mut resolve = |text: &str| {
            let analysis = self.analyse(text, Some(head.span.start as usize));
            let names = written_names(&analysis, text);
            let resolved = names.iter().find(|(range, _)| range.end == head.span.end as usize);
            let defined = || analysis.symbols.iter().find(|symbol| symbol.name == name);
            resolved.map(|(_, symbol)| *symbol).or_else(defined).cloned()
        };
        // A call by name is lost with an argument that has an error, so it is tried without any.
        let kept = arguments.first().filter(|_| name.starts_with('.')).unwrap_or(head).span.end;
        let bare = || format!("{}){}", &text[..kept as usize], &text[call.span.end as usize..]);
        let symbol = &resolve(&text).or_else(|| resolve(&bare()))?;
        // A method's receiver is written as an argument, and is not among its parameters.
        let has_receiver =
            name.starts_with('.') && matches!(symbol.kind, SymbolKind::Method | SymbolKind::Field);
        let position = position.checked_sub(usize::from(has_receiver));
        Some(Signature::new(declaration(symbol), &symbol.parameters, position, self.doc(symbol)))
    }
}

impl Signature {
    fn new(
        label: String,
        parameters: &[String],
        position: Option<usize>,
        doc: Option<String>,
    ) -> Self {
        let mut end = label.find(' ').unwrap_or(0);
        let locate = |parameter: &String| {
            let start = end + label[end..].find(parameter.as_str())?;
            end = start + parameter.len();
            Some(start..end)
        };
        let ranges: Vec<_> = parameters.iter().map_while(locate).collect();
        let takes_rest =
            parameters.last().is_some_and(|last| last.starts_with('&') || last.ends_with("..."));
        let active = position
            .map(|position| if takes_rest { position.min(parameters.len() - 1) } else { position })
            .filter(|position| *position < ranges.len());
        Self { label, parameters: ranges, active, doc }
    }
}

fn usage_parameters(usage: &str) -> Vec<String> {
    let forms = read(FileId::default(), usage, "").forms;
    let parts = forms.iter().flat_map(|form| form.children().iter().skip(1));
    parts.map(|part| usage[part.span.range()].to_owned()).collect()
}
