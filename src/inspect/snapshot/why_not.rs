//! Why a rule does not fire, or a fact is not there.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::Arc;

use super::Snapshot;
use super::diagnosis::Diagnosis;
use super::evaluator::{Evaluator, Match};
use super::fact_pattern::FactPattern;
use super::goals::Goal;
use super::legality::{Legality, no_match};
use crate::compile::ir::Role;
use crate::compile::{Class, Owner, RuleId};
use crate::engine::{AgendaEntry, ConflictSet, bindings};
use crate::inspect::agenda::{Criterion, focus_in_words};
use crate::inspect::bindings::written;
use crate::inspect::finding::{Finding, FindingKind};
use crate::source::{Diagnostic, Result, Source, listing, plural};
use crate::syntax::facts::is_symbol;

/// How many of the actions that could make a fact are reported.
const MAX_FINDINGS: usize = 8;
/// No more rules are examined once this many such actions have been found.
const MAX_ACTIONS: usize = 50 * MAX_FINDINGS;
/// How many matches of one action are looked for on the agenda.
const MAX_MATCHES: usize = 1_000;
/// How far down a game's agenda a match is looked for.
const MAX_GAME_AGENDA: usize = 10_000;
/// A finding says that a rule could "assert it" and so on for these actions, and "make it" for any other.
const OWN_VERBS: [&str; 4] = ["assert", "derive", "choose", "score"];

/// What a snapshot cannot know by itself: how the run came to it.
pub(crate) trait RunHistory {
    /// What has ended a program's run or a policy's decision, as in "a rule said `halt`".
    fn ending(&self) -> Option<String>;

    /// The latest cycle in which a rule fired with these bindings, as [`written`] gives them.
    fn firing_of(&self, _rule: &str, _bindings: &str) -> Option<u64> {
        None
    }

    /// The cycle at which a fact was last removed, and the name of the rule if a firing removed it.
    fn removal_of(&self, _fact: &str) -> Option<(u64, Option<String>)> {
        None
    }

    /// For a rule that has no match in `snapshot`, a note on when it last had one.
    fn last_match(&self, _snapshot: &mut Snapshot, _rule: RuleId) -> Result<Option<String>> {
        Ok(None)
    }
}

/// The past of a run that keeps no journal.
pub(crate) struct NoHistory {
    pub ending: Option<String>,
}

impl RunHistory for NoHistory {
    fn ending(&self) -> Option<String> {
        self.ending.clone()
    }
}

/// The result of matching a goal.
struct Attempt {
    diagnosis: Diagnosis,
    matches: Vec<Match>,
}

impl Attempt {
    fn new(evaluator: &mut Evaluator, goal: Goal) -> Result<Self> {
        let matches =
            evaluator.matches(std::slice::from_ref(&goal.start), &goal.conditions, &[], MAX_MATCHES)?;
        let diagnosis = evaluator.diagnose(&goal.pinned, goal.start, &goal.conditions)?;
        Ok(Self { diagnosis, matches })
    }
}

/// Which of a rule's activations a question is about.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    WholeRule,
    /// Only those that an [`Attempt`] matched.
    AttemptOnly,
}

/// Where an activation stands on the agenda.
struct Rank {
    /// How many activations wait ahead of it.
    ahead: usize,
    /// The activation that fires next, which is `entry` if none is ahead.
    winner: AgendaEntry,
    entry: AgendaEntry,
}

/// What keeps a rule that matches from firing.
struct Blocker {
    kind: FindingKind,
    /// The end of the headline, as in "but loses to `other`".
    words: String,
    notes: Vec<String>,
}

impl Blocker {
    fn new(kind: FindingKind, words: impl Into<String>) -> Self {
        Self { kind, words: words.into(), notes: Vec::new() }
    }
}

