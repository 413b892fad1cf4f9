//! Machines whose states, rules, thresholds and timers all evolve.
//!
//! Edits work on a draft, in which each condition holds its own thresholds. Finishing the draft
//! gathers them into levels and drops whatever can no longer matter, which keeps machines small.

use crate::plan::{MachinePlan, top_speed};
use glassbot_controllers::{LevelledInput, Machine, Rule, State};
use glassbot_simulation::invalid::{Invalid, within};
use glassbot_simulation::{Random, task::Robot};

const LOWEST: i32 = i16::MIN as i32;
const HIGHEST: i32 = i16::MAX as i32 + 1;
const ANY: [i32; 2] = [LOWEST, HIGHEST];

#[derive(Debug)]
pub struct MachineSpecies {
    plan: MachinePlan,
    inputs: Vec<Scale>,
    speed_unit: f32,
    top_speed: i16,
    /// The speeds to choose from, or none if any up to `top_speed` will do.
    speeds: Vec<i16>,
}

#[derive(Debug)]
struct Scale {
    name: String,
    scale: f32,
    /// The thresholds that a condition may use, lowest first.
    cuts: Vec<i32>,
    /// Set if the machine keeps the robot's own levels.
    fixed: Option<LevelledInput>,
}

#[derive(Clone, PartialEq)]
struct DraftRule {
    /// For each input, from this scaled reading up to but not including that one.
    when: Vec<[i32; 2]>,
    after: u16,
    speeds: [i16; 2],
    go_to: Option<usize>,
}

/// `always` first, then each state's rules.
type Draft = Vec<Vec<DraftRule>>;

impl DraftRule {
    /// Whether this holds wherever `other` does.
    fn covers(&self, other: &Self) -> bool {
        self.after <= other.after
            && self.when.iter().zip(&other.when).all(|(own, other)| own[0] <= other[0] && other[1] <= own[1])
    }
}

impl MachineSpecies {
    pub fn new(plan: &MachinePlan, robot: &Robot) -> Result<Self, Invalid> {
        within("controller.max_states", plan.max_states, 1..=Machine::MAX_STATES)?;
        within("controller.max_rules", plan.max_rules, 1..=1000)?;
        within("controller.max_thresholds", plan.max_thresholds, 1..=LevelledInput::MAX_LEVELS - 1)?;
        let mut fixed = if plan.evolve_thresholds { Vec::new() } else { LevelledInput::all_of(robot)? }.into_iter();
        let mut inputs = Vec::new();
        for input in robot.controller_inputs() {
            let fixed = fixed.next();
            let scale = LevelledInput::scale_for(robot, &input);
            let model = robot.model_of(&robot.sensors[robot.sensors_of(&input)[0]]);
            let cuts = fixed.as_ref().map_or_else(
                || useful_cuts(model, scale),
                |input| input.thresholds.iter().map(|&cut| cut.into()).collect(),
            );
            inputs.push(Scale { name: input.name, scale, cuts, fixed });
        }
        let speed_unit = Machine::speed_unit_for(top_speed(robot));
        let whole = |command: f64| (command / f64::from(speed_unit) * 1.000_000_1) as i16;
        Ok(Self {
            plan: plan.clone(),
            inputs,
            speed_unit,
            top_speed: whole(top_speed(robot)),
            speeds: robot.speeds.iter().map(|&speed| whole(speed)).collect(),
        })
    }

    /// The machine as a member of this species, if it is within the limits.
    pub fn adopt(&self, machine: &Machine) -> Option<Machine> {
        let mut draft = draft_of(machine);
        for rule in draft.iter_mut().flatten() {
            rule.speeds =
                rule.speeds.map(|speed| (f32::from(speed) * machine.speed_unit / self.speed_unit).round() as i16);
            for ((range, own), theirs) in rule.when.iter_mut().zip(&self.inputs).zip(&machine.inputs) {
                let rescale =
                    |cut: i32| (f64::from(cut) * f64::from(own.scale) / f64::from(theirs.scale)).ceil() as i32;
                *range = range.map(|cut| if ANY.contains(&cut) { cut } else { rescale(cut).clamp(LOWEST, HIGHEST) });
            }
        }
        self.finish(draft)
    }

