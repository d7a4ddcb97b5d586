//! End-to-end tests: longarc.
