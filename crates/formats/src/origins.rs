//! From a faulty key back to the file and line, or the option, where it was written.

use crate::{InputError, Place, Source};
use std::path::Path;
use std::sync::Arc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The texts and overrides that were merged into one document, earliest first.
#[derive(Clone, Debug, Default)]
pub struct Origins(Vec<Origin>);

#[derive(Clone, Debug)]
struct Origin {
    written_in: WrittenIn,
    /// What the origin has at the key `inner` is what the document has at `outer`.
    inner: Vec<String>,
    outer: Vec<String>,
}

#[derive(Clone, Debug)]
enum WrittenIn {
    Toml(Arc<Source>),
    /// An override, or a file of another format. It has no lines to point at.
    Whole(Place),
}

fn segments(key: &str) -> Vec<String> {
    key.split('.').filter(|segment| !segment.is_empty()).map(String::from).collect()
}

impl Origins {
    /// A document that is one TOML text.
    pub fn of(source: Source) -> Self {
        Self(vec![Origin { written_in: WrittenIn::Toml(Arc::new(source)), inner: Vec::new(), outer: Vec::new() }])
    }

    /// An override that sets `key`.
    pub fn of_override(place: Place, key: &str) -> Self {
        Self(vec![Origin { written_in: WrittenIn::Whole(place), inner: Vec::new(), outer: segments(key) }])
    }

    /// A document that was converted from a file of another format.
    pub fn of_whole_file(path: &Path) -> Self {
        Self::of_override(Place::File { name: path.display().to_string(), line: None }, "")
    }

    /// Adds origins that were laid over these.
    pub fn add(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// The origins of one top-level `part`, once that is put at `key` in another document.
    pub(crate) fn moved(mut self, part: &str, key: &str) -> Self {
        self.0.retain(|origin| origin.outer.first().is_none_or(|first| first == part));
        for origin in &mut self.0 {
            if origin.outer.is_empty() {
                origin.inner = vec![part.into()];
            }
            origin.outer = segments(key).into_iter().chain(origin.outer.iter().skip(1).cloned()).collect();
        }
        self
    }

    /// The files among them.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|origin| match &origin.written_in {
            WrittenIn::Toml(source) => Some(Path::new(&source.name)),
            WrittenIn::Whole(Place::File { name, .. }) => Some(Path::new(name)),
            WrittenIn::Whole(_) => None,
        })
    }

    /// Gives a fault at a key its place: the latest origin that spells out most of that key.
    pub fn locate(&self, error: impl Into<InputError>) -> InputError {
        let error = error.into();
        let Place::Key(dotted) = &error.place else { return error };
        let key = segments(dotted);
        let found = self.0.iter().filter_map(|origin| origin.find(&key)).max_by_key(|(depth, _)| *depth);
        let Some((_, place)) = found else { return error };
        let message = if key.is_empty() { error.message.clone() } else { format!("{dotted}: {}", error.message) };
        InputError { place, message, ..error }
    }
}

impl Origin {
    /// How many segments of the key this origin has, and where the last of those stands.
    fn find(&self, key: &[String]) -> Option<(usize, Place)> {
        let source = match &self.written_in {
            WrittenIn::Toml(source) => source,
            WrittenIn::Whole(place) => {
                let agrees = key.iter().zip(&self.outer).all(|(wanted, own)| wanted == own);
                return agrees.then(|| (key.len(), place.clone()));
            }
        };
        let rest = key.strip_prefix(&self.outer[..])?;
        let root = DeValue::Table(DeTable::parse(&source.text).ok()?.into_inner());
        let mut value = &root;
        let mut depth = 0;
        let mut offset = None;
        for segment in self.inner.iter().chain(rest) {
            let child: Option<&Spanned<DeValue>> = match (value, segment.parse::<usize>()) {
                (DeValue::Array(_), Ok(index)) => value.get(index),
                _ => value.get(segment.as_str()),
            };
            let Some(child) = child else { break };
            value = child.get_ref();
            offset = Some(child.span().start);
            depth += 1;
        }
        let place = offset.map_or_else(|| source.error(""), |offset| source.error_at_byte(offset, "")).place;
        Some(((depth + self.outer.len()).checked_sub(self.inner.len())?, place))
    }
}
