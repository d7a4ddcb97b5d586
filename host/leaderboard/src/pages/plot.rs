//! Accuracy against cost. Places are percentages of the plot, so that its text keeps its size.

use longarc_report::wording::compact;
use serde::Serialize;

use crate::Entry;
use crate::public_view::Ranking;

/// Past this many, only the frontier is added.
const MAX_POINTS: usize = 200;
const MAX_TICKS: usize = 5;
const MAX_LABELS: usize = 8;
const MAX_LABEL_CHARACTERS: usize = 18;
/// About what a label covers on a phone.
const CHARACTER_WIDTH: f64 = 2.7;
const LABEL_HEIGHT: f64 = 6.0;

#[derive(Serialize)]
pub(super) struct Plot {
    /// `fuel` or `tokens`.
    cost: &'static str,
    ticks: Vec<(f64, String)>,
    /// Best first.
    points: Vec<Point>,
    /// Steps through the entries that nothing cheaper equals, as x1, y1, x2, y2.
    frontier: Vec<[f64; 4]>,
    left_out: usize,
}

#[derive(Serialize)]
struct Point {
    id: u32,
    name: String,
    label: Option<String>,
    x: f64,
    y: f64,
    accuracy: f64,
    cost: f64,
    violation: bool,
    on_frontier: bool,
}

impl Plot {
    pub fn of(ranking: &Ranking) -> Option<Self> {
        let by_tokens = ranking.board.uses_models();
        let mut points: Vec<_> =
            ranking.entries.iter().filter_map(|it| Point::of(it, by_tokens)).collect();
        // The axis is logarithmic, so a cost of 0 is drawn at 1.
        let decade = |point: &Point| point.cost.max(1.0).log10();
        let low = points.iter().map(decade).reduce(f64::min)?.floor();
        let high = points.iter().map(decade).reduce(f64::max)?.ceil().max(low + 1.0);
        let place = |decade: f64| hundredths(100.0 * (decade - low) / (high - low));
        points.iter_mut().for_each(|point| point.x = place(decade(point)));

        let frontier = mark_frontier(&mut points);
        let all = points.len();
        let kept = (0..).zip(points).filter(|(place, it)| *place < MAX_POINTS || it.on_frontier);
        let mut points: Vec<_> = kept.map(|(_, point)| point).collect();
        add_labels(&mut points);

        let step = ((high - low) as usize).div_ceil(MAX_TICKS);
        let ticks = (low as i32..=high as i32).step_by(step);
        Some(Self {
            cost: if by_tokens { "tokens" } else { "fuel" },
            ticks: ticks.map(|power| (place(power.into()), tick_label(power))).collect(),
            left_out: all - points.len(),
            points,
            frontier,
        })
    }
}

impl Point {
    fn of(entry: &Entry, by_tokens: bool) -> Option<Self> {
        let public = entry.public.as_ref()?;
        let hidden = entry.hidden.as_ref().map(|hidden| f64::from(hidden.accuracy_points));
        let accuracy = hundredths(hidden.unwrap_or(100.0 * public.accuracy));
        Some(Self {
            id: entry.id,
            name: entry.name.clone(),
            label: None,
            x: 0.0,
            y: hundredths(100.0 - accuracy),
            accuracy,
            cost: if by_tokens { public.tokens } else { public.fuel } as f64,
            violation: entry.violation,
            on_frontier: false,
        })
    }

    /// From where to where its label runs. Labels point away from the nearer edge.
    fn reach(&self, label: &str) -> (f64, f64) {
        let width = CHARACTER_WIDTH * (label.chars().count() + 1) as f64;
        if self.x > 50.0 { (self.x - width, self.x) } else { (self.x, self.x + width) }
    }
}

fn mark_frontier(points: &mut [Point]) -> Vec<[f64; 4]> {
    let mut by_cost: Vec<_> = points.iter_mut().collect();
    by_cost.sort_by(|a, b| a.cost.total_cmp(&b.cost).then(b.accuracy.total_cmp(&a.accuracy)));
    let (mut steps, mut best) = (Vec::new(), None);
    for point in by_cost {
        match best {
            Some((_, y)) if point.y >= y => continue,
            Some((x, y)) => steps.extend([[x, y, point.x, y], [point.x, y, point.x, point.y]]),
            None => {}
        }
        point.on_frontier = true;
        best = Some((point.x, point.y));
    }
    steps
}

/// The frontier first, then by rank, wherever there is room.
fn add_labels(points: &mut [Point]) {
    let mut in_turn: Vec<_> = points.iter_mut().collect();
    in_turn.sort_by_key(|point| !point.on_frontier);
    let is_crowded = in_turn.len() > 2 * MAX_LABELS;
    let mut taken: Vec<(f64, f64, f64)> = Vec::new();
    for point in in_turn.into_iter().filter(|point| point.on_frontier || !is_crowded) {
        let mut label: String = point.name.chars().take(MAX_LABEL_CHARACTERS).collect();
        if label != point.name {
            label.push('…');
        }
        let (from, to) = point.reach(&label);
        let overlaps = |&(start, end, y): &(f64, f64, f64)| {
            start < to && from < end && (y - point.y).abs() < LABEL_HEIGHT
        };
        if taken.len() < MAX_LABELS && !taken.iter().any(overlaps) {
            taken.push((from, to, point.y));
            point.label = Some(label);
        }
    }
}

fn tick_label(power: i32) -> String {
    compact(10_f64.powi(power)).replace(".00", "").replace(".0", "")
}

fn hundredths(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}
