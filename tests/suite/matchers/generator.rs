//! Random programs, games and policies.

use super::conditions::Writer;

const STRATEGIES: [&str; 8] =
    ["lex", "mea", "depth", "breadth", "simplicity", "complexity", "order", "random"];
const ASSERTED: [&str; 8] = ["a", "a", "a", "b", "b", "c", "m", "l"];

/// Churns facts, lists and strings. Rules of a lower priority wait for thousands of firings at a time.
const CLOCK: &str = r#"
fact clock(time: int, litter) key()
const PADDING = join(collect("........" for ?i in 1..=100), "")
init { clock(1, []) }
rule tick priority 1 {
  when clock(?t, _), ?t % 4500 != 0
  then
    assert clock(?t + 1, [?t, "{?t}{PADDING}"])
    retract a(?t % 3, div(?t, 3) % 4), assert a(div(?t, 5) % 3, ?t % 4)
    retract l([?t % 3, _], _), assert l([?t % 3, div(?t, 7) % 4], "made at {?t}")
}
rule wind { when clock(?t, _), ?t % 4500 == 0 then assert clock(?t + 1, []) }
"#;

/// A tiny program. Seeds take the strategies in turn.
pub fn program(seed: u64) -> String {
    let mut w = Writer::new(seed);
    let world = w.world();
    let rules: String = (0..2 + w.below(3)).map(|number| w.rule(number)).collect();
    format!("strategy {}\n{world}{rules}", STRATEGIES[seed as usize % 8])
}

/// A program that never runs out of activations.
pub fn endless_program(seed: u64) -> String {
    program(seed) + CLOCK
}

/// A program whose last rule asserts `goal()` if some conditions hold.
pub fn program_with_goal(seed: u64) -> String {
    let mut w = Writer::new(seed);
    let world = w.world();
    let conditions = w.scoped(|w| format!("{}, {}", w.source(1), w.conditions(2, 2)));
    format!(
        "{world}fact goal()\nrule reach priority -9 {{ when exists {{ {conditions} }} then assert goal() }}\n"
    )
}

/// A game, and a policy for it.
pub fn game_and_policy(seed: u64) -> (String, String) {
    let mut w = Writer::new(seed);
    let mut game = format!("game toy {{ players one, two }}\n{}", w.world());
    game += "move add(?n) { when ?n in 0..=2, not c(?n) then assert c(?n) }\n";
    for _ in 0..=w.below(3) {
        game += &w.scoped(|w| {
            let source = w.source(1);
            let rest = w.condition(1);
            let name = w.pick(&["push", "pull"]);
            let field = w.pick(&w.scope.clone());
            let actions = w.some(2, Writer::action);
            format!("move {name}(?n) {{ when {source}, {rest}, let ?n = {field} then {actions} }}\n")
        });
    }
    if w.one_in(2) {
        let weight = w.pick(&["", "weight ?n + 1"]);
        let action = w.action();
        game += &format!(
            "chance roll(?n) {weight} {{ when ?f <- c(1), ?n in 0..=2 then {action}, retract ?f, assert b(?n, 1) }}\n"
        );
    }
    for number in 0..=w.below(3) {
        game += &w.scoped(|w| {
            let kind = w.pick(&ASSERTED);
            let pattern = w.pattern_of(kind);
            let rest = w.conditions(2, 1);
            let priority = w.below(2);
            let actions = match w.below(6) {
                0 => "win one".into(),
                1 | 2 => format!("{}, retract ?f", w.action()),
                _ => "retract ?f".into(),
            };
            format!(
                "rule settle{number} priority {priority} {{ when ?f <- {pattern}, {rest} then {actions} }}\n"
            )
        });
    }
    (game, w.policy(STRATEGIES[seed as usize % 8]))
}

impl Writer {
    /// The kinds, the first facts, a query, two functions and perhaps some rules that derive.
    fn world(&mut self) -> String {
        let [t0, t1, t2, t3, t4, t5] =
            [(); 6].map(|()| self.pick(&["0..=3", "0..=3", "0..=3", "int", "any", "float"]));
        let key = self.pick(&["", "", "key(x)", "key(x, y)"]);
        let memo = self.pick(&["", "memo "]);
        let mut text = format!(
            "enum Colour {{ red, green, blue }}\nconst STEPS = [[0, 1], [1, 0], [1, -1], [0, 1]]\n\
             fact a(x: {t0}, y: {t1})\nfact b(x: {t2}, y: {t3}) {key}\nfact c(x: {t4})\n\
             fact m(x: {t5}, colour: Colour) key(x)\nfact l(pair, note)\nfact d(x, y: 0..=3)\nfact e(x)\n"
        );
        let facts: Vec<String> = (0..8 + self.below(10)).map(|_| self.fact()).collect();
        text += &format!("init {{ {} }}\n", facts.join(", "));
        self.kinds = ASSERTED.into();
        self.negatable = ASSERTED.into();
        self.scope = vec!["?x".into()];
        text += &format!("{memo}fn tally(?x) {{ {} }}\n", self.aggregate(0));
        text += &self
            .scoped(|w| format!("fn lookup(?x) {{ if {} {{ {} }} else {{ 0 }} }}\n", w.source(0), w.atom()));
        self.scope.push("?y".into());
        let head = self.pick(&["a(?x, ?y)", "a(?x, ?z), b(?z, ?y)", "(a(?x, ?y) or b(?y, ?x))"]);
        text += &format!("query linked(?x, ?y) {{ {head}, {} }}\n", self.condition(1));
        self.scope.clear();
        text += &self.named_actions();
        self.may_call = true;
        if self.one_in(2) {
            text += &self.stratum("d");
            text += &self.stratum("e");
        }
        text
    }

