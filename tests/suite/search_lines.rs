//! The lines behind a search's values, and the terms of the evaluations at their ends.

use gatta::{
    Explanation, Fact, LineEnding, Loader, Options, Player, Policy, Position, SearchLine, Term, TermKind,
    Value,
};

use crate::support::{Folder, gatta, gatta_fed, root};

/// Loads an example game with some of its parameters set, and a policy for it, such as `hex_search.rules`.
fn example(game: &str, settings: &[(&str, i32)], policy: &str, depth: i32) -> (Position, Policy) {
    let path = |name: &str| match name.ends_with(".rules") {
        true => root().join("examples").join(name).display().to_string(),
        false => name.to_owned(),
    };
    let mut loader = Loader::new();
    for &(name, value) in settings {
        loader = loader.set(name, value);
    }
    let game = loader.game(&path(game)).unwrap();
    let policy = Loader::new().set("depth", depth).policy(&path(policy), &game).unwrap();
    (Position::with_options(&game, Options::new().seed(1)).unwrap(), policy)
}

/// A policy for tic-tac-toe, in the position after these moves.
fn tictactoe(rules: &str, moves: &[[i32; 2]]) -> (Player, Position) {
    let loader = Loader::new().file("mine.rules", format!("policy for tictactoe  ties first\n{rules}"));
    let game = loader.game("tictactoe").unwrap();
    let mut position = Position::new(&game).unwrap();
    let player = Player::new(&loader.policy("mine.rules", &game).unwrap(), &position).unwrap();
    for &square in moves {
        position.play(&Fact::new("place", square)).unwrap();
    }
    (player, position)
}

/// The line of the last legal move of x, after x has taken the centre and o a corner.
fn last_line(rules: &str) -> SearchLine {
    let (player, position) = tictactoe(rules, &[[2, 2], [1, 1]]);
    let mut explanation = player.explain_moves(&position, &[Fact::new("place", [3, 3])], usize::MAX).unwrap();
    explanation.moves.pop().unwrap().line.unwrap()
}

/// Explains every `stride`th decision of a random game, asking about the first and the last legal move.
fn along_a_game(mut position: Position, policy: &Policy, stride: usize, count: usize) -> Vec<Explanation> {
    let player = Player::new(policy, &position).unwrap();
    let mut explanations = Vec::new();
    for turn in 0..stride * count {
        position.play_chance().unwrap();
        let legal = position.legal_moves();
        if legal.is_empty() {
            break;
        }
        if turn % stride == stride - 1 {
            let asked = [legal[0].clone(), legal[legal.len() - 1].clone()];
            let max_terms = [3, 12, 400][explanations.len() % 3];
            let explanation = player.explain_moves(&position, &asked, max_terms).unwrap();
            check_terms(&explanation, max_terms);
            explanations.push(explanation);
        }
        let scattered = (turn as u64 + 1).pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        position.play(&legal[scattered as usize % legal.len()]).unwrap();
    }
    explanations
}

fn check_terms(explanation: &Explanation, max_terms: usize) {
    let played = explanation.moves[explanation.chosen.unwrap()].line.as_ref().unwrap();
    assert_eq!(played.terms.is_some(), played.evaluation.is_some(), "{played}");
    for line in explanation.moves.iter().filter_map(|candidate| candidate.line.as_ref()) {
        if let Some(terms) = &line.terms {
            assert_eq!(Some(terms.value), line.evaluation, "{line}");
            assert!(rows_that_add_up(terms) <= max_terms, "{line}");
        }
        if let Some(differences) = &line.differences {
            assert_eq!(differences.value, line.evaluation.unwrap() - played.evaluation.unwrap());
            assert!(rows_that_add_up(differences) <= max_terms, "{differences}");
        }
    }
}

/// How many terms are below this one. Every term's parts must add up to it, and none may be 0.
fn rows_that_add_up(term: &Term) -> usize {
    if !term.parts.is_empty() {
        let sum: f64 = term.parts.iter().map(|part| part.value).sum();
        assert!((sum - term.value).abs() < 1e-6, "{term}");
        assert!(term.parts.iter().all(|part| part.value != 0.0 || part.kind == TermKind::Rest), "{term}");
    }
    term.parts.iter().chain(&term.inputs).map(|child| 1 + rows_that_add_up(child)).sum()
}

