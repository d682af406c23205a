//! Draws text from the grammar, by filling the holes of productions.
//!
//! | Hole | Gives |
//! | --- | --- |
//! | `int` | a production of that nonterminal, or nothing if none fits |
//! | `1..=3`, `1..=3 action` | a number; that many productions, one a line |
//! | `a\|b` | one of the texts |
//! | `?a`, `?a:int` | a variable, new to this production if its name is one letter; and puts it in scope |
//! | `$int` | a variable of that type that is in scope |
//! | `X=hole`, `X` | nothing, but keeps the text for this production and those under it; that text |
//! | `+flag`, `-name`, `-` | nothing: sets a flag in this scope; hides a flag or type; restores the scope |
//! | `!flag`, `!flag 20` | nothing: sets a flag for good; does so in 20% of programs |
//! | `#` | a new number, for a name |

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::grammar::Grammar;

/// How deeply the productions of one declaration can nest.
pub const FUEL: usize = 3;

/// The texts that a production has kept, by name.
type Kept = BTreeMap<String, String>;

pub struct Generator {
    pub random: Pcg64Mcg,
    pub grammar: Grammar,
    /// Each variable as its type and name. A flag is a type with no name.
    pub scope: Vec<(String, String)>,
    flags: Vec<String>,
    names: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let random = Pcg64Mcg::seed_from_u64(seed);
        Self { random, grammar: Grammar::read(), scope: Vec::new(), flags: Vec::new(), names: 0 }
    }

    pub fn file(&mut self, name: &str) -> String {
        let text = self.nonterminal(name, FUEL, &Kept::new());
        text.lines().filter(|line| !line.trim().is_empty()).flat_map(|line| [line, "\n"]).collect()
    }

    /// Whether a guard holds.
    pub fn has(&self, guard: &str) -> bool {
        if let Some(name) = guard.strip_prefix('!') {
            return !self.has(name);
        }
        self.flags.iter().any(|flag| flag == guard) || self.scope.iter().any(|(ty, _)| ty == guard)
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.random.random_ratio(chance, 100)
    }

    pub fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Fills the holes of a text. What it binds stays in scope.
    pub fn fill(&mut self, text: &str, fuel: usize, mut kept: Kept) -> String {
        let outer = self.scope.clone();
        let mut out = String::new();
        // Every second piece lies between backticks, and is a hole.
        for (index, piece) in text.split('`').enumerate() {
            if index % 2 == 0 {
                out += piece;
            } else if piece == "-" {
                self.scope.clone_from(&outer);
            } else {
                let line = out.rsplit('\n').next().unwrap_or_default();
                let indent = format!("\n{}", &line[..line.len() - line.trim_start().len()]);
                out += &self.hole(piece, fuel, &mut kept).replace('\n', &indent);
            }
        }
        out
    }

    fn nonterminal(&mut self, name: &str, fuel: usize, kept: &Kept) -> String {
        let mut eligible = self.grammar.0.get(name).unwrap_or_else(|| panic!("there is no `{name}`")).clone();
        eligible.retain(|production| {
            production.fuel <= fuel && production.guards.iter().all(|guard| self.has(guard))
        });
        let Ok(chosen) = eligible.choose_weighted(&mut self.random, |production| production.weight) else {
            return String::new();
        };
        let outer = self.scope.clone();
        let mut inherited = kept.clone();
        inherited.retain(|name, _| !name.starts_with('?'));
        let text = self.fill(&chosen.text, fuel - chosen.fuel, inherited);
        if !chosen.binds {
            self.scope = outer;
        }
        text
    }

    fn hole(&mut self, hole: &str, fuel: usize, kept: &mut Kept) -> String {
        let (sign, rest) = hole.split_at(1);
        if hole.starts_with(char::is_uppercase) && rest.starts_with('=') {
            let text = self.hole(&rest[1..], fuel, kept);
            kept.insert(sign.to_string(), text);
            return String::new();
        }
        if hole.contains('|') {
            let texts: Vec<&str> = hole.split('|').collect();
            return texts[self.random.random_range(0..texts.len())].to_string();
        }
        match sign {
            "+" => self.scope.push((rest.to_string(), String::new())),
            "-" => self.scope.retain(|(ty, _)| ty != rest),
            "!" => {
                let (flag, chance) = rest.split_once(' ').unwrap_or((rest, "100"));
                if self.percent(number(chance)) {
                    self.flags.push(flag.to_string());
                }
            }
            "#" => return self.fresh(""),
            "?" => return self.variable(hole, kept),
            "$" => {
                let fitting: Vec<_> = self.scope.iter().filter(|(ty, _)| ty == rest).collect();
                let chosen = fitting.choose(&mut self.random);
                return chosen.unwrap_or_else(|| panic!("no `{rest}` is in scope")).1.clone();
            }
            _ if rest.is_empty() => return kept[sign].clone(),
            _ => return self.named(hole, fuel, kept),
        }
        String::new()
    }

    fn named(&mut self, hole: &str, fuel: usize, kept: &mut Kept) -> String {
        if let Some((low, rest)) = hole.split_once("..=") {
            let (high, name) = rest.split_once(' ').unwrap_or((rest, ""));
            let count = self.random.random_range(number(low)..=number(high));
            if name.is_empty() {
                return count.to_string();
            }
            return (0..count).map(|_| self.hole(name, fuel, kept)).collect::<Vec<_>>().join("\n");
        }
        match hole {
            "new_kind" => self.kind(),
            "new_function" => self.function(),
            "new_query" => self.query(),
            _ => self.nonterminal(hole, fuel, kept),
        }
    }

    fn variable(&mut self, hole: &str, kept: &mut Kept) -> String {
        let (written, ty) = hole.split_once(':').unwrap_or((hole, ""));
        let name = match written.len() {
            2 => kept.entry(written.to_string()).or_insert_with(|| self.fresh(written)).clone(),
            _ => written.to_string(),
        };
        if !ty.is_empty() {
            self.scope.push((ty.to_string(), name.clone()));
        }
        name
    }
}

fn number(text: &str) -> u32 {
    text.parse().unwrap_or_else(|_| panic!("`{text}` is not a number"))
}
