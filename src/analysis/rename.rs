//! Renames a definition in every file, or says why that would not be safe.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::file::Analysis;
use super::index::{Definition, DefinitionId, Sort};
use super::references::Place;
use super::workspace::Workspace;
use crate::load::{Loader, Origin};
use crate::source::{Error, Location, Result, Span};
use crate::syntax::tokens::{TokenKind, Tokens};

/// For each file, the ranges to replace, in order, each with its new text.
type Edits = BTreeMap<Origin, Vec<(Range<usize>, String)>>;

impl Analysis {
    /// The name at an offset, without any `?`, if it is the user's to rename.
    pub fn renamable(&self, offset: usize) -> Result<Range<usize>> {
        let here =
            self.occurrence_at(offset).ok_or_else(|| Error::usage("there is no name here to rename"))?;
        let definition = &self.index[here.definition];
        let name = &definition.name;
        if definition.span.is_none() && definition.sort != Sort::Symbol {
            return Err(Error::usage(format!("`{name}` is built in, so it cannot be renamed")));
        }
        for occurrence in self.index.occurrences_of(here.definition) {
            check_not_bundled(name, &self.partial.files[occurrence.span.file as usize].origin)?;
        }
        let has_mark = self.text_of(here.span).starts_with('?');
        Ok(here.span.start as usize + usize::from(has_mark)..here.span.end as usize)
    }

    /// An occurrence could be missed in text that does not parse, or after a `.` whose kind of fact is not known.
    fn check_all_are_found(&self, renamed: &Definition, scope: Option<Span>) -> Result<()> {
        let name = renamed.bare_name();
        let locate = |span| self.partial.resolution.model.sources.locate(span);
        for &broken in self.partial.files.iter().flat_map(|file| &file.tree.broken) {
            let is_in_scope =
                scope.is_none_or(|scope| scope.file == broken.file && scope.start == broken.start);
            if is_in_scope && self.text_of(broken).contains(name) {
                return Err(Error::usage(format!("correct the syntax error at {} first", locate(broken))));
            }
        }
        let is_field = renamed.whole.is_some() && renamed.sort != Sort::Symbol;
        if is_field && let Some(field) = self.index.ambiguous_fields.iter().find(|field| field.text == name) {
            let place = locate(field.span);
            return Err(Error::usage(format!(
                "the `{name}` at {place} could be a field of several kinds of fact"
            )));
        }
        Ok(())
    }

    /// Which definition each name means. Renaming must not change this.
    fn bindings(&self) -> Vec<DefinitionId> {
        self.index.occurrences.iter().map(|occurrence| occurrence.definition).collect()
    }

    fn error_count(&self) -> usize {
        let syntax_errors: usize = self.partial.files.iter().map(|file| file.tree.broken.len()).sum();
        syntax_errors + self.partial.resolution.errors.len()
    }

    /// The declaration outside which a local variable cannot occur.
    fn scope_of(&self, definition: &Definition) -> Option<Span> {
        if !definition.is_local() {
            return None;
        }
        let span = definition.span?;
        let mut declarations = self.own().tree.declarations.iter().map(|declaration| declaration.span);
        declarations.find(|declaration| declaration.range().contains(&(span.start as usize)))
    }
}

impl Workspace {
    pub fn rename(&self, analysis: &Analysis, offset: usize, new_name: &str) -> Result<Edits> {
        analysis.renamable(offset)?;
        let Some(here) = analysis.occurrence_at(offset) else { return Ok(Edits::new()) };
        let renamed = &analysis.index[here.definition];
        let old_name = renamed.bare_name();
        let new_name: String = new_name.trim().trim_start_matches('?').nfc().collect();
        check_is_a_name(&new_name, renamed.sort)?;

        let references = self.search(analysis, offset);
        let mut edits = Edits::new();
        for Place { origin, range, .. } in references.places {
            check_not_bundled(old_name, &origin)?;
            edits.entry(origin).or_default().push((range, new_name.clone()));
        }
        let mut loader = self.loader.clone();
        for (origin, edits) in &mut edits {
            let mut text = self.loader.files.source(origin)?.text.clone();
            for (range, new_text) in edits.iter_mut().rev() {
                range.start += usize::from(text[range.clone()].starts_with('?'));
                text.replace_range(range.clone(), new_text);
            }
            loader.files.replace(origin, text);
        }

        let scope = analysis.scope_of(renamed);
        for before in once(analysis).chain(&references.others) {
            before.check_all_are_found(renamed, scope)?;
            let after = Analysis::new(&loader, &before.root, &before.root)?;
            if after.bindings() != before.bindings() || after.error_count() > before.error_count() {
                let file = &before.root;
                return Err(Error::usage(format!("`{new_name}` means something else already in `{file}`")));
            }
        }
        if scope.is_none() {
            self.check_tests_still_load(&edits, &loader)?;
        }
        Ok(edits)
    }

    /// An analysis knows one game, and a policy's tests may name several. They may also hold a name in a picture.
    fn check_tests_still_load(&self, edits: &Edits, renamed: &Loader) -> Result<()> {
        let mut files: BTreeSet<Origin> = edits.keys().cloned().collect();
        files.extend(edits.keys().flat_map(|origin| self.users(origin, false)));
        for file in files {
            let load = |loader: &Loader| loader.with_short_limits().load_with_tests(&file.to_string());
            if let Err(error) = load(renamed)
                && load(&self.loader).is_ok()
            {
                let first = &error.diagnostics()[0];
                let place = first.location().map_or(file.to_string(), Location::to_string);
                return Err(Error::usage(format!(
                    "that would cause an error at {place}: {}",
                    first.message()
                )));
            }
        }
        Ok(())
    }
}

fn check_not_bundled(name: &str, origin: &Origin) -> Result<()> {
    match origin {
        Origin::Disk(_) => Ok(()),
        Origin::Bundle(_) => {
            Err(Error::usage(format!("`{name}` is in the bundled `{origin}`, which cannot be changed")))
        }
    }
}

fn check_is_a_name(name: &str, sort: Sort) -> Result<()> {
    let (written, wanted) = match sort {
        Sort::Variable => (format!("?{name}"), TokenKind::Variable),
        _ => (name.to_owned(), TokenKind::Word),
    };
    let first = Tokens::new(&written).next();
    if name.is_empty() || first.is_none_or(|token| token.kind != wanted || token.range != (0..written.len()))
    {
        return Err(Error::usage(format!(
            "`{written}` is not a name, which has only letters, digits and `_`"
        )));
    }
    Ok(())
}
