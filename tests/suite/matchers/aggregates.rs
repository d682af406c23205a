//! Random programs with enough facts for views, hoisted expressions, ordered indexes and ranked supports.

use gatta::{Engine, Loader};

use super::conditions::Writer;
use super::programs::run;
use super::transcript::Trial;

const STRATEGIES: [&str; 8] = ["lex", "order", "mea", "depth", "breadth", "simplicity", "order", "random"];
const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

/// Changes a few facts at every `PAUSE`th firing, and makes enough garbage to have rows and values reclaimed.
const CLOCK: &str = r#"
fact clock(time: int, litter) key()
const PADDING = join(collect("........" for ?i in 1..=100), "")
init { clock(1, "") }
rule tick priority 2 {
  when clock(?t, _), ?t % PAUSE != 0
  then assert clock(?t + 1, if PAUSE > 2 { "{?t}{PADDING}" } else { "" })
}
rule stir priority 3 {
  when clock(?t, _), ?t % STIR == 1
  then
    retract p(?t % 3, ?t * 7 % 24), assert p(?t * 5 % 3, ?t * 11 % 24)
    if ?t % 5 < 2 { assert done(?t * 13 % 24) } else { retract done(?t * 3 % 24) }
}
rule wind priority -1 { when clock(?t, _), ?t % PAUSE == 0 then assert clock(?t + 1, "") }
"#;

pub fn program(seed: u64, pause: u64) -> String {
    let mut w = Writer::new(seed);
    let [t0, t1, t2] = [(); 3].map(|()| w.pick(&["int", "int", "int", "int", "any", "float"]));
    let mut text = format!(
        "strategy {}\nconst PAUSE = {pause}\nconst STIR = {}\n\
         fact p(group: {t0}, v: {t1})\nfact q(low: int, high: {t2})\nfact done(v: int)\nfact team(group: int)\n\
         fact level(v: int) key()\nfact phase(now: symbol) key()\nfact reach(v: int)\nfact flag(v)\n\
         query open(?g, ?v) {{ p(?g, ?v), not done(?v) }}\n\
         fn least(?g: int) {{ min(?v for p(?g, ?v)) }}\nfn size() {{ count(open(_, ?v)) }}\n\
         fn is_done(?v) {{ exists done(?v) }}\n\
         init {{ level(9), phase(on), team(0), team(1), team(2) }}\n{CLOCK}",
        STRATEGIES[seed as usize % 8],
        if pause > 2 { 97 } else { 2 },
    );
    for _ in 0..14 + w.below(20) {
        let low = w.below(24);
        text += &format!("init {{ p({}, {}), q({low}, {}) }}\n", w.below(3), w.below(24), low + w.below(4));
    }
    if w.one_in(2) {
        text += "rule root priority 1 { when level(?v) then derive reach(?v) }\n";
        for number in 0..=w.below(3) {
            let conditions = w.pick(&[
                "reach(?a), q(?a, ?b)",
                "reach(?a), q(?b, ?a)",
                "reach(?a), ?b in [?a - 1, ?a + 1], p(_, ?b)",
                "reach(?a), p(0, ?b), abs(?a - ?b) < 4, not done(?a)",
                "done(?b), exists reach(?b + 1)",
                "p(1, ?b), count(done(_)) > 3",
            ]);
            text +=
                &format!("rule spread{number} priority 1 {{ when {conditions} then derive reach(?b) }}\n");
        }
    }
    for number in 0..2 + w.below(2) {
        text += &rule(&mut w, number);
    }
    text
}

fn rule(w: &mut Writer, number: usize) -> String {
    let head = w.pick(&[
        "?f <- p(?g, ?v)",
        "?f <- p(?g, ?v), not done(?v)",
        "team(?g), ?f <- p(?g, ?v)",
        "phase(on), ?f <- p(?g, ?v)",
        "level(?v), ?f <- p(?g, _)",
        "level(?top), team(?g), ?f <- p(_, ?v)",
        "?f <- p(?g, ?v), level(?top), ?v <= ?top + 6",
    ]);
    let mut conditions = head.to_owned();
    if w.one_in(4) {
        conditions = format!("{}, {conditions}", guard(w));
    }
    for index in 0..=usize::from(w.one_in(3)) {
        conditions += &format!(", {}", condition(w, index));
    }
    if w.one_in(5) {
        conditions += ", team(?other)";
    }
    let actions =
        if w.one_in(5) { format!("derive flag({})", w.pick(&["?g", "?v", "0"])) } else { w.some(2, action) };
    format!(
        "rule test{number} priority {} {{\n  when {conditions}\n  then {actions}\n}}\n",
        w.pick(&[-1, -1, 0, 1])
    )
}

fn action(w: &mut Writer) -> String {
    let value = format!("(?v * {} + {}) % 24", 1 + w.below(6), w.below(24));
    match w.below(12) {
        0 | 1 => "retract ?f".to_owned(),
        2 => format!("assert p((?g + 1) % 3, {value})"),
        3 | 4 => "assert done(?v)".to_owned(),
        5 => format!("retract done({value})"),
        6 => format!("assert level({value})"),
        7 => format!("retract q(?v, _), assert q({value}, ?v + 2)"),
        8 => format!("assert phase({})", w.pick(&["on", "off"])),
        9 => format!("assert p(?g, {value} + 0.0), retract phase(on), assert phase(on)"),
        _ => format!("print {} otherwise 0", aggregate(w, "?g")),
    }
}

