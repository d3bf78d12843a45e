//! Values, the interpreter, continuations and native library functions.
