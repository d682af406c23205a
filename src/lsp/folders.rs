//! Finds the rule files in the folders that an editor has open.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::time::SystemTime;

use crate::analysis::Workspace;
use crate::load::Origin;

/// The folder may be a whole home directory. The search is breadth-first, so what it leaves out is deepest.
const MAX_ENTRIES: usize = 50_000;
const SKIPPED: [&str; 3] = ["target", "node_modules", "site-packages"];

#[derive(Default)]
pub(super) struct Folders {
    pub roots: Vec<PathBuf>,
    /// When each rule file was last changed, as of the last search.
    files: BTreeMap<PathBuf, Option<SystemTime>>,
}

impl Folders {
    /// Tells the workspace of each file that is new, changed or gone. `beside` holds the folders of the open documents,
    /// which are searched without the folders inside them.
    pub fn update(&mut self, beside: Vec<PathBuf>, workspace: &mut Workspace) {
        let found = self.search(beside);
        for path in self.files.keys().chain(found.keys()) {
            if self.files.get(path) != found.get(path) {
                workspace.read_imports(&Origin::Disk(path.clone()));
            }
        }
        self.files = found;
    }

    fn search(&self, beside: Vec<PathBuf>) -> BTreeMap<PathBuf, Option<SystemTime>> {
        let mut waiting: VecDeque<(PathBuf, bool)> =
            beside.into_iter().map(|folder| (folder, false)).collect();
        waiting.extend(self.roots.iter().map(|root| (root.clone(), true)));
        let mut found = BTreeMap::new();
        let mut entries_left = MAX_ENTRIES;
        while let Some((folder, goes_inside)) = waiting.pop_front() {
            let Ok(entries) = folder.read_dir() else { continue };
            for entry in entries.flatten() {
                if entries_left == 0 {
                    return found;
                }
                entries_left -= 1;
                let name = entry.file_name();
                let name = name.to_string_lossy();
                let path = entry.path();
                // A link to a folder is not followed, since it may loop.
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    if goes_inside && !name.starts_with('.') && !SKIPPED.contains(&&*name) {
                        waiting.push_back((path, true));
                    }
                } else if name.ends_with(".rules")
                    && let Ok(metadata) = path.metadata()
                    && metadata.is_file()
                {
                    found.insert(path, metadata.modified().ok());
                }
            }
        }
        found
    }
}
