//! What `play`, the debugger and a trace show of a game that hides anything, or has a payoff.

use crate::support::{Folder, gatta, root, transcript};

const KUHN: &str = "examples/kuhn.rules";
const EQUILIBRIUM: &str = "examples/kuhn_equilibrium.rules";
const DEAL: &str = "--moves 'deal(first, jack) deal(second, king)'";

/// The hider buries a treasure, which the seeker digs for.
const DIG: &str = r#"game dig { players hider, seeker }
fact treasure(owner: symbol, spot: 1..=3) seen by owner
fact dug(spot: 1..=3)
secret move bury(?spot) { when turn(hider), not treasure(_, _), ?spot in 1..=3 then assert treasure(hider, ?spot) }
move dig(?spot) { when turn(seeker), ?spot in 1..=3, not dug(?spot) then assert dug(?spot) }
move wait() { when turn(hider), treasure(_, _) then print "the hider waits" }
move quit() { when turn(seeker), treasure(_, 1) then draw }
rule find { when dug(?spot), treasure(?owner, ?spot) then win seeker }
board ?spot in 1..=3 {
  show "$" for treasure(_, ?spot)
  show "o" for dug(?spot)
  play bury(?spot)
  play dig(?spot)
}"#;

/// Buries at 2, and tells of it in every way that it can.
const BLABBER: &str = r#"policy for "dig.rules"
fact mine(spot: 1..=3) lasts game
rule blab { when bury(2) then assert mine(2), print "burying at two", choose bury(2) }
rule recall { when mine(?spot), dig(?spot) then choose dig(?spot) }
rule guess { when dig(3) then score dig(3) += 1 }
/// Where it lies
board ?spot in 1..=3 { show "!" for mine(?spot) }"#;

fn dig(arguments: &str, input: &str) -> String {
    let folder = Folder::with(&[("dig.rules", DIG), ("blabber.rules", BLABBER)]);
    transcript(folder.path(), &format!("{arguments} --seed 1"), input)
}

