//! Writes the policy that plays by a trained network.

use super::training::Training;
use crate::eval::FunctionId;
use crate::learn::listing::doc_comment;
use crate::syntax::ast::Item;
use crate::value::Value;

/// A list of features that is wider than this has a line for each.
const MAX_LIST_WIDTH: usize = 90;

impl Training<'_> {
    /// The policy's text. `target` is what follows `policy for`, `heading` is its `///` comment, and `weights` is the
    /// name of the file beside it.
    pub fn listing(&self, target: &str, heading: &str, weights: &str) -> String {
        let evaluate = self.spec.fresh_name("worth");
        let used = self.feature_names().into_iter().chain(self.output_name());
        let sections = [
            format!("{}policy for {target}", doc_comment(heading)),
            self.search(&evaluate),
            self.evaluation(&evaluate),
            self.network(weights),
            self.spec.listing_of(used).trim_end().to_owned(),
        ];
        sections.join("\n\n") + "\n"
    }

    /// The `search` declaration, after its parameters.
    fn search(&self, evaluate: &str) -> String {
        let depth = self.spec.fresh_name("DEPTH");
        let mut text =
            format!("/// How many moves it looks ahead.\nparam {depth}: int = {}\n\n", self.model.depth);
        let mut options = format!("depth: {depth}");
        if self.model.samples != 1 {
            let samples = self.spec.fresh_name("SAMPLES");
            text += "/// How many guesses at a move's draws it averages over.\n";
            text += &format!("param {samples}: int = {}\n\n", self.model.samples);
            options += &format!(", samples: {samples}");
        }
        let mut method = "expectimax";
        if let Some(amount) = self.model.within {
            let within = self.spec.fresh_name("WITHIN");
            text += "/// How far behind the best a move may be, and still be searched deeper.\n";
            text += &format!("param {within}: float = {}\n\n", Value::Float(amount));
            options += &format!(", within: {within}");
            method = "selective";
        }
        format!("{text}search {method}({options}, evaluate: {evaluate})")
    }

    /// The function that the search evaluates positions by.
    fn evaluation(&self, name: &str) -> String {
        let network = self.function_name(self.model.function);
        match self.spec.scoring_measure() {
            Some(measure) => format!(
                "/// What has been reached, and what the network expects is still to come.\n\
                 fn {name}(?_me: symbol) -> float {{ {measure}() + {network}() }}"
            ),
            None if self.spec.has_payoff() => format!(
                "/// The payoff that the network expects for me, after a move of mine.\n\
                 fn {name}(?_me: symbol) -> float {{ {network}() }}"
            ),
            None => format!(
                "/// The network speaks for the player to move.\n\
                 fn {name}(?me: symbol) -> float {{ if turn(?me) {{ {network}() }} else {{ -{network}() }} }}"
            ),
        }
    }

    /// The `network` declaration, with the comment and the hook that it has in the spec.
    fn network(&self, weights: &str) -> String {
        let mut text = String::new();
        for declaration in &self.spec.declarations {
            if let Item::Network(network) = &declaration.item {
                text += &doc_comment(&declaration.doc);
                if let Some(hook) = &network.native {
                    text += &format!("native {}\n", Value::from(hook.text.as_str()));
                }
            }
        }
        text += &format!("network {}(\n", self.function_name(self.model.function));
        let mut features = self.feature_names().join(", ");
        if features.len() > MAX_LIST_WIDTH {
            features = format!("\n    {},\n  ", self.feature_names().join(",\n    "));
        }
        text += &format!("  features: [{features}],\n");
        if let Some(output) = self.output_name() {
            text += &format!("  output: {output},\n");
        }
        text += &format!("  hidden: {},\n", self.model.hidden);
        text += &format!("  weights: {},\n)", Value::from(weights));
        text
    }

    fn feature_names(&self) -> Vec<&str> {
        self.model.features.iter().map(|feature| feature.name.as_str()).collect()
    }

    fn output_name(&self) -> Option<&str> {
        self.model.output.as_ref().map(|&(function, _)| self.function_name(function))
    }

    fn function_name(&self, function: FunctionId) -> &str {
        &self.spec.program().model.functions[function.index()].name
    }
}
