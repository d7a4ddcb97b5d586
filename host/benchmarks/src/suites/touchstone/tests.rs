use super::*;
use crate::Benchmark;
use crate::testing::*;

#[test]
fn touchstone_opens_from_any_of_its_paths() {
    let scenarios = read(&sample("touchstone")).unwrap();
    assert_eq!(scenarios[0].questions[1].query.as_of.to_string(), "2026-05-27T00:00:00Z");
    for path in ["data", "data/questions.json", "data/fixture_sample.json"] {
        let path = sample("touchstone").join(path);
        let dataset = Dataset::open(&path).unwrap();
        assert_eq!(dataset.benchmark, Benchmark::Touchstone);
        assert_eq!(dataset.judge_prompt.unwrap(), "判断回答是否正确。\n");
        assert_eq!(read(&path).unwrap(), scenarios);
    }
}
