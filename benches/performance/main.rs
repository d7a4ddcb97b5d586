//! The figures in docs/performance.md. Run it as `cargo xtask bench`, which installs the peers.
//!
//! Each argument selects the measurements whose name contains it.

mod beam;
mod bench;
mod figure;
mod ingest;
mod leaderboard;
mod mem0;
mod peers;
mod python;
mod reader;
mod scaling;

use anyhow::Result;

use bench::Bench;
use figure::Figure;

type Measurement = fn(&Bench) -> Result<Vec<Figure>>;

const MEASUREMENTS: &[(&str, Measurement)] = &[
    ("inspect", peers::inspect),
    ("rank-bm25", peers::rank_bm25),
    ("onnxruntime", peers::onnxruntime),
    ("ingest", ingest::measure),
    ("fork", scaling::fork_against_replay),
    ("events", scaling::events),
    ("scenarios", scaling::scenarios),
    ("beam-10m", beam::largest_tier),
    ("python-jobs", python::jobs),
    ("python-history", python::history),
    ("python-edit", python::edit),
    ("mem0-native", mem0::against_native),
    ("mem0-rebuild", mem0::rebuild),
    ("mem0-limits", mem0::default_limits),
    ("loop", scaling::endless_loop),
    ("reader", reader::measure),
    ("leaderboard", leaderboard::measure),
];

fn main() -> Result<()> {
    longarc_sandbox::become_child_if_asked();
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let bench = Bench::new()?;
    let mut missed = 0;
    println!("| Work | Measured | Result | Target |\n|---|---|--:|--:|");
    for (name, measure) in MEASUREMENTS {
        if wanted.is_empty() || wanted.iter().any(|part| name.contains(part)) {
            for figure in measure(&bench)? {
                println!("{figure}");
                missed += usize::from(!figure.meets_target());
            }
        }
    }
    anyhow::ensure!(missed == 0, "{missed} of the figures missed their target");
    Ok(())
}
