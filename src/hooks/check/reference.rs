//! The rules that a hook's Rust follows.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::dependencies::{Dependencies, Subject};
use super::rule_set::{Mention, RuleSet, declared_names};
use crate::eval::Limits;
use crate::source::{Source, Span};
use crate::syntax::ast::{Declaration, Item};
use crate::syntax::parse_file;

/// Every version of the bundled rules that the bundled hooks are known to follow. The file explains itself.
pub(super) const DIGESTS: &str = include_str!("digests.txt");

/// The text that loaded rules are compared with: files of `rules/`, or the source that a user's hook carries.
///
/// A bundled hook also accepts rules whose digest is in [`DIGESTS`]. So a copy of a file from an earlier release
/// keeps its hooks, and the bundled files need parsing again only when a user has edited them.
pub(in crate::hooks) struct Reference {
    /// Each is a layer of a [`RuleSet`].
    texts: Vec<Cow<'static, str>>,
    is_bundled: bool,
    /// The declarations of each text, or the first syntax error.
    parsed: OnceLock<Result<Vec<Vec<Declaration>>, String>>,
}

/// Why loaded rules are not those of a reference.
#[derive(Debug)]
pub(in crate::hooks) enum Mismatch {
    /// The reference has this syntax error.
    BadReference(String),
    /// With the loaded declaration that differs, unless one is only missing.
    Differs(Option<Span>),
}

impl Reference {
    /// `files` are a game, and then any policies.
    pub fn bundled(files: &[&'static str]) -> Arc<Self> {
        let texts = files.iter().map(|&text| Cow::Borrowed(text)).collect();
        Arc::new(Self { texts, is_bundled: true, parsed: OnceLock::new() })
    }

    pub fn own(text: &str) -> Arc<Self> {
        Arc::new(Self {
            texts: vec![Cow::Owned(text.to_owned())],
            is_bundled: false,
            parsed: OnceLock::new(),
        })
    }

    pub fn is_bundled(&self) -> bool {
        self.is_bundled
    }

    /// Whether it holds a whole game, with rules or moves.
    pub fn has_game(&self) -> bool {
        if self.is_bundled {
            return true;
        }
        let Ok(rules) = self.rules() else { return false };
        rules.game().any(|declaration| matches!(declaration.item, Item::Game(_)))
            && rules.game().any(|declaration| matches!(declaration.item, Item::Rule(_)))
    }

    /// Checks that `subject` means in the loaded rules what it does here.
    pub fn check(&self, hook: &str, subject: Subject, loaded: &RuleSet) -> Result<(), Mismatch> {
        if self.is_bundled {
            let line = digest_line(hook, subject, loaded);
            if DIGESTS.lines().any(|known| known == line) {
                return Ok(());
            }
        }
        let reference = self.rules()?;
        // A user's twin of a game can read any of the game's names, even one that no rule uses.
        let also = match subject {
            Subject::Game if !self.is_bundled => shared_names(&reference, loaded),
            _ => Vec::new(),
        };
        let expected = Dependencies::of(subject, &reference, &also);
        let mut found = Dependencies::of(subject, loaded, &also);
        found.keep_moves_of(&reference);
        if !found.are_same_as(&expected) {
            return Err(Mismatch::Differs(found.first_difference(&expected)));
        }
        Ok(())
    }

    pub(super) fn rules(&self) -> Result<RuleSet<'_>, Mismatch> {
        Ok(RuleSet::new(self.layers()?.iter().map(Vec::as_slice)))
    }

    pub(super) fn layers(&self) -> Result<&[Vec<Declaration>], Mismatch> {
        match self.parsed.get_or_init(|| self.texts.iter().map(|text| parse(text)).collect()) {
            Ok(layers) => Ok(layers),
            Err(error) => Err(Mismatch::BadReference(error.clone())),
        }
    }
}

/// The line of [`DIGESTS`] that lets a hook stand for `subject`, as these rules define it.
pub(super) fn digest_line(hook: &str, subject: Subject, rules: &RuleSet) -> String {
    format!("{:016x} {hook} {subject}", Dependencies::of(subject, rules, &[]).digest())
}

/// The names that both games declare.
fn shared_names<'a>(reference: &RuleSet<'a>, loaded: &RuleSet<'a>) -> Vec<Mention<'a>> {
    let names = reference.game().flat_map(|declaration| declared_names(&declaration.item));
    names.filter(|&name| loaded.look_up(name, 0).is_some()).collect()
}

fn parse(text: &str) -> Result<Vec<Declaration>, String> {
    let (declarations, errors) =
        parse_file(&Source::new("a hook's reference", text), 0, Limits::MAX_LOAD_DEPTH);
    match errors.first() {
        Some(error) => Err(error.message().to_owned()),
        None => Ok(declarations),
    }
}
