//! End-to-end tests: leaderboard.
