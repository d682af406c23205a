//! Runs `tests/cases`. A case's comments say what `gatta run` must do:
//!
//! - `// out: LINE`: the next line of output
//! - `// firings: N`: how many rules fire
//! - `// error: TEXT`: fail, with a message that contains the text
//! - `// flags: FLAGS`: more flags

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{files_in, gatta_in};

#[test]
fn pass_under_the_lazy_matcher() {
    check_all("lazy");
}

#[test]
fn pass_under_the_naive_matcher() {
    check_all("naive");
}

fn check_all(matcher: &str) {
    let faults: Vec<_> = files_in("tests/cases", "rules")
        .iter()
        .filter_map(|case| Some(format!("{}: {}", case.display(), fault(case, matcher)?)))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn fault(case: &Path, matcher: &str) -> Option<String> {
    let text = fs::read_to_string(case).unwrap();
    let said = |prefix| text.lines().filter_map(|line| line.strip_prefix(prefix)).collect::<Vec<_>>();
    let name = case.file_name().unwrap().display();
    let flags = said("// flags: ").join(" ");
    let ran = gatta_in(case.parent().unwrap(), &format!("run {name} {flags} --matcher {matcher} --json"));

    if let Some(error) = said("// error: ").first() {
        let failed_so = matches!(ran.status, 1 | 3) && ran.stderr.contains(error);
        return (!failed_so).then(|| format!("wanted an error naming {error}: {ran:?}"));
    }
    if ran.status != 0 {
        return Some(ran.stderr);
    }
    let result: Value = ran.json();
    let output: _ = json!(said("// out: "));
    if result["output"] != output {
        return Some(format!("printed {}, not {output}", result["output"]));
    }
    let firings: u64 = said("// firings: ").first()?.parse().unwrap();
    (result["firings"] != firings).then(|| format!("fired {} rules, not {firings}", result["firings"]))
}
