"""Any game as a PettingZoo environment. This needs the `pettingzoo` extra."""

import copy
import operator
import random
from collections.abc import Callable, Iterable
from typing import Any, Literal, Self, cast

try:
    import numpy as np
    from gymnasium import spaces
    from gymnasium.utils import EzPickle
    from pettingzoo import AECEnv
except ModuleNotFoundError as missing:
    missing.add_note("gatta.pettingzoo needs PettingZoo: pip install pettingzoo")
    raise

from ._errors import UsageError, check_counts, only, usage
from ._features import Features
from ._game import Game, Position
from ._source import Path
from ._values import Fact, Resign, call_of

__all__ = ["Env"]

_REWARDS = {"win": 1.0, "draw": 0.0, "loss": -1.0, None: 0.0}


class Env(AECEnv[str, dict[str, Any], int | None], EzPickle):
    """A game as an AEC environment, whose agents are the game's players. Chance plays itself.

    An action is an index of `moves`, which by default are the game's `possible_moves()`. With a
    number for `moves`, there are that many actions, and each is an index of the legal moves.

    An observation is a dict of `action_mask` and `observation`. The latter is a vector of the facts
    that the agent sees, whose entries `features` names; or else what `observe(view, agent)` gives,
    which must lie in `observation_space`.

    The reward is the game's `payoff`, or else 1, 0 or -1, at the end. For a lone player who
    maximises a measure, or is given one as `measure`, it is each step's change in that measure. A
    game is truncated after `max_moves` of the players' moves.
    """

    def __init__(
        self,
        game: Game | Path,
        *,
        moves: Iterable[Fact | str] | int | np.integer[Any] | None = None,
        observe: Callable[[Position, str], Any] | None = None,
        observation_space: spaces.Space[Any] | None = None,
        measure: str | None = None,
        max_moves: int = 10_000,
        render_mode: Literal["ansi", "human"] | None = None,
    ) -> None:
        self.game = game if isinstance(game, Game) else Game(game)
        self.metadata = {
            "name": f"gatta_{self.game.name}",
            "render_modes": ["ansi", "human"],
            "is_parallelizable": False,
        }
        if render_mode not in (None, "ansi", "human"):
            raise usage(f"there is no render mode {render_mode!r}", "they are ansi and human")
        if (observe is None) != (observation_space is None):
            raise usage("`observe` and `observation_space` must be given together")
        check_counts(1, max_moves=max_moves)
        self.render_mode = render_mode
        self.max_moves = max_moves
        self.possible_agents = list(self.game.players)
        self.position = Position(self.game)
        self._measure = self._rewarded_measure(measure)
        self._random = random.Random()

        if isinstance(moves, np.integer):
            moves = int(moves)
        self.moves = None if isinstance(moves, int) else _listed(self.game, moves)
        self._actions = {move: action for action, move in enumerate(self.moves or ())}
        self._action_count = moves if isinstance(moves, int) else len(self._actions)
        if self._action_count < 1:
            raise usage(f"`{self.game.name}` has no moves for its players")

        self.features: list[str] = []
        seen_space = observation_space
        self._observe: Callable[[Position, str], Any]
        if observe is None or seen_space is None:
            features = Features(self.game)
            self.features = features.names
            self._observe = features
            seen_space = _box(features)
        else:
            self._observe = observe
        self.action_spaces = {}
        self.observation_spaces = {}
        for agent in self.possible_agents:
            mask = spaces.Box(0, 1, (self._action_count,), np.int8)
            parts = {"observation": copy.deepcopy(seen_space), "action_mask": mask}
            self.observation_spaces[agent] = spaces.Dict(parts)
            self.action_spaces[agent] = cast(Any, spaces.Discrete(self._action_count))

        EzPickle.__init__(
            self,
            self.game,
            moves=self.moves or self._action_count,
            observe=observe,
            observation_space=observation_space,
            measure=measure,
            max_moves=max_moves,
            render_mode=render_mode,
        )
        self._start()

    def observation_space(self, agent: str) -> spaces.Space[dict[str, Any]]:
        """The same for every agent."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """The same for every agent."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. A seed decides chance in this game, and in those that follow with none."""
        if seed is not None:
            self._random.seed(operator.index(seed))
        self._start()
        if self.render_mode == "human":
            self.render()

    def step(self, action: int | None) -> None:
        """Play the agent's move, and then chance's. An illegal one raises, and changes nothing."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None:
            raise usage(f"`{agent}` is to move, so its action cannot be None")
        self.position.play(self.move_of(action))
        self._length += 1
        self._cumulative_rewards[agent] = 0.0
        self._advance()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        """What the agent sees. Its mask is all zeros unless it is to move."""
        mask = np.zeros(self._action_count, np.int8)
        if agent == self.position.turn:
            mask[self._legal_actions()] = 1
        view = self.position.seen_by(agent)
        return {"observation": self._observe(view, agent), "action_mask": mask}

    def move_of(self, action: int) -> Fact:
        """The move that an action stands for now."""
        moves = self.moves or self.position.legal_moves()
        if not 0 <= operator.index(action) < len(moves):
            raise usage(f"there is no action {action}", f"they go from 0 to {len(moves) - 1}")
        return moves[action]

    def action_of(self, move: Fact | str | Resign) -> int:
        """The action that stands for a move now, such as one that a `Player` has decided on."""
        if isinstance(move, Resign):
            raise usage("the player has resigned, and no action stands for that")
        move = _as_listed(self.game, move)
        if self.moves is None:
            legal = self.position.legal_moves()
            if move not in legal:
                raise usage(f"`{move}` is not legal here, so it has no action")
            return legal.index(move)
        if move not in self._actions:
            raise usage(f"`{move}` is not among this environment's `moves`")
        return self._actions[move]

    def render(self) -> str | None:
        """The whole position, hidden facts included, as text."""
        if self.render_mode == "human":
            print(self.position, end="\n\n")
        return str(self.position) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A copy goes on from the same position. `EzPickle` would start it afresh."""
        for fixed in self.moves, self._actions, self.features, self._observe, self._ezpickle_kwargs:
            memo[id(fixed)] = fixed
        clone = type(self).__new__(type(self))
        memo[id(self)] = clone
        vars(clone).update(copy.deepcopy(vars(self), memo))
        return clone

    def _start(self) -> None:
        self.position = Position(self.game, seed=self._random.getrandbits(64))
        self.agents = list(self.possible_agents)
        self.infos = {agent: {} for agent in self.agents}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._length = 0
        self.position.play_chance()
        self._measured = self._measure_now()
        self._advance()

    def _advance(self) -> None:
        position = self.position
        position.play_chance()
        position.take_output()
        is_cut = self._length >= self.max_moves and not position.is_over
        self.terminations = dict.fromkeys(self.agents, position.is_over)
        self.truncations = dict.fromkeys(self.agents, is_cut)
        self.rewards = self._take_rewards()
        self._accumulate_rewards()
        self.agent_selection = position.turn

    def _take_rewards(self) -> dict[str, float]:
        if self._measure is not None:
            before = self._measured
            self._measured = self._measure_now()
            return dict.fromkeys(self.agents, self._measured - before)
        rewards = {}
        for agent in self.agents:
            payoff = self.position.payoff(agent)
            rewards[agent] = _REWARDS[self.position.outcome(agent)] if payoff is None else payoff
        return rewards

    def _measure_now(self) -> float:
        return 0.0 if self._measure is None else float(self.position.measures()[self._measure])

    def _rewarded_measure(self, name: str | None) -> str | None:
        measures = self.game.measures
        if name is None:
            return measures[0] if self.position._native.maximises_measure() else None
        if name not in measures:
            advice = f"its measures are {', '.join(measures)}" if measures else None
            raise usage(f"`{self.game.name}` has no measure `{name}`", advice)
        if len(self.game.players) > 1:
            advice = "a measure would reward them all alike; declare a `payoff` in the game"
            raise usage(f"`measure` is for one player, and `{self.game.name}` has several", advice)
        return name

    def _legal_actions(self) -> list[int]:
        legal = self.position.legal_moves()
        if self.moves is not None:
            return [self.action_of(move) for move in legal]
        if len(legal) > self._action_count:
            raise usage(f"there are {len(legal)} legal moves, but `moves={self._action_count}`")
        return list(range(len(legal)))


def _listed(game: Game, moves: Iterable[Fact | str] | None) -> list[Fact]:
    if moves is None:
        try:
            return game.possible_moves()
        except UsageError as error:
            error.add_note(
                "Or give Env the list of every move, as `moves=[...]`; or the most that can be "
                "legal at once, as `moves=100`, and an action is then an index of the legal moves."
            )
            raise
    if isinstance(moves, str):
        moves = game._native.parse(moves)
    return list(dict.fromkeys(_as_listed(game, move) for move in moves))


def _as_listed(game: Game, move: Fact | str) -> Fact:
    """The move as gatta gives it, in which a symbol is not equal to a string."""
    if not isinstance(move, Fact):
        return only(game._native.parse(move), "move")
    if move.keys() or not move.fields:
        return move
    return _as_listed(game, game._native.write(call_of(move, (), {})))


def _box(features: Features) -> spaces.Box:
    low = np.zeros(len(features.names), np.float32)
    high = np.ones(len(features.names), np.float32)
    low[features.numbers] = -np.inf
    high[features.numbers] = np.inf
    return spaces.Box(low, high, dtype=np.float32)
