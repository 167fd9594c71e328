//! What more than one family of ops needs.

pub(crate) mod batch;
pub(crate) mod dataflow;
pub(crate) mod edge;
pub(crate) mod evaluation;
pub(crate) mod known;
pub(crate) mod structured;
