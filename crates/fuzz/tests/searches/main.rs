//! What must hold over all that the generator writes.

mod alarms;
mod reach;