impl Snapshot {
    /// `subject` is a rule's name, a fact or a move.
    pub fn why_not(&mut self, subject: &Arc<Source>, past: &dyn RunHistory) -> Result<Vec<Finding>> {
        let text = subject.text.trim();
        if is_symbol(text) {
            let mut findings = Vec::new();
            for rule in self.rules_named(text)? {
                findings.push(self.why_not_rule(rule, past)?);
            }
            return Ok(findings);
        }
        let pattern = self.fact_pattern(subject)?;
        if !pattern.is_exact {
            return Ok(vec![match self.why_no_match(subject)? {
                None => is_there(text),
                Some(reason) => Finding::new(FindingKind::NoMatch { condition: text.to_owned() }, reason),
            }]);
        }
        if pattern.class != Class::Move {
            return self.why_not_fact(&pattern, past);
        }
        Ok(match self.legality(&pattern)? {
            Legality::Illegal(reasons) => reasons,
            Legality::Legal => {
                vec![Finding::new(
                    FindingKind::Legal,
                    Diagnostic::finding(format!("`{pattern}` is legal now")),
                )]
            }
        })
    }

    fn why_not_rule(&mut self, rule: RuleId, past: &dyn RunHistory) -> Result<Finding> {
        let program = Arc::clone(&self.program);
        let declared = program.definition(rule);
        let title = declared.title();
        let attempt = Attempt::new(&mut self.evaluator(rule), Goal::new(declared))?;
        let mut finding = if attempt.matches.is_empty() {
            let finding = no_match(declared, attempt.diagnosis, format!("{title} does not match"));
            self.with_note_on_focus(rule, finding)
        } else if declared.as_move().is_some()
            && let Some(referee) = self.referee.clone()
            && let Some(mut forbidden) = self.why_forbidden(&referee, rule, Goal::new(declared))?
        {
            forbidden.diagnostic =
                forbidden.diagnostic.note(format!("{title} gives no move that is allowed"));
            forbidden
        } else {
            self.why_not_fired(rule, &format!("{title} matches"), attempt, Scope::WholeRule, past)?
        };
        if let Some(note) = past.last_match(self, rule)? {
            finding.diagnostic = finding.diagnostic.note(note);
        }
        Ok(finding)
    }

    fn why_not_fact(&mut self, pattern: &FactPattern, past: &dyn RunHistory) -> Result<Vec<Finding>> {
        let text = pattern.to_string();
        if self.has(pattern) {
            return Ok(vec![is_there(&text)]);
        }
        let mut findings = self.why_not_made(pattern, past)?;
        if findings.is_empty() {
            let mut message = format!("no rule can make `{text}`");
            let fields = self.unchanged_fields(pattern);
            if !fields.is_empty() {
                message += &format!(": no rule changes {}", listing(fields, "or"));
            }
            findings.push(Finding::new(FindingKind::NoRule, Diagnostic::finding(message)));
        }
        if let Some((cycle, rule)) = past.removal_of(&text) {
            let mut message = format!("`{text}` was there until cycle {cycle}");
            if let Some(rule) = &rule {
                message += &format!(", when `{rule}` fired");
            }
            let diagnostic = Diagnostic::finding(message).with_help(format!("`why {text}` says more"));
            findings.insert(0, Finding { kind: FindingKind::Removed { firings: cycle }, rule, diagnostic });
        }
        Ok(findings)
    }

    /// One finding for each action that could make a fact, or could choose or score a move; the nearest miss first.
    pub fn why_not_made(&mut self, pattern: &FactPattern, past: &dyn RunHistory) -> Result<Vec<Finding>> {
        let program = Arc::clone(&self.program);
        let mut findings = Vec::new();
        for rule in program.rules_where(|rule| !matches!(rule.role, Role::Init)) {
            let declared = program.definition(rule);
            let mut evaluator = self.evaluator(rule);
            let mut goals = Vec::new();
            evaluator.add_goals(&Goal::new(declared), &declared.actions, pattern, &mut goals);
            let mut attempts = Vec::new();
            for (span, goal) in goals {
                attempts.push((span, Attempt::new(&mut evaluator, goal)?));
            }
            for (span, attempt) in attempts {
                let title = declared.title();
                let nearness = (attempt.diagnosis.holds(), attempt.diagnosis.match_counts.len());
                let action = program.code.sources.locate(span).text();
                let keyword = action.split([' ', '(']).next().unwrap_or_default();
                let verb = if OWN_VERBS.contains(&keyword) { keyword } else { "make" };
                let finding = if attempt.matches.is_empty() {
                    let headline = format!("{title} could {verb} it, but does not match");
                    self.with_note_on_focus(rule, no_match(declared, attempt.diagnosis, headline))
                } else {
                    let headline = format!("{title} has a match that could {verb} it");
                    self.why_not_fired(rule, &headline, attempt, Scope::AttemptOnly, past)?
                };
                findings.push((nearness, finding));
            }
            if findings.len() > MAX_ACTIONS {
                break;
            }
        }
        findings.sort_by_key(|&(nearness, _)| Reverse(nearness));
        Ok(findings.into_iter().take(MAX_FINDINGS).map(|(_, finding)| finding).collect())
    }

