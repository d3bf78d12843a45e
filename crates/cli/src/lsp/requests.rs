//! Each request, turned into a question for `turmeric_ide` and back.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use gen_lsp_types::{self as lsp, TextDocumentPositionParams as Cursor, Uri};
use turmeric_advice::Report;
use turmeric_ide::{Location, Meaning, OutlineItem, SymbolKind};
use turmeric_syntax::{Diagnostic, FileId, SourceMap, Span};

use super::positions::{Lines, units};
use super::workspace::{Buffer, Workspace};

fn place(workspace: &Workspace, cursor: &Cursor) -> Result<(Buffer, usize)> {
    let buffer = workspace.buffer(&cursor.text_document.uri)?;
    let offset = buffer.lines().offset(cursor.position);
    Ok((buffer, offset))
}

fn meaning(workspace: &mut Workspace, cursor: &Cursor) -> Result<(Buffer, Option<Meaning>)> {
    let (buffer, offset) = place(workspace, cursor)?;
    let meaning = workspace.document(&buffer).look_up(offset);
    Ok((buffer, meaning))
}

/// A document that has been closed has none.
pub fn diagnostics(workspace: &mut Workspace, uri: Uri) -> lsp::PublishDiagnosticsParams {
    let Some(buffer) = workspace.buffer(&uri).ok().filter(|buffer| !workspace.is_library(buffer))
    else {
        return lsp::PublishDiagnosticsParams { uri, version: None, diagnostics: vec![] };
    };
    let Report { diagnostics: found, files, .. } = workspace.document(&buffer).diagnostics();
    let diagnostics =
        found.iter().map(|found| diagnostic(workspace, &buffer, &files, found)).collect();
    lsp::PublishDiagnosticsParams { uri, version: buffer.version, diagnostics }
}

fn diagnostic(
    workspace: &mut Workspace,
    buffer: &Buffer,
    files: &SourceMap,
    found: &Diagnostic,
) -> lsp::Diagnostic {
    let file = files.get(found.span.file);
    let mut notes = found.notes.clone();
    let (mut bytes, mut message) = (found.span.range(), found.message.clone());
    if file.path != buffer.file.path {
        notes.insert(0, (found.span, message.clone()));
        let line = Lines::new(&file.text).position(bytes.start).line + 1;
        (bytes, message) = (0..0, format!("{}:{line}: {message}", file.path));
    }
    message.extend(found.help.iter().map(|help| format!("\nhelp: {help}")));
    let related = |(span, message): (Span, String)| {
        let place = Location { file: files.get(span.file).clone(), range: span.range() };
        Some(lsp::DiagnosticRelatedInformation {
            location: workspace.locate(buffer, &place).ok()?,
            message,
        })
    };
    let severity = if found.is_error() {
        lsp::DiagnosticSeverity::Error
    } else {
        lsp::DiagnosticSeverity::Warning
    };
    lsp::Diagnostic {
        range: buffer.lines().range(&bytes),
        severity: Some(severity),
        code: found.code.map(|code| code.to_owned().into()),
        code_description: None,
        source: Some("gdtur".into()),
        message: message.into(),
        tags: None,
        related_information: Some(notes.into_iter().filter_map(related).collect()),
        data: None,
    }
}

pub fn completion(workspace: &mut Workspace, cursor: Cursor) -> Result<Vec<lsp::CompletionItem>> {
    let (buffer, offset) = place(workspace, &cursor)?;
    let completions = workspace.document(&buffer).complete(offset);
    let range = buffer.lines().range(&completions.replace);
    let items = completions.items.into_iter().map(|item| lsp::CompletionItem {
        kind: Some(kinds(item.kind).0),
        detail: Some(item.detail).filter(|detail| !detail.is_empty()),
        sort_text: Some(format!("{}{}", item.origin as u8, item.name)),
        text_edit: Some(lsp::TextEdit { range, new_text: item.name.clone() }.into()),
        label: item.name,
        ..Default::default()
    });
    Ok(items.collect())
}

