//! Takes out of a game's events what one player does not see.

use rustc_hash::FxHashSet;

use super::unnamed::{CHANCE_MOVE, SECRET_MOVE};
use crate::compile::effects::unconverted;
use crate::compile::ir::{Expr, Node, Shape};
use crate::compile::{Model, Owner, Polarity, Question, Reads, SeenBy, Summaries, Visit, visit_all};
use crate::engine::{Change, Event, Firing};
use crate::game::Game;
use crate::source::{Location, Source};
use crate::value::{Fact, Value};

/// Filters the events of a game's own rules for the player in one seat.
///
/// A hidden fact can reach a binding in many ways: `?rank in Rank, card(second, ?rank)` binds `?rank` before it
/// reads the card, and gives the card away all the same. So a rule whose conditions can read any hidden kind is
/// *private*. Its match is never shown, and its firing is shown only if it has an effect that the player sees.
pub(crate) struct Censor {
    game: Game,
    pub seat: usize,
    /// The names of the private rules and moves.
    private: FxHashSet<String>,
    /// The same, and those whose actions can read a hidden kind.
    prying: FxHashSet<String>,
    /// Whether a private rule may be on the game's agenda.
    pub hides_agenda: bool,
    /// A move's place in the rules would name it, so these stand in.
    secret_place: Location,
    chance_place: Location,
}

impl Censor {
    pub fn new(game: &Game, seat: usize) -> Self {
        let program = game.program();
        let model = &program.model;
        let summaries = Summaries::new(model);
        let mut private = FxHashSet::default();
        let mut prying = FxHashSet::default();
        for rule in &model.rules {
            let unless = rule.as_move().map_or(&[][..], |declared| &declared.unless);
            let is_private = is_hidden(model, &summaries.of_conditions(&rule.conditions));
            let later_reads = summaries.of(|visitor| {
                visit_all(unless, Polarity::Positive, visitor);
                for action in &rule.actions {
                    action.visit(visitor);
                }
            });
            if is_private {
                private.insert(rule.name.clone());
            }
            if is_private || is_hidden(model, &later_reads) {
                prying.insert(rule.name.clone());
            }
        }
        let hides_agenda =
            game.0.settling_rules.iter().any(|&rule| private.contains(&program.definition(rule).name));
        let nowhere = || Location::new(&Source::new("", ""), 0..0);
        Self {
            game: game.clone(),
            seat,
            private,
            prying,
            hides_agenda,
            secret_place: nowhere(),
            chance_place: nowhere(),
        }
    }

    pub fn player(&self) -> &str {
        self.game.players()[self.seat]
    }

    /// Whether the conditions of a game's rule or move can read a hidden fact.
    pub fn is_private(&self, rule: &str) -> bool {
        self.private.contains(rule)
    }

    /// Whether any part of a game's rule or move can read a hidden fact.
    pub fn is_prying(&self, rule: &str) -> bool {
        self.prying.contains(rule)
    }

    /// What the player sees of an event. `None` if it goes unnoticed.
    pub fn event(&self, event: &Event) -> Option<Event> {
        match event {
            Event::Init(firing) => Some(Event::Init(self.firing(firing))),
            Event::Fired(firing) => {
                let seen = self.firing(firing);
                if self.is_private(&firing.rule) && !has_effect(&seen) {
                    return None;
                }
                Some(Event::Fired(seen))
            }
            Event::Moved(chosen, firing) => self.moved(chosen, firing),
            Event::Withdrawn(fact) if self.shows(fact) => Some(event.clone()),
            Event::Withdrawn(_) => None,
            Event::Changed(changes, location) => {
                let seen = self.changes(changes);
                if seen.is_empty() { None } else { Some(Event::Changed(seen, location.clone())) }
            }
        }
    }

