// What the server sends and takes. `../actions.rs` is the other side.

export type Point = [number, number];
export type Box = [number, number, number, number];
export type Robot = import("./replay.js").Robot;
export type Ending = "succeeded" | "crashed" | "failed";
export type TextFile = "task" | "rules";

/** A wall, a zone, a light or a track, with the keys of a task file. */
export interface Shape {
  name?: string;
  box?: Box;
  angle?: number;
  segment?: Box;
  line?: Point[];
  width?: number;
  closed?: boolean;
  polygon?: Point[];
  holes?: Point[][];
  circle?: [number, number, number];
  at?: Point;
  within?: Box;
}

export type ShapeList = "patches" | "zones" | "drops" | "walls" | "lights";
export type Arena = { bounds: Box; steps: number; starts?: [number, number, number][]; track?: Shape } & {
  [key in ShapeList]?: Shape[];
};

/** Something in the arena that can be picked. A start is held as its place `at` and its `angle`. */
export interface Thing {
  key: ShapeList | "starts" | "track";
  index?: number;
  shape: Shape;
}

export interface Plan {
  layout: number;
  bounds: Box;
  svg: string;
}

export interface Fault {
  message: string;
  line?: number;
  columns?: [number, number];
}

export interface Setting {
  arena: Arena;
  plan: Plan;
  layouts: number;
  robot: Robot;
  robot_name: string | null;
  inputs: string[];
  goal: string | null;
  missing: string | null;
  words: string | null;
  starts: string;
  formulas: Record<"success" | "stop" | "total", string>;
  quantities: [string, string][];
}

interface OpenFile {
  stamp: string;
  text: string;
  version: string;
  fault: Fault | null;
}

export interface Task extends OpenFile {
  exists: boolean;
  setting: Setting | null;
}

export interface Controller extends OpenFile {
  is_ready: boolean;
  has_rules: boolean;
  /** Set if it was made for another robot. */
  note: string | null;
}

export interface Job {
  number: number;
  kind: "train" | "simplify" | "check";
  command: string;
  share: number;
  is_running: boolean;
  has_failed: boolean;
  words: string;
}

export type Edit =
  | { edit: "add"; key: string; value: unknown }
  | { edit: "put"; key: string; index?: number; value?: unknown }
  | { edit: "goal" | "robot"; name: string }
  | { edit: "starts"; rule: string }
  | { edit: "formula"; name: string; text: string };

export type Opening =
  | { from: "blank" }
  | { from: "preset"; name: string }
  | { from: "file"; name: string; width?: number; invert?: boolean; is_line?: boolean };

export type Change =
  | { change: "open"; opening: Opening }
  | { change: "write"; file: TextFile; text: string; version: string }
  | { change: "edit"; edits: Edit[]; version: string }
  | { change: "train"; from_present: boolean; resume: boolean }
  | { change: "simplify" | "check" | "stop" };

export interface Choice {
  name: string;
  words: string;
}

export interface Catalogue {
  folder: string;
  presets: (Choice & { is_real: boolean })[];
  robots: (Choice & { is_real: boolean; in_metres: boolean })[];
  goals: Choice[];
  files: string[];
}

export interface Replay {
  plan: Plan;
  recording: import("./replay.js").Recording;
  lines: number[];
}

export interface Sample {
  command: string;
  summary: { trials: number };
  counts: Record<Ending, number>;
  listed: { trial: number; ending: Ending; time: string; layout: number }[];
  plan: Plan;
  /** Each path's trial, ending and count of points. */
  drawn: [number, Ending, number][];
}

export interface Path {
  trial: number;
  ending: Ending;
  /** x and y of each point in turn. */
  points: Float32Array;
}

export interface Verdict {
  command: string;
  verdict: "proved" | "refuted" | "unknown";
  reason: string;
  has_crash: boolean;
  evidence: [string, string[]][];
  tolerances: { words: string; headings: string[]; rows: string[][] };
}

/** For each action, what it takes and what it gives. */
export interface Actions {
  catalogue: [object, Catalogue];
  sync: [
    { known: { task: string; controller: string }; change?: Change },
    {
      done: { command: string | null; notes: string[] } | null;
      job: Job | null;
      task: Task | null;
      controller: Controller | null;
      can_resume: boolean;
    },
  ];
  replay: [{ trial: number }, Replay];
  probe: [{ pose: number[]; layout: number; state: number }, Replay];
  leader: [{ with_replay: boolean }, { curve: string; rules: string; replay: Replay | null } | null];
  verdict: [object, Verdict | null];
  crash: [object, Replay];
  formats: [object, (Choice & { is_usual: boolean })[]];
  export: [
    { to: string },
    { command: string; folder: string; notes: string[]; files: { name: string; text: string }[] },
  ];
}
