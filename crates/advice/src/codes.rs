//! The codes of the warnings that are found here. `docs/warnings.md` explains each.

pub const MISSING_NODE: &str = "missing-node";
pub const NODE_TOO_EARLY: &str = "node-too-early";
pub const WRONG_CLASS: &str = "wrong-class";
pub const MISSING_MEMBER: &str = "missing-member";
pub const WRONG_ARGUMENTS: &str = "wrong-arguments";
pub const WRONG_VALUE: &str = "wrong-value";
pub const MISSING_SIGNAL: &str = "missing-signal";
pub const MISSING_HANDLER: &str = "missing-handler";
pub const WRONG_HANDLER: &str = "wrong-handler";
pub const MISSING_EXPORT: &str = "missing-export";
pub const WRONG_BASE: &str = "wrong-base";
pub const MISSING_ACTION: &str = "missing-action";
pub const MISSING_FILE: &str = "missing-file";
pub const LETTER_CASE: &str = "letter-case";
pub const MISSING_ANIMATION: &str = "missing-animation";
pub const MISSING_GROUP: &str = "missing-group";
pub const BAD_FORMAT: &str = "bad-format";
pub const NO_EFFECT: &str = "no-effect";
pub const UNUSED_NAME: &str = "unused-name";
pub const UNREACHABLE_CODE: &str = "unreachable-code";
pub const MISSPELT_HOOK: &str = "misspelt-hook";
pub const MIXED_ENUMS: &str = "mixed-enums";
pub const UNCHECKED_OPTION: &str = "unchecked-option";