fn kinds(kind: SymbolKind) -> (lsp::CompletionItemKind, lsp::SymbolKind) {
    use lsp::{CompletionItemKind as Item, SymbolKind as Symbol};
    match kind {
        SymbolKind::Local | SymbolKind::Global => (Item::Variable, Symbol::Variable),
        SymbolKind::Function => (Item::Function, Symbol::Function),
        SymbolKind::Method => (Item::Method, Symbol::Method),
        SymbolKind::Constructor => (Item::Constructor, Symbol::Constructor),
        SymbolKind::Constant => (Item::Constant, Symbol::Constant),
        SymbolKind::Field => (Item::Field, Symbol::Field),
        SymbolKind::Signal | SymbolKind::Effect => (Item::Event, Symbol::Event),
        SymbolKind::Type => (Item::Struct, Symbol::Struct),
        SymbolKind::Class => (Item::Class, Symbol::Class),
        SymbolKind::Macro => (Item::Keyword, Symbol::Operator),
    }
}

fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

pub fn signature(workspace: &mut Workspace, cursor: Cursor) -> Result<Option<lsp::SignatureHelp>> {
    let (buffer, offset) = place(workspace, &cursor)?;
    let Some(found) = workspace.document(&buffer).signature(offset) else { return Ok(None) };
    let parameters = found.parameters.iter().map(|bytes| lsp::ParameterInformation {
        label: (units(&found.label[..bytes.start]), units(&found.label[..bytes.end])).into(),
        documentation: None,
    });
    // An index past the end marks none. Leaving it out would mark the first.
    let active =
        Some(lsp::ActiveParameter::Int(found.active.unwrap_or(found.parameters.len()) as u32));
    let signature = lsp::SignatureInformation {
        parameters: Some(parameters.collect()),
        documentation: found.doc.map(|doc| markdown(doc).into()),
        active_parameter: active,
        label: found.label,
    };
    Ok(Some(lsp::SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: active,
    }))
}

pub fn hover(workspace: &mut Workspace, cursor: Cursor) -> Result<Option<lsp::Hover>> {
    let (buffer, Some(meaning)) = meaning(workspace, &cursor)? else { return Ok(None) };
    let mut paragraphs = vec![format!("```turmeric\n{}\n```", meaning.declaration)];
    paragraphs.extend(meaning.doc);
    paragraphs.extend(meaning.engine_class.map(|class| format!("From Godot's `{class}`.")));
    let contents = markdown(paragraphs.join("\n\n")).into();
    Ok(Some(lsp::Hover { contents, range: Some(buffer.lines().range(&meaning.range)) }))
}

pub fn definition(workspace: &mut Workspace, cursor: Cursor) -> Result<Option<lsp::Location>> {
    let (buffer, meaning) = meaning(workspace, &cursor)?;
    meaning
        .and_then(|meaning| meaning.definition)
        .map(|place| workspace.locate(&buffer, &place))
        .transpose()
}

/// The files worth searching for a name.
fn candidates(workspace: &mut Workspace, buffer: &Buffer, meaning: &Meaning) -> Vec<Buffer> {
    let Some(definition) = meaning
        .definition
        .as_ref()
        .filter(|_| meaning.kind != SymbolKind::Local && buffer.view.is_none())
    else {
        return vec![buffer.clone()];
    };
    // A dash and an underscore may stand for each other.
    let longest = meaning.name.split(['-', '_']).max_by_key(|part| part.len()).unwrap_or_default();
    let mut neighbours = workspace.neighbours(buffer, definition);
    neighbours.retain(|other| other.file.text.contains(longest));
    neighbours
}

