// The step Rules: the text, the trials to replay, and a robot to drag.
/** @import { Ending, Sample } from "./types" */
/** @import { Pose } from "./replay.js" */
import { ARROWS, button, element, follow, make, oneAtATime, showTerms, showText } from "./dom.js";
import { Editor } from "./editor.js";
import { on, send, state, textOf, type } from "./files.js";
import { floor, pointOf } from "./floor.js";
import { trialAt } from "./paths.js";
import { load, moment, player, unload } from "./playback.js";
import { addShape, find } from "./replay.js";
import { refresh, results } from "./results.js";
import { ask, Refusal } from "./server.js";

/** @type {Record<Ending, string>} */
const ENDINGS = { succeeded: "Succeeded", crashed: "Crashed", failed: "Did not finish" };
const DEGREES_A_KEY = 15;
const HANDLE_PIXELS = 7;

const editor = new Editor(element("rules-editor"), "Rules", (text) => type("rules", text));
/** What the user chose to see: a trial, or the robot where they put it.
 * @type {{trial: number, mustPlay?: boolean} | {pose: Pose, state: number} | null} */
let chosen = null;
/** @type {Sample | null} */
let sample = null;

function showRules() {
  const { controller, task, job } = state;
  const isSaved = textOf("rules") === controller.text;
  const fault = isSaved ? controller.fault : null;
  editor.show(textOf("rules"), fault);
  showText("rules-fault", fault && (fault.line ? `Line ${fault.line}: ${fault.message}` : fault.message));
  showText("rules-note", controller.note);
  element("rules-editor").hidden = !controller.has_rules;
  element("rule-help").hidden = !controller.has_rules;
  element("net").hidden = controller.has_rules;
  element("no-rules").hidden = controller.text !== "" || !controller.has_rules;
  if (!controller.is_ready && state.step === "rules") {
    if (controller.fault) player.pause();
    else unload();
    editor.light(undefined);
  }

  const simplifying = job?.kind === "simplify" ? job : null;
  button("simplify").hidden = Boolean(simplifying?.is_running);
  button("simplify-stop").hidden = !simplifying?.is_running;
  const progress = find("#simplify-progress", HTMLProgressElement);
  Object.assign(progress, { hidden: !simplifying?.is_running, value: simplifying?.share ?? 0 });
  showText("simplify-status", simplifying?.has_failed ? simplifying.words : "");
  if (task.setting) showHelp(task.setting.inputs, task.setting.robot.in_metres);
}

/** @param {string[]} inputs @param {boolean} inMetres */
function showHelp(inputs, inMetres) {
  const name = inputs.includes("front") ? "front" : inputs[0];
  const [near, slow, fast, time] = inMetres
    ? ["5 cm", "2 cm/s", "6 cm/s", "2 s"]
    : ["20 units", "30%", "100%", "9 steps"];
  editor.area.placeholder = `if ${name} < ${near}: spin right\notherwise: forward`;
  showTerms(element("vocabulary"), [
    [inputs.join(", "), "what this robot senses"],
    [`if ${name} < ${near}: spin right`, "a test, and what to do; join tests with and, or, not"],
    [`if ${name} sees nothing: forward`, "nothing is in the sensor's range"],
    ["otherwise: forward", "the last rule; also backward, stop, spin left"],
    [`otherwise: drive ${slow}, ${fast}`, "the left wheel, then the right"],
    ["in turning:", "begins the rules of a state"],
    [`after ${time}: stop, go to turning`, "a timer, and a change of state"],
  ]);
}

function showList() {
  const hadFocus = element("trials").contains(document.activeElement);
  const current = chosen && "trial" in chosen ? chosen.trial : null;
  const rows = (sample?.listed ?? []).map(({ trial, ending, time }) => {
    const properties = {
      className: ending,
      ariaCurrent: trial === current ? "true" : null,
      onclick: () => watch(trial),
    };
    return make(
      "li",
      {},
      make("button", properties, `${ENDINGS[ending]} after ${time}`, make("small", {}, `trial ${trial}`)),
    );
  });
  element("trials").replaceChildren(...rows);
  if (hadFocus)
    element("trials")
      .querySelector(/** @type {"button"} */ ("[aria-current]"))
      ?.focus();
}

