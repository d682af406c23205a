import collections
import decimal
import pickle

import numpy as np
import pandas as pd
import pytest

import gatta
from gatta import Fact, String
from support import engine_of

KINDS = """
    fact any(v)  fact whole(v: int)  fact real(v: float)  fact truth(v: bool)
    fact word(v: symbol)  fact text(v: string)  fact texts(v: [string])  fact held(v: fact)
    fact guest(name: string, age: int = 30, town: symbol)
    query named(?name, ?age) { guest(?name, ?age, _) }
    query begins(?start: string, ?name) { guest(?name, _, _), starts_with(?name, ?start) }
    fn twice(?text: string) -> string { "{?text}{?text}" }
"""


@pytest.fixture
def engine():
    return engine_of(KINDS)


@pytest.mark.parametrize(
    ("kind", "value", "written"),
    [
        ("any", True, "true"),
        ("any", 1, "1"),
        ("any", 2**63 - 1, "9223372036854775807"),
        ("any", -(2**63), "-9223372036854775808"),
        ("any", 0.1, "0.1"),
        ("any", "tea", "tea"),
        ("any", String("tea"), '"tea"'),
        ("any", "iced tea", '"iced tea"'),
        ("any", "true", '"true"'),
        ("any", "", '""'),
        ("any", [1, ("a", String("b"))], '[1, [a, "b"]]'),
        ("any", np.True_, "true"),
        ("any", np.int8(-3), "-3"),
        ("any", np.float32(0.5), "0.5"),
        ("any", np.str_("tea"), "tea"),
        ("any", np.array([[1, 2], [3, 4]]), "[[1, 2], [3, 4]]"),
        ("whole", 2.0, "2"),
        ("real", 2, "2.0"),
        ("text", "tea", '"tea"'),
        ("text", 'a {b} "c" \n 🍵', r'"a {{b}} \"c\" \n 🍵"'),
        ("texts", ["tea"], '["tea"]'),
        ("held", Fact("text", "tea"), 'text("tea")'),
    ],
)
def test_a_value_is_stored_and_comes_back_as_it_was(engine, kind, value, written):
    engine.add(kind, value)
    (fact,) = engine.facts()
    assert str(fact) == f"{kind}({written})"
    assert engine.facts(kind, v=value) == [fact]
    assert engine.remove(pickle.loads(pickle.dumps(fact))) == 1


CYCLE = []
CYCLE.append(CYCLE)


@pytest.mark.parametrize(
    ("kind", "value", "exception"),
    [
        ("whole", True, gatta.RunError),
        ("whole", 2.5, gatta.RunError),
        ("whole", "2", gatta.RunError),
        ("truth", 1, gatta.RunError),
        ("word", "Ann Lee", gatta.UsageError),
        ("whole", 2**63, OverflowError),
        ("whole", np.uint64(2**63), OverflowError),
        ("real", 2**53 + 1, ValueError),
        ("real", float("nan"), ValueError),
        ("real", np.float32("inf"), ValueError),
        ("any", None, TypeError),
        ("any", pd.NA, TypeError),
        ("any", b"tea", TypeError),
        ("any", {1}, TypeError),
        ("any", decimal.Decimal("0.1"), TypeError),
        ("any", np.datetime64(1, "ns"), TypeError),
        ("any", CYCLE, ValueError),
    ],
)
def test_a_value_that_would_change_is_refused_and_its_field_named(engine, kind, value, exception):
    with pytest.raises(exception, match=f"`v` of `{kind}`"):
        engine.add(kind, v=value)
    assert engine.facts() == []


def test_true_is_not_one(engine):
    engine.add_all("any", [True, 1])
    assert len(set(engine.facts())) == 2
    assert Fact("any", [True]) != Fact("any", [1])


