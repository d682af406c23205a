//! Data in and out: tables and text files as people save them.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Folder, Ran};

const GUESTS: &str =
    "enum Diet { meat, vegan }  fact guest(first_name: string, age: int, height: float, diet: Diet = meat)";

fn load(rules: &str, name: &str, bytes: impl AsRef<[u8]>) -> Ran {
    let folder = Folder::with(&[("a.rules", rules)]);
    fs::write(folder.path().join(name.rsplit('=').next().unwrap()), bytes).unwrap();
    folder.gatta(&format!("run a.rules --facts {name} --json"))
}

fn facts(ran: Ran) -> Value {
    ran.json()["facts"].clone()
}

/// UTF-8 with a mark and CRLF, UTF-16 in both orders with a mark and without, Windows-1252, and no last line break.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("{mark}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let mut forms = vec![
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.trim_end_matches('\n').into(),
    ];
    forms.extend(
        ["\u{feff}", ""]
            .into_iter()
            .flat_map(|mark| [utf16(mark, u16::to_le_bytes), utf16(mark, u16::to_be_bytes)]),
    );
    forms.push(text.chars().map(|c| u8::try_from(c).unwrap()).collect());
    forms
}

#[test]
fn every_form_of_a_table_gives_the_same_facts() {
    let wanted = json!(["guest(\"Hari, Jr\", 1200, 1.5, vegan)", "guest(\"Zoë\", 30, 1.625, meat)"]);
    for (name, text) in [
        ("guest.csv", "first_name,age,height,diet\nZoë,30,1.625,meat\n\"Hari, Jr\",1200,1.5,vegan\n"),
        (
            "Guests.CSV",
            "The party\n\n,,\nDIET , First Name, Height, Age, Note\n, Zoë , 1.625, 30.0, x\n,,,,\nVegan, \"Hari, Jr\" , 1.5, \"1,200\"\n",
        ),
        (
            "guest=people.csv",
            "sep=;\nfirstName;age;height;diet;\nZoë;30;1,625;;\nHari, Jr;1.200;1,5;vegan;\n",
        ),
        (
            "guest=people.txt",
            "first_name\tage\theight\tdiet\nZoë\t30\t1.625\tmeat\nHari, Jr\t1 200\t1.5\tvegan\n",
        ),
        (
            "guest.json",
            "[{\"First Name\": \"Zoë\", \"age\": \"30\", \"height\": 1.625, \"diet\": null},\n [\"Hari, Jr\", 1200, 1.5, \"vegan\"]]\n",
        ),
        ("all.json", "{\"guest\": [[\"Zoë\", 30, 1.625, \"meat\"], [\"Hari, Jr\", 1200, 1.5, \"vegan\"]]}\n"),
        (
            "guest.jsonl",
            "{\"first_name\": \"Zoë\", \"age\": 30, \"height\": 1.625, \"x\": []}\n\n[\"Hari, Jr\", 1200, 1.5, \"vegan\"]\n",
        ),
        ("any.facts", "guest(\"Zoë\", 30, 1.625, meat)\nguest(\"Hari, Jr\", 1200, 1.5, vegan)\n"),
    ] {
        for (form, bytes) in as_saved(text).iter().enumerate() {
            assert_eq!(facts(load(GUESTS, name, bytes)), wanted, "{name}, form {form}");
        }
    }
}

#[test]
fn a_field_with_no_type_takes_what_its_cell_looks_like() {
    let table =
        "n;value\n1;7\n2;2,5\n3;TRUE\n4;maya\n5;New York\n6;007\n7;[1, a]\n8;[1 + 1]\n9;abs(3)\n10;\n";
    let wanted = [
        "7",
        "2.5",
        "true",
        "maya",
        "\"New York\"",
        "\"007\"",
        "[1, a]",
        "\"[1 + 1]\"",
        "\"abs(3)\"",
        "\"\"",
    ];
    let wanted: Value = wanted.iter().zip(1..).map(|(value, n)| format!("item({n}, {value})")).collect();
    assert_eq!(facts(load("fact item(n: int, value)", "item.csv", table)), wanted);
}

#[test]
fn other_columns_and_stray_rows_change_no_value() {
    let rules = "fact p(n, v: float)";
    for (table, wanted) in [
        ("n;v\n1.2;1,234", json!(["p(1.2, 1.234)"])),
        ("n,v\n\"1,2\",1.234\n\"07,08\",2.345", json!(["p(1.2, 1.234)", "p(\"07,08\", 2.345)"])),
        ("n:,v:\nn,v\n12E3,1\nn,v\nb,2\n\u{1a}", json!(["p(b, 2.0)", "p(\"12E3\", 1.0)"])),
    ] {
        assert_eq!(facts(load(rules, "p.csv", table)), wanted, "{table}");
    }
    let unmarked: Vec<u8> = "नाम,v\nगट्टा,1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(facts(load("fact p(नाम, v)", "p.csv", unmarked)), json!(["p(गट्टा, 1)"]));
    assert_eq!(
        facts(load("fact city(n: string)", "cities.csv", b"n\nJOS\xc9\x92S Ren\xe9")),
        json!(["city(\"JOSÉ’S René\")"])
    );
    assert_eq!(facts(load("fact p(n) fact q(n)", "p=all.json", "{\"p\": [1], \"q\": [2]}")), json!(["p(1)"]));
}

