//! The pages, for the server and the export alike. They work without their script, and have only
//! relative links.

mod filters;
mod plot;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use longarc_runtime::Probe;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use crate::Board;
use crate::board::longarc_2_first;
use crate::public_view::{API, PublicView, Ranking};
use crate::refusal::{FormProblem, Refusal, refuse};
use crate::submission::{self, MAX_NAME_CHARACTERS};
use plot::Plot;

pub(crate) const STYLESHEET_FILE: &str = "style.css";
pub(crate) const SCRIPT_FILE: &str = "site.js";
pub(crate) const SCRIPT: &str = include_str!("../assets/site.js");
pub(crate) const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'self'; \
    script-src 'self'; connect-src 'self'; img-src 'self' data:; form-action 'self'; base-uri 'none'";
/// How many of each board's entries the first page shows.
const LEADERS: usize = 3;
const ROWS_PER_PAGE: usize = 50;

macro_rules! templates {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../templates/", $name)))),+] };
}

static TEMPLATES: LazyLock<Result<Environment<'static>, minijinja::Error>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    filters::add_to(&mut environment);
    for (name, source) in templates!(
        "layout.html",
        "parts.html",
        "boards.html",
        "home.html",
        "queue.html",
        "ranking.html",
        "columns.html",
        "plot.html",
        "entry.html",
        "progress.html",
        "results.html",
        "checking.html",
        "audit.html",
        "badge.xml",
        "manage.html",
        "upload.html",
        "scoring.html",
        "season.html",
        "refusal.html"
    ) {
        environment.add_template(name, source)?;
    }
    Ok(environment)
});

pub(crate) fn stylesheet() -> String {
    [longarc_report::STYLESHEET, include_str!("../assets/leaderboard.css")].join("\n")
}

pub(crate) fn page_count(ranking: &Ranking) -> usize {
    ranking.row_count().div_ceil(ROWS_PER_PAGE).max(1)
}

pub(crate) fn board_address(season: u32, board: &str, page: usize) -> String {
    let first = format!("seasons/{season}/boards/{board}");
    if page == 1 { first } else { format!("{first}/{page}") }
}

fn problem(refusal: &Refusal) -> FormProblem {
    let general = || FormProblem { field: None, text: filters::sentence(&refusal.message) };
    refusal.at_form.clone().unwrap_or_else(general)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    Server,
    /// Pages end in .html and data in .json, and nothing can be sent.
    Files,
}

#[derive(Clone, Copy)]
pub(crate) struct Pages<'a> {
    pub public_view: PublicView<'a>,
    pub medium: Medium,
    /// Of the page, from the root.
    pub address: &'a str,
}

