//! The parts of notes that name an option of `import`. A front end without options puts its own words in their place.

/// For a picture that was read as walls.
pub const LINE_IN_PICTURE: &str = "import it again with the goal `line`";
/// For a world with scattered marks.
pub const LINE_IN_WORLD: &str = "set the goal to `line`";
/// For a picture that is mostly wall.
pub const INVERT: &str = "use the option `invert`";
/// For a file without a robot.
pub const ROBOT: &str = "the option `robot` changes that";
/// For a maze.
pub const WIDTH: &str = "the option `width` changes that";
