//! Members as an editor shows them, and as "did you mean" offers them.

use turmeric_compiler::{Symbol, SymbolKind};
use turmeric_godot_types::{MemberOutline, engine_symbol, engine_symbols, script_name, type_text};
use turmeric_syntax::Name;

use super::{Classes, Lookup, Sought, Subject};

impl Classes<'_, '_, '_> {
    /// Every member of a subject, as an editor shows it.
    pub fn symbols(&mut self, subject: &Subject) -> Vec<Symbol> {
        let (levels, _) = self.lineage(subject.script);
        let native = self.native(subject);
        let (own, engine) = self.natives(&native);
        let listed = own.iter().flat_map(|(_, class)| &class.members);
        let listed = listed.map(|(name, member)| symbol_of(&self.extension_member(name, member)));
        let declared = levels.iter().flat_map(|(_, outline)| &outline.members).map(symbol_of);
        declared.chain(listed).chain(engine.into_iter().flat_map(engine_symbols)).collect()
    }

    /// One that has been found.
    pub fn symbol(&mut self, subject: &Subject, member: &MemberOutline) -> Symbol {
        let is_native =
            matches!(self.script_member(subject.script, &member.name, Sought::Any), Lookup::Absent);
        let class = self.engine_class(subject).filter(|_| is_native);
        class
            .and_then(|class| engine_symbol(class, &member.name))
            .unwrap_or_else(|| symbol_of(member))
    }
}

/// Each parameter as a script would write it.
pub(crate) fn parameter_texts(member: &MemberOutline) -> Vec<String> {
    let text = |(name, ty): &(Name, _)| format!("{} : {}", script_name(name), type_text(*ty));
    member.params.iter().map(text).chain(member.is_variadic.then(|| "& rest".into())).collect()
}

pub(crate) fn symbol_of(member: &MemberOutline) -> Symbol {
    let parameters = parameter_texts(member);
    let detail = match member.kind {
        SymbolKind::Method => format!("[{}] : {}", parameters.join(" "), type_text(member.ty)),
        SymbolKind::Signal => format!("[{}]", parameters.join(" ")),
        SymbolKind::Type | SymbolKind::Class => String::new(),
        _ => type_text(member.ty),
    };
    let (definition, extent) = member.place.unzip();
    let name = Name::from(&script_name(&member.name));
    Symbol { parameters, definition, extent, ..Symbol::new(name, member.kind, detail) }
}
