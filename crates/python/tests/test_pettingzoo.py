import copy
import pickle

import numpy as np
import pytest
from gymnasium import spaces
from pettingzoo.test import api_test, seed_test

import gatta
from gatta import Fact
from gatta.pettingzoo import Env
from support import EXAMPLES, example

# They are advice on style, such as to name agents `player_0`.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")

KUHN = example("kuhn")

THREE = """
    game race { players a, b, c  payoff ?p = if won(?p) { 2 } else { -1 } }
    fact total(n: int) key()
    init { total(0) }
    move add(?n) {
      when turn(?p), total(?t), ?n in [1, 10]
      then assert total(?t + ?n), if ?t + ?n > 30 { win ?p }
    }
"""


def seen(env, agent):
    vector = env.observe(agent)["observation"]
    return {name: value for name, value in zip(env.features, vector, strict=True) if value}


def play_out(env):
    """Takes the first legal action each time, and gives each agent's total reward."""
    totals = dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        env.step(None if terminated or truncated else observation["action_mask"].argmax())
    return totals


@pytest.mark.parametrize("game", ["tictactoe", "gomoku", EXAMPLES / "kuhn.rules"], ids=str)
def test_pettingzoos_own_tests(game):
    api_test(Env(game), num_cycles=200)
    seed_test(lambda: Env(game), num_cycles=20)


@pytest.mark.parametrize(
    ("name", "actions"),
    [
        ("battleship", 75),
        ("dilemma", 2),
        ("eight_puzzle", 9),
        ("hex", 49),
        ("nim", 28),
        ("tiles", 4),
    ],
)
def test_games_of_other_sorts(name, actions):
    env = Env(example(name), max_moves=12)
    assert env.action_space(env.possible_agents[0]).n == actions
    api_test(env, num_cycles=12)


def test_actions_are_numbered_in_the_order_of_values():
    env = Env("tictactoe", render_mode="ansi")
    assert env.moves == [Fact("place", row, col) for row in (1, 2, 3) for col in (1, 2, 3)]
    env.step(np.int64(5))
    assert env.render() == "  1 2 3\n1 . . .\n2 . . X\n3 . . ."
    assert list(env.observe("o")["action_mask"]) == [1, 1, 1, 1, 1, 0, 1, 1, 1]
    assert not env.observe("x")["action_mask"].any()
    for action in (5, 9, -1, None):
        with pytest.raises(gatta.Error):
            env.step(action)
    assert (env.agent_selection, len(env.position.moves())) == ("o", 1)


def test_a_kuhn_player_observes_its_own_card_and_nothing_of_the_others():
    env = Env(KUHN)
    by_own_card = {}
    deals = set()
    for seed in range(40):
        env.reset(seed=seed)
        cards = dict(map(tuple, env.position.facts("card")))
        deals.add(tuple(cards.values()))
        for step, move in enumerate(["check", "bet", "fold", None]):
            for agent in env.possible_agents:
                parts = env.observe(agent)
                observed = [*parts["observation"], *parts["action_mask"], env.infos[agent]]
                assert by_own_card.setdefault((agent, cards[agent], step), observed) == observed
                assert f"card({agent}, {cards[agent]})" in seen(env, agent)
            if move:
                env.step(env.action_of(Fact(move)))
    assert len(deals) == 6


def test_a_copy_goes_on_from_the_same_position_by_itself():
    env = Env("tictactoe")
    env.step(4)
    ahead = copy.deepcopy(env)
    ahead.step(0)
    assert ahead.position.moves() == [Fact("place", 2, 2), Fact("place", 1, 1)]
    assert (env.position.moves(), env.agent_selection) == ([Fact("place", 2, 2)], "o")


def test_a_secret_move_is_not_observed():
    env = Env(example("rps"))
    views = []
    for action in range(3):
        env.reset()
        env.step(action)
        views.append(seen(env, "right"))
    assert views[0] == views[1] == views[2]


def test_three_players_with_payoffs_and_no_board():
    env = Env(gatta.Game.from_text(THREE), render_mode="ansi")
    assert env.moves == [Fact("add", 1), Fact("add", 10)]
    env.step(1)
    assert seen(env, "c") == {"me(c)": 1, "total(_)": 1, "total(#)": 10, "turn(b)": 1}
    assert "total(10)" in env.render()
    assert play_out(env) == {"a": 2, "b": -1, "c": -1}
    api_test(pickle.loads(pickle.dumps(env)))


def test_a_lone_players_rewards_add_up_to_its_measure():
    env = Env(example("tiles"), max_moves=20)
    env.reset(seed=3)
    assert sum(play_out(env).values()) == env.position.measures()["points"] > 0


def test_moves_with_no_bound_are_an_error_that_says_what_to_do():
    draughts = example("draughts")
    with pytest.raises(gatta.UsageError, match=r"(?s)`\?path`.*moves=100"):
        Env(draughts)
    api_test(Env(draughts, moves=30, max_moves=10), num_cycles=10)
    with pytest.raises(gatta.UsageError, match="7 legal moves, but `moves=2`"):
        Env(draughts, moves=2).last()


def test_facts_with_no_bound_are_an_error_that_says_what_to_do():
    game = gatta.Game.from_text("""
        game count { players solo }  fact said(n: int)  init { said(0) }
        move go() { when let ?top = max(?n for said(?n)) then assert said(?top + 1) }""")
    env = Env(game)
    env.step(0)
    with pytest.raises(gatta.UsageError, match="observe="):
        env.last()
    env = Env(
        game,
        moves=["go()"],
        observe=lambda view, _: len(view.facts("said")),
        observation_space=spaces.Discrete(9),
    )
    env.step(0)
    assert env.observe("solo")["observation"] == 2


def test_a_symbol_and_a_string_are_different_moves():
    text = 'game t { players a, b }  move m(?v) { when ?v in [x, "x"] then draw }'
    game = gatta.Game.from_text(text)
    given = [Fact("m", "x"), Fact("m", gatta.String("x"))]
    for env in Env(game), Env(game, moves=given), Env(game, moves=np.int64(2)):
        assert list(env.observe("a")["action_mask"]) == [1, 1]
        for move, written in zip(given, ["m(x)", 'm("x")'], strict=True):
            assert str(env.move_of(env.action_of(move))) == written
            assert env.action_of(written) == env.action_of(move)


def test_a_measure_cannot_reward_several_players():
    game = gatta.Game.from_text("game t { players a, b  measure n = 1 }  move m() { then draw }")
    with pytest.raises(gatta.UsageError, match="`payoff`"):
        Env(game, measure="n")
