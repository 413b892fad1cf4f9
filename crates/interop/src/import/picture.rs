//! Image files as arenas, by thresholding halfway between the darkest and the lightest shade. Dark is wall, or line.

use super::ArenaOptions;
use super::advice::{INVERT, LINE_IN_PICTURE};
use super::arena::FoundArena;
use super::lighting;
use super::line::{FoundLine, with_room_around};
use super::outline::{self, corners, extent_of, inflate, is_framed, round_to_micro};
use super::pixels::{GridPose, PixelMask};
use crate::disk::read_bytes;
use glassbot_formats::{InputError, Result};
use glassbot_simulation::geometry::Point;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::io::Cursor;
use std::path::Path;

const MAX_PIXELS: u64 = 64_000_000;
/// The edge of a wall may be blurred over this many pixels.
const BLUR: isize = 2;
/// Simplifying an outline may thicken a wall by this share of the robot's radius.
pub const TOLERANCE: f64 = 0.1;

/// The first row is the lowest, as in an arena.
pub struct GreyImage {
    pub width: usize,
    pub height: usize,
    /// Each pixel's mean over its colours, and how opaque it is.
    pub pixels: Vec<[u8; 2]>,
}

impl GreyImage {
    pub fn read(path: &Path) -> Result<Self> {
        let refused = |why: &dyn std::fmt::Display| {
            InputError::in_file(
                path.display(),
                format_args!("this is not a whole PNG, PGM, JPEG, GIF or BMP picture: {why}"),
            )
        };
        let bytes = read_bytes(path)?;
        let format = image::guess_format(&bytes).map_err(|cause| refused(&cause))?;
        // The decoder would paint the missing rows grey, so the last scan must be followed by the end marker.
        let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xff, marker]);
        if format == ImageFormat::Jpeg && last(0xd9) < last(0xda) {
            return Err(refused(&"it has been cut short"));
        }
        let mut decoder =
            ImageReader::with_format(Cursor::new(&bytes), format).into_decoder().map_err(|cause| refused(&cause))?;
        let (width, height) = decoder.dimensions();
        if !(1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
            let message = format!("the picture is {width} x {height}, and the limits are 1 and {MAX_PIXELS} pixels");
            return Err(InputError::in_file(path.display(), message));
        }
        let decode = || {
            let orientation = decoder.orientation()?;
            let mut image = DynamicImage::from_decoder(decoder)?;
            image.apply_orientation(orientation);
            Ok(image)
        };
        let image = decode().map_err(|cause: ImageError| refused(&cause))?;
        let width = image.width() as usize;
        let height = image.height() as usize;
        let pixels = match image {
            DynamicImage::ImageLuma8(grey) => grey.chunks(width).rev().flatten().map(|&shade| [shade, 255]).collect(),
            other => {
                let shade =
                    |&[r, g, b, alpha]: &[u8; 4]| [((u16::from(r) + u16::from(g) + u16::from(b) + 1) / 3) as u8, alpha];
                other.into_rgba8().as_chunks().0.chunks(width).rev().flatten().map(shade).collect()
            }
        };
        Ok(Self { width, height, pixels })
    }

    /// The shade at a place from 0 to 1 along each side, when the picture is laid over another shade.
    pub fn over(&self, [across, up]: [f64; 2], under: u8) -> u8 {
        let nearest = |share: f64, count: usize| ((share * count as f64) as usize).min(count - 1);
        blend(self.pixels[nearest(up, self.height) * self.width + nearest(across, self.width)], under)
    }

    pub fn mask(&self, is_set: impl Fn([u8; 2]) -> bool) -> PixelMask {
        PixelMask { width: self.width, set: self.pixels.iter().map(|&pixel| is_set(pixel)).collect() }
    }

    /// Cuts away the rows and columns at the edges that have no pixel to keep, and gives the new lower left corner.
    pub fn crop(&mut self, is_kept: impl Fn([u8; 2]) -> bool) -> Point {
        let [mut left, mut bottom, mut right, mut top] = [self.width, self.height, 0, 0];
        for (y, row) in self.pixels.chunks(self.width).enumerate() {
            if let Some(first) = row.iter().position(|&pixel| is_kept(pixel)) {
                left = left.min(first);
                right = right.max(row.iter().rposition(|&pixel| is_kept(pixel)).unwrap_or(first) + 1);
                bottom = bottom.min(y);
                top = y + 1;
            }
        }
        if top == 0 {
            return Point::default();
        }
        let rows = self.pixels.chunks(self.width).take(top).skip(bottom);
        self.pixels = rows.flat_map(|row| &row[left..right]).copied().collect();
        self.width = right - left;
        self.height = top - bottom;
        Point::new(left as f64, bottom as f64)
    }

    /// An arena as large as the picture, with these walls.
    pub fn arena(
        &self,
        walls: &PixelMask,
        grid_pose: GridPose,
        radius: f64,
    ) -> std::result::Result<FoundArena, String> {
        let edge = corners([0.0, 0.0, self.width as f64, self.height as f64]).map(|corner| grid_pose.of(corner));
        let mut found = FoundArena::default();
        found.arena.bounds = outline::extent(edge).map(round_to_micro);
        found.arena.walls = walls.shapes(grid_pose, TOLERANCE * radius)?;
        if !found.arena.walls.is_empty() {
            found.drawn_extent = Some(extent_of(&found.arena.walls));
        }
        found.arena.walls.extend(outline::outside(found.arena.bounds, &edge));
        found.counts.insert("wall_pixels", walls.count());
        Ok(found)
    }
}

