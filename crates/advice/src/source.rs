//! The script that is being advised on: its text, and its checked functions.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use turmeric_compiler::checker::Checker;
use turmeric_compiler::limits;
use turmeric_compiler::world::{DefId, DefKind, ModuleId};
use turmeric_godot_types::{FieldOutline, Outlines};
use turmeric_ir::{Expr, ExprKind, Function, Intrinsic};
use turmeric_survey::Code;
use turmeric_syntax::{Allowances, Diagnostic, FileId, Form, SourceFile, Span, is_symbol_char};

use crate::wording::with_articles;

/// Wording a warning may search the project, and few are shown, so past this many none is looked for.
pub(crate) const MAX_FOUND: usize = 4 * limits::DIAGNOSTICS;

pub(crate) struct Source {
    pub module: ModuleId,
    pub id: FileId,
    pub file: Arc<SourceFile>,
    /// By slot, those of its bases too.
    pub fields: BTreeMap<u32, FieldOutline>,
    /// What it defines, and what gives its definitions and its own fields their values.
    pub functions: Vec<(Option<DefId>, Arc<Function>)>,
    code: OnceCell<Arc<Code>>,
}

impl Source {
    /// Without its code, for a module that has errors.
    pub fn text_of(ck: &Checker, module: ModuleId) -> Self {
        let id = ck.world.peek_module(module).files[0];
        let (file, (fields, functions, code)) =
            (ck.world.files.get(id).clone(), Default::default());
        Self { module, id, file, fields, functions, code }
    }

    pub fn new(ck: &mut Checker, module: ModuleId) -> Self {
        let fields = ck.field_outlines(module);
        let own = ck.world.peek_module(module);
        let mut functions = vec![];
        for &id in &own.defs {
            let def = ck.world.peek(id);
            let (written, body) = match (&def.info, def.kind) {
                (turmeric_compiler::world::Info::Global(global), _) => (None, global.initialiser),
                (_, DefKind::Function | DefKind::InstanceMethod(_) | DefKind::Method) => {
                    (Some(id), id)
                }
                _ => continue,
            };
            functions.extend(ck.world.peek(body).body.clone().map(|body| (written, body)));
        }
        let top_level = own.init.and_then(|def| ck.world.peek(def).body.clone());
        let initialisers =
            fields.iter().filter(|it| it.module == module).filter_map(|it| it.initialiser.clone());
        functions.extend(initialisers.chain(top_level).map(|body| (None, body)));
        let fields = fields.into_iter().map(|field| (field.slot, field)).collect();
        Self { fields, functions, ..Self::text_of(ck, module) }
    }

    pub fn text(&self) -> &str {
        &self.file.text
    }

    pub fn code(&self) -> &Arc<Code> {
        self.code.get_or_init(|| Code::new(&self.file.path, self.text()).into())
    }

    /// Nothing, for a span in another file.
    pub fn text_at(&self, span: Span) -> &str {
        self.text().get(span.range()).filter(|_| span.file == self.id).unwrap_or_default()
    }

    /// Where a member's name stands in the expression that uses it, or else the whole of that.
    pub fn name_in(&self, span: Span, name: &str) -> Span {
        let text = self.text_at(span);
        let is_member = |&(at, _): &(usize, &str)| {
            let ends = |next: char| !is_symbol_char(next) || matches!(next, '.' | '/');
            text[..at].ends_with(['.', '/'])
                && text[at + name.len()..].chars().next().is_none_or(ends)
        };
        let mut places = text.match_indices(name).filter(is_member);
        let found = if text.starts_with('(') { places.next() } else { places.last() };
        let start = found.map(|(at, _)| span.start + at as u32);
        start.map_or(span, |start| Span { start, end: start + name.len() as u32, ..span })
    }

    /// Those that are about this file and are not switched off, each once, in order.
    pub fn without_allowed(&self, mut warnings: Vec<Diagnostic>) -> Vec<Diagnostic> {
        if warnings.is_empty() {
            return warnings;
        }
        let allowances = Allowances::read(self.text());
        warnings.retain(|warning| warning.span.file == self.id && !allowances.has(warning));
        warnings.sort_by_key(|warning| (warning.span.start, warning.span.end, warning.code));
        warnings.dedup_by_key(|warning| (warning.span, warning.code));
        warnings.into_iter().take(limits::DIAGNOSTICS).map(with_articles).collect()
    }
}

/// The forms that lead down to the one written at a span, outermost first, and that one last.
pub(crate) fn forms_down_to(form: &Form, span: Span) -> Option<Vec<&Form>> {
    let mut path = vec![form];
    while let Some(last) = path.last().filter(|last| last.span != span) {
        let children = last.children();
        let before = children.partition_point(|child| child.span.start <= span.start);
        path.push(children.get(before.checked_sub(1)?)?);
    }
    Some(path)
}

/// The expression that gives another its value, without what the checker has wrapped round it.
pub(crate) fn core_of(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Block(items) if let Some(last) = items.last() => core_of(last),
        ExprKind::Intrinsic(Intrinsic::Relabel, operands) => core_of(&operands[0]),
        _ => expr,
    }
}

/// Visits an expression and all inside it.
pub(crate) fn walk<'e>(expr: &'e Expr, visit: &mut impl FnMut(&'e Expr)) {
    visit(expr);
    expr.for_each_child(|child| walk(child, visit));
}
