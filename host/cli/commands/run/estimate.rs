//! `--estimate`.

use anyhow::Result;
use longarc_models::RunBudget;
use longarc_runs::{Estimate, Range, Run, estimate_cap};

use crate::results::{model_use, sizes};
use crate::terminal::{self, thousands};

pub fn announce(run: &Run<'_>) {
    let RunBudget { calls, tokens, cost } = estimate_cap(run.execution.endpoints.run_budget);
    let [calls, tokens] = [calls, tokens].map(|limit| thousands(limit.unwrap_or_default()));
    let cost =
        cost.map(|cost| format!(", or at a cost of {}", f64::from(cost))).unwrap_or_default();
    terminal::note(format_args!(
        "Running a sample, which stops at {calls} calls or {tokens} tokens{cost}"
    ));
}

pub fn print(mut estimate: Estimate, repeats: u32, as_json: bool) -> Result<()> {
    for range in [&mut estimate.calls, &mut estimate.tokens].into_iter().chain(&mut estimate.cost) {
        *range = range.times(repeats.into());
    }
    if estimate.is_extrapolated {
        terminal::warn(
            "no whole history fitted the cap, so this is projected from the start of one",
        );
    }
    if estimate.sample.failed > 0 {
        terminal::warn(format_args!("{} of the sample's queries failed", estimate.sample.failed));
    }
    if as_json {
        return terminal::print_json(&serde_json::json!({ "estimate": estimate }));
    }
    let row = |name: &str, Range { low, expected, high }, show: fn(f64) -> String| {
        [name.to_owned()].into_iter().chain([low, expected, high].map(show)).collect()
    };
    let count = |count| thousands(count as u64);
    let mut rows = vec![row("calls", estimate.calls, count), row("tokens", estimate.tokens, count)];
    rows.extend(estimate.cost.map(|cost| row("cost", cost, |cost| format!("{cost:.4}"))));
    terminal::print(format_args!(
        "{}\n\nThe run: {}\nThe sample: {}\nPaid for the sample: {}",
        terminal::table(&["estimate", "low", "expected", "high"], &rows, 1),
        sizes(estimate.whole),
        sizes(estimate.sample),
        model_use(estimate.spending),
    ))
}
