//! Judges: models that grade answers.
//!
//! A [`Panel`] puts the checks that a suite plans to every judge, and takes the majority of each
//! mark.

mod calibrate;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use longarc_benchmarks::judging::{AGREEMENT, Grade, JudgeRules, Plan, Verdict};
use longarc_benchmarks::{Attempt, Benchmark, Errata, Score};
use longarc_models::{Consulted, Gateway, RequestExtras, Usage};
use longarc_timeline::model::ModelError;
use serde::{Deserialize, Serialize};

pub use calibrate::{Calibration, Probe, ProbeResult};

/// The key of one judge's own score in a panel, by its place in [`JudgeSettings::models`].
pub fn member_key(index: usize) -> String {
    format!("judge_{}_accuracy", index + 1)
}

/// All that decides the verdicts, besides the recorded replies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgeSettings {
    pub models: Vec<String>,
    pub prompt_hash: String,
    /// The user's or the dataset's prompt. None for the built-in ones.
    pub prompt: Option<String>,
    /// By model name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extras: BTreeMap<String, RequestExtras>,
}

impl JudgeSettings {
    pub fn new(benchmark: Benchmark, models: Vec<String>, prompt: Option<&str>) -> Result<Self> {
        // How an editor ends lines and files must not make two prompts of one.
        let prompt = prompt.map(|text| text.trim().replace("\r\n", "\n").replace('\r', "\n"));
        ensure!(prompt.as_deref() != Some(""), "the judge's prompt is empty");
        let prompt_hash = benchmark.suite().judge(prompt.as_deref())?.prompt_hash().to_owned();
        Ok(Self { models, prompt_hash, prompt, extras: BTreeMap::new() })
    }
}

/// One judge or several.
pub struct Panel {
    benchmark: Benchmark,
    models: Vec<String>,
    extras: BTreeMap<String, RequestExtras>,
    rules: Box<dyn JudgeRules>,
    gateway: Gateway,
}

impl Panel {
    pub fn new(benchmark: Benchmark, settings: &JudgeSettings, gateway: &Gateway) -> Result<Self> {
        let rules = benchmark.suite().judge(settings.prompt.as_deref())?;
        ensure!(!settings.models.is_empty(), "a panel needs a judge");
        ensure!(
            rules.prompt_hash() == settings.prompt_hash,
            "the judge's prompt does not have the hash that the run gives; the run was edited, or \
             made by a version of longarc-host with other prompts"
        );
        let JudgeSettings { models, extras, .. } = settings.clone();
        Ok(Self { benchmark, models, extras, rules, gateway: gateway.clone() })
    }

    /// Grades the attempt at each index, with all calls side by side. The scores may be of any
    /// scenarios, and may have been judged before. One for which an endpoint rejects a call gets no grade.
    pub fn grade(&self, scores: &mut [Score], attempts: &[Attempt<'_>]) -> Result<Usage> {
        assert_eq!(scores.len(), attempts.len(), "every score needs an attempt");
        let plans = scores.iter().zip(attempts).map(|(score, attempt)| {
            let reference = score.gold.reference().with_context(|| {
                format!("query {} is scored by exact rules, not by a judge", score.query_id)
            })?;
            let response = attempt.ok().map(|prediction| reference.response(prediction));
            self.rules.plan(&score.question, &score.gold, response)
        });
        let plans: Vec<Plan> = plans.collect::<Result<_>>()?;

        let mut calls = Vec::new();
        for (score, plan) in scores.iter().zip(&plans) {
            for model in &self.models {
                calls.extend(plan.checks.iter().map(|check| (score, model, check)));
            }
        }
        let consulted = self.gateway.parallel_map(&calls, |(score, name, check)| {
            let model = Consulted { name, extras: &self.extras };
            (self.gateway)
                .consult(&score.scenario_id, model, &check.request, |reply| check.parse(reply))
                .with_context(|| format!("cannot judge query {}", score.query_id))
        })?;

        let mut usage = Usage::default();
        consulted.iter().for_each(|call| usage += call.usage);
        let mut verdicts = consulted.into_iter().map(|call| call.value);
        for (score, plan) in scores.iter_mut().zip(&plans) {
            let of_judge = |name: &String| {
                let own = Vec::from_iter(verdicts.by_ref().take(plan.checks.len()));
                own.into_iter().collect::<Result<_, _>>().map_err(|it| not_judged(name, &it))
            };
            let by_judge: Vec<_> = self.models.iter().map(of_judge).collect();
            score.measures.retain(|key, _| !key.split('_').any(|word| word == "judge"));
            match by_judge.into_iter().collect::<Result<Vec<_>, _>>() {
                Ok(by_judge) => {
                    let grade = count_votes(score, plan, &by_judge);
                    self.rules.record(score, grade)?;
                }
                Err(why) => self.rules.withhold(score, why),
            }
            Errata::repeat_measures(self.benchmark, score);
        }
        Ok(usage)
    }
}

fn not_judged(judge: &str, error: &ModelError) -> String {
    match error {
        ModelError::Refused => format!("not judged: {judge} or its filter refused"),
        ModelError::TooLong => format!("not judged: the prompt is too long for {judge}"),
        _ => format!("not judged: {judge} rejected the request"),
    }
}

/// The majority's grade, from each judge's verdict on each check of the plan. What each judge of
/// several made of the answer goes into `score`.
fn count_votes(score: &mut Score, plan: &Plan, by_judge: &[Vec<Verdict>]) -> Grade {
    let on_check = |check: usize| by_judge.iter().map(move |verdicts| &verdicts[check]);
    let checks = 0..plan.checks.len();
    let majority: Vec<Verdict> = checks.clone().map(|check| majority(on_check(check))).collect();
    let grade = (plan.grade)(&majority);

    let mut judged = "judged".to_owned();
    if by_judge.len() > 1 {
        let own: Vec<f64> = by_judge.iter().map(|verdicts| (plan.grade)(verdicts).score).collect();
        own.iter().enumerate().for_each(|(index, &own)| score.measure(member_key(index), own));
        if !checks.is_empty() {
            let agreed = checks.filter(|&c| on_check(c).all(|v| v.marks == majority[c].marks));
            score.measure(AGREEMENT.key, agreed.count() as f64 / plan.checks.len() as f64);
        }
        let votes: Vec<String> =
            own.iter().map(|own| format!("{}", (own * 100.0).round() / 100.0)).collect();
        judged = format!("judged ({})", votes.join(", "));
    }
    Grade { why: grade.why.map(|why| format!("{judged} {why}")), ..grade }
}

/// Each mark is the highest that more than half of the judges give or exceed, so a tie is no pass.
fn majority<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> Verdict {
    let verdicts: Vec<&Verdict> = verdicts.collect();
    let median = |place: usize| {
        let mut marks: Vec<f64> = verdicts.iter().map(|verdict| verdict.marks[place]).collect();
        marks.sort_by(f64::total_cmp);
        marks[(marks.len() - 1) / 2]
    };
    let marks: Vec<f64> = (0..verdicts[0].marks.len()).map(median).collect();
    let speaker = verdicts.iter().find(|verdict| verdict.marks == marks);
    Verdict { reason: speaker.map(|verdict| verdict.reason.clone()).unwrap_or_default(), marks }
}
