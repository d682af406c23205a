"""Many rules that test only constants: what a fact pays for the rules that it does not match."""

from random import Random

from harness.contest import Contest
from harness.facts import Row
from harness.outcome import Outcome
from harness.settings import Settings
from harness.twins import Twins

ZONES = 100

GATTA_HEAD = """\
fact event(id: int, topic: symbol, zone: int)
fact routed(id: int, desk: int)
"""
GATTA_RULE = """\
rule route_{desk} {{ when event(?id, {topic}, {zone}) then assert routed(?id, {desk}) }}
"""
CLIPS_HEAD = """\
(deftemplate event (slot id) (slot topic) (slot zone))
(deftemplate routed (slot id) (slot desk))
"""
CLIPS_RULE = """\
(defrule route-{desk} (event (id ?id) (topic {topic}) (zone {zone}))
  => (assert (routed (id ?id) (desk {desk}))))
"""


def prepare(settings: Settings) -> Contest[Outcome]:
    """Route 100,000 events to 10,000 desks, with a rule for each desk."""
    desks = [(f"t{desk // ZONES}", desk % ZONES) for desk in range(settings.scaled(10_000))]
    random = Random(1)
    routes = [(event, random.randrange(len(desks))) for event in range(settings.scaled(100_000))]
    events: list[Row] = [(event, *desks[desk]) for event, desk in routes]

    twins = Twins(
        settings.scratch / "routes.rules",
        settings.scratch / "routes.clp",
        {"event": ["id", "topic", "zone"]},
    )
    twins.rules.write_text(_program(GATTA_HEAD, GATTA_RULE, desks), encoding="utf-8")
    twins.constructs.write_text(_program(CLIPS_HEAD, CLIPS_RULE, desks), encoding="utf-8")

    def judge(outcome: Outcome) -> str:
        outcome.require_rows("routed", routes)
        outcome.require_firings(len(routes))
        return f"{len(routes):,} events routed"

    title = f"{len(desks):,} rules, {len(events):,} facts"
    return twins.contest(settings, title, {"event": events}, judge)


def _program(head: str, rule: str, desks: list[tuple[str, int]]) -> str:
    return head + "".join(
        rule.format(desk=desk, topic=topic, zone=zone) for desk, (topic, zone) in enumerate(desks)
    )
