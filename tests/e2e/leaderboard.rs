//! The leaderboard, through `serve` and the commands around it. Every call of the API that these
//! tests make is also checked against the server's own OpenAPI description.

mod description;
mod pages;
mod queue;
mod seasons;
mod site;
mod submitting;
