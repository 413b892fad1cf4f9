//! Maps of ROS's map_server: a YAML file, and the picture that it names.

use super::arena::FoundArena;
use super::picture::{GreyImage, TOLERANCE};
use super::pixels::GridPose;
use glassbot_formats::document::typed;
use glassbot_formats::{InputError, Result, Source};
use glassbot_simulation::geometry::{Point, direction};
use glassbot_simulation::validation::{ValidationError, require, within};
use serde::Deserialize;
use std::ops::RangeInclusive;
use std::path::Path;

/// The shade that map_saver gives to floor that the robot never saw.
const UNEXPLORED: u8 = 205;
/// A real one has seven short lines.
const MAX_YAML_BYTES: usize = 1 << 20;

/// Numbers are kept as text: ROS also reads "0.05" in quotes, and map_saver can write a yaw of `nan`.
#[derive(Deserialize)]
struct MapFile {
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
enum MapMode {
    Trinary,
    Scale,
    Raw,
}

#[derive(Clone, Copy, PartialEq)]
enum Occupancy {
    Wall,
    Free,
    /// Given an occupancy from 1 to 99 in `raw` mode. A costmap takes that for free.
    Graded,
    Unexplored,
}

fn number(key: &str, text: &str, range: RangeInclusive<f64>) -> std::result::Result<f64, ValidationError> {
    let number =
        text.parse().map_err(|_| ValidationError::new(key, format_args!("must be a number, but is `{text}`")))?;
    within(key, number, range).map(|()| number)
}

impl MapFile {
    fn grid_pose(&self) -> std::result::Result<GridPose, ValidationError> {
        let resolution = number("resolution", &self.resolution, 1e-5..=1e3)?;
        match self.origin.iter().map(|text| text.parse().ok()).collect::<Vec<Option<f64>>>()[..] {
            [Some(x), Some(y), Some(yaw)] if x.is_finite() && y.is_finite() && !yaw.is_infinite() => {
                let yaw = if yaw.is_nan() { 0.0 } else { yaw };
                Ok(GridPose { origin: Point::new(x, y), step: direction(yaw.to_degrees()) * resolution })
            }
            _ => Err(ValidationError::new("origin", "must be three numbers: [x, y, yaw]")),
        }
    }

    fn mode(&self) -> std::result::Result<MapMode, ValidationError> {
        typed("mode", self.mode.as_deref().unwrap_or("trinary").to_lowercase().into())
    }

    /// What each shade of an opaque pixel means. Occupancy is compared in single precision, as nav2 does it.
    fn cells(&self, mode: MapMode) -> std::result::Result<[Occupancy; 256], ValidationError> {
        if mode == MapMode::Raw {
            return Ok(std::array::from_fn(|shade| match shade {
                0 => Occupancy::Free,
                1..100 => Occupancy::Graded,
                100 => Occupancy::Wall,
                _ => Occupancy::Unexplored,
            }));
        }
        let occupied_thresh = number("occupied_thresh", &self.occupied_thresh, 0.0..=1.0)? as f32;
        let free_thresh = number("free_thresh", &self.free_thresh, 0.0..=1.0)? as f32;
        let negate = ["0", "false", "1", "true"].iter().position(|word| self.negate.eq_ignore_ascii_case(word));
        require(negate.is_some(), "negate", "must be 0 or 1")?;
        let negate = negate >= Some(2);
        Ok(std::array::from_fn(|shade| {
            let occupancy = if negate { shade as f32 / 255.0 } else { 1.0 - shade as f32 / 255.0 };
            // A `free_thresh` of 0.25 calls the grey of unexplored floor free, so that grey is told by its shade.
            let is_grey = shade as u8 == if negate { 255 - UNEXPLORED } else { UNEXPLORED };
            if occupancy <= free_thresh {
                if is_grey { Occupancy::Unexplored } else { Occupancy::Free }
            } else if occupancy >= occupied_thresh {
                Occupancy::Wall
            } else {
                Occupancy::Unexplored
            }
        }))
    }
}

pub fn read(source: &Source, path: &Path, radius: f64) -> Result<FoundArena> {
    if source.text.len() > MAX_YAML_BYTES {
        return Err(source.error("a map's YAML file is a few lines, and this is larger than the limit of 1 MB"));
    }
    let map: MapFile = serde_saphyr::from_str(&source.text).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line().max(1) as usize);
        source.error_on_line(line, format_args!("this is not a whole ROS map: {}", error.without_snippet()))
    })?;
    let locate = |fault: ValidationError| {
        let line = source.text.lines().position(|line| line.trim_start().starts_with(&fault.key));
        source.error_on_line(line.unwrap_or(0) + 1, fault)
    };
    let mut grid_pose = map.grid_pose().map_err(locate)?;
    let mode = map.mode().map_err(locate)?;
    let cells = map.cells(mode).map_err(locate)?;

    // map_saver may write the whole path on the robot's own computer, and the two files are then copied together.
    let named = path.parent().unwrap_or(path).join(&map.image);
    let beside = path.with_file_name(map.image.rsplit(['/', '\\']).next().unwrap_or_default());
    let missing = || locate(ValidationError::new("image", format_args!("there is no file {}", named.display())));
    let image = [&named, &beside].into_iter().find(|path| path.is_file()).ok_or_else(missing)?;
    let mut picture = GreyImage::read(image)?;

    let cell_of = |[shade, alpha]: [u8; 2]| {
        if alpha < 255 && mode != MapMode::Raw { Occupancy::Unexplored } else { cells[usize::from(shade)] }
    };
    let count = |wanted: Occupancy| picture.pixels.iter().filter(|&&pixel| cell_of(pixel) == wanted).count();
    let [free, graded, unexplored] = [Occupancy::Free, Occupancy::Graded, Occupancy::Unexplored].map(count);
    let whole = picture.pixels.len();
    grid_pose.origin = grid_pose.of(picture.crop(|pixel| cell_of(pixel) != Occupancy::Unexplored));

    let mask = |wanted: Occupancy| picture.mask(|pixel| cell_of(pixel) == wanted);
    let refused = |message: String| InputError::in_file(image.display(), message);
    let mut found = picture.arena(&mask(Occupancy::Wall), grid_pose, radius).map_err(refused)?;
    found.arena.no_start = mask(Occupancy::Unexplored).shapes(grid_pose, TOLERANCE * radius).map_err(refused)?;
    found.crop_margin = Some(2.0 * grid_pose.step.length());
    found.counts.extend([("free_pixels", free + graded), ("unexplored_pixels", unexplored)]);
    if picture.pixels.len() < whole {
        let margin = whole - picture.pixels.len();
        found.skipped.push(format!("{margin} unexplored pixels around the map: the arena ends where the map does"));
    }
    if graded > 0 {
        found.skipped.push(format!("{graded} pixels with an occupancy from 1 to 99: only 100 is wall in raw mode"));
    }
    if !found.arena.no_start.is_empty() {
        found.notes.push("Unexplored floor can be driven on, but no trial starts there.".into());
    }
    if *image != named {
        found.notes.push(format!("There is no {}, so {} was read.", named.display(), image.display()));
    }
    found.other_files.push(image.clone());
    Ok(found)
}
