//! Writes the winner as an ordinary policy, which plays as the tree did.

use super::Mode;
use super::circuit::{Circuit, Folder, Node};
use super::population::Evolution;
use crate::arena::Spread;
use crate::learn::listing::commented;
use crate::source::Result;

/// A branch that is longer than this when written out, or is used twice, gets a name.
const WIDEST: usize = 70;

impl Evolution<'_> {
    /// The winner's policy, and its score on unseen games. `target` is what follows `policy for`, and `heading` makes its `///` comment.
    pub fn conclude(
        &self,
        games: u64,
        target: &str,
        heading: impl FnOnce(&Spread) -> String,
    ) -> Result<(String, Spread)> {
        let winner = self.winner()?;
        let mut trials = self.trials()?;
        let score = self.test(winner, games)?;
        let circuit = Circuit::new(winner, &mut trials);
        let (function, names) = self.function(&circuit, &trials);
        let rule = match (self.settings.mode, &self.model.name) {
            (Mode::Score, name) => {
                format!(
                    "/// The first of the highest scores is played.\nrule play {{\n  when legal(?move)\n  then score ?move += {name}(?move)\n}}\n"
                )
            }
            (Mode::Column, name) => {
                let heap = &self.spec.program().model.heap;
                let columns = self.spec.fresh_name("COLUMNS");
                let list = self.model.columns.iter().map(|&column| heap.export(column));
                format!(
                    "const {columns}: [fact] = {}\n\n/// The value names a column. If that cannot be played, the next is.\n\
                     rule play {{\n  when\n    not over()\n    ?step in 0..len({columns})\n    \
                     let ?move = {columns}[({name}() + ?step) % len({columns})]\n    legal(?move)\n  then choose ?move\n}}\n",
                    crate::Value::List(list.collect())
                )
            }
        };
        let heading = commented(&heading(&score));
        let primitives = self.spec.listing_of(names);
        Ok((format!("{heading}policy for {target}\nties first\n\n{rule}\n{primitives}{function}"), score))
    }

    /// The evolved function, and the names of the primitives that it calls.
    fn function(&self, circuit: &Circuit, folder: &impl Folder) -> (String, Vec<&str>) {
        let functions = &self.spec.program().model.functions;
        let is_scoring = self.settings.mode == Mode::Score;
        let mut uses = vec![0; circuit.nodes.len()];
        for node in &circuit.nodes {
            if let Node::Apply(function, a, b) = *node {
                uses[a as usize] += 1;
                uses[b as usize] += usize::from(!folder.is_unary(function));
            }
        }
        let mut texts = Vec::<String>::new();
        let mut lets = String::new();
        let mut names = Vec::new();
        let mut reads_move = false;
        for (place, node) in circuit.nodes.iter().enumerate() {
            let (text, name) = match *node {
                Node::Constant(constant) => (constant.to_string(), None),
                Node::Terminal(terminal) => {
                    match &functions[self.model.terminals[usize::from(terminal)].index()] {
                        declared if !declared.parameters.is_empty() && !is_scoring => ("0".to_owned(), None),
                        declared => {
                            names.push(declared.name.as_str());
                            reads_move |= !declared.parameters.is_empty();
                            let call = format!(
                                "{}({})",
                                declared.name,
                                if declared.parameters.is_empty() { "" } else { "?move" }
                            );
                            (
                                call,
                                Some(if declared.name == "move" {
                                    format!("_{place}")
                                } else {
                                    declared.name.clone()
                                }),
                            )
                        }
                    }
                }
                Node::Apply(function, a, b) => {
                    let name = &functions[self.model.functions[usize::from(function)].index()].name;
                    let [a, b] = [a, b].map(|operand| &texts[operand as usize]);
                    names.push(name);
                    let call = if folder.is_unary(function) {
                        format!("{name}({a})")
                    } else {
                        format!("{name}({a}, {b})")
                    };
                    let is_named = place as u32 != circuit.root && (uses[place] > 1 || call.len() > WIDEST);
                    (call, is_named.then(|| (1 + lets.lines().count()).to_string()))
                }
            };
            texts.push(name.map_or(text.clone(), |name| {
                lets += &format!("  let ?{name} = {text}\n");
                format!("?{name}")
            }));
        }
        let parameter = if is_scoring { if reads_move { "?move: fact" } else { "?_move: fact" } } else { "" };
        let name = &self.model.name;
        let value = &texts[circuit.root as usize];
        (
            format!(
                "/// The tree that was evolved, simplified.\nfn {name}({parameter}) -> int {{\n{lets}  {value}\n}}\n"
            ),
            names,
        )
    }
}
