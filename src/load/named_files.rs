//! The files that a file names, found without parsing it, so that they are known while it has errors.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use super::Loader;
use super::bundle::{self, file_or_game};
use super::origin::{Origin, without_dots};
use crate::source::{Result, Source};
use crate::syntax::strings;

/// Ends the search if files name each other by ever longer paths.
const MAX_FILES: usize = 100;

/// A file that a copy of another needs beside it.
pub(crate) struct Companion {
    pub original: String,
    pub copy: String,
    pub bytes: Result<Cow<'static, [u8]>>,
}

/// The strings after `use`, `extends`, `for`, `weights:` and `rollout:`.
fn named_paths(text: &str) -> Vec<&str> {
    let mut paths = Vec::new();
    for string in strings(text) {
        let before = text[..string.start].trim_end().trim_end_matches(':').trim_end();
        let word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        let Some(path) = text.get(string.start + 1..string.end - 1) else { continue };
        let is_named = ["use", "extends", "weights"].contains(&word)
            || (["for", "rollout"].contains(&word) && bundle::is_path(path));
        if is_named {
            paths.push(path);
        }
    }
    paths
}

fn is_rules(origin: &Origin) -> bool {
    !origin.to_string().ends_with(".weights")
}

impl Loader {
    /// `name` is a file, a bundled game, or a bundled file as its origin displays.
    pub(crate) fn origin_named(&self, name: &str) -> Origin {
        let origin = file_or_game(name);
        match name.strip_prefix("rules/") {
            Some(path) if self.files.source(&origin).is_err() => Origin::Bundle(path.into()),
            _ => origin,
        }
    }

    pub(crate) fn has_file(&self, name: &str) -> bool {
        let origin = self.origin_named(name);
        self.files.source(&origin).is_ok()
            || self.read_weights(&origin).is_ok()
            || name.strip_prefix("rules/").is_some_and(|path| bundle::bytes(Path::new(path)).is_some())
    }

    /// The texts of those of the files that can be read; and if `follows_names`, of the files that they name.
    pub(crate) fn texts(&self, names: &[String], follows_names: bool) -> Vec<Arc<Source>> {
        let mut waiting: VecDeque<Origin> = names.iter().map(|name| self.origin_named(name)).collect();
        let mut seen = Vec::new();
        let mut sources = Vec::new();
        while let Some(origin) = waiting.pop_front() {
            if seen.contains(&origin.canonical()) || !is_rules(&origin) {
                continue;
            }
            seen.push(origin.canonical());
            let Ok(source) = self.files.source(&origin) else { continue };
            if follows_names && seen.len() < MAX_FILES {
                waiting.extend(named_paths(&source.text).into_iter().map(|path| origin.join(path)));
                let game = source.text.lines().find_map(|line| line.strip_prefix("policy for "));
                waiting.extend(game.and_then(|rest| rest.split_whitespace().next()).map(bundle::game_origin));
            }
            sources.push(source);
        }
        sources
    }

    /// What must be copied too, if the file `original` is saved as `copy` with this text.
    pub(crate) fn companions(&self, original: &str, copy: &str, text: &str) -> Vec<Companion> {
        let plain = |origin: &Origin| without_dots(Path::new(&origin.to_string())).display().to_string();
        let mut waiting = vec![(self.origin_named(original), Origin::Disk(copy.into()), text.to_owned())];
        let mut companions: Vec<Companion> = Vec::new();
        while let Some((from, to, text)) = waiting.pop() {
            for path in named_paths(&text) {
                let original = from.join(path);
                let copy = to.join(path);
                let is_known = companions.iter().any(|companion| companion.copy == plain(&copy));
                if is_known || original.canonical() == copy.canonical() || companions.len() == MAX_FILES {
                    continue;
                }
                let source = if is_rules(&original) { self.files.source(&original).ok() } else { None };
                let bytes = match &source {
                    Some(source) => Ok(Cow::Owned(source.text.clone().into_bytes())),
                    None => self.read_weights(&original),
                };
                companions.push(Companion { original: plain(&original), copy: plain(&copy), bytes });
                if let Some(source) = source {
                    waiting.push((original, copy, source.text.clone()));
                }
            }
        }
        companions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_in_a_file_with_errors_but_not_in_comments() {
        let text = r#"policy for "g.rules" extends "b.rules" // use "no.rules"
            rule { use "lib/a.rules" print "use" network n(weights: "n.weights") test "t" for "x" use ""#;
        assert_eq!(named_paths(text)[..4], ["g.rules", "b.rules", "lib/a.rules", "n.weights"]);
    }

    #[test]
    fn a_copy_needs_what_its_companions_name_too() {
        let loader = Loader::new()
            .file("old/lib/a.rules", "use \"../b.rules\"")
            .file("old/b.rules", "use \"lib/a.rules\"");
        let companions = loader.companions("old/main.rules", "new/main.rules", "use \"lib/a.rules\"");
        let copies: Vec<_> = companions.iter().map(|companion| companion.copy.replace('\\', "/")).collect();
        assert_eq!(copies, ["new/lib/a.rules", "new/b.rules"]);
    }
}
