//! Reads a file and all that it uses, each once.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bundle;
use super::origin::{Origin, without_dots};
#[cfg(feature = "studio")]
use super::sandbox::Sandbox;
#[cfg(feature = "cli")]
use super::tree_cache::TreeCache;
use crate::compile::Inheritance;
use crate::eval::Limits;
use crate::source::{
    Diagnostic, Error, ErrorKind, ReadObserver, ReadOptions, Result, Source, Sources, Span, read_text,
};
#[cfg(feature = "cli")]
use crate::syntax::Tree;
use crate::syntax::ast::{Declaration, Item, Name, Target};
use crate::syntax::{MAX_ERRORS, parse_file};

#[derive(Clone, Default)]
pub(crate) struct Files {
    /// The texts that stand in for files.
    given: FxHashMap<Origin, Arc<str>>,
    #[cfg(feature = "studio")]
    pub sandbox: Option<Sandbox>,
    pub limits: Limits,
    pub observer: Option<&'static dyn ReadObserver>,
    /// A file, and another whose helpers are read as part of it.
    pub helpers: Option<(Origin, Origin)>,
    /// For an editor: errors are passed over, and each file's tree is kept.
    #[cfg(feature = "cli")]
    pub is_lenient: bool,
    /// Only an editor's loader has one.
    #[cfg(feature = "cli")]
    pub tree_cache: Option<Arc<TreeCache>>,
}

/// A compilation unit: a file, with each `use` replaced by the declarations of the file that it names.
#[derive(Default)]
pub(crate) struct Unit {
    pub sources: Sources,
    pub declarations: Vec<Declaration>,
    /// The tests of the file itself, and not those of the files that it uses.
    pub tests: Vec<Declaration>,
    /// Set once a policy's `extends` has been replaced by the declarations that it inherits.
    pub inheritance: Option<Inheritance>,
    /// The files that were read leniently.
    #[cfg(feature = "cli")]
    pub trees: Vec<(Origin, Arc<Source>, Arc<Tree>)>,
    /// Whether a lenient reading passed over a file that could not be read.
    #[cfg(feature = "cli")]
    pub lacks_a_file: bool,
    origins: FxHashMap<u32, Origin>,
    seen: FxHashSet<Origin>,
    errors: Vec<Diagnostic>,
}

impl Files {
    pub fn add(&mut self, path: &Path, text: String) {
        self.given.insert(Origin::Disk(without_dots(path)), text.into());
    }

    /// As [`add`](Self::add), for a bundled file too.
    #[cfg(feature = "cli")]
    pub fn replace(&mut self, origin: &Origin, text: String) {
        match origin {
            Origin::Disk(path) => self.add(path, text),
            Origin::Bundle(_) => {
                self.given.insert(origin.clone(), text.into());
            }
        }
    }

    /// From now on, reads the file from the disk again.
    #[cfg(all(feature = "cli", not(browser)))]
    pub fn remove(&mut self, path: &Path) {
        self.given.remove(&Origin::Disk(without_dots(path)));
    }

    /// From now on, gives the unit's files as they were when it was read.
    #[cfg(feature = "cli")]
    pub(super) fn keep(&mut self, unit: &Unit) {
        for (&file, origin) in &unit.origins {
            if let Origin::Disk(path) = origin {
                self.add(path, unit.sources.locate(Span { file, ..Span::default() }).source.text.clone());
            }
        }
    }

    /// `name` is an origin as it displays, which may be a file on the disk or in the bundle.
    #[cfg(feature = "studio")]
    pub fn edit(&mut self, name: &str, text: &str) {
        self.add(Path::new(name), text.to_owned());
        if let Some(path) = name.strip_prefix("rules/") {
            self.replace(&Origin::Bundle(path.into()), text.to_owned());
        }
    }

    #[cfg(feature = "studio")]
    pub fn check_sandbox(&self, path: &Path) -> Result<()> {
        if let Some(sandbox) = &self.sandbox {
            sandbox.admit(path)?;
        }
        Ok(())
    }

    /// The unit's files are added after `sources`, which for a policy are the files of its game.
    pub fn read(&self, origin: &Origin, sources: Sources) -> Result<Unit> {
        let mut unit = Unit { sources, ..Unit::default() };
        self.read_into(origin, &mut unit, 0)?;
        Ok(unit)
    }

    /// Adds a file and all that it uses, even those that the unit has already. `depth` is how many files lead to it.
    pub(super) fn read_into(&self, origin: &Origin, unit: &mut Unit, depth: usize) -> Result<()> {
        unit.seen.clear();
        self.include(origin, unit, depth)?;
        if let Some((helped, helpers)) = &self.helpers
            && helped == origin
        {
            let own = unit.declarations.len();
            self.include(helpers, unit, depth + 1)?;
            let added = unit.declarations.split_off(own);
            unit.declarations.extend(added.into_iter().filter(is_helper));
        }
        let mut errors = std::mem::take(&mut unit.errors);
        #[cfg(feature = "cli")]
        if self.is_lenient {
            unit.lacks_a_file |= !errors.is_empty();
            return Ok(());
        }
        errors.truncate(MAX_ERRORS);
        if errors.is_empty() { Ok(()) } else { Err(Error::new(ErrorKind::Load, errors)) }
    }

