//! Renames a definition, unless the result might not mean the same.

use std::collections::HashSet;
use std::ops::Range;

use turmeric_syntax::{FileId, Form, SourceFile, Token, TokenKind, read, tokenize};

use crate::forms::{RESERVED_WORDS, usage};
use crate::look_up::written_names;
use crate::{Document, Location, Meaning, SymbolKind, words};

impl Document<'_> {
    /// The ranges of this document to replace with `name`, or why that would change its meaning.
    pub fn rename(&mut self, meaning: &Meaning, name: &str) -> Result<Vec<Range<usize>>, String> {
        let old = &meaning.name;
        let definition = (meaning.definition.as_ref())
            .filter(|place| !place.is_library())
            .ok_or_else(|| format!("`{old}` is not defined in this project"))?;
        if definition
            .file
            .text
            .get(definition.range.clone())
            .is_none_or(|text| words::segment(text, old, 0).is_none())
        {
            return Err(format!("a macro makes the name `{old}`"));
        }
        let forms = read(FileId::default(), name, "").forms;
        let is_plain = matches!(&forms[..], [only] if only.is_symbol(name))
            && !name.contains('.')
            && !name.starts_with(['$', '%', '^', '&']);
        if !is_plain || usage(name).is_some() || RESERVED_WORDS.contains(&name) {
            return Err(format!("`{name}` cannot be used as a name"));
        }
        let analysis = self.analyse(self.text, None);
        let ranges = self.references_in(&analysis, meaning);
        if ranges.is_empty() {
            return Ok(ranges);
        }
        let (path, reach) = (self.path, self.reach(meaning, definition));
        let tokens = tokenize(self.text);
        let is_name = |token: &&Token| match token.kind {
            TokenKind::Keyword => matches!(meaning.kind, SymbolKind::Field | SymbolKind::Type),
            kind => kind == TokenKind::Symbol,
        };
        let mut nearby =
            tokens.iter().filter(|token| reach.contains(&(token.start as usize))).filter(is_name);
        if nearby.clone().any(|token| token.text(self.text).split('.').next() == Some(name)) {
            return Err(format!("`{name}` is already used in `{path}`"));
        }
        let known: HashSet<usize> =
            written_names(&analysis, self.text).iter().map(|(range, _)| range.start).collect();
        let is_unknown = |token: &&Token| {
            let word = token.text(self.text);
            let part = words::segment(word, old, 0).filter(|part| {
                !word[..part.start].ends_with('/') && !word[part.end..].starts_with('/')
            });
            part.is_some_and(|part| !known.contains(&(token.start as usize + part.start)))
        };
        match nearby.find(is_unknown) {
            None => Ok(ranges),
            Some(token) => {
                let line = SourceFile::new(path, self.text).line(token.start);
                Err(format!(
                    "cannot tell what `{old}` means at {path}:{line}, which is in a macro or has errors"
                ))
            }
        }
    }

    /// The part of the text in which a definition could capture, or be captured by, another name.
    fn reach(&self, meaning: &Meaning, definition: &Location) -> Range<usize> {
        let forms = read(FileId::default(), self.text, self.path).forms;
        let is_function = |form: &&&Form| form.as_call().is_some_and(|(head, _)| head == "defn");
        let around = words::forms_around(&forms, definition.range.start);
        match around.iter().find(is_function).or(around.first()) {
            Some(function) if meaning.kind == SymbolKind::Local => function.span.range(),
            _ => 0..self.text.len(),
        }
    }
}
