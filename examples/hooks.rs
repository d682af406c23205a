//! Gives a game a native twin, and checks that it plays as the rules do: `cargo run --example hooks`.

use gatta::{Context, Error, Fact, GameHook, Hook, Loader, Match, Turn, Value};

/// The hooks carry this text, and switch off if the loaded game says anything else.
const GAME: &str = r#"
native "race" game race { players hare, tortoise }

fact total(n: int) key()
init { total(0) }

native "race.is_prime" fn is_prime(?n: int) -> bool {
  ?n > 1 and not { ?divisor in 2..?n, ?n % ?divisor == 0 }
}

/// Add up to five to the total.
move add(?n) {
  when total(?total), ?n in 1..=5
  then assert total(?total + ?n)
}

/// Whoever makes a prime above 100 has lost.
rule prime {
  when total(?total), ?total > 100, is_prime(?total), turn(?next)
  then win ?next
}
"#;

fn is_prime(n: i64) -> bool {
    n > 1 && (2..=n.isqrt()).all(|divisor| n % divisor != 0)
}

struct Race;

impl GameHook for Race {
    fn legal_moves(&self, _: &Context) -> Option<Vec<Fact>> {
        Some((1..=5).map(|n| Fact::new("add", [n])).collect())
    }

    fn play(&self, turn: &mut Turn, chosen: &Fact) -> Option<()> {
        let only_field = |kind| Some(turn.position().facts(kind).first()?.fields()[0].clone());
        let (Value::Int(total), [Value::Int(n)]) = (only_field("total")?, chosen.fields()) else {
            return None;
        };
        let next = if only_field("turn")? == Value::symbol("hare") { "tortoise" } else { "hare" };
        turn.assert(&Fact::new("total", [total + n]));
        turn.assert(&Fact::new("turn", [Value::symbol(next)]));
        if total + n > 100 && is_prime(total + n) {
            turn.win(next);
        }
        Some(())
    }
}

fn main() -> Result<(), Error> {
    let prime_test = Hook::function("race.is_prime", GAME, |_, arguments| match arguments {
        [Value::Int(n)] => Some(is_prime(*n).into()),
        _ => None,
    });
    let loader = Loader::new().file("race.rules", GAME).hook(prime_test).hook(Hook::game("race", GAME, Race));
    let mut reports = Vec::new();
    for uses_hooks in [true, false] {
        let game = loader.clone().use_hooks(uses_hooks).game("race.rules")?;
        assert!(game.warnings().is_empty(), "a hook is off");
        let random = loader.policy("random", &game)?;
        let report = Match::new(&game, [random.clone(), random]).games(1000).play()?;
        println!("hooks {uses_hooks}: {} moves a game", report.mean_length);
        reports.push(report);
    }
    assert_eq!(reports[0], reports[1]);
    Ok(())
}

#[test]
fn the_hooks_play_as_the_rules_do() {
    main().unwrap();
}
