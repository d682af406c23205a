// The buttons and the timeline that move through a run, and a rule's question.

import { answerPrompt, goTo, nextMove, runOrPause } from "./actions.js";
import { showAnswer } from "./answers.js";
import { recording } from "./backend.js";
import { button, byId, el, field, fill, prose } from "./dom.js";
import { state } from "./state.js";

/** Whether the user came here by "Run", and so wants to go on after answering. */
let cameByRunning = false;
let isDragging = false;

export function setUpControls() {
  /** @type {(target: (now: number) => number) => () => void} */
  const going = (target) => () => {
    cameByRunning = false;
    goTo(target);
  };
  const run = () => {
    cameByRunning = true;
    runOrPause();
  };
  /** @type {[string, string, () => void][]} */
  const controls = [
    ["start", "Home", going(() => 0)],
    ["back", "ArrowLeft", going((now) => now - 1)],
    ["step", "ArrowRight", going((now) => now + 1)],
    ["next", "n", () => state.frame?.table && nextMove()],
    ["run", "r", run],
  ];
  for (const [id, , act] of controls) byId(id).addEventListener("click", act);
  document.addEventListener("keydown", (event) => {
    const isTyping = /** @type {Element} */ (event.target).matches("textarea, select, input:not([type=checkbox])");
    const act = controls.find(([, key]) => key === event.key)?.[2];
    if (!act || isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
  field("timeline").addEventListener("input", followTimeline);
}

/** A drag makes more events than can be answered, so only its latest place is asked for. */
async function followTimeline() {
  if (isDragging) return;
  isDragging = true;
  for (let asked = -1; asked !== field("timeline").valueAsNumber;) {
    const cycle = (asked = field("timeline").valueAsNumber);
    await goTo(() => cycle);
  }
  isDragging = false;
  showControls();
}

export function showControls() {
  const { frame, timeline } = state;
  const slider = field("timeline");
  slider.max = String(timeline.furthest);
  if (!isDragging) slider.value = String(frame?.cycle ?? 0);
  byId("cycle").textContent = frame ? `cycle ${frame.cycle} of ${timeline.furthest}` : "";
  byId("next").hidden = !frame?.table;
  byId("run").textContent = state.isPlaying ? "Pause" : "Run";
  const staleness = state.isStale && `There are errors${frame ? ", so this is the last run that loaded" : ""}`;
  fill("status", prose([staleness || frame?.table?.situation, state.note].filter(Boolean).join(". ")));
  showPrompt();
}

function showPrompt() {
  const prompt = state.frame?.prompt;
  const isNew = Boolean(byId("prompt").hidden);
  byId("prompt").hidden = !prompt;
  if (!prompt) return;
  /** @type {(choice: string) => HTMLElement} */
  const offer = (choice) =>
    button(choice, () => answerPrompt(choice, cameByRunning), {
      "aria-pressed": choice === prompt.answer,
      disabled: recording() && choice !== prompt.answer ? "" : null,
      ...(recording() && { click: () => goTo((now) => now + 1) }),
    });
  fill("prompt", [
    el("strong", {}, prompt.question),
    ...prompt.choices.map(offer),
    button("Why do you ask?", () => showAnswer({ findings: [prompt.reason], trees: prompt.goals }, "holds"), {
      class: "link",
    }),
  ]);
  if (isNew && cameByRunning) byId("prompt").querySelector("button")?.focus();
}
