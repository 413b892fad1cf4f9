// What the page knows of the folder, kept in step with it: changes, unsaved text and undo.
/** @import { Change, Controller, Edit, Job, Task, TextFile } from "./types" */
import { complain, element, notify, oneAtATime, showCommand } from "./dom.js";
import { ask, Refusal } from "./server.js";

const POLL_MILLISECONDS = 400;
const UNREAD = { stamp: "", text: "", version: "", fault: null };

export const state = {
  /** @type {Task} */
  task: { ...UNREAD, exists: false, setting: null },
  /** It is also new whenever the task is. @type {Controller} */
  controller: { ...UNREAD, is_ready: false, has_rules: true, note: null },
  /** @type {Job | null} */
  job: null,
  canResume: false,
  /** The command that began the task, until the task is edited. @type {string | null} */
  beganWith: null,
  /** The robot that had to give way to one with the sensors for a goal. @type {string | null} */
  replacedRobot: null,
  /** The part of the studio that is shown. */
  step: "",
};

/** @typedef {"task" | "controller" | "job" | "step" | "floor" | "selection"} News */
const events = new EventTarget();
/** @param {News[]} kinds @param {() => void} listener */
export function on(kinds, listener) {
  for (const kind of kinds) events.addEventListener(kind, listener);
}
/** @param {News} kind */
export const announce = (kind) => events.dispatchEvent(new Event(kind));

/** The task's earlier and undone texts. @type {{undo: string[], redo: string[]}} */
export const history = { undo: [], redo: [] };
/** Changes with one gesture are undone together. @type {unknown} */
let lastGesture = null;

/** Text that the server does not have yet, with the version that it was made from.
 * @type {Partial<Record<TextFile, {text: string, version: string}>>} */
let drafts = {};
let draftKey = "";
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** @param {TextFile} file */
const saved = (file) => (file === "task" ? state.task : state.controller);
/** A file as the user last left it. @param {TextFile} file */
export const textOf = (file) => (drafts[file] ?? saved(file)).text;

/**
 * Sends a change in its turn, and takes in what is new.
 * @param {() => Change | undefined} makeChange It is called when the turn comes, so it sees the latest files.
 * @param {unknown} gesture Or "history" for an undo or a redo.
 */
export function sync(makeChange, gesture = null) {
  const turn = queue.then(() => exchange(makeChange(), gesture));
  queue = turn.catch(() => {});
  return turn;
}

/** @param {Change | undefined} change @param {unknown} gesture */
async function exchange(change, gesture) {
  const known = { task: state.task.stamp, controller: state.controller.stamp };
  const reply = await ask("sync", { known, change }).catch((error) => {
    element("offline").hidden = error instanceof Refusal;
    throw error;
  });
  element("offline").hidden = true;
  if (change?.change === "open") Object.assign(history, { undo: [], redo: [] });
  else if (reply.task && reply.task.text !== state.task.text && state.task.exists) remember(gesture);
  // A goal does not undo the user's own choice of robot.
  const isNewRobot = reply.task && reply.task.setting?.robot_name !== state.task.setting?.robot_name;
  if (change?.change === "open" || isNewRobot) state.replacedRobot = null;
  if (reply.task) state.beganWith = (change?.change === "open" && reply.done?.command) || null;
  state.task = reply.task ?? state.task;
  state.controller = reply.controller ?? state.controller;
  if (change?.change === "write") settleDraft(change.file, change.text);
  const isJobNew = JSON.stringify([reply.job, reply.can_resume]) !== JSON.stringify([state.job, state.canResume]);
  [state.job, state.canResume] = [reply.job, reply.can_resume];

  if (reply.task) announce("task");
  if (reply.controller) announce("controller");
  if (isJobNew) announce("job");
  if (reply.done?.command) showCommand(reply.done.command);
  if (reply.done?.notes.length) notify(reply.done.notes);
}

/** @param {unknown} gesture */
function remember(gesture) {
  if (gesture !== "history" && (gesture === null || gesture !== lastGesture)) {
    history.undo.push(state.task.text);
    history.redo = [];
  }
  lastGesture = gesture;
}

/** Sends a change, and shows why if it is refused. @param {Change} change */
export const send = (change) => sync(() => change).catch(complain);

/**
 * Changes the task.
 * @param {Edit[] | (() => Edit[])} wanted A function is called when the changes before this one have been made.
 * @param {unknown} gesture
 */
export async function edit(wanted, gesture = null) {
  try {
    await sync(() => {
      const edits = Array.isArray(wanted) ? wanted : wanted();
      return edits.length > 0 ? { change: "edit", edits, version: state.task.version } : undefined;
    }, gesture);
  } catch (error) {
    complain(error);
    // The form goes back to what the file says.
    announce("task");
  }
}

/** @param {"undo" | "redo"} way */
export function travel(way) {
  const makeChange = () => {
    const text = history[way].pop();
    if (text === undefined) return undefined;
    history[way === "undo" ? "redo" : "undo"].push(state.task.text);
    return /** @type {Change} */ ({ change: "write", file: "task", text, version: state.task.version });
  };
  notify([]);
  return sync(makeChange, "history").catch(complain);
}

/** Saves what was typed. Until the server has it, the browser keeps it. @param {TextFile} file @param {string} text */
export function type(file, text) {
  drafts[file] = { text, version: (drafts[file] ?? saved(file)).version };
  storeDrafts();
  saveDrafts();
}

const saveDrafts = oneAtATime(async () => {
  for (const file of /** @type {const} */ (["task", "rules"])) {
    if (drafts[file]) await sync(() => drafts[file] && { change: "write", file, ...drafts[file] }, "typing");
  }
});

/** @param {TextFile} file @param {string} sent */
function settleDraft(file, sent) {
  const draft = drafts[file];
  if (draft?.text === sent) delete drafts[file];
  else if (draft && saved(file).text === sent) draft.version = saved(file).version;
  storeDrafts();
}

function storeDrafts() {
  try {
    if (drafts.task || drafts.rules) localStorage.setItem(draftKey, JSON.stringify(drafts));
    else localStorage.removeItem(draftKey);
  } catch {
    // Storage may be full or turned off. The text is still on its way to the server.
  }
}

/** Saves what an earlier page could not, reads the folder, and goes on watching it. @param {string} folder */
export async function connect(folder) {
  draftKey = `unsaved in ${folder}`;
  try {
    drafts = JSON.parse(localStorage.getItem(draftKey) ?? "{}");
  } catch {
    drafts = {};
  }
  await saveDrafts();
  await sync(() => undefined);
  const poll = oneAtATime(async () => {
    const wasOffline = !element("offline").hidden;
    await sync(() => undefined);
    if (wasOffline) await saveDrafts();
  });
  setInterval(() => document.hidden || poll(), POLL_MILLISECONDS);
}
