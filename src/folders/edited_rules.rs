//! Whether a run's `controller.rules`, which its user may edit, is still the champion.

use super::layout::{CONTROLLER, RULES, RUN};
use crate::LoadedController;
use glassbot_controllers::rules::RuleFile;
use glassbot_interop::read_source;
use std::path::Path;

/// A sentence to show if a run's rules differ from its `controller.toml`. Comments and layout do not count.
pub fn note(folder: &Path) -> Option<String> {
    let [rules, controller] = [RULES, CONTROLLER].map(|name| folder.join(name));
    let text = read_source(&rules).ok().filter(|_| folder.join(RUN).exists())?.text;
    let champion = LoadedController::read(&controller, None).ok()?.saved;
    let machine_of = |text: &str| RuleFile::parse(text, &champion.robot).ok().map(|file| file.machine);
    let is_same = champion.to_rules().is_some_and(|own| own == text || machine_of(&own) == machine_of(&text));
    (!is_same).then(|| {
        format!(
            "{} differs from {CONTROLLER}, and all of this is about {CONTROLLER}. To use the rules, name their file.",
            rules.display()
        )
    })
}
