use std::fmt;

/// A row of the table.
pub struct Figure {
    pub work: String,
    /// The readings that `result` comes from.
    pub measured: String,
    pub result: f64,
    /// Such as "×" or " ms".
    pub unit: &'static str,
    pub target: Target,
}

pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// The figure is only reported.
    None,
}

impl Figure {
    /// The ratio of two readings in `unit`.
    pub fn ratio(work: &str, [above, below]: [f64; 2], unit: &str, target: Target) -> Self {
        let reading = |value: f64| format!("{value:.*} {unit}", if value < 10.0 { 3 } else { 1 });
        let measured = format!("{} / {}", reading(above), reading(below));
        Self { work: work.to_owned(), measured, result: above / below, unit: "×", target }
    }

    pub fn meets_target(&self) -> bool {
        match self.target {
            Target::AtLeast(least) => self.result >= least,
            Target::AtMost(most) => self.result <= most,
            Target::None => true,
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { work, measured, result, unit, target } = self;
        let target = match target {
            Target::AtLeast(least) => format!("≥ {least}{unit}"),
            Target::AtMost(most) => format!("≤ {most}{unit}"),
            Target::None => "none".to_owned(),
        };
        let verdict = if self.meets_target() { "" } else { ", **missed**" };
        write!(formatter, "| {work} | {measured} | {result:.2}{unit} | {target}{verdict} |")
    }
}
