//! Specialises and optimises the typed tree and emits bytecode.
