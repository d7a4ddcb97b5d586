//! Judging a run that has finished.