/// The matches that an aggregate or a `not` ranges over. They bind `?w`.
fn source(w: &mut Writer, group: &str) -> String {
    let from = if group == "?g" { w.pick(&["?g", "?g", "?v"]) } else { "2" };
    let group = w.pick(&["_", "_", group]);
    let source = w.pick(&[
        "p(GROUP, ?w)",
        "p(GROUP, ?w)",
        "p(GROUP, ?w), not done(?w)",
        "p(GROUP, ?w), ?w > 6",
        "open(GROUP, ?w)",
        "p(GROUP, ?x), q(?x, ?w)",
        "p(GROUP, ?w), not is_done(?w)",
        "(p(GROUP, ?w) or done(?w))",
        "done(?w), p(GROUP, ?w)",
        "reach(?w)",
        "p(GROUP, ?w), ?w > FROM",
        "p(?h, ?w), ?h != FROM, not done(?w)",
        "q(?w, ?end), ?end <= FROM + 9",
    ]);
    source.replace("GROUP", group).replace("FROM", from)
}

fn aggregate(w: &mut Writer, group: &str) -> String {
    let source = source(w, group);
    let item = w.pick(&["?w", "?w", "?w", "?w + 1", "?w / 2", "max(?high for q(?w, ?high))"]);
    match w.below(10) {
        0 | 1 => format!("count({source})"),
        2 => "size()".to_owned(),
        3 => format!("least({group})"),
        _ => {
            format!("{}({item} for {source})", w.pick(&["min", "max", "min", "max", "sum", "mean", "first"]))
        }
    }
}

/// A test that reads no variable.
fn guard(w: &mut Writer) -> String {
    match w.below(4) {
        0 => format!("{} done({})", w.pick(&["not", "exists"]), w.pick(&["_", "3"])),
        1 => format!("{}(forall {} => done(?w))", w.pick(&["", "not "]), source(w, "1")),
        _ => format!("{} {} {}", aggregate(w, "1"), w.pick(&COMPARISONS), w.below(16)),
    }
}

fn condition(w: &mut Writer, index: usize) -> String {
    let op = w.pick(&COMPARISONS);
    let order = w.pick(&COMPARISONS[2..]);
    let quantifier = w.pick(&["not", "not", "exists"]);
    match w.below(14) {
        0..=2 => format!("?v {op} {}", aggregate(w, "?g")),
        3 => format!("{} {op} {}", aggregate(w, "?g"), w.pick(&["?v", "?v + 1", "4", "?g"])),
        4 => format!("let ?a{index} = {}, ?v {op} ?a{index}", aggregate(w, "?g")),
        5 | 6 => {
            format!("{quantifier} {{ {}, ?w {order} {} }}", source(w, "?g"), w.pick(&["?v", "?v", "?v - 2"]))
        }
        7 => format!("forall {} => {}", source(w, "?g"), w.pick(&["done(?w)", "q(?w, _)", "?w >= ?v"])),
        8 => format!("q(?lo{index}, ?hi{index}), ?lo{index} <= ?v, ?v {order} ?hi{index}"),
        9 => format!("q(?lo{index}, _), abs(?lo{index} - ?v) {order} 2"),
        10 => format!("count(q(?low, ?high), ?v - ?low < 3, ?high + 1 >= ?v) {op} 3"),
        11 => format!("q({}, _)", aggregate(w, "?g")),
        12 => format!("{quantifier} {{ p(?h, ?w), [?w, ?h] {order} [?v, ?g] }}"),
        _ => guard(w),
    }
}

#[test]
fn programs_with_aggregates_fire_alike() {
    Trial { seeds: 480, firing_limit: 200, lively: ("fired test", 8) }
        .compare(|seed| vec![("toy.rules", program(seed, 2))], run);
}

#[test]
fn long_runs_with_aggregates_fire_alike() {
    Trial { seeds: 8, firing_limit: 6_000, lively: ("fired test", 3) }
        .compare(|seed| vec![("toy.rules", program(seed, 1_500))], run);
}

/// The clock changes what this count reads at every firing. Counting afresh would try 40 rows each time.
#[test]
fn the_clock_of_these_programs_has_a_view_built() {
    let text = format!(
        "const PAUSE = 2  const STIR = 2  fact p(group: int, v: int)  fact done(v: int)  {CLOCK}
         init {{ for ?v in 1..=40 {{ p(7, ?v + 24) }} }}
         rule never {{ when count(p(_, ?v), not done(?v)) < 5 then halt }}"
    );
    let mut engine =
        Engine::new(&Loader::new().file("toy.rules", text).program("toy.rules").unwrap()).unwrap();
    for _ in 0..150 {
        engine.step().unwrap();
    }
    assert!(engine.steps() < 20 * 150, "{}", engine.steps());
}
