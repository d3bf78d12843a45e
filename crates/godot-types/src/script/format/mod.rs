//! `defformat`: a file that is the class of a resource, whose files hold a value of one type.
//!
//! The class is written by the library's macro `format-class*`, once the whole module has been
//! read, since the type may come after the form. Its functions get from `(%format ...)` what only
//! the compiler can make.

pub(crate) mod exports;
pub(crate) mod options;
pub(crate) mod upgrades;

use easy_ext::ext;
pub(crate) use exports::is_borrowed;
pub(crate) use options::FormatDeclaration;
pub use options::OPTIONS as FORMAT_OPTIONS;
use options::read;
use turmeric_compiler::checker::{Checker, Res, malformed};
use turmeric_compiler::world::{DefId, Namespace};
use turmeric_engine_api::{Action, EngineType, FORMAT_RESOURCE, FormatSpec, HostOp};
use turmeric_ir::{Expr, Ty};
use turmeric_syntax::{Diagnostic, Form, FormKind, Name, Span};

use super::declaration::Declaration;
use crate::data::TAPE;
use crate::host::{godot_spelling, operation};
use crate::prelude::*;

/// What follows the format's name and a slash, in the names of its typed functions.
const FUNCTIONS: [&str; 3] = ["load", "load-backup", "save"];

/// Describes the class of a `defformat` by reading alone, and gives what it says of its files.
pub(super) fn outline(form: &Form, class: &mut Declaration) -> Option<FormatSpec> {
    let name = form.children().get(1)?;
    class.name = Some((name.as_symbol()?, name.span));
    class.extends = Some(Form::symbol(FORMAT_RESOURCE, name.span));
    (class.global, class.tool) = (true, true);
    let format = read(form, &mut vec![])?;
    class.icon = format.icon.as_ref().and_then(Form::as_str).map(str::to_owned);
    Some(format.spec)
}

#[ext(ScriptFormatExt)]
pub(crate) impl Checker<'_> {
    fn declare_format(&mut self, form: &Form) {
        let (module, mut faults) = (self.body.module, vec![]);
        let format = read(form, &mut faults);
        faults.into_iter().for_each(|fault| self.report(fault));
        match (format, self.script(module).format.as_ref().map(|first| first.named_at)) {
            (Some(format), Some(first)) => self.report(
                Diagnostic::error(format.named_at, "a file can hold only one `defformat`")
                    .with_note(first, "the first is here")
                    .with_help("give each a file of its own"),
            ),
            (format @ Some(_), None) => self.script(module).format = format,
            (None, _) => {}
        }
    }

    /// All of the module's forms have been read.
    fn engine_module_declared(&mut self) {
        if let Some(format) = self.own_format() {
            let declared = self.declare_format_class(&format);
            self.reported(declared);
        }
    }

    fn own_format(&self) -> Option<FormatDeclaration> {
        self.world.engine().scripts.get(&self.body.module)?.format.clone()
    }

    fn declare_format_class(&mut self, format: &FormatDeclaration) -> Res<()> {
        let (module, name, span) = (self.body.module, format.name, format.generated());
        if self.script(module).declaration.is_some() {
            let message = "a `defformat` is its file's class, and this file has another";
            return Err(Diagnostic::error(span, message).with_help(format!(
                "move it to a file of its own; any script can then call `{name}/load`"
            )));
        }
        if self.lookup_own(Namespace::Type, name).is_some() {
            let message =
                format!("`{name}` is a type, and the format's resource needs another name");
            return Err(Diagnostic::error(format.named_at, message)
                .with_help(format!("write `(defformat {name}File :type {name} ...)`")));
        }
        let own = |name: &&str| self.lookup_own(Namespace::Value, (*name).into());
        if let Some(def) =
            FUNCTIONS.iter().filter_map(own).find(|&def| self.world[def].module == module)
        {
            let (function, at) = (self.world[def].name, self.world[def].span);
            let message = format!("`{name}/{function}` is already a function of the format");
            self.report(Diagnostic::error(at, message).with_help("rename this one"));
        }
        let exports = self.format_exports(format)?;
        let word = |text: &str| Form::symbol(text, span);
        let icon = format
            .icon
            .iter()
            .flat_map(|icon| [Form::new(FormKind::Keyword("icon".into()), span), icon.clone()]);
        let mut call = vec![word("std/:format-class*"), Form::symbol(name, format.named_at)];
        call.extend([word(FORMAT_RESOURCE), format.ty.clone()]);
        call.extend(FUNCTIONS.map(|function| word(&format!("{name}/{function}"))));
        call.push(word(&format!("{name} value")));
        call.extend([Form::list(exports.declarations, span), exports.value, word(exports::GIVEN)]);
        call.push(Form::list([word("do")].into_iter().chain(exports.assignments), span));
        self.declare(&Form::list(call.into_iter().chain(icon), span));
        Ok(())
    }

    /// Such a type has been reported, and the faults of its exports would only repeat that.
    fn has_unstorable_format(&mut self) -> bool {
        self.own_format().is_some_and(|format| {
            let ty = self.type_of(&format.ty);
            self.check_storable(ty).is_err()
        })
    }

    /// The typed functions of the current module's format, by what follows the slash.
    fn format_functions(&self) -> Vec<(Name, DefId)> {
        let Some(format) = self.own_format() else { return vec![] };
        let find = |function: &str| {
            let whole = Name::from(&format!("{}/{function}", format.name));
            Some((godot_spelling(function), self.lookup_own(Namespace::Value, whole)?))
        };
        FUNCTIONS.into_iter().filter_map(find).collect()
    }

    /// `(%format)` is a new file, and `(%format file present)` the value in one that has been opened,
    /// where `present` reads the present version.
    fn format_form(&mut self, format: &FormatDeclaration, args: &[Form], span: Span) -> Res<Expr> {
        let variant = self.variant_type();
        match args {
            [] => {
                let ty = self.type_of(&format.ty);
                let schema = self.data_schema(ty).ok().and_then(|schema| schema.number());
                let (spec, schema) = (format.spec.clone(), schema.unwrap_or(u32::MAX));
                Ok(self.host(Action::NewFile { spec, schema }, vec![], variant, span))
            }
            [file, present] => {
                let file = self.check(file, variant);
                self.upgraded(format, file, present)
            }
            _ => Err(malformed(span, "(defformat Name options...)")),
        }
    }

    /// The library's `(file->tape* file schema)` and `(tape->file* file tape)`.
    fn file_primitive(&mut self, name: &str, file: &Form, other: &Form, span: Span) -> Res<Expr> {
        let (tape, variant) = (self.library_type("Tape*", &[], span)?, self.variant_type());
        let (action, given, result) = match name {
            "file->tape*" => (Action::FileToTape, (Ty::INT, EngineType::INT), (tape, TAPE)),
            _ => (Action::TapeToFile, (tape, TAPE), (Ty::NIL, EngineType::Void)),
        };
        let args = vec![self.check(file, variant), self.check(other, given.0)];
        let op = HostOp { action, params: vec![EngineType::Variant, given.1], result: result.1 };
        Ok(operation(op, args, result.0, span))
    }
}