    fn include(&self, origin: &Origin, unit: &mut Unit, depth: usize) -> Result<()> {
        let max_depth = self.limits.use_depth.min(Limits::MAX_LOAD_DEPTH);
        if depth > max_depth {
            let refusal =
                Diagnostic::limit(format!("files use each other more than {max_depth} deep"), "use-depth");
            return Err(refusal.into_error(ErrorKind::Limit));
        }
        if !unit.seen.insert(origin.canonical()) {
            return Ok(());
        }
        for declaration in self.parse(origin, unit)? {
            match &declaration.item {
                Item::Test(_) if depth == 0 => unit.tests.push(declaration),
                Item::Test(_) => {}
                Item::Use(path) => {
                    if let Err(error) = self.include(&origin.join(&path.text), unit, depth + 1) {
                        unit.errors
                            .extend_from_slice(error.or_at(unit.sources.locate(path.span)).diagnostics());
                    }
                }
                _ => unit.declarations.push(declaration),
            }
        }
        Ok(())
    }

    /// Adds a file to the unit's sources, and gives its declarations.
    fn parse(&self, origin: &Origin, unit: &mut Unit) -> Result<Vec<Declaration>> {
        let source = self.source(origin)?;
        let file = unit.sources.add(Arc::clone(&source));
        unit.origins.insert(file, origin.clone());
        let max_depth = self.limits.nesting.min(Limits::MAX_LOAD_DEPTH);
        #[cfg(feature = "cli")]
        if let Some(cache) = &self.tree_cache {
            let tree = cache.parse(&source, file, max_depth);
            if self.is_lenient {
                unit.trees.push((origin.clone(), Arc::clone(&source), Arc::clone(&tree)));
            }
            if self.is_lenient || tree.broken.is_empty() {
                return Ok(tree.declarations.clone());
            }
        }
        let (declarations, errors) = parse_file(&source, file, max_depth);
        unit.errors.extend(errors);
        Ok(declarations)
    }

    pub fn source(&self, origin: &Origin) -> Result<Arc<Source>> {
        Ok(Source::new(origin.to_string(), self.text(origin)?))
    }

    /// A file's text as an editor has it, before it is normalised.
    pub fn text(&self, origin: &Origin) -> Result<String> {
        let given = match origin {
            Origin::Disk(path) => self.given.get(&Origin::Disk(without_dots(path))),
            Origin::Bundle(_) => self.given.get(origin),
        };
        if let Some(text) = given {
            return Ok(text.to_string());
        }
        match origin {
            Origin::Disk(path) => {
                #[cfg(feature = "studio")]
                self.check_sandbox(path)?;
                read_text(
                    path,
                    ReadOptions { observer: self.observer, ..ReadOptions::quiet(self.limits.file_size) },
                )
            }
            Origin::Bundle(path) => {
                Ok(bundle::text(path).ok_or_else(|| bundle::no_such_file(origin))?.to_owned())
            }
        }
    }
}

/// Whether a declaration can serve a test without changing what a program does.
pub(crate) fn is_helper(declaration: &Declaration) -> bool {
    match &declaration.item {
        Item::Constant(constant) => !constant.is_param,
        Item::Enum(_) | Item::Function(_) | Item::Query(_) => true,
        _ => false,
    }
}

/// The game that follows `policy for`, or a test's `for`, in the file `declared_in`. `None` for any game.
pub(crate) fn game_named(sources: &Sources, target: &Target, declared_in: &Origin) -> Result<Option<Origin>> {
    Ok(match target {
        Target::Path(path) => Some(declared_in.join(&path.text)),
        Target::Bundled(name) => Some(bundled_game(sources, name)?),
        Target::Any => None,
    })
}

fn bundled_game(sources: &Sources, name: &Name) -> Result<Origin> {
    bundle::find_game(&name.text)
        .map_err(|unknown| unknown.at(sources.locate(name.span)).into_error(ErrorKind::Load))
}

impl Unit {
    pub fn is_game(&self) -> bool {
        self.declarations.iter().any(|declaration| matches!(declaration.item, Item::Game(_)))
    }

    pub fn origin_of(&self, span: Span) -> Option<&Origin> {
        self.origins.get(&span.file)
    }

    /// The files that were read again later, because a policy and its base both use them.
    pub(super) fn repeated_files(&self) -> FxHashSet<u32> {
        let mut later = FxHashSet::default();
        let mut repeated = FxHashSet::default();
        for file in (0..self.sources.len()).rev() {
            if let Some(origin) = self.origins.get(&file)
                && !later.insert(origin.canonical())
            {
                repeated.insert(file);
            }
        }
        repeated
    }

    /// Finds the bundled game that is named somewhere in this unit.
    pub fn bundled_game(&self, name: &Name) -> Result<Origin> {
        bundled_game(&self.sources, name)
    }

    /// What follows `policy for`, and the file that says it.
    pub fn target(&self) -> Option<(&Target, &Origin)> {
        self.declarations.iter().find_map(|declaration| match &declaration.item {
            Item::Policy(target) => Some((target, self.origin_of(declaration.span)?)),
            _ => None,
        })
    }
}