    pub fn random(&self, random: &mut Random) -> Machine {
        let first =
            DraftRule { when: vec![ANY; self.inputs.len()], after: 0, speeds: self.new_speeds(random), go_to: None };
        let mut machine = self.finish(vec![Vec::new(), vec![first]]).expect("one rule is within any limits");
        for _ in 0..1 + random.below(5) {
            machine = self.edited(&machine, random, |draft, random| {
                if random.chance(0.7) { self.add_rule(draft, random) } else { self.add_state(draft, random) }
            });
        }
        machine
    }

    /// One edit, or now and then a few.
    pub fn mutate(&self, machine: &mut Machine, random: &mut Random) {
        *machine = self.edited(machine, random, |draft, random| {
            self.edit(draft, random);
            while random.chance(0.35) {
                self.edit(draft, random);
            }
        });
    }

    /// The mother, with one of the father's rules or states put in.
    pub fn cross(&self, mother: &Machine, father: &Machine, random: &mut Random) -> Machine {
        let fathers = draft_of(father);
        self.edited(mother, random, |draft, random| {
            let (list, place) = pick_rule(&fathers, random);
            let (own_list, states) = (list.min(draft.len() - 1), draft.len() - 1);
            let fitted =
                |rule: &DraftRule| DraftRule { go_to: rule.go_to.map(|target| target.min(states - 1)), ..rule.clone() };
            if list > 0 && random.chance(0.3) {
                draft[own_list] = fathers[list].iter().map(fitted).collect();
            } else {
                let before = place.min(draft[own_list].len().saturating_sub(1));
                draft[own_list].insert(before, fitted(&fathers[list][place]));
            }
        })
    }

    /// The machine less each one of its rules, bounds, timers and go-tos.
    pub fn reductions(&self, machine: &Machine) -> Vec<Machine> {
        let (draft, mut drafts) = (draft_of(machine), Vec::new());
        for (list, place) in
            draft.iter().enumerate().flat_map(|(list, rules)| (0..rules.len()).map(move |place| (list, place)))
        {
            let mut try_edit = |edit: &dyn Fn(&mut Vec<DraftRule>)| {
                let mut edited = draft.clone();
                edit(&mut edited[list]);
                drafts.extend((edited != draft).then_some(edited));
            };
            if list == 0 || place + 1 < draft[list].len() {
                try_edit(&|rules| _ = rules.remove(place));
            }
            try_edit(&|rules| rules[place].after = 0);
            try_edit(&|rules| rules[place].go_to = None);
            for (input, side) in (0..self.inputs.len()).flat_map(|input| [(input, 0), (input, 1)]) {
                try_edit(&|rules| rules[place].when[input][side] = ANY[side]);
            }
        }
        drafts.into_iter().filter_map(|draft| self.finish(draft)).collect()
    }

    /// Tries `edit` until it gives a different machine within the limits, or gives up.
    fn edited(&self, machine: &Machine, random: &mut Random, edit: impl Fn(&mut Draft, &mut Random)) -> Machine {
        let attempt = |_| {
            let mut draft = draft_of(machine);
            edit(&mut draft, random);
            self.finish(draft).filter(|edited| edited != machine)
        };
        (0..10).find_map(attempt).unwrap_or_else(|| machine.clone())
    }

    fn edit(&self, draft: &mut Draft, random: &mut Random) {
        let (list, place) = pick_rule(draft, random);
        let (states, is_otherwise) = (draft.len() - 1, list > 0 && place + 1 == draft[list].len());
        let timed = draft.iter().flatten().any(|rule| rule.after > 0);
        match random.below(100) {
            0..26 => self.nudge_speeds(&mut draft[list][place].speeds, random),
            26..34 => draft[list][place].speeds = self.new_speeds(random),
            34..44 => self.move_threshold(draft, random),
            44..54 if timed => {
                let mut timers: Vec<&mut u16> =
                    draft.iter_mut().flatten().map(|rule| &mut rule.after).filter(|after| **after > 0).collect();
                let after = timers.swap_remove(random.below(timers.len()));
                *after = (f64::from(*after) * libm::exp(0.25 * random.normal()) + random.around_zero(1.5))
                    .round()
                    .max(1.0) as u16;
            }
            44..62 if !is_otherwise => self.change_condition(draft, (list, place), random),
            62..68 => draft[list][place].go_to = random.chance(0.7).then(|| random.below(states)),
            68..76 if !is_otherwise => _ = draft[list].remove(place),
            76..81 if !is_otherwise => {
                let rule = draft[list].remove(place);
                let to = if random.chance(0.5) { list } else { random.below(draft.len()) };
                insert_rule(draft, to, rule, random);
            }
            81..89 => self.add_state(draft, random),
            89..91 => {
                // Another state becomes the start.
                let start = random.below(states);
                draft.swap(1, start + 1);
                let renamed = |target: usize| {
                    if target == 0 {
                        start
                    } else if target == start {
                        0
                    } else {
                        target
                    }
                };
                draft.iter_mut().flatten().for_each(|rule| rule.go_to = rule.go_to.map(renamed));
            }
            _ => self.add_rule(draft, random),
        }
    }

