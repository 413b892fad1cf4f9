//! Maps of ROS's map_server: a YAML file, and the picture that it names.

use super::arena::Found;
use super::picture::{Picture, TOLERANCE};
use super::pixels::Placing;
use crate::document::typed;
use crate::text::Source;
use crate::{Error, Result};
use glassbot_simulation::geometry::{Point, direction};
use glassbot_simulation::invalid::{Invalid, require, within};
use serde::Deserialize;
use std::ops::RangeInclusive;
use std::path::Path;

/// The shade that map_saver gives to floor that the robot never saw.
const UNEXPLORED: u8 = 205;
/// A real one has seven short lines.
const MAX_YAML_BYTES: usize = 1 << 20;

/// Numbers are kept as text: ROS also reads "0.05" in quotes, and map_saver can write a yaw of `nan`.
#[derive(Deserialize)]
struct Map {
    image: String,
    resolution: String,
    origin: Vec<String>,
    occupied_thresh: String,
    free_thresh: String,
    /// 0 and 1, or false and true.
    negate: String,
    mode: Option<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Wall,
    Free,
    Unexplored,
}

fn number(key: &str, text: &str, range: RangeInclusive<f64>) -> std::result::Result<f64, Invalid> {
    let number = text.parse().map_err(|_| Invalid::new(key, format_args!("must be a number, but is `{text}`")))?;
    within(key, number, range).map(|()| number)
}

impl Map {
    fn placing(&self) -> std::result::Result<Placing, Invalid> {
        let resolution = number("resolution", &self.resolution, 1e-5..=1e3)?;
        match self.origin.iter().map(|text| text.parse().ok()).collect::<Vec<Option<f64>>>()[..] {
            [Some(x), Some(y), Some(yaw)] if x.is_finite() && y.is_finite() && !yaw.is_infinite() => {
                let yaw = if yaw.is_nan() { 0.0 } else { yaw };
                Ok(Placing { origin: Point::new(x, y), step: direction(yaw.to_degrees()) * resolution })
            }
            _ => Err(Invalid::new("origin", "must be three numbers: [x, y, yaw]")),
        }
    }

    /// What each shade of an opaque pixel means.
    fn cells(&self) -> std::result::Result<[Cell; 256], Invalid> {
        let occupied_thresh = number("occupied_thresh", &self.occupied_thresh, 0.0..=1.0)?;
        let free_thresh = number("free_thresh", &self.free_thresh, 0.0..=1.0)?;
        let negate = ["0", "false", "1", "true"].iter().position(|word| self.negate.eq_ignore_ascii_case(word));
        require(negate.is_some(), "negate", "must be 0 or 1")?;
        let mode: Mode = typed("mode", self.mode.as_deref().unwrap_or("trinary").to_lowercase().into())?;
        Ok(std::array::from_fn(|shade| {
            let lightness = if negate >= Some(2) { 255 - shade as u8 } else { shade as u8 };
            let occupied = if mode == Mode::Raw { shade as f64 / 100.0 } else { f64::from(255 - lightness) / 255.0 };
            // A `free_thresh` of 0.25 calls the grey of unexplored floor free, so that grey is told by its shade.
            let is_grey = mode != Mode::Raw && (lightness == UNEXPLORED || shade == usize::from(UNEXPLORED));
            match occupied {
                _ if occupied > 1.0 => Cell::Unexplored,
                _ if occupied > occupied_thresh => Cell::Wall,
                _ if occupied < free_thresh && !is_grey => Cell::Free,
                _ => Cell::Unexplored,
            }
        }))
    }
}

pub fn read(source: &Source, path: &Path, radius: f64) -> Result<Found> {
    if source.text.len() > MAX_YAML_BYTES {
        return Err(source.error("a map's YAML file is a few lines, and this is larger than the limit of 1 MB"));
    }
    let map: Map = serde_saphyr::from_str(&source.text).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line().max(1) as usize);
        source.error_on_line(line, format_args!("this is not a whole ROS map: {}", error.without_snippet()))
    })?;
    let locate = |fault: Invalid| {
        let line = source.text.lines().position(|line| line.trim_start().starts_with(&fault.key));
        source.error_on_line(line.unwrap_or(0) + 1, fault)
    };
    let (placing, cells) = (map.placing().map_err(locate)?, map.cells().map_err(locate)?);

    // map_saver may write the whole path on the robot's own computer, and the two files are then copied together.
    let named = path.parent().unwrap_or(path).join(&map.image);
    let beside = path.with_file_name(map.image.rsplit(['/', '\\']).next().unwrap_or_default());
    let missing = || locate(Invalid::new("image", format_args!("there is no file {}", named.display())));
    let image = [&named, &beside].into_iter().find(|path| path.is_file()).ok_or_else(missing)?;
    let picture = Picture::read(image)?;

    let is = |wanted: Cell| {
        picture.mask(|[shade, alpha]| wanted == if alpha < 128 { Cell::Unexplored } else { cells[usize::from(shade)] })
    };
    let (unexplored, refused) = (is(Cell::Unexplored), |message: String| Error::bad(image.display(), message));
    let mut found = picture.arena(&is(Cell::Wall), placing, radius).map_err(refused)?;
    found.arena.no_start = unexplored.shapes(placing, TOLERANCE * radius).map_err(refused)?;
    let unexplored = unexplored.set.iter().filter(|&&is_set| is_set).count();
    let free = picture.pixels.len() - unexplored - found.counts["wall_pixels"];
    found.counts.extend([("free_pixels", free), ("unexplored_pixels", unexplored)]);
    found
        .notes
        .extend((unexplored > 0).then(|| "Unexplored floor can be driven on, but no trial starts there.".into()));
    found.notes.extend(
        (*image != named).then(|| format!("There is no {}, so {} was read.", named.display(), image.display())),
    );
    found.other_files.push(image.clone());
    Ok(found)
}
