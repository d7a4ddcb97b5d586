//! Reports and comparisons, made from run folders.
