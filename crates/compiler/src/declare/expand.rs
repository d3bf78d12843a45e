//! Calling macros, within limits.

use std::sync::Arc;

use turmeric_macros::Macro;
use turmeric_syntax::{Diagnostic, Form, Name};

use crate::checker::{Checker, Res, already_reported, counted};
use crate::database::Fact;
use crate::limits;
use crate::world::{DefId, Info, ModuleId};

impl Checker<'_> {
    pub(crate) fn macro_of(&mut self, def: DefId) -> Option<Arc<Macro>> {
        if matches!(self.world[def].info, Info::Pending) {
            let form = &self.world[def].form;
            let parsed = match self.world[def].module {
                ModuleId::LIBRARY => Macro::parse(&self.unlock_private_names(form)),
                _ => Macro::parse(form),
            };
            let parsed = self.within_def(def, |ck| ck.reported(parsed));
            self.world[def].info = parsed.map_or(Info::Failed, |found| Info::Macro(found.into()));
        }
        if let Info::Macro(found) = &self.world[def].info { Some(found.clone()) } else { None }
    }

    /// Expands a call, and runs `then` on the result with the macro's private names in reach.
    pub(crate) fn expanding<T>(
        &mut self,
        def: DefId,
        call: &Form,
        then: impl FnOnce(&mut Self, &Form) -> T,
    ) -> Res<T> {
        let name = self.world[def].name;
        if let Some(head) = call.children().first() {
            self.note_def(head.span, def);
        }
        self.step(call.span)?;
        if self.body.macro_homes.len() >= limits::MACRO_DEPTH {
            let message =
                format!("`{name}` is still expanding {} macros deep", limits::MACRO_DEPTH);
            let fault = Diagnostic::error(call.span, message)
                .with_help("a macro that calls itself needs a case that stops");
            // A macro that calls itself twice would otherwise reach this limit 2^256 times.
            return Err(self.halt(fault));
        }
        if name == "format" && self.world[def].module == ModuleId::LIBRARY {
            let counts = check_format(call);
            self.reported(counts);
        }
        let found = self.macro_of(def).ok_or_else(|| already_reported(call.span))?;
        self.body.macro_homes.push(self.world[def].module);
        let outer = self.budget.current.expanding;
        self.budget.current.expanding = outer.or(Some((name, call.span)));
        let result = turmeric_macros::expand(&found, call, self).map(|expansion| {
            self.spend(count_forms(&expansion));
            then(self, &expansion)
        });
        self.budget.current.expanding = outer;
        self.body.macro_homes.pop();
        result
    }

    /// The module of the innermost script macro being expanded.
    pub(crate) fn macro_home(&self) -> Option<ModuleId> {
        self.body.macro_homes.iter().rev().copied().find(|&home| home != ModuleId::LIBRARY)
    }
}

/// Refuses a `format` whose template is a literal with more or fewer directives than values.
fn check_format(call: &Form) -> Res<()> {
    let [_, template, values @ ..] = call.children() else { return Ok(()) };
    let Some(mut text) = template.as_str() else { return Ok(()) };
    let mut directives = 0;
    while let Some((_, rest)) = text.split_once('%') {
        directives += usize::from(!rest.starts_with('%'));
        let rest = rest.trim_start_matches(|c| matches!(c, '0'..='9' | '.' | '-' | '+'));
        text = rest.strip_prefix('%').unwrap_or(rest);
    }
    if directives == values.len() {
        return Ok(());
    }
    let message = format!(
        "this template has {}, but is given {}",
        counted(directives, "directive"),
        counted(values.len(), "value")
    );
    Err(Diagnostic::error(template.span, message)
        .with_help("each directive takes one value; a percent sign is `%%`"))
}

fn count_forms(form: &Form) -> usize {
    1 + form.children().iter().map(count_forms).sum::<usize>()
}

impl turmeric_macros::Scope for Checker<'_> {
    fn find_macro(&mut self, name: Name) -> Option<Arc<Macro>> {
        self.macro_of(self.macro_named(name)?)
    }

    fn find_definition(&mut self, name: Name) -> Option<Form> {
        let def = self.definition_for_macro(name)?;
        self.world.note(self.world[def].module, Fact::Body(def));
        Some(self.world[def].form.clone())
    }

    fn spend(&mut self, steps: usize) {
        Checker::spend(self, steps);
    }

    fn gensym(&mut self, prefix: &str) -> Name {
        let module = &mut self.world[self.body.module];
        let count = module.reading.symbols.entry(prefix.into()).or_default();
        *count += 1;
        let key = (module.identity, Name::from(prefix), *count);
        while !self.world.editions.symbols.contains_key(&key) {
            let text = format!("{prefix}_{}", self.world.next_number());
            if Name::from_existing(&text).is_none() {
                self.world.editions.symbols.insert(key, Name::from(&text));
            }
        }
        self.world.editions.symbols[&key]
    }
}
