//! A metric against a cost, or against the length of history. Positions are in percent, from the top left.

use longarc_scoring::Interval;
use serde::Serialize;

use crate::wording::{amount, percent, visible};

const LABEL_CHARACTERS: usize = 30;
/// About the room of a label, in percent of a plot's width and height.
const LABEL_WIDTH: f64 = 45.0;
const LABEL_HEIGHT: f64 = 7.0;

#[derive(Serialize)]
pub(crate) struct Plot {
    title: String,
    cost: &'static str,
    across: Vec<(f64, String)>,
    down: Vec<(f64, String)>,
    points: Vec<Point>,
    /// Each joins two points, by their places.
    lines: Vec<[usize; 2]>,
}

#[derive(Serialize)]
struct Point {
    label: String,
    title: String,
    x: f64,
    y: f64,
    top: f64,
    bottom: f64,
    label_y: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Measured<'a> {
    pub name: &'a str,
    pub cost: f64,
    pub value: f64,
    pub interval: Interval,
}

impl Plot {
    /// The cost is on a logarithmic axis, which starts with a place for zero if a run needs one.
    /// None if nothing has any cost.
    pub fn new(metric: &str, cost_name: &'static str, measured: &[Measured]) -> Option<Self> {
        let powers = || measured.iter().filter(|it| it.cost > 0.0).map(|it| it.cost.log10());
        let has_zero = measured.iter().any(|it| it.cost == 0.0);
        let least = powers().reduce(f64::min)?.floor() as i32 - i32::from(has_zero);
        let most = powers().reduce(f64::max)?.floor() as i32 + 1;
        let across = |power: f64| 4.0 + 92.0 * (power - f64::from(least)) / f64::from(most - least);
        let highest = measured.iter().map(|it| it.interval.high).fold(0.0, f64::max);
        let ceiling =
            [0.04, 0.08, 0.2, 0.4, 0.6].into_iter().find(|&it| it >= highest).unwrap_or(1.0);
        let down = |fraction: f64| 100.0 * (1.0 - fraction / ceiling);

        let place = |cost: f64| across(if cost > 0.0 { cost.log10() } else { least.into() });
        let mut points = Vec::<Point>::new();
        for &Measured { name, cost, value, interval } in measured {
            let x = place(cost);
            // The template writes a label towards the middle.
            let side = if x > 50.0 { -1.0 } else { 1.0 };
            let is_free = |&y: &f64| {
                let collides = |it: &Point| {
                    (it.x - x).abs() < LABEL_WIDTH && (it.label_y - y).abs() < LABEL_HEIGHT - 0.01
                };
                let is_covered = |it: &Measured| {
                    (0.01..LABEL_WIDTH).contains(&(side * (place(it.cost) - x)))
                        && (down(it.value) - y).abs() < LABEL_HEIGHT - 0.01
                };
                (0.0..=100.0).contains(&y)
                    && !points.iter().any(collides)
                    && !measured.iter().any(is_covered)
            };
            let places = [0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5, 2.0, -2.0, 3.0, -3.0];
            let label_y =
                places.map(|step| down(value) + step * LABEL_HEIGHT).into_iter().find(is_free);
            points.push(Point {
                label: label(name),
                title: format!("{name}: {}, {} {cost_name}", percent(value), amount(cost)),
                x,
                y: down(value),
                top: down(interval.high),
                bottom: down(interval.low),
                label_y: label_y.unwrap_or(down(value)),
            });
        }
        let power_tick = |power: i32| {
            let text = match power {
                _ if has_zero && power == least => "0".to_owned(),
                ..3 => 10f64.powi(power).to_string(),
                _ => amount(10f64.powi(power)).replace(".00", "").replace(".0", ""),
            };
            (across(power.into()), text)
        };
        let share_tick = |quarter: u8| {
            let fraction = ceiling * f64::from(quarter) / 4.0;
            (down(fraction), format!("{:.0}%", 100.0 * fraction))
        };
        Some(Self {
            title: format!("{metric} against {cost_name}"),
            cost: cost_name,
            across: (least..=most).map(power_tick).collect(),
            down: (0..=4).map(share_tick).collect(),
            points,
            lines: Vec::new(),
        })
    }

    /// Lines that meet are one series, which is named once, at its start.
    pub fn of_lines(
        metric: &str,
        cost_name: &'static str,
        lines: &[[Measured; 2]],
    ) -> Option<Self> {
        let mut measured = Vec::<Measured>::new();
        for point in lines.iter().flatten() {
            if !measured.contains(point) {
                measured.push(*point);
            }
        }
        let place = |point: &Measured| measured.iter().position(|it| it == point);
        let lines = lines.iter().map(|[from, to]| Some([place(from)?, place(to)?]));
        let lines: Vec<_> = lines.collect::<Option<_>>()?;
        let mut plot = Self::new(metric, cost_name, &measured)?;
        lines.iter().for_each(|&[_, end]| plot.points[end].label.clear());
        Some(Self { lines, ..plot })
    }
}

/// Keeps both ends, since names often differ only at the last.
fn label(name: &str) -> String {
    let characters: Vec<char> = visible(name).chars().collect();
    if characters.len() <= LABEL_CHARACTERS {
        return characters.into_iter().collect();
    }
    let (start, end) = (
        &characters[..LABEL_CHARACTERS / 2],
        &characters[characters.len() - LABEL_CHARACTERS / 2..],
    );
    start.iter().chain(&['…']).chain(end).collect()
}
