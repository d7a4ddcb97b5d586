//! End-to-end tests: baselines.
