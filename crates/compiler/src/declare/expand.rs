//! Calling macros, within limits.

use std::sync::Arc;

use turmeric_macros::Macro;
use turmeric_syntax::{Diagnostic, Form, Name};

use crate::checker::{Checker, Res, already_reported};
use crate::limits;
use crate::world::{DefId, Info, ModuleId, Namespace};

impl Checker<'_> {
    pub(crate) fn macro_of(&mut self, def: DefId) -> Option<Arc<Macro>> {
        if matches!(self.world[def].info, Info::Pending) {
            let parsed = Macro::parse(&self.world[def].form);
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
        if self.macro_output > limits::MACRO_OUTPUT {
            return Err(already_reported(call.span));
        }
        if self.body.macro_homes.len() >= limits::MACRO_DEPTH {
            // A macro that calls itself twice would otherwise reach this limit 2^256 times.
            self.macro_output = usize::MAX;
            let message =
                format!("`{name}` is still expanding {} macros deep", limits::MACRO_DEPTH);
            return Err(Diagnostic::error(call.span, message)
                .with_help("a macro that calls itself needs a case that stops"));
        }
        let found = self.macro_of(def).ok_or_else(|| already_reported(call.span))?;
        self.body.macro_homes.push(self.world[def].module);
        let result = turmeric_macros::expand(&found, call, self).and_then(|expansion| {
            self.count_output(&expansion);
            if self.macro_output > limits::MACRO_OUTPUT {
                let message = format!("macros have made over {} forms", limits::MACRO_OUTPUT);
                return Err(Diagnostic::error(call.span, message)
                    .with_help(format!("look at how `{name}` multiplies its arguments")));
            }
            Ok(then(self, &expansion))
        });
        self.body.macro_homes.pop();
        result
    }

    fn count_output(&mut self, form: &Form) {
        self.macro_output += 1;
        if self.macro_output <= limits::MACRO_OUTPUT {
            form.children().iter().for_each(|child| self.count_output(child));
        }
    }

    /// The macro that a call's head means. The script's functions hide the library's macros.
    pub(crate) fn macro_named(&self, name: Name) -> Option<DefId> {
        self.lookup_own(Namespace::Macro, name).or_else(|| {
            let found = self.lookup_library(Namespace::Macro, name)?;
            let hidden = [Namespace::Value, Namespace::Method]
                .iter()
                .any(|&namespace| self.lookup_own(namespace, name).is_some());
            (!hidden).then_some(found)
        })
    }

    /// The module of the innermost script macro being expanded.
    pub(crate) fn macro_home(&self) -> Option<ModuleId> {
        self.body.macro_homes.iter().rev().copied().find(|&home| home != ModuleId::LIBRARY)
    }
}

impl turmeric_macros::Scope for Checker<'_> {
    fn find_macro(&mut self, name: Name) -> Option<Arc<Macro>> {
        self.macro_of(self.macro_named(name)?)
    }

    fn find_definition(&mut self, name: Name) -> Option<Form> {
        let namespaces = [Namespace::Type, Namespace::Value];
        let own = namespaces.iter().find_map(|&namespace| self.lookup_own(namespace, name));
        let library = || {
            namespaces.iter().find_map(|&ns| {
                self.library_def(ns, name.trim_start_matches("std/"), Default::default()).ok()
            })
        };
        own.or_else(library).map(|def| self.world[def].form.clone())
    }

    fn gensym(&mut self, prefix: &str) -> Name {
        loop {
            let text = format!("{prefix}_{}", self.world.next_number());
            if Name::from_existing(&text).is_none() {
                return Name::from(&text);
            }
        }
    }
}
