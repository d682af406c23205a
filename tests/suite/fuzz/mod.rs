//! A quick, seeded fuzz of the loader and the engine, and the inputs that longer runs have found.

mod target;

use std::fs;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::support::files_in;

fn contents(folder: &str, extension: &str) -> Vec<Vec<u8>> {
    files_in(folder, extension).iter().map(|path| fs::read(path).unwrap()).collect()
}

/// Cuts and splices at spaces, so that many results still parse. A few have a stray byte instead.
fn mutated(seeds: &[Vec<u8>], random: &mut Pcg64) -> Vec<u8> {
    let mut words_of_one = || {
        seeds[random.random_range(0..seeds.len())]
            .split_inclusive(|&byte| b" ,(".contains(&byte))
            .collect::<Vec<_>>()
    };
    let mut words = words_of_one();
    let other = words_of_one();
    let at = random.random_range(0..words.len());
    let from = random.random_range(0..other.len());
    let cut = random.random_range(0..3);
    let pasted = random.random_range(0..3);
    words.splice(at..(at + cut).min(words.len()), other[from..].iter().copied().take(pasted));
    let mut bytes = words.concat();
    if random.random_ratio(1, 10) {
        bytes.insert(random.random_range(0..=bytes.len()), random.random());
    }
    bytes
}

#[test]
fn no_input_panics() {
    let rounds = 2_000 * std::env::var("GATTA_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let kept = contents("tests/fuzz", "input");
    let mut random = Pcg64::seed_from_u64(1);
    for input in &kept {
        target::try_input(input);
    }
    for seeds in [kept, contents("tests/cases", "rules")] {
        let loaded = (0..rounds).filter(|_| target::try_input(&mutated(&seeds, &mut random))).count();
        assert!(loaded > rounds / 20, "only {loaded} of {rounds} inputs loaded");
    }
}
