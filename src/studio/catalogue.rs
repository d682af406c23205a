//! What the studio's menu offers: the lessons, the bundled games and the folder's files.

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use serde_json::{Value as Json, json};

use super::Setup;
use crate::load::{Loader, bundled_games, course};
use crate::source::read_text;

/// The course's files seem to be in a folder of this name.
const COURSE: &str = "(course)";

pub(super) fn with_course(loader: Loader) -> Loader {
    course::files()
        .into_iter()
        .fold(loader, |loader, (name, text)| loader.file(Path::new(COURSE).join(name), text))
}

pub(super) fn catalogue(start: &Setup) -> Json {
    let lessons = course::lessons().into_iter().map(|(name, text)| {
        let [example, exercise, solution] = ["", "exercises/", "solutions/"].map(|folder| format!("{COURSE}/{folder}{name}.rules"));
        let title = text.lines().next().unwrap_or(name).trim_start_matches(['#', ' ']);
        json!({ "title": title, "html": as_html(text), "example": example, "exercise": exercise, "solution": solution })
    });
    let files = rule_files().into_iter().map(|path| {
        let text = read_text(&path, crate::source::ReadOptions::quiet(1)).unwrap_or_default();
        let game = text.lines().find_map(|line| line.strip_prefix("policy for ")?.split_whitespace().next());
        let facts = Some(path.with_extension("facts")).filter(|facts| facts.is_file());
        json!({ "name": path.to_string_lossy(), "policy_for": game, "facts": facts.as_ref().map(|facts| facts.to_string_lossy()) })
    });
    json!({ "catalogue": { "start": start, "lessons": lessons.collect::<Json>(), "games": bundled_games(), "files": files.collect::<Json>() } })
}

/// Links go, since the pages that they lead to are not here.
fn as_html(markdown: &str) -> String {
    let is_link = |event: &Event| matches!(event, Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link));
    let mut page = String::new();
    html::push_html(
        &mut page,
        Parser::new_ext(markdown, Options::ENABLE_TABLES).filter(|event| !is_link(event)),
    );
    page
}

/// The nearest first. Links are not followed, and neither are hidden folders.
fn rule_files() -> Vec<PathBuf> {
    const MOST_FOLDERS: usize = 200;
    const MOST_FILES: usize = 300;
    let mut folders = vec![PathBuf::new()];
    let mut files = Vec::new();
    for place in 0..MOST_FOLDERS {
        let Some(folder) = folders.get(place).cloned() else { break };
        let mut entries: Vec<_> =
            Path::new(".").join(&folder).read_dir().into_iter().flatten().flatten().collect();
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
            let path = folder.join(entry.file_name());
            match entry.file_type() {
                Ok(found) if found.is_dir() => folders.push(path),
                Ok(found) if found.is_file() && path.extension().is_some_and(|it| it == "rules") => {
                    files.push(path)
                }
                _ => {}
            }
        }
    }
    files.truncate(MOST_FILES);
    files
}
