//! Expands and checks Turmeric source and drives code generation.
