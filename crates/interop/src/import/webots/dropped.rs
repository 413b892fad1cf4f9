//! Messages for the parts of a world that are skipped.

use super::syntax::{Item, Node};
use crate::disk::extension;
use std::path::Path;

/// Why a line or a mark on the floor is not in the arena.
pub const NO_MARKS: &str = "lines and marks on the floor are not imported";

/// The name of the first file with one of these endings that a field names, at any depth.
fn file_in(items: &[Item], endings: &[&str]) -> Option<String> {
    items.iter().find_map(|item| match item {
        Item::Text(text) if endings.contains(&extension(Path::new(&**text)).as_str()) => {
            Some(format!("{:.80}", text.rsplit(['/', '\\']).next().unwrap_or_default()))
        }
        Item::Node(node) => node.fields.iter().find_map(|(_, items)| file_in(items, endings)),
        _ => None,
    })
}

/// The texture that a world gives to a floor or an arena node, as a picture or as an appearance PROTO.
pub fn floor_texture(node: &Node) -> Option<String> {
    let mut of_floor = node.fields.iter().filter(|(name, _)| !name.starts_with("wall"));
    let picture = of_floor.find_map(|(_, items)| file_in(items, &["png", "jpg", "jpeg"]));
    let mut appearances = node.nodes("floorAppearance").chain(node.nodes("appearance"));
    let pattern = appearances.find(|appearance| !matches!(&*appearance.kind, "Appearance" | "PBRAppearance"));
    let texture = picture.or_else(|| pattern.map(|pattern| format!("{:.80}", pattern.kind)))?;
    Some(format!("its floor texture, {texture}; {NO_MARKS}"))
}

/// The kinds of the nodes that are plugged into a robot, such as its ground sensors.
pub fn extensions(robot: &Node) -> impl Iterator<Item = &str> {
    let slots = robot.fields.iter().filter(|(name, _)| name.ends_with("Slot"));
    slots.flat_map(|(name, _)| robot.nodes(name)).map(|node| &*node.kind)
}

/// Why a node that is neither a body, a group, a floor nor a robot is left out.
pub fn why_unknown(node: &Node) -> String {
    let file = file_in(node.field("url").unwrap_or_default(), &["obj", "stl", "dae", "ply", "fbx", "3ds", "blend"]);
    match &*node.kind {
        "Mesh" | "CadShape" => {
            format!("its shape is in {}, and mesh files are not imported", file.as_deref().unwrap_or("another file"))
        }
        "ElevationGrid" => "uneven ground is not imported".into(),
        "IndexedLineSet" | "PointSet" => format!("it is only drawn, and {NO_MARKS}"),
        "SpotLight" => "only a PointLight becomes a light".into(),
        _ if node.field("children").or(node.field("boundingObject")).is_some() => {
            "this kind of node is not imported, nor is what it holds".into()
        }
        _ => "its shape is not in the world's files".into(),
    }
}
