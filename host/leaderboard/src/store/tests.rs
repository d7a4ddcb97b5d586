use std::collections::BTreeMap;
use std::fs;

use tempfile::TempDir;

use super::queue::{MAX_CRASHES, SHARED_CRASHES};
use super::*;
use crate::public_view::{Cache, PublicView};
use crate::settings::Settings;
use crate::submission::Submission;
use crate::worker::Activity;
use crate::{Board, HiddenResult, PublicResult, State};

struct Fixture {
    store: Store,
    folder: Folder,
    settings: Settings,
    token: String,
    _scratch: TempDir,
}

fn board(models: &[&str]) -> Board {
    Board {
        id: "text".into(),
        title: "Text".into(),
        has_hidden_split: true,
        metric: "macro_accuracy".into(),
        models: models.iter().map(|&name| name.into()).collect(),
        judges: Vec::new(),
        reader: None,
        tier: None,
    }
}

impl Fixture {
    fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        let folder = Folder::create(scratch.path()).unwrap();
        let store = Store::open(&folder).unwrap();
        let settings = Settings { scenarios: 15, ..Settings::default() };
        store.offer(&folder, &settings, &[&board(&[])]).unwrap();
        let token = store.issue_token("ada").unwrap();
        Self { store, folder, settings, token, _scratch: scratch }
    }

    fn submit(&self, hash: &str) -> Result<u32> {
        let submission = Submission {
            board: "text".into(),
            name: hash.into(),
            options: BTreeMap::new(),
            share_component: false,
            component_hash: hash.into(),
            component_bytes: 1,
        };
        Ok(self.store.accept(&self.token, &submission, 5, || Ok(()))?.id)
    }

    fn claim(&self) -> Job {
        self.store.claim(&[]).unwrap().unwrap()
    }

    fn score(&self, job: &Job, hidden_accuracy: f64, fuel: u64) -> bool {
        let hidden = HiddenResult::rounded_from(&PublicResult::example(hidden_accuracy, 0));
        self.store.record_score(job, &PublicResult::example(0.5, fuel), Some(&hidden)).unwrap()
    }

    /// Each row's name, place, and whether it is tied.
    fn rows(&self) -> Vec<(String, u64, bool)> {
        let Self { folder, settings, store, .. } = self;
        let (rankings, activity) = (&Cache::default(), &Activity::default());
        let ranking =
            PublicView { folder, settings, store, rankings, activity }.ranking(1, "text").unwrap();
        ranking
            .rows()
            .iter()
            .map(|it| (it.name.clone(), it.standing.place.unwrap(), it.standing.tied))
            .collect()
    }

    fn enter(&self, name: &str, accuracy: f64, interval: [f64; 2]) -> u32 {
        let id = self.submit(name).unwrap();
        let exact = PublicResult { interval: Some(interval), ..PublicResult::example(accuracy, 0) };
        assert!(
            self.store
                .record_score(&self.claim(), &exact, Some(&HiddenResult::rounded_from(&exact)))
                .unwrap()
        );
        id
    }

    fn state(&self, id: u32) -> State {
        self.store.entry(id).unwrap().state
    }
}

#[test]
fn a_result_is_recorded_once_and_only_while_it_is_wanted() {
    let it = Fixture::new();
    let [first, second, third] = ["a", "b", "c"].map(|hash| it.submit(hash).unwrap());
    let job = it.claim();
    assert!(it.score(&job, 0.5, 1));
    assert!(!it.score(&job, 0.9, 1));
    assert_eq!(it.store.entry(first).unwrap().hidden.unwrap().accuracy_points, 50);

    let job = it.claim();
    it.store.withdraw(&it.folder, second).unwrap();
    assert!(!it.score(&job, 0.5, 1));
    assert_eq!(it.state(second), State::Withdrawn);

    // A run on a split that has just been revealed must not count for the next season.
    let stale = it.claim();
    assert_eq!(it.store.close_season(&it.folder, &it.settings).unwrap().1, 1);
    let fresh = it.claim();
    assert_eq!((fresh.entry.id, fresh.entry.season), (third, 2));
    assert!(!it.score(&stale, 1.0, 1));
    assert!(it.score(&fresh, 0.5, 1));
}

#[test]
fn an_entry_that_keeps_killing_the_server_lets_others_pass_and_then_fails() {
    let it = Fixture::new();
    let [killer, bystander] = ["a", "b"].map(|hash| it.submit(hash).unwrap());
    let mut order = Vec::new();
    while let Some(job) = it.store.claim(&[]).unwrap() {
        order.push(job.entry.id);
        if job.entry.id == killer {
            it.store.recover().unwrap();
        } else {
            it.score(&job, 0.5, 1);
        }
    }
    assert_eq!(order[..5], [killer, killer, killer, bystander, killer]);
    assert_eq!(order.len() as u32, MAX_CRASHES + 1);
    assert_eq!([it.state(killer), it.state(bystander)], [State::Failed, State::Scored]);
}

#[test]
fn stopping_on_purpose_is_never_held_against_an_entry() {
    let it = Fixture::new();
    let id = it.submit("a").unwrap();
    for _ in 0..=MAX_CRASHES {
        it.claim();
        it.store.release().unwrap();
        it.store.recover().unwrap();
    }
    assert_eq!(it.state(id), State::Queued);
}

