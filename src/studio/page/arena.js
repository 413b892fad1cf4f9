// The step Arena: the form beside the drawing, and the task as text.
/** @import { Catalogue, Choice, Setting } from "./types" */
import { button, element, input, make, notify, select, showTerms, showText } from "./dom.js";
import { changeSelected, chooseTool, select as pick, selected, things, widestGrid } from "./drawing.js";
import { Editor } from "./editor.js";
import { edit, history, on, state, textOf, travel, type } from "./files.js";
import { drawGrid, floor, shown, showPlan, tidy, unit } from "./floor.js";
import { find } from "./replay.js";
import { nameOf, numbersOf } from "./things.js";

const FORMULAS = /** @type {const} */ (["success", "stop", "total"]);
/** The grids to choose from, as parts of the widest. */
const GRID_PARTS = [1, 2, 4, 20];

const editor = new Editor(element("task-editor"), "The task as text", (text) => type("task", text));
const taskFile = find("#task-file", HTMLDetailsElement);
/** @type {Catalogue} */
let catalogue;
/** @type {EventTarget | null} */
let halfTyped = null;

/** @param {Catalogue} choices */
export function setUpArena(choices) {
  catalogue = choices;
  on(["task", "step"], showTask);
  on(["task", "selection"], showSelection);
}

/** @param {string} id @param {Choice[]} choices @param {string | null} chosen */
function showChoices(id, choices, chosen) {
  const own = choices.some(({ name }) => name === chosen)
    ? []
    : [new Option("As the task's file has it", "", true, true)];
  select(id).replaceChildren(
    ...own,
    ...choices.map(({ name, words }) => new Option(words, name, false, name === chosen)),
  );
}

function showTask() {
  const { setting, fault } = state.task;
  const isInText = state.step === "arena" && !setting;
  const where = isInText && fault?.line ? `Line ${fault.line}: ` : "";
  showText("problem", setting?.missing ?? (fault && where + fault.message));
  element("problem").classList.toggle("advice", !fault);
  element("settings").hidden = !setting;
  button("undo").disabled = history.undo.length === 0;
  button("redo").disabled = history.redo.length === 0;
  if (isInText && fault) taskFile.open = true;
  showFile();
  if (!setting) return;
  if (state.step === "arena") showPlan(setting.plan);
  showSetting(setting);
}

/** A map's text can be very long, so it is laid out only on request. */
function showFile() {
  if (taskFile.open) editor.show(textOf("task"), textOf("task") === state.task.text ? state.task.fault : null);
}

/** @param {Setting} setting */
function showSetting({ arena, robot, robot_name, goal, words, layouts, starts, formulas, quantities }) {
  const robots = catalogue.robots.filter(({ in_metres }) => in_metres === robot.in_metres);
  const named = robots.map(({ name, is_real }) => ({
    name,
    words: is_real ? name : `${name} (ideal, from research)`,
    is_real,
  }));
  showChoices("goal", catalogue.goals, goal);
  showChoices(
    "robot",
    named.sort((one, other) => Number(other.is_real) - Number(one.is_real)),
    robot_name,
  );
  showText("task-words", [words, layouts > 1 && "The first is shown."].filter(Boolean).join(" "));
  for (const name of document.querySelectorAll(".unit")) name.textContent = unit().name;
  const [x0, y0, x1, y1] = arena.bounds;
  showValue(input("width"), shown(x1 - x0));
  showValue(input("height"), shown(y1 - y0));
  showValue(input("seconds"), Number((arena.steps * robot.time_step).toFixed(1)));
  select("starts").value = arena.starts ? starts : "anywhere";
  select("starts").disabled = !arena.starts;
  for (const name of FORMULAS) showValue(input(`formula-${name}`), formulas[name]);
  showTerms(element("quantities"), quantities);

  const chosen = Math.max(select("snap").selectedIndex, 0);
  const sides = GRID_PARTS.map((parts) => tidy(widestGrid() / parts));
  select("snap").replaceChildren(
    ...sides.map((side) => new Option(`${shown(side)} ${unit().name}`, String(side))),
    new Option("off", "0"),
  );
  select("snap").selectedIndex = chosen;
  useGrid();
}

