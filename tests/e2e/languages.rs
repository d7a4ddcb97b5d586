//! End-to-end tests: languages.
