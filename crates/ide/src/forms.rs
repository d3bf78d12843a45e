//! The forms that the compiler knows itself, which have no definition to read a signature from.

/// How each is written. The name is the word after the bracket.
const USAGES: &[&str] = &[
    "(-> value steps...)",
    "(->> value steps...)",
    "(:: value Type)",
    "(? option-or-result)",
    "(and tests...)",
    "(as Type number)",
    "(async body...)",
    "(await signal-or-task)",
    "(binding [*name* value ...] body...)",
    "(break)",
    "(case value key-and-result...)",
    "(cast value Type)",
    "(compose-handlers outer inner)",
    "(cond test-and-result...)",
    "(continue)",
    "(dec! place amount?)",
    "(def name value)",
    "(defalias Name Type)",
    "(default-of Type)",
    "(defclass Name [a] methods...)",
    "(defdata Name constructors...)",
    "(defdynamic *name* value)",
    "(defeffect Name [parameters] result)",
    "(defenum Name members...)",
    "(defer body...)",
    "(defformat Name :type Type :extension text options...)",
    "(defgodot-script Name sections-and-methods...)",
    "(definstance Class [Type] methods...)",
    "(defmacro name [parameters] body...)",
    "(defmacro* name [parameters] body...)",
    "(defmodule name definitions...)",
    "(defn name [parameters] body...)",
    "(defopaque Name Type)",
    "(defstruct Name [fields])",
    "(discontinue continuation value)",
    "(do body...)",
    "(export names...)",
    "(export-from module names...)",
    "(fn [parameters] body...)",
    "(for-each [name collection] body...)",
    "(for-range [name from to] body...)",
    "(gen [] body...)",
    "(handle body effect-and-result...)",
    "(handle-shallow body effect-and-result...)",
    "(handler effect result)",
    "(if test then else?)",
    "(import module options...)",
    "(inc! place amount?)",
    "(is? value Type)",
    "(let [name value ...] body...)",
    "(letrec [name function ...] body...)",
    "(make-struct Name fields...)",
    "(match value pattern-and-result...)",
    "(mul! place factor)",
    "(not test)",
    "(open packed [a name] body...)",
    "(or tests...)",
    "(pack value Type)",
    "(perform effect)",
    "(resume continuation value)",
    "(return value?)",
    "(set! place value)",
    "(super arguments...)",
    "(type-of value)",
    "(unless test body...)",
    "(when test body...)",
    "(while test body...)",
    "(with struct [field value ...])",
    "(with-handler handler body)",
    "(yield value)",
];

/// Words with a fixed meaning that do not head a form.
pub(crate) const RESERVED_WORDS: [&str; 5] = ["true", "false", "nil", "self", "else"];

/// The types that are built into the compiler.
pub(crate) const PRIMITIVE_TYPES: [&str; 16] = [
    "int", "float", "bool", "cstr", "void", "any", "Sym", "Variant", "int8", "int16", "int32",
    "uint8", "uint16", "uint32", "uint64", "float32",
];

pub(crate) const SCRIPT_SECTIONS: [&str; 9] =
    ["extends", "global", "tool", "icon", "exports", "fields", "onready", "signals", "rpc"];

/// The name of each special form, and how it is written. A name may come twice, the better first.
pub fn special_forms() -> impl Iterator<Item = (&'static str, &'static str)> {
    let described = USAGES
        .iter()
        .map(|usage| (usage[1..].split([' ', ')']).next().unwrap_or_default(), *usage));
    described.chain(turmeric_compiler::special_names().map(|name| (name, name)))
}

pub(crate) fn usage(name: &str) -> Option<&'static str> {
    special_forms().find(|(known, _)| *known == name).map(|(_, usage)| usage)
}
