//! Values on their way to another process.

use glassbot::{InputError, VERSION};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A value as text that [`unpack`] reads in any process.
pub fn pack(value: impl Serialize) -> String {
    format!("{VERSION}\n{}", serde_json::to_string(&value).expect("it has only text keys"))
}

/// Reads what [`pack`] gave. Another version may give other bits, so what that packed is refused.
pub fn unpack<T: DeserializeOwned>(what: &str, packed: &str) -> glassbot::Result<T> {
    let (version, value) = packed.split_once('\n').unwrap_or_default();
    if version != VERSION {
        let message = format!("it comes from glassbot {version}, and this is {VERSION}");
        return Err(InputError::in_file(what, message).into());
    }
    Ok(serde_json::from_str(value).map_err(|cause| InputError::in_file(what, cause))?)
}
