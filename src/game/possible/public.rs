//! The library's two calls.

use indexmap::IndexSet;

use super::analysis::Analysis;
use super::value_set::{ValueSet, combinations, count_combinations};
use crate::compile::SeenBy;
use crate::compile::ir::{MoveDef, RuleDef};
use crate::game::Game;
use crate::source::{Diagnostic, Error, ErrorKind, Result, grouped, on_a_deep_stack};
use crate::value::{Fact, Heap, KindId, Type, Value, Word};

const MAX_MOVES: usize = 1_000_000;

/// What the facts of one kind can hold. [`Game::possible_facts`] has an example.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PossibleFacts {
    /// The name of the kind.
    pub kind: String,
    /// For each field, the values that it can have, in order. `None` if no short list of them was found.
    pub values: Vec<Option<Vec<Value>>>,
    /// The indexes of the fields that no two facts share all of: those of its `key`, or else every one.
    pub key: Vec<usize>,
}

impl Game {
    /// Every move that a player could have in a game from the start position, in the order of values, so that moves
    /// can be numbered. It is worked out from the rules' text, and may hold moves that are never legal.
    ///
    /// It is an error if no bound is found for a field of some move, or if there are over a million moves.
    ///
    /// ```
    /// let moves = gatta::Loader::new().game("pebbles")?.possible_moves()?;
    /// assert_eq!(moves, [1, 2, 3].map(|count| gatta::Fact::new("take", [count])));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn possible_moves(&self) -> Result<Vec<Fact>> {
        on_a_deep_stack(|| {
            let model = &self.program().model;
            let mut analysis = Analysis::new(model);
            let mut found: IndexSet<(KindId, Vec<Word>)> = IndexSet::new();
            for rule in &model.rules {
                let Some(declared) = rule.as_move().filter(|declared| !declared.is_chance) else { continue };
                let choices = self.choices(&mut analysis, rule, declared)?;
                if count_combinations(&choices) > MAX_MOVES - found.len() {
                    return Err(self
                        .unlisted(rule, &format!("there may be over {} moves", grouped(MAX_MOVES as u64))));
                }
                found.extend(combinations(&choices).into_iter().map(|fields| (declared.kind, fields)));
            }
            let heap = &analysis.heap;
            let name = |kind: KindId| &model.kind(kind).name;
            found.sort_by(|a, b| name(a.0).cmp(name(b.0)).then_with(|| heap.compare_all(&a.1, &b.1)));
            Ok(found
                .iter()
                .map(|(kind, fields)| heap.export_fact(model.kind(*kind).symbol, fields))
                .collect())
        })
    }

    /// For each kind of fact that some player can see, what its fields can hold in a game from the start position.
    /// Like [`possible_moves`](Self::possible_moves), it may list values that never occur.
    ///
    /// ```
    /// let kinds = gatta::Loader::new().game("tictactoe")?.possible_facts()?;
    /// assert_eq!((kinds[0].kind.as_str(), &kinds[0].key[..]), ("cell", &[0, 1][..]));
    /// assert_eq!(kinds[0].values[0], Some(vec![1.into(), 2.into(), 3.into()]));
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn possible_facts(&self) -> Result<Vec<PossibleFacts>> {
        let model = &self.program().model;
        let mut analysis = on_a_deep_stack(|| Ok(Analysis::new(model)))?;
        let mut all = Vec::new();
        for id in model.kinds_where(|kind| kind.is_positional() && kind.seen_by != SeenBy::Nobody) {
            let kind = model.kind(id);
            let heap = &mut analysis.heap;
            let mut values = Vec::new();
            for (set, field) in analysis.fields[id.index()].iter().zip(&kind.fields) {
                let words = stored(set, &field.ty, heap);
                values.push(words.map(|words| words.into_iter().map(|word| heap.export(word)).collect()));
            }
            all.push(PossibleFacts { kind: kind.name.clone(), values, key: kind.unique_columns() });
        }
        all.sort_by(|a, b| a.kind.cmp(&b.kind));
        Ok(all)
    }

    /// For each field of a move, the values that this rule can give it.
    fn choices(&self, analysis: &mut Analysis, rule: &RuleDef, declared: &MoveDef) -> Result<Vec<Vec<Word>>> {
        let Some(sets) = analysis.values_in(rule, &declared.fields) else { return Ok(vec![Vec::new()]) };
        let mut choices = Vec::new();
        for (set, field) in sets.into_iter().zip(&self.program().model.kind(declared.kind).fields) {
            let set = set.intersection(&ValueSet::of_type(&field.ty));
            let Some(words) = stored(&set, &field.ty, &mut analysis.heap) else {
                let name = field.name.trim_start_matches('?');
                return Err(self.unlisted(rule, &format!("no short list was found of what `?{name}` can be")));
            };
            choices.push(words);
        }
        Ok(choices)
    }

    fn unlisted(&self, rule: &RuleDef, reason: &str) -> Error {
        Diagnostic::error(format!("the moves of `{}` cannot be listed: {reason}", self.name()))
            .at(self.program().model.sources.locate(rule.span))
            .with_help(
                "give each field of the move a small range or an enum as its type, as in `?row: 1..=8`",
            )
            .into_error(ErrorKind::Usage)
    }
}

/// The values in order, as a field of this type stores them. `None` if they are not listed.
fn stored(set: &ValueSet, ty: &Type, heap: &mut Heap) -> Option<Vec<Word>> {
    let ValueSet::Listed(listed) = set else { return None };
    let mut words: Vec<Word> = listed.iter().filter_map(|&word| ty.store(word, heap)).collect();
    words.sort_by(|&a, &b| heap.compare_all(&[a], &[b]));
    words.dedup();
    Some(words)
}