    /// The finding for a rule that has a match.
    fn why_not_fired(
        &mut self,
        rule: RuleId,
        headline: &str,
        attempt: Attempt,
        scope: Scope,
        past: &dyn RunHistory,
    ) -> Result<Finding> {
        let program = Arc::clone(&self.program);
        let declared = program.definition(rule);
        let mut matches = Vec::new();
        for found in &attempt.matches {
            let values =
                bindings(&program, &self.machine, &declared.slots, &declared.variables, &found.slots);
            matches.push(written(&values));
        }
        let among = if scope == Scope::AttemptOnly { Some(&matches[..]) } else { None };
        let rank = self.rank(rule, among)?;
        // The match that is shown is the one that the obstacle is about.
        let shown = match &rank {
            Some(rank) => written(&rank.entry.bindings),
            None => matches[0].clone(),
        };
        let lead = if matches.len() == 1 {
            "here"
        } else if rank.is_some() {
            "its best match has"
        } else {
            "the first match has"
        };
        let is_waiting = rank.is_some();
        let obstacle = match self.lack_of_focus(rule)? {
            Some(lack) if is_waiting && past.ending().is_none() => lack,
            _ => self.obstacle(rule, rank, &shown, past),
        };
        let has_told_of_focus = matches!(obstacle.kind, FindingKind::LacksFocus { .. });
        let location = program.code.sources.locate(declared.span);
        let mut diagnostic =
            attempt.diagnosis.describe(format!("{headline}, {}", obstacle.words)).at(location);
        if !shown.is_empty() {
            diagnostic = diagnostic.note(format!("{lead} {shown}"));
        }
        for note in obstacle.notes {
            diagnostic = diagnostic.note(note);
        }
        let finding = Finding::about_rule(&declared.name, obstacle.kind, diagnostic);
        Ok(if has_told_of_focus { finding } else { self.with_note_on_focus(rule, finding) })
    }

    /// `None` if the rule is outside any module, or its module has the focus in the next cycle.
    fn lack_of_focus(&mut self, rule: RuleId) -> Result<Option<Blocker>> {
        let program = &*self.program;
        let Some(module) = program.definition(rule).module else { return Ok(None) };
        let Some(cycle) = &self.cycle else { return Ok(None) };
        let focus = cycle.next_focus(program, &mut self.machine)?;
        if focus.top() == Some(module) {
            return Ok(None);
        }
        let name = program.model.module_name(module);
        let mut notes = Vec::new();
        if focus.top().is_some() {
            notes.push(format!("the focus is on {}", focus_in_words(&focus.names(program))));
        }
        if focus.entries().any(|lower| lower.module == module) {
            notes.push(format!("`{name}` gets the focus once the modules above it have nothing to fire"));
        } else {
            notes.push(format!("`{name}` gets the focus only when a rule says `focus {name}`"));
        }
        let words = format!("but its module `{name}` lacks the focus");
        Ok(Some(Blocker { kind: FindingKind::LacksFocus { module: name.to_owned() }, words, notes }))
    }

    /// For a rule that something else keeps from firing.
    fn with_note_on_focus(&mut self, rule: RuleId, mut finding: Finding) -> Finding {
        // An error in another rule's conditions must not hide the finding.
        if let Ok(Some(Blocker { kind: FindingKind::LacksFocus { module }, .. })) = self.lack_of_focus(rule) {
            finding.diagnostic =
                finding.diagnostic.note(format!("besides, its module `{module}` lacks the focus"));
        }
        finding
    }

