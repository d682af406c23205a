//! Imports between the layers that play games point one way.

use std::fs;
use std::path::Path;

use crate::support::root;

/// Each may use only those before it.
const LAYERS: [&str; 5] = ["game", "flat", "search", "policy", "arena"];

#[test]
fn no_layer_uses_a_later_one() {
    for (place, layer) in LAYERS.iter().enumerate() {
        check(&root().join("src").join(layer), &LAYERS[place + 1..]);
    }
}

fn check(path: &Path, later: &[&str]) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            check(&entry.unwrap().path(), later);
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
        let text = fs::read_to_string(path).unwrap();
        for layer in later {
            assert!(!text.contains(&format!("crate::{layer}::")), "{} uses `{layer}`", path.display());
        }
    }
}
