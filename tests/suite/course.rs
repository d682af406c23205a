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
    assert_eq!(lessons.len(), 8);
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

/// What the reader typed on a line of a transcript: after the debugger's `(3) `, or a question's `? [yes/no] `.
fn typed(line: &str) -> Option<&str> {
    let prompt = line.strip_prefix('(').and_then(|rest| rest.split_once(") "));
    match prompt {
        Some((cycle, command)) if cycle.parse::<u64>().is_ok() => Some(command),
        _ => line.split_once("? [")?.1.split_once("] ").map(|(_, answer)| answer),
    }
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
                said.lines().map(str::trim_end).collect::<Vec<_>>(),
                shown.lines().map(str::trim_end).collect::<Vec<_>>(),
                "in {name}, `gatta {command}` says:\n{said}"
            );
            commands += 1;
        }
        assert!(commands > 0, "{name} has no transcript");
    }
}

#[test]
fn each_lesson_is_numbered_and_ends_with_an_exercise() {
    for (index, (name, page)) in lessons().into_iter().enumerate() {
        assert!(page.starts_with(&format!("# {}. ", index + 1)), "{name}");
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
