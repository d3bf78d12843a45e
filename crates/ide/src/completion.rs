//! What could be typed at the cursor.
//!
//! The word being typed is swapped for a mark, and the compiler says what it would have accepted
//! there. So completion knows types exactly as well as the checker does.

use std::collections::HashSet;
use std::ops::Range;

use turmeric_compiler::{Analysis, CURSOR, Symbol};
use turmeric_engine_api::{Api, VariantType};
use turmeric_godot_types::{AskedProject, FORMAT_OPTIONS};
use turmeric_syntax::{FileId, Token, TokenKind, read, tokenize};

use crate::forms::{PRIMITIVE_TYPES, RESERVED_WORDS, SCRIPT_SECTIONS, special_forms};
use crate::{Document, SymbolKind, words};

#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// What has been typed of the name, which an item replaces. It ends at the cursor.
    pub replace: Range<usize>,
    /// Nearest origin first. They are not filtered by what has been typed: editors match loosely.
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub name: String,
    pub kind: SymbolKind,
    /// Its type or signature.
    pub detail: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Local,
    /// The document, the project, or the type whose members are listed.
    Own,
    Language,
    Engine,
}

impl Completion {
    fn new(name: &str, kind: SymbolKind, detail: &str, origin: Origin) -> Self {
        Self { name: name.to_owned(), kind, detail: detail.to_owned(), origin }
    }
}

