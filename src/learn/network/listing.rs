//! Writes the policy that plays by a trained network.

use super::Training;
use crate::learn::listing::commented;
use crate::syntax::ast::Item;
use crate::value::Value;

impl Training<'_> {
    /// `target` is what follows `policy for`, `heading` its `///` comment, and `weights` the file beside it.
    pub fn listing(&self, target: &str, heading: &str, weights: &str) -> String {
        let spec = self.spec;
        let model = self.model;
        let functions = &self.spec.program().model.functions;
        let name = &functions[model.function.index()].name;
        let worth = spec.fresh_name("worth");
        let depth = spec.fresh_name("DEPTH");
        let features: Vec<&str> = model.features.iter().map(|feature| feature.name.as_str()).collect();
        let output = model.output.as_ref().map(|&(function, _)| functions[function.index()].name.as_str());
        let evaluation = match (spec.policy.game.players().len(), spec.policy.game.0.measure_names().first())
        {
            (1, Some(measure)) => format!(
                "/// What has been reached, and what the network expects is still to come.\nfn {worth}(?_me: symbol) -> float {{ {measure}() + {name}() }}"
            ),
            _ => format!(
                "/// The network speaks for the player to move.\nfn {worth}(?me: symbol) -> float {{ if turn(?me) {{ {name}() }} else {{ -{name}() }} }}"
            ),
        };
        let declared = spec.declarations.iter().find_map(|declaration| match &declaration.item {
            Item::Network(learner) => Some((&declaration.doc, &learner.native)),
            _ => None,
        });
        let (doc, native) =
            declared.map_or((String::new(), None), |(doc, native)| (commented(doc), native.as_ref()));
        let (samples_param, samples_option) = match (model.samples, spec.fresh_name("SAMPLES")) {
            (1, _) => Default::default(),
            (count, samples) => (
                format!(
                    "/// How many guesses at a move's draws it averages over.\nparam {samples}: int = {count}\n\n"
                ),
                format!("samples: {samples}, "),
            ),
        };
        let options = [
            Some(format!("features: [{}]", features.join(", "))),
            output.map(|output| format!("output: {output}")),
            Some(format!("hidden: {}", model.hidden)),
            Some(format!("weights: {}", Value::from(weights))),
        ];
        format!(
            "{}policy for {target}\n\n/// How many moves it looks ahead.\nparam {depth}: int = {}\n\n\
             {samples_param}search expectimax(depth: {depth}, {samples_option}evaluate: {worth})\n\n{evaluation}\n\n{doc}{}network {name}(\n  {},\n)\n\n{}\n",
            commented(heading),
            model.depth,
            native.map_or(String::new(), |hook| format!("native {}\n", Value::from(hook.text.as_str()))),
            options.into_iter().flatten().collect::<Vec<_>>().join(",\n  "),
            spec.listing_of(features.iter().copied().chain(output)).trim_end(),
        )
    }
}
