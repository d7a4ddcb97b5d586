use longarc_benchmarks::Tally;
use longarc_benchmarks::touchstone::TouchstoneGold;

use super::bootstrap::SplitMix64;
use super::*;

const KEY: &str = "macro_accuracy";
const COLUMNS: [Column; 1] = [Column::quality(KEY, "")];

fn scenario(number: usize, family: usize, key: &str, values: &[f64]) -> Vec<Score> {
    let score = |&value: &f64| Score {
        query_id: String::new(),
        scenario_id: number.to_string(),
        family: family.to_string(),
        question: String::new(),
        gold: TouchstoneGold { dimension: "".into(), answer: "".into() }.into(),
        score: Some(value),
        violations: Vec::new(),
        why: String::new(),
        measures: [(key.to_owned(), value)].into(),
    };
    values.iter().map(score).collect()
}

fn intervals_of(scenarios: &[Vec<Score>], columns: &[Column]) -> Intervals {
    let mut sample = Sample::default();
    scenarios.iter().for_each(|scores| sample.add_scenario(scores));
    sample.intervals(&scenarios.iter().flatten().collect::<Tally>().summary(), columns)
}

fn difference_of(key: &str, before: &[Vec<Score>], after: &[Vec<Score>]) -> Difference {
    let pairs = before.iter().flatten().zip(after.iter().flatten());
    paired_difference(key, &pairs.map(|(a, b)| [a, b]).collect::<Vec<_>>()).unwrap()
}

fn repeated(count: usize, values: impl Fn(usize) -> Vec<f64>) -> Vec<Vec<Score>> {
    (0..count).map(|number| scenario(number, 0, KEY, &values(number))).collect()
}

#[test]
fn rates_of_zero_and_one_claim_no_certainty() {
    let none = intervals_of(&repeated(120, |_| vec![0.0; 4]), &[]).metrics[KEY];
    assert_eq!(none.low, 0.0);
    assert!((0.008..0.009).contains(&none.high), "{none:?}");
    let all = intervals_of(&repeated(8, |_| vec![1.0; 4]), &COLUMNS).families["0"][KEY];
    assert_eq!(all.high, 1.0);
    assert!((0.85..0.86).contains(&all.low), "{all:?}");
}

#[test]
fn copies_of_a_query_do_not_narrow_the_interval() {
    let width = |copies| {
        let scenarios = repeated(20, |number| vec![(number % 2) as f64; copies]);
        let interval = intervals_of(&scenarios, &[]).metrics[KEY];
        interval.high - interval.low
    };
    assert!((width(1) - width(50)).abs() < 1e-9);
}

#[test]
fn one_scenario_falls_back_on_its_queries() {
    let before = repeated(1, |_| [0.0, 1.0].repeat(50));
    let interval = intervals_of(&before, &[]).metrics[KEY];
    assert_eq!((interval.unit, interval.n), (Unit::Query, 100));
    assert!((interval.low - 0.4038).abs() < 1e-4, "{interval:?}");

    let gain = difference_of(KEY, &before, &repeated(1, |_| vec![1.0; 100]));
    assert_eq!((gain.interval.unit, gain.is_clear()), (Unit::Query, true));
    let lone = difference_of(KEY, &repeated(1, |_| vec![0.0]), &repeated(1, |_| vec![1.0]));
    assert_eq!((lone.interval.low, lone.interval.high), (-1.0, 1.0));
}

#[test]
fn equal_runs_differ_by_nothing_but_not_for_certain() {
    let run = repeated(30, |number| vec![(number % 2) as f64; 4]);
    let same = difference_of(KEY, &run, &run);
    assert_eq!(same.difference, 0.0);
    assert!(same.interval.low < 0.0 && same.interval.high > 0.0 && !same.is_clear());
}

#[test]
fn a_difference_is_that_of_the_runs_own_figures() {
    for key in [KEY, "abstention_f1", "f1"] {
        let run = |step: usize| -> Vec<_> {
            let values =
                |number: usize| vec![f64::from(number.is_multiple_of(step)); 1 + number % 4];
            (0..14).map(|number| scenario(number, number % 3, key, &values(number))).collect()
        };
        let figure = |step| run(step).iter().flatten().collect::<Tally>().summary().metrics[key];
        let found = difference_of(key, &run(5), &run(2)).difference;
        assert!((found - (figure(2) - figure(5))).abs() < 1e-12, "{key}");
    }
}