def test_text_is_a_string_for_a_query_or_a_function_that_takes_one(engine):
    engine.add("guest", name="maya", town="pokhara")
    assert engine.query("named", name="maya") == [{"name": "maya", "age": 30}]
    assert engine.query("begins", start="ma") == [{"start": "ma", "name": "maya"}]
    assert engine.call("twice", "ha") == "haha"


def test_a_fact_has_its_fields_by_index_and_by_name(engine):
    engine.add("guest", {"town": "pokhara", "name": "Maya"})
    (fact,) = engine.facts()
    assert fact == Fact("guest", "Maya", 30, "pokhara")
    assert [fact.age, fact["age"], fact[1], list(fact)[1]] == [30] * 4
    assert dict(fact) == {"name": "Maya", "age": 30, "town": "pokhara"}
    with pytest.raises(AttributeError, match="name, age, town"):
        _ = fact.height


def test_a_data_frame_goes_in_and_comes_out(engine):
    frame = pd.DataFrame({"name": ["Maya", "Omar"], "age": [31, 42], "town": ["pokhara", "fes"]})
    engine.add_all("guest", frame)
    assert pd.DataFrame(engine.rows("guest")).equals(frame)
    assert engine.remove("guest", frame.iloc[0][::-1]) == 1


@pytest.mark.parametrize("age", [float("nan"), "old"])
def test_a_bad_row_is_named_and_no_row_is_added(engine, age):
    with pytest.raises((ValueError, gatta.RunError), match=r"(row|fact) 2"):
        engine.add_all("guest", [("Maya", 31, "pokhara"), ("Omar", age, "fes")])
    assert engine.facts() == []


@pytest.mark.parametrize(
    ("values", "fields", "message"),
    [
        ((), {"name": "a"}, "needs a value for `town`"),
        ((), {"nme": "a"}, "has no field `nme`"),
        (("a",), {"name": "a"}, "is given `name` twice"),
        (("a", 1, "b", 2), {}, "cannot take 4 values"),
    ],
)
def test_fields_that_do_not_fit_are_named(engine, values, fields, message):
    with pytest.raises(gatta.UsageError, match=message) as raised:
        engine.add("guest", *values, **fields)
    assert raised.value.help == "it is declared as `guest(name, age, town)`"


def test_rows_with_names_are_read_by_name():
    frame = pd.DataFrame({"y": [2], "x": [1]})
    pair = collections.namedtuple("Pair", "y x")(2, 1)
    engine = engine_of("fact at(x, y)")
    engine.add_all("at", frame.itertuples(index=False))
    engine.add_all("at", frame.to_records(index=False))
    engine.add("at", pair)
    assert engine.facts() == [Fact("at", 1, 2)]
    with pytest.raises(TypeError, match="name of a kind"):
        engine.add_all(frame)


def test_a_row_is_not_taken_apart_unless_it_is_a_sequence(engine):
    engine.add_all("word", [Fact("word", "a")])
    with pytest.raises(gatta.RunError, match="`v` of `word`"):
        engine.add_all("word", [Fact("any", "b")])
    for row in {1}, b"a":
        with pytest.raises(TypeError, match="`v` of `whole`"):
            engine.add_all("whole", [row])
    assert engine.facts() == [Fact("word", "a")]


@pytest.mark.parametrize("word", ["USA", "PI", "limit"])
def test_a_word_is_never_taken_for_a_constant(word):
    text = """const limit = 3  fact seen(v)  fact near(v)
        rule r { when near(?v) then assert seen(?v) }
        param A = a  param B: symbol = a  param C: string = "a"  param D: [string] = []"""
    params = {"A": (word,), "B": word, "C": word, "D": (word, "a {b}")}
    program = gatta.Program.from_text(text, params=params)
    assert program.params == params
    assert [type(program.params[name]) for name in "BC"] == [str, String]
    engine = gatta.Engine(program)
    assert engine.whynot("seen", word).findings[0].condition == "near(?v)"
    engine.add("seen", word)
    assert engine.whynot("seen", word).findings[0].kind == "present"
