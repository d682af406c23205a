//! Runs each file of `tests/cases` under each matcher, as a test of its own.
//! A case's comments say what `gatta run` must do:
//!
//! - `// out: LINE`: the next line of output
//! - `// firings: N`: how many rules fire
//! - `// error: TEXT`: fail, with a message that contains the text
//! - `// flags: FLAGS`: more flags

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::{Value, json};

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut trials = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "rules") {
            continue;
        }
        for matcher in ["lazy", "naive"] {
            let name = format!("{}::{matcher}", path.file_stem().unwrap().display());
            let path = path.clone();
            trials.push(Trial::test(name, move || check(&path, matcher)));
        }
    }
    assert!(!trials.is_empty(), "no case was found");
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check(case: &Path, matcher: &str) -> Result<(), Failed> {
    let text = fs::read_to_string(case)?;
    let lines_after = |prefix| text.lines().filter_map(|line| line.strip_prefix(prefix)).collect::<Vec<_>>();
    let flags = shlex::split(&lines_after("// flags: ").join(" ")).ok_or("a quote in the flags is open")?;
    let ran = Command::new(env!("CARGO_BIN_EXE_gatta"))
        .current_dir(case.parent().unwrap())
        .arg("run")
        .arg(case.file_name().unwrap())
        .args(flags)
        .args(["--matcher", matcher, "--json"])
        .output()?;
    let stderr = String::from_utf8(ran.stderr)?;

    if let Some(error) = lines_after("// error: ").first() {
        if matches!(ran.status.code(), Some(1 | 3)) && stderr.contains(error) {
            return Ok(());
        }
        return Err(format!("wanted an error naming {error}, but got {}: {stderr}", ran.status).into());
    }
    if !ran.status.success() {
        return Err(stderr.into());
    }
    let result: Value = serde_json::from_slice(&ran.stdout)?;
    let output = json!(lines_after("// out: "));
    if result["output"] != output {
        return Err(format!("printed {}, not {output}", result["output"]).into());
    }
    if let Some(firings) = lines_after("// firings: ").first()
        && result["firings"] != firings.parse::<u64>()?
    {
        return Err(format!("fired {} rules, not {firings}", result["firings"]).into());
    }
    Ok(())
}