/** @param {number} trial */
function watch(trial) {
  chosen = { trial, mustPlay: true };
  const layout = sample?.listed.find((row) => row.trial === trial)?.layout ?? floor.layout;
  results.layout = layout;
  showList();
  if (layout === floor.layout) showChosen();
  else refresh();
}

const showChosen = oneAtATime(async () => {
  const wanted = chosen ?? (sample && { trial: sample.listed[0].trial });
  if (!wanted || !state.controller.is_ready) return;
  const { stamp } = state.controller;
  const isCurrent = () => state.step === "rules" && state.controller.stamp === stamp;
  if ("trial" in wanted) {
    const replay = await ask("replay", { trial: wanted.trial });
    if (!isCurrent()) return;
    const wasPlaying = player.animation !== null;
    load(replay, editor);
    if (wanted.mustPlay || wasPlaying) player.play();
    wanted.mustPlay = false;
    element("stage-title").textContent = `Trial ${wanted.trial}, and the paths of all trials here`;
    setPlayable(true);
  } else {
    const replay = await ask("probe", { ...wanted, layout: floor.layout }).catch((error) => {
      // The robot stays where it last fitted.
      if (!(error instanceof Refusal)) throw error;
    });
    if (!replay || !isCurrent()) return;
    load(replay, editor);
    const line = replay.lines[replay.recording.trials[0].steps[0][5]];
    element("stage-title").textContent = line ? `Here the rule on line ${line} would fire` : "What it senses here";
    setPlayable(false);
  }
  addTurningHandle();
});

/** @param {boolean} isPlayable */
function setPlayable(isPlayable) {
  element("player").classList.toggle("idle", !isPlayable);
}

function addTurningHandle() {
  const scene = moment()?.scene;
  if (!scene || state.step !== "rules") return;
  const r = HANDLE_PIXELS / floor.scale;
  addShape(scene.body, "circle", { class: "turn", cx: -scene.robot.radius - 2 * r, r });
}

/** @param {Pose} pose @param {number} machineState */
function put(pose, machineState) {
  player.pause();
  chosen = { pose, state: machineState };
  results.layout = floor.layout;
  showList();
  showChosen();
}

floor.element.addEventListener("pointerdown", (down) => {
  const now = moment();
  if (state.step !== "rules" || down.button !== 0 || !(down.target instanceof Element)) return;
  const start = pointOf(down);
  if (!now || !down.target.matches(".body, .turn")) {
    const trial = trialAt(start);
    if (trial !== null) watch(trial);
    return;
  }
  const [x, y, heading] = now.pose;
  const isTurning = down.target.matches(".turn");
  player.pause();
  follow(down, (event) => {
    const [toX, toY] = pointOf(event);
    const away = (Math.atan2(y - toY, x - toX) * 180) / Math.PI;
    put(isTurning ? [x, y, away] : [x + toX - start[0], y + toY - start[1], heading], now.state);
  });
});

floor.element.addEventListener("keydown", (event) => {
  const [now, way] = [moment(), ARROWS[event.key]];
  if (state.step !== "rules" || !now || !way) return;
  event.preventDefault();
  const [x, y, heading] = now.pose;
  const stride = now.scene.robot.radius / 4;
  if (event.shiftKey) put([x, y, heading + (way[1] - way[0]) * DEGREES_A_KEY], now.state);
  else put([x + way[0] * stride, y + way[1] * stride, heading], now.state);
});

results.onSample = (latest) => {
  if (state.step !== "rules") return;
  sample = latest;
  showList();
  showChosen();
};
button("simplify").addEventListener("click", () => send({ change: "simplify" }));
button("simplify-stop").addEventListener("click", () => send({ change: "stop" }));
on(["controller", "job"], showRules);
on(["floor"], addTurningHandle);
on(["step"], () => editor.scrollPastComments());
on(["task", "step"], () => {
  [chosen, results.layout] = [null, null];
  setPlayable(true);
});
