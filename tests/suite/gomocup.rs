//! The Gomocup protocol, both ways.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::support::{Folder, gatta, gatta_fed, root};

const GATTA: &str = env!("CARGO_BIN_EXE_gatta");

/// Plays the first empty cell.
const FIRST: &str = "policy for gomoku  ties first";

/// The same, and prints which player and which game it is.
const TELLER: &str = r#"policy for gomoku  ties first
rule tell { when me(?me) then print str(?me) + " " + str(SIZE) + " " + str(EXACTLY_FIVE) + "\ndone" }"#;

/// The engine's lines. In `script`, `;` ends a line.
fn session(folder: &Folder, arguments: &str, script: &str) -> Vec<String> {
    let said =
        gatta_fed(folder.path(), &format!("pbrain {arguments} --seed 1"), &script.replace(';', "\r\n"));
    said.output().lines().map(str::to_owned).collect()
}

fn answers(script: &str) -> Vec<String> {
    session(&Folder::with(&[]), "weights", script)
}

/// A `BOARD` command with stones along the top row: `1` is the engine's, and `2` its opponent's.
fn top_row(row: &str) -> String {
    let stones = row.chars().enumerate().filter(|stone| stone.1 != '.');
    format!("BOARD;{}DONE", stones.map(|(x, side)| format!("{x},0,{side};")).collect::<String>())
}

