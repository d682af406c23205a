//! Writes the winner as an ordinary policy, which plays as the tree did.

use super::circuit::{Circuit, ConstantFolder, Node};
use super::population::Evolution;
use super::settings::Mode;
use crate::arena::RunningMean;
use crate::learn::listing::doc_comment;
use crate::source::Result;
use crate::value::Value;

/// A branch gets a `let` of its own if it is longer than this when written out, or is used twice.
const MAX_INLINE_LENGTH: usize = 70;

/// The body of the evolved function, as it is being written.
#[derive(Default)]
struct Body<'a> {
    /// For each node so far, the expression or the variable that gives its value.
    texts: Vec<String>,
    lets: Vec<String>,
    /// The names of the primitives that it calls.
    primitives: Vec<&'a str>,
    reads_move: bool,
}

impl Body<'_> {
    /// Adds a `let`, and gives its variable.
    fn bind(&mut self, name: &str, value: &str) -> String {
        self.lets.push(format!("  let ?{name} = {value}\n"));
        format!("?{name}")
    }
}

impl Evolution<'_> {
    /// The winner's policy, and its score on so many unseen games. `target` is what follows `policy for`, and
    /// `heading` makes the policy's `///` comment from the score.
    pub fn winning_policy(
        &self,
        games: u64,
        target: &str,
        heading: impl FnOnce(&RunningMean) -> String,
    ) -> Result<(String, RunningMean)> {
        let winner = self.winner()?;
        let mut evaluator = self.evaluator()?;
        let score = self.test(winner, games)?;
        let circuit = Circuit::new(winner, &mut evaluator);
        let body = self.body(&circuit, &evaluator);
        let heading = doc_comment(&heading(&score));
        let rule = self.playing_rule();
        let function = self.evolved_function(&circuit, &body);
        let primitives = self.spec.listing_of(body.primitives);
        Ok((format!("{heading}policy for {target}\nties first\n\n{rule}\n{primitives}{function}"), score))
    }

    /// The rule that picks a move by the evolved function.
    fn playing_rule(&self) -> String {
        let name = &self.model.name;
        match self.settings.mode {
            Mode::Score => format!(
                "/// The first of the highest scores is played.\n\
                 rule play {{\n  when legal(?move)\n  then score ?move += {name}(?move)\n}}\n"
            ),
            Mode::Column => {
                let heap = &self.spec.program().model.heap;
                let columns = self.spec.fresh_name("COLUMNS");
                let moves =
                    Value::List(self.model.columns.iter().map(|&column| heap.export(column)).collect());
                format!(
                    "const {columns}: [fact] = {moves}\n\n\
                     /// The value names a column. If that cannot be played, the next is.\n\
                     rule play {{\n  when\n    not over()\n    ?step in 0..len({columns})\n    \
                     let ?move = {columns}[({name}() + ?step) % len({columns})]\n    legal(?move)\n  then choose ?move\n}}\n"
                )
            }
        }
    }

    fn evolved_function(&self, circuit: &Circuit, body: &Body) -> String {
        let parameter = match self.settings.mode {
            Mode::Score if body.reads_move => "?move: fact",
            Mode::Score => "?_move: fact",
            Mode::Column => "",
        };
        let name = &self.model.name;
        let lets = body.lets.concat();
        let value = &body.texts[circuit.root.index()];
        format!(
            "/// The tree that was evolved, simplified.\nfn {name}({parameter}) -> int {{\n{lets}  {value}\n}}\n"
        )
    }

    fn body(&self, circuit: &Circuit, folder: &impl ConstantFolder) -> Body<'_> {
        let functions = &self.spec.program().model.functions;
        let uses = use_counts(circuit, folder);
        let mut body = Body::default();
        for (index, &node) in circuit.nodes.iter().enumerate() {
            let text = match node {
                Node::Constant(constant) => constant.to_string(),
                Node::Terminal(terminal) => self.terminal(terminal, index, &mut body),
                Node::Apply(function, a, b) => {
                    let name = &functions[self.model.functions[usize::from(function)].index()].name;
                    body.primitives.push(name);
                    let a = &body.texts[a.index()];
                    let b = &body.texts[b.index()];
                    let call = if folder.is_unary(function) {
                        format!("{name}({a})")
                    } else {
                        format!("{name}({a}, {b})")
                    };
                    if index != circuit.root.index() && (uses[index] > 1 || call.len() > MAX_INLINE_LENGTH) {
                        let number = body.lets.len() + 1;
                        body.bind(&number.to_string(), &call)
                    } else {
                        call
                    }
                }
            };
            body.texts.push(text);
        }
        body
    }

    /// Binds a terminal's value to a variable of the same name, and gives that. `node` is the terminal's index in the circuit.
    fn terminal<'s>(&'s self, terminal: u8, node: usize, body: &mut Body<'s>) -> String {
        let declared =
            &self.spec.program().model.functions[self.model.terminals[usize::from(terminal)].index()];
        let name = declared.name.as_str();
        let takes_move = !declared.parameters.is_empty();
        if takes_move && self.settings.mode == Mode::Column {
            return "0".to_owned();
        }
        body.primitives.push(name);
        body.reads_move |= takes_move;
        let call = if takes_move { format!("{name}(?move)") } else { format!("{name}()") };
        // `?move` is taken by the function's parameter.
        if name == "move" { body.bind(&format!("_{node}"), &call) } else { body.bind(name, &call) }
    }
}

/// For each node, how many operands are that node.
fn use_counts(circuit: &Circuit, folder: &impl ConstantFolder) -> Vec<usize> {
    let mut uses = vec![0; circuit.nodes.len()];
    for &node in &circuit.nodes {
        if let Node::Apply(function, a, b) = node {
            uses[a.index()] += 1;
            if !folder.is_unary(function) {
                uses[b.index()] += 1;
            }
        }
    }
    uses
}
