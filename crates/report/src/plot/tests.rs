//! Each picture is read back with an XML parser, and measured as a reader would measure it.

use super::*;
use glassbot_controllers::{LevelledInput, Machine, Rule, State};
use glassbot_simulation::Random;
use glassbot_simulation::task::{Arena, Shape};
use roxmltree::{Document, Node};

const HOSTILE: &str = "</script><b>\"&\u{1}";

fn parsed(svg: &Svg) -> Document<'_> {
    assert!(!svg.as_str().contains("NaN") && !svg.as_str().contains("inf"), "{svg}");
    Document::parse(svg.as_str()).unwrap()
}

fn tagged<'a>(document: &'a Document, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    document.descendants().filter(move |node| node.has_tag_name(tag))
}

fn measure(node: Node, attribute: &str) -> f64 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

/// The pixel that the two axes give these names to.
fn at_ticks(document: &Document, x: &str, y: &str) -> [f64; 2] {
    let tick = |name: &str, anchor: &str| {
        let is_it = |node: &Node| node.text() == Some(name) && node.attribute("text-anchor") == Some(anchor);
        tagged(document, "text").find(is_it).unwrap_or_else(|| panic!("no tick says {name}"))
    };
    [measure(tick(x, "middle"), "x"), measure(tick(y, "end"), "y") - 4.5]
}

fn path_with<'a>(document: &'a Document, attribute: &str, value: &str) -> Node<'a, 'a> {
    tagged(document, "path").find(|node| node.attribute(attribute) == Some(value)).unwrap()
}

fn numbers(text: &str) -> Vec<f64> {
    text.split(|c: char| !c.is_ascii_digit() && c != '-' && c != '.').filter_map(|word| word.parse().ok()).collect()
}

/// The pixels of one line that a `PathBuilder` wrote.
fn corners(path: Node) -> Vec<[f64; 2]> {
    let moves = numbers(path.attribute("d").unwrap());
    let add = |at: &mut [f64; 2], step: &[f64]| {
        *at = [at[0] + step[0] / 10.0, at[1] + step[1] / 10.0];
        Some(*at)
    };
    moves.chunks(2).scan([0.0; 2], add).collect()
}

fn passes(points: &[[f64; 2]], [x, y]: [f64; 2]) -> bool {
    points.iter().any(|point| (point[0] - x).abs() < 0.2 && (point[1] - y).abs() < 0.2)
}

fn arena(walls: Vec<Shape>) -> Arena {
    Arena { bounds: [-4.0, 0.0, 6.0, 6.0], steps: 1, walls, ..Arena::default() }
}

#[test]
fn lines_and_bands_pass_through_what_the_axes_say() {
    for (log_x, xs, names) in
        [(false, [0.0, 20.0, 50.0], ["0", "20", "50"]), (true, [1.0, 1e3, 1e4], ["1", "1k", "10k"])]
    {
        let mut series = Series::new("a", [[xs[0], -0.2], [xs[1], 0.6], [xs[2], 0.4]]);
        series.band = vec![[xs[0], -0.2, 0.0], [xs[2], 0.2, 0.8]];
        let svg = LineChart { log_x, series: vec![series], ..LineChart::default() }.svg();
        let document = parsed(&svg);
        let [line, band] = ["stroke", "fill"].map(|paint| corners(path_with(&document, paint, "#0072b2")));
        for (x, y) in names.into_iter().zip(["-0.2", "0.6", "0.4"]) {
            assert!(passes(&line, at_ticks(&document, x, y)), "{x}, {y} in {svg}");
        }
        assert!(["0.2", "0.8"].iter().all(|y| passes(&band, at_ticks(&document, names[2], y))));
    }
}

#[test]
fn any_numbers_make_a_small_well_formed_chart_with_ticks() {
    let mut random = Random::new(1, 0);
    let odd = [0.0, 1.0, 1.0 + 1e-15, -1e-300, 1e30, -1e308, 1e308, f64::NAN, f64::INFINITY];
    for count in [0, 1, 1, 1, 2, 2, 2, 3, 5, 200_000].repeat(20).into_iter().take(109) {
        let mut value = || odd[random.below(odd.len())];
        let series = vec![Series::new(HOSTILE, (0..count).map(|_| [value(), value()]))];
        let svg = LineChart { x_label: HOSTILE.into(), log_x: count % 2 == 1, series, ..LineChart::default() }.svg();
        let document = parsed(&svg);
        assert!(tagged(&document, "text").filter(|node| node.attribute("text-anchor") == Some("end")).count() >= 2);
        assert!(tagged(&document, "text").any(|node| node.text() == Some("</script><b>\"& ")));
        assert!(svg.as_str().len() < 40_000);
    }
}

