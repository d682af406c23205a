//! On generated games: nothing leaks, and guesses have the right odds.

use std::collections::BTreeMap;

use gatta::{DecidedBy, Decision, Game, Hook, Loader, Options, Player, Policy, Position, Value};

use super::generator::{self, History, information_sets, is_visible};

const GAMES: u64 = 24;

const WORTH: &str = "fn worth(?me: symbol) -> int { points(?me) + 10 * highest() + count(played(_, _)) }";
const HOOKED: &str = "native \"count\" fn cards() -> int { sum(?n for card(_, ?n)) }";

/// Each reads the position in its own way.
fn policies() -> Vec<String> {
    let scoring =
        |amount: &str| format!("rule r {{ when me(?me), legal(?move) then score ?move += {amount} }}");
    vec![
        "ties first  rule r { when legal(?move), card(_, ?n), strong(_) or mark(_, _) then score ?move += ?n }".to_owned(),
        "rule r { when played(?p, ?move) then print [?p, ?move] }".to_owned(),
        scoring("sum(points(?p) for player(?p)) + highest()"),
        scoring("position() % 1000"),
        format!("{HOOKED} {}", scoring("cards() + after(?move, cards())")),
        scoring("sum(after(?move, highest() + position() % 7 + count(played(_, _)), sample: ?i) for ?i in 1..=3)"),
        format!(
            "memo fn deep(?n: int) -> int {{
               if ?n == 0 or over() {{ highest() + count(legal(_)) }} else {{ sum(after(?m, deep(?n - 1)) for legal(?m)) }}
             }}
             {}",
            scoring("deep(2)")
        ),
        "fact last(n: int) key() lasts game
         rule r priority 1 { when not last(highest()) then assert last(highest()) }
         rule s { when last(?n), legal(?move) then score ?move += ?n + random(1..=3) }"
            .to_owned(),
        "extends minimax".to_owned(),
        "extends menace".to_owned(),
        format!("{WORTH} search alphabeta(depth: 2, evaluate: worth)"),
        format!("{WORTH} search expectimax(depth: 1, samples: 3, evaluate: worth)"),
        format!("{WORTH} search selective(depth: 2, samples: 2, evaluate: worth)"),
        "search mcts(playouts: 12)".to_owned(),
        format!("{WORTH} fn lean(?m: fact) -> int {{ highest() }} search mcts(playouts: 8, evaluate: worth, prior: lean)"),
        "search mcts(playouts: 6, rollout: \"rollout.rules\")".to_owned(),
        "search mcts(playouts: 4, rollout: alphabeta)".to_owned(),
    ]
}

fn loader(text: &str) -> Loader {
    let hook = Hook::function("count", &format!("{text} {HOOKED}"), |context, _| {
        Some(Value::Int(context.facts("card").iter().map(|card| card.fields()[1].as_int().unwrap()).sum()))
    });
    let rollout = "policy for any  rule r { when legal(?move) then score ?move += (position() + count(played(_, _))) % 3 }";
    Loader::new().hook(hook).file("game.rules", text).file("rollout.rules", rollout)
}

/// All that a policy decides, scores, prints and explains at its turns along a history.
fn behaviour(game: &Game, policy: &Policy, history: &History, seed: u64) -> Vec<String> {
    let seat = history.position.turn();
    let mut position = Position::with_options(game, Options::new().seed(seed)).unwrap();
    let mut player = Player::with_options(policy, &position, Options::new().seed(7)).unwrap();
    let mut lines = Vec::new();
    for next in history.moves.iter().map(Some).chain([None]) {
        if position.turn() == seat && !position.is_chance_due() {
            let explanation = player.explain_moves(&position, &position.legal_moves(), 5).unwrap();
            let decision = player.decide(&position).unwrap();
            assert_eq!(decision, explanation.decision());
            let nodes =
                if let DecidedBy::Search(search) = &explanation.decided_by { search.nodes } else { 0 };
            let scores: Vec<_> = explanation.moves.iter().map(|rated| (rated.score, &rated.line)).collect();
            lines.push(format!("{explanation:#} {scores:?} {nodes} {:?}", player.take_output()));
        }
        if let Some(next) = next {
            position.play(next).unwrap();
        }
    }
    lines
}

