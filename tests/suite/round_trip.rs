//! Whatever gatta writes, it reads back as the same values.

use serde_json::Value;

use crate::support::Folder;

const COUNT: usize = 40;

const ATOMS: [&str; 34] = [
    "0",
    "-7",
    "9223372036854775807",
    "-9223372036854775808",
    "0.1",
    "-2.5e-300",
    "1e300",
    "5e-324",
    "0.30000000000000004",
    "true",
    "plain",
    "नेपाल",
    "Maya",
    "symbol(\"UK\")",
    "symbol(\"PI\")",
    "symbol(\"LIMIT\")",
    "symbol(\"Size\")",
    "symbol(\"lower\")",
    "BIG",
    "move",
    "\"\"",
    "\"plain\"",
    "\"12\"",
    "\"true\"",
    "\" spaced \"",
    "\"a,b;c\\td\"",
    "\"line\\nbreak\\r\"",
    "\"\\\"quoted\\\" \\\\\"",
    "\"{{braces}}\"",
    "\"=SUM(A1)\"",
    "\"// no comment\"",
    "\"\\u{7f}\\u{1}🙂\"",
    "\"[1]\"",
    "[]",
];

fn value(state: &mut u64, depth: u32) -> String {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    let drawn = (*state >> 33) as usize;
    match drawn % 6 {
        0 if depth > 0 => format!("[{}, {}]", value(state, depth - 1), value(state, depth - 1)),
        1 if depth > 0 => format!("box({})", value(state, depth - 1)),
        _ => ATOMS[drawn / 6 % ATOMS.len()].to_owned(),
    }
}

/// Declarations, with a list of random values, and names that a symbol could be mistaken for.
fn declarations(mut seed: u64) -> String {
    let values: Vec<String> = (0..COUNT).map(|_| format!("[{}]", value(&mut seed, 2))).collect();
    format!(
        "const LIMIT = 3  const lower = 4  enum Size {{ BIG, small }}  fact boxed(inside: any)  fact item(n: int, v)
         fn box(?inside) -> fact {{ boxed(?inside) }}
         fn wanted(?n: int) {{ [{}][?n][0] }}\n",
        values.join(", ")
    )
}

fn lines(list: &Value) -> String {
    list.as_array().unwrap().iter().map(|line| format!("{}\n", line.as_str().unwrap())).collect()
}

#[test]
fn facts_come_back_from_every_kind_of_file() {
    for seed in 0..6 {
        let declarations = declarations(seed);
        let writer = format!("{declarations} init {{ for ?n in 0..{COUNT} {{ item(?n, wanted(?n)) }} }}");
        let folder = Folder::with(&[("writer.rules", &writer), ("reader.rules", &declarations)]);
        let written = folder.gatta("run writer.rules --json").json()["facts"].clone();
        folder.write("json.facts", lines(&written));
        folder.write("shown.facts", folder.gatta("run writer.rules --show-facts").output());
        let outputs = ["item.facts", "item.csv", "item.tsv", "item.json", "item.jsonl"];
        folder.gatta(&format!("run writer.rules --out {}", outputs.join(" --out "))).output();
        for file in outputs.into_iter().chain(["json.facts", "shown.facts"]) {
            let read = folder.gatta(&format!("run reader.rules --facts {file} --json")).json();
            assert_eq!(read["facts"], written, "seed {seed}, {file}");
        }
    }
}

#[test]
fn moves_come_back_from_memory_records_and_solutions() {
    for seed in 0..6 {
        let game = format!(
            "game g {{ players solo }} {} fact at(n: int) key() init {{ at(0) }}
             move say(?v) {{ when at(?n), let ?v = wanted(?n) then assert at(?n + 1), if ?n + 1 == {COUNT} {{ win solo }} }}",
            declarations(seed)
        );
        let policy = "policy for \"g.rules\" fact seen(m) lasts forever
            rule note { when legal(?m), not seen(?m) then assert seen(?m), print \"new\" }";
        let folder = Folder::with(&[("g.rules", &game), ("p.rules", policy)]);
        let command = "match g.rules p.rules --games 1 --seed 1 --memory m.facts --record r.jsonl";
        assert!(folder.gatta(command).error(0).contains("new"));
        assert_eq!(folder.gatta(command).error(0), "", "seed {seed}");
        let recorded: Value = serde_json::from_str(folder.read("r.jsonl").lines().last().unwrap()).unwrap();
        assert_eq!(folder.gatta("solve g.rules --json").json()["line"], recorded["moves"]);
        let moves = shlex::try_quote(&lines(&recorded["moves"])).unwrap().into_owned();
        assert!(
            folder.gatta(&format!("run g.rules --show-facts --moves {moves}")).output().contains("won(solo)")
        );
        assert!(folder.gatta("play --replay r.jsonl").output().contains("solo"));
    }
}

#[test]
fn a_first_version_memory_with_bare_capitals_loads() {
    let folder = Folder::of_faults();
    let command = "match lands.rules menace random --games 20 --seed 1 --memory m.facts";
    folder.gatta(command).output();
    folder.write("m.facts", folder.read("m.facts").replace("symbol(\"UK\")", "UK"));
    folder.gatta(command).output();
    assert!(folder.read("m.facts").contains("symbol(\"UK\")"));
}