    fn allowed(&self, speed: f64) -> i16 {
        let nearest =
            self.speeds.iter().min_by(|&&a, &&b| (f64::from(a) - speed).abs().total_cmp(&(f64::from(b) - speed).abs()));
        nearest.copied().unwrap_or((speed.round() as i16).clamp(-self.top_speed, self.top_speed))
    }

    /// Mostly with one wheel flat out, since that is the fastest way along any curve.
    fn new_speeds(&self, random: &mut Random) -> [i16; 2] {
        let top = f64::from(self.top_speed);
        let mut speeds = [random.around_zero(top), random.around_zero(top)];
        if random.chance(0.75) {
            let slowing = random.unit();
            speeds = [top, top * (1.0 - 2.0 * slowing * slowing)];
            speeds.rotate_left(random.below(2));
        }
        speeds.map(|speed| self.allowed(speed))
    }

    fn nudge_speeds(&self, speeds: &mut [i16; 2], random: &mut Random) {
        let finest = if self.speeds.is_empty() { 0.01 } else { 1.0 / self.speeds.len() as f64 };
        let size = f64::from(self.top_speed) * libm::exp(random.between(libm::log(finest), libm::log(finest.max(0.6))));
        let change = size * random.normal();
        let shares = *random.pick(&[[1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, -1.0]]);
        for (speed, share) in speeds.iter_mut().zip(shares).filter(|(_, share)| *share != 0.0) {
            *speed = self.allowed(f64::from(*speed) + change * share);
        }
    }

    /// One that is in use already, or a new one. The extremes often mean "senses anything at all".
    fn some_cut(&self, draft: &Draft, input: usize, random: &mut Random) -> i32 {
        let (used, cuts) = (cuts_of(draft, input), &self.inputs[input].cuts);
        match random.below(10) {
            0..5 if !used.is_empty() => *random.pick(&used),
            0..7 => *random.pick(&[cuts[0], cuts[0], cuts[cuts.len() - 1]]),
            _ => *random.pick(cuts),
        }
    }

    /// Moves a threshold in one rule, or in all that share it.
    fn move_threshold(&self, draft: &mut Draft, random: &mut Random) {
        let input = random.below(self.inputs.len());
        let (used, cuts) = (cuts_of(draft, input), &self.inputs[input].cuts);
        if used.is_empty() {
            return self.add_rule(draft, random);
        }
        let old = *random.pick(&used);
        let distance = cuts.len() as f64 * libm::exp(random.between(-4.0, -1.0)) * random.normal();
        let place = cuts.partition_point(|&cut| cut < old) as f64 + distance + distance.signum();
        let (new, everywhere) = (cuts[(place as usize).min(cuts.len() - 1)], random.chance(0.7));
        for cut in draft.iter_mut().flatten().flat_map(|rule| &mut rule.when[input]) {
            if *cut == old && (everywhere || random.chance(0.5)) {
                *cut = new;
            }
        }
    }

    /// Sets or clears one of a rule's tests.
    fn change_condition(&self, draft: &mut Draft, (list, place): (usize, usize), random: &mut Random) {
        let mut rule = draft[list][place].clone();
        if random.chance(0.35) {
            let axis = random.below(self.inputs.len() + 1);
            rule.when.get_mut(axis).map_or_else(|| rule.after = 0, |range| *range = ANY);
        } else {
            self.add_test(draft, &mut rule, random);
        }
        draft[list][place] = rule;
    }

