//! The answers of the programs in `examples/`.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::{MATCHERS, gatta, root};

/// What an example prints, which both matchers must agree on.
fn answer(arguments: &str) -> String {
    let [lazy, naive] =
        MATCHERS.map(|matcher| gatta(&format!("run {arguments} --matcher {matcher}")).output());
    assert_eq!(lazy, naive);
    lazy
}

#[test]
fn family_describes_the_tree() {
    insta::assert_snapshot!(answer("examples/family.rules"));
}

#[test]
fn manners_seats_everyone_validly() {
    let data = std::fs::read_to_string(root().join("examples/manners.facts")).unwrap();
    let mut guests = BTreeMap::new();
    for fact in data.split("guest(").skip(1) {
        let fields: Vec<_> = fact.split_once(')').unwrap().0.split(", ").collect();
        guests.entry(fields[0]).or_insert((fields[1], BTreeSet::new())).1.insert(fields[2]);
    }

    let printed = answer("examples/manners.rules --facts examples/manners.facts");
    let seats: BTreeMap<_, _> = printed.lines().map(|line| line.split_once(": ").unwrap()).collect();
    let row: Vec<_> = (1..=guests.len())
        .map(|seat| guests.remove(seats[format!("seat {seat}").as_str()]).unwrap())
        .collect();
    assert_eq!(row.len(), 8);
    for pair in row.windows(2) {
        assert!(pair[0].0 != pair[1].0 && !pair[0].1.is_disjoint(&pair[1].1), "{printed}");
    }
}

#[test]
fn waltz_labels_a_cube() {
    assert_eq!(
        answer("examples/waltz.rules --facts examples/waltz.facts"),
        "blank lines: 0\nboundary lines: 6\nconvex lines: 3\nconcave lines: 0\n"
    );
}

/// The counts for Breakthrough, Reversi, chess and draughts are the published ones.
#[test]
fn the_example_games_have_the_right_number_of_lines() {
    for (game, counts) in [
        ("breakthrough", &[1, 22, 484, 11_132][..]),
        ("reversi", &[1, 4, 12, 56, 244, 1_396]),
        ("nim", &[1, 16, 206]),
        ("chess", &[1, 20, 400, 8_902, 197_281]),
        ("draughts", &[1, 7, 49, 302, 1_469, 7_361, 36_768, 179_740]),
        ("kalah", &[1, 6, 35, 185, 942]),
    ] {
        let report =
            gatta(&format!("perft examples/{game}.rules --depth {} --json", counts.len() - 1)).json();
        assert_eq!(report["sequences"], serde_json::json!(counts), "{game}");
    }
}
