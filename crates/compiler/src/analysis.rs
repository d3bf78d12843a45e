//! What the checker learns about one file, for editors.

use turmeric_ir::Ty;
use turmeric_syntax::{Diagnostic, FileId, Name, Span};

use crate::checker::Checker;
use crate::declare::signature::Param;
use crate::world::{DefId, DefKind, ModuleId, Namespace};

/// What an editor writes at the caret to learn which members could stand there.
pub const CURSOR: &str = "__cursor__";

#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// The file that was analysed. Spans may point into others: see `Compiler::files`.
    pub file: FileId,
    pub diagnostics: Vec<Diagnostic>,
    /// Each name in the file that was resolved, where it is defined as well as where it is used.
    pub references: Vec<Reference>,
    pub locals: Vec<LocalVariable>,
    /// The type of each expression in the file, inner ones first.
    pub expressions: Vec<(Span, Ty)>,
    /// The file's own, imported and library names.
    pub symbols: Vec<Symbol>,
    /// What could stand in place of a member whose name ends in [`CURSOR`].
    pub members: Vec<Symbol>,
    /// References to definitions, which are described once all checking is done.
    uses: Vec<(Span, DefId)>,
    /// References to locals, with where each is bound.
    local_uses: Vec<(Span, Span)>,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub span: Span,
    pub symbol: Symbol,
}

#[derive(Clone, Debug)]
pub struct LocalVariable {
    pub name: Name,
    pub ty: Ty,
    pub span: Span,
    /// The form that binds it. It is visible there, after its own name.
    pub scope: Span,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: Name,
    pub kind: SymbolKind,
    /// Its type or signature, as a script would write it.
    pub detail: String,
    /// A function's parameters, each as it stands in `detail`.
    pub parameters: Vec<String>,
    /// Where its name is defined. A platform's names have no such place.
    pub definition: Option<Span>,
    /// The whole definition, above which its `;;;` comment stands.
    pub extent: Option<Span>,
    /// The platform's class whose help describes it.
    pub help_class: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Local,
    Function,
    Method,
    Constructor,
    Global,
    Constant,
    Field,
    Signal,
    Type,
    Class,
    Effect,
    Macro,
}

impl Symbol {
    pub fn new(name: Name, kind: SymbolKind, detail: String) -> Self {
        let parameters = vec![];
        Self { name, kind, detail, parameters, definition: None, extent: None, help_class: None }
    }
}