    fn add_test(&self, draft: &Draft, rule: &mut DraftRule, random: &mut Random) {
        if self.plan.timers && random.chance(0.25) {
            rule.after = libm::exp(random.between(0.0, 5.0)) as u16;
        } else {
            let input = random.below(self.inputs.len());
            let (cut, side) = (self.some_cut(draft, input, random), random.below(2));
            rule.when[input][side] = cut;
            if rule.when[input][0] >= rule.when[input][1] {
                rule.when[input][1 - side] = ANY[1 - side];
            }
        }
    }

    /// A rule with a new condition. Often it refines another rule, and so begins by changing little.
    fn new_rule(&self, draft: &Draft, random: &mut Random) -> (usize, usize, DraftRule) {
        let (list, place) = pick_rule(draft, random);
        let mut rule = draft[list][place].clone();
        if random.chance(0.5) {
            rule = DraftRule { when: vec![ANY; self.inputs.len()], after: 0, speeds: rule.speeds, go_to: None };
        }
        self.add_test(draft, &mut rule, random);
        if random.chance(0.6) {
            rule.speeds = self.new_speeds(random);
        } else {
            self.nudge_speeds(&mut rule.speeds, random);
        }
        (list, place, rule)
    }

    fn add_rule(&self, draft: &mut Draft, random: &mut Random) {
        let (list, place, mut rule) = self.new_rule(draft, random);
        if random.chance(if rule.after > 0 { 0.6 } else { 0.2 }) {
            rule.go_to = Some(random.below(draft.len() - 1));
        }
        match random.below(4) {
            0 => insert_rule(draft, 0, rule, random),
            1 => insert_rule(draft, list, rule, random),
            _ => draft[list].insert(place, rule),
        }
    }

    /// Adds a state and a way into it. It is a changed copy of another state, or one new action.
    fn add_state(&self, draft: &mut Draft, random: &mut Random) {
        let (list, place, mut entry) = self.new_rule(draft, random);
        let (new, source) = (draft.len() - 1, list.max(1));
        let mut rules = draft[source].clone();
        if random.chance(0.5) {
            rules.drain(..rules.len() - 1);
        }
        let last = rules.len() - 1;
        (rules[last].speeds, rules[last].go_to) = (entry.speeds, None);
        if random.chance(0.5) {
            let mut exit = DraftRule {
                go_to: Some(if random.chance(0.7) { source - 1 } else { random.below(new) }),
                ..rules[last].clone()
            };
            self.add_test(draft, &mut exit, random);
            rules.insert(last, exit);
        }
        if random.chance(0.3) {
            draft[list][place].go_to = Some(new);
        } else {
            entry.go_to = Some(new);
            draft[list].insert(place, entry);
        }
        draft.push(rules);
    }

    /// The draft as a machine without dead parts, unless it is past a limit.
    fn finish(&self, mut draft: Draft) -> Option<Machine> {
        prune(&mut draft);
        if draft.len() - 1 > self.plan.max_states || draft.iter().map(Vec::len).sum::<usize>() > self.plan.max_rules {
            return None;
        }
        let mut inputs = Vec::new();
        for (index, Scale { name, scale, fixed, .. }) in self.inputs.iter().enumerate() {
            let cuts: Vec<i16> = cuts_of(&draft, index).into_iter().map(|cut| cut as i16).collect();
            inputs.push(match fixed {
                Some(fixed) => cuts.iter().all(|cut| fixed.thresholds.contains(cut)).then(|| fixed.clone())?,
                None => (cuts.len() <= self.plan.max_thresholds)
                    .then(|| LevelledInput::with_thresholds(name, *scale, cuts))?,
            });
        }
        let rule = |rule: DraftRule| {
            let level = |input: &LevelledInput, scaled: i32| {
                input.thresholds.partition_point(|&cut| i32::from(cut) <= scaled) as u8
            };
            let when = rule
                .when
                .iter()
                .zip(&inputs)
                .map(|(&[from, until], input)| [level(input, from), level(input, until - 1)])
                .collect();
            Rule { when, after: rule.after, speeds: rule.speeds, go_to: rule.go_to.map(|target| target as u8) }
        };
        let mut lists = draft.into_iter().map(|rules| rules.into_iter().map(rule).collect());
        let always = lists.next()?;
        let states = lists.enumerate().map(|(index, rules)| State { name: format!("s{index}"), rules }).collect();
        Some(Machine { inputs, speed_unit: self.speed_unit, always, states })
    }
}

