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
  const staleness = state.isStale && (frame ? "Errors: this is the last run that loaded" : "There are errors");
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
    ...(prompt.wanted === null ? prompt.choices.map(offer) : typed(prompt)),
    button("Why do you ask?", () => showAnswer({ findings: [prompt.reason], trees: prompt.goals }, "holds"), {
      class: "link",
    }),
  ]);
  if (isNew && cameByRunning) /** @type {HTMLElement} */ (byId("prompt").querySelector("input, button")).focus();
}

/**
 * A box to type the answer in. A recording can only show the answer that was given.
 * @param {Question} prompt
 */
function typed(prompt) {
  if (recording()) return [prompt.answer !== null && button(prompt.answer, () => goTo((now) => now + 1))];
  // What has been typed outlasts a redrawing, so that a refused answer can be corrected.
  const asked = `${state.frame?.cycle} ${prompt.question}`;
  const earlier = byId("prompt").querySelector("input");
  const box = /** @type {HTMLInputElement} */ (
    el("input", {
      "aria-label": prompt.question,
      "data-key": "typed answer",
      "data-asked": asked,
      autocomplete: "off",
      list: "prompt-choices",
      placeholder: prompt.wanted,
      value: earlier?.dataset.asked === asked ? earlier.value : (prompt.answer ?? ""),
    })
  );
  /** @type {(event: Event) => void} */
  const submit = (event) => {
    event.preventDefault();
    answerPrompt(box.value.trim(), cameByRunning);
  };
  const suggestions = prompt.choices.map((value) => el("option", { value }));
  return [
    el(
      "form",
      { submit },
      box,
      el("datalist", { id: "prompt-choices" }, ...suggestions),
      el("button", { type: "submit" }, "Answer"),
    ),
  ];
}
