//! The leaderboard as a static site, under the same addresses but for their endings.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::folder::{Folder, copy, write_new};
use crate::pages::{self, Medium, Pages, STYLESHEET_FILE};
use crate::public_view::{API, Cache, PublicView};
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
        self.page("index", |pages| pages.home())?;
        self.page("scoring", |pages| pages.scoring())?;
        self.json(&format!("{API}/leaderboard"), &overview)?;

        let mut rankings = Vec::new();
        for season in &overview.seasons {
            for board in self.season(season.number)? {
                rankings.push(self.public_view.ranking(season.number, &board)?);
            }
        }
        let entries = || rankings.iter().flat_map(|ranking| &ranking.entries);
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
            if file.ends_with(".toml") {
                self.file(file, self.public_view.phrasings(number)?)?;
            } else {
                copy(&self.public_view.hidden_data(number)?, &self.root.join(file))?;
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
            self.file(&format!("{home}/ranking.csv"), spreadsheet::csv(&ranking.entries)?)?;
        }
        Ok(detail.boards.into_iter().map(|board| board.id).collect())
    }

    fn entry(&self, entry: &Entry) -> Result<()> {
        let id = entry.id;
        self.page(&format!("entries/{id}"), |pages| pages.entry(id))?;
        self.json(&format!("{API}/entries/{id}"), &self.public_view.entry(id)?)?;
        let files = self.public_view.entry_files(entry)?;
        files.iter().try_for_each(|(address, path)| copy(path, &self.root.join(address)))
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
