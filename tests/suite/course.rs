//! The course: its transcripts are true, and its exercises fail until they are solved.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Folder, Ran, files_in, gatta_in, root, transcript};

/// Each lesson's name, as `1_facts`, and its Markdown.
fn lessons() -> Vec<(String, String)> {
    let lessons: Vec<(String, String)> = files_in("docs/course", "md")
        .iter()
        .map(|page| {
            (page.file_stem().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(page).unwrap())
        })
        .filter(|(name, _)| name != "README")
        .collect();
    assert_eq!(lessons.len(), 14);
    lessons
}

fn course() -> PathBuf {
    root().join("examples/course")
}

fn in_course(arguments: &str) -> Ran {
    gatta_in(&course(), arguments)
}

/// The kind and the text of each fenced block.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// What the reader typed on a line of a transcript: after the debugger's `(3) `, or a question's `? [yes/no] ` or `? `.
fn typed(line: &str) -> Option<&str> {
    let prompt = line.strip_prefix('(').and_then(|rest| rest.split_once(") "));
    match prompt {
        Some((cycle, command)) if cycle.parse::<u64>().is_ok() => Some(command),
        _ if line.contains("? [") => line.split_once("? [")?.1.split_once("] ").map(|(_, answer)| answer),
        _ => line.split_once("? ").map(|(_, answer)| answer),
    }
}

/// The lines of a transcript. A profile loses its times, and the order and the widths that follow from them.
fn comparable(command: &str, transcript: &str) -> Vec<String> {
    const UNTIMED_COLUMNS: usize = 5;
    if !command.contains("--profile") {
        return transcript.lines().map(|line| line.trim_end().to_owned()).collect();
    }
    let mut lines = Vec::new();
    for line in transcript.lines() {
        lines.push(line.split_whitespace().take(UNTIMED_COLUMNS).collect::<Vec<_>>().join(" "));
    }
    lines.sort();
    lines
}

/// A file's tests, which come last in it.
fn tests_of(file: &str) -> String {
    let text = fs::read_to_string(course().join(file)).unwrap();
    let start = text.find("\ntest \"").unwrap_or_else(|| panic!("{file} has no test"));
    text[start..].to_owned()
}