fn lines_of(explanations: &[Explanation]) -> Vec<&SearchLine> {
    let moves = explanations.iter().flat_map(|explanation| &explanation.moves);
    moves.map(|candidate| candidate.line.as_ref().unwrap()).collect()
}

#[test]
fn the_evaluation_at_the_end_of_every_line_is_the_searchs_value() {
    let cases = [
        ("connect4.rules", &[][..], "connect4_search.rules", 4, 2),
        ("gomoku", &[("size", 6)], "gomoku_search.rules", 2, 3),
        ("draughts.rules", &[], "draughts_search.rules", 3, 5),
        ("hex.rules", &[("size", 4)], "hex_search.rules", 3, 1),
        // A player who takes a box moves again.
        ("boxes.rules", &[("size", 2)], "boxes_search.rules", 3, 1),
    ];
    let mut finished = 0;
    for (game, settings, policy, depth, stride) in cases {
        let (position, policy) = example(game, settings, policy, depth);
        let explanations = along_a_game(position, &policy, stride, 10);
        let mut evaluated = 0;
        for candidate in explanations.iter().flat_map(|explanation| &explanation.moves) {
            let line = candidate.line.as_ref().unwrap();
            assert!(line.is_exact && line.moves[0] == candidate.fact.to_string(), "{game}: {line}");
            if line.end == LineEnding::GameOver {
                finished += 1;
                let plies = 1e9 - candidate.score.abs();
                assert!(candidate.score == 0.0 || plies == line.moves.len() as f64, "{game}: {line}");
            } else {
                evaluated += 1;
                assert!((line.evaluation.unwrap() - candidate.score).abs() < 1e-9, "{game}: {line}");
                assert_eq!(line.moves.len(), depth as usize, "{game}: {line}");
            }
        }
        let is_split = |line: &&SearchLine| line.terms.as_ref().is_some_and(|terms| terms.parts.len() > 1);
        assert!(evaluated >= 20 && lines_of(&explanations).iter().any(is_split), "{game}: {evaluated}");
    }
    assert!(finished >= 10, "{finished}");
}

#[test]
fn a_line_leads_to_a_position_that_has_its_value_and_its_facts() {
    let rules = "search alphabeta(depth: 3, evaluate: worth, order: low, width: 5)  fn low(?m) { ?m.col }
        fn worth(?me) { sum((3 * ?r + ?c) ** 2 for cell(?r, ?c, ?me)) - sum(7 * ?r * ?c for cell(?r, ?c, o)) }";
    let (player, position) = tictactoe(rules, &[]);
    let explanation = player.explain_moves(&position, &position.legal_moves(), usize::MAX).unwrap();
    for line in lines_of(&[explanation]) {
        let mut end = position.clone();
        for text in &line.moves {
            end.play(end.legal_moves().iter().find(|legal| legal.to_string() == *text).unwrap()).unwrap();
        }
        let mut expected = Vec::new();
        for fact in end.facts() {
            let [Value::Int(row), Value::Int(col), mark] = fact.fields() else { continue };
            match mark.to_string().as_str() {
                "x" => expected.push((fact.to_string(), (3 * row + col).pow(2) as f64)),
                "o" => expected.push((fact.to_string(), (-7 * row * col) as f64)),
                _ => {}
            }
        }
        assert_eq!(line.score, expected.iter().map(|(_, value)| value).sum::<f64>(), "{line}");
        let items = line.terms.as_ref().unwrap().parts.iter().flat_map(|part| &part.parts);
        let mut found: Vec<_> = items.map(|item| (item.facts[0].to_string(), item.value)).collect();
        found.sort_by(|a, b| a.0.cmp(&b.0));
        assert_eq!(found, expected, "{line}");
    }
}

#[test]
fn a_mean_is_never_called_exact() {
    for (game, policy, depth, remark) in [
        ("tiles.rules", "tiles_search.rules", 1, "a mean over chance"),
        ("drop7", "features", 2, "a mean over chance"),
        ("drop7", "network", 1, "a mean over 7 samples"),
    ] {
        let (position, policy) = example(game, &[], policy, depth);
        let explanations = along_a_game(position, &policy, 4, if depth == 1 { 4 } else { 2 });
        let lines = lines_of(&explanations);
        for line in &lines {
            let is_mean = line.remarks.iter().any(|remark| remark.contains("is a mean"));
            assert_eq!(line.is_exact, !is_mean, "{line}");
            assert!(is_mean || (line.evaluation.unwrap() - line.score).abs() < 1e-6, "{line}");
        }
        assert!(lines.iter().any(|line| line.to_string().contains(remark)), "{game}");
    }
}

