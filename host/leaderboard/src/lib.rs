//! The leaderboard's server, queue and store.
