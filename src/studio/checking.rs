//! The job `check`, and its verdict for as long as that is about the folder's controller and task.

use super::actions::{Done, refusal};
use super::folder::{CHECK, Folder, TASK};
use super::jobs::Job;
use super::project::Ready;
use super::trials::Replay;
use super::workshop::{Workshop, lock};
use crate::commands::{self, CheckRequest};
use crate::data::Tolerances;
use crate::folders::check::StoredCheck;
use crate::{Check, Result, Subject};
use glassbot_analysis::survey::RecordedTrial;
use serde_json::{Value, json};
use std::sync::Arc;

/// Less than the command's own limit, since someone is watching.
const SECONDS: f64 = 20.0;

fn arguments(ready: &Ready) -> String {
    format!("{} {TASK} --time {SECONDS} --out {CHECK}", ready.file)
}

fn subject(ready: &Ready) -> Subject {
    Subject::of(&ready.controller.saved.controller, &ready.task.world.task)
}

pub fn check(workshop: &Arc<Workshop>) -> Result<Done> {
    let ready = workshop.project().ready()?;
    let out = Some(workshop.folder.path(CHECK)?);
    Job::start(workshop, "check", arguments(&ready), move |workshop, job| {
        let request = CheckRequest { options: Check { seconds: SECONDS, ..Check::default() }, out, force: false };
        let outcome = workshop.slowly(|| commands::check(&ready.controller, &ready.task, &request, job))?;
        *lock(&job.tolerances) = Some((outcome.subject, outcome.tolerances));
        Ok(String::new())
    })
}

/// The folder's check, unless it is of another controller, robot or arena.
fn stored(folder: &Folder, ready: &Ready) -> Result<Option<StoredCheck>> {
    let stored = StoredCheck::read(&folder.path(CHECK)?)?;
    Ok(stored.filter(|stored| stored.subject.shares_verdict_with(&subject(ready))))
}

pub fn verdict(workshop: &Workshop, ready: &Ready) -> Result<Option<Value>> {
    let Some(StoredCheck { subject: of_check, checked }) = stored(&workshop.folder, ready)? else { return Ok(None) };
    let job = lock(&workshop.job).clone();
    let tolerances = match job.and_then(|job| lock(&job.tolerances).clone()) {
        Some((measured, tolerances)) if measured == subject(ready) => tolerances,
        _ => Tolerances::measure(&ready.task.world, &ready.controller.saved.controller, Check::default().seed)?,
    };
    let with_lowest_score = of_check.scoring == subject(ready).scoring;
    let evidence = [vec![("Assumptions", checked.assumptions.clone())], checked.evidence(with_lowest_score)].concat();
    let advice = glassbot_report::check::advice(&ready.task.world, &checked).unwrap_or_default().replace('`', "");
    let rows = tolerances.rows();
    let method = if rows.is_empty() { String::new() } else { tolerances.method() };
    Ok(Some(json!({
        "command": format!("glassbot check {}", arguments(ready)),
        "verdict": checked.verdict,
        "reason": format!("{} {advice}", checked.reason).trim_end(),
        "has_crash": checked.counterexample.is_some(),
        "evidence": evidence,
        "tolerances": {
            "words": format!("{} {method}", tolerances.headline()),
            "headings": Tolerances::HEADINGS,
            "rows": rows,
        },
    })))
}

/// The crash that the check found.
pub fn crash(folder: &Folder, ready: &Ready) -> Result<Replay> {
    let found = stored(folder, ready)?.and_then(|stored| stored.checked.counterexample);
    let found = found.ok_or_else(|| refusal("No check of these rules has found a crash."))?;
    let recorded = RecordedTrial::of_counterexample(&ready.task.world, &ready.controller.saved.controller, &found)?;
    Ok(Replay::new(ready, &recorded))
}
