// The page's own types. Those that it shares with the server are generated, in protocol.d.ts.

type KeyOfAny<Union> = Union extends unknown ? keyof Union : never;
/** The page treats all replies alike, and acts on whichever keys a reply has. */
type Reply = { [Key in KeyOfAny<ServerReply>]?: Extract<ServerReply, Record<Key, unknown>>[Key] } & {
  /** `cancelRun` ended the request, and the reply has nothing else. */
  is_cancelled?: true;
};

/** A row and a column, from 0. */
type Spot = [number, number];

/** A start and an end, in UTF-16 code units. */
type TextRange = [number, number];

interface StyledRange {
  range: TextRange;
  style: string;
}
/** One change of a text, with the selection before it and after. */
interface UndoStep {
  from: number;
  removed: string;
  inserted: string;
  before: TextRange;
  after: TextRange;
  group: string;
}
/** A file as it is in the editor. */
interface Draft extends SourceFile {
  /** The text that the edits started from, or `null` if there is no file. */
  base: string | null;
  /** The file's text, if something else has changed it under the edits. */
  newer?: string;
  /** The texts before and after the draft last followed its file. */
  followed?: { older: string; text: string };
  /** The text that the marks are of. */
  loaded?: string | null;
  undo: UndoStep[];
  redo: UndoStep[];
  selection: TextRange;
  scroll: number;
  /** Its record in the browser's storage, as this tab last saw it. */
  kept?: { id: string; text: string };
  isTypedHere?: boolean;
}
interface KeptDraft extends SourceFile {
  id: string;
  base: string | null;
  time: number;
}
interface KeptSession {
  launch: number;
  setup: Setup;
  place: Recipe | null;
  books: State["memories"];
  view: Viewpoint;
  side: State["side"];
  tabs: string[];
  tab: string | null;
  carets: [name: string, from: number, to: number, scroll: number][];
  zoom: number;
  theme: string | null;
  drafts: KeptDraft[];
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
  /** Whose view the user has asked for. */
  view: Viewpoint;
  outline: Outline | null;
  frame: Frame | null;
  timeline: Timeline;
  /** By the file that was opened, and then by policy: the facts that it has learnt, one to a line. */
  memories: Record<string, Record<string, string>>;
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
