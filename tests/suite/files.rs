//! No work is lost or changed in silence.

use std::process::{Child, Command, Stdio};

use crate::support::{Folder, shell, wait_until};

#[test]
fn files_are_written_though_the_reader_of_the_output_has_left() {
    let folder = Folder::of_faults();
    shell(&folder, "$0 run closed_pipe_out.rules --out left.facts | head -1").output();
    assert_eq!(folder.read("left.facts").trim(), "c(100000)");
    shell(&folder, "$0 match tictactoe block random --games 300 --trace --record r.jsonl 2>&1 | head -1")
        .output();
    assert_eq!(folder.read("r.jsonl").lines().count(), 301);
}

#[test]
fn what_is_passed_over_or_guessed_gets_one_note() {
    let folder = Folder::of_faults();
    folder.write("cyrillic.csv", b"item,amount\n\xec\xe5\xe4,1\n");
    folder.write("wide.csv", "item,amount,colour\ntea,1,red\n");
    folder.write("wide.json", r#"[{"item": "tea", "amount": 1, "colour": "red"}]"#);
    for (arguments, parts) in [
        (
            "duplicate_rows.rules --facts sale=duplicate_rows.csv",
            &["2 rows repeat another", "lines 3 and 4", "give `sale` a field"][..],
        ),
        ("header_like_row.rules --facts edge=header_like_row.csv", &["line 3", "header"]),
        ("duplicate_rows.rules --facts sale=wide.csv", &["`colour`"]),
        ("duplicate_rows.rules --facts sale=wide.json", &["`colour`"]),
        (
            "duplicate_rows.rules --facts sale=cyrillic.csv",
            &["not UTF-8", "Windows-1252", "--encoding windows-1251"],
        ),
    ] {
        let said = folder.gatta(&format!("run {arguments}")).error(0);
        let notes = said.lines().filter(|line| parts.iter().all(|part| line.contains(part)));
        assert_eq!(notes.count(), 1, "{arguments}: {said}");
    }
    let read = folder
        .gatta("run duplicate_rows.rules --facts sale=cyrillic.csv --encoding windows-1251 --show-facts");
    assert!(read.stdout.contains("sale(мед, 1)") && read.stderr.is_empty(), "{read:?}");
}

#[test]
fn a_json_number_is_a_number_however_it_is_written() {
    let folder = Folder::with(&[
        ("n.rules", "fact n(v) rule r { when n(?v) then print ?v + 1 == 101 }"),
        ("n.json", r#"[{"v": 1E2}]"#),
    ]);
    assert_eq!(folder.gatta("run n.rules --facts n.json").output(), "true\n");
}

#[test]
fn an_output_replaces_neither_an_input_nor_another_output() {
    let table = "name,age\nmaya,9\n";
    let folder = Folder::with(&[
        ("g.rules", "fact guest(name: symbol)"),
        ("guest.csv", table),
        ("o.txt", "place(1, 1)"),
    ]);
    for command in [
        "run g.rules --facts guest.csv --out guest.csv",
        "run g.rules --html ./g.rules",
        "run g.rules --facts guest.csv --html guest.csv",
        "run g.rules --out guest=a.csv --html a.csv",
        "match tictactoe block random --openings o.txt --record o.txt",
        "match pebbles learner random --memory m.facts --record m.facts",
    ] {
        assert!(folder.gatta(command).error(2).contains("left as it is"), "{command}");
    }
    assert_eq!(
        (folder.read("guest.csv").as_str(), folder.read("g.rules").as_str()),
        (table, "fact guest(name: symbol)")
    );
    folder.write("guest.csv", "name\nmaya\n");
    folder.gatta("run g.rules --facts guest.csv --out guest.csv").output();
}

#[test]
fn an_edit_to_a_learnt_policy_is_kept() {
    let folder = Folder::with(&[]);
    let evolve = |generations: u32| {
        folder.gatta(&format!(
            "evolve drop7 --population 8 --games 2 --seed 1 --out e.rules --generations {generations}"
        ))
    };
    evolve(1).output();
    evolve(2).output();
    let edited = folder.read("e.rules") + "// Mine.\n";
    folder.write("e.rules", &edited);
    let refused = evolve(3);
    assert!(
        refused.status != 0 && refused.stderr.contains("edited") && refused.stderr.contains("help:"),
        "{refused:?}"
    );
    assert_eq!(folder.read("e.rules"), edited);
}

/// A match that goes on until it is killed, under `nohup`.
struct Endless(Child);

impl Endless {
    fn start(folder: &Folder) -> Self {
        let arguments = "match pebbles learner random --games 1000000000 --memory m.facts --record r.jsonl";
        let mut command = Command::new("nohup");
        command.arg(env!("CARGO_BIN_EXE_gatta")).args(arguments.split(' ')).current_dir(folder.path());
        let started = Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        wait_until("games are recorded", || recorded(folder) > 10_000);
        started
    }
}

impl Drop for Endless {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn recorded(folder: &Folder) -> u64 {
    folder.path().join("r.jsonl").metadata().map_or(0, |file| file.len())
}

#[test]
fn a_file_that_another_run_is_writing_is_refused_until_that_ends() {
    let folder = Folder::with(&[]);
    let commands =
        ["match pebbles random random --record r.jsonl", "match pebbles learner random --memory m.facts"];
    let first = Endless::start(&folder);
    for command in commands {
        assert!(folder.gatta(command).error(2).contains("another run"), "{command}");
    }
    drop(first);
    for command in commands {
        folder.gatta(command).output();
    }
}

#[test]
fn a_match_under_nohup_outlives_a_hang_up() {
    let folder = Folder::with(&[]);
    let mut running = Endless::start(&folder);
    shell(&folder, &format!("kill -HUP {}", running.0.id())).output();
    let before = recorded(&folder);
    wait_until("it goes on or ends", || {
        recorded(&folder) > before + 100_000 || running.0.try_wait().unwrap().is_some()
    });
    assert!(running.0.try_wait().unwrap().is_none());
}

#[cfg(feature = "studio")]
#[test]
fn a_page_has_the_data_of_a_pipe_and_the_memory_of_a_replay() {
    let folder = Folder::with(&[("g.rules", "fact guest(name: symbol)")]);
    shell(&folder, "printf 'name\\nzebedee\\n' | $0 run g.rules --html g.html --facts guest=/dev/stdin")
        .output();
    assert!(folder.read("g.html").contains("zebedee"));
    folder
        .gatta("match pebbles learner random --games 50 --seed 1 --memory m.facts --record r.jsonl")
        .output();
    let learnt = folder.read("m.facts").lines().find(|line| !line.starts_with("//")).unwrap().to_owned();
    folder.gatta("debug --replay r.jsonl --html with.html --memory m.facts").output();
    folder.gatta("debug --replay r.jsonl --html without.html").output();
    assert!(
        folder.read("with.html").matches(&learnt).count()
            > folder.read("without.html").matches(&learnt).count()
    );
}

#[test]
fn an_output_spares_comments_encodings_and_other_work() {
    let folder = Folder::of_faults();
    folder.write("noted.facts", "sale(tea, 3) // on credit\n");
    folder.write("sale.csv", b"item,amount\n\xf7\xe0\xe9,1\n");
    folder.gatta("match lands.rules menace random --games 2 --record r.jsonl --memory m.facts").output();
    for (file, command) in [
        ("noted.facts", "run duplicate_rows.rules --facts noted.facts --out noted.facts"),
        ("sale.csv", "run duplicate_rows.rules --facts sale.csv --out sale.csv --encoding windows-1251"),
        ("r.jsonl", "match lands.rules random random --trace-file r.jsonl"),
        ("r.jsonl", "run duplicate_rows.rules --out sale=r.jsonl"),
        ("m.facts", "run duplicate_rows.rules --out m.facts"),
    ] {
        let before = std::fs::read(folder.path().join(file)).unwrap();
        assert!(folder.gatta(command).error(2).contains("left as it is"), "{command}");
        assert_eq!(std::fs::read(folder.path().join(file)).unwrap(), before, "{command}");
    }
}
