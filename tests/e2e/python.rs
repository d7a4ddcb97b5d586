//! End-to-end tests: python.