/// Thresholds spread evenly over what the sensor measures, and the two that split off its extremes.
fn useful_cuts(model: &glassbot_simulation::task::SensorModel, scale: f32) -> Vec<i32> {
    const COUNT: usize = 70;
    let nearest = model.response[0][0];
    let reading_at = |share: f64| model.reading_at(nearest + share * (model.range() - nearest));
    let scaled = |reading: f64| (reading * f64::from(scale)).round() as i32;
    let [low, high] = model.span().map(scaled);
    let spread = (0..=COUNT).map(|step| scaled(reading_at(step as f64 / COUNT as f64)));
    let mut cuts: Vec<i32> = spread.filter(|&cut| cut > low).chain([low + 1, high.max(low + 1)]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

fn draft_of(machine: &Machine) -> Draft {
    let rule = |rule: &Rule| {
        let range = |(&[low, high], input): (&[u8; 2], &LevelledInput)| {
            let cut = |index: u8| input.thresholds.get(usize::from(index)).map(|&cut| i32::from(cut));
            [low.checked_sub(1).and_then(cut).unwrap_or(LOWEST), cut(high).unwrap_or(HIGHEST)]
        };
        DraftRule {
            when: rule.when.iter().zip(&machine.inputs).map(range).collect(),
            after: rule.after,
            speeds: rule.speeds,
            go_to: rule.go_to.map(usize::from),
        }
    };
    let lists = [&machine.always].into_iter().chain(machine.states.iter().map(|state| &state.rules));
    lists.map(|rules| rules.iter().map(rule).collect()).collect()
}

/// The thresholds that the draft uses on one input, lowest first.
fn cuts_of(draft: &Draft, input: usize) -> Vec<i32> {
    let mut cuts: Vec<i32> =
        draft.iter().flatten().flat_map(|rule| rule.when[input]).filter(|cut| !ANY.contains(cut)).collect();
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

fn pick_rule(draft: &Draft, random: &mut Random) -> (usize, usize) {
    let (mut list, mut place) = (0, random.below(draft.iter().map(Vec::len).sum()));
    while place >= draft[list].len() {
        place -= draft[list].len();
        list += 1;
    }
    (list, place)
}

/// Anywhere in a list, but before a state's otherwise.
fn insert_rule(draft: &mut Draft, list: usize, rule: DraftRule, random: &mut Random) {
    let places = draft[list].len() + usize::from(list == 0);
    draft[list].insert(random.below(places), rule);
}

/// Drops rules that can never fire or that change nothing, then states that are never entered.
fn prune(draft: &mut Draft) {
    let is_unconditional = |rule: &DraftRule| rule.after == 0 && rule.when.iter().all(|&range| range == ANY);
    draft[0].retain(|rule| !is_unconditional(rule));
    for list in 0..draft.len() {
        let mut kept: Vec<DraftRule> = Vec::new();
        for rule in std::mem::take(&mut draft[list]) {
            let is_possible = rule.when.iter().all(|[from, until]| from < until);
            if is_possible && !draft[0].iter().chain(&kept).any(|earlier| earlier.covers(&rule)) {
                while kept
                    .pop_if(|last| rule.covers(last) && (last.speeds, last.go_to) == (rule.speeds, rule.go_to))
                    .is_some()
                {}
                kept.push(rule);
            }
        }
        draft[list] = kept;
    }

    let mut entered = vec![0];
    let mut unread = vec![1, 0];
    while let Some(list) = unread.pop() {
        for target in draft[list].iter().filter_map(|rule| rule.go_to) {
            if !entered.contains(&target) {
                entered.push(target);
                unread.push(target + 1);
            }
        }
    }
    entered.sort_unstable();
    *draft = [0]
        .into_iter()
        .chain(entered.iter().map(|state| state + 1))
        .map(|list| std::mem::take(&mut draft[list]))
        .collect();
    let is_timed = draft.iter().flatten().any(|rule| rule.after > 0);
    for (list, rules) in draft.iter_mut().enumerate() {
        for rule in rules {
            rule.go_to = rule.go_to.and_then(|target| entered.binary_search(&target).ok());
            // Without timers, going to the state that it is in does nothing.
            rule.go_to = rule.go_to.filter(|&target| is_timed || (entered.len() > 1 && target + 1 != list));
        }
    }
    // With one state, there is no difference between its rules and those of every state.
    if let [always, only] = &mut draft[..] {
        only.splice(..0, std::mem::take(always));
    }
}