    fn moved(&self, chosen: &Fact, firing: &Firing) -> Option<Event> {
        let seen = self.firing(firing);
        let (name, place) = match firing.mover {
            None if !has_effect(&seen) => return None,
            None => (CHANCE_MOVE, &self.chance_place),
            Some(mover) if mover != self.seat && self.is_secret(chosen) => (SECRET_MOVE, &self.secret_place),
            Some(_) => return Some(Event::Moved(chosen.clone(), seen)),
        };
        let unnamed = Firing {
            rule: name.to_owned(),
            doc: String::new(),
            location: place.clone(),
            bindings: Vec::new(),
            matched: Vec::new(),
            ..seen
        };
        Some(Event::Moved(Fact::new(name, Vec::<Value>::new()), unnamed))
    }

    fn firing(&self, firing: &Firing) -> Firing {
        let mut seen = Firing { changes: self.changes(&firing.changes), ..firing.clone() };
        if self.is_private(&firing.rule) {
            seen.bindings.clear();
            seen.matched.clear();
        }
        if self.hides_agenda {
            seen.conflict_set = None;
        }
        seen
    }

    fn changes(&self, changes: &[Change]) -> Vec<Change> {
        let mut seen = Vec::new();
        for change in changes {
            match change {
                Change::Added(fact) | Change::Removed(fact) if self.shows(fact) => seen.push(change.clone()),
                Change::Added(_) | Change::Removed(_) => {}
                // A fact that changes hands comes into view, or leaves it.
                Change::Modified(before, after) => match (self.shows(before), self.shows(after)) {
                    (true, true) => seen.push(change.clone()),
                    (true, false) => seen.push(Change::Removed(before.clone())),
                    (false, true) => seen.push(Change::Added(after.clone())),
                    (false, false) => {}
                },
            }
        }
        seen
    }

    fn shows(&self, fact: &Fact) -> bool {
        let model = &self.game.program().model;
        let Some(kind) = model.kind_named(fact.kind(), Owner::Base) else { return true };
        match model.kind(kind).seen_by {
            SeenBy::Everybody => true,
            SeenBy::Field(column) => fact.fields()[column] == Value::symbol(self.player()),
            SeenBy::Nobody => false,
        }
    }

    fn is_secret(&self, chosen: &Fact) -> bool {
        let program = self.game.program();
        program.game().secret_moves.iter().any(|&kind| program.model.kind(kind).name == chosen.kind())
    }

    /// Whether the answer to a question could depend on a fact that the player does not see.
    pub fn is_beyond_sight(&self, question: &Question) -> bool {
        let model = &question.model;
        let summaries = Summaries::new(model);
        let mut is_beyond = false;
        visit_all(&question.conditions, Polarity::Positive, &mut |part, _| {
            is_beyond |= match part {
                Visit::Pattern(pattern) => match model.kind(pattern.kind).seen_by {
                    SeenBy::Everybody => false,
                    SeenBy::Field(column) => !self.names_the_player(&pattern.fields[column], question),
                    SeenBy::Nobody => true,
                },
                Visit::Expr(Expr { node: Node::Call(function, _), .. }) => {
                    is_hidden(model, summaries.function(*function))
                }
                Visit::Expr(expr) => matches!(expr.node, Node::Position | Node::After { .. }),
            }
        });
        is_beyond
    }

    /// Whether a field of a pattern is the player's name, or a variable that `me` binds.
    fn names_the_player(&self, field: &Shape, question: &Question) -> bool {
        let Shape::Equal(value) = field else { return false };
        let value = unconverted(value);
        let model = &question.model;
        if let Node::Variable(slot) = value.node
            && let Some(policy) = &model.policy
        {
            return question.conditions.iter().any(|condition| {
                condition.pattern().is_some_and(|pattern| pattern.kind == policy.me)
                    && condition.bound().contains(&slot)
            });
        }
        value.constant() == model.game.as_ref().map(|game| game.players[self.seat])
    }
}

fn is_hidden(model: &Model, reads: &Reads) -> bool {
    reads.whole_position
        || reads.kind_list().iter().any(|&kind| model.kind(kind).seen_by != SeenBy::Everybody)
}

fn has_effect(firing: &Firing) -> bool {
    !(firing.changes.is_empty() && firing.printed.is_empty())
}
