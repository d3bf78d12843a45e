//! What is done to a function's tree once, whatever types it is specialised at.

mod delimit;
mod facts;

pub use delimit::delimit;
pub use facts::{Body, Source};
