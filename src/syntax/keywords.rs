//! The keywords of the language, for everything but the grammar itself: error recovery, suggestions, the fast path for
//! `.facts` files and the studio's highlighter. The tests below check them against `grammar/rules.pest`.

/// The keywords that can never be names. The rest count only where the grammar expects them.
const RESERVED: [&str; 15] = [
    "when",
    "then",
    "not",
    "and",
    "or",
    "if",
    "else",
    "let",
    "for",
    "in",
    "exists",
    "forall",
    "otherwise",
    "true",
    "false",
];

/// The keywords that start a declaration.
pub(super) const DECLARATIONS: [&str; 26] = [
    "rule", "fact", "fn", "memo", "query", "init", "const", "param", "enum", "move", "chance", "use",
    "strategy", "game", "policy", "ties", "board", "native", "test", "search", "evolve", "network",
    "extends", "secret", "module", "action",
];

/// The keywords that start an action, apart from the reserved `let`, `if` and `for`.
pub(crate) const ACTIONS: [&str; 15] = [
    "assert", "retract", "modify", "derive", "print", "halt", "win", "lose", "draw", "choose", "resign",
    "score", "avoid", "focus", "do",
];

/// The keywords that start a line of a `test`.
pub(super) const TEST_LINES: [&str; 7] = ["set", "given", "answer", "board", "turn", "moves", "expect"];

/// Every keyword, in alphabetical order.
pub(crate) fn all() -> Vec<&'static str> {
    /// The keywords that start any other part of a declaration.
    const CLAUSES: [&str; 21] = [
        "key", "lasts", "priority", "weight", "players", "stuck", "measure", "show", "times", "colour",
        "color", "play", "caption", "pause", "before", "legal", "seen", "by", "unless", "payoff", "fired",
    ];
    let mut all = [&RESERVED[..], &DECLARATIONS, &ACTIONS, &TEST_LINES, &CLAUSES].concat();
    all.sort_unstable();
    all.dedup();
    all
}

#[inline]
pub(super) fn is_reserved(word: &str) -> bool {
    RESERVED.contains(&word)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use pest::Parser as _;
    use pest::error::InputLocation;

    use super::*;
    use crate::syntax::grammar::{Grammar, Rule};

    /// The keywords that the parser accepts after `prefix`, which is to say that any error lies beyond them.
    fn accepted_after(rule: Rule, prefix: &str) -> BTreeSet<&'static str> {
        let mut accepted = BTreeSet::new();
        for keyword in all() {
            let is_accepted = match Grammar::parse(rule, &format!("{prefix}{keyword} ")) {
                Ok(_) => true,
                Err(error) => error.location != InputLocation::Pos(prefix.len()),
            };
            if is_accepted {
                accepted.insert(keyword);
            }
        }
        accepted
    }

    #[test]
    fn the_keywords_are_the_words_that_the_grammar_quotes() {
        let mut quoted = BTreeSet::new();
        for line in include_str!("../../grammar/rules.pest").lines() {
            for piece in line.split('"').skip(1) {
                // A single letter is an escape or an exponent.
                if piece.len() > 1 && piece.bytes().all(|byte| byte.is_ascii_lowercase()) {
                    quoted.insert(piece);
                }
            }
        }
        // These are names that `stuck` takes. The grammar only looks ahead for them.
        for name in ["wins", "loses", "draws"] {
            assert!(quoted.remove(name));
        }
        assert_eq!(Vec::from_iter(quoted), all());
    }

    #[test]
    fn exactly_the_reserved_keywords_cannot_be_names() {
        for keyword in all() {
            assert_eq!(Grammar::parse(Rule::name, keyword).is_err(), is_reserved(keyword), "{keyword}");
        }
    }

    #[test]
    fn each_group_is_what_the_grammar_accepts_there() {
        assert_eq!(accepted_after(Rule::declaration, ""), BTreeSet::from(DECLARATIONS));
        assert_eq!(accepted_after(Rule::test_decl, "test \"t\" { "), BTreeSet::from(TEST_LINES));
        let mut actions = accepted_after(Rule::action, "");
        actions.retain(|keyword| !is_reserved(keyword));
        assert_eq!(actions, BTreeSet::from(ACTIONS));
    }
}