#[test]
fn a_fault_is_named_with_its_line_and_column() {
    let csv = |rows: &str| ("guest.csv", format!("first_name,age,height\n{rows}"));
    let json = |text: &str| ("guest.json", text.to_owned());
    for ((name, text), place, cause) in [
        (csv("a,1,2\nb,old,2"), "3:3", "field `age` of `guest` must be an int, but this is \"old\""),
        (csv("a,1.5,2"), "2:3", "must be an int"),
        (csv("a,,2"), "2:3", "but this is empty"),
        (csv("a,1"), "2:1", "nothing for field `height`"),
        (csv("a,1,2,5"), "2:7", "this row has 4 cells, but the header has 3"),
        (csv("\"a,1,2\nb,1,2"), "2:1", "this quote is not closed"),
        (csv("a,1,\"1,625\""), "2:5", "could be a decimal one or stand between thousands"),
        (("guest.csv", "first_name;age;height\na;1;1.625".to_owned()), "2:5", "between thousands"),
        (("guest.csv", String::new()), "1:1", "this file is empty"),
        (json(""), "1:1", "this file is empty"),
        (csv("a,12.000,2"), "2:3", "between thousands"),
        (csv("a,-9223372036854775809,2"), "2:3", "must be an int"),
        (csv("a,\"1,0\",1.625"), "2:9", "between thousands"),
        (("guest.csv", "first_name,age,height,\na,1,2,5".to_owned()), "2:7", "4 cells"),
        (("guest.csv", "first_name,age,height,diet\na,1,2,meat+".to_owned()), "2:7", "must be a `Diet`"),
        (("guest.csv", "first_name,age,height,Diet (usual)\n".to_owned()), "1:23", "did you mean `diet`?"),
        (json("[{\"x\": 1}]"), "1:8", "no key here is a field"),
        (("all.json", "{\"x\": [], \"guest\": {}}".to_owned()), "1:20", "must be in a list"),
        (("guest.csv", "a,1,2\n".to_owned()), "1:1", "no row names the fields of `guest`"),
        (("guest.csv", "first_name,age\n".to_owned()), "1:1", "no column `height`"),
        (("guest.csv", "first_name,age,height,deit\n".to_owned()), "1:23", "did you mean `diet`?"),
        (("guest.csv", "first_name,age,height,AGE\n".to_owned()), "1:23", "two columns"),
        (json("[\n[\"a\", 1, 2, \"fish\"]]"), "2:13", "must be a `Diet`"),
        (json("[{\"age\": 1, \"age\": 2}]"), "1:20", "given twice"),
        (json("[{\"age\": 1},\n]"), "2:1", "this is not JSON"),
        (("a.facts", "guest(\"a\0".to_owned()), "1:9", "zero byte"),
    ] {
        let message = load(GUESTS, name, &text).error(1);
        assert!(
            message.contains(&format!("{name}:{place}")) && message.contains(cause),
            "{text}:\n{message}"
        );
    }
    assert!(load(GUESTS, "people.csv", "age\n").error(2).contains("`guest=people.csv`"));
    assert!(load(GUESTS, "guest.csv", b"PK\x03\x04").error(1).contains("save it as CSV"));
    assert!(load(GUESTS, "guest.csv", b"first_name\nZo\xc3\xab\nZo\xeb").error(1).contains("guest.csv:3:3"));
}

#[test]
fn what_is_written_loads_again_unchanged_and_is_no_formula() {
    let kinds = "const maya = 1  fact text(value: string)  fact loose(value, note: string = \"none\")
        fact typed(name: symbol, size: float, items: [string], inner: fact, is_so: bool)";
    let init = r#"init {
        for ?text in [
            "", " ", "a", " a ", "=1+1", " +1", "-", "@x", "'=1", "''-", "'tis", "'\"a\"", "\"", "a,b;c\td", "a\nb", "a\r\nb", "\t=1", "\u{0}",
            "\n\u{303}", "1", "1,5", "1.5e3", "007", "true", "TRUE", "[1]", "text(\"a\")", "symbol(\"a\")", "{{x}}", "\\", "गट्टा", "\u{feff}", "value"
        ] {
            text(?text), loose(?text, ?text), loose([?text], "")
            typed(symbol("USA"), -0.001, [?text, ?text], text(?text), false)
        }
        for ?value in [-5, 1.234, 1e300, -9223372036854775808, true, hari, symbol("maya"), symbol("TRUE"), [symbol("USA"), [-1]]] {
            loose(?value, "none"), loose(value, "note")
        }
    }"#;
    let folder = Folder::with(&[("make.rules", &format!("{kinds} {init}")), ("read.rules", kinds)]);
    let tables =
        |extension: &str| ["text", "loose", "typed"].map(|kind| format!("{kind}.{extension}")).to_vec();
    let wholes = ["all.facts", "all.json", "text,loose,typed=three.json"].map(|name| vec![name.to_owned()]);
    for names in ["csv", "tsv", "json", "jsonl", "facts"].map(tables).iter().chain(&wholes) {
        let flags = |flag: &str| names.iter().map(|name| format!(" {flag} {name}")).collect::<String>();
        let made = facts(folder.gatta(&format!("run make.rules --json{}", flags("--out"))));
        assert_eq!(
            facts(folder.gatta(&format!("run read.rules --json{}", flags("--facts")))),
            made,
            "{names:?}"
        );
    }
    let written = fs::read_to_string(folder.path().join("text.csv")).unwrap();
    assert!(written.contains("\n'=1+1\n") && written.contains("\n'tis\n"), "{written}");
    assert!(
        !written
            .lines()
            .any(|line| line.trim_start_matches(['"', ' ', '\t']).starts_with(['=', '+', '-', '@'])),
        "{written}"
    );
}

