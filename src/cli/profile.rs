//! `--profile`: what each rule cost, and each function of a search.

use std::cmp::Reverse;

use clap::Args;
use serde_json::{Value as Json, json};

use super::arguments::Shared;
use super::output::{grouped, note, table, warn};
use crate::compile::ir::{Role, RuleDef};
use crate::compile::{Compiled, Cost, Owner, Width};
use crate::source::{Location, Result};
use crate::{Game, Loader, Policy};

#[derive(Args)]
#[command(next_help_heading = "Tracing")]
pub(super) struct Profiling {
    /// Report each rule's firings, rows tried and time, and the rules that never fired
    #[arg(long)]
    profile: bool,
}

impl Profiling {
    pub fn loader(&self, shared: &Shared) -> Loader {
        shared.loader().profiled(self.profile)
    }

    /// The policies that are loaded for it are metered if it is.
    pub fn game(&self, shared: &Shared, name: &str) -> Result<Game> {
        self.loader(shared).game(name).inspect(|game| warn(game.warnings()))
    }
}

/// Every rule, the most costly first.
pub(super) struct Profile(Vec<Entry>);

struct Entry {
    rule: String,
    /// `None` for a rule of the game or the program.
    policy: Option<String>,
    location: Location,
    is_init: bool,
    /// For a function, the option of the search that names it. Its firings are its calls.
    option: Option<&'static str>,
    cost: Cost,
}

impl Profile {
    /// `None` unless `base` is metered. Seats that have the same policy are counted together.
    pub fn new(base: &Compiled, policies: &[Policy]) -> Option<Self> {
        base.profiler.as_ref()?;
        let ruled: Vec<(&str, &Compiled)> = policies
            .iter()
            .filter_map(|policy| Some((policy.name(), &*policy.rules.as_ref()?.program)))
            .collect();
        // Each policy has its own copy of the game's rules, which its look-ahead runs.
        let all: Vec<&Compiled> = std::iter::once(base).chain(ruled.iter().map(|(_, it)| *it)).collect();
        let mut entries = entries(&all, None);
        for (place, &(name, _)) in ruled.iter().enumerate() {
            if ruled[..place].iter().all(|(earlier, _)| *earlier != name) {
                let copies: Vec<_> = ruled.iter().filter(|(it, _)| *it == name).map(|(_, it)| *it).collect();
                entries.extend(self::entries(&copies, Some(name)));
                entries.extend(function_entries(&copies, name));
            }
        }
        entries.sort_by_key(|entry| Reverse((entry.cost.nanoseconds, entry.cost.steps)));
        Some(Self(entries))
    }

    /// Puts the profile, if there is one, in a command's JSON.
    pub fn add_to(profile: Option<&Self>, mut results: Json) -> Json {
        if let Some(profile) = profile {
            results["profile"] = profile.0.iter().map(Entry::as_json).collect();
        }
        results
    }

    pub fn show(&self) {
        let header = ["rule", "of", "place", "firings", "rows tried", "rows/firing", "ms", "share"];
        let total = self.0.iter().map(|entry| entry.cost.nanoseconds).sum::<u64>().max(1);
        let costly = self.0.iter().filter(|entry| entry.cost.firings + entry.cost.steps > 0);
        let mut rows: Vec<Vec<String>> = std::iter::once(header.map(str::to_owned).to_vec())
            .chain(costly.map(|entry| entry.as_row(total)))
            .collect();
        let has_policies = self.0.iter().any(|entry| entry.policy.is_some());
        if !has_policies {
            rows.iter_mut().for_each(|row| drop(row.remove(1)));
        }
        note(&format!("\n{}\n", table(rows, if has_policies { 3 } else { 2 })));
        let is_idle = |entry: &&Entry| entry.cost.firings == 0 && !entry.is_init && entry.option.is_none();
        let mut idle: Vec<&Entry> = self.0.iter().filter(is_idle).collect();
        idle.sort_by_key(|entry| (&entry.policy, entry.location.file(), entry.location.line()));
        note(if idle.is_empty() { "every rule fired" } else { "never fired:" });
        for entry in idle {
            let of = entry.policy.as_ref().map_or(String::new(), |policy| format!(" of {policy}"));
            note(&format!("  {}{of}  ({})", entry.rule, entry.place()));
        }
    }
}

/// The rules of the policy, or else of the base, summed over programs that all have them.
fn entries(programs: &[&Compiled], policy: Option<&str>) -> Vec<Entry> {
    let first = programs[0];
    let owner = if policy.is_some() { Owner::Policy } else { Owner::Base };
    let entry = |rule| {
        let RuleDef { name, span, role, .. } = first.definition(rule);
        let rule_profiles = programs.iter().filter_map(|program| program.rule_profile(rule));
        Entry {
            rule: name.clone(),
            policy: policy.map(str::to_owned),
            location: first.code.sources.locate(*span),
            is_init: matches!(role, Role::Init),
            option: None,
            cost: rule_profiles.fold(Cost::default(), |cost, rule_profile| rule_profile.added_to(cost)),
        }
    };
    first.rules_where(|rule| rule.owner == owner).into_iter().map(entry).collect()
}

/// The functions that a policy's search calls, summed over copies of the policy.
fn function_entries(programs: &[&Compiled], policy: &str) -> Vec<Entry> {
    let first = programs[0];
    let Some(search) = first.model.policy.as_ref().and_then(|policy| policy.search.as_ref()) else {
        return Vec::new();
    };
    let width = match search.width {
        Some(Width::Function(function)) => Some(function),
        _ => None,
    };
    let mut entries: Vec<Entry> = Vec::new();
    for (option, function) in [("evaluate", search.evaluate), ("order", search.order), ("width", width)] {
        let Some(function) = function else { continue };
        let declared = &first.model.functions[function.index()];
        // A function that serves two options has one gauge.
        if entries.iter().any(|entry| entry.rule == declared.name) {
            continue;
        }
        let span = declared.body.as_ref().map_or(search.span, |body| body.span);
        let rule_profiles = programs.iter().filter_map(|program| program.function_profile(function));
        entries.push(Entry {
            rule: declared.name.clone(),
            policy: Some(policy.to_owned()),
            location: first.code.sources.locate(span),
            is_init: false,
            option: Some(option),
            cost: rule_profiles.fold(Cost::default(), |cost, rule_profile| rule_profile.added_to(cost)),
        });
    }
    entries
}

impl Entry {
    fn place(&self) -> String {
        format!("{}:{}", self.location.file(), self.location.line())
    }

    fn as_row(&self, total_nanoseconds: u64) -> Vec<String> {
        let Cost { firings, steps, nanoseconds } = self.cost;
        vec![
            match self.option {
                Some(option) => format!("{option}: {}", self.rule),
                None => self.rule.clone(),
            },
            self.policy.as_deref().unwrap_or("the game").to_owned(),
            self.place(),
            grouped(firings),
            grouped(steps),
            if firings == 0 { "-".to_owned() } else { format!("{:.1}", steps as f64 / firings as f64) },
            format!("{:.2}", nanoseconds as f64 / 1e6),
            format!("{:.0}%", 100.0 * nanoseconds as f64 / total_nanoseconds as f64),
        ]
    }

    fn as_json(&self) -> Json {
        json!({
            "rule": self.rule,
            "policy": self.policy,
            "search_option": self.option,
            "file": self.location.file(),
            "line": self.location.line(),
            "firings": self.cost.firings,
            "rows_tried": self.cost.steps,
            "seconds": self.cost.nanoseconds as f64 / 1e9,
        })
    }
}