impl Document<'_> {
    pub fn complete(&mut self, offset: usize) -> Completions {
        let offset = self.text.floor_char_boundary(offset);
        let tokens = tokenize(self.text);
        let current = words::token_before(&tokens, offset).map(|index| tokens[index]);
        let word = match current {
            Some(token)
                if matches!(
                    token.kind,
                    TokenKind::Symbol | TokenKind::Keyword | TokenKind::Colon
                ) =>
            {
                token.range()
            }
            Some(token) if !starts_datum_after(token, offset) => {
                return Completions { replace: offset..offset, items: vec![] };
            }
            _ => offset..offset,
        };
        let typed = &self.text[word.start..offset];
        let earlier =
            &tokens[..tokens.partition_point(|token| (token.start as usize) < word.start)];
        let before = earlier
            .iter()
            .rfind(|token| !token.is_comment())
            .map_or("", |token| token.text(self.text));

        let (start, mut items) = if typed.starts_with(':') {
            (word.start + 1, self.keywords(&word))
        } else if let Some(dot) = typed.rfind('.').filter(|dot| !typed[*dot..].contains('/')) {
            (word.start + dot + 1, self.members(word.start + dot + 1..word.end))
        } else if typed.starts_with(['$', '%', '^']) {
            (word.start, vec![])
        } else if let Some(slash) = typed.rfind('/').filter(|slash| *slash > 0) {
            (word.start + slash + 1, self.members(word.start + slash + 1..word.end))
        } else if matches!(before, ":" | ":extends") {
            (word.start, self.types(&word))
        } else {
            (word.start, self.names(&word, before == "("))
        };
        items.sort_by_key(|item| item.origin);
        let mut seen = HashSet::new();
        items.retain(|item| !item.name.contains(CURSOR) && seen.insert(item.name.clone()));
        Completions { replace: start..offset, items }
    }

    fn analyse_marked(&mut self, word: &Range<usize>) -> Analysis {
        self.analyse(
            &format!("{}{CURSOR} {}", &self.text[..word.start], &self.text[word.end..]),
            Some(word.start),
        )
    }

    fn offer(&self, symbol: &Symbol) -> Completion {
        let file = symbol.definition.map(|span| self.compiler.files().get(span.file));
        let origin = match file {
            _ if symbol.help_class.is_some() => Origin::Engine,
            Some(file) if file.path.starts_with("std/") => Origin::Language,
            _ => Origin::Own,
        };
        Completion::new(&symbol.name, symbol.kind, &symbol.detail, origin)
    }

    fn keywords(&mut self, word: &Range<usize>) -> Vec<Completion> {
        let forms = read(FileId::default(), self.text, self.path).forms;
        let around = words::forms_around(&forms, word.start);
        let parent = around.iter().rfind(|form| (form.span.start as usize) < word.start);
        let options = match parent.and_then(|form| form.as_call()) {
            Some((head, _)) if head == "defgodot-script" => &SCRIPT_SECTIONS[..],
            Some((head, _)) if head == "defformat" => &FORMAT_OPTIONS[..],
            _ => return self.types(word),
        };
        let offer = |name: &&str| Completion::new(name, SymbolKind::Constant, "", Origin::Language);
        options.iter().map(offer).collect()
    }

    /// What can follow a dot or a slash.
    fn members(&mut self, word: Range<usize>) -> Vec<Completion> {
        let analysis = self.analyse_marked(&word);
        let mut items: Vec<_> = analysis.members.iter().map(|symbol| self.offer(symbol)).collect();
        // A name such as `string/split` holds its slash.
        let lead = &self.text[..word.start];
        let qualifier = &lead[lead.trim_end_matches(turmeric_syntax::is_symbol_char).len()..];
        items.extend(analysis.symbols.iter().filter_map(|symbol| {
            Some(Completion {
                name: symbol.name.strip_prefix(qualifier)?.to_owned(),
                ..self.offer(symbol)
            })
        }));
        items
    }

    fn types(&mut self, word: &Range<usize>) -> Vec<Completion> {
        let analysis = self.analyse_marked(word);
        let defined = analysis.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Type);
        let primitives = PRIMITIVE_TYPES
            .map(|name| Completion::new(name, SymbolKind::Type, "", Origin::Language));
        let classes = AskedProject::of(self.sources)
            .names()
            .into_iter()
            .filter(|name| AskedProject::of(self.sources).class(name).is_some());
        let classes =
            classes.map(|name| Completion::new(&name, SymbolKind::Class, "", Origin::Own));
        defined
            .map(|symbol| self.offer(symbol))
            .chain(primitives)
            .chain(classes)
            .chain(engine_classes(AskedProject::of(self.sources).api()))
            .collect()
    }

    fn names(&mut self, word: &Range<usize>, is_head: bool) -> Vec<Completion> {
        let analysis = self.analyse_marked(word);
        let locals = analysis.locals.iter().rev().filter(|local| {
            local.span.end as usize <= word.start
                && local.scope.range().contains(&word.start)
                // Names that the compiler or a macro made are not written where they are bound.
                && self.text.get(local.span.range()) == Some(&local.name)
        });
        let types = self.compiler.types();
        let mut items: Vec<_> = locals
            .map(|local| {
                Completion::new(
                    &local.name,
                    SymbolKind::Local,
                    &types.display(local.ty),
                    Origin::Local,
                )
            })
            .collect();
        // What `self` has is nearer than the library, even where the engine declares it.
        items.extend(
            analysis
                .members
                .iter()
                .map(|symbol| Completion { origin: Origin::Own, ..self.offer(symbol) }),
        );
        items.extend(analysis.symbols.iter().map(|symbol| self.offer(symbol)));
        items.extend(
            AskedProject::of(self.sources)
                .names()
                .iter()
                .map(|name| Completion::new(name, SymbolKind::Class, "", Origin::Own)),
        );
        if is_head {
            items.extend(special_forms().map(|(name, usage)| {
                Completion::new(name, SymbolKind::Macro, usage, Origin::Language)
            }));
        } else {
            items.extend(
                RESERVED_WORDS
                    .map(|name| Completion::new(name, SymbolKind::Constant, "", Origin::Language)),
            );
        }
        let api = AskedProject::of(self.sources).api();
        items.extend(engine_classes(api).chain(engine_globals(api)));
        items
    }
}

/// Whether a new name could begin at `offset`, which is in or just after this token.
fn starts_datum_after(token: Token, offset: usize) -> bool {
    offset == token.end as usize && matches!(token.kind, TokenKind::Open(_) | TokenKind::Prefix)
}

fn engine_classes(api: &'static Api) -> impl Iterator<Item = Completion> {
    let values = VariantType::ALL.iter().filter(|ty| **ty != VariantType::Nil).map(|ty| ty.name());
    let names = api.classes().map(|class| class.name).chain(values);
    names.map(|name| Completion::new(name, SymbolKind::Class, "", Origin::Engine))
}

fn engine_globals(api: &'static Api) -> impl Iterator<Item = Completion> {
    let globals = api.globals().members();
    let functions = globals.methods.values().map(|function| {
        let parameters: Vec<_> = function.params.iter().map(|parameter| parameter.name).collect();
        let detail = format!("[{}]", parameters.join(" ").replace('_', "-"));
        Completion::new(
            &function.name.replace('_', "-"),
            SymbolKind::Function,
            &detail,
            Origin::Engine,
        )
    });
    functions.chain(
        globals
            .constants
            .keys()
            .map(|name| Completion::new(name, SymbolKind::Constant, "", Origin::Engine)),
    )
}
