use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle};
use longarc_benchmarks::download;
use longarc_runs::{Counts, Observer};
use longarc_runtime::Confinement;

use crate::terminal::{self, thousands};

const TEMPLATE: &str = "{msg} {wide_bar} {human_pos}/{human_len} queries, {eta} left{local_texts}";
const DOWNLOAD_TEMPLATE: &str = "{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec} {eta}";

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
        let bar =
            ProgressBar::hidden().with_style(style(TEMPLATE)).with_finish(ProgressFinish::AndClear);
        Self {
            bar,
            announcement: None,
            has_bar: true,
            first_start: Once::new(),
            first_verdict: Once::new(),
        }
    }

    /// Also shows the work of local models, which may take long before the first answer.
    pub fn counting(self, texts: Arc<AtomicU64>) -> Self {
        let write = move |_: &ProgressState, line: &mut dyn Write| {
            if let count @ 1.. = texts.load(Relaxed) {
                let _ = write!(line, ", {} texts through local models", thousands(count));
            }
        };
        self.bar.set_style(self.bar.style().with_key("local_texts", write));
        self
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

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

/// It appears with the first file.
#[derive(Default)]
pub struct DownloadBar(Option<ProgressBar>);

impl download::Progress for DownloadBar {
    fn start(&mut self, number: usize, count: usize, bytes: Option<u64>) {
        self.0 = None;
        let message =
            if count > 1 { format!("File {number} of {count}") } else { "Downloading".into() };
        let bar = bytes.map_or_else(ProgressBar::no_length, ProgressBar::new);
        self.0 = Some(bar.with_style(style(DOWNLOAD_TEMPLATE)).with_message(message));
    }

    fn advance(&mut self, bytes: u64) {
        self.0.iter().for_each(|bar| bar.inc(bytes));
    }
}
