import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import gatta
from support import ENDLESS, TIMEOUT, engine_of, first_move

NO_LIMITS = dict.fromkeys(["firings", "steps", "nodes"], 2**62)
SPINNING = "fn spin() -> int { count(?a in 1..=1000000, ?b in 1..=1000000, ?a * ?b % 7 == 9) }"

unix_only = pytest.mark.skipif(os.name != "posix", reason="it needs Unix's signals or fork")


def interrupt(call):
    """The signal is sent by another thread, which could not run if the call kept the lock."""
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


def wait_until_idle():
    """Work that had only been abandoned would go on using the processor for ever."""
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        before = time.process_time()
        time.sleep(0.1)
        if time.process_time() - before < 0.002:
            return
    pytest.fail("a thread is still at work")


@unix_only
def test_ctrl_c_stops_a_run_which_can_go_on():
    engine = engine_of(ENDLESS, limits=NO_LIMITS)
    interrupt(engine.run)
    firings = engine.firings
    assert engine.run(5) == "limit"
    assert engine.facts() == [gatta.Fact("n", firings + 5)]


@unix_only
def test_ctrl_c_stops_one_long_firing():
    engine = engine_of(SPINNING + " rule r { then print spin() }", limits=NO_LIMITS)
    interrupt(engine.run)
    wait_until_idle()
    assert engine.skip()


@unix_only
@pytest.mark.parametrize("job", ["match", "search", "solve", "perft", "sleep", "slow move"])
def test_ctrl_c_stops_work_on_a_game(job):
    game = gatta.Game("gomoku", params={"SIZE": 7}, limits=NO_LIMITS)
    position = gatta.Position(game)
    deep = gatta.Policy("alphabeta", game, params={"depth": 30})
    player = gatta.Player(deep)
    jobs = {
        "match": lambda: gatta.match(game, ["random", "random"], games=10**12, rows=False),
        "search": lambda: player.decide(position),
        "solve": position.solve,
        "perft": lambda: position.perft(20),
        "sleep": lambda: gatta.match(game, [lambda _: time.sleep(10**6), deep], threads=2),
        "slow move": lambda: gatta.match(game, [deep, deep]),
    }
    interrupt(jobs[job])
    wait_until_idle()
    position.play("place(1, 1)")
    assert position.perft(1) == [1, 48]


@unix_only
@pytest.mark.parametrize("move", ["slow", "quick() slow()"])
def test_ctrl_c_stops_a_slow_move_and_nothing_has_changed(move):
    text = """game t { players a, b }  fact n(n)
        move quick() { then assert n(0) }  move slow() { then assert n(spin()) }"""
    position = gatta.Position(gatta.Game.from_text(text + SPINNING, limits=NO_LIMITS))
    interrupt(lambda: position.play(move))
    wait_until_idle()
    position.play("quick")
    assert position.moves() == [gatta.Fact("quick")]


def test_threads_share_a_position_and_no_move_is_lost():
    game = gatta.Game.from_text("game t { players a, b }  move m() { when turn(_) then print 1 }")
    position = gatta.Position(game)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(position.play, ["m()", "m() m()"] * 200, timeout=TIMEOUT))
    assert len(position.moves()) == 600


def test_threads_share_an_engine_whose_rules_call_python():
    seen = []
    text = 'native "see" fn see(?n)  fact n(n)  rule r { when n(?n) then see(?n) }'
    engine = engine_of(text, actions={"see": seen.append})

    def add_and_run(number):
        engine.add("n", number)
        engine.run()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_and_run, range(200), timeout=TIMEOUT))
    assert sorted(seen) == list(range(200))


def wins_of_a_match(seed):
    game = gatta.Game("pebbles")
    perfect = gatta.Player(gatta.Policy("perfect", game))
    result = gatta.match(game, [first_move, perfect.decide], games=4, seed=seed, threads=2)
    return result.players["decide"].wins


def test_matches_in_several_threads_may_have_players_that_call_gatta():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(wins_of_a_match, range(3), timeout=TIMEOUT)) == [4, 4, 4]


@unix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_use_gatta():
    wins_of_a_match(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(wins_of_a_match, [0]).get(TIMEOUT) == 4


def test_python_exits_while_a_daemon_thread_is_in_a_match():
    script = """if True:
        import gatta, sys, threading
        has_moved = threading.Event()
        def player(position):
            has_moved.set()
            return position.legal_moves()[0]
        def play():
            gatta.match("tictactoe", [player, "random"], games=10**9)
        threading.Thread(target=play, daemon=True).start()
        has_moved.wait()
        print(sorted({"numpy", "pandas", "pettingzoo"} & set(sys.modules)))
    """
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=TIMEOUT)
    assert (ended.returncode, ended.stdout.strip(), ended.stderr) == (0, b"[]", b"")
