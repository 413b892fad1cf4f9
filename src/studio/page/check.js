// The step Check: the verdict, a crash to watch, and the table of tolerances.
/** @import { Verdict } from "./types" */
import { button, complain, element, make, oneAtATime, showCommand, showText } from "./dom.js";
import { Editor } from "./editor.js";
import { on, send, state } from "./files.js";
import { showPaths } from "./paths.js";
import { load, player, unload } from "./playback.js";
import { find } from "./replay.js";
import { ask } from "./server.js";

const TITLES = {
  proved: "Proved: it cannot crash",
  refuted: "It can crash",
  unknown: "No crash was found, but there is no proof",
};
/** A crash is played from this long before it. */
const SECONDS_BEFORE_CRASH = 8;

const editor = new Editor(element("crash-rules"), "The rules");
/** The files and the job for which the verdict was last asked. */
let asked = "";

function showJob() {
  const job = state.job?.kind === "check" ? state.job : null;
  const isRunning = Boolean(job?.is_running);
  const [start, stop] = [button("check-start"), button("check-stop")];
  const hadFocus = document.activeElement === start || document.activeElement === stop;
  Object.assign(start, { hidden: isRunning, disabled: !state.controller.is_ready });
  stop.hidden = !isRunning;
  if (hadFocus) (isRunning ? stop : start).focus();
  Object.assign(find("#check-progress", HTMLProgressElement), { hidden: !isRunning, value: job?.share ?? 0 });
  showText("check-status", isRunning ? "Checking." : job?.words);
  element("check-status").classList.toggle("fault", Boolean(job?.has_failed));
  if (state.step === "check") askForVerdict();
  else asked = "";
}

const askForVerdict = oneAtATime(async () => {
  const { controller, job } = state;
  const isRunning = job?.kind === "check" && job.is_running;
  const subject = `${controller.stamp} ${job?.number} ${isRunning}`;
  if (subject === asked) return;
  asked = subject;
  showVerdict(null);
  if (isRunning) return;
  showCommand("");
  const verdict = controller.is_ready ? await ask("verdict") : null;
  if (state.step === "check" && state.controller.stamp === controller.stamp) showVerdict(verdict);
});

/** @param {Verdict | null} found */
function showVerdict(found) {
  element("verdict").hidden = !found;
  element("crash-rules").hidden = true;
  button("check-start").textContent = found ? "Check again" : "Check";
  button("check-start").classList.toggle("primary", !found);
  if (!found) return unload();
  const { verdict, reason, has_crash, evidence, tolerances, command } = found;
  element("verdict-card").className = verdict;
  element("verdict-title").textContent = TITLES[verdict];
  element("verdict-reason").textContent = reason;
  button("watch-crash").hidden = !has_crash;
  element("tolerance-words").textContent = tolerances.words.replaceAll("`", "");
  /** @param {"th" | "td"} tag @param {string[]} cells */
  const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const rows = tolerances.rows.map((cells) => row("td", cells));
  element("tolerances").hidden = rows.length === 0;
  element("tolerances").replaceChildren(make("thead", {}, row("th", tolerances.headings)), make("tbody", {}, ...rows));
  const lists = evidence.map(([heading, lines]) => [
    make("h3", {}, heading),
    make("ul", {}, ...lines.map((line) => make("li", {}, line))),
  ]);
  element("evidence").replaceChildren(...lists.flat());
  showCommand(command);
}

async function watchCrash() {
  const replay = await ask("crash");
  element("crash-rules").hidden = !state.controller.has_rules;
  editor.show(state.controller.text.trimEnd());
  showPaths([]);
  load(replay, editor);
  element("stage-title").textContent = "The crash that the check found";
  player.position = Math.max(0, player.length - SECONDS_BEFORE_CRASH / player.timeStep);
  player.play();
}

button("check-start").addEventListener("click", () => send({ change: "check" }));
button("check-stop").addEventListener("click", () => send({ change: "stop" }));
button("watch-crash").addEventListener("click", () => watchCrash().catch(complain));
on(["job", "controller", "step"], showJob);
