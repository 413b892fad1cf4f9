//! A width as it is typed: a number, and perhaps its unit.

/// Each unit's name, and how many of it make a metre. `m` comes after the names that end in it.
const UNITS: [(&str, f64); 3] = [("mm", 1000.0), ("cm", 100.0), ("m", 1.0)];

#[derive(Clone, Copy)]
pub struct Width {
    pub metres: f64,
    pub has_unit: bool,
}

impl std::str::FromStr for Width {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        let with_unit = UNITS.into_iter().find_map(|(name, per_metre)| Some((text.strip_suffix(name)?, per_metre)));
        let (number, per_metre) = with_unit.unwrap_or((&text, 1.0));
        let number: f64 = number.trim().parse().map_err(|_| "give a length such as 1.2, 1.2m, 120cm or 1200mm")?;
        Ok(Self { metres: number / per_metre, has_unit: with_unit.is_some() })
    }
}
