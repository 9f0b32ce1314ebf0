//! What every other folder needs: lenient JSON, and the limits.

pub mod json;
pub mod limits;
