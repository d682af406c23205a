// The page's own types. Those that it shares with the server are generated, in protocol.d.ts.

type KeyOfAny<Union> = Union extends unknown ? keyof Union : never;
/** The page treats all replies alike, and acts on whichever keys a reply has. */
type Reply = { [Key in KeyOfAny<ServerReply>]?: Extract<ServerReply, Record<Key, unknown>>[Key] } & {
  /** `cancelRun` ended the request, and the reply has nothing else. */
  is_cancelled?: true;
};

/** A row and a column, from 0. */
type Spot = [number, number];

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
