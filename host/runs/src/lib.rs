//! Schedules runs, keeps run folders, and verifies and audits them.
