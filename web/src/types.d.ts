// What the server sends and takes. `src/studio/` has the other side.

/** A line from 1, and a column from 0. */
type Point = [number, number];
/** A row and a column, from 0. */
type Spot = [number, number];
/** Wins, draws and losses. */
type Tally = [number, number, number];

interface Place {
  file: string;
  from: Point;
  to: Point;
}
interface Finding {
  message: string;
  marks: { place: Place; label: string | null; quote: string }[];
  notes: string[];
  help: string | null;
}
interface Lineage {
  text: string;
  is_fact: boolean;
  account: string;
  place: Place | null;
  bindings: string;
  supports: Lineage[];
}

interface Setup {
  main: string;
  seed: string;
  facts?: string[];
  edits?: Record<string, string>;
  strategy?: string | null;
  seats?: string[];
  adviser?: string | null;
  picture?: string | null;
  turn?: string | null;
  moves?: string | null;
  games_played?: number;
  memories?: Record<string, string>;
}
interface Recipe {
  setup: Setup;
  choices: unknown[];
  moves: unknown[];
  cycle: number;
}

interface Drawing {
  title: string;
  rows: string[];
  columns: string[];
  /** Each square's text and colour. */
  squares: [string, string | null][][];
  captions: string[];
}
interface Move {
  text: string;
  clicks: Spot[][];
}
interface Table {
  situation: string;
  mover: number | null;
  is_over: boolean;
  board: Drawing | null;
  policy_boards: Drawing[];
  moves: Move[];
}
interface Contender {
  rule: string;
  place: Place;
  priority: number;
  bindings: string;
  loses_on: string | null;
}
interface Account {
  rule: string | null;
  place: Place | null;
  bindings: string;
  matched: string[];
  added: string[];
  removed: string[];
  remarks: string[];
}
interface Frame {
  cycle: number;
  kinds: { name: string; count: number; facts: string[] }[];
  last: Account | null;
  agenda: Contender[];
  is_agenda_cut: boolean;
  faults: Finding[];
  printed: string[];
  prompt: { question: string; choices: string[]; printed: string[]; answer: string | null; reason: Finding } | null;
  table: Table | null;
}
interface Timeline {
  furthest: number;
  moves: [number, string][];
}
interface Rating {
  move: string;
  figure: string;
  level: number;
  summary: string;
  reasons: string[];
}
interface Heat {
  verdict: string;
  ratings: Rating[];
}

interface SourceFile {
  name: string;
  text: string;
  is_on_disk: boolean;
}
interface Outline {
  documents: SourceFile[];
  rules: { name: string; doc: string; place: Place; is_move: boolean }[];
  feeds: { from: number; to: number; kinds: string[] }[];
  strategy: string | null;
  strategies: string[];
  game: { name: string; players: string[]; policies: string[]; pieces: string[] } | null;
}
interface Lesson {
  title: string;
  html: string;
  example: string;
  exercise: string;
  solution: string;
}
interface Catalogue {
  start: Setup;
  lessons: Lesson[];
  games: string[];
  files: { name: string; policy_for: string | null; facts: string | null }[];
}
interface Stretch {
  first: number;
  last: number;
  results: Tally;
}
interface MatchReport {
  games: number;
  is_cut: boolean;
  players: { name: string; results: Tally; curve: Stretch[] }[];
  measures: string[];
}
interface TestResult {
  name: string;
  failures: Finding[];
}

type Action =
  | { do: "catalogue" | "heat" | "test" }
  | { do: "open"; setup: Setup }
  | { do: "save"; name: string; text: string; base: string | null }
  | { do: "go"; cycle: number }
  | { do: "run"; until: "move" | "end" }
  | { do: "move" | "answer" | "why" | "why_not"; text: string }
  | { do: "match"; games: number };

interface Reply {
  errors?: Finding[];
  warnings?: Finding[];
  note?: string | null;
  is_short?: boolean;
  catalogue?: Catalogue;
  documents?: SourceFile[];
  outline?: Outline;
  recipe?: Recipe;
  frame?: Frame;
  timeline?: Timeline;
  memories?: Record<string, string>;
  trees?: Lineage[];
  findings?: Finding[];
  heat?: Heat | null;
  match?: MatchReport;
  tests?: TestResult[];
}

interface Moment {
  frame: Frame;
  trees: Record<string, Lineage[]>;
  why_nots: Record<string, Finding[]>;
  heat: Heat | null;
  is_heat_as_before: boolean;
}
interface Recording {
  title: string;
  outline: Outline;
  timeline: Timeline;
  note: string | null;
  errors: Finding[];
  cycles: number[];
  /** Places in the pool, whose lists and objects hold places in turn. */
  moments: number[];
  pool: unknown[];
}

// The page's own.

/** `base` is the text that its file has. */
interface Draft extends SourceFile {
  base: string;
}
interface Mark {
  place: Place;
  style: string;
  label?: string | null;
}
interface State {
  catalogue: Catalogue | null;
  /** What the user has asked for, which may not load. */
  setup: Setup;
  /** The last run that did load. */
  recipe: Recipe | null;
  outline: Outline | null;
  frame: Frame | null;
  timeline: Timeline;
  /** For each game that was opened, what its players had learnt when it last ended. */
  memories: Map<string, Record<string, string>>;
  heat: Heat | null;
  drafts: Map<string, Draft>;
  /** The names of the drafts that have tabs, and the one in view, or `null` for the graph. */
  tabs: string[];
  tab: string | null;
  side: "Lesson" | "Board" | "Match";
  lesson: Lesson | null;
  isStale: boolean;
  isPlaying: boolean;
  errors: Finding[];
  warnings: Finding[];
  /** Those of the answer to a question. */
  marks: Mark[];
  note: string;
}
