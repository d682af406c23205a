//! All that a user can see of a run, and the comparison of two.

use std::sync::{Arc, Mutex};

use gatta::{Error, ErrorKind, Event, Limits, Loader, Matcher, Options};

#[derive(Clone, Default)]
pub struct Transcript(Arc<Mutex<Vec<String>>>);

impl Transcript {
    pub fn note(&self, line: String) {
        self.0.lock().unwrap().push(line);
    }

    pub fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    /// Options that write every event here. Values are displayed, which tells `1` from `1.0`.
    pub fn options(&self, seed: u64) -> Options {
        let transcript = self.clone();
        Options::new().seed(seed).listener(move |event| transcript.note(describe(event)))
    }
}

fn describe(event: &Event) -> String {
    let (verb, firing) = match event {
        Event::Fired(firing) => ("fired", firing),
        Event::Init(firing) | Event::Moved(_, firing) => ("ran", firing),
        Event::Withdrawn(fact) => return format!("withdrew {fact}"),
        other => return format!("{other:?}"),
    };
    let bindings = firing.bindings.iter().map(|(name, value)| format!(" {name}={value}"));
    let changes = firing.changes.iter().map(|change| match change {
        gatta::Change::Added(fact) => format!(" +{fact}"),
        gatta::Change::Removed(fact) => format!(" -{fact}"),
        gatta::Change::Modified(old, new) => format!(" {old}->{new}"),
        other => format!(" {other:?}"),
    });
    format!("{verb} {}{}", firing.rule, bindings.chain(changes).collect::<String>())
}

pub fn listed(facts: &[gatta::Fact]) -> String {
    facts.iter().map(|fact| format!("{fact} ")).collect()
}

/// A comparison of the matchers on the rules that each seed gives.
pub struct Trial {
    pub seeds: u64,
    pub firing_limit: u64,
    /// At least half of the runs must have `.1` lines that start with `.0`, or they show too little.
    pub lively: (&'static str, usize),
}

impl Trial {
    /// `write` gives a seed's files, and `run` loads and runs them.
    pub fn compare(
        &self,
        write: impl Fn(u64) -> Vec<(&'static str, String)>,
        run: impl Fn(&Loader, u64, &Transcript) -> Result<(), Error>,
    ) {
        let scale =
            std::env::var("GATTA_SCALE").map_or(1, |text| text.parse().expect("GATTA_SCALE is a count"));
        let seeds = self.seeds * scale;
        let mut lively = 0;
        let mut differences = Vec::new();
        let mut limits = Limits::default();
        limits.firings = self.firing_limit;
        for seed in 0..seeds {
            let files = write(seed);
            let text: String = files.iter().map(|(name, text)| format!("// {name}\n{text}")).collect();
            let loader =
                files.into_iter().fold(Loader::new(), |loader, (name, text)| loader.file(name, text));
            let [naive, lazy] = [Matcher::Naive, Matcher::Lazy].map(|matcher| {
                let transcript = Transcript::default();
                let error = run(&loader.clone().limits(limits).matcher(matcher), seed, &transcript).err();
                Run { lines: std::mem::take(&mut transcript.0.lock().unwrap()), error }
            });
            if let Some(error) = &naive.error {
                assert!(
                    matches!(error.kind(), ErrorKind::Run | ErrorKind::Limit),
                    "seed {seed}: {error}\n{text}"
                );
            }
            let (start, least) = self.lively;
            lively += u64::from(naive.lines.iter().filter(|line| line.starts_with(start)).count() >= least);
            differences.extend(difference(naive, lazy).map(|found| format!("seed {seed}, {found}\n{text}")));
        }
        println!("{lively} of {seeds} runs were lively");
        if let Some(shortest) = differences.iter().min_by_key(|report| report.len()) {
            panic!("the matchers differ on {} of {seeds} seeds, such as {shortest}", differences.len());
        }
        assert!(2 * lively >= seeds, "only {lively} of {seeds} runs were lively");
    }
}

struct Run {
    lines: Vec<String>,
    error: Option<Error>,
}

impl Run {
    fn with_ending(mut self) -> Vec<String> {
        self.lines.extend(self.error.map(|error| error.to_string()));
        self.lines
    }
}

fn difference(naive: Run, lazy: Run) -> Option<String> {
    // Only conditions divide by a variable, and a lazy matcher may never need the match that fails.
    let may_go_on = naive.error.as_ref().is_some_and(|error| error.to_string().contains("by zero"));
    let (naive, lazy, length) = if may_go_on {
        let length = naive.lines.len();
        (naive.lines, lazy.with_ending(), length)
    } else {
        let naive = naive.with_ending();
        let lazy = lazy.with_ending();
        let length = naive.len().max(lazy.len());
        (naive, lazy, length)
    };
    let place = (0..length).find(|&place| naive.get(place) != lazy.get(place))?;
    let [expected, found] = [&naive, &lazy].map(|lines| lines.get(place).map_or("(the end)", String::as_str));
    let before = naive[place.saturating_sub(6)..place].join("\n");
    Some(format!("at line {place}, after\n{before}\nnaive: {expected}\nlazy:  {found}"))
}