/// Stored runs are verified against these bits.
#[test]
fn intervals_never_change() {
    let scenarios = repeated(10, |number| vec![(number % 2) as f64, f64::from(number > 2), 0.25]);
    let interval = intervals_of(&scenarios, &[]).metrics[KEY];
    assert_eq!((interval.low, interval.high), (0.30994126659319593, 0.6608335827329077));
}

/// Binary scores of four queries a scenario. They follow a Pólya urn, so the queries of a
/// scenario have the mean `rate` and a correlation of 1/3.
struct Simulation(SplitMix64);

impl Simulation {
    fn chance(&mut self, probability: f64) -> f64 {
        f64::from((self.0.below(1 << 30) as f64) < probability * f64::from(1 << 30))
    }

    fn scores(&mut self, rate: f64) -> Vec<f64> {
        let mut right = 2.0 * rate;
        let mut draw = |drawn: u8| {
            let score = self.chance(right / f64::from(2 + drawn));
            right += score;
            score
        };
        (0..4).map(&mut draw).collect()
    }

    /// Families differ in difficulty, around a mean of `rate`.
    fn run(&mut self, scenarios: usize, families: usize, rate: f64) -> Vec<Vec<Score>> {
        let mut one = |number: usize| {
            let family = number % families;
            let offset = (family as f64 - (families - 1) as f64 / 2.0) / families as f64;
            scenario(number, family, KEY, &self.scores(rate + offset * rate.min(1.0 - rate)))
        };
        (0..scenarios).map(&mut one).collect()
    }

    /// Fixes 30% of the wrong answers and breaks 10% of the right ones, scenario by scenario.
    fn changed(&mut self, run: &[Vec<Score>]) -> Vec<Vec<Score>> {
        let mut run = run.to_vec();
        for scores in &mut run {
            let (fixed, broken) = (self.scores(0.3), self.scores(0.1));
            for (index, score) in scores.iter_mut().enumerate() {
                let was_right = score.score == Some(1.0);
                score.measure(KEY, if was_right { 1.0 - broken[index] } else { fixed[index] });
            }
        }
        run
    }
}

/// Scenarios and families: as in LoCoMo, LongArc's validation split, and its other two.
const DESIGNS: [(usize, usize); 3] = [(10, 1), (60, 15), (120, 15)];

fn assert_covers(what: &str, truth: f64, mut interval: impl FnMut(&mut Simulation) -> Interval) {
    const TRIALS: usize = 1_000;
    let mut simulation = Simulation(SplitMix64(7));
    let intervals = std::iter::repeat_with(|| interval(&mut simulation)).take(TRIALS);
    let covered = intervals.filter(|it| (it.low..=it.high).contains(&truth)).count();
    let coverage = covered as f64 / TRIALS as f64;
    println!("{what}: {:.1}%", 100.0 * coverage);
    assert!((0.93..=0.98).contains(&coverage), "{what}: {coverage}");
}

#[test]
fn coverage_of_rates_is_about_95_percent() {
    for (scenarios, families) in DESIGNS {
        for rate in [0.6, 0.05] {
            assert_covers(&format!("rate {rate}, {scenarios} scenarios"), rate, |simulation| {
                intervals_of(&simulation.run(scenarios, families, rate), &[]).metrics[KEY]
            });
        }
    }
}

#[test]
fn coverage_of_paired_differences_is_about_95_percent() {
    for (scenarios, families) in DESIGNS {
        let truth = 0.4 * 0.3 - 0.6 * 0.1;
        assert_covers(&format!("difference, {scenarios} scenarios"), truth, |simulation| {
            let before = simulation.run(scenarios, families, 0.6);
            difference_of(KEY, &before, &simulation.changed(&before)).interval
        });
    }
}

#[test]
fn coverage_holds_for_a_family_of_four_or_eight_scenarios() {
    for scenarios in [4, 8] {
        assert_covers(&format!("rate 0.6, {scenarios} scenarios"), 0.6, |simulation| {
            intervals_of(&simulation.run(scenarios, 1, 0.6), &COLUMNS).families["0"][KEY]
        });
    }
}
