//! Hashes of rule files, by which a record shows that its rules have since been edited.

use crate::compile::Compiled;
use crate::game::Game;
use crate::policy::Policy;
use crate::source::Span;

/// The digest of each bundled policy whose comments alone have changed since a release, and the digest that
/// records have for it. Those records must still merge with new ones, and replay without a warning.
const RELEASED_DIGESTS: [(&str, &str); 1] = [("cab3d4aabdb9d969", "72a3658f12d4f8d1")];

/// The text of each bundled policy for any game that plays the games of a release as it did then, and its text in
/// that release. Its digest covers its game too, so it is the text that must be replaced.
const RELEASED_TEXTS: [(&str, &str); 2] = [
    (include_str!("../../../rules/any/menace.rules"), include_str!("released/menace.rules")),
    (include_str!("../../../rules/any/minimax.rules"), include_str!("released/minimax.rules")),
];

pub(crate) fn game_digest(game: &Game) -> String {
    digest(&[game.program()])
}

/// Covers the policy's rollout policy too. `None` for a player that has no rules.
pub(crate) fn policy_digest(policy: &Policy) -> Option<String> {
    let mut programs: Vec<&Compiled> = vec![&policy.rules.as_ref()?.program];
    let mut next = policy.rollout.as_deref();
    while let Some(rollout) = next {
        if let Some(rules) = &rollout.rules {
            programs.push(&rules.program);
        }
        next = rollout.rollout.as_deref();
    }
    let digest = digest(&programs);
    match RELEASED_DIGESTS.iter().find(|(present, _)| *present == digest) {
        Some((_, released)) => Some((*released).to_owned()),
        None => Some(digest),
    }
}

/// 64-bit FNV-1a of the text of every rule file. It detects an edit, and is no defence against forgery.
fn digest(programs: &[&Compiled]) -> String {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    let mut hash = OFFSET_BASIS;
    for program in programs {
        let sources = &program.code.sources;
        for file in 0..sources.len() {
            let source = sources.locate(Span { file, ..Span::default() }).source;
            let released = RELEASED_TEXTS.iter().find(|(present, _)| *present == source.text);
            for byte in released.map_or(source.text.as_str(), |(_, text)| text).bytes() {
                hash = (hash ^ u64::from(byte)).wrapping_mul(PRIME);
            }
        }
    }
    format!("{hash:016x}")
}