#[test]
fn one_guess_at_the_draws_is_replayed_as_the_search_made_it() {
    let game = Loader::new().game("drop7").unwrap();
    let policy = Loader::new().set("samples", 1).policy("features", &game).unwrap();
    let explanations = along_a_game(Position::new(&game).unwrap(), &policy, 3, 8);
    let lines = lines_of(&explanations);
    assert!(lines.iter().all(|line| line.is_exact));
    assert!(lines.iter().any(|line| line.to_string().contains("one guess at the draws")));
}

#[test]
fn terms_follow_every_kind_of_expression() {
    let line = last_line(
        "search alphabeta(depth: 1, evaluate: worth)
        const BONUS = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
        fn twice(?n) { 2 * ?n }
        fn side() { if turn(o) { -1 } else { 1 } }
        fn rows(?who) { sum(?r for cell(?r, _, ?who)) }
        fn worth(?me) {
          let ?mine = count(cell(_, _, ?me))
          let [?low, _] = [rows(o), 0]
          100 * twice(?mine)
            - (sum(BONUS[?r - 1][?c - 1] // by square
                for cell(?r, ?c, ?me)) - 3)
            + side() * rows(?me) / 2
            + max(rows(o), 0)
            + mean(?k * rows(o) for ?k in [2, 4])
            + (first(?r for cell(?r, 2, o)) otherwise 0)
            + round(sqrt(rows(?me) + 11))
            + 50 * ?low
        }",
    );
    assert!(line.is_exact);
    rows_that_add_up(line.terms.as_ref().unwrap());
    insta::assert_snapshot!(line.to_string());
}

#[test]
fn each_other_ending_is_named() {
    let cases = [
        ("search alphabeta(depth: 2)", LineEnding::Horizon, true, "there is no `evaluate`"),
        ("search alphabeta()", LineEnding::GameOver, true, "ends the game in a draw"),
        ("search mcts(playouts: 300)", LineEnding::Playouts, false, "a mean over playouts"),
        ("search mcts(playouts: 1)", LineEnding::Playouts, false, "budget ended before"),
        (
            "search alphabeta(depth: 2, width: 2)",
            LineEnding::Horizon,
            true,
            "such as `width`, left the move out",
        ),
        (
            "search alphabeta(depth: 2) rule no { then avoid place(3, 3) }",
            LineEnding::Horizon,
            true,
            "A rule avoids",
        ),
    ];
    for (index, (rules, end, is_exact, remark)) in cases.into_iter().enumerate() {
        let line = last_line(rules);
        assert_eq!(
            (line.end, line.is_exact, line.is_separate),
            (end, is_exact, index >= 3),
            "{rules}: {line}"
        );
        assert!(line.moves[0] == "place(3, 3)" && line.to_string().contains(remark), "{rules}: {line}");
    }
    assert!(last_line("search mcts(playouts: 300)").moves.len() > 1);
}

#[test]
fn a_move_that_is_played_without_the_highest_value_says_why() {
    let worth =
        "fn worth(?me) { sum(?r * ?c for cell(?r, ?c, ?me)) - 3 * sum(?r * ?r * ?c for cell(?r, ?c, o)) }";
    let mut outvalued = 0;
    for nodes in (6..40).step_by(3) {
        let rules = format!("search alphabeta(nodes: {nodes}, evaluate: worth)  {worth}");
        let (player, position) = tictactoe(&rules, &[[2, 2], [1, 1], [3, 1], [1, 3]]);
        let explanation = player.explain(&position).unwrap();
        let played = explanation.moves[explanation.chosen.unwrap()].line.as_ref().unwrap();
        let is_outvalued = explanation.moves.iter().any(|candidate| candidate.score > played.score);
        assert!(played.is_exact, "{played}");
        assert_eq!(played.to_string().contains("before its budget ended"), is_outvalued, "{explanation}");
        outvalued += usize::from(is_outvalued);
    }
    assert!(outvalued > 0);
}

