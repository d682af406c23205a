//! What the studio's menu offers: the lessons, the bundled games and the folder's files.

use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use serde::Serialize;

use super::examples::examples;
use super::request::Setup;
use crate::load::{Loader, bundled_games, course};
use crate::source::{ReadOptions, disk, read_text};

/// The course's files are built in, and are named as if they were in this folder.
const COURSE: &str = "(course)";

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Catalogue {
    /// What the command line asked for.
    start: Setup,
    /// Keeps the drafts of one folder apart from those of another.
    folder: String,
    lessons: Vec<Lesson>,
    games: Vec<&'static str>,
    examples: Vec<RuleFile>,
    files: Vec<RuleFile>,
}

/// A lesson of the course, with the names of its three files.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Lesson {
    title: String,
    html: String,
    example: String,
    exercise: String,
    solution: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct RuleFile {
    name: String,
    /// The game, as it is written after `policy for`.
    policy_for: Option<String>,
    /// The `.facts` file of the same name, if there is one.
    facts: Option<String>,
}

pub(super) fn with_course(mut loader: Loader) -> Loader {
    for (name, text) in course::files() {
        loader = loader.file(Path::new(COURSE).join(name), text);
    }
    loader
}

impl Catalogue {
    pub fn new(start: &Setup) -> Self {
        Self {
            start: start.clone(),
            folder: std::env::current_dir().unwrap_or_default().display().to_string(),
            lessons: course::lessons().into_iter().map(|(name, text)| Lesson::new(name, text)).collect(),
            games: bundled_games(),
            examples: RuleFile::examples(),
            files: disk::rule_files().iter().map(|path| RuleFile::read(path)).collect(),
        }
    }
}

impl Lesson {
    fn new(name: &str, markdown: &str) -> Self {
        let heading = markdown.lines().next().unwrap_or(name);
        Self {
            title: heading.trim_start_matches(['#', ' ']).to_owned(),
            html: as_html(markdown),
            example: format!("{COURSE}/{name}.rules"),
            exercise: format!("{COURSE}/exercises/{name}.rules"),
            solution: format!("{COURSE}/solutions/{name}.rules"),
        }
    }
}

impl RuleFile {
    fn read(path: &Path) -> Self {
        const MAX_MEGABYTES: usize = 1;
        let text = read_text(path, ReadOptions::quiet(MAX_MEGABYTES)).unwrap_or_default();
        Self::new(path, &text, disk::is_file)
    }

    fn examples() -> Vec<Self> {
        let texts = examples();
        let mut files = Vec::new();
        for (path, text) in &texts {
            if path.extension().is_some_and(|extension| extension == "rules") {
                files.push(Self::new(path, text, |facts| texts.contains_key(facts)));
            }
        }
        files
    }

    fn new(path: &Path, text: &str, is_file: impl Fn(&Path) -> bool) -> Self {
        let game = text.lines().find_map(|line| line.strip_prefix("policy for ")?.split_whitespace().next());
        let facts = path.with_extension("facts");
        Self {
            name: path.display().to_string(),
            policy_for: game.map(str::to_owned),
            facts: if is_file(&facts) { Some(facts.display().to_string()) } else { None },
        }
    }
}

/// Links become plain text, since the studio does not serve the pages that they lead to.
fn as_html(markdown: &str) -> String {
    let is_link = |event: &Event| matches!(event, Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link));
    let mut page = String::new();
    html::push_html(
        &mut page,
        Parser::new_ext(markdown, Options::ENABLE_TABLES).filter(|event| !is_link(event)),
    );
    page
}
