//! Reports, intervals, `explain`, `compare`, `--require` and `--junit`.

mod pages;
