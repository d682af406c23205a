//! The files that an editor has open or could open, and which of them name which.

use std::collections::BTreeMap;

use super::editor_text::EditorText;
use super::file::Analysis;
use super::imports::imports;
use crate::load::{Loader, Origin};
use crate::source::Result;
use crate::syntax::ast::Item;

/// A library may be used by many programs, and trying them all would be slow.
const MAX_ROOTS_TRIED: usize = 4;

#[derive(Clone)]
pub(crate) struct Workspace {
    /// It has the texts that differ from the disk.
    pub loader: Loader,
    /// By canonical origin.
    files: BTreeMap<Origin, KnownFile>,
}

#[derive(Clone)]
struct KnownFile {
    origin: Origin,
    /// Each canonical origin that it names, and whether by `use`.
    imports: Vec<(Origin, bool)>,
}

impl Workspace {
    pub fn new(mut loader: Loader) -> Self {
        loader.files.tree_cache.get_or_insert_default();
        Self { loader, files: BTreeMap::new() }
    }

    /// From now on the file has this text, or with `None` the one on the disk. A bundled file cannot be changed.
    #[cfg(not(browser))]
    pub fn set_text(&mut self, origin: &Origin, text: Option<&str>) {
        if let Origin::Disk(path) = origin {
            match text {
                Some(text) => self.loader.files.add(path, text.to_owned()),
                None => self.loader.files.remove(path),
            }
            self.read_imports(origin);
        }
    }

    /// Notes which files this one names. A file that cannot be read is forgotten.
    pub fn read_imports(&mut self, origin: &Origin) {
        let Ok(source) = self.loader.files.source(origin) else {
            self.files.remove(&origin.canonical());
            return;
        };
        let mut known = KnownFile { origin: origin.clone(), imports: Vec::new() };
        for import in imports(origin, &source.text) {
            known.imports.push((import.target.canonical(), import.is_use));
        }
        self.files.insert(origin.canonical(), known);
    }

    pub fn editor_text(&self, origin: &Origin) -> Result<EditorText> {
        Ok(EditorText::new(&self.loader.files.text(origin)?))
    }

    /// A file that is a part of a program is analysed within that program, unless that gives it more errors. A game, a
    /// policy or a file with tests is a program itself, unless it has fewer errors as a part.
    pub fn analyse(&self, origin: &Origin) -> Result<Analysis> {
        let mut best = Analysis::new(&self.loader, origin, origin)?;
        let mut has_program =
            best.own().tree.declarations.iter().any(|declaration| {
                matches!(declaration.item, Item::Game(_) | Item::Policy(_) | Item::Test(_))
            });
        for root in self.users(origin, true).iter().rev().take(MAX_ROOTS_TRIED) {
            let errors = best.own_error_count();
            if has_program && errors == 0 {
                break;
            }
            let Ok(within) = Analysis::new(&self.loader, root, origin) else { continue };
            if within.own_error_count() < errors || (!has_program && within.own_error_count() == errors) {
                best = within;
                has_program = true;
            }
        }
        Ok(best)
    }

    /// The files that name this one, then those that name them, and so on.
    pub(super) fn users(&self, origin: &Origin, is_only_by_use: bool) -> Vec<Origin> {
        let mut reached = vec![origin.canonical()];
        let mut users = Vec::new();
        let mut done = 0;
        while let Some(target) = reached.get(done).cloned() {
            done += 1;
            for (canonical, file) in &self.files {
                let names_it = file
                    .imports
                    .iter()
                    .any(|(named, is_use)| *named == target && (*is_use || !is_only_by_use));
                if names_it && !reached.contains(canonical) {
                    reached.push(canonical.clone());
                    users.push(file.origin.clone());
                }
            }
        }
        users
    }
}
