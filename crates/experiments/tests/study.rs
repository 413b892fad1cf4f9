//! What a study concludes, from records that are made up so that the answer is known.

use glassbot_experiments::study::*;
use glassbot_simulation::Random;
use glassbot_training::Generation;

fn design(names: &[&str], claims: Vec<StudyClaim>) -> StudyDesign {
    let listing = |name: &&str| Listing {
        name: name.to_string(),
        grid: Default::default(),
        seeds: Vec::new(),
        scored_like: Default::default(),
    };
    StudyDesign {
        name: String::new(),
        about: String::new(),
        variants: names.iter().map(listing).collect(),
        has_equal_budgets: true,
        has_equal_scores: true,
        measures: vec!["x".into()],
        level: 0.05,
        groups: vec!["*".into()],
        baseline: None,
        claims,
        figures: Vec::new(),
        axis: Axis::Steps,
    }
}

fn records(values: impl IntoIterator<Item = f64>) -> Vec<RunRecord> {
    let measure = |value: f64| if value.is_finite() { Measure::Number(value) } else { Measure::Never };
    let record =
        |(seed, value)| RunRecord { seed, measures: [("x".into(), measure(value))].into(), ..RunRecord::default() };
    (1..).zip(values).map(record).collect()
}

fn from(first: u32, count: u32) -> Vec<RunRecord> {
    records((first..first + count).map(f64::from))
}

fn claim(of: &str) -> StudyClaim {
    StudyClaim { of: of.into(), measure: "x".into(), ..StudyClaim::default() }
}

fn verdict(claim: StudyClaim, names: &[&str], runs: Vec<Vec<RunRecord>>) -> ClaimOutcome {
    Results::new(&design(names, vec![claim]), runs).claims[0].verdict
}

#[test]
fn a_ranking_is_held_refuted_or_left_open() {
    let judge = |a, b| verdict(StudyClaim { higher_than: Some("b".into()), ..claim("a") }, &["a", "b"], vec![a, b]);
    assert_eq!(judge(from(20, 10), from(0, 10)), ClaimOutcome::Held);
    assert_eq!(judge(from(0, 10), from(20, 10)), ClaimOutcome::NotHeld);
    assert_eq!(judge(from(1, 10), from(0, 10)), ClaimOutcome::Undecided);
    assert_eq!(judge(from(20, 2), from(0, 2)), ClaimOutcome::Undecided);
    assert_eq!(judge(from(20, 10), Vec::new()), ClaimOutcome::Undecided);
    assert_eq!(judge(records([f64::INFINITY; 10]), from(20, 10)), ClaimOutcome::Held);
}

#[test]
fn conditions_count_runs() {
    let verdicts = |limit: f64| {
        let claim = |runs| StudyClaim { at_least: Some(Bound::Number(limit)), runs, ..claim("a") };
        [Quantifier::Every, Quantifier::Most, Quantifier::Some]
            .map(|runs| verdict(claim(runs), &["a"], vec![from(0, 30)]))
    };
    use ClaimOutcome::*;
    assert_eq!(verdicts(0.0), [Held, Held, Held]);
    assert_eq!(verdicts(9.0), [NotHeld, Held, Held]);
    assert_eq!(verdicts(10.0), [NotHeld, Undecided, Held]);
    assert_eq!(verdicts(29.0), [NotHeld, NotHeld, Held]);
    assert_eq!(verdicts(29.5), [NotHeld, NotHeld, NotHeld]);
}

#[test]
fn copies_of_the_same_seeds_add_no_evidence() {
    let positive = StudyClaim { above: Some(Bound::Number(0.0)), ..claim("*") };
    assert_eq!(verdict(positive.clone(), &["a", "b", "c"], vec![from(1, 4); 3]), ClaimOutcome::Undecided);
    assert_eq!(verdict(positive, &["a"], vec![from(1, 12)]), ClaimOutcome::Held);
}

#[test]
fn more_claims_need_more_evidence() {
    let positive = StudyClaim { above: Some(Bound::Number(0.0)), ..claim("a") };
    let first = |count| Results::new(&design(&["a"], vec![positive.clone(); count]), vec![from(1, 6)]).claims.remove(0);
    assert_eq!([first(1).verdict, first(2).verdict], [ClaimOutcome::Held, ClaimOutcome::Undecided]);
}

#[test]
fn groups_and_a_baseline_choose_the_pairs() {
    let pairs = |groups: &[&str], baseline: Option<&str>| -> Vec<String> {
        let (groups, baseline) = (groups.iter().map(|it| it.to_string()).collect(), baseline.map(String::from));
        let design = StudyDesign { groups, baseline, ..design(&["a1", "b1", "a2", "b2"], Vec::new()) };
        Results::new(&design, vec![from(0, 3); 4]).comparisons.into_iter().map(|it| it.first + &it.second).collect()
    };
    assert_eq!(pairs(&["*"], None).len(), 6);
    assert_eq!(pairs(&["*1", "*2", "*1"], None), ["a1b1", "a2b2"]);
    assert_eq!(pairs(&["*1", "*2"], Some("a*")), ["b1a1", "b2a2"]);
}

#[test]
fn a_study_of_equal_variants_finds_a_difference_as_rarely_as_its_level_says() {
    let (design, mut random) = (design(&["a", "b", "c"], Vec::new()), Random::new(3, 0));
    let finds_one = |_: &usize| {
        let runs = (0..3).map(|_| records((0..12).map(|_| random.normal()))).collect();
        Results::new(&design, runs).comparisons.iter().any(|comparison| comparison.differs)
    };
    // Without Holm's correction it would be about 70.
    let alarms = (0..600).filter(finds_one).count();
    assert!((10..=38).contains(&alarms), "{alarms} of 600");
}

#[test]
fn a_curve_holds_each_run_at_its_latest_score() {
    let row = |&(steps, best): &(u64, f64)| Generation {
        generation: 0,
        evaluations: 0,
        steps,
        best,
        mean: 0.0,
        success_rate: 0.0,
    };
    let run = |rows: &[(u64, f64)]| RunRecord { curve: rows.iter().map(row).collect(), ..RunRecord::default() };
    let curve = Axis::Steps.curve(&[run(&[(1, 0.0), (3, 4.0)]), run(&[(2, 0.0), (4, 8.0)]), run(&[])]);
    let points: Vec<_> = curve.iter().map(|it| (it.at, it.low, it.median, it.high)).collect();
    assert_eq!(points, [(2, 0.0, 0.0, 0.0), (3, 1.0, 2.0, 3.0), (4, 5.0, 6.0, 7.0)]);
}
