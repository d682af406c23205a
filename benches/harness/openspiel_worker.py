"""Plays random games inside OpenSpiel's C++, and prints the result and its cost as JSON.

A search of one simulation evaluates only its root, by that many rollouts in a single call.
"""

import json
import sys
import time

import pyspiel

from harness.memory import resident


def main() -> None:
    """Take a game's name and a number of games."""
    before = resident("VmRSS")
    game, seed = pyspiel.load_game(sys.argv[1]), 1
    rollouts = pyspiel.RandomRolloutEvaluator(int(sys.argv[2]), seed)
    bot = pyspiel.MCTSBot(game, rollouts, 2.0, 1, 100, False, seed, False)
    start = time.process_time()
    root = bot.mcts_search(game.new_initial_state())
    seconds = time.process_time() - start
    grown = resident("VmHWM") - before
    json.dump({"mean": root.total_reward, "seconds": seconds, "kibibytes": grown}, sys.stdout)


if __name__ == "__main__":
    main()
