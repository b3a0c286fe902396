//! `recall` and `semantic`.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    Place,
    args::Format,
    connection,
    output::{print_json, print_marked, say},
    settings,
};
use crate::{hive::Hive, model::text, recall};

const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

pub fn search(place: &Place, query: &str, limit: usize, format: Format) -> Result<()> {
    connection::require_hive(place)?;
    let found = recall::search(&place.layout, query, limit)?;
    found.faults.iter().for_each(|fault| super::output::warn(&text::line(fault, 2000)));
    if format.json {
        return print_json(&found.hits, true);
    } else if found.hits.is_empty() {
        say!("Nothing has those words.");
    }
    for hit in &found.hits {
        say!("{}", hit.source());
        print_marked([("  ", false)].into_iter().chain(hit.parts()))?;
    }
    Ok(())
}

pub fn semantic(place: &Place, choice: Option<bool>, folder: Option<PathBuf>) -> Result<()> {
    connection::require_hive(place)?;
    let set = |folder: &str| settings::configure(place, "semantic_model".to_owned(), folder.to_owned());
    let current =
        || anyhow::Ok(Some(Hive::read_settings(&place.layout)?.semantic_model).filter(|it| !it.trim().is_empty()));
    match choice.or(folder.as_ref().map(|_| true)) {
        Some(false) => set("")?,
        Some(true) => {
            if folder.is_some() || current()?.is_none() {
                let folder = std::path::absolute(folder.map_or_else(download, Ok)?)?;
                recall::try_model(&folder)?;
                set(folder.to_str().context("the model's path is not UTF-8")?)?;
            }
            let bar = ProgressBar::new(0)
                .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} passages, {eta} left")?);
            recall::catch_up(&place.layout, |left| {
                bar.set_length(bar.length().unwrap_or(0).max(left as u64));
                bar.set_position(bar.length().unwrap_or(0) - left as u64);
            })?;
            bar.finish_and_clear();
        }
        None => {}
    }
    match current()? {
        Some(folder) => say!("Recall goes by meaning as well as by keywords, with the model in {folder}"),
        None => say!(
            "Recall goes by keywords. `hivefloor semantic on` downloads {MODEL} (91 MB), which runs on this machine."
        ),
    }
    Ok(())
}

/// With curl, which knows the machine's proxies and certificates.
fn download() -> Result<PathBuf> {
    let folder = etcetera::choose_base_strategy()?.cache_dir().join("hivefloor/models").join(MODEL);
    let hub = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".to_owned());
    for name in ["tokenizer.json", "onnx/model.onnx"].into_iter().filter(|name| !folder.join(name).exists()) {
        let (url, file) = (format!("{}/{MODEL}/resolve/main/{name}", hub.trim_end_matches('/')), folder.join(name));
        super::output::warn(&format!("Downloading {url}"));
        std::fs::create_dir_all(file.parent().unwrap_or(Path::new(".")))?;
        let draft = tempfile::NamedTempFile::new_in(&folder)?;
        let curl = Command::new("curl")
            .args(["--fail", "--location", "--progress-bar", "--url", &url])
            .stdout(draft.reopen()?)
            .status();
        let remedy = "or put the model in a folder yourself, and name it with --model";
        ensure!(
            curl.with_context(|| format!("curl cannot be run; install it, {remedy}"))?.success(),
            "the download failed; try again, {remedy}"
        );
        draft.persist(file)?;
    }
    Ok(folder)
}
