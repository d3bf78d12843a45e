//! What a name means, where it is defined, and where else it is used.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use turmeric_compiler::{Analysis, Symbol};
use turmeric_syntax::{SourceFile, Span, doc_comment, is_symbol_char, tokenize};

use crate::forms::usage;
use crate::{Document, SymbolKind, words};

/// A place in any file, the standard library's included.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

impl Location {
    /// Whether the file is part of the standard library, and so on no disk.
    pub fn is_library(&self) -> bool {
        self.file.path.starts_with("std/")
    }
}

#[derive(Clone, Debug)]
pub struct Meaning {
    /// The name, or the part of a dotted path, that was asked about.
    pub range: Range<usize>,
    pub name: String,
    pub kind: SymbolKind,
    /// The name with its type or signature, on one line.
    pub declaration: String,
    /// Its `;;;` comment.
    pub doc: Option<String>,
    pub definition: Option<Location>,
    /// The engine class whose help describes it.
    pub engine_class: Option<String>,
}

pub(crate) fn declaration(symbol: &Symbol) -> String {
    match symbol.detail.chars().next() {
        None => symbol.name.to_string(),
        Some('[') => format!("{} {}", symbol.name, symbol.detail),
        _ if symbol.detail.starts_with("(def") => symbol.detail.clone(),
        _ => format!("{} : {}", symbol.name, symbol.detail),
    }
}

/// The names that stand in the text, each with its own range. A name that a macro wrote has the
/// span of the macro's call, and is left out.
pub(crate) fn written_names<'a>(
    analysis: &'a Analysis,
    text: &str,
) -> Vec<(Range<usize>, &'a Symbol)> {
    let mut seen: HashMap<_, usize> = HashMap::new();
    let locate = |span: Span, symbol: &'a Symbol, seen: &mut HashMap<_, usize>| {
        let word = text
            .get(span.range())
            .filter(|word| word.chars().all(|c| is_symbol_char(c) || c == ':'))?;
        let earlier = seen.entry((span, symbol.name)).or_default();
        let part = words::segment(word, &symbol.name, *earlier)?;
        *earlier += 1;
        Some((span.start as usize + part.start..span.start as usize + part.end, symbol))
    };
    let uses = analysis.references.iter().map(|found| (found.span, &found.symbol));
    let mut names: Vec<_> =
        uses.filter_map(|(span, symbol)| locate(span, symbol, &mut seen)).collect();
    // The checker does not note where a member is declared, but each use of it says.
    for symbol in analysis.references.iter().map(|found| &found.symbol) {
        let declared = symbol.definition.filter(|span| span.file == analysis.file);
        names.extend(declared.and_then(|span| locate(span, symbol, &mut seen)));
    }
    names
}

impl Document<'_> {
    /// The meaning of the name that the cursor is in or touches.
    pub fn look_up(&mut self, offset: usize) -> Option<Meaning> {
        let analysis = self.analyse(self.text, Some(offset));
        let names = written_names(&analysis, self.text);
        let found = (names.iter().find(|(range, _)| range.contains(&offset)))
            .or_else(|| names.iter().find(|(range, _)| range.end == offset));
        let Some((range, symbol)) = found else { return self.special_form(offset) };
        Some(Meaning {
            range: range.clone(),
            name: symbol.name.to_string(),
            kind: symbol.kind,
            declaration: declaration(symbol),
            doc: self.doc(symbol),
            definition: symbol.definition.map(|span| self.location(span)),
            engine_class: symbol.help_class.map(|class| class.to_string()),
        })
    }

    fn special_form(&self, offset: usize) -> Option<Meaning> {
        let token = words::symbol_at(&tokenize(self.text), offset)?;
        let name = token.text(self.text);
        Some(Meaning {
            range: token.range(),
            name: name.to_owned(),
            kind: SymbolKind::Macro,
            declaration: usage(name)?.to_owned(),
            doc: None,
            definition: None,
            engine_class: None,
        })
    }

    fn location(&self, span: Span) -> Location {
        Location { file: self.compiler.files().get(span.file).clone(), range: span.range() }
    }

    pub(crate) fn doc(&self, symbol: &Symbol) -> Option<String> {
        let extent = symbol.extent?;
        doc_comment(&self.compiler.files().get(extent.file).text, extent)
    }

    /// Where this document names something that was looked up, here or in another document.
    pub fn references(&mut self, meaning: &Meaning) -> Vec<Range<usize>> {
        let analysis = self.analyse(self.text, None);
        self.references_in(&analysis, meaning)
    }

    pub(crate) fn references_in(
        &self,
        analysis: &Analysis,
        meaning: &Meaning,
    ) -> Vec<Range<usize>> {
        let is_wanted = |symbol: &Symbol| match (symbol.definition, &meaning.definition) {
            (Some(span), Some(place)) => {
                span.range() == place.range
                    && self.compiler.files().get(span.file).path == place.file.path
            }
            (None, None) => {
                symbol.name == meaning.name
                    && symbol.help_class.as_deref() == meaning.engine_class.as_deref()
            }
            _ => false,
        };
        let mut ranges: Vec<_> = (written_names(analysis, self.text).into_iter())
            .filter(|(_, symbol)| is_wanted(symbol))
            .map(|(range, _)| range)
            .collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup();
        ranges
    }
}
