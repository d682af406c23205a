//! `gatta fmt` as a command, and the project's own rule files. The style is tested beside the formatter.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Folder, gatta_fed, root};

const UNTIDY: &str = "init{\nprint \"é\"}";
const TIDY: &str = "init {\n  print \"é\" }\n";
const BROKEN: &str = "const  A = 1\nconst B = )";

/// The cases whose point is their odd spacing.
const ODDLY_SPACED: [&str; 3] = [
    "tests/cases/line_breaks_mean_nothing.rules",
    "tests/cases/minus_after_a_space_is_unary.rules",
    "tests/cases/minus_is_binary_unless_spaced_like_a_sign.rules",
];

/// The files with this extension, from the root, apart from what tools have made or fetched.
fn project_files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in root().join(folder).read_dir().unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        let path = folder.join(&name);
        if name.starts_with('.') || name == "target" || name == "node_modules" {
            continue;
        }
        if entry.file_type().unwrap().is_dir() {
            files.extend(project_files(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

#[test]
fn every_rule_file_in_the_project_is_formatted() {
    let files = project_files(Path::new(""), "rules");
    assert!(files.len() > 400);
    let names = shlex::try_join(files.iter().map(|file| file.to_str().unwrap())).unwrap();
    let ran = crate::support::gatta(&format!("fmt --check --json {names}"));
    let results: Value = serde_json::from_str(&ran.stdout).unwrap();
    let changed: Vec<_> =
        results["changed"].as_array().unwrap().iter().map(|name| Path::new(name.as_str().unwrap())).collect();
    assert_eq!(changed, ODDLY_SPACED.map(Path::new), "run `gatta fmt` on the others");
    // Only a case that is about an error may fail to parse.
    for error in results["errors"].as_array().unwrap() {
        let file = Path::new(error["file"].as_str().unwrap());
        let text = fs::read_to_string(root().join(file)).unwrap();
        assert!(file.starts_with("tests/cases") && text.contains("// error: "), "{error}");
    }
}

#[test]
fn the_manuals_examples_and_the_templates_are_formatted() {
    let folder = Folder::with(&[]);
    for page in project_files(Path::new("docs"), "md").into_iter().chain(["README.md".into()]) {
        let text = fs::read_to_string(root().join(&page)).unwrap().replace("\r\n", "\n");
        for (number, block) in text.split("```rules\n").enumerate().skip(1) {
            let name = format!("{}_{number}.rules", page.file_stem().unwrap().display());
            folder.write(&name, block.split("```").next().unwrap());
        }
    }
    let script = fs::read_to_string(root().join("web/src/templates.js")).unwrap();
    let templates: Vec<&str> = script.split('`').filter(|part| part.starts_with("///")).collect();
    assert!(templates.len() >= 4);
    for (number, template) in templates.into_iter().enumerate() {
        let text = template.replace("${isBundled ? outline.game.name : path}", "any");
        folder.write(&format!("studio_{number}.rules"), text);
    }
    folder.gatta("new game starter").output();
    let kuhn = shlex::try_quote(root().join("examples/kuhn.rules").to_str().unwrap()).unwrap().into_owned();
    for (number, game) in ["tictactoe", "drop7", &kuhn].into_iter().enumerate() {
        folder.gatta(&format!("new policy {game} policy_{number}.rules")).output();
    }
    let ran = folder.gatta("fmt --check .");
    assert_eq!((ran.status, ran.stdout.as_str()), (0, ""), "{}", ran.stderr);
}

#[test]
fn a_learnt_policy_is_formatted_whatever_it_copies() {
    let policy = "policy for tictactoe\nparam  WORTH:int=1\nrule r{when ?m<-place(2,2) then score ?m+=WORTH}";
    let folder = Folder::with(&[("mine.rules", policy)]);
    folder
        .gatta("tune tictactoe mine.rules --vary WORTH=0..9 --games 100 --seed 1 --out tuned.rules")
        .output();
    assert!(folder.read("tuned.rules").contains("\nparam WORTH: int = "));
    folder.gatta("fmt --check tuned.rules").output();
}

#[test]
fn check_names_the_files_and_changes_none() {
    let folder = Folder::with(&[("tidy.rules", TIDY), ("untidy.rules", UNTIDY)]);
    assert_eq!(folder.gatta("fmt --check tidy.rules").output(), "");
    let ran = folder.gatta("fmt --check tidy.rules untidy.rules ./untidy.rules");
    assert_eq!((ran.status, ran.stdout.as_str()), (1, "untidy.rules\n"));
    assert_eq!(ran.stderr, "would change 1 of 2 files\n");
    assert_eq!(folder.read("untidy.rules"), UNTIDY);
}

#[test]
fn a_bad_file_is_left_as_it_is_and_the_others_are_formatted() {
    let facts = "a( 1 )";
    let folder =
        Folder::with(&[("a.rules", BROKEN), ("b.facts", facts), ("c.rules", UNTIDY), ("d.rules", TIDY)]);
    let ran = folder.gatta("fmt a.rules b.facts missing.rules c.rules d.rules --json");
    assert_eq!(ran.status, 1);
    let results: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(json!([results["changed"], results["unchanged"]]), json!([["c.rules"], ["d.rules"]]));
    let errors = &results["errors"];
    assert_eq!(json!([errors[0]["file"], errors[0]["line"], errors[0]["column"]]), json!(["a.rules", 2, 11]));
    assert!(errors[1]["message"].as_str().unwrap().contains("only `.rules` files"));
    assert!(errors[2]["message"].as_str().unwrap().starts_with("cannot read `missing.rules`"));
    assert_eq!(["a.rules", "b.facts", "c.rules"].map(|name| folder.read(name)), [BROKEN, facts, TIDY]);
}

#[test]
fn a_folder_is_searched_for_rule_files() {
    let folder = Folder::with(&[("notes.txt", UNTIDY), (".hidden.rules", UNTIDY)]);
    assert!(folder.gatta("fmt .").error(1).contains("has no `.rules` file"));
    fs::create_dir(folder.path().join("below")).unwrap();
    folder.write("below/a.rules", UNTIDY);
    assert_eq!(Path::new(folder.gatta("fmt .").output().trim_end()), Path::new("below/a.rules"));
    assert_eq!(
        ["below/a.rules", "notes.txt", ".hidden.rules"].map(|name| folder.read(name)),
        [TIDY, UNTIDY, UNTIDY]
    );
}

#[test]
fn a_dash_formats_standard_input() {
    let fed = |arguments, input| gatta_fed(root(), arguments, input);
    assert_eq!(fed("fmt -", UNTIDY).output(), TIDY);
    assert_eq!(fed("fmt - --json", UNTIDY).json()["text"], TIDY);
    assert_eq!(fed("fmt - --check", TIDY).output(), "");
    assert_eq!(fed("fmt - --check", UNTIDY).status, 1);
    let broken = fed("fmt -", BROKEN);
    assert_eq!(broken.stdout, "");
    assert!(broken.error(1).contains("<stdin>:2:11"));
    assert!(fed("fmt - a.rules", "").error(2).contains("only file"));
}

#[test]
fn a_file_keeps_its_encoding_and_its_line_endings() {
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| text.replace('\n', "\r\n").into_bytes(),
        |text| text.replace('é', "e\u{301}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|latin| u8::try_from(latin).unwrap()).collect(),
    ];
    for encode in encodings {
        let folder = Folder::with(&[]);
        folder.write("a.rules", encode(UNTIDY));
        folder.gatta("fmt a.rules").output();
        assert_eq!(fs::read(folder.path().join("a.rules")).unwrap(), encode(TIDY));
    }
}

#[test]
fn the_limit_on_nesting_can_be_raised() {
    let deep = format!("const A = {}1{}\n", "(".repeat(600), ")".repeat(600));
    assert!(gatta_fed(root(), "fmt -", &deep).error(3).contains("--max-nesting"));
    assert_eq!(gatta_fed(root(), "fmt - --max-nesting 700", &deep).output(), deep);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept_and_a_formatted_file_is_not_rewritten() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    let folder = Folder::with(&[("a.rules", UNTIDY), ("locked.rules", UNTIDY)]);
    let path = |name| folder.path().join(name);
    fs::set_permissions(path("a.rules"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::set_permissions(path("locked.rules"), fs::Permissions::from_mode(0o444)).unwrap();
    symlink("a.rules", path("link.rules")).unwrap();
    assert!(folder.gatta("fmt locked.rules link.rules").error(1).contains("`locked.rules`: it is read-only"));
    assert_eq!([folder.read("a.rules"), folder.read("locked.rules")], [TIDY, UNTIDY]);
    assert!(path("link.rules").is_symlink());
    let formatted = path("a.rules").metadata().unwrap();
    assert_eq!(formatted.mode() & 0o777, 0o750);

    folder.gatta("fmt a.rules").output();
    assert_eq!(path("a.rules").metadata().unwrap().ino(), formatted.ino());
}