fn kuhn(command: &str, flags: &str, input: &str) -> String {
    transcript(root(), &format!("{command} {KUHN} {flags} --seed 1"), input)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

/// Each secret is in the whole view, and not in the seat's.
#[track_caller]
fn assert_hides(seen: &str, whole: &str, secrets: &[&str]) {
    assert_has(whole, secrets);
    for secret in secrets {
        assert!(!seen.contains(secret), "`{secret}` leaks in:\n{seen}");
    }
}

#[test]
fn a_human_sees_nothing_of_a_policys_secret() {
    let seen = dig("play dig.rules blabber.rules human", "moves\n");
    let whole = dig("play dig.rules blabber.rules random", "");
    assert_hides(&seen, &whole, &["bury(2)", "burying at two", "Where it lies", "$"]);
    assert_has(&seen, &["hider (blabber.rules) makes a secret move.", "Played: (secret)", "Legal: dig(1)"]);
}

#[test]
fn a_watcher_can_take_one_seats_view() {
    let seen = dig("play dig.rules blabber.rules random --view seeker", "");
    let whole = dig("play dig.rules blabber.rules random", "");
    assert_hides(&seen, &whole, &["bury(2)", "burying at two", "$"]);
}

#[test]
fn advice_does_not_come_from_the_opponents_memory() {
    let seen = dig("play dig.rules blabber.rules human", "hint\nheat hider\n");
    assert_has(&seen, &["would play dig(3)", "a heat map is only for your own turn"]);
}

#[test]
fn a_refusal_does_not_say_what_a_square_hides() {
    let arguments = "play examples/battleship.rules human random --seed 1 --set 'FLEET=[2]' \
        --moves 'place(5, 1, across) place(1, 1, across)'";
    let seen = transcript(root(), arguments, "fire(1, 7)\n");
    let whole = transcript(root(), arguments, "layout\nlayout\nfire(1, 7)\n");
    assert_hides(&seen, &whole, &["that square holds #"]);
}

#[test]
fn chances_moves_are_not_named() {
    let seen = kuhn("play", "human random", "moves\n");
    let whole = kuhn("play", "random random", "");
    assert_hides(&seen, &whole, &["deal(first", "deal(second"]);
}

#[test]
fn a_game_with_no_board_lists_the_facts_of_the_human_to_move() {
    let arguments = "play examples/dilemma.rules human human --set ROUNDS=1";
    let seen = transcript(root(), arguments, "defect\ncooperate\n");
    let whole = transcript(root(), arguments, "layout\nlayout\ndefect\n");
    assert_hides(&seen, &whole, &["chosen(alice, defect)", "plays play(defect)"]);
    assert_has(
        &seen,
        &["Game over. Payoffs: alice 5, bob 0.", "after 1 game: alice (human) 5, bob (human) 0."],
    );
}

#[test]
fn layout_mode_warns_before_it_reveals() {
    let warned = dig("play dig.rules blabber.rules human", "layout\nboard\n");
    let revealed = dig("play dig.rules blabber.rules human", "layout\nlayout\n");
    assert_hides(&warned, &revealed, &["$"]);
    assert_has(&warned, &["reveals all that is hidden"]);
}

#[test]
fn several_winners_and_losers_are_named() {
    let rules =
        "game pact { players a, b }  move share() { then win [a, b] }  move ruin() { then lose [a, b] }";
    let folder = Folder::with(&[("pact.rules", rules)]);
    let played = transcript(folder.path(), "play pact.rules human human", "share\nnew\nruin\n");
    assert_has(&played, &["a (human) and b (human) win.", "a (human) and b (human) lose."]);
    let debugged = transcript(folder.path(), "debug pact.rules", "move share\nback\nmove ruin\n");
    assert_has(&debugged, &["a and b won", "a and b lost"]);
}

#[test]
fn the_debugger_and_run_state_the_payoffs() {
    let fold = "--moves 'deal(first, jack) deal(second, king) bet() fold()'";
    assert_has(&kuhn("debug", fold, ""), &["first won; the payoffs are first 1, second -1"]);
    assert_has(&kuhn("run", fold, ""), &["the payoffs are first 1, second -1"]);
    assert_eq!(gatta(&format!("run {KUHN} {fold} --json")).json()["payoffs"]["second"], -1.0);
    let arguments = "debug examples/dilemma.rules --set ROUNDS=1 --moves 'play(defect) play(defect)'";
    assert_has(&transcript(root(), arguments, ""), &["the game is over: the payoffs are alice 1, bob 1"]);
}

#[test]
fn the_debugger_shows_one_seats_steps_and_facts() {
    let players = format!("{EQUILIBRIUM} {EQUILIBRIUM} {DEAL}");
    let commands = "goto 0\nstep 2\nfacts\nboard\nwhy card(first, _)\nstep 3\n";
    let seen = kuhn("debug", &format!("{players} --view first"), commands);
    let whole = kuhn("debug", &players, commands);
    assert_hides(&seen, &whole, &["card(second", "deal", "deck(", "?me = second", " K"]);
    assert_has(&seen, &["+ card(first, jack)", "by a move by chance at cycle 1", "?me = first"]);
}

#[test]
fn a_binding_from_a_hidden_fact_is_not_shown() {
    let commands = "goto 0\nbreak find\nrun\nwhy won(seeker)\n";
    let moves = "debug dig.rules --moves 'bury(2) dig(2)'";
    let seen = dig(&format!("{moves} --view seeker"), commands);
    assert_hides(&seen, &dig(moves, commands), &["?owner", "treasure(", "bury(2)"]);
    assert_has(&seen, &["makes a secret move", "stopped at breakpoint 1", "by `find`"]);
}

#[test]
fn a_question_about_what_is_hidden_is_refused() {
    let questions = [
        "facts deck",
        "facts card(second, _)",
        "query card(second, ?rank)",
        "query not card(_, queen)",
        "why card(second, king)",
        "whynot card(second, queen)",
        "whynot showdown",
        "whynot won(first)",
        "break showdown if ?high == king",
        "break deck",
        "retract card(second, king)",
    ];
    let commands = questions.join("\n");
    let seen = kuhn("debug", &format!("{DEAL} --view first"), &commands);
    assert_eq!(seen.matches("`view all`").count(), questions.len(), "{seen}");
    assert!(!kuhn("debug", DEAL, &commands).contains("`view all`"));
}

#[test]
fn the_view_can_be_switched() {
    let commands = "view second\nquery card(second, ?rank)\nmove bet\nwhynot call()\nagenda\n";
    let seen = kuhn("debug", DEAL, commands);
    let whole = kuhn("debug", DEAL, "view second\nview all\nfacts\nagenda\nview third\n");
    assert_hides(&seen, &whole, &["jack", "check()"]);
    assert_has(&seen, &["?rank = king", "second does not see the legal moves", "which moves are legal"]);
    assert_has(&whole, &["no player `third`"]);
}

#[test]
fn everything_is_shown_while_a_policy_decides() {
    let commands = "facts\nquery card(?holder, king)\nquery me(?me), card(?me, ?rank)\n";
    let whole = kuhn("debug", &format!("{EQUILIBRIUM} {DEAL}"), commands);
    let seen = kuhn("debug", &format!("{EQUILIBRIUM} {DEAL} --view first"), commands);
    assert_hides(&seen, &whole, &["card(second, king)", "?holder = second"]);
    assert_has(&seen, &["?me = first, ?rank = jack"]);
}

#[test]
fn a_move_is_judged_on_the_whole_position() {
    let legal = dig("debug dig.rules human blabber.rules --moves 'bury(1)'", "whynot quit()\n");
    assert_has(&legal, &["`quit()` is legal, but"]);
    let arguments = "debug dig.rules human blabber.rules --moves 'bury(3)'";
    let seen = dig(&format!("{arguments} --view seeker"), "whynot quit()\n");
    assert_hides(&seen, &dig(arguments, "whynot quit()\n"), &["treasure(hider, 3)"]);
    assert_has(&seen, &["`quit()` is not legal"]);

    let tested = format!("{BLABBER}\ntest \"quits\" {{ moves bury(3) expect legal quit() }}");
    let folder = Folder::with(&[("dig.rules", DIG), ("tested.rules", &tested)]);
    assert_has(&transcript(folder.path(), "test tested.rules", ""), &["treasure(hider, 3)"]);
}

#[test]
fn why_not_a_legal_move_gives_the_guesses() {
    let answer = kuhn("debug", &format!("mcts {DEAL} --view first"), "whynot bet()\nwhynot check()\n");
    assert_has(&answer, &["its guesses: 2 positions", "50.00%"]);
}

#[test]
fn a_trace_shows_one_seats_view() {
    for format in ["text", "json"] {
        let arguments = format!(
            "match dig.rules blabber.rules blabber.rules --games 1 --trace=agenda --trace-format {format}"
        );
        let seen = dig(&format!("{arguments} --view seeker"), "");
        assert_hides(&seen, &dig(&arguments, ""), &["bury(", "treasure(", "?owner", "mine("]);
        assert_has(&seen, &["a secret move", "dig(3)", "guess"]);
    }
    let seen = kuhn("run", &format!("{DEAL} --trace --show-facts --view second"), "");
    assert_hides(&seen, &kuhn("run", &format!("{DEAL} --trace"), ""), &["jack", "deal", "deck"]);
    assert_has(&seen, &["+ card(second, king)"]);
    assert_has(&kuhn("match", "random random --view first", ""), &["give `--trace` too"]);
}

#[cfg(feature = "studio")]
#[test]
fn an_exported_page_holds_one_seats_view() {
    let folder = Folder::with(&[("dig.rules", DIG)]);
    for (page, view) in [("seen.html", "--view seeker"), ("whole.html", "")] {
        folder
            .gatta(&format!("debug dig.rules random random --moves 'bury(3)' --html {page} {view}"))
            .output();
    }
    assert_hides(&folder.read("seen.html"), &folder.read("whole.html"), &["bury(3)", "treasure(hider, 3)"]);
}

#[test]
fn a_starter_policy_suits_a_game_that_hides_anything() {
    for game in ["kuhn", "rps", "dilemma", "battleship"] {
        let rules = std::fs::read_to_string(root().join(format!("examples/{game}.rules"))).unwrap();
        let folder = Folder::with(&[("game.rules", &rules)]);
        folder.gatta("new policy game.rules mine.rules").output();
        let starter = folder.read("mine.rules");
        assert!(starter.contains("is you") && !starter.contains("deck("), "{starter}");
        folder.gatta("test mine.rules").output();
    }
}
