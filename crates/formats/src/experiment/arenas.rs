//! The `arena` and `test.arena` keys: one arena, a list, or a generator.

use crate::document::typed;
use crate::toml_writer::to_value;
use glassbot_simulation::ValidationError;
use glassbot_simulation::task::Arena;
use glassbot_simulation::task::generator::Generator;
use toml::{Table, Value};

/// Unless a task names its test's arenas, a generator's are this many of those after the ones that it trains on.
const TEST_COUNT: u64 = 200;

/// A task's arenas for training, and for everything else. The first list is empty if they are the same.
pub fn read(arena: Value, test_arena: Option<Value>) -> Result<(Vec<Arena>, Vec<Arena>), ValidationError> {
    let test = match (test_arena, &arena) {
        (Some(test), _) => Some(read_list("test.arena", test)?),
        (None, Value::Table(table)) if table.contains_key("generate") => {
            let (generator, shared) = split("arena", table.clone())?;
            let later =
                Generator { first: generator.first.saturating_add(generator.count), count: TEST_COUNT, ..generator };
            Some(generate("arena", &later, &shared)?)
        }
        _ => None,
    };
    let own = read_list("arena", arena)?;
    Ok(match test {
        Some(test) => (own, test),
        None => (Vec::new(), own),
    })
}

/// The arenas that stand at one key.
pub fn read_list(key: &str, value: Value) -> Result<Vec<Arena>, ValidationError> {
    match value {
        Value::Array(_) => typed(key, value),
        Value::Table(table) if table.contains_key("generate") => {
            let (generator, shared) = split(key, table)?;
            generate(key, &generator, &shared)
        }
        _ => Ok(vec![typed(key, value)?]),
    }
}

/// A list of arenas as a file has it.
pub fn to_list_value(arenas: &[Arena]) -> Value {
    if let [only] = arenas { to_value(only) } else { to_value(arenas) }
}

/// A generator's own keys, and the others, which are laid over each of its arenas.
fn split(key: &str, table: Table) -> Result<(Generator, Table), ValidationError> {
    let (own, shared): (Table, Table) = table.into_iter().partition(|(key, _)| Generator::KEYS.contains(&key.as_str()));
    Ok((typed(key, own.into())?, shared))
}

fn generate(key: &str, generator: &Generator, shared: &Table) -> Result<Vec<Arena>, ValidationError> {
    let arenas = generator.arenas().map_err(|fault| fault.under(key))?;
    if shared.is_empty() {
        return Ok(arenas);
    }
    let with_shared = |arena: Arena| {
        let mut table: Table = typed(key, to_value(arena))?;
        table.extend(shared.clone());
        let arena: Arena = typed(key, table.into())?;
        arena.check().map_err(|fault| fault.under(key))?;
        Ok(arena)
    };
    arenas.into_iter().map(with_shared).collect()
}
