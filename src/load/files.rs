//! Reads a file and all that it uses, each once.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Sandbox, bundle};
use crate::eval::Limits;
use crate::source::{Diagnostic, Error, ErrorKind, ReadObserver, ReadOptions, Result, Source, Sources, Span};
use crate::syntax::ast::{Declaration, Item, Target};
use crate::syntax::{MOST_ERRORS, parse_file};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Disk(PathBuf),
    Bundle(PathBuf),
}

#[derive(Clone, Default)]
pub(crate) struct Files {
    /// The texts that stand in for files.
    given: FxHashMap<Origin, Arc<str>>,
    pub sandbox: Option<Sandbox>,
    pub limits: Limits,
    pub observer: Option<&'static dyn ReadObserver>,
}

/// A file, with the declarations of those that it uses put in their places.
#[derive(Default)]
pub(crate) struct Unit {
    pub sources: Sources,
    pub declarations: Vec<Declaration>,
    /// Those of the file itself. A file that it uses keeps its tests to itself.
    pub tests: Vec<Declaration>,
    origins: FxHashMap<u32, Origin>,
    seen: FxHashSet<Origin>,
    errors: Vec<Diagnostic>,
}

impl Origin {
    /// The file that a path written in this one means.
    pub fn join(&self, relative: &str) -> Self {
        let beside = |path: &Path| path.parent().unwrap_or(Path::new("")).join(relative);
        match self {
            Self::Disk(path) => Self::Disk(beside(path)),
            Self::Bundle(path) => Self::Bundle(without_dots(&beside(path))),
        }
    }

    /// The same for every way of naming one file.
    fn identity(&self) -> Self {
        match self {
            Self::Disk(path) => Self::Disk(path.canonicalize().unwrap_or_else(|_| without_dots(path))),
            Self::Bundle(_) => self.clone(),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disk(path) => path.display().fmt(f),
            Self::Bundle(path) => write!(f, "rules/{}", path.display()),
        }
    }
}

pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if !(part == Component::ParentDir && plain.file_name().is_some() && plain.pop()) {
            plain.push(part);
        }
    }
    plain
}

impl Files {
    pub fn add(&mut self, path: &Path, text: String) {
        self.given.insert(Origin::Disk(without_dots(path)), text.into());
    }

    /// `name` is an origin as it displays, which may be a file on the disk or in the bundle.
    pub fn edit(&mut self, name: &str, text: &str) {
        self.add(Path::new(name), text.to_owned());
        self.given.extend(name.strip_prefix("rules/").map(|path| (Origin::Bundle(path.into()), text.into())));
    }

    pub fn check_fence(&self, path: &Path) -> Result<()> {
        self.sandbox.as_ref().map_or(Ok(()), |sandbox| sandbox.admit(path).map(drop))
    }

    /// `sources` are those that its spans are numbered after.
    pub fn read(&self, origin: &Origin, sources: Sources) -> Result<Unit> {
        let mut unit = Unit { sources, ..Unit::default() };
        self.include(origin, &mut unit, 0)?;
        unit.errors.truncate(MOST_ERRORS);
        if unit.errors.is_empty() { Ok(unit) } else { Err(Error::new(ErrorKind::Load, unit.errors)) }
    }

    fn include(&self, origin: &Origin, unit: &mut Unit, depth: usize) -> Result<()> {
        let deepest = self.limits.use_depth.min(Limits::DEEPEST);
        if depth > deepest {
            let refusal =
                Diagnostic::limit(format!("files use each other more than {deepest} deep"), "use-depth");
            return Err(refusal.into_error(ErrorKind::Limit));
        }
        if !unit.seen.insert(origin.identity()) {
            return Ok(());
        }
        let source = self.source(origin)?;
        let file = unit.sources.add(Arc::clone(&source));
        unit.origins.insert(file, origin.clone());
        let (declarations, errors) = parse_file(&source, file, self.limits.nesting.min(Limits::DEEPEST));
        unit.errors.extend(errors);
        for declaration in declarations {
            if matches!(declaration.item, Item::Test(_)) {
                unit.tests.extend((depth == 0).then_some(declaration));
                continue;
            }
            let Item::Use(path) = &declaration.item else {
                unit.declarations.push(declaration);
                continue;
            };
            if let Err(error) = self.include(&origin.join(&path.text), unit, depth + 1) {
                unit.errors.extend_from_slice(error.or_at(unit.sources.locate(path.span)).diagnostics());
            }
        }
        Ok(())
    }

    pub fn source(&self, origin: &Origin) -> Result<Arc<Source>> {
        let text = match origin {
            Origin::Disk(path) => match self.given.get(&Origin::Disk(without_dots(path))) {
                Some(text) => text,
                None => {
                    let reading =
                        ReadOptions { observer: self.observer, ..ReadOptions::quiet(self.limits.file_size) };
                    return self.check_fence(path).and_then(|()| Source::read(path, reading));
                }
            },
            Origin::Bundle(path) => {
                (self.given.get(origin).map(|text| &**text).or_else(|| bundle::text(path)))
                    .ok_or_else(|| Error::load(format!("there is no bundled file `{origin}`")))?
            }
        };
        Ok(Source::new(origin.to_string(), text))
    }
}

impl Unit {
    pub fn is_game(&self) -> bool {
        self.declarations.iter().any(|declaration| matches!(declaration.item, Item::Game(_)))
    }

    pub fn origin_of(&self, span: Span) -> Option<&Origin> {
        self.origins.get(&span.file)
    }

    /// What follows `policy for`, and the file that says it.
    pub fn target(&self) -> Option<(&Target, &Origin)> {
        self.declarations.iter().find_map(|declaration| match &declaration.item {
            Item::Policy(target) => Some((target, self.origin_of(declaration.span)?)),
            _ => None,
        })
    }
}
