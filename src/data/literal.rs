//! Writes a fact or a move as text that reads back as the same value.

use crate::compile::Compiled;
use crate::value::{Fact, Value};

impl Compiled {
    /// The fact as it displays, except that a symbol which would be misread is written `symbol("NAME")`.
    pub fn literal(&self, fact: &Fact) -> String {
        format!("{}({})", fact.kind(), self.literals_of_values(fact.fields()))
    }

    pub fn literals(&self, facts: &[Fact]) -> Vec<String> {
        facts.iter().map(|fact| self.literal(fact)).collect()
    }

    pub fn literals_of_values(&self, values: &[Value]) -> String {
        let mut written = Vec::new();
        for value in values {
            written.push(match value {
                Value::Symbol(name) if self.is_misread(name) => format!("symbol(\"{name}\")"),
                Value::List(items) => format!("[{}]", self.literals_of_values(items)),
                Value::Fact(fact) => self.literal(fact),
                plain => plain.to_string(),
            });
        }
        written.join(", ")
    }

    /// Whether the bare name would be read as a constant, or refused as a misspelt constant.
    fn is_misread(&self, name: &str) -> bool {
        let capitals = name.chars().filter(|c| c.is_uppercase()).count();
        let looks_constant = capitals >= 2 && !name.contains(char::is_lowercase);
        let symbol = self.model.heap.find_symbol(name);
        let is_declared = symbol.is_some_and(|symbol| self.model.is_declared_symbol(symbol, self.owner));
        name == "PI" || looks_constant && !is_declared || self.model.constant(name, self.owner).is_some()
    }
}
