//! Every `rules` block in the manual loads, and prints the `output` block that follows it.

use std::fs;

use crate::support::{Folder, MATCHERS, files_in, root};

#[test]
fn examples_load_and_print_what_is_shown() {
    let mut compared = 0;
    for page in files_in("docs", "md").into_iter().chain([root().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
        let blocks: Vec<_> =
            text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect();
        for (place, (_, rules)) in blocks.iter().enumerate().filter(|(_, block)| block.0 == "rules") {
            let folder = Folder::with(&[("example.rules", rules)]);
            // A block may extend one of the page's own files.
            for file in files_in("docs/policies", "rules") {
                folder.write(file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
            }
            let checked = folder.gatta("check example.rules");
            assert_eq!(checked.status, 0, "{}: {}", page.display(), checked.stderr);
            if let Some(("output", shown)) = blocks.get(place + 1) {
                for matcher in MATCHERS {
                    let printed = folder.gatta(&format!("run example.rules --matcher {matcher}")).output();
                    assert_eq!(printed, *shown, "{}:\n{rules}", page.display());
                }
                compared += 1;
            }
        }
    }
    assert!(compared > 0, "no output block was found");
}

/// The README's first `rules` block is the `mine.rules` that its commands name.
#[cfg(unix)]
#[test]
fn the_readme_shows_what_its_commands_print() {
    let text = fs::read_to_string(root().join("README.md")).unwrap();
    let block =
        |language: &str| text.split_once(&format!("```{language}\n")).unwrap().1.split("```").next().unwrap();
    let folder = Folder::with(&[("mine.rules", block("rules"))]);
    let transcript = format!("\n{}", block("console"));
    let commands: Vec<&str> = transcript.split("\n$ ").skip(1).collect();
    assert_eq!(commands.len(), 2);
    for entry in commands {
        let (command, shown) = entry.split_once('\n').unwrap();
        let printed = crate::support::shell(&folder, &command.replace("gatta ", "\"$0\" ")).output();
        assert_eq!(printed.trim_end(), shown.trim_end(), "{command}");
    }
    let table_rows = text.lines().filter_map(|line| line.strip_prefix("| `gatta ")?.split_once('`'));
    for (command, _) in table_rows {
        folder.gatta(&command.replace("GAME", "gomoku")).output();
    }
}
