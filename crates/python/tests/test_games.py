import json
import pickle
import random
import subprocess
import sys
import threading

import pandas as pd
import pytest

import gatta
from gatta import Fact
from support import EXAMPLES, example, first_move

TICTACTOE = gatta.Game("tictactoe")


def test_a_position_is_played_undone_and_counted():
    position = gatta.Position(TICTACTOE, board="XX./OO./...", turn="o")
    with pytest.raises(gatta.RunError, match="not a legal move"):
        position.play("place(3, 3) place(1, 1)")
    assert position.moves() == []
    assert position.whynot(Fact("place", 1, 1)).findings[0].condition == "cell(?row, ?col, empty)"
    assert position.solve().line == [Fact("place", 2, 3)]
    position.play("place", row=2, col=3)
    assert (position.is_over, position.outcome("o"), position.outcome("x")) == (True, "win", "loss")
    assert position.undo()
    assert position.perft(1) == [1, 5]
    assert position.call("marks", [[1, 1], [1, 2]], "x") == 2
    with pytest.raises(gatta.UsageError, match="the players are x, o"):
        position.outcome("y")


def test_chance_has_odds_and_follows_the_seed():
    kuhn = example("kuhn")
    assert gatta.Position(kuhn).odds()[Fact("deal", "first", "king")] == pytest.approx(1 / 3)
    deals = []
    for seed in [*range(10), 0]:
        position = gatta.Position(kuhn, seed=seed)
        position.play_chance()
        deals.append(tuple(position.moves()))
    assert deals[0] == deals[-1]
    assert len(set(deals)) > 1


def test_a_game_keeps_its_parameters_when_pickled():
    game = pickle.loads(pickle.dumps(gatta.Game("pebbles", params={"pebbles": 5})))
    assert game.params == {"PEBBLES": 5}
    assert gatta.Position(game).solve().value == "loss"


def test_a_policy_is_pickled_with_its_game():
    pair = TICTACTOE, gatta.Policy("alphabeta", TICTACTOE, params={"depth": 1})
    game, policy = pickle.loads(pickle.dumps(pair))
    assert list(gatta.match(game, [policy, "random"], games=1).players) == [pair[1].name, "random"]
    with pytest.raises(gatta.UsageError, match=r"policy\.game"):
        gatta.match("tictactoe", [policy, "random"])


@pytest.mark.parametrize("option", [{"games": 1e3}, {"games": 0}, {"seed": -1}, {"threads": "2"}])
def test_a_bad_number_is_named(option):
    with pytest.raises((TypeError, gatta.UsageError), match=f"`{next(iter(option))}` must be"):
        gatta.match(TICTACTOE, ["random", "random"], **option)


def test_an_explanation_has_its_reasons_and_its_html_is_escaped():
    text = """policy for tictactoe
        native "worth" fn worth(?row: int) -> int
        /// Lower <b>rows</b> are better.
        rule low { when ?move <- place(?row, 1) then score ?move += worth(?row) }"""
    policy = gatta.Policy.from_text(text, TICTACTOE, functions={"worth": lambda row: 10 * row})
    explanation = policy.explain(gatta.Position(TICTACTOE))
    assert (explanation.move, explanation.decided_by) == (Fact("place", 3, 1), "score")
    assert [move.score for move in explanation.moves[:4]] == [30, 20, 10, 0]
    assert explanation.moves[0].reasons[0].bindings["row"] == 3
    assert "place(3, 1)" in str(explanation)
    assert "Lower &lt;b&gt;rows" in explanation._repr_html_()


def test_a_player_learns_from_game_to_game():
    game = gatta.Game("pebbles", params={"PEBBLES": 2})
    player = gatta.Player(gatta.Policy("learner", game))
    before = player.memory()
    position = gatta.Position(gatta.Game("pebbles"))
    with pytest.raises(gatta.UsageError, match="another `Game`"):
        player.decide(position)
    position = gatta.Position(game)
    player.decide(position)
    position.resign()
    player.finish_game(position, "first")
    assert player.memory() != before


