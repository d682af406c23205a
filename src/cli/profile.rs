//! `--profile`: what each rule cost, and each function of a search.

use std::cmp::Reverse;

use clap::Args;
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::arguments::Shared;
use super::output::{grouped, note, table, warn};
use crate::compile::ir::{Role, RuleDef};
use crate::compile::{Compiled, Cost, Owner};
use crate::game::Game;
use crate::load::Loader;
use crate::policy::Policy;
use crate::source::{Location, Result};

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

    /// If the game is profiled, so is every policy that is loaded for it.
    pub fn game(&self, shared: &Shared, name: &str) -> Result<Game> {
        let game = self.loader(shared).game(name)?;
        warn(game.warnings());
        Ok(game)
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

#[derive(Serialize)]
struct EntryJson<'a> {
    rule: &'a str,
    policy: Option<&'a str>,
    search_option: Option<&'a str>,
    file: &'a str,
    line: usize,
    firings: u64,
    rows_tried: u64,
    seconds: f64,
}

impl Serialize for Profile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(Entry::as_json))
    }
}

impl Profile {
    /// `None` unless `base`, the game or program, is profiled. Seats that have the same policy are counted together.
    pub fn new(base: &Compiled, policies: &[Policy]) -> Option<Self> {
        base.profiler.as_ref()?;
        // Each policy has its own copy of the game's rules, which its look-ahead runs.
        let mut all = vec![base];
        let mut copies_by_name: IndexMap<&str, Vec<&Compiled>> = IndexMap::new();
        for policy in policies {
            if let Some(rules) = &policy.rules {
                all.push(&rules.program);
                copies_by_name.entry(policy.name()).or_default().push(&rules.program);
            }
        }
        let mut entries = rule_entries(&all, None);
        for (name, copies) in copies_by_name {
            entries.extend(rule_entries(&copies, Some(name)));
            entries.extend(function_entries(&copies, name));
        }
        entries.sort_by_key(|entry| Reverse((entry.cost.nanoseconds, entry.cost.steps)));
        Some(Self(entries))
    }

    /// A command's JSON, with the profile if there is one.
    pub fn add_to<T: Serialize>(profile: Option<&Self>, results: T) -> WithProfile<'_, T> {
        WithProfile { results, profile }
    }

    pub fn show_if_any(profile: Option<&Self>) {
        if let Some(profile) = profile {
            profile.show();
        }
    }

    /// Writes the costs, and the rules that never fired, to standard error.
    pub fn show(&self) {
        self.show_costs();
        self.show_idle_rules();
    }

    fn show_costs(&self) {
        const POLICY_COLUMN: usize = 1;
        let header = ["rule", "of", "place", "firings", "rows tried", "rows/firing", "ms", "share"];
        let total = self.0.iter().map(|entry| entry.cost.nanoseconds).sum::<u64>().max(1);
        let mut rows = vec![header.map(str::to_owned).to_vec()];
        for entry in &self.0 {
            if entry.cost.firings + entry.cost.steps > 0 {
                rows.push(entry.as_row(total));
            }
        }
        let has_policies = self.0.iter().any(|entry| entry.policy.is_some());
        if !has_policies {
            for row in &mut rows {
                row.remove(POLICY_COLUMN);
            }
        }
        let text_columns = if has_policies { 3 } else { 2 };
        note(&format!("\n{}\n", table(rows, text_columns)));
    }

    fn show_idle_rules(&self) {
        let is_idle = |entry: &&Entry| entry.cost.firings == 0 && !entry.is_init && entry.option.is_none();
        let mut idle: Vec<&Entry> = self.0.iter().filter(is_idle).collect();
        idle.sort_by_key(|entry| (&entry.policy, entry.location.file(), entry.location.line()));
        note(if idle.is_empty() { "every rule fired" } else { "never fired:" });
        for entry in idle {
            let of = entry.policy.as_ref().map_or(String::new(), |policy| format!(" of {policy}"));
            note(&format!("  {}{of}  ({})", entry.rule, entry.file_and_line()));
        }
    }
}

/// The rules of the named policy, or else of the game or program. Each cost is summed over `programs`, which all have those rules.
fn rule_entries(programs: &[&Compiled], policy: Option<&str>) -> Vec<Entry> {
    let first = programs[0];
    let owner = if policy.is_some() { Owner::Policy } else { Owner::Base };
    let mut entries = Vec::new();
    for rule in first.rules_where(|rule| rule.owner == owner) {
        let RuleDef { name, span, role, .. } = first.definition(rule);
        let rule_profiles = programs.iter().filter_map(|program| program.rule_profile(rule));
        entries.push(Entry {
            rule: name.clone(),
            policy: policy.map(str::to_owned),
            location: first.code.sources.locate(*span),
            is_init: matches!(role, Role::Init),
            option: None,
            cost: rule_profiles.fold(Cost::default(), |cost, rule_profile| rule_profile.added_to(cost)),
        });
    }
    entries
}

/// The functions that a policy's search calls, summed over copies of the policy.
fn function_entries(programs: &[&Compiled], policy: &str) -> Vec<Entry> {
    let first = programs[0];
    let Some(search) = first.model.policy.as_ref().and_then(|policy| policy.search.as_ref()) else {
        return Vec::new();
    };
    let mut entries: Vec<Entry> = Vec::new();
    for (option, function) in search.functions() {
        let declared = &first.model.functions[function.index()];
        // A function that serves two options has one profile.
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
            option: Some(option.name()),
            cost: rule_profiles.fold(Cost::default(), |cost, rule_profile| rule_profile.added_to(cost)),
        });
    }
    entries
}

impl Entry {
    fn file_and_line(&self) -> String {
        format!("{}:{}", self.location.file(), self.location.line())
    }

    fn as_row(&self, total_nanoseconds: u64) -> Vec<String> {
        let Cost { firings, steps, nanoseconds } = self.cost;
        let name = match self.option {
            Some(option) => format!("{option}: {}", self.rule),
            None => self.rule.clone(),
        };
        vec![
            name,
            self.policy.as_deref().unwrap_or("the game").to_owned(),
            self.file_and_line(),
            grouped(firings),
            grouped(steps),
            if firings == 0 { "-".to_owned() } else { format!("{:.1}", steps as f64 / firings as f64) },
            format!("{:.2}", nanoseconds as f64 / 1e6),
            format!("{:.0}%", 100.0 * nanoseconds as f64 / total_nanoseconds as f64),
        ]
    }

    fn as_json(&self) -> EntryJson<'_> {
        EntryJson {
            rule: &self.rule,
            policy: self.policy.as_deref(),
            search_option: self.option,
            file: self.location.file(),
            line: self.location.line(),
            firings: self.cost.firings,
            rows_tried: self.cost.steps,
            seconds: self.cost.nanoseconds as f64 / 1e9,
        }
    }
}

#[derive(Serialize)]
pub(super) struct WithProfile<'a, T> {
    #[serde(flatten)]
    results: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<&'a Profile>,
}
