//! Finds the files to mark, and names those that are left out.

use std::path::{Path, PathBuf};

use crate::cli::files::are_the_same;
use crate::cli::output::note_once;
use crate::source::{Error, Result};
use crate::testing::FolderContents;

/// A name that is not a folder is a submission even if there is no such file, so that it gets its row.
pub(super) fn find_submissions(names: &[String], tests: &Path, csv: Option<&Path>) -> Result<Vec<PathBuf>> {
    let mut submissions = Vec::new();
    for name in names {
        let path = Path::new(name);
        if !path.is_dir() {
            submissions.push(path.to_owned());
            continue;
        }
        let contents = FolderContents::of(path)?;
        let before = submissions.len();
        for file in contents.files {
            if are_the_same(&file, tests) {
                continue;
            }
            let is_named = names.iter().any(|name| Path::new(name) == file);
            if has_rules_name(&file) {
                submissions.push(file);
            } else if file.is_dir() {
                note_skipped(&file, "it is a link to a folder");
            } else if !is_named && !csv.is_some_and(|csv| are_the_same(&file, csv)) {
                note_skipped(&file, "its name does not end in `.rules`");
            }
        }
        for hidden in &contents.hidden {
            note_skipped(hidden, "it is hidden");
        }
        // One student's folder, among others, gets a row even if it is empty.
        if submissions.len() == before {
            if names.len() == 1 {
                return Err(Error::load(format!("`{name}` has no `.rules` file to mark")));
            }
            submissions.push(path.to_owned());
        }
    }
    Ok(submissions)
}

/// Some editors add `.txt` to a name without showing it.
fn has_rules_name(file: &Path) -> bool {
    let name = file.to_string_lossy().to_ascii_lowercase();
    name.ends_with(".rules") || name.ends_with(".rules.txt")
}

fn note_skipped(path: &Path, reason: &str) {
    note_once(&format!("`{}` was skipped, since {reason}; to mark it, give its name", path.display()));
}