def test_a_match_plays_the_games_that_the_command_does():
    result = gatta.match("tictactoe", ["block", "random"], games=6, seed=5, moves=True)
    command = "match tictactoe block random --games 6 --seed 5 --record games.jsonl"
    subprocess.run([sys.executable, "-m", "gatta", *command.split()], check=True)
    with open("games.jsonl") as record:  # noqa: PTH123
        games = [game for game in map(json.loads, record) if "outcomes" in game]
    frame = pd.DataFrame(result.rows)
    crosses = frame[frame.seat == "x"]
    assert list(crosses.moves) == [" ".join(game["moves"]) for game in games]
    assert list(crosses.outcome) == [game["outcomes"][0] for game in games]
    assert list(crosses.player) == ["block", "random"] * 3
    assert frame[frame.player == "block"].score.mean() == result.players["block"].score
    assert pickle.loads(pickle.dumps(result)).rows == result.rows


def test_rows_have_payoffs_and_measures_and_no_name_is_lost():
    game = gatta.Game.from_text("""
        game gift { players a, b  payoff ?p = if ?p == a { 5 } else { 1 }  measure score = 7 }
        move give() { then draw }""")
    result = gatta.match(game, ["random", "random"], games=1)
    common = {"game": 1, "outcome": "draw", "score": 0.5, "length": 1, "measure_score": 7}
    assert result.rows == [
        {**common, "seat": "a", "player": "random", "opponent": "random #2", "payoff": 5},
        {**common, "seat": "b", "player": "random #2", "opponent": "random", "payoff": 1},
    ]
    page = gatta.match(game, {"<i>": "random", "b": first_move}, games=1)._repr_html_()
    assert "&lt;i&gt;" in page


def test_a_python_player_runs_on_the_callers_thread_and_repeats_at_any_thread_count():
    threads = set()

    def player(position):
        threads.add(threading.get_ident())
        return str(random.Random(position.seed).choice(position.legal_moves()))

    rows = [
        gatta.match(TICTACTOE, [player, "random"], games=20, threads=count, moves=True).rows
        for count in (1, 4)
    ]
    assert rows[0] == rows[1]
    assert threads == {threading.get_ident()}


def test_a_python_player_sees_only_its_own_card():
    class Spy:
        def __init__(self):
            self.endings = []

        def __call__(self, view):
            assert [card.holder for card in view.facts("card")] == [view.turn]
            assert view.facts("deck") == []
            assert all(move.kind != "deal" for move in view.moves())
            assert view.seen_by("second" if view.turn == "first" else "first").facts("card") == []
            assert not view.undo()
            with pytest.raises(gatta.UsageError):
                view.copy().play(first_move(view))
            return first_move(view)

        def finish_game(self, view, player):
            self.endings.append([card.holder for card in view.facts("card")] == [player])

    spy = Spy()
    gatta.match(example("kuhn"), [spy, EXAMPLES / "kuhn_equilibrium.rules"], games=10)
    assert spy.endings == [True] * 10


@pytest.mark.parametrize("threads", [1, 3])
def test_a_players_exception_ends_the_match_and_comes_back(threads):
    def faulty(position):
        return position.legal_moves()[99]

    with pytest.raises(IndexError) as raised:
        gatta.match(TICTACTOE, [faulty, "random"], threads=threads)
    assert raised.traceback[-1].name == "faulty"
    assert "in game 1 of the match" in raised.value.__notes__[0]


