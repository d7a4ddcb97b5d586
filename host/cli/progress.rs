use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use longarc_runs::{Counts, Observer};
use longarc_runtime::Confinement;

use crate::terminal::{self, thousands};

const TEMPLATE: &str = "{msg} {wide_bar} {human_pos}/{human_len} queries, {eta} left";

/// Tells stderr how a run is getting on. The bar shows only on a terminal.
pub struct Progress {
    bar: ProgressBar,
    /// What is run on what, for the line that comes before anything is spent.
    announcement: Option<String>,
    has_bar: bool,
    first_start: Once,
    first_verdict: Once,
}

impl Progress {
    pub fn announcing(announcement: String) -> Self {
        Self { announcement: Some(announcement), ..Self::bar_only() }
    }

    pub fn bar_only() -> Self {
        let style = ProgressStyle::with_template(TEMPLATE);
        let bar = ProgressBar::hidden()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        Self {
            bar,
            announcement: None,
            has_bar: true,
            first_start: Once::new(),
            first_verdict: Once::new(),
        }
    }

    /// A bar would overwrite what an adapter prints to the terminal.
    pub fn without_bar_if(self, adapter_prints: bool) -> Self {
        Self { has_bar: !adapter_prints, ..self }
    }
}

impl Observer for Progress {
    fn compiling(&self) {
        terminal::note("Compiling the adapter. Later runs of this file will skip this.");
    }

    fn starting(&self, counts: Counts, resumed: u64, confinement: Option<Confinement>) {
        self.first_start.call_once(|| {
            if let Some(announcement) = &self.announcement {
                terminal::note(format_args!("{announcement}: {}", crate::results::sizes(counts)));
            }
            if resumed > 0 {
                terminal::note(format_args!("Resuming: {} queries are done.", thousands(resumed)));
            }
            if confinement == Some(Confinement::default()) {
                terminal::warn(
                    "this system offers neither Landlock nor seccomp, so Wasmtime is the only \
                     barrier around the adapter",
                );
            }
            if self.has_bar {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            if !self.bar.is_hidden() {
                self.bar.enable_steady_tick(Duration::from_millis(250));
            }
        });
        self.bar.set_message("Running");
        self.bar.set_length(counts.queries);
        self.bar.set_position(resumed);
        self.bar.reset_eta();
    }

    fn answered(&self, queries: u64) {
        self.bar.inc(queries);
    }

    fn judged(&self, queries: u64) {
        self.first_verdict.call_once(|| {
            self.bar.set_message("Judging");
            self.bar.reset();
        });
        self.bar.inc(queries);
    }
}