#[test]
fn nothing_is_written_after_a_mistake() {
    let folder = Folder::with(&[
        (
            "a.rules",
            "fact n(n: int)  rule fail { then assert n(1), print \"ran\" } rule then_this { when n(?n) then print 1 / (?n - 1) }",
        ),
        ("n.csv", "old"),
    ]);
    for (flag, status) in
        [("--out a.rules", 2), ("--out m=n.csv", 2), ("--out other.csv", 2), ("--out no/n.csv", 1)]
    {
        let ran = folder.gatta(&format!("run a.rules {flag}"));
        assert_eq!((ran.status, ran.stdout.as_str()), (status, ""), "{flag}");
    }
    folder.gatta("run a.rules --out n.csv").error(1);
    assert_eq!(fs::read_to_string(folder.path().join("n.csv")).unwrap(), "old");
}

#[test]
fn a_table_can_start_a_recorded_game() {
    let folder = Folder::with(&[("pile.csv", "count\n1\n")]);
    assert_eq!(
        folder.gatta("match pebbles random random --games 2 --facts pile.csv --record r.jsonl --json").json()
            ["mean_length"],
        1.0
    );
    let replayed = crate::support::transcript(folder.path(), "debug --replay r.jsonl", "facts pile");
    assert!(replayed.contains("pile(1)"), "{replayed}");
}

#[test]
fn rules_pictures_and_openings_are_read_as_people_save_them() {
    let folder = Folder::with(&[]);
    let with = |name: &str, bytes: &[u8], command: &str| {
        fs::write(folder.path().join(name), bytes).unwrap();
        folder.gatta(command).output()
    };
    for bytes in as_saved("rule greet {\n  then print \"Zoë\"\n}\n") {
        assert_eq!(with("a.rules", &bytes, "run a.rules"), "Zoë\n");
    }
    let wanted = folder.gatta("run tictactoe --board X../.O./... --json").output();
    for picture in [
        "X..\n.O.\n...\n",
        "My position\n\nX . .\n. O .\n. . .\nWhite to move\n",
        "X;;\n;O;\n;;\n;;\n",
        "X\t\t\n\tO\t\n\t\t\n",
    ] {
        for bytes in as_saved(picture) {
            assert_eq!(with("b.txt", &bytes, "run tictactoe --board b.txt --json"), wanted, "{picture}");
        }
    }
    let command = "match tictactoe random random --openings o.txt --seed 1 --json";
    let wanted = with("o.txt", b"place(1, 1)\nplace(2, 2) place(1, 2)\n", command);
    for bytes in as_saved("Openings,\n\"place(1, 1)\",\n,\n\"place(2, 2) place(1, 2)\",\n") {
        assert_eq!(with("o.txt", &bytes, command), wanted);
    }
}

#[test]
fn pasted_text_gets_a_message_that_says_what_to_type() {
    for (rules, advice) in [
        ("rule r { then print “hi” }", "straight double quotes"),
        ("rule r { then print \"hi” }", "straight"),
        ("rule r {\u{a0}then halt }", "type a plain space"),
        ("rule r { then print\u{a0}1 }", "type a plain space"),
        ("rule r { when 1 <> 2 then halt }", "`!=`"),
        ("rule r { when 1 ≥ 2 then halt }", "`>=`"),
        ("rule my-rule { then halt }", "joined by `_`"),
        ("rule r { then \u{200b}halt }", "invisible"),
        ("fact n(n) rule r { when n(?n), ?n = 1 then halt }", "`==`"),
        ("fact n(n) rule r { when n(?n) then if ?n = 1 { halt } }", "`==`"),
        ("(defrule r (n ?n) => (halt))", "CLIPS"),
        ("; a comment\n(deftemplate n (slot n))", "CLIPS"),
        ("; a comment\nfact n(n)", "`//`"),
        ("fact n(n) rule r { when n(?n) => halt }", "`then`"),
        ("fact n(n) rule r { when (n ?n) then halt }", "CLIPS"),
        ("fact n(n) rule r { then (assert (n 1)) }", "CLIPS"),
    ] {
        let message = crate::support::run(rules, "").error(1);
        assert!(message.contains(advice), "{rules}:\n{message}");
    }
}