#[test]
fn a_measure_and_a_network_are_shown_for_what_they_are() {
    let found = gatta("explain drop7 alphabeta:depth=1 --seed 1 --json").json();
    let line = &found["moves"][0]["line"];
    assert_eq!(line["end"], "measure");
    assert!(line["remarks"].to_string().contains("the game's first measure"), "{line}");
    let found = gatta("explain drop7 network:depth=1 --seed 1 --json").json();
    let network = &found["moves"][0]["line"]["terms"]["parts"][0];
    assert_eq!([&network["kind"], &network["text"]], ["native", "outlook()"]);
}

#[test]
fn endless_and_huge_sums_are_cut() {
    let line = last_line(
        "search alphabeta(depth: 1, evaluate: worth)
        memo fn paths(?n) { if ?n < 2 { count(cell(2, 2, x)) } else { paths(?n - 1) + paths(?n - 2) } }
        fn chain(?n) { if ?n == 0 { 0 } else { count(cell(2, 2, x)) + chain(?n - 1) } }
        fn worth(?_me) { chain(500) + paths(6) }",
    );
    assert_eq!(line.terms.as_ref().unwrap().value, 513.0);
    assert!((50..500).contains(&rows_that_add_up(line.terms.as_ref().unwrap())));
}

const POLICY: &str = "policy for tictactoe  ties first
    search alphabeta(depth: 2, evaluate: worth)
    fn worth(?me) { sum(if ?who == ?me { ?r * ?c } else { -?r * ?c } for player(?who), cell(?r, ?c, ?who)) }";

#[test]
fn explain_and_whynot_give_the_same_account() {
    let folder = Folder::with(&[("mine.rules", POLICY)]);
    let position = "--moves 'place(2, 2) place(1, 1)' --seed 1";
    let explained = folder.gatta(&format!("explain tictactoe mine.rules {position} --move '1 2'")).output();
    insta::assert_snapshot!(explained);
    let account = &explained[explained.find("`place(1, 2)` is legal").unwrap()..];
    let debug = |input| gatta_fed(folder.path(), &format!("debug mine.rules {position}"), input).output();
    assert!(debug("whynot place(1, 2)\n").contains(account));
    assert!(debug("whynot place(1, 2) terms 2\n").contains("3 more terms"));
    let refused = folder.gatta(&format!("explain tictactoe mine.rules {position} --move '1 1'")).error(1);
    assert!(refused.contains("is not a legal move here"), "{refused}");
}

#[test]
fn json_has_a_line_for_every_move_and_terms_for_those_asked_about() {
    let folder = Folder::with(&[("mine.rules", POLICY)]);
    let found = folder.gatta("explain tictactoe mine.rules --move 'place(1, 1)' --json").json();
    assert_eq!(found["search"]["line"], found["moves"][0]["line"]["moves"]);
    for candidate in found["moves"].as_array().unwrap() {
        let line = &candidate["line"];
        let is_asked = candidate["move"] == "place(1, 1)";
        assert_eq!(line["evaluation"], candidate["score"]);
        assert_eq!(line["terms"].is_object(), is_asked || candidate["move"] == found["chosen"]);
        assert_eq!(line["differences"].is_object(), is_asked);
    }
}

#[test]
fn the_manual_shows_what_its_commands_print() {
    let page = std::fs::read_to_string(root().join("docs/explaining.md")).unwrap().replace("\r\n", "\n");
    let blocks = |language: &str| -> Vec<&str> {
        let starts = page.split(&format!("```{language}\n")).skip(1).collect::<Vec<_>>();
        starts.into_iter().map(|rest| rest.split("```").next().unwrap()).collect()
    };
    let folder = Folder::with(&[("lines.rules", blocks("rules")[0])]);
    let mut commands = 0;
    for entry in blocks("console").iter().flat_map(|block| block.split("$ gatta ").skip(1)) {
        let (arguments, shown) = entry.split_once('\n').unwrap();
        let printed = folder.gatta(arguments).output();
        // A block leaves out the start of the output with `...`.
        assert!(printed.ends_with(shown.trim_start_matches("...\n")), "{arguments}:\n{printed}");
        commands += 1;
    }
    assert_eq!(commands, 3);
}
