//! Reads the `.grammar` files. Each production is a line, and goes on in any indented lines below it:
//!
//! ```text
//! int 3* @floats @!policy round(`float`)
//! ```
//!
//! First comes the nonterminal, with a `+` if the variables that it binds stay in scope after it. The weight
//! has a star for each unit of fuel that the production burns. The guard `@name` needs a flag of that name or
//! a variable of that type, and `@!name` its absence. The rest is text, with holes in backticks.

use std::collections::BTreeMap;
use std::rc::Rc;

const FILES: [&str; 5] = [
    include_str!("values.grammar"),
    include_str!("rules.grammar"),
    include_str!("game.grammar"),
    include_str!("policy.grammar"),
    include_str!("actions.grammar"),
];

/// One way to write a nonterminal.
pub struct Production {
    pub binds: bool,
    pub weight: u32,
    pub fuel: usize,
    pub guards: Vec<String>,
    pub text: String,
}

/// The productions of each nonterminal.
pub struct Grammar(pub BTreeMap<String, Vec<Rc<Production>>>);

impl Grammar {
    pub fn read() -> Self {
        let mut grammar = Self(BTreeMap::new());
        // A NUL stands for the break before an indented line, so that each production is one line.
        let source = FILES.concat().replace("\n  ", "\0");
        for line in source.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            grammar.add(&line.replace('\0', "\n"));
        }
        grammar
    }

    /// Adds a production, written as in the files.
    pub fn add(&mut self, production: &str) {
        let (name, rest) = first_word(production);
        let (head, mut text) = first_word(rest);
        let mut guards = Vec::new();
        while let Some(rest) = text.strip_prefix('@') {
            let (guard, rest) = first_word(rest);
            guards.push(guard.to_string());
            text = rest;
        }
        let weight = head.trim_end_matches('*').parse().expect("a production has a weight");
        let fuel = head.matches('*').count();
        let production =
            Production { binds: name.ends_with('+'), weight, fuel, guards, text: text.to_string() };
        self.0.entry(name.replace('+', "")).or_default().push(Rc::new(production));
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\n']).unwrap_or((text, ""))
}