/// The policy is compiled for one history and not for the other, so this compares the two back ends as well.
#[test]
fn a_policy_behaves_alike_in_games_that_look_alike() {
    let mut compared = 0;
    for seed in 0..GAMES {
        let text = generator::game(seed);
        let loaders = [loader(&text), loader(&text).compile(false)];
        let games = loaders.each_ref().map(|loader| loader.game("game.rules").unwrap());
        let mut sets = information_sets(&games[0]);
        sets.retain(|set| set[0].position.facts() != set[set.len() - 1].position.facts());
        for (number, body) in policies().iter().enumerate() {
            let set = &sets[(7919 * number + seed as usize) % sets.len()];
            let [first, last] = [0, 1].map(|side| {
                let loader = loaders[side].clone().file("policy.rules", format!("policy for any  {body}"));
                let policy =
                    loader.policy("policy.rules", &games[side]).unwrap_or_else(|error| panic!("{error}"));
                assert!(policy.warnings().is_empty(), "{:?}", policy.warnings());
                behaviour(&games[side], &policy, &set[side * (set.len() - 1)], side as u64)
            });
            assert_eq!(first, last, "{text}\n{body}\n{:?}\n{:?}", set[0].moves, set[set.len() - 1].moves);
            compared += first.len();
        }
    }
    assert!(compared > 400, "only {compared} decisions were compared");
}

#[test]
fn an_agent_is_shown_only_what_it_sees() {
    for seed in 0..GAMES {
        let game = loader(&generator::game(seed)).game("game.rules").unwrap();
        let agent = Policy::from_fn("curious", &game, |position, _| {
            let mut copy = position.clone();
            assert!(!copy.undo() && copy.play(&position.legal_moves()[0]).is_err());
            Err::<Decision, _>(
                format!("{:?} {:?} {:?}", copy.facts(), copy.moves(), copy.legal_moves()).into(),
            )
        });
        for set in information_sets(&game).iter().step_by(5) {
            let mut player = Player::new(&agent, &set[0].position).unwrap();
            let mut shown = |history: &History| player.decide(&history.position).unwrap_err().to_string();
            assert_eq!(shown(&set[0]), shown(&set[set.len() - 1]));
        }
    }
}

#[test]
fn guesses_have_the_odds_that_enumeration_gives() {
    let mut uneven = 0;
    for seed in 0..GAMES {
        let text = generator::game(seed);
        let loader = loader(&text).set("playouts", 1);
        let game = Loader::new().file("game.rules", &text).game("game.rules").unwrap();
        let player =
            Player::new(&loader.policy("mcts", &game).unwrap(), &Position::new(&game).unwrap()).unwrap();
        for set in information_sets(&game).iter().step_by(3) {
            let seat = set[0].position.turn();
            let total: f64 = set.iter().map(|history| history.weights[seat]).sum();
            let mut expected: BTreeMap<String, f64> = BTreeMap::new();
            for history in set {
                let mut unseen = history.position.facts();
                unseen.retain(|fact| !is_visible(fact, game.players()[seat]));
                *expected.entry(format!("{unseen:?}")).or_default() += history.weights[seat] / total;
            }
            let explanation = player.explain(&set[0].position).unwrap();
            assert!(explanation.are_guesses_exact());
            assert_eq!(explanation.guesses.len(), expected.len(), "{text}\n{:?}", set[0].moves);
            for guess in &explanation.guesses {
                let odds = expected[&format!("{:?}", guess.facts)];
                assert!((guess.probability - odds).abs() < 1e-9, "{text}\n{:?}\n{guess:?}", set[0].moves);
                uneven += usize::from((odds * expected.len() as f64 - 1.0).abs() > 0.01);
            }
        }
    }
    assert!(uneven > 100, "only {uneven} guesses were likelier or less likely than the rest");
}
