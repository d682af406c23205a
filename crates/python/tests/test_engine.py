import copy
import gc
import pickle
import sqlite3
import traceback
import weakref
from pathlib import Path

import pytest

import gatta
from gatta import Fact
from support import ENDLESS, engine_of

SHOP = """
    fact order(n: int, note: string)  fact paid(n: int)  fact held(n: int)  fact shipped(n: int)
    rule ship {
      when ?o <- order(?n, _), paid(?n), not held(?n), ?n < 100
      then retract ?o, assert shipped(?n)
    }
"""
SCRIPT = "<script>$1$</script>"


def test_a_file_loads_by_any_name_and_in_any_encoding():
    Path("plain").write_text('rule greet {\r\n then print "héllo" }', encoding="utf-16")
    lines = []
    assert gatta.Engine(gatta.Program(Path("plain")), output=lines.append).run() == "quiet"
    assert lines == ["héllo"]


def test_an_error_has_its_place_and_help_and_can_be_pickled():
    Path("slip.rules").write_text("fact tea()\ninit { tae() }")
    with pytest.raises(gatta.LoadError, match=r"2 \| init \{ tae\(\) \}") as raised:
        gatta.Program("slip.rules")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.file, error.line, error.column) == ("slip.rules", 2, 8)
    assert error.help == "did you mean `tea`?"


def test_advice_names_pythons_options():
    with pytest.raises(gatta.LimitError, match=r'limits=\{"firings": N\}'):
        engine_of(ENDLESS, limits={"firings": 10}).run()
    with pytest.raises(gatta.UsageError, match="savable=True"):
        engine_of(ENDLESS).save("run.json")
    with pytest.raises(gatta.UsageError, match="history=True"):
        engine_of(ENDLESS).why("n(0)")
    with pytest.raises(gatta.LoadError, match="functions="):
        engine_of('native "f" fn f() -> int')


def test_a_run_stops_at_a_limit_a_halt_and_a_question():
    engine = engine_of(ENDLESS)
    assert (engine.run(3), engine.firings, engine.facts()) == ("limit", 3, [Fact("n", 3)])
    assert engine.agenda()[0].bindings == {"n": 3}
    lines = []
    engine = engine_of(
        'rule r { then print ask("Hot?", [true, false]), halt }', output=lines.append
    )
    assert engine.run() == "ask"
    assert engine.prompt.question == "Hot?"
    engine.answer(True)
    assert (engine.run(), lines) == ("halt", ["true"])


def test_facts_are_removed_by_some_fields_or_by_text():
    engine = engine_of(SHOP)
    engine.add('order(1, "a") order(2, "a") order(3, "b") paid(1)')
    assert [engine.remove("order", note="a"), engine.remove("paid(1) paid(2)")] == [2, 1]
    assert engine.facts() == [Fact("order", 3, "b")]


def test_a_program_is_pickled_and_an_engine_is_not_copied():
    program = gatta.Program.from_text('native "f" fn f(?n) -> int', functions={"f": abs})
    engine = gatta.Engine(pickle.loads(pickle.dumps(program)))
    assert engine.call("f", -2) == 2
    with pytest.raises(TypeError, match="save"):
        copy.copy(engine)


def test_a_table_loads_from_a_file():
    Path("people.csv").write_text("n,note\n1,hi\n")
    engine = engine_of(SHOP)
    engine.load_facts(Path("people.csv"), "order")
    assert engine.rows("order") == [{"n": 1, "note": "hi"}]


def test_a_resumed_run_does_not_fire_again():
    lines = []
    engine = engine_of("fact n(n)  rule show { when n(?n) then print ?n }", savable=True)
    engine.add("n", 1)
    engine.run()
    engine.save(Path("run.json"))
    resumed = gatta.Engine(engine.program, resume=Path("run.json"), output=lines.append)
    resumed.add("n", 2)
    resumed.run()
    assert lines == ["2"]


def test_why_is_a_tree_whose_html_is_escaped():
    engine = engine_of(SHOP, history=True)
    engine.add_all([Fact("order", 7, SCRIPT), Fact("paid", 7)])
    engine.run()
    why = engine.why("shipped", 7)
    assert str(why).startswith("shipped(7)  by `ship` at cycle 1 (program.rules:3)")
    assert why.derivation.cause.bindings["n"] == 7
    assert [support.fact.kind for support in why.derivation.supports] == ["order", "paid"]
    assert why.derivation.absences == ["not held(?n)"]
    gone = engine.why("order", 7, SCRIPT)
    assert gone.removed_by.rule == "ship"
    for page in why._repr_html_(), gone._repr_html_():
        assert "&lt;script&gt;<span>$</span>1" in page
        assert "<script" not in page


def test_whynot_names_the_condition_and_its_html_is_escaped():
    engine = engine_of(SHOP)
    engine.add_all([Fact("order", 100, SCRIPT), Fact("paid", 100)])
    answer = engine.whynot(Fact("shipped", 100))
    (finding,) = answer.findings
    assert (finding.kind, finding.rule, finding.condition) == ("no_match", "ship", "?n < 100")
    assert "?n < 100" in str(answer)
    assert "?n &lt; 100" in answer._repr_html_()
    assert engine.whynot("order", n=100).findings[0].kind == "present"
    assert engine.whynot(Fact("order", 100, "word")).findings[0].kind == "no_rule"


