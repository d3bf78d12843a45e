//! Compiles bytecode to native code through Cranelift.