pub fn references(
    workspace: &mut Workspace,
    params: lsp::ReferenceParams,
) -> Result<Vec<lsp::Location>> {
    let (buffer, Some(meaning)) = meaning(workspace, &params.text_document_position_params)? else {
        return Ok(vec![]);
    };
    let mut locations = vec![];
    for other in candidates(workspace, &buffer, &meaning) {
        for range in workspace.document(&other).references(&meaning) {
            let is_definition =
                |place: &Location| place.file.path == other.file.path && place.range == range;
            if params.context.include_declaration
                || !meaning.definition.as_ref().is_some_and(is_definition)
            {
                locations.push(
                    workspace.locate(&buffer, &Location { file: other.file.clone(), range })?,
                );
            }
        }
    }
    Ok(locations)
}

pub fn rename(workspace: &mut Workspace, params: lsp::RenameParams) -> Result<lsp::WorkspaceEdit> {
    // Edits made from stale text would damage files, and a file's date can miss a change.
    workspace.reread_disk();
    let (buffer, meaning) = meaning(workspace, &params.text_document_position_params)?;
    let meaning = meaning.context("there is no name here to rename")?;
    if let Some(definition) = meaning.definition.as_ref().filter(|place| !place.is_library()) {
        check_reach(workspace, &buffer, &meaning, &definition.file.path)?;
    }
    let mut changes: HashMap<Uri, Vec<lsp::TextEdit>> = HashMap::new();
    for other in candidates(workspace, &buffer, &meaning) {
        for range in workspace
            .document(&other)
            .rename(&meaning, &params.new_name)
            .map_err(anyhow::Error::msg)?
        {
            let lsp::Location { uri, range } =
                workspace.locate(&buffer, &Location { file: other.file.clone(), range })?;
            changes
                .entry(uri)
                .or_default()
                .push(lsp::TextEdit { range, new_text: params.new_name.clone() });
        }
    }
    Ok(lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() })
}

/// Refuses a rename that would miss uses of a name which is defined in this file.
fn check_reach(
    workspace: &mut Workspace,
    buffer: &Buffer,
    meaning: &Meaning,
    file: &str,
) -> Result<()> {
    use SymbolKind::{Field, Function, Method, Signal};
    let name = &meaning.name;
    if let Some(view) = &buffer.view {
        ensure!(view.0 == file, "this is only a view; rename `{name}` in the file itself");
    }
    if matches!(meaning.kind, Field | Function | Method | Signal)
        && let Some((path, line)) = workspace.saved_use(buffer, file, name)
    {
        bail!(
            "`{name}` is also named at {path}:{line}; change it there first, so that nothing is lost"
        );
    }
    Ok(())
}

pub fn symbols(
    workspace: &mut Workspace,
    params: lsp::DocumentSymbolParams,
) -> Result<Vec<lsp::DocumentSymbol>> {
    #[expect(deprecated, reason = "the protocol's type still has the field")]
    fn convert(lines: &Lines, items: Vec<OutlineItem>) -> Vec<lsp::DocumentSymbol> {
        let symbols = items.into_iter().map(|item| lsp::DocumentSymbol {
            name: item.name,
            detail: None,
            kind: kinds(item.kind).1,
            tags: None,
            deprecated: None,
            range: lines.range(&item.extent),
            selection_range: lines.range(&item.range),
            children: Some(convert(lines, item.children)),
        });
        symbols.collect()
    }
    let file = workspace.buffer(&params.text_document.uri)?.file;
    Ok(convert(&Lines::new(&file.text), turmeric_ide::outline(&file.text, &file.path)))
}

/// A text that cannot be read gets no edits: its diagnostics already say why.
pub fn formatting(
    workspace: &mut Workspace,
    params: lsp::DocumentFormattingParams,
) -> Result<Vec<lsp::TextEdit>> {
    let file = workspace.buffer(&params.text_document.uri)?.file;
    let formatted = turmeric_syntax::format(FileId::default(), &file.text, &file.path).ok();
    let range = Lines::new(&file.text).range(&(0..file.text.len()));
    let edit = |new_text| lsp::TextEdit { range, new_text };
    Ok(formatted.filter(|text| **text != *file.text).map(edit).into_iter().collect())
}