#[track_caller]
fn assert_passes(ran: &Ran) {
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn the_transcripts_in_the_lessons_are_true() {
    for (name, page) in lessons() {
        let mut commands = 0;
        for (kind, block) in blocks(&page) {
            if kind != "console" {
                assert!(!block.contains("gatta "), "{name} has a command that is not tested:\n{block}");
                continue;
            }
            let (command, shown) = block.strip_prefix("$ gatta ").unwrap().split_once('\n').unwrap();
            let input: Vec<&str> = shown.lines().filter_map(typed).collect();
            let said = transcript(&course(), command, &input.join("\n"));
            assert_eq!(
                comparable(command, &said),
                comparable(command, shown),
                "in {name}, `gatta {command}` says:\n{said}"
            );
            commands += 1;
        }
        assert!(commands > 0, "{name} has no transcript");
    }
}

#[test]
fn each_lesson_is_numbered_and_ends_with_an_exercise() {
    for (name, page) in lessons() {
        let (number, _) = name.split_once('_').unwrap();
        assert!(page.starts_with(&format!("# {number}. ")), "{name}");
        assert_eq!(page.lines().rfind(|line| line.starts_with("## ")), Some("## Exercise"), "{name}");
    }
}

#[test]
fn examples_and_solutions_pass_and_have_no_warnings() {
    for (name, _) in lessons() {
        for file in [format!("{name}.rules"), format!("solutions/{name}.rules")] {
            assert_passes(&in_course(&format!("test {file}")));
            let said = transcript(&course(), &format!("check {file}"), "");
            assert!(!said.contains("warning:") && !said.contains("error:"), "{said}");
        }
    }
}

#[test]
fn exercises_load_and_fail_the_tests_that_their_solutions_pass() {
    for (name, _) in lessons() {
        let exercise = format!("exercises/{name}.rules");
        assert_passes(&in_course(&format!("check {exercise}")));
        let ran = in_course(&format!("test {exercise} --json"));
        assert_eq!(ran.status, 1, "{exercise}: {}", ran.stderr);
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert!(report["failed"].as_u64().unwrap() > 0, "{report}");
        assert!(report["errors"].as_array().unwrap().is_empty(), "{report}");
        assert_eq!(tests_of(&exercise), tests_of(&format!("solutions/{name}.rules")), "{name}");
    }
}

#[test]
fn a_new_course_has_every_lesson_and_its_solutions_pass() {
    let folder = Folder::with(&[]);
    assert_passes(&folder.gatta("new course"));
    let written = folder.path().join("course");
    for (name, page) in lessons() {
        assert_eq!(fs::read_to_string(written.join(format!("{name}.md"))).unwrap(), page);
        for part in ["", "exercises/", "solutions/"] {
            assert!(written.join(format!("{part}{name}.rules")).is_file(), "no {part}{name}.rules");
        }
    }
    assert_passes(&gatta_in(&written, "test solutions"));
}

#[test]
fn the_index_lists_the_lessons_in_the_order_of_their_files() {
    let index = fs::read_to_string(root().join("docs/course/README.md")).unwrap();
    let mut listed = Vec::new();
    for row in index.lines().filter(|line| line.starts_with('|')) {
        listed
            .extend(row.split_once("](").and_then(|(_, link)| link.split_once(".md)")).map(|(name, _)| name));
    }
    assert_eq!(listed, lessons().iter().map(|(name, _)| name).collect::<Vec<_>>());
}

/// Each mistake in a lesson's file in `tests/wrong_answers/`, and the solution with that mistake made.
fn wrong_answers(name: &str, solution: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(root().join(format!("tests/wrong_answers/{name}.txt"))).unwrap();
    let mut answers = Vec::new();
    for paragraph in text.split("\n\n") {
        let lines: Vec<&str> = paragraph.lines().collect();
        let mut answer = solution.to_owned();
        for edit in lines[1..].chunks(2) {
            let old = edit[0].strip_prefix("- ").unwrap();
            assert_eq!(answer.matches(old).count(), 1, "{name}: {old}");
            answer = answer.replace(old, edit[1].strip_prefix('+').unwrap().trim_start());
        }
        answers.push((lines[0].to_owned(), answer));
    }
    answers
}

#[test]
fn each_exercise_accepts_its_solution_and_rejects_plausible_wrong_answers() {
    for (name, _) in lessons() {
        let solution = fs::read_to_string(course().join(format!("solutions/{name}.rules"))).unwrap();
        let exercise = fs::read_to_string(course().join(format!("exercises/{name}.rules"))).unwrap();
        let folder = Folder::with(&[("exercise.rules", &exercise), ("answer.rules", &solution)]);
        let mark = || folder.gatta("test --with exercise.rules answer.rules --json --max-seconds 600");
        assert_passes(&mark());
        let answers = wrong_answers(&name, &solution);
        assert!(answers.len() >= 2, "{name}");
        for (mistake, answer) in answers {
            folder.write("answer.rules", answer);
            let report: Value = serde_json::from_str(&mark().stdout).unwrap();
            assert!(report["errors"].as_array().unwrap().is_empty(), "{name}: {mistake} {report}");
            assert!(report["failed"].as_u64().unwrap() > 0, "{name} accepts this: {mistake}");
        }
    }
}

/// Rete makes a match for each parcel at the start, and again for each that a changed van could take.
const COUNT_RETE_MATCHES: &str = "
    fact made(matches: int) key()
    init { made(PARCELS) }
    rule van_changed priority 1 {
      when van(?district, ?load), ?load > 0
      then for made(?n) { assert made(?n + count(parcel(_, ?street), lies_in(?street, ?district))) }
    }
    rule report priority -1 { when made(?n) then print ?n }";

#[test]
fn the_table_of_matchers_has_the_true_counts() {
    let page = fs::read_to_string(root().join("docs/course/4e_matching.md")).unwrap().replace(',', "");
    let depot = fs::read_to_string(course().join("4e_matching.rules")).unwrap();
    let folder =
        Folder::with(&[("depot.rules", &depot), ("rete.rules", &(depot.clone() + COUNT_RETE_MATCHES))]);
    for parcels in [100, 200] {
        let rows_tried = |matcher: &str| {
            let flags = format!("--set parcels={parcels} --matcher {matcher} --profile --json");
            let report = folder.gatta(&format!("run depot.rules {flags}")).json();
            let load = report["profile"].as_array().unwrap().iter().find(|rule| rule["rule"] == "load");
            load.unwrap()["rows_tried"].clone()
        };
        let rete = folder.gatta(&format!("run rete.rules --set parcels={parcels}")).output();
        let row =
            format!("| {parcels} | {} | {} | {} |", rows_tried("naive"), rows_tried("lazy"), rete.trim());
        assert!(page.contains(&row), "the lesson should have the row {row}");
        if parcels == 100 {
            assert!(page.contains(&format!("that is {} matches", rete.trim())));
        }
    }
}
