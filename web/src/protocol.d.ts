// Generated from src/studio/. Do not edit it; run: GATTA_UPDATE_TYPES=1 cargo test --lib studio::typescript

type Action = { "do": "catalogue" } | { "do": "open", setup: Setup, } | { "do": "save", name: string, text: string, base: string | null, original: string | null, } | { "do": "read", names: Array<string>, follows_names: boolean, } | { "do": "complete", caret: Caret, } | { "do": "hover", caret: Caret, } | RunAction;

type AgendaRow = { rule: string, place: Place, priority: number, bindings: string,
/**
 * The criterion by which the first row goes before this one.
 */
loses_on: string | null, };

type CallHint = { name: string, parameters: Array<string>, active: number, };

/**
 * A place in a file. The line and the column count from 0, and the column is in UTF-16 code units.
 */
type Caret = { name: string, line: number, column: number,
/**
 * The file that is run, which may declare what this one lacks.
 */
main: string,
/**
 * The texts that differ from their files.
 */
edits: { [key in string]: string }, };

type Catalogue = {
/**
 * What the command line asked for.
 */
start: Setup,
/**
 * Keeps the drafts of one folder apart from those of another.
 */
folder: string, lessons: Array<Lesson>, games: Array<string>, examples: Array<RuleFile>, files: Array<RuleFile>, };

/**
 * What the user entered: a move, or the answer to a question.
 */
type Choice = { cycle: number, question: string | null, text: string, };

type Completion = { name: string, kind: string,
/**
 * What to type.
 */
text: string,
/**
 * How many fields or parameters it has, if brackets follow it.
 */
arity: number | null, signature: string, doc: string, };

type Completions = {
/**
 * The columns of the word that a completion replaces.
 */
word: [number, number], items: Array<Completion>,
/**
 * The call that the caret is in.
 */
call: CallHint | null, };

type Drawing = { title: string, rows: Array<string>, columns: Array<string>, squares: Array<Array<Square>>, captions: Array<string>, };

/**
 * An edge of the graph: one rule writes kinds that another reads. `from` and `to` are indexes of `rules`.
 */
type Feed = { from: number, to: number, kinds: Array<string>, };

/**
 * An error, a warning, or the answer to a question.
 */
type Finding = { message: string, marks: Array<FindingMark>, notes: Array<string>, help: string | null, };

type FindingMark = { place: Place, label: string | null, quote: string, };

type Frame = { cycle: number, kinds: Array<KindFacts>, last: LastCycle | null, agenda: Array<AgendaRow>, is_agenda_cut: boolean,
/**
 * The focus stack, from the top down.
 */
focus: Array<string>,
/**
 * The player whose view this is does not see what waits to fire.
 */
is_agenda_hidden: boolean,
/**
 * Errors in conditions, which would stop the next cycle.
 */
faults: Array<Finding>, printed: Array<string>,
/**
 * How many earlier lines were left out.
 */
lines_cut: number, prompt: Question | null, table: GameFrame | null, };

type GameFrame = { situation: string,
/**
 * The seat that is to move.
 */
mover: number | null,
/**
 * The seat whose view this is. `None` if everything is shown.
 */
viewer: number | null, is_over: boolean, board: Drawing | null, policy_boards: Array<Drawing>, moves: Array<LegalMove>,
/**
 * By seat, once the game is over.
 */
results: Array<SeatResult>,
/**
 * Each measure's name and value, once a game for one is over.
 */
measures: Array<[string, string]>, };

type GameOutline = { name: string,
/**
 * The file that declares it.
 */
file: string, players: Array<string>, policies: Array<string>, pieces: Array<string>, hides_anything: boolean,
/**
 * The rules that the board pauses before.
 */
pauses: Array<string>,
/**
 * The kinds of fact that a layout can keep.
 */
stored_kinds: Array<string>, };

type Heat = {
/**
 * What the adviser would play, and why.
 */
verdict: string, ratings: Array<Rating>, };

type Hover = {
/**
 * The columns of the name.
 */
word: [number, number], code: string, doc: string, };

type KindFacts = { name: string, count: number,
/**
 * There may be fewer than `count`.
 */
facts: Array<string>, };

/**
 * What the cycle that has just ended did.
 */
