//! Models, the reader and judges.

pub mod scripted;