function useGrid() {
  floor.grid = Number(select("snap").value);
  drawGrid();
}

function showSelection() {
  const thing = selected();
  const names = things().map(nameOf);
  select("selected").replaceChildren(new Option("nothing", ""), ...names.map((name) => new Option(name)));
  select("selected").value = thing ? nameOf(thing) : "";
  element("selection").hidden = !thing;
  if (!thing) return;
  const properties = element("properties");
  const numbers = numbersOf(thing);
  // The fields are kept while they mean the same, so that the keyboard's focus stays.
  const labels = numbers.map(({ name, isAngle }) => `${name} (${isAngle ? "degrees" : unit().name})`);
  if (properties.textContent !== labels.join("")) {
    properties.replaceChildren(
      ...labels.map((label) =>
        make("label", {}, label, make("input", { type: "number", step: "any", required: true })),
      ),
    );
  }
  for (const [index, field] of properties.querySelectorAll("input").entries()) {
    const { value, isAngle } = numbers[index];
    const times = isAngle ? 1 : unit().times;
    showValue(field, tidy(value * times));
    field.onchange = () => {
      const typed = tidy(field.valueAsNumber / times);
      if (field.reportValidity()) changeSelected((latest) => numbersOf(latest)[index].changed(typed));
    };
  }
}

/** What someone is in the middle of typing is left alone. @param {HTMLInputElement} field @param {string | number} value */
function showValue(field, value) {
  if (field !== halfTyped) field.value = String(value);
}

/** @param {string} id @param {(field: HTMLInputElement, setting: Setting) => void} change */
function whenChanged(id, change) {
  const field = input(id);
  field.addEventListener(
    "change",
    () => field.reportValidity() && state.task.setting && change(field, state.task.setting),
  );
}

for (const [axis, id] of ["width", "height"].entries()) {
  whenChanged(id, (field, { arena: { bounds } }) => {
    const value = bounds.with(axis + 2, tidy(bounds[axis] + field.valueAsNumber / unit().times));
    edit([{ edit: "put", key: "bounds", value }]);
  });
}
whenChanged("seconds", (field, { robot }) => {
  edit([{ edit: "put", key: "steps", value: Math.max(1, Math.round(field.valueAsNumber / robot.time_step)) }]);
});
for (const name of FORMULAS)
  whenChanged(`formula-${name}`, (field) => edit([{ edit: "formula", name, text: field.value }]));

/** A robot that gave way for the last goal comes back, if it suits this one. @param {string} name */
async function chooseGoal(name) {
  const gesture = {};
  const robotName = () => state.task.setting?.robot_name ?? null;
  if (state.replacedRobot) await edit([{ edit: "robot", name: state.replacedRobot }], gesture);
  const before = robotName();
  await edit([{ edit: "goal", name }], gesture);
  if (robotName() !== before) state.replacedRobot = before;
}

for (const id of ["goal", "robot"]) {
  select(id).addEventListener("change", () => {
    const name = select(id).value;
    if (!name) return;
    notify([]);
    if (id === "goal") chooseGoal(name);
    else edit([{ edit: "robot", name }]);
  });
}
select("starts").addEventListener("change", () => edit([{ edit: "starts", rule: select("starts").value }]));
select("snap").addEventListener("change", useGrid);
select("selected").addEventListener("change", () => {
  const name = select("selected").value;
  chooseTool("Move");
  pick(name);
});
for (const type of ["input", "change", "focusout"]) {
  element("settings").addEventListener(type, (event) => {
    halfTyped = type === "input" ? event.target : null;
  });
}
taskFile.addEventListener("toggle", showFile);

function eraseSelected() {
  changeSelected();
  pick("");
}

button("delete").addEventListener("click", eraseSelected);
button("undo").addEventListener("click", () => travel("undo"));
button("redo").addEventListener("click", () => travel("redo"));
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement;
  if (state.step !== "arena" || isTyping) return;
  const key = event.key.toLowerCase();
  if (key === "delete" || key === "backspace") eraseSelected();
  else if ((event.ctrlKey || event.metaKey) && key === "z") travel(event.shiftKey ? "redo" : "undo");
  else if (event.ctrlKey && key === "y") travel("redo");
  else return;
  event.preventDefault();
});