type LastCycle = { rule: string | null, place: Place | null, bindings: string, matched: Array<string>, added: Array<string>, removed: Array<string>, remarks: Array<string>,
/**
 * How many entries were left out of these lists.
 */
entries_cut: number, };

/**
 * What one game changed in one seat's book. The page applies the change to the book that it holds, so a game that
 * began with an older book takes nothing from a newer one.
 */
type Learnt = { policy: string,
/**
 * The book as the game began.
 */
before: Array<string>, added: Array<string>, removed: Array<string>, };

type LegalMove = { text: string,
/**
 * For each click that the move takes, the squares that will do, as a row and a column from 0.
 */
clicks: Array<Array<[number, number]>>, };

/**
 * A lesson of the course, with the names of its three files.
 */
type Lesson = { title: string, html: string, example: string, exercise: string, solution: string, };

type MatchReport = { games: number,
/**
 * Fewer games were played than were asked for.
 */
is_cut: boolean,
/**
 * By seat; or if the game has a payoff, the best paid first.
 */
players: Array<PlayerReport>, measures: Array<string>, };

/**
 * One recorded cycle.
 */
type Moment = { frame: Frame,
/**
 * By fact, for those that have changed. The page looks for the rest in earlier moments. A list is empty if
 * there was no room for the answer.
 */
trees: { [key in string]: Array<WhyTree> },
/**
 * By rule.
 */
why_nots: { [key in string]: Array<Finding> }, heat: Heat | null, is_heat_as_before: boolean, };

type Opened = {
/**
 * The edited rules could not reach the point where the user was.
 */
is_short: boolean, outline: Outline, warnings: Array<Finding>, recipe: Recipe, frame: Frame, timeline: Timeline,
/**
 * The boards to show on the way to the frame's, one for each `pause`.
 */
cascade: Array<Drawing>,
/**
 * Empty until a game is over.
 */
learnt: Array<Learnt>, note: string | null, errors: Array<Finding>, };

type Outline = { documents: Array<SourceFile>, rules: Array<RuleOutline>, feeds: Array<Feed>, strategy: string | null,
/**
 * The one that the file gives, which `strategy` may override.
 */
own_strategy: string | null, strategies: Array<string>,
/**
 * The test that is being stepped through.
 */
test: TestResult | null, game: GameOutline | null, parameters: Array<ParameterGroup>, };

/**
 * Those of the program, the game or one policy.
 */
type ParameterGroup = {
/**
 * The policy as its seat names it, with its settings. `None` for the program or the game.
 */
player: string | null, parameters: Array<ParameterOutline>, };

type ParameterOutline = { name: string,
/**
 * The value in force, as it is written in the language.
 */
value: string, doc: string, };

/**
 * A range of text in a file.
 */
type Place = { file: string, from: Point, to: Point, };

type PlayerReport = { name: string, results: Results,
/**
 * The mean payoff and its standard error, if the game declares one.
 */
payoff: [number, number] | null,
/**
 * The learning curve, which is empty for a player that does not learn.
 */
curve: Array<Stretch>, };

/**
 * A line from 1, and a column from 0 in UTF-16 code units, which is how JavaScript indexes a string.
 */
type Point = [number, number];

/**
 * Where a run has got to.
 */
type Progress = { recipe: Recipe, frame: Frame, timeline: Timeline,
/**
 * The boards to show on the way to the frame's, one for each `pause`.
 */
cascade: Array<Drawing>,
/**
 * Empty until a game is over.
 */
learnt: Array<Learnt>, note: string | null, errors: Array<Finding>, };

/**
 * A question that a rule asks the user.
 */
type Question = { question: string, choices: Array<string>,
/**
 * What to type, if the answer is typed. The choices are then only suggestions.
 */
wanted: string | null, printed: Array<string>, lines_cut: number, answer: string | null, reason: Finding,
/**
 * What led to the question: one tree, or none.
 */
goals: Array<WhyTree>, };

type Rating = { move: string,
/**
 * The few characters to show on the move's square.
 */
figure: string, level: number, summary: string, reasons: Array<string>, };

/**
 * All that it takes to repeat a run up to one cycle.
 */
type Recipe = { setup: Setup, choices: Array<Choice>,
/**
 * Every move that was played, by anyone, with its cycle. In a player's view, those that it does not see are unnamed.
 */
moves: Array<[number, string]>, cycle: number, };

/**
 * What an exported page has in place of a server.
 */
