//! Closed pipes, full disks and small machines.

use std::fs;
use std::process::Command;

use crate::support::{Folder, shell};

const COMMANDS: [&str; 14] = [
    "run a.rules --trace",
    "run a.rules --json --profile",
    "check a.rules --json",
    "test tictactoe --filter fork",
    "list",
    "completions bash",
    "play tictactoe block random",
    "match tictactoe block random --games 4",
    "explain tictactoe block",
    "audit pebbles perfect --as second",
    "debug a.rules",
    "solve pebbles",
    "perft pebbles --depth 3",
    "train tictactoe --games 5 --test-games 2 --fresh",
];

#[test]
fn output_that_cannot_be_written_is_no_panic() {
    let folder = Folder::with(&[("a.rules", "rule count { when ?n in 1..=9 then print ?n }")]);
    for command in COMMANDS {
        let full = shell(&folder, &format!("$0 {command} </dev/null >/dev/full"));
        assert!(full.error(1).contains("cannot write"), "{command}");
        let status = shell(&folder, &format!("$0 {command} </dev/null 2>/dev/full")).status;
        assert!([0, 1].contains(&status), "{command}: {status}");

        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut gatta = Command::new(env!("CARGO_BIN_EXE_gatta"));
        gatta.args(command.split(' ')).current_dir(folder.path()).stdin(std::process::Stdio::null());
        assert_eq!(gatta.stdout(writer).output().unwrap().status.code(), Some(0), "{command}");
    }
}

/// A limit of nothing on the size of a file makes every write fail, as a full disk does.
#[test]
fn a_full_disk_leaves_every_stored_file_as_it_was() {
    let folder = Folder::with(&[("a.rules", "fact n(n: int) init { n(1) }")]);
    let files = || {
        let paths = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
        paths
            .map(|path| (path.clone(), fs::read(path).unwrap()))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    for command in [
        "match pebbles random learner --games 9 --memory book.facts",
        "match pebbles random random --games 9 --record games.jsonl",
        "match gomoku random random --games 1 --record game.psq",
        "train tictactoe --games 5 --test-games 2 --fresh",
        "evolve tictactoe --generations 1 --population 10 --games 2 --test-games 2 --fresh",
        "tune tictactoe alphabeta --vary depth=1..2 --games 2 --fresh",
        "run a.rules --out n.csv",
    ] {
        shell(&folder, &format!("$0 {command}")).output();
        let before = files();
        let refusal = shell(&folder, &format!("trap '' XFSZ; ulimit -f 0; $0 {command}")).error(1);
        assert!(refusal.contains("cannot write"), "{command}: {refusal}");
        assert!(files() == before, "{command}");
    }
}

#[test]
fn each_limit_is_met_within_a_cap_on_memory() {
    let chain: Vec<(String, String)> =
        (0..120).map(|n| (format!("{n}.rules"), format!("use \"{}.rules\"", (n + 1) % 120))).collect();
    let deep = format!("const DEEP = {}1{}", "(".repeat(600), ")".repeat(600));
    let table = format!("text\n{}{}", "x".repeat(3 << 20), ",".repeat(2 << 20));
    let mut files = vec![
        ("deep.rules", deep.as_str()),
        (
            "long.rules",
            "fact s(s: string) key() init { s(\"ab\") } rule double { when s(?s) then assert s(?s + ?s) }",
        ),
        ("hoard.rules", "fact l(l) init { for ?n in 1..=100000 { l(?n..?n + 100000) } }"),
        ("loop.rules", "fact n(n: int) key() init { n(0) } rule up { when n(?n) then assert n(?n + 1) }"),
        ("empty.rules", ""),
        ("tree.rules", "fact t(t) key() init { t([1]) } rule double { when t(?t) then assert t([?t, ?t]) }"),
        ("text.rules", "fact text(text: string)"),
        ("text.csv", &table),
    ];
    files.extend(chain.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    let folder = Folder::with(&files);
    let capped = |command: &str| shell(&folder, &format!("ulimit -v 3000000; $0 {command}"));
    for (command, flag) in [
        ("run deep.rules", "--max-nesting"),
        ("run 0.rules", "--max-use-depth"),
        ("run empty.rules --facts /dev/zero", "--max-file-size"),
        ("run long.rules", "--max-length"),
        ("run tree.rules", "--max-length"),
        ("run text.rules --facts text.csv --max-memory 1", "--max-memory"),
        ("run hoard.rules --max-memory 50", "--max-memory"),
        ("run loop.rules --max-firings 1000", "--max-firings"),
        ("explain gomoku alphabeta:depth=9 --max-nodes 500", "--max-nodes"),
    ] {
        assert!(capped(command).error(3).contains(flag), "{command}");
    }
    // The chain of files is a circle, which does no harm.
    capped("run deep.rules --max-nesting 700").output();
    capped("run 0.rules --max-use-depth 200").output();
}