def test_an_exception_of_a_policys_function_comes_back_from_a_match():
    text = (
        'policy for any  native "f" fn f() -> int  rule r { when legal(?m) then score ?m += f() }'
    )
    policy = gatta.Policy.from_text(text, TICTACTOE, functions={"f": lambda: 1 // 0})
    with pytest.raises(ZeroDivisionError):
        gatta.match(TICTACTOE, [policy, first_move], threads=3)


def test_a_player_may_resign_but_not_forget_to_move_or_break_the_rules():
    result = gatta.match(TICTACTOE, {"quitter": lambda _: gatta.RESIGN, "r": "random"}, games=2)
    assert result.players["quitter"].losses == 2
    with pytest.raises(TypeError, match="must return a move"):
        gatta.match(TICTACTOE, [lambda _: None, "random"])
    with pytest.raises(gatta.RunError, match=r"the player `cheat`: `place\(1, 1\)` is not a legal"):
        gatta.match(TICTACTOE, {"cheat": lambda _: Fact("place", 1, 1), "r": "random"})


def test_openings_vary_the_games_and_long_games_are_drawn():
    players = [first_move, first_move]
    result = gatta.match(TICTACTOE, players, games=8, random_openings=1, draw_after=3, moves=True)
    assert {(row["outcome"], row["length"]) for row in result} == {("draw", 3)}
    assert len({row["moves"] for row in result}) > 1


def test_a_python_player_is_told_its_true_payoff():
    class Counter:
        def __init__(self):
            self.payoffs = []

        def __call__(self, view):
            return first_move(view)

        def finish_game(self, view, player):
            self.payoffs.append(view.payoff(player))

    game = gatta.Game.from_text("""
        game fine { players a, b  payoff ?p = if hid(_) { -2 } else { 0 } }
        fact hid(n) seen by nobody  init { hid(1) }  move end() { then draw }""")
    counter = Counter()
    gatta.match(game, [counter, "random"], games=2)
    assert counter.payoffs == [-2, -2]


@pytest.mark.parametrize("player", ["first", "second"])
@pytest.mark.parametrize("moves", range(5))
def test_every_method_of_a_view_answers_or_refuses(player, moves):
    kuhn = example("kuhn")
    position = gatta.Position(kuhn)
    for _ in range(moves):
        position.play(first_move(position))
    view = position.seen_by(player)
    assert (view.turn, view.is_over, view.odds()) == (position.turn, position.is_over, {})
    assert view.payoff(player) == position.payoff(player)
    assert view.outcome(player) == position.outcome(player)
    assert view.copy(seed=1).facts() == view.facts()
    assert not view.undo()
    assert "deck" not in repr(view)
    refused = [view.resign, view.solve, lambda: view.perft(1), lambda: view.whynot("bet()")]
    refused += [lambda: view.play("bet"), lambda: view.play("bet() call()")]
    if view.is_chance_due:
        refused.append(view.play_chance)
    if not view.legal_moves():
        refused.append(lambda: gatta.Player(gatta.Policy("random", kuhn)).decide(view))
    for call in refused:
        with pytest.raises(gatta.Error, match=r"sees|hides|to move"):
            call()


def test_only_a_plain_copy_knows_what_chance_will_draw():
    def roll(position):
        position.play_chance()
        return position.moves()[0]

    text = "game d { players a }  chance roll(?n) { when ?n in 1..=999 then draw }"
    position = gatta.Position(gatta.Game.from_text(text))
    others = {roll(position.copy(seed=seed)) for seed in range(4)} | {roll(position.seen_by("a"))}
    assert roll(position.copy(seed=3)) in others
    assert roll(position.copy()) == roll(position)
    assert len(others | set(position.moves())) == 6


def test_a_resignation_can_be_played():
    position = gatta.Position(TICTACTOE)
    position.play(gatta.RESIGN)
    assert position.outcome("x") == "loss"


def test_near_misses_get_advice():
    with pytest.raises(gatta.UsageError, match="in one place"):
        gatta.Policy("alphabeta:depth=2", TICTACTOE, params={"depth": 3})
    with pytest.raises(TypeError, match=r"player\.policy"):
        gatta.match(TICTACTOE, [gatta.Player(gatta.Policy("random", TICTACTOE)), "random"])
