//! The whole message of each typical error.

use insta::assert_snapshot;

use crate::support::run;

/// Each case is a test, with a snapshot of the same name.
macro_rules! errors {
    ($($name:ident, $status:literal: $($line:literal)+;)*) => {$(
        #[test]
        fn $name() {
            let rules = [$($line),+].join("\n");
            assert_snapshot!(stringify!($name), run(&rules, "--max-firings 100").error($status), &rules);
        }
    )*};
}

errors! {
    unclosed_bracket, 1:
        "rule show { then print (1 + 2 }";

    unclosed_string, 1:
        r#"rule show { then print "hello }"#;

    missing_then, 1:
        "fact parent(older: symbol, younger: symbol)"
        "rule show { when parent(?a, ?b) }";

    missing_comma, 1:
        "fact parent(older: symbol younger: symbol)";

    misspelt_keyword, 1:
        "rlue show { then print 1 }";

    misspelt_fact, 1:
        "fact parent(older: symbol, younger: symbol)"
        "rule show {"
        "  when parnet(?a, _)"
        "  then print ?a"
        "}";

    misspelt_field, 1:
        "fact parent(older: symbol, younger: symbol)"
        "rule show {"
        "  when parent(oldre: ?a)"
        "  then print ?a"
        "}";

    misspelt_variable, 1:
        "fact parent(older: symbol, younger: symbol)"
        "rule show {"
        "  when parent(?older, _)"
        "  then print ?oldre"
        "}";

    misspelt_symbol, 1:
        "enum Fruit { apple, pear }"
        "fact ripe(fruit: Fruit)"
        "init { ripe(appel) }";

    misspelt_constant, 1:
        "const SIZE = 3"
        "rule show { then print SIEZ }";

    misspelt_game, 1:
        "policy for tictactoo";

    misspelt_type, 1:
        "fact age(years: itn)";

    misspelt_strategy, 1:
        "strategy bredth";

    too_few_fields, 1:
        "fact parent(older: symbol, younger: symbol)"
        "rule show {"
        "  when parent(?a)"
        "  then print ?a"
        "}";

    wrong_type, 1:
        "fact parent(older: symbol, younger: symbol)"
        "init { parent(maya, 3) }";

    declared_twice, 1:
        "fact parent(older: symbol, younger: symbol)"
        "fact parent(name: symbol)";

    variable_out_of_scope, 1:
        "fact parent(older: symbol, younger: symbol)"
        "rule show {"
        "  when not parent(?a, _), parent(_, ?a)"
        "  then print ?a"
        "}";

    derived_from_its_own_absence, 1:
        "fact odd()"
        "rule show {"
        "  when not odd()"
        "  then derive odd()"
        "}";

    policy_changes_the_game, 1:
        "policy for tictactoe"
        "rule cheat { then assert cell(1, 1, x) }";

    missing_file, 1:
        r#"use "absent.rules""#;

    many_in_one_run, 1:
        "fact parent(older: symbol, younger: symbol)"
        "init { parent(maya) }"
        "rule one { when parnet(?a, _) then print ?a }"
        "rule two { when parent(?child, _) then print ?chlid }";

    division_by_zero_shows_the_bindings, 1:
        "fact share(cake: int, guests: int)"
        "init { share(12, 0) }"
        "rule show {"
        "  when share(?cake, ?guests)"
        "  then print ?cake / ?guests"
        "}";

    value_outside_its_range, 1:
        "fact die(face: 1..=6)"
        "init { die(6) }"
        "rule show {"
        "  when die(?face)"
        "  then assert die(?face + 1)"
        "}";

    no_value_reaches_an_action, 1:
        "fact age(years: int)"
        "rule show { then print max(?n for age(?n)) }";

    game_rule_leaves_its_match_holding, 1:
        "game idle { players solo }"
        "rule wait { when turn(?p) then print ?p }";

    runaway_names_the_rules, 3:
        "fact lamp(lit: bool) key()"
        "init { lamp(true) }"
        "rule off { when lamp(true) then assert lamp(false) }"
        "rule on { when lamp(false) then assert lamp(true) }";
}