    /// Rules that derive a kind, perhaps from itself. Only later rules may negate it.
    fn stratum(&mut self, kind: &'static str) -> String {
        let mut text = String::new();
        for number in 0..=self.below(3) {
            text += &self.scoped(|w| {
                let source = w.source(1);
let rest = w.condition(1);
let priority = w.below(3);
                let fields = if kind == "d" { format!("{}, {}", w.value(), w.value()) } else { w.value() };
                format!("rule {kind}{number} priority {priority} {{ when {source}, {rest} then derive {kind}({fields}) }}\n")
            });
            self.kinds.push(kind);
        }
        self.kinds.push(kind);
        self.negatable.extend([kind, kind]);
        text
    }

    /// A value that fits every field.
    pub fn value(&mut self) -> String {
        format!("({}) % 4", self.expression())
    }

    fn fact(&mut self) -> String {
        let x = self.value();
        let y = self.value();
        match self.pick(&ASSERTED) {
            "c" => format!("c({x})"),
            "m" => format!("m({x}, {})", self.pick(&["red", "green", "blue"])),
            "l" => format!("l([{x}, {y}], \"note {{{x}}}\")"),
            kind => format!("{kind}({x}, {y})"),
        }
    }

    pub fn action(&mut self) -> String {
        if self.may_call && self.one_in(8) {
            return self.action_call();
        }
        let fact = self.fact();
        match self.below(10) {
            0 | 1 => format!("retract {fact}"),
            2 => format!("retract {}({}, _)", self.pick(&["a", "b", "m"]), self.atom()),
            3 => format!("retract {fact}, assert {fact}"),
            4 => self
                .scoped(|w| format!("{} {} {{ assert {} }}", w.pick(&["if", "for"]), w.source(0), w.fact())),
            _ => format!("assert {fact}"),
        }
    }

    fn rule(&mut self, number: usize) -> String {
        self.scoped(|w| {
            let (conditions, first) = if w.one_in(2) {
                let kind = w.pick(&["a", "b", "c", "m"]);
                let conditions = format!("?f <- {}, {}", w.pattern_of(kind), w.conditions(2, 2));
                let modify = format!("modify ?f (x: {}), ", w.value());
                (conditions, w.pick(&["retract ?f, ", &modify, &modify]).to_owned())
            } else {
                (w.conditions(3, 2), String::new())
            };
            let actions = w.some(3, Self::action);
let priority = w.pick(&[0, 0, 0, 0, 0, 1, -1]);
            let halt = if w.one_in(12) { ", halt" } else { "" };
            format!("rule r{number} priority {priority} {{\n  when {conditions}\n  then {first}{actions}{halt}\n}}\n")
        })
    }

    fn policy(&mut self, strategy: &str) -> String {
        let ties = self.pick(&["first", "random"]);
        let lasts = self.pick(&["", "lasts game", "lasts forever"]);
        let mut text =
            format!("policy for \"toy.rules\"\nstrategy {strategy}\nties {ties}\nfact seen(x, y) {lasts}\n");
        self.kinds.extend(["seen", "seen"]);
        self.negatable.extend(["seen", "seen"]);
        for number in 0..2 + self.below(3) {
            text += &self.scoped(|w| {
                let subject = match w.below(3) {
                    0 => format!("?m <- add({})", w.bind()),
                    _ => "legal(?m)".into(),
                };
                let mut conditions = format!("{subject}, {}", w.conditions(2, 1));
                if w.one_in(3) {
                    let value = w.aggregate(0);
                    conditions += &format!(", let {} = after(?m, {value})", w.bind());
                }
                let x = w.value();
                let y = w.value();
                let action = match w.below(8) {
                    0 => "choose ?m".into(),
                    1 => "avoid ?m".into(),
                    2 | 3 => format!("assert seen({x}, {y})"),
                    4 => format!("retract seen({x}, _)"),
                    5 => "score ?m += after(?m, count(legal(_)))".into(),
                    _ => format!("score ?m += {x}"),
                };
                format!("rule think{number} {{ when {conditions} then {action} }}\n")
            });
        }
        text
    }
}
