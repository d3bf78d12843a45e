//! The nodes inside exports, and how scenes keep them.

pub mod companions;
pub mod container;
pub mod inherited;
pub mod nested;
