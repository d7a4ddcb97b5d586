//! End-to-end tests through the real binary. They share one test binary, which links once.

mod baselines;
mod browser;
mod experiments;
mod languages;
mod leaderboard;
mod longarc;
mod longarc_2;
mod models;
mod native;
mod own_data;
mod pins;
mod public;
mod python;
mod releases;
mod report;
mod runs;
mod sandbox;
mod support;
mod systems;