impl Pages<'_> {
    pub fn home(&self) -> Result<String> {
        let season = self.public_view.overview()?.current_season;
        let summary = |board: Board| {
            let ranking = self.public_view.ranking(season, &board.id)?;
            let (leaders, count) =
                (ranking.entries.chunks(LEADERS).next().unwrap_or_default(), ranking.entries.len());
            Ok(
                json!({ "board": board, "leaders": leaders, "count": count, "pending": ranking.pending }),
            )
        };
        let summaries =
            self.boards(season)?.into_iter().map(summary).collect::<Result<Vec<_>>>()?;
        self.render("home.html", json!({ "summaries": summaries }))
    }

    fn boards(&self, season: u32) -> Result<Vec<Board>> {
        Ok(longarc_2_first(self.public_view.season(season)?.boards))
    }

    pub fn queue(&self) -> Result<String> {
        let boards = self.boards(self.public_view.overview()?.current_season)?;
        let titles = BTreeMap::from_iter(boards.into_iter().map(|board| (board.id, board.title)));
        self.render(
            "queue.html",
            json!({ "entries": self.public_view.queue()?.entries, "titles": titles }),
        )
    }

    pub fn ranking(&self, season: u32, board: &str, page: usize) -> Result<String> {
        let ranking = self.public_view.ranking(season, board)?;
        let pages = page_count(&ranking);
        if !(1..=pages).contains(&page) {
            refuse!(NotFound, "this ranking has no page {page}");
        }
        let all = ranking.rows();
        let rows = all.chunks(ROWS_PER_PAGE).nth(page - 1).unwrap_or_default();
        let address =
            |page| (1..=pages).contains(&page).then(|| board_address(season, board, page));
        let context = json!({
            "season": self.public_view.season(season)?,
            "board": ranking.board,
            "pending": ranking.pending,
            "boards": self.boards(season)?,
            "count": all.len(),
            "rows": rows,
            "plot": Plot::of(&ranking),
            "page": page,
            "pages": pages,
            "previous": address(page - 1),
            "next": address(page + 1),
        });
        self.render("ranking.html", context)
    }

    pub fn entry(&self, id: u32) -> Result<String> {
        let detail = self.public_view.entry(id)?;
        let ranking = self.public_view.ranking(detail.entry.season, &detail.entry.board)?;
        let page =
            detail.entry.standing.rank.map_or(1, |rank| (rank as usize).div_ceil(ROWS_PER_PAGE));
        let context = json!({
            "entry": detail,
            "season": self.public_view.season(ranking.season)?,
            "board": ranking.board,
            "board_address": board_address(ranking.season, &ranking.board.id, page),
            "count": ranking.row_count(),
        });
        self.render("entry.html", context)
    }

    pub fn audit(&self, id: u32) -> Result<String> {
        let entry = self.public_view.entry(id)?;
        if entry.entry.audit.is_none() {
            refuse!(NotFound, "entry {id} has not been audited");
        }
        let probes = BTreeMap::from_iter(Probe::ALL.map(|probe| (probe, probe.description())));
        let (report, margin) = (self.public_view.audit_report(id)?, longarc_runs::BAKED_IN_MARGIN);
        self.render(
            "audit.html",
            json!({ "entry": entry, "report": report, "probes": probes, "margin": margin }),
        )
    }

    /// An image for a README. It has no text of the submitter's.
    pub fn badge(&self, id: u32) -> Result<String> {
        let entry = self.public_view.entry(id)?.entry;
        let board = &self.public_view.ranking(entry.season, &entry.board)?.board;
        self.render("badge.xml", json!({ "entry": entry, "board": board }))
    }

    pub fn manage(&self, id: u32, refusal: Option<&Refusal>) -> Result<String> {
        self.render(
            "manage.html",
            json!({ "entry": self.public_view.entry(id)?, "problem": refusal.map(problem) }),
        )
    }

    pub fn upload(
        &self,
        fields: &submission::Request,
        refusal: Option<&Refusal>,
    ) -> Result<String> {
        let boards = self.boards(self.public_view.overview()?.current_season)?;
        let context = json!({ "fields": fields, "boards": boards, "problem": refusal.map(problem), "max_name": MAX_NAME_CHARACTERS });
        self.render("upload.html", context)
    }

    pub fn scoring(&self) -> Result<String> {
        self.render("scoring.html", json!({ "margin": longarc_runs::BAKED_IN_MARGIN }))
    }

    pub fn season(&self, number: u32) -> Result<String> {
        let season = self.public_view.season(number)?;
        let boards = longarc_2_first(season.boards.clone());
        self.render("season.html", json!({ "season": season, "boards": boards }))
    }

    pub fn refusal(&self, refusal: &Refusal) -> Result<String> {
        self.render("refusal.html", json!({ "refusal": refusal }))
    }

    fn render(&self, template: &str, mut context: Value) -> Result<String> {
        let is_live = self.medium == Medium::Server;
        let root = match self.address.matches('/').count() {
            0 => "./".to_owned(),
            depth => "../".repeat(depth),
        };
        context["site"] = json!(self.public_view.overview()?);
        context["live"] = is_live.into();
        context["policy"] = CONTENT_SECURITY_POLICY.into();
        context["api"] = format!("{root}{API}").into();
        context["home"] = format!("{root}{}", if is_live { "" } else { "index.html" }).into();
        context["root"] = root.into();
        context["html"] = if is_live { "" } else { ".html" }.into();
        context["json"] = if is_live { "" } else { ".json" }.into();
        let templates = TEMPLATES.as_ref().map_err(|error| anyhow!("{error}"))?;
        Ok(templates.get_template(template)?.render(Serde(&context))?)
    }
}
