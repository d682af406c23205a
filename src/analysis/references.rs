//! Where a name is declared, and where it is used in any file of the workspace.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::file::Analysis;
use super::imports::imports;
use super::index::{DefinitionId, Occurrence, Sort};
use super::workspace::Workspace;
use crate::load::{Origin, without_dots};

#[derive(Clone)]
pub(crate) struct Place {
    pub origin: Origin,
    pub range: Range<usize>,
    pub is_declaration: bool,
}

/// The occurrences of one name, by canonical origin and offset.
type Places = BTreeMap<(Origin, usize), Place>;

pub(super) struct References {
    pub places: Vec<Place>,
    /// The analyses that were searched, apart from the one that was asked.
    pub others: Vec<Analysis>,
}

impl Analysis {
    /// Where the name at an offset is declared, or the file that is named there.
    pub fn definitions(&self, offset: usize) -> Vec<Place> {
        let file = self.own();
        for import in imports(&file.origin, &file.source.text) {
            if (import.range.start..=import.range.end).contains(&offset) {
                return vec![Place { origin: import.target, range: 0..0, is_declaration: true }];
            }
        }
        let Some(here) = self.occurrence_at(offset) else { return Vec::new() };
        let definition = &self.index[here.definition];
        let mut declarations: Vec<&Occurrence> =
            self.index.occurrences_of(here.definition).filter(|other| other.is_declaration).collect();
        match definition.sort {
            // The rules of a move share its parameters, and this rule's is the last one so far.
            Sort::Variable if let Some(last) = declarations.iter().rfind(|other| other.span <= here.span) => {
                declarations = vec![last];
            }
            // From a variant's declaration, the one that it replaces.
            _ if here.is_declaration && declarations.len() > 1 => {
                declarations.retain(|other| other.span != here.span)
            }
            Sort::Move | Sort::Module | Sort::Symbol => {}
            _ => declarations.retain(|other| Some(other.span) == definition.span),
        }
        declarations.into_iter().map(|occurrence| self.place(occurrence)).collect()
    }

    /// The occurrences in this file of the name at an offset.
    pub fn own_references(&self, offset: usize) -> Vec<Place> {
        let Some(here) = self.occurrence_at(offset) else { return Vec::new() };
        let own = self.index.occurrences_of(here.definition).filter(|other| other.span.file == self.file);
        own.map(|occurrence| self.place(occurrence)).collect()
    }

    fn place(&self, occurrence: &Occurrence) -> Place {
        let origin = match &self.partial.files[occurrence.span.file as usize].origin {
            Origin::Disk(path) => Origin::Disk(without_dots(path)),
            bundled => bundled.clone(),
        };
        Place { origin, range: occurrence.span.range(), is_declaration: occurrence.is_declaration }
    }

    pub(super) fn canonical_origins(&self) -> Vec<Origin> {
        self.partial.files.iter().map(|file| file.origin.canonical()).collect()
    }

    /// Adds all the occurrences of every definition that has one among `places`.
    fn extend(&self, places: &mut Places) {
        let origins = self.canonical_origins();
        let mut wanted: FxHashSet<DefinitionId> = FxHashSet::default();
        for (origin, start) in places.keys() {
            for file in (0..origins.len()).filter(|&file| origins[file] == *origin) {
                wanted.extend(self.index.occurrence_at(file as u32, *start).map(|found| found.definition));
            }
        }
        for occurrence in self.index.occurrences.iter().filter(|one| wanted.contains(&one.definition)) {
            let key = (origins[occurrence.span.file as usize].clone(), occurrence.span.start as usize);
            places.entry(key).or_insert_with(|| self.place(occurrence));
        }
    }
}

impl Workspace {
    pub fn references(&self, analysis: &Analysis, offset: usize) -> Vec<Place> {
        self.search(analysis, offset).places
    }

    /// Each program has an analysis of its own. Two of them mean the same by a name if they share an occurrence of it,
    /// so the search goes from file to file until it finds no more.
    pub(super) fn search(&self, analysis: &Analysis, offset: usize) -> References {
        let mut others: Vec<Analysis> = Vec::new();
        let Some(here) = analysis.occurrence_at(offset) else {
            return References { places: Vec::new(), others };
        };
        if analysis.index[here.definition].is_local() {
            return References { places: analysis.own_references(offset), others };
        }

        let mut places = Places::new();
        places.insert((analysis.own().origin.canonical(), here.span.start as usize), analysis.place(&here));
        let mut analysed: BTreeSet<Origin> = analysis.canonical_origins().into_iter().collect();
        let mut followed: BTreeSet<Origin> = BTreeSet::new();
        loop {
            let count = places.len();
            for one in std::iter::once(analysis).chain(&others) {
                one.extend(&mut places);
            }
            let unfollowed =
                places.keys().map(|(origin, _)| origin).find(|&origin| !followed.contains(origin));
            let Some(origin) = unfollowed.cloned() else {
                if places.len() == count {
                    return References { places: places.into_values().collect(), others };
                }
                continue;
            };
            // The outermost users come first, since their analyses cover the files between.
            for user in self.users(&origin, false).iter().rev() {
                if analysed.insert(user.canonical())
                    && let Ok(other) = Analysis::new(&self.loader, user, user)
                {
                    analysed.extend(other.canonical_origins());
                    other.extend(&mut places);
                    others.push(other);
                }
            }
            followed.insert(origin);
        }
    }
}
