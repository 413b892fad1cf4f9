// Plays the steps that report/replay.rs recorded. Nothing is simulated here.
(() => {
  const [setting, trials] = JSON.parse(document.getElementById("replay").dataset.recording);
  const [choice, speed, zoom, play, scrub, clock, now, rules] =
    ["trial", "speed", "zoom", "play", "scrub", "clock", "now", "rules"].map((id) => document.getElementById(id));
  const all = (selector) => [...document.querySelectorAll(`#replay ${selector}`)];
  const [stages, inputGauges, wheelGauges] = [".stage", ".input", ".wheel"].map(all);
  // In the pixels of an arena's picture.
  const LIGHT_RADIUS = 6;
  const CONTACT_RADIUS = 7;
  const VISIBLE_RADIUS = 10;

  let trial, scene;
  // In steps. It has a fraction while playing, so that slow speeds still advance.
  let position = 0;
  let animation = null;

  function add(parent, tag, attributes) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    return parent.appendChild(element);
  }

  // Draws what one trial adds to its arena's picture, in the arena's own units.
  function buildScene() {
    const svg = stages[trial.stage].firstElementChild;
    const { data: [x0, , x1, y1], pixels: [left, top, width] } = setting.frames[trial.stage];
    const scale = width / (x1 - x0);
    const toPixels = ([x, y]) => [left + (x - x0) * scale, top + (y1 - y) * scale];
    const live = add(svg, "g", { class: "live", transform: `translate(${toPixels([0, 0])}) scale(${scale} ${-scale})` });
    const poses = trial.steps.map(([pose]) => pose).concat([trial.end ?? trial.steps.at(-1)[0]]);
    const points = poses.map(([x, y]) => `${x},${y}`);
    add(live, "polyline", { class: "route", points: points.join(" ") });
    const trail = add(live, "polyline", { class: "trail" });
    trial.lights.forEach(([cx, cy]) => add(live, "circle", { class: "light", cx, cy, r: LIGHT_RADIUS / scale }));
    const robot = add(live, "g", { class: "robot" });
    // In a large arena the robot is a speck, so a ring points it out and the zoom goes further.
    const tooSmall = VISIBLE_RADIUS / (setting.radius * scale);
    if (tooSmall > 2) add(robot, "circle", { class: "finder", r: VISIBLE_RADIUS / scale });
    const magnify = Math.min(Math.max(tooSmall, 4), 20);
    add(robot, "circle", { class: "body", r: setting.radius });
    add(robot, "path", { class: "body", d: `M0 0H${setting.radius}` });
    const sensors = setting.sensors.map(({ x, y, angle }) =>
      add(robot, "path", { class: "sensor", transform: `translate(${x} ${y}) rotate(${angle})` }));
    const contact = trial.contact &&
      add(live, "circle", { class: "contact", cx: trial.contact[0], cy: trial.contact[1], r: CONTACT_RADIUS / scale });
    const size = [svg.width.baseVal.value, svg.height.baseVal.value];
    return { svg, size, magnify, live, toPixels, poses, points, trail, robot, sensors, contact };
  }

  // A ray, or a wedge if the sensor has a cone.
  function beam(length, cone) {
    if (cone === 0) return `M0 0H${length}`;
    const half = (Math.min(cone, 359.9) * Math.PI) / 360;
    const [x, y] = [length * Math.cos(half), length * Math.sin(half)];
    return `M0 0L${x} ${-y}A${length} ${length} 0 ${cone > 180 ? 1 : 0} 1 ${x} ${y}z`;
  }

  // `sensed` is in hundredths of the sensor's range, or -1 for nothing.
  function drawSensor(element, { kind, cone, range, x, y }, sensed) {
    const shapes = {
      floor: () => [beam(setting.radius / 6, 360), sensed < 50],
      bumper: () => [beam(setting.radius * 1.2 - Math.hypot(x, y), cone), sensed > 50],
    };
    const ranged = () => [beam(sensed < 0 ? range : (range * sensed) / 100, cone), sensed >= 0];
    const [outline, senses] = (shapes[kind] ?? ranged)();
    element.setAttribute("d", outline);
    element.classList.toggle("senses", senses);
  }

  // The bar runs from `from` to `to`, each a share of its track.
  function setGauge(gauge, from, to, words) {
    const [low, high] = [Math.min(from, to), Math.max(from, to)].map((share) => 100 * Math.min(Math.max(share, 0), 1));
    Object.assign(gauge.querySelector("b").style, { left: `${low}%`, width: `${high - low}%` });
    gauge.lastElementChild.textContent = words;
  }

  // Lights a rule with its state and its arrow, and gives the rule in words.
  function light(rule, state) {
    const [row] = all(`[data-rule="${rule}"]`);
    all(`[data-state="${state}"]`).forEach((element) => element.classList.add("lit"));
    if (!row) return `Rule ${rule + 1}, which is not listed.`;
    const from = "always" in row.dataset ? "any" : state;
    all(`[data-from="${from}"][data-to="${row.dataset.goTo ?? from}"]`).forEach((arrow) => arrow.classList.add("lit"));
    row.classList.add("lit");
    row.setAttribute("aria-current", "step");
    // Only the list scrolls, never the page.
    const isInView = row.offsetTop >= rules.scrollTop && row.offsetTop + row.offsetHeight <= rules.scrollTop + rules.clientHeight;
    if (!isInView) rules.scrollTop = row.offsetTop - rules.clientHeight / 2;
    const [heading] = all(`h3[data-state="${state}"]`);
    const label = row.querySelector("b").textContent;
    return [heading?.textContent, label && `Rule ${label}`, row.querySelector("code").textContent].filter(Boolean).join(" · ");
  }

  function draw() {
    const index = Math.floor(position);
    const isOver = index === trial.steps.length;
    const [, commands, inputs, levels, sensed, rule, state] = trial.steps[isOver ? index - 1 : index];
    const [x, y, heading] = scene.poses[index];
    scene.robot.setAttribute("transform", `translate(${x} ${y}) rotate(${heading})`);
    scene.trail.setAttribute("points", scene.points.slice(0, index + 1).join(" "));
    scene.sensors.forEach((element, sensor) => drawSensor(element, setting.sensors[sensor], sensed[sensor]));
    const view = scene.size.map((length) => (zoom.checked ? length / scene.magnify : length));
    const corner = zoom.checked ? scene.toPixels([x, y]).map((at, axis) => at - view[axis] / 2) : [0, 0];
    scene.svg.setAttribute("viewBox", [...corner, ...view].join(" "));

    inputGauges.forEach((gauge, input) => {
      const [low, high] = setting.spans[input];
      setGauge(gauge, 0, (inputs[input] - low) / (high - low), `${inputs[input]} ${setting.levels[input][levels[input]] ?? ""}`);
    });
    wheelGauges.forEach((gauge, side) => setGauge(gauge, 0.5, 0.5 + commands[side] / setting.max_command / 2, commands[side]));
    for (const element of all(".lit")) {
      element.classList.remove("lit");
      element.removeAttribute("aria-current");
    }
    // After a crash, the rule that drove into the wall stays lit.
    if (!isOver) now.textContent = light(rule, state);
    else if (trial.has_crashed) now.textContent = `${trial.ending} ${light(rule, state)}`;
    else now.textContent = trial.ending;
    scene.contact?.setAttribute("display", isOver ? "inline" : "none");

    const step = trial.first_step + index;
    clock.textContent = `step ${step} of ${trial.first_step + trial.steps.length}, ${(step * setting.time_step).toFixed(1)} s`;
    scrub.value = index;
    scrub.setAttribute("aria-valuetext", `${clock.textContent}. ${now.textContent}`);
  }

  function pause() {
    cancelAnimationFrame(animation);
    animation = null;
    play.textContent = "Play";
  }

  function start() {
    if (position >= trial.steps.length) position = 0;
    play.textContent = "Pause";
    let before;
    const advance = (time) => {
      // A tab that was hidden goes on from where it was.
      const seconds = Math.min((time - (before ?? time)) / 1000, 0.25);
      before = time;
      position = Math.min(position + (seconds * speed.value) / setting.time_step, trial.steps.length);
      draw();
      if (position < trial.steps.length) animation = requestAnimationFrame(advance);
      else pause();
    };
    animation = requestAnimationFrame(advance);
  }

  function choose() {
    trial = trials[choice.selectedIndex];
    scene?.live.remove();
    stages.forEach((stage, index) => (stage.hidden = index !== trial.stage));
    scene = buildScene();
    scrub.max = trial.steps.length;
    position = 0;
    draw();
  }

  choice.addEventListener("change", choose);
  zoom.addEventListener("change", draw);
  const toggle = () => (animation === null ? start() : pause());
  play.addEventListener("click", toggle);
  // Space plays and pauses anywhere in the replay, but for the controls that have their own use for it.
  document.getElementById("replay").addEventListener("keydown", (event) => {
    if (event.key !== " " || [choice, speed, zoom, play].includes(event.target)) return;
    event.preventDefault();
    if (!event.repeat) toggle();
  });
  scrub.addEventListener("input", () => {
    pause();
    position = scrub.valueAsNumber;
    draw();
  });
  choose();
})();