    /// `rank` is `None` if the match with these bindings is not on the agenda.
    fn obstacle(&self, rule: RuleId, rank: Option<Rank>, bindings: &str, past: &dyn RunHistory) -> Blocker {
        let declared = self.program.definition(rule);
        if declared.as_move().is_some() {
            return Blocker::new(FindingKind::NotOnAgenda, "but is a move: it acts only when it is played");
        }
        if declared.owner == Owner::Base
            && let Some(referee) = &self.referee
        {
            if referee.is_over(&self.machine) {
                return Blocker::new(FindingKind::GameOver, "but the game is over");
            }
            if self.program.rule(rule).derives {
                return Blocker::new(
                    FindingKind::NotOnAgenda,
                    "and its facts are derived as the position settles",
                );
            }
        }
        let Some(rank) = rank else { return refraction(past.firing_of(&declared.name, bindings)) };
        if let Some(ending) = past.ending() {
            return Blocker::new(FindingKind::Halted, format!("but {ending}"));
        }
        let Some(criterion) = rank.entry.loses_on else {
            return Blocker::new(FindingKind::FiresNext, "and fires next");
        };
        let Rank { ahead, winner, .. } = rank;
        let mut fires_next = format!("`{}` ({}) fires next", winner.rule, winner.location);
        if !winner.bindings.is_empty() {
            fires_next += &format!(", with {}", written(&winner.bindings));
        }
        let mut notes = vec![fires_next, format!("it loses on {criterion}")];
        if ahead > 1 {
            notes.push(format!("{} wait ahead of it", plural(ahead, "activation")));
        }
        let words = format!("but loses to `{}`", winner.rule);
        let kind = FindingKind::Loses { winner: winner.rule, criterion: Criterion::of(criterion), ahead };
        Blocker { kind, words, notes }
    }

    /// The rank of the rule's best activation; or, given `among`, of its best with any of those bindings.
    /// The rule's module is taken to have the focus.
    fn rank(&mut self, rule: RuleId, among: Option<&[String]>) -> Result<Option<Rank>> {
        let Some(cycle) = &self.cycle else { return self.rank_in_game(rule, among) };
        let program = &*self.program;
        let declared = program.definition(rule);
        let mut cycle = Cow::Borrowed(cycle);
        if let Some(module) = declared.module {
            cycle.to_mut().focus.push(module, 0);
        }
        // The agenda may be huge, so only its first activation and the wanted one are kept.
        let mut kept = Vec::new();
        let mut ahead = 0;
        let mut is_found = false;
        cycle.each_waiting(program, &mut self.machine, |machine, waiting| {
            is_found = waiting.activation.rule == rule
                && among.is_none_or(|among| {
                    let registers = &waiting.activation.registers;
                    let values = bindings(program, machine, &declared.slots, &declared.variables, registers);
                    among.contains(&written(&values))
                });
            if is_found || kept.is_empty() {
                kept.push(waiting);
            }
            if !is_found {
                ahead += 1;
            }
            !is_found
        })?;
        if !is_found {
            return Ok(None);
        }
        let entries = ConflictSet::new(program, &self.machine, cycle.strategy, &kept, kept.len()).entries;
        Ok(Some(Rank { ahead, winner: entries[0].clone(), entry: entries[entries.len() - 1].clone() }))
    }

    fn rank_in_game(&mut self, rule: RuleId, among: Option<&[String]>) -> Result<Option<Rank>> {
        let entries = self.agenda(MAX_GAME_AGENDA)?.entries;
        let name = &self.program.definition(rule).name;
        let is_wanted = |entry: &AgendaEntry| {
            entry.rule == *name && among.is_none_or(|among| among.contains(&written(&entry.bindings)))
        };
        let Some(ahead) = entries.iter().position(is_wanted) else { return Ok(None) };
        Ok(Some(Rank { ahead, winner: entries[0].clone(), entry: entries[ahead].clone() }))
    }
}

fn refraction(firing: Option<u64>) -> Blocker {
    let mut words = "but has fired already".to_owned();
    if let Some(cycle) = firing {
        words += &format!(", at cycle {cycle}");
    }
    let note = "a match fires once; it can fire again only after it has stopped holding, or one of its facts is modified";
    Blocker { kind: FindingKind::AlreadyFired { firing }, words, notes: vec![note.to_owned()] }
}

fn is_there(fact: &str) -> Finding {
    let diagnostic = Diagnostic::finding(format!("`{fact}` is there"))
        .with_help(format!("`why {fact}` says how it came to be"));
    Finding::new(FindingKind::Present, diagnostic)
}