fn blend([shade, alpha]: [u8; 2], under: u8) -> u8 {
    ((u32::from(shade) * u32::from(alpha) + u32::from(under) * u32::from(255 - alpha)) / 255) as u8
}

/// How many pixels of floor differ from its usual shade by over `contrast`, apart from the blurred edges of walls.
fn faint_pixels(shades: &[u8], walls: &PixelMask, contrast: u8) -> usize {
    let floor = || (0..shades.len()).filter(|&at| !walls.set[at]);
    let mut histogram = [0_usize; 256];
    for at in floor() {
        histogram[usize::from(shades[at])] += 1;
    }
    let usual = (0..=255).max_by_key(|&shade: &u8| histogram[usize::from(shade)]).unwrap_or_default();
    let is_near_wall = |at: usize| {
        let [x, y] = [at % walls.width, at / walls.width].map(|along| along as isize);
        (-BLUR..=BLUR).any(|dy| (-BLUR..=BLUR).any(|dx| walls.at(x + dx, y + dy)))
    };
    floor().filter(|&at| shades[at].abs_diff(usual) > contrast && !is_near_wall(at)).count()
}

/// Reads a picture of walls, or of a line.
pub fn read(path: &Path, ArenaOptions { width, invert, line }: ArenaOptions, radius: f64) -> Result<FoundArena> {
    let refused = |message: String| InputError::in_file(path.display(), message);
    let picture = GreyImage::read(path)?;
    let width = width.ok_or_else(|| {
        refused("a picture has no size of its own".into())
            .advise("import a ROS map by its .yaml file, or give the width in metres with", "width")
    })?;
    // A transparent pixel is floor.
    let mut shades: Vec<u8> = picture.pixels.iter().map(|&pixel| blend(pixel, if invert { 0 } else { 255 })).collect();
    if !invert {
        lighting::even_out(&mut shades, picture.width);
    }
    let (darkest, lightest) = shades.iter().fold((255, 0), |(low, high), &shade| (shade.min(low), shade.max(high)));
    if lightest - darkest < 32 {
        return Err(refused("the picture is all one shade, so it shows no wall or line".into()));
    }
    let is_marked = |&shade: &u8| (shade - darkest < lightest - shade) != invert;
    let marks = PixelMask { width: picture.width, set: shades.iter().map(is_marked).collect() };
    let grid_pose = GridPose { origin: Point::default(), step: Point::new(width / picture.width as f64, 0.0) };
    let mut found = if line {
        let advice = if invert { "if its line is dark, leave out" } else { "if its line is light, use" };
        as_line(&marks, grid_pose, invert, radius)
            .map_err(|why| refused(format!("found no line: {why}")).advise(advice, "invert"))?
    } else {
        as_walls(&picture, &marks, grid_pose, invert, radius).map_err(refused)?
    };
    let faint = faint_pixels(&shades, &marks, (lightest - darkest) / 8);
    if faint > 0 {
        found.skipped.push(format!("{faint} pixels of faint marks or shadow: they are taken for plain floor"));
    }
    Ok(found)
}

fn as_line(
    marks: &PixelMask,
    grid_pose: GridPose,
    invert: bool,
    radius: f64,
) -> std::result::Result<FoundArena, String> {
    let line = FoundLine::among(marks, grid_pose, radius)?;
    let corner = grid_pose.of(Point::new(marks.width as f64, marks.height() as f64));
    let mut found = FoundArena::default();
    found.arena.bounds = with_room_around(line.track(), [0.0, 0.0, corner.x, corner.y], radius);
    line.add_to(&mut found, invert);
    Ok(found)
}

fn as_walls(
    picture: &GreyImage,
    walls: &PixelMask,
    grid_pose: GridPose,
    invert: bool,
    radius: f64,
) -> std::result::Result<FoundArena, String> {
    let mut found = picture.arena(walls, grid_pose, radius)?;
    let wall_shade = if invert { "light" } else { "dark" };
    found
        .notes
        .push(format!("All that is {wall_shade} is wall, even lettering. For a line to follow, {LINE_IN_PICTURE}."));
    if found.counts["wall_pixels"] > picture.pixels.len() * 6 / 10 && !invert {
        found.notes.push(format!("Most of the picture is wall. If its walls are the light part, {INVERT}."));
    }
    let bounds = found.arena.bounds;
    let maze = extent_of(&found.arena.walls);
    let has_margin = inflate(bounds, -2.0 * radius)
        .iter()
        .zip(maze)
        .zip([1.0, 1.0, -1.0, -1.0])
        .any(|((edge, wall), inward)| (wall - edge) * inward > 0.0);
    if has_margin && is_framed(&found.arena.walls, radius) {
        found.arena.no_start.push(outline::polygon(&corners(inflate(bounds, radius)), &[corners(maze).to_vec()]));
        found.notes.push("No trial starts in the margin around the maze.".into());
    }
    Ok(found)
}
