use scripted_endpoint::Scripted;

use super::*;
use crate::browser;
use crate::models::providers::sane;
use crate::support::sample;

#[test]
fn it_marks_the_best_and_those_that_compare_cannot_tell_from_it() {
    let scratch = Scratch::new();
    let runs = [("a", "top-k=10"), ("b", "top-k=20"), ("c", "top-k=1")]
        .map(|(out, option)| scratch.run(out, &["bm25", "--option", option, "--limit", "120"]));
    scratch.run("oracle", &["oracle", "--limit", "120"]);
    let args = ["table", "a", "b", "c", "oracle", "--metric", "citation_recall", "--json"];
    let table = scratch.host(args).succeeds().json();
    let names = ["bm25 (top-k=10)", "bm25 (top-k=20)", "bm25 (top-k=1)", "oracle"];
    assert_eq!(table["systems"], json!(names));

    let results = table["columns"][0]["results"].as_array().unwrap();
    for (result, run) in results.iter().zip(&runs) {
        assert_eq!(result["value"], run["metrics"]["citation_recall"]);
        assert_eq!(result["interval"], run["intervals"]["metrics"]["citation_recall"]);
    }
    let marks = |key: &str| Vec::from_iter(results.iter().map(|result| result[key] == true));
    assert_eq!(marks("is_best"), [false, true, false, false]);
    assert_eq!(marks("is_tied_with_best"), [true, false, false, false]);
    let compared = scratch.host(["compare", "b", "a", "c", "--metric", "citation_recall"]);
    let verdicts = compared.succeeds().stdout;
    assert!(verdicts.find("No clear difference:").unwrap() < verdicts.find("Worse:").unwrap());

    scratch.host(["table", "a", "--metric", "f2"]).is_bad_input(&["\"f2\""]);
}

#[test]
fn it_warns_where_judges_readers_or_selections_differ() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(sane));
    let (data, model) = (sample("locomo.json"), endpoint.model("m"));
    scratch.run("a", &["bm25", "--data", &data, "--reader", &model, "--judge", &model]);
    scratch.run("b", &["recency", "--data", &data, "--limit", "3"]);
    for format in ["table", "markdown", "latex", "csv", "json", "html"] {
        let text = scratch.host(["table", "a", "b", "--format", format]).succeeds().stdout;
        for subject in ["judges", "readers", "selections"] {
            assert!(text.contains(&format!("the {subject} differ")), "{format}: {text}");
        }
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let scratch = Scratch::new();
    scratch.write(
        "e.toml",
        r#"limit = 30
           adapters = [{ adapter = 'lww', name = '=my_mem 100% & <img>|\x{' }, 'bm25']
           datasets = [{ split = 'dev', name = 'R&D_set #1' }]"#,
    );
    experiment(&scratch, &[]).succeeds();
    let written = |name: &str| {
        scratch.host(["table", "out", "--out", name]).succeeds();
        scratch.read(name)
    };
    let latex = written("t.tex");
    let name = r"=my\_mem 100\% \& \textless{}img\textgreater{}\textbar{}\textbackslash{}x\{ & ";
    assert!(latex.contains(name) && latex.contains(r"R\&D\_set \#1"), "{latex}");
    assert!(written("t.md").contains(r"| =my\_mem 100% \& \<img\>\|\\x{ |"));
    assert!(written("t.csv").contains("\n'=my_mem 100% & <img>|\\x{,R&D_set #1,macro_accuracy,"));
    browser::run("table", &[scratch.path("out/table.html").to_str().unwrap()]);
}

#[test]
fn terminal_tables_fit_in_80_columns() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(sane));
    let (locomo, longmemeval, model) =
        (sample("locomo.json"), sample("longmemeval.json"), endpoint.model("m"));
    for args in [
        &["run", "lww", "--out", "a"][..],
        &["run", "bm25", "--out", "b"],
        &["run", "bm25", "--out", "c", "--data", &locomo, "--reader", &model, "--judge", &model],
        &["run", "hybrid", "--out", "d", "--data", &locomo, "--reader", &model, "--judge", &model],
        &["run", "bm25", "--out", "e", "--data", &longmemeval, "--k", "1,5,50"],
        &["compare", "a", "b"],
        &["compare", "c", "d"],
        &["table", "a", "b", "c", "d", "e", "--metric", "f1", "--metric", "evidence_recall_at_10"],
    ] {
        let text = scratch.host(args).succeeds().stdout;
        let tables = Vec::from_iter(text.split("\n\n").filter(|block| block.contains('─')));
        assert!(!tables.is_empty(), "{text}");
        for line in tables.iter().flat_map(|table| table.lines()) {
            assert!(line.chars().count() <= 80, "{args:?}: {line}");
        }
    }
}
