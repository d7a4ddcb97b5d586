//! The leaderboard as a static site, under the same addresses but for their endings.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::download::Download;
use crate::folder::{Folder, write_new};
use crate::pages::{self, Medium, Pages, SCRIPT_FILE, STYLESHEET_FILE};
use crate::public_view::{API, Cache, PublicView, SeasonFile};
use crate::settings::Settings;
use crate::store::Store;
use crate::worker::Activity;
use crate::{Entry, spreadsheet};

pub(crate) fn write(folder: &Folder, store: &Store, out: &Path) -> Result<usize> {
    let (settings, rankings, activity) =
        (&Settings::load(folder)?, &Cache::default(), &Activity::default());
    let public_view = PublicView { folder, settings, store, rankings, activity };
    write_new(out, |root| store.read(|| Site { public_view, root }.write()))
}

struct Site<'a> {
    public_view: PublicView<'a>,
    root: &'a Path,
}

impl Site<'_> {
    fn write(&self) -> Result<usize> {
        let overview = self.public_view.overview()?;
        self.file(STYLESHEET_FILE, pages::stylesheet())?;
        self.file(SCRIPT_FILE, pages::SCRIPT)?;
        self.page("index", |pages| pages.home())?;
        self.page("scoring", |pages| pages.scoring())?;
        self.json(&format!("{API}/leaderboard"), &overview)?;

        let mut rankings = Vec::new();
        for season in &overview.seasons {
            for board in self.season(season.number)? {
                rankings.push(self.public_view.ranking(season.number, &board)?);
            }
        }
        let entries = || rankings.iter().flat_map(|ranking| ranking.rows());
        entries().try_for_each(|entry| self.entry(entry))?;
        self.file("leaderboard.csv", spreadsheet::csv(entries())?)?;
        self.json("leaderboard", &json!({ "leaderboard": overview, "rankings": rankings }))?;
        Ok(entries().count())
    }

    /// Returns the ids of its boards.
    fn season(&self, number: u32) -> Result<Vec<String>> {
        let (detail, home) = (self.public_view.season(number)?, format!("seasons/{number}"));
        self.page(&home, |pages| pages.season(number))?;
        self.json(&format!("{API}/{home}"), &detail)?;
        for file in &detail.files {
            match self.public_view.season_file(number, &file[API.len() + home.len() + 2..])? {
                SeasonFile::Words(text) => self.file(file, text)?,
                SeasonFile::Data(path) => Download::of_file(&path)?.save(&self.root.join(file))?,
            }
        }
        for board in &detail.boards {
            let ranking = self.public_view.ranking(number, &board.id)?;
            for page in 1..=pages::page_count(&ranking) {
                let address = pages::board_address(number, &board.id, page);
                self.page(&address, |pages| pages.ranking(number, &board.id, page))?;
            }
            let home = format!("{API}/{home}/boards/{}", board.id);
            self.json(&home, &ranking)?;
            self.file(&format!("{home}/ranking.csv"), spreadsheet::csv(ranking.rows())?)?;
        }
        Ok(detail.boards.into_iter().map(|board| board.id).collect())
    }

    fn entry(&self, entry: &Entry) -> Result<()> {
        let (id, page) = (entry.id, format!("entries/{}", entry.id));
        let (detail, home) = (self.public_view.entry(id)?, format!("{API}/{page}"));
        self.page(&page, |pages| pages.entry(id))?;
        self.json(&home, &detail)?;
        let pages = Pages { public_view: self.public_view, medium: Medium::Files, address: &page };
        self.file(&format!("{page}/badge.svg"), pages.badge(id)?)?;
        if entry.audit.is_some() {
            self.page(&format!("{page}/audit"), |pages| pages.audit(id))?;
        }
        if let Some(report) = self.public_view.audit_report(id)? {
            self.json(&format!("{home}/audit"), &report)?;
        }
        for address in detail.files.iter().chain(&detail.bundles) {
            let path = self.public_view.entry_file(id, &address[home.len() + 1..])?;
            Download::of_entry_file(&path, id, &format!("{page}.html"))?
                .save(&self.root.join(address))?;
        }
        Ok(())
    }

    fn page(&self, address: &str, render: impl FnOnce(Pages<'_>) -> Result<String>) -> Result<()> {
        let pages = Pages { public_view: self.public_view, medium: Medium::Files, address };
        self.file(&format!("{address}.html"), render(pages)?)
    }

    fn json(&self, address: &str, value: &impl Serialize) -> Result<()> {
        self.file(&format!("{address}.json"), serde_json::to_vec_pretty(value)?)
    }

    fn file(&self, address: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.root.join(address);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(fs::write(path, content)?)
    }
}
