//! The leaderboard, through `serve` and the commands around it. Every call of the API that these
//! tests make is also checked against the server's own OpenAPI description.

pub mod description;
mod longarc_2;
mod operating;
mod pages;
mod queue;
mod seasons;
pub mod site;
mod submitting;