class RefusedError(Exception):
    pass


@pytest.mark.parametrize(
    "rule",
    ["when n(?n), f(?n) > 0 then halt", "when n(?n) then print f(?n)", "when n(?n) then g(?n)"],
)
def test_a_functions_exception_comes_back_with_its_traceback_and_the_rule(rule):
    refused = RefusedError()

    def refuse(_):
        raise refused

    text = f'native "f" fn f(?n) -> int  native "g" fn g(?n)  fact n(n)\nrule r {{ {rule} }}'
    engine = engine_of(text, functions={"f": refuse}, actions={"g": refuse})
    engine.add("n", 1)
    is_in_condition = rule.endswith("halt")
    for _ in range(1 if is_in_condition else 2):
        with pytest.raises(RefusedError) as raised:
            engine.run()
        assert raised.value is refused
        assert "refuse" in [frame.name for frame in traceback.extract_tb(refused.__traceback__)]
        assert len(refused.__notes__) == (2 if is_in_condition else 1)
        assert "program.rules:2" in refused.__notes__[0]


@pytest.mark.parametrize("exception", [KeyError, KeyboardInterrupt])
def test_an_ended_run_refuses_changes_and_goes_on_from_a_file(exception):
    faults = [exception]

    def check(n):
        if n == 2 and faults:
            raise faults.pop()
        return n

    text = """native "f" fn f(?n) -> int  fact n(n)  fact done(n)
        rule r { when n(?n), f(?n) > 0 then assert done(?n) }"""
    engine = engine_of(text, functions={"f": check}, savable=True)
    engine.add_all("n", [1, 2, 3])
    with pytest.raises(exception, match="resume=") as first:
        engine.run()
    for call in engine.run, engine.agenda, lambda: engine.add("n", 4), lambda: engine.remove("n"):
        with pytest.raises(gatta.RunError, match="resume=") as raised:
            call()
        assert raised.value.__cause__ is first.value
    engine.save("run.json")
    resumed = gatta.Engine(engine.program, resume="run.json")
    resumed.run()
    assert [fact.n for fact in resumed.facts("done")] == [1, 2, 3]


def test_no_line_is_lost_when_output_raises():
    lines = []
    faults = [OSError]

    def write(line):
        if line == "2" and faults:
            raise faults.pop()
        lines.append(line)

    engine = engine_of("rule r { then print 1, print 2, print 3 }", output=write)
    with pytest.raises(OSError):
        engine.run()
    assert lines == ["1"]
    assert (engine.run(), lines) == ("quiet", ["1", "2", "3"])


def test_a_result_has_the_declared_type_whatever_the_function_is_registered_as():
    text = 'native "n" fn name() -> string  fact n(v)  init { n(name()) }'
    assert str(engine_of(text, functions={"n": lambda: "tea"}).facts()) == '[n("tea")]'
    with pytest.raises(TypeError, match="the result of `n` cannot be None"):
        engine_of(text, functions={"n": lambda: None})


def test_functions_and_output_run_in_order_on_the_callers_thread():
    # A connection refuses any thread but its own.
    database = sqlite3.connect(":memory:")
    database.execute("create table log (line)")

    def log(line):
        database.execute("insert into log values (?)", [line])

    text = 'native "log" fn log(?n)  rule a { then print 1 }  rule b { then log("2") }'
    engine_of(text, actions={"log": log}, output=log, strategy="order").run()
    assert database.execute("select line from log").fetchall() == [("1",), ("2",)]
    database.close()


def test_a_function_may_run_another_engine_but_not_its_own():
    text = 'native "f" fn f() -> int  rule r { then print f() }'
    inner = engine_of("fn two() -> int { 2 }")
    lines = []
    engine_of(text, functions={"f": lambda: inner.call("two")}, output=lines.append).run()
    assert lines == ["2"]
    engine = engine_of(text, functions={"f": lambda: len(engine.facts())})
    with pytest.raises(gatta.UsageError, match="in the middle of another call"):
        engine.run()
    assert engine.skip()


def test_an_object_whose_engine_calls_its_methods_is_freed():
    class Shop:
        def __init__(self):
            self.engine = engine_of('native "f" fn f() -> int', functions={"f": self.price})

        def price(self):
            return 3

    shop = Shop()
    gc.collect()
    assert shop.engine.call("f") == 3
    reference = weakref.ref(shop)
    del shop
    gc.collect()
    assert reference() is None


def test_a_programs_tests_call_its_functions():
    text = """
        native "f" fn f() -> int  fact n(n)  init { n(1) }  rule r { when n(?unused) then halt }
        test "right" { expect f() == 1 }  test "wrong" { expect f() == 2 }
    """
    program = gatta.Program.from_text(text, functions={"f": lambda: 1})
    assert [result.passed for result in program.test()] == [True, False]
    assert "?unused" in program.check()[0].message
