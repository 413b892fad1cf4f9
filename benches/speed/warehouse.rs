//! A task that no preset resembles, at any size: a round robot among slanted shelves and posts.

#[derive(Clone, Copy)]
pub struct Size {
    /// Tiles across and up. Each has a shelf and a post.
    tiles: [usize; 2],
    sensors: usize,
    states: usize,
    /// If there are any, the controller is a layered net and not a machine.
    hidden: Option<usize>,
    population: usize,
    trials: usize,
    steps: usize,
    is_imperfect: bool,
}

const TINY: Size = Size {
    tiles: [1, 1],
    sensors: 2,
    states: 1,
    hidden: None,
    population: 8,
    trials: 10,
    steps: 40,
    is_imperfect: false,
};
const USUAL: Size = Size {
    tiles: [3, 2],
    sensors: 8,
    states: 4,
    hidden: None,
    population: 50,
    trials: 2000,
    steps: 400,
    is_imperfect: false,
};

pub const SIZES: [(&str, Size); 14] = [
    ("tiny", TINY),
    ("usual", USUAL),
    ("10x walls", Size { tiles: [10, 6], ..USUAL }),
    ("10x sensors", Size { sensors: 80, ..USUAL }),
    ("10x states", Size { states: 40, ..USUAL }),
    ("10x population", Size { population: 500, ..USUAL }),
    ("10x trials", Size { trials: 20_000, ..USUAL }),
    ("10x steps", Size { steps: 4000, ..USUAL }),
    ("net", Size { hidden: Some(6), ..USUAL }),
    ("10x hidden", Size { hidden: Some(60), ..USUAL }),
    ("imperfect, tiny", Size { is_imperfect: true, ..TINY }),
    ("imperfect", Size { is_imperfect: true, ..USUAL }),
    ("imperfect, 10x walls", Size { is_imperfect: true, tiles: [10, 6], ..USUAL }),
    ("imperfect, 10x sensors", Size { is_imperfect: true, sensors: 80, ..USUAL }),
];

const TILE: f64 = 0.6;
const PIXELS_PER_TILE: usize = 100;

impl Size {
    pub fn with_a_twentieth_of_the_trials(self) -> Self {
        Self { trials: self.trials.div_ceil(20), ..self }
    }

    /// Sensors spread over the front half, from right to left.
    fn angles(&self) -> impl Iterator<Item = f64> {
        (0..self.sensors).map(|index| (index as f64 + 0.5) * 180.0 / self.sensors as f64 - 90.0)
    }

    /// As overrides of `maze-best`, of which only the score is left. The arena and the robot come first.
    pub fn settings(&self) -> Vec<String> {
        let Self { tiles: [across, up], states, hidden, population, trials, steps, is_imperfect, .. } = *self;
        // A robot that states no imperfections gets modest ones.
        let ideal = if is_imperfect { "" } else { "imperfections = false," };
        let tile = |index: usize| {
            let (x, y, angle) = ((index % across) as f64 * TILE, (index / across) as f64 * TILE, index * 37 % 90);
            let shelf = [x + 0.15, y + 0.25, x + 0.4, y + 0.3];
            format!("{{ box = {shelf:?}, angle = {angle} }}, {{ circle = [{}, {}, 0.03] }},", x + 0.52, y + 0.52)
        };
        let walls: String = (0..across * up).map(tile).collect();
        let (width, height) = (across as f64 * TILE, up as f64 * TILE);
        let zones = format!("{{ box = [0, 0, 0.3, {height}] }}, {{ circle = [{}, 0.1, 0.3] }}", width / 2.0);
        let sensor = |(index, angle): (usize, f64)| {
            let (y, x) = angle.to_radians().sin_cos();
            format!("{{ name = 's{index}', model = 'ir', x = {}, y = {}, angle = {angle} }},", 0.04 * x, 0.04 * y)
        };
        let sensors: String = self.angles().enumerate().map(sensor).collect();
        vec![
            format!(
                "arena={{ bounds = [0, 0, {width}, {height}], steps = {steps}, walls = [{walls}], zones = [{zones}] }}"
            ),
            format!(
                "robot={{ radius = 0.045, axle = 0.07, wheel_radius = 0.02, command_unit = 0.01, max_command = 500, \
                 time_step = 0.1, speeds = [-500, -200, 0, 200, 500], levels = {{ CLEAR = 0, FAR = 100, NEAR = 400 }}, \
                 sensors = [{sensors}], {ideal} \
                 sensor_models.ir = {{ kind = 'distance', response = [[0, 1000], [0.04, 400], [0.12, 0]] }} }}"
            ),
            match hidden {
                Some(hidden) => format!("controller={{ kind = 'layered', hidden = [{hidden}] }}"),
                None => format!("controller={{ kind = 'machine', max_states = {states}, max_rules = {} }}", 4 * states),
            },
            format!(
                "trainer={{ kind = 'tournament-ga', population = {population}, trials = {} }}",
                trials.div_ceil(250)
            ),
            "budget={ generations = 30 }".into(),
            format!("test.trials={trials}"),
        ]
    }

    /// A machine that spins away from walls, and otherwise drives an arc that differs from state to state.
    pub fn machine(&self, timers: bool) -> Option<String> {
        let each_sensor = |line: &dyn Fn(usize) -> String| (0..self.sensors).map(line).collect::<String>();
        let always = each_sensor(&|index| format!("'if s{index} is NEAR: drive 500, -500',"));
        let inputs = each_sensor(&|index| {
            format!("{{ name = 's{index}', scale = 1, levels = ['CLEAR', 'FAR', 'NEAR'], thresholds = [100, 400] }},")
        });
        let state = |index: usize| {
            let (next, sensor) = ((index + 1) % self.states, index % self.sensors);
            let timed = format!("'if after {} steps: drive 500, 500, go to arc{next}',", 5 + index % 7);
            format!(
                "{{ name = 'arc{index}', rules = [{} 'if s{sensor} is FAR: drive 200, 300, go to arc{next}', \
                 'otherwise: drive {}, 500'] }},",
                if timers { &timed } else { "" },
                500 - index * 5,
            )
        };
        let states: String = (0..self.states).map(state).collect();
        let head = format!("format = 1\nkind = 'machine'\nspeed_unit = 1\n{}", self.settings()[..2].join("\n"));
        self.hidden.is_none().then(|| format!("{head}\nalways = [{always}]\ninputs = [{inputs}]\nstates = [{states}]"))
    }

    /// A picture to import, with a round post in each tile.
    pub fn map(&self) -> Vec<u8> {
        let [width, height] = self.tiles.map(|count| count * PIXELS_PER_TILE);
        let from_middle = |pixel: usize| (pixel % PIXELS_PER_TILE).abs_diff(PIXELS_PER_TILE / 2);
        let is_post = |index: usize| from_middle(index % width).pow(2) + from_middle(index / width).pow(2) < 400;
        let shades = (0..width * height).map(|index| if is_post(index) { 0 } else { 255 });
        format!("P5 {width} {height} 255\n").bytes().chain(shades).collect()
    }
}