#[test]
fn the_engine_answers_every_command() {
    let said = answers(
        "ABOUT;INFO folder /no where;START 21;BEGIN;TAKEBACK 10,10;PLAY 19,19;RESTART;;YXSTOP;rectstart 15,15;BEGIN;FOO;SWAP2BOARD;1,1;DONE;END;ABOUT",
    );
    assert!(said[0].starts_with(r#"name="gatta weights", version=""#), "{said:?}");
    let unknown = ["UNKNOWN there is no command `FOO`", "UNKNOWN the Swap2 opening is not supported"];
    assert_eq!(said[1..], [&["OK", "10,10", "OK", "19,19", "OK", "OK", "7,7"][..], &unknown].concat());
}

#[test]
fn a_board_may_have_any_counts_and_x_is_the_column() {
    for (row, best) in [("21111", "5,0"), ("12222", "5,0"), ("11.11.2.2.2.2.2.2", "2,0")] {
        assert_eq!(answers(&format!("START 20;{}", top_row(row))), ["OK", best], "{row}");
    }
}

#[test]
fn the_colour_follows_from_the_counts_and_prints_become_messages() {
    let folder = Folder::with(&[("teller.rules", TELLER)]);
    let said = session(&folder, "teller.rules", "START 6;BEGIN;INFO rule 1;TURN 1,0;START 7;TURN 0,0");
    let expected = "OK;MESSAGE x 6 false;MESSAGE done;0,0;MESSAGE x 6 true;MESSAGE done;2,0;OK;MESSAGE o 7 true;MESSAGE done;1,0";
    assert_eq!(said.join(";"), expected);
}

#[test]
fn a_six_ends_the_game_only_in_freestyle() {
    let folder = Folder::with(&[("first.rules", FIRST)]);
    let play =
        |rule| session(&folder, "first.rules", &format!("START 9;INFO rule {rule};{}", top_row("222222")));
    assert_eq!(play(1), ["OK", "6,0"]);
    assert_eq!(play(0)[1], "MESSAGE by the rules, this game is over; playing 6,0 instead");
}

#[test]
fn a_rule_that_it_lacks_is_refused_when_a_move_is_asked_for() {
    for (rule, named) in
        [("4", "4 (renju)"), ("3", "3 (continuous game)"), ("9", "9 (caro)"), ("16", "16"), ("x", "x")]
    {
        let refusal =
            format!("ERROR rule {named} is not supported; only 0 (freestyle) and 1 (exactly five) are");
        let said = answers(&format!("INFO rule {rule};START 15;BEGIN;INFO rule 0;BEGIN"));
        assert_eq!(said, ["OK", &refusal, "7,7"]);
    }
}

#[test]
fn a_bad_command_gets_one_error_and_the_engine_goes_on() {
    let full: String = (0..25).map(|place| format!("{},{},1;", place % 5, place / 5)).collect();
    for (script, fault) in [
        ("BEGIN", "there is no board"),
        ("BOARD;1,1,1;DONE", "there is no board"),
        ("START 99999999999999999999", "the size must be from 5 to 100"),
        ("START", "the size must be"),
        ("RECTSTART 15,20", "only square boards"),
        ("START 15;TURN 15,0", "15,0 is off the 15x15 board"),
        ("START 15;TURN -1,0", "off the"),
        ("START 15;TURN \u{1b}é", "is not a cell"),
        ("START 15;BEGIN;TURN 7,7", "7,7 is taken"),
        ("START 15;BEGIN;BEGIN", "for an empty board"),
        ("START 15;TAKEBACK 1,1", "no stone on 1,1"),
        ("START 15;BOARD;1,1,1;1,1,2;2,2,2;DONE", "`1,1,2`: 1,1 is taken"),
        ("START 15;BOARD;1,1,3;DONE", "continuous games"),
        ("START 15;BOARD;1,1;DONE", "a stone is written"),
        (&format!("START 5;BOARD;{full}DONE"), "the board is full"),
    ] {
        let said = answers(&format!("{script};START 15;BEGIN"));
        let (before, after) = said.split_at(said.len() - 3);
        assert!(after[0].starts_with("ERROR ") && after[0].contains(fault), "{script}: {said:?}");
        assert!(before.iter().all(|line| line == "OK" || line == "7,7"), "{script}: {said:?}");
        assert_eq!(after[1..], ["OK", "7,7"]);
    }
}

#[test]
fn a_move_is_made_for_a_policy_that_has_none() {
    let slow = "fn slow(?n: int) -> int { if ?n == 0 { 1 } else { slow(?n - 1) * slow(?n - 1) } }";
    for (action, why) in
        [("resign", "resigns"), ("print 1 / (SIZE - 9)", "p.rules:2"), ("print slow(60)", "in time")]
    {
        let policy = format!("policy for gomoku {slow}\nrule act {{ when me(_) then {action} }}");
        let clock = if why == "in time" { "INFO timeout_turn 0;" } else { "" };
        let folder = Folder::with(&[("p.rules", &policy)]);
        let said = session(&folder, "p.rules --max-steps 100000000000", &format!("START 9;{clock}BEGIN"));
        assert!(said[1].starts_with("MESSAGE ") && said[1].contains(why), "{said:?}");
        assert_eq!(said[2..], ["4,4"]);
    }
}

#[test]
fn end_stops_a_search_that_would_never_finish() {
    let mut engine = Command::new(GATTA);
    engine
        .args(["pbrain", "mcts:playouts=2000000000", "--seed", "1"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut engine = engine.spawn().unwrap();
    let mut input = engine.stdin.take().unwrap();
    let mut output = BufReader::new(engine.stdout.take().unwrap());
    input.write_all(b"START 15\nINFO timeout_turn 100000000\nBEGIN\n").unwrap();
    output.read_line(&mut String::new()).unwrap();
    input.write_all(b"END\n").unwrap();
    assert!(engine.wait().unwrap().success());
}

#[test]
fn an_engine_is_refused_where_it_cannot_play() {
    for (command, refusal) in [
        ("match tictactoe pbrain:x random", "plays only Gomoku"),
        ("match gomoku pbrain:./nowhere random", "cannot start the engine `./nowhere`"),
        ("match gomoku pbrain: random", "does not hold a command"),
        ("match gomoku \"pbrain:a 'b\" random", "does not hold a command"),
        ("explain gomoku pbrain:x", "needs a policy written in rules"),
        ("audit gomoku pbrain:x --as x", "needs a policy written in rules"),
        ("debug gomoku pbrain:x random", "needs a policy written in rules"),
        ("play gomoku --adviser pbrain:x", "needs a policy written in rules"),
        ("pbrain random --game tictactoe", "only for Gomoku"),
    ] {
        let said = gatta(command).error(2);
        assert!(said.contains(refusal), "{command}: {said}");
    }
}

#[test]
fn gatta_plays_the_same_game_through_the_protocol() {
    let game = std::fs::read_to_string(root().join("rules/gomoku/game.rules")).unwrap();
    let copy = game.replace("native \"gomoku\"", "").replace("SIZE: int = 15", "SIZE: int = 6");
    let folder = Folder::with(&[("copy.rules", &copy), ("first.rules", FIRST)]);
    let engine = shlex::try_quote(&format!("pbrain:{} pbrain first.rules", shlex::try_quote(GATTA).unwrap()))
        .unwrap()
        .into_owned();
    let moves = |player: &str| {
        let said = folder
            .gatta(&format!("play copy.rules {player} random --seed 3 --moves 'place(1, 2) place(3, 1)'"))
            .output();
        said.lines().filter_map(|line| Some(line.split_once(" plays ")?.1.to_owned())).collect::<Vec<_>>()
    };
    let direct = moves("first.rules");
    assert!(direct.len() > 6);
    assert_eq!(moves(&engine), direct);
}

#[cfg(unix)]
mod with_a_shell {
    use std::fs;
    use std::io::Read;
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::support::{shell, transcript};

    /// An engine that logs what it is told, and runs `on_move` when a move is due.
    fn mock(on_move: &str) -> Folder {
        let script = format!(
            "echo launched >> log; n=0
            while read -r line; do
              line=${{line%?}}; echo \"$line\" >> log
              case $line in
                START*) echo OK;;
                RESTART) n=0; echo ${{AT_RESTART:-OK}};;
                BEGIN|TURN*|DONE) {on_move}; n=$((n + 1));;
              esac
            done"
        );
        Folder::with(&[("mock.sh", &script), ("first.rules", FIRST)])
    }

    fn log(folder: &Folder) -> String {
        fs::read_to_string(folder.path().join("log")).unwrap().replace('\n', ";")
    }

    #[test]
    fn the_manager_speaks_the_protocol() {
        let folder = mock(r"printf 'MESSAGE hm\r\n\nDEBUG 1,1\r%s,5\r' $n");
        let flags = "--set SIZE=9 --set EXACTLY_FIVE=true --moves 'place(2, 9) place(4, 8)'";
        let said = folder.gatta(&format!("play gomoku 'pbrain:sh mock.sh' first.rules {flags}")).output();
        assert!(said.contains("plays place(6, 5)") && !said.contains("forfeits"), "{said}");
        let turns: String = (0..4).map(|x| format!("INFO time_left 2147483647;TURN {x},0;")).collect();
        let start = "launched;START 9;INFO timeout_turn 1000;INFO timeout_match 0;INFO rule 1";
        assert_eq!(
            log(&folder),
            format!("{start};INFO time_left 2147483647;BOARD;8,1,1;7,3,2;DONE;{turns}END;")
        );
    }

    #[test]
    fn a_fault_forfeits_with_its_reason() {
        for (on_move, reason) in [
            (
                "echo out of cheese >&2; exit 3",
                "it ended without answering (exit status: 3), saying `out of cheese`",
            ),
            ("sleep 600", "it did not answer within 2000 ms"),
            ("yes MESSAGE", "answer"),
            ("cat /dev/zero", "answer"),
            ("echo 0,0", "its move is illegal: 0,0 is taken"),
            ("echo 3,15", "its move is illegal: 3,15 is off the 15x15 board"),
            (r"printf 'ERROR no\033\nbye\n'", "within 2000 ms, after `ERROR no `, which is not a move"),
        ] {
            let said = mock(on_move).gatta("play gomoku first.rules 'pbrain:sh mock.sh'").output();
            let forfeit = said.lines().find(|line| line.starts_with("o (pbrain:sh mock.sh) forfeits: "));
            assert!(forfeit.is_some_and(|line| line.contains(reason)), "{on_move}: {said}");
        }
    }

    #[test]
    fn a_crash_costs_one_game_and_the_engine_is_started_afresh() {
        let folder = mock("[ -e crashed ] || { touch crashed; exit; }; echo $((n % 5)),5");
        let report = folder
            .gatta("match gomoku 'pbrain:sh mock.sh' first.rules --games 3 --fixed-seats --threads 1 --json")
            .json();
        assert_eq!((&report["players"][0]["wins"], &report["players"][0]["losses"]), (&2.into(), &1.into()));
        assert_eq!((log(&folder).matches("launched").count(), log(&folder).matches("START").count()), (2, 3));
    }

    const AGAINST_FIRST: &str =
        "match gomoku 'pbrain:sh mock.sh' first.rules --fixed-seats --threads 1 --json";

    #[test]
    fn stray_lines_and_a_third_number_are_passed_over() {
        for on_move in [
            "echo thinking; echo 12,345 nodes; echo $n,5",
            "echo ERROR unknown info; echo $n,5",
            "echo $n,5,1",
            "echo $n, 5 0.7",
        ] {
            let report = mock(on_move).gatta(&format!("{AGAINST_FIRST} --games 2")).json();
            assert_eq!(report["players"][0]["wins"], 2, "{on_move}: {report}");
        }
    }

    #[test]
    fn a_second_game_begins_with_restart_or_else_a_new_process() {
        for (answer, launches) in [("OK", 1), ("UNKNOWN", 3), ("ERROR", 3)] {
            let folder = mock("echo $n,5");
            let report = shell(&folder, &format!("AT_RESTART={answer} $0 {AGAINST_FIRST} --games 3")).json();
            assert_eq!(report["players"][0]["wins"], 3, "{answer}: {report}");
            assert_eq!(log(&folder).matches("launched").count(), launches, "{answer}");
        }
    }

    #[test]
    fn the_time_to_start_has_a_flag_and_is_no_part_of_a_move() {
        let folder = mock("echo $n,5");
        folder.write("mock.sh", format!("sleep 4; {}", folder.read("mock.sh")));
        let slow = folder.gatta(&format!("{AGAINST_FIRST} --games 1 --time 2000 --start-time 100")).json();
        assert!(slow["players"][0]["forfeit_reasons"].to_string().contains("--start-time"), "{slow}");
        let patient =
            folder.gatta(&format!("{AGAINST_FIRST} --games 1 --time 2000 --start-time 60000")).json();
        assert_eq!(patient["players"][0]["wins"], 1, "{patient}");
        assert!(patient["players"][0]["longest_move_ms"].as_u64() < Some(3500), "{patient}");
    }

    #[test]
    fn complaints_before_ok_are_passed_over() {
        let folder = mock("echo $n,5");
        let complaints = "echo Unknown option; echo ERROR no config; sleep 2";
        folder.write("mock.sh", format!("{complaints}; {}", folder.read("mock.sh")));
        let report = folder.gatta(&format!("{AGAINST_FIRST} --games 1 --start-time 60000")).json();
        assert_eq!(report["players"][0]["wins"], 1, "{report}");
    }

    #[test]
    fn a_suspended_match_has_no_forfeit() {
        let folder = mock("[ $n = 1 ] && { kill -STOP $PPID; sleep 3; kill -CONT $PPID; }; echo $n,5");
        let report = folder.gatta(&format!("{AGAINST_FIRST} --games 1 --time 500")).json();
        assert_eq!(report["players"][0]["wins"], 1, "{report}");
        let pause = "$0 match gomoku mcts mcts --set size=6 --time 100 --games 1 --json & sleep 1; kill -STOP $!; sleep 2; kill -CONT $!; wait";
        let report = shell(&folder, pause).json();
        assert_eq!(
            [&report["players"][0]["forfeits"], &report["players"][1]["forfeits"]],
            [0, 0],
            "{report}"
        );
    }

    #[test]
    fn a_psq_file_says_how_its_game_ended() {
        for (on_move, code) in [("echo $n,5", "-1"), ("sleep 600", "15"), ("echo 99,99", "-2")] {
            let folder = mock(on_move);
            folder.gatta(&format!("{AGAINST_FIRST} --games 1 --time 500 --record g.psq")).output();
            assert_eq!(folder.read("g.psq").lines().last(), Some(code));
            let replay = folder.gatta("play --replay g.psq --plain").output();
            assert!(replay.contains(" wins"), "{code}: {replay}");
        }
        let folder = Folder::with(&[("quit.rules", "policy for gomoku rule quit { then resign }")]);
        folder.gatta("match gomoku random quit.rules --games 1 --record g.psq").output();
        assert_eq!(folder.read("g.psq").lines().last(), Some("0"));
    }

    #[test]
    fn an_engine_writes_only_the_protocol_and_ok_first() {
        let said = transcript(root(), "pbrain weights --max-steps 100000000", "START 15\nBEGIN\nEND\n");
        let lines: Vec<&str> = said.lines().collect();
        assert_eq!((lines[0], lines[lines.len() - 1]), ("OK", "7,7"), "{said}");
        assert!(
            lines.len() > 2 && lines[1..lines.len() - 1].iter().all(|line| line.starts_with("MESSAGE ")),
            "{said}"
        );
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn an_engine_keeps_within_the_memory_that_it_is_given() {
        let mut engine = Command::new(GATTA);
        engine.args(["pbrain", "mcts:playouts=1500000"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut engine = engine.spawn().unwrap();
        let mut input = engine.stdin.take().unwrap();
        input.write_all(b"START 6\nINFO max_memory 52428800\nBEGIN\n").unwrap();
        let said: Vec<_> =
            BufReader::new(engine.stdout.take().unwrap()).lines().take(2).map(Result::unwrap).collect();
        let status = fs::read_to_string(format!("/proc/{}/status", engine.id())).unwrap();
        drop(input);
        engine.wait().unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        assert!(!said[1].starts_with("MESSAGE"), "{said:?}");
        assert!(peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() < 50 << 10, "{peak}");
    }

    #[test]
    fn an_engine_is_not_mistaken_for_random() {
        let report = mock("exit").gatta("match gomoku 'pbrain:sh mock.sh' random --games 4 --json").json();
        assert_eq!((&report["players"][0]["losses"], &report["mean_length"]), (&4.into(), &0.5.into()));
    }

    #[test]
    fn nothing_that_an_engine_started_outlives_gatta() {
        let folder = mock("(echo up; sleep 600) > alive");
        let alive = folder.path().join("alive");
        assert!(Command::new("mkfifo").arg(&alive).status().unwrap().success());
        let mut manager = Command::new(GATTA);
        manager
            .args(["play", "gomoku", "pbrain:sh mock.sh", "random", "--seed", "1"])
            .current_dir(folder.path());
        let mut manager = manager.stdout(Stdio::null()).spawn().unwrap();
        let mut pipe = fs::File::open(alive).unwrap();
        pipe.read_exact(&mut [0; 3]).unwrap();
        manager.kill().and_then(|()| manager.wait()).unwrap();
        // A pipe ends only when all who could write to it have gone.
        assert_eq!(pipe.read(&mut [0]).unwrap(), 0);
    }

    #[test]
    fn the_name_of_the_binary_picks_the_policy() {
        let folder = Folder::with(&[("Mine.rules", TELLER), ("about", "ABOUT")]);
        for (name, policy) in [
            ("pbrain-weights", "weights"),
            ("pbrain-weights64", "weights"),
            ("pbrain-Mine.exe", "Mine.rules"),
            ("pbrain-gatta", "threats"),
        ] {
            let link = folder.path().join(name);
            symlink(GATTA, &link).unwrap();
            let output = Command::new(link)
                .stdin(fs::File::open(folder.path().join("about")).unwrap())
                .output()
                .unwrap();
            let said = String::from_utf8(output.stdout).unwrap();
            assert!(said.contains(&format!("{policy}\", version")), "{name}: {said}");
        }
    }
}