#[test]
fn equal_points_are_ordered_by_public_fuel_and_not_by_exact_accuracy() {
    let it = Fixture::new();
    for (hash, accuracy, fuel) in [("a", 0.704, 20), ("b", 0.696, 10), ("c", 0.706, 30)] {
        it.submit(hash).unwrap();
        it.score(&it.claim(), accuracy, fuel);
    }
    assert_eq!(Vec::from_iter(it.rows().into_iter().map(|row| row.0)), ["c", "b", "a"]);
}

#[test]
fn the_daily_limit_frees_up_after_a_day() {
    let it = Fixture::new();
    for hash in ["a", "b", "c", "d", "e"] {
        it.submit(hash).unwrap();
    }
    assert!(it.submit("f").unwrap_err().to_string().contains("the limit is 5 in 24 hours"));
    let age_one = "UPDATE entries SET submitted_at = submitted_at - 86400 WHERE id = 1";
    it.store.0.execute(age_one, []).unwrap();
    assert!(it.submit("f").is_ok() && it.submit("g").is_err());
}

#[test]
fn a_board_with_entries_keeps_its_models_until_the_season_closes() {
    let it = Fixture::new();
    let change = || it.store.offer(&it.folder, &it.settings, &[&board(&["larger"])]);
    it.submit("a").unwrap();
    it.score(&it.claim(), 0.5, 1);
    assert!(change().unwrap_err().to_string().contains("season close"));

    it.store.close_season(&it.folder, &it.settings).unwrap();
    change().unwrap();
    assert_eq!([1, 2].map(|season| it.store.boards(season).unwrap()[0].models.len()), [0, 1]);
}

#[test]
fn migrations_keep_the_data_and_apply_whole_or_not_at_all() {
    let it = Fixture::new();
    let (id, path) = (it.submit("a").unwrap(), it.folder.database());
    let good = "ALTER TABLE entries ADD COLUMN note TEXT";
    assert!(Store::open_with(&path, &[MIGRATIONS, &[good, "NOT SQL"]].concat()).is_err());
    assert!(Store::open(&it.folder).is_ok());

    let newer = Store::open_with(&path, &[MIGRATIONS, &[good]].concat()).unwrap();
    assert_eq!(newer.entry(id).unwrap().name, "a");
    let refusal = format!("{:#}", Store::open(&it.folder).err().unwrap());
    assert!(refusal.contains("upgrade longarc-host"), "{refusal}");
}

#[test]
fn another_programs_database_is_left_alone() {
    let scratch = TempDir::new().unwrap();
    let folder = Folder::create(scratch.path()).unwrap();
    Connection::open(folder.database()).unwrap().execute_batch("CREATE TABLE mine (x)").unwrap();
    let before = fs::read(folder.database()).unwrap();
    let refusal = format!("{:#}", Store::open(&folder).err().unwrap());
    assert!(refusal.contains("not a leaderboard's database"), "{refusal}");
    assert_eq!(fs::read(folder.database()).unwrap(), before);
}

#[test]
fn entries_tie_by_their_rounded_intervals_and_a_closed_ranking_never_changes() {
    let it = Fixture::new();
    // The exact intervals of the first two do not meet, and only the hidden run could tell that.
    let first = it.enter("a", 0.74, [0.706, 0.78]);
    it.enter("b", 0.67, [0.63, 0.704]);
    let third = it.enter("c", 0.4, [0.35, 0.45]);
    let early = it.enter("d", 0.9, [0.89, 0.91]);
    it.store.withdraw(&it.folder, early).unwrap();
    let rows = |names: [&str; 3]| {
        Vec::from_iter(
            names
                .into_iter()
                .zip([1, 1, 3])
                .map(|(name, place)| (name.to_owned(), place, place == 1)),
        )
    };
    assert_eq!(it.rows(), rows(["a", "b", "c"]));

    it.store.close_season(&it.folder, &it.settings).unwrap();
    it.store.withdraw(&it.folder, first).unwrap();
    assert_eq!(it.rows(), rows(["", "b", "c"]));
    for id in [third, first, early] {
        it.store.withdraw(&it.folder, id).unwrap();
    }
    assert_eq!(it.rows(), rows(["", "b", ""]));
}

#[test]
fn an_entry_that_kills_the_server_takes_no_other_with_it() {
    let it = Fixture::new();
    let ids = ["a", "b", "c"].map(|hash| it.submit(hash).unwrap());
    let (killer, mut starts) = (ids[1], 0);
    while ids.iter().any(|&id| it.state(id).is_pending()) {
        let mut jobs = Vec::<Job>::new();
        while let Some(job) =
            it.store.claim(&Vec::from_iter(jobs.iter().map(|it| it.entry.id))).unwrap()
        {
            jobs.push(job);
        }
        assert_eq!(jobs.len(), if starts < SHARED_CRASHES { 3 } else { 1 });
        if jobs.iter().any(|job| job.entry.id == killer) {
            it.store.recover().unwrap();
            starts += 1;
        } else {
            it.score(&jobs[0], 0.5, 1);
        }
    }
    assert_eq!(ids.map(|id| it.state(id)), [State::Scored, State::Failed, State::Scored]);
    assert_eq!(starts, SHARED_CRASHES + MAX_CRASHES);
}