type Recording = { title: string, outline: Outline, timeline: Timeline, note: string | null, errors: Array<Finding>,
/**
 * The cycles that were recorded.
 */
cycles: Array<number>,
/**
 * For each of those, the index of its `Moment` in the pool.
 */
moments: Array<number>,
/**
 * By cycle, the index in the pool of that firing's `WhyTree`, which is one firing deep.
 */
firings: { [key in number]: number },
/**
 * Each distinct value, once. A list or an object holds the indexes of its parts.
 */
pool: unknown[], };

/**
 * Wins, draws and losses.
 */
type Results = [number, number, number];

type RuleFile = { name: string,
/**
 * The game, as it is written after `policy for`.
 */
policy_for: string | null,
/**
 * The `.facts` file of the same name, if there is one.
 */
facts: string | null, };

type RuleOutline = { name: string, doc: string, place: Place, is_move: boolean, };

/**
 * An action on the run that is open.
 */
type RunAction = { "do": "go", cycle: number, } | { "do": "run", until: Until, } | { "do": "move", text: string, } | { "do": "answer", text: string, } | { "do": "why", text: string, } | { "do": "why_fired", cycle: number, } | { "do": "why_not", text: string, } | { "do": "filter", text: string, } | { "do": "heat" } | { "do": "match", games: number, } | { "do": "test" };

type SeatResult = {
/**
 * 0 for a win, 1 for a draw and 2 for a loss.
 */
outcome: number, payoff: number | null, };

/**
 * The JSON has only a variant's fields, and not its name. The page acts on whichever keys are there.
 */
type ServerReply = { catalogue: Catalogue, } | Opened | { errors: Array<Finding>, documents: Array<SourceFile>, } | Progress | { trees: Array<WhyTree>, } | { findings: Array<Finding>, } | { matching: Array<KindFacts>, } | { heat: Heat | null, } | { match: MatchReport, } | { tests: Array<TestResult>, } | { copied: Array<[string, string]>, warnings: Array<Finding>, } | { documents: Array<SourceFile>, } | { completions: Completions, } | { hover: Hover | null, } | { errors: Array<Finding>, };

/**
 * What is run. The page may leave fields out.
 */
type Setup = {
/**
 * A file, or a bundled game.
 */
main: string, facts?: Array<string>,
/**
 * The texts that differ from their files.
 */
edits?: { [key in string]: string }, strategy?: string | null,
/**
 * Values for the parameters of the program or the game. A policy's are in its name, as in `minimax:depth=4`.
 */
settings?: { [key in string]: string },
/**
 * In decimal, since a number in JavaScript has too few bits.
 */
seed: string,
/**
 * The seats that are left out get their default players.
 */
seats?: Array<string>, adviser?: string | null, picture?: string | null,
/**
 * The facts that a layout keeps from the position that it began with.
 */
kept_facts?: string | null, turn?: string | null, moves?: string | null,
/**
 * How many games came before this one.
 */
games_played?: number,
/**
 * For each player that learns, by name: what it learnt in the earlier games.
 */
memories?: { [key in string]: string },
/**
 * A test to step through, in place of the run that the other fields describe.
 */
test?: TestId | null, };

type SourceFile = { name: string, text: string, is_on_disk: boolean, };

/**
 * Its text and its colour.
 */
type Square = [string, string | null];

/**
 * The results of some consecutive games.
 */
type Stretch = { first: number, last: number, results: Results, };

type TestId = { file: string, name: string,
/**
 * How many tests of that name come before it in the file.
 */
rank: number, };

type TestResult = { id: TestId, failures: Array<Finding>, };

type Timeline = { furthest: number,
/**
 * The latest moves, each with its cycle.
 */
moves: Array<[number, string]>, };

type Until = "move" | "end";

/**
 * Whose view of a game the reply is to hold.
 */
type Viewpoint = "human" | { "seat": number } | "everything";

/**
 * A fact or a condition, with where it came from and what supports it.
 */
type WhyTree = { text: string, is_fact: boolean,
/**
 * Where it came from, in words.
 */
account: string, place: Place | null, bindings: string,
/**
 * The cycle of the firing that made this occurrence of the fact.
 */
made_at: number | null,
/**
 * That firing's tree is left out, and can be asked for by its cycle.
 */
is_cut: boolean, supports: Array<WhyTree>, };
