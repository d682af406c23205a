use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{origin, project_files, workspace};
use crate::analysis::{EditorText, Position};
use crate::source::Source;

const PIECES: [&str; 30] = [
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "\"",
    ",",
    "?",
    ".",
    ":",
    "/*",
    "//",
    "\n",
    "\r\n",
    "\r",
    " ",
    "then ",
    "rule ",
    "for ",
    "😀",
    "e\u{301}",
    "\u{301}",
    "\u{1112}\u{1161}\u{11ab}",
    "\u{212b}",
    "\u{f73}",
    "\u{344}",
    "\u{feff}",
    "\u{1a}",
    "\\",
];

#[test]
fn positions_are_those_of_the_editors_own_text() {
    let mut random = Pcg64::seed_from_u64(1);
    for _ in 0..3_000 {
        let mut piece = || (0..6).map(|_| *PIECES.choose(&mut random).unwrap()).collect::<String>();
        let before = piece();
        let text = format!("{before}7{}", piece());
        let line = before.replace("\r\n", "\n").replace('\r', "\n");
        let expected = Position {
            line: line.matches('\n').count(),
            character: line.rsplit('\n').next().unwrap().encode_utf16().count(),
        };
        let offset = Source::new("", &*text).text.find('7').unwrap();
        let editor_text = EditorText::new(&text);
        assert_eq!(
            (editor_text.position(offset), editor_text.offset(expected)),
            (expected, offset),
            "{text:?}"
        );
    }
}

fn ask_everything(text: &str, position: Position) {
    let origin = origin("a.rules");
    let mut workspace = workspace(&[]);
    workspace.set_text(&origin, Some(text));
    let analysis = workspace.analyse(&origin).unwrap();
    let offset = EditorText::new(text).offset(position);
    analysis.hover(offset);
    analysis.signature_at(offset);
    analysis.definitions(offset);
    let _ = workspace.rename(&analysis, offset, "renamed");
    let completed = workspace.completions(&analysis, offset).unwrap().range;
    assert!(analysis.own().source.text.get(completed).is_some());
    for entry in analysis.outline() {
        assert!(entry.range.start <= entry.name_range.start && entry.name_range.end <= entry.range.end);
    }
    let highlights = analysis.highlights();
    assert!(highlights.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start));
    let is_broken = !analysis.own().tree.broken.is_empty();
    let problems = workspace.problems(&origin).unwrap();
    assert!(!is_broken || problems.iter().any(|problem| problem.is_error));
}

/// `GATTA_ROUNDS` asks for more.
#[test]
fn damaged_files_get_answers() {
    let mut texts: Vec<String> =
        project_files().iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    texts.retain(|text| text.len() < 5_000);
    let rounds = std::env::var("GATTA_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let mut random = Pcg64::seed_from_u64(seed);
        let mut text = texts.choose(&mut random).unwrap().clone();
        let mut start = 0;
        for _ in 0..random.random_range(1..4) {
            start = text.floor_char_boundary(random.random_range(0..=text.len()));
            let length = *[0, 0, 1, 5, 40, usize::MAX].choose(&mut random).unwrap();
            let end = text.floor_char_boundary(start.saturating_add(length));
            text.replace_range(
                start..end,
                if random.random() { PIECES.choose(&mut random).unwrap() } else { "" },
            );
        }
        let position = EditorText::new(&text[..start]).end();
        let outcome = std::panic::catch_unwind(|| ask_everything(&text, position));
        assert!(outcome.is_ok(), "seed {seed}, at {position:?} of:\n{text}");
    }
}

#[test]
fn extreme_texts_get_answers() {
    let texts = [
        String::new(),
        format!("const A = {}", "(".repeat(20_000)),
        format!("const A = {}1", "1 + ".repeat(5_000)),
        "rule \"\n".repeat(2_000),
        "/* ".repeat(2_000),
        "use \"a.rules\" policy for \"a.rules\" extends \"a.rules\" game g { }".to_owned(),
    ];
    for text in texts {
        ask_everything(&text, Position { line: 0, character: 12 });
    }
}