#[test]
fn walls_paths_cells_and_marks_lie_where_the_axes_say() {
    let arena = arena(vec![Shape::from_box([-2.0, 1.0, 2.0, 5.0])]);
    let mut picture = ArenaPicture::new(&arena, HOSTILE);
    picture.paths.push(Paths { name: HOSTILE.into(), colour: Colour::BLUE, lines: vec![vec![[4.0, 1.0], [6.0, 4.0]]] });
    picture.cells.push(ShadedBoxes { name: String::new(), colour: Colour::PINK, boxes: vec![[-4.0, 2.0, -2.0, 3.0]] });
    picture.marks.push(Marks::new("", Colour::RED, Marker::Arrow, [[4.0, 5.0, 90.0]]));
    let svg = picture.svg();
    let document = parsed(&svg);
    for (paint, colour, x, y) in
        [("fill", "#444444", "2", "5"), ("stroke", "#0072b2", "6", "4"), ("fill", "#cc79a7", "-2", "3")]
    {
        assert!(passes(&corners(path_with(&document, paint, colour)), at_ticks(&document, x, y)), "{colour}");
    }
    let arrow = numbers(path_with(&document, "fill", "#d55e00").attribute("d").unwrap());
    assert!(passes(&[[arrow[0], arrow[1]]], at_ticks(&document, "4", "5")));
    assert_eq!(arrow[2..4], [0.0, -7.0], "a heading of 90 degrees points up the page");
}

#[test]
fn a_huge_arena_becomes_a_small_bitmap_of_the_same_walls() {
    let mut random = Random::new(2, 0);
    let speck = |_| {
        let [x, y] = [random.between(-4.0, 0.0), random.between(3.0, 5.99)];
        Shape::from_box([x, y, x + 0.001, y + 0.001])
    };
    let arena = arena((0..30_000).map(speck).collect());
    let svg = ArenaPicture::new(&arena, "").svg();
    assert!(svg.as_str().len() < 110_000);
    let document = parsed(&svg);
    let bitmap = path_with(&document, "stroke", "#444444");
    let [across, _, _, down, left, top] = numbers(bitmap.attribute("transform").unwrap())[..] else { panic!() };
    let mut right = 0.0_f64;
    let mut bottom = 0.0;
    for row in bitmap.attribute("d").unwrap().split('M').skip(1) {
        let lengths = numbers(&row[..row.rfind('m').unwrap()]);
        (right, bottom) = (right.max(lengths[2..].iter().sum()), lengths[1]);
    }
    let [x, y] = at_ticks(&document, "0", "3");
    assert!(((left + right * across) / 10.0 - x).abs() < 2.0 && ((top + bottom * down) / 10.0 - y).abs() < 2.0);
}

fn random_machine(states: usize, random: &mut Random) -> Machine {
    let inputs = vec![LevelledInput::with_thresholds("eye", 1.0, vec![5])];
    let mut rule = |_| {
        Rule::otherwise(
            &inputs,
            [0, 0],
            Some(random.below(states + 1)).filter(|&state| state < states).map(|state| state as u8),
        )
    };
    let always = (0..states % 2).map(&mut rule).collect();
    let states =
        (0..states).map(|it| State { name: format!("s{it}"), rules: (0..3).map(&mut rule).collect() }).collect();
    Machine { always, states, speed_unit: 1.0, inputs: inputs.clone() }
}

#[test]
fn each_rule_is_on_the_arrow_between_its_states_and_inside_the_picture() {
    let mut random = Random::new(3, 0);
    for states in 1..=16 {
        let machine = random_machine(states, &mut random);
        let svg = state_graph(&machine);
        let document = parsed(&svg);
        let mut drawn = Vec::new();
        for text in tagged(&document, "text") {
            let arrow = text.parent().unwrap();
            let root = document.root_element();
            assert!((8.0..measure(root, "width") - 8.0).contains(&measure(text, "x")));
            assert!((10.0..measure(root, "height")).contains(&measure(text, "y")));
            let Some((from, to)) = arrow.attribute("data-from").zip(arrow.attribute("data-to")) else { continue };
            for range in text.text().unwrap().split(", ").map(numbers) {
                drawn.extend(
                    (range[0] as usize..=range[range.len() - 1] as usize).map(|rule| (rule, from.into(), to.into())),
                );
            }
        }
        drawn.sort();
        let name = |state: Option<u8>| state.map_or("any".to_string(), |state| state.to_string());
        let wanted =
            (1..).zip(machine.rules()).map(|(number, (from, rule))| (number, name(from), name(rule.go_to.or(from))));
        assert_eq!(drawn, wanted.collect::<Vec<_>>());
    }
    assert!(state_graph(&random_machine(256, &mut random)).as_str().contains("The first 16 of 256 states"));
}

#[test]
fn a_page_keeps_text_as_text_and_figures_in_its_folder() {
    let words = || HOSTILE.to_string();
    let mut page = Page::new(HOSTILE, HOSTILE);
    let blocks = [
        Element::Text(words()),
        Element::Code(words()),
        Element::Facts(vec![(words(), words())]),
        Element::Table(TextTable::new(&[HOSTILE], [vec![words()]])),
        Element::Figures(vec![CaptionedSvg::new("../<b>", HOSTILE, LineChart::default().svg())]),
    ];
    page.section(HOSTILE, blocks);
    let html = page.html();
    assert!(!html.contains("<b>"));
    assert_eq!(html.matches("&#60;/script&#62;&#60;b&#62;").count(), 12);
    assert_eq!(page.figures().map(|figure| &figure.name).collect::<Vec<_>>(), ["----b-"]);
}

#[test]
fn numbers_have_four_digits() {
    let values = [0.0, -0.0, 0.5, 1.0 / 3.0, 4095.0, 123_456.0, -2.5e-9, 1e30];
    assert_eq!(values.map(number), ["0", "0", "0.5", "0.3333", "4095", "123500", "-2.5e-9", "1e30"]);
}