impl Checker<'_> {
    /// The analysis, if one is wanted of the file that holds `span`.
    fn analysis_at(&mut self, span: Span) -> Option<&mut Analysis> {
        self.analysis.as_mut().filter(|analysis| analysis.file == span.file)
    }

    /// The function of the analysed file whose definition holds an offset.
    pub(crate) fn function_around(&self, module: ModuleId, offset: usize) -> Option<DefId> {
        let file = self.analysis.as_ref()?.file;
        self.world[module].defs.iter().copied().find(|&id| {
            let (def, extent) = (&self.world[id], self.world[id].form.span);
            // Whatever a macro call defines has the span of the whole call.
            let is_written = def.span != extent && extent.file == file;
            matches!(def.kind, DefKind::Function) && is_written && extent.range().contains(&offset)
        })
    }

    pub fn note_def(&mut self, span: Span, def: DefId) {
        if let Some(analysis) = self.analysis_at(span) {
            analysis.uses.push((span, def));
        }
    }

    pub(crate) fn note_local(&mut self, span: Span, bound_at: Span) {
        if let Some(analysis) = self.analysis_at(span) {
            analysis.local_uses.push((span, bound_at));
        }
    }

    /// Records a name that is no definition or local. `describe` runs only for an editor.
    pub fn note_symbol(&mut self, span: Span, describe: impl FnOnce(&mut Self) -> Symbol) {
        if self.analysis_at(span).is_some() {
            let symbol = describe(self);
            self.analysis.iter_mut().for_each(|analysis| {
                analysis.references.push(Reference { span, symbol: symbol.clone() });
            });
        }
    }

    /// Records a use or the declaration of a field, which is a parameter of its constructor.
    pub(crate) fn note_field(&mut self, span: Span, field: &Param) {
        self.note_symbol(span, |ck| {
            let symbol = Symbol::new(field.name, SymbolKind::Field, ck.show(field.ty));
            Symbol { definition: Some(field.span), ..symbol }
        });
    }

    /// Records the members on offer, if the one written holds the caret.
    pub fn note_members(
        &mut self,
        written: Name,
        span: Span,
        list: impl FnOnce(&mut Self) -> Vec<Symbol>,
    ) {
        if written.ends_with(CURSOR) && self.analysis_at(span).is_some() {
            let members = list(self);
            self.analysis.iter_mut().for_each(|analysis| analysis.members.extend(members.clone()));
        }
    }

    pub(crate) fn note_expr(&mut self, span: Span, ty: Ty) {
        if self.analysis_at(span).is_some() {
            self.body.typed_spans.push((span, ty));
        }
    }

    /// Records the types in the body that has just been finished.
    pub(crate) fn note_body(&mut self) {
        for (span, ty) in std::mem::take(&mut self.body.typed_spans) {
            let ty = self.settle(ty);
            self.analysis.iter_mut().for_each(|analysis| analysis.expressions.push((span, ty)));
        }
        for (local, scope) in std::mem::take(&mut self.body.local_scopes) {
            let turmeric_ir::Local { name, ty, span, .. } = self.body.locals[local.0 as usize];
            let ty = self.settle(ty);
            if let Some(analysis) = self.analysis_at(span) {
                analysis.locals.push(LocalVariable { name, ty, span, scope });
                analysis.local_uses.push((span, span));
            }
        }
    }

    pub(crate) fn finish_analysis(&mut self, module: ModuleId) -> Analysis {
        let mut analysis = self.analysis.take().unwrap_or_default();
        analysis.diagnostics = self.diagnostics_of(module);
        for (span, def) in std::mem::take(&mut analysis.uses) {
            analysis.references.push(Reference { span, symbol: self.describe(def) });
        }
        let bound: rustc_hash::FxHashMap<Span, &LocalVariable> =
            analysis.locals.iter().map(|local| (local.span, local)).collect();
        for (span, bound_at) in std::mem::take(&mut analysis.local_uses) {
            let Some(local) = bound.get(&bound_at) else { continue };
            let symbol = Symbol::new(local.name, SymbolKind::Local, self.types.display(local.ty));
            let symbol = Symbol { definition: Some(bound_at), ..symbol };
            analysis.references.push(Reference { span, symbol });
        }
        analysis.references.sort_by_key(|reference| (reference.span.start, reference.span.end));
        analysis.references.dedup_by_key(|reference| reference.span);
        self.body.module = module;
        for namespace in Namespace::ALL {
            for (name, def) in self.visible(namespace) {
                analysis.symbols.push(Symbol { name, ..self.describe(def) });
            }
        }
        analysis
    }

    pub fn describe(&mut self, id: DefId) -> Symbol {
        let def = &self.world[id];
        let (name, definition, extent) = (def.name, Some(def.span), Some(def.form.span));
        let head = def.form.as_call().map(|(head, _)| format!("({head} {name})"));
        let kind = match def.kind {
            DefKind::Constructor(_) => SymbolKind::Constructor,
            DefKind::Method | DefKind::InstanceMethod(_) => SymbolKind::Method,
            DefKind::Function | DefKind::Intrinsic(_) | DefKind::Native(_) | DefKind::Made => {
                SymbolKind::Function
            }
            DefKind::Global | DefKind::Dynamic => SymbolKind::Global,
            DefKind::Constant(_) => SymbolKind::Constant,
            DefKind::Data | DefKind::Alias | DefKind::Enum | DefKind::Associated(_) => {
                SymbolKind::Type
            }
            DefKind::Class | DefKind::Instance => SymbolKind::Class,
            DefKind::Effect => SymbolKind::Effect,
            DefKind::Macro => SymbolKind::Macro,
        };
        let mut parameters = vec![];
        let detail = match kind {
            SymbolKind::Function | SymbolKind::Method | SymbolKind::Constructor => {
                self.signature(id).map(|signature| {
                    parameters = signature.parameter_texts(self.types);
                    format!("[{}] : {}", parameters.join(" "), self.types.display(signature.result))
                })
            }
            SymbolKind::Global => self.global(id).map(|global| self.types.display(global.ty)),
            SymbolKind::Constant => Some("int".into()),
            _ => head,
        };
        let symbol = Symbol::new(name, kind, detail.unwrap_or_default());
        Symbol { parameters, definition, extent, ..symbol }
    }
}
