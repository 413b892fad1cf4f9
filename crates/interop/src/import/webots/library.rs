//! The nodes that come with Webots, and the sizes that they have where a world gives none.

use super::space::{Body, Frame, Vector3};
use super::syntax::{Node, Release};
use crate::import::stand_in::RobotPreset;

/// The first two have a wall around them.
pub const FLOORS: [&str; 3] = ["RectangleArena", "CircleArena", "Floor"];
/// Any other PROTO is taken for a robot if it is given a controller.
pub const ROBOTS: [&str; 17] = [
    "E-puck",
    "Elisa3",
    "Hemisson",
    "Khepera1",
    "Khepera2",
    "Khepera3",
    "Khepera4",
    "Koala",
    "Thymio2",
    "Create",
    "BoeBot",
    "JetBot",
    "FireBird6",
    "Pioneer2",
    "Pioneer3at",
    "Pioneer3dx",
    "TurtleBot3Burger",
];
/// These have no body.
pub const SCENERY: [&str; 8] = [
    "WorldInfo",
    "Viewpoint",
    "Background",
    "TexturedBackground",
    "TexturedBackgroundLight",
    "DirectionalLight",
    "Fog",
    "SolidReference",
];
/// These hold other nodes, under `children`, `geometry` or `endPoint`.
pub const GROUPS: [&str; 9] =
    ["Group", "Pose", "Transform", "Shape", "Slot", "HingeJoint", "Hinge2Joint", "SliderJoint", "BallJoint"];
/// Groups that can have a `boundingObject`.
pub const SOLIDS: [&str; 8] = ["Solid", "Robot", "Supervisor", "Charger", "TouchSensor", "LED", "Display", "Connector"];

/// The built-in robot that models a node. A robot that was converted to base nodes keeps its `model`.
pub fn preset_for(node: &Node) -> Option<RobotPreset> {
    let model = node.text("model").unwrap_or_default();
    let plain = |name| Some(RobotPreset { name, with_floor_sensors: None });
    match &*node.kind {
        "Khepera1" => plain("khepera"),
        "Thymio2" => plain("thymio"),
        "TurtleBot3Burger" => plain("turtlebot3"),
        kind if kind == "E-puck" || kind.starts_with("E-puck_") || model.starts_with("GCtronic e-puck") => {
            Some(RobotPreset { name: "e-puck", with_floor_sensors: Some(("e-puck-ground", "E-puckGroundSensors")) })
        }
        _ => None,
    }
}

/// How far above the floor a node's origin is if the world gives no `translation`.
pub fn default_height(kind: &str, y_up: bool) -> f64 {
    match kind {
        "WoodenBox" | "CardboardBox" => 0.3,
        "OilBarrel" => 0.44,
        "SolidBox" | "SolidRoundedBox" if !y_up => 1.0,
        _ => 0.0,
    }
}

/// A field of lengths.
pub fn lengths<const N: usize>(node: &Node, name: &str, default: [f64; N]) -> Result<[f64; N], String> {
    let lengths = node.numbers(name, default)?;
    if lengths.iter().all(|&length| length > 0.0) {
        Ok(lengths)
    } else {
        Err(format!("`{name}` of {} must be above 0", node.kind))
    }
}

/// The body of a geometry node or of a standard obstacle, or `None` for any other node.
pub fn body(node: &Node, frame: &Frame, y_up: bool, release: Release) -> Result<Option<Body>, String> {
    let length = |name: &str, default: f64| lengths(node, name, [default]).map(|[length]| length);
    let standing = if y_up { frame.with_y_as_z() } else { *frame };
    let centred = |side: f64| lengths(node, "size", [side; 3]).map(|size| Body::cuboid(frame, size));
    let on_its_base = |default: Vector3| {
        let size = lengths(node, "size", default)?;
        let centre = if y_up { [0.0, size[1] / 2.0, 0.0] } else { [0.0, 0.0, size[2] / 2.0] };
        Ok::<_, String>(Body::cuboid(&frame.moved(centre), size))
    };
    // A wall's length used to lie along x, and now lies along y.
    let wall = |length: f64| on_its_base(if y_up { [length, 2.4, 0.2] } else { [0.2, length, 2.4] });
    Ok(Some(match &*node.kind {
        "Box" | "SolidBox" | "SolidRoundedBox" => centred(2.0)?,
        "CardboardBox" => centred(0.6)?,
        "WoodenBox" => {
            let least = if release <= (2019, 'b') { 0.1 } else { 0.01 };
            Body::cuboid(frame, node.numbers("size", [0.6; 3])?.map(|side| side.clamp(least, 3.0)))
        }
        "PlasticCrate" => on_its_base([0.6; 3])?,
        "Wall" | "Door" => wall(1.0)?,
        "Window" => wall(0.8)?,
        "Cylinder" => Body::cylinder(&standing, length("radius", 1.0)?, length("height", 2.0)?),
        "OilBarrel" => Body::cylinder(&standing, length("radius", 0.305)?, length("height", 0.88)?),
        "Cone" => Body::cylinder(&standing, length("bottomRadius", 1.0)?, length("height", 2.0)?),
        "Capsule" => {
            let radius = length("radius", 1.0)?;
            Body::cylinder(&standing, radius, length("height", 2.0)? + 2.0 * radius)
        }
        "Sphere" => Body::ball(frame, length("radius", 1.0)?),
        "Plane" => {
            let [x, y] = lengths(node, "size", [1.0; 2])?.map(|side| side / 2.0);
            Body::Hull([[-x, -y, 0.0], [x, -y, 0.0], [x, y, 0.0], [-x, y, 0.0]].map(|at| standing.place(at)).to_vec())
        }
        _ => return Ok(None),
    }))
}
