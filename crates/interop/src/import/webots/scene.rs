//! Walks a world's tree, and collects its floors, robots, lights and bodies, each where it stands.

use super::axes::{Axes, FIRST_FLU};
use super::budget::{BYTES_PER_WORK, NODE_WORK, spend};
use super::library::{self, FLOORS, GROUPS, ROBOTS, SCENERY, SOLIDS, lengths};
use super::look::{self, Look};
use super::protos::{Protos, instantiate};
use super::space::{Body, Frame, Vector3, flat, is_vertical};
use super::syntax::{MAX_DEPTH, Node, Release, too_deep};
use super::{assets, dropped, mesh, mesh_file};
use crate::import::stand_in::RobotPreset;
use glassbot_simulation::geometry::{Point, direction};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The line of the world that is at fault, and what is wrong.
pub type LineError = (usize, String);

/// What messages call a thing: `line 12: Solid "red box"`.
pub type Label = Rc<str>;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A robot bumps into it.
    Bounding,
    /// It is only seen.
    Visible,
}

/// A Solid or a standard obstacle, without the Solids inside it.
pub struct Object {
    pub label: Label,
    pub name: String,
    pub can_move: bool,
    pub bodies: Vec<(Role, Body)>,
    pub parts: Vec<Part>,
}

/// A geometry node, which may have many bodies.
pub struct Part {
    pub role: Role,
    /// Its bottom and top.
    pub heights: [f64; 2],
    /// Its places in the object's list.
    pub bodies: Range<usize>,
    pub look: Look,
}

impl Object {
    pub fn is_zone(&self) -> bool {
        self.name.to_lowercase().starts_with("zone") && self.parts.iter().all(|part| part.role == Role::Visible)
    }
}

pub struct FloorNode {
    pub label: Label,
    pub edge: Vec<Point>,
    pub height: f64,
    /// The thickness of the wall around it, if it has one.
    pub wall: Option<f64>,
    pub look: Look,
}

pub struct RobotNode {
    pub label: Label,
    pub place: Vector3,
    pub heading: Option<f64>,
    /// The built-in robot that models it.
    pub preset: Option<RobotPreset>,
    /// The kinds of the nodes that are plugged into it.
    pub extensions: Vec<String>,
}

pub struct Scene {
    pub objects: Vec<Object>,
    pub floors: Vec<FloorNode>,
    pub robots: Vec<RobotNode>,
    pub lights: Vec<(Label, Point)>,
    pub skipped: Vec<String>,
    pub notes: Vec<String>,
    pub protos: Protos,
    pub mesh_files: Vec<PathBuf>,
    /// The world's own file.
    path: PathBuf,
    axes: Axes,
    release: Release,
    work: usize,
}

/// What a node inherits from those around it.
#[derive(Clone)]
struct Inherited {
    frame: Frame,
    object: Option<usize>,
    role: Role,
    depth: usize,
    /// That of the `Shape` around it.
    appearance: Option<Rc<Node>>,
    /// The built-in robot that models the PROTO whose body this is.
    preset: Option<RobotPreset>,
}

impl Scene {
    pub fn of(
        nodes: &[Rc<Node>],
        axes: Axes,
        release: Release,
        path: &Path,
        protos: Protos,
    ) -> Result<Self, LineError> {
        let mut scene = Self {
            objects: Vec::new(),
            floors: Vec::new(),
            robots: Vec::new(),
            lights: Vec::new(),
            skipped: Vec::new(),
            notes: Vec::new(),
            protos,
            mesh_files: Vec::new(),
            path: path.into(),
            axes,
            release,
            work: 0,
        };
        let top = Inherited {
            frame: axes.frame(),
            object: None,
            role: Role::Visible,
            depth: 0,
            appearance: None,
            preset: None,
        };
        nodes.iter().try_for_each(|node| scene.visit(node, top.clone())).map(|()| scene)
    }

    fn visit(&mut self, node: &Rc<Node>, inherited: Inherited) -> Result<(), LineError> {
        let inner = self.take(node, inherited).map_err(|message| (node.line, message))?;
        inner
            .into_iter()
            .try_for_each(|(node, inherited)| self.visit(&node, Inherited { depth: inherited.depth + 1, ..inherited }))
    }

    /// Takes what a node itself adds, and gives the nodes inside it.
    fn take(&mut self, node: &Rc<Node>, mut inherited: Inherited) -> Result<Vec<(Rc<Node>, Inherited)>, String> {
        spend(&mut self.work, NODE_WORK + node.fields.len())?;
        if inherited.depth > MAX_DEPTH {
            return Err(too_deep() + "; a PROTO may contain itself");
        }
        let kind = &*node.kind;
        if SCENERY.contains(&kind) {
            return Ok(Vec::new());
        }
        let name: String = node.text("name").unwrap_or_default().chars().take(80).collect();
        let quoted = if name.is_empty() { String::new() } else { format!(" {name:?}") };
        let label: Label = format!("line {}: {kind:.80}{quoted}", node.line).into();
        let preset = inherited.preset.take().or(library::preset_for(node));
        let unreadable = match self.protos.find(&node.kind) {
            Some(Ok(proto)) => {
                return Ok(vec![(instantiate(&proto, node, &mut self.work)?, Inherited { preset, ..inherited })]);
            }
            Some(Err(why)) => Some(why),
            None => None,
        };

        let y_up = node.release.map_or(self.axes.objects_have_y_up, |release| release < FIRST_FLU);
        let lift = library::default_height(kind, y_up);
        let translation = node.numbers("translation", if y_up { [0.0, lift, 0.0] } else { [0.0, 0.0, lift] })?;
        let frame = inherited.frame.moved(translation).turned(node.numbers("rotation", [0.0; 4])?);
        let is_group = GROUPS.contains(&kind) || SOLIDS.contains(&kind);
        inherited.frame = if is_group { frame.scaled(node.numbers("scale", [1.0; 3])?) } else { frame };
        let standing = if y_up { frame.with_y_as_z() } else { frame };
        let can_move =
            node.nodes("physics").next().is_some() || node.numbers("mass", [0.0]).is_ok_and(|mass| mass[0] > 0.0);
        let object = Object { label: label.clone(), name, can_move, bodies: Vec::new(), parts: Vec::new() };

        let appearance = inherited.appearance.clone();
        let look = || Look::of(appearance.as_deref(), look::anchors_of(node, &frame, y_up));

        if is_robot(node) {
            // Before R2022a each author chose a robot's axes, and only Webots' own robots are known to face -z.
            let is_known = (!y_up || ROBOTS.contains(&kind)) && is_vertical(standing.axes[2], 0.3);
            let heading = is_known.then(|| flat(standing.axes[usize::from(y_up)]).degrees());
            if !ROBOTS.contains(&kind) {
                self.notes.push(format!("{label} is taken for a robot."));
            }
            let extensions = dropped::extensions(node).map(String::from).collect();
            self.robots.push(RobotNode { label, place: frame.origin, heading, preset, extensions });
            return Ok(Vec::new());
        } else if is_group {
            if SOLIDS.contains(&kind) {
                inherited.object = Some(self.objects.len());
                self.objects.push(object);
            }
            inherited.appearance = self.appearance(node)?;
            let inherited = &inherited;
            let inner = |field, role| {
                node.nodes(field).map(move |inner| (inner.clone(), Inherited { role, ..inherited.clone() }))
            };
            let held = ["children", "geometry", "endPoint"].into_iter().flat_map(|field| inner(field, inherited.role));
            return Ok(inner("boundingObject", Role::Bounding).chain(held).collect());
        } else if FLOORS.contains(&kind) {
            let edge = edge_of_floor(node, &standing)?;
            if is_vertical(standing.axes[2], 0.1) {
                let wall = (kind != "Floor").then_some(node.numbers("wallThickness", [0.01])?[0].max(1e-4));
                let edge = edge.into_iter().map(flat).collect();
                let look = Look::of_floor(node, &standing, y_up)?;
                self.floors.push(FloorNode { label: label.clone(), edge, height: frame.origin[2], wall, look });
            } else if kind == "Floor" {
                // A floor that is stood on its edge is a wall.
                let index = self.object_for(object, None);
                self.add(vec![Body::Hull(edge)], index, Role::Bounding, Look::Plain(1.0))?;
            } else {
                return Err("this arena is not level".into());
            }
        } else if kind == "PointLight" {
            self.lights.push((label.clone(), flat(frame.place(node.numbers("location", [0.0; 3])?))));
        } else if kind == "IndexedFaceSet" {
            spend(&mut self.work, node.nodes("coord").filter_map(|coord| coord.field("point")).map(<[_]>::len).sum())?;
            spend(&mut self.work, node.field("coordIndex").unwrap_or_default().len())?;
            let index = self.object_for(object, inherited.object);
            self.add(mesh::bodies(node, &frame)?, index, inherited.role, look()?)?;
        } else if kind == "Mesh" || kind == "CadShape" {
            let index = self.object_for(object, inherited.object);
            for submesh in self.read_mesh(node, &label)? {
                // A CadShape brings its own colours. Without any it is taken for dark, as a line would be.
                let look =
                    if kind == "Mesh" { look()? } else { Look::Plain(submesh.shade.unwrap_or(0.0).clamp(0.0, 1.0)) };
                self.add(mesh::of_triangles(&submesh.triangles, &frame), index, inherited.role, look)?;
            }
        } else if let Some(body) = library::body(node, &frame, y_up, self.release)? {
            // A standard obstacle is a Solid of its own.
            let is_geometry = matches!(kind, "Box" | "Cylinder" | "Cone" | "Capsule" | "Sphere" | "Plane");
            let index = self.object_for(object, inherited.object.filter(|_| is_geometry));
            let role = if is_geometry { inherited.role } else { Role::Bounding };
            let look = if is_geometry { look()? } else { Look::of(self.appearance(node)?.as_deref(), None)? };
            self.add(vec![body], index, role, look)?;
            if kind == "Door" {
                self.notes.push(format!("{label} is taken to be shut."));
            }
        } else {
            let why = unreadable.unwrap_or_else(|| dropped::why_unknown(node));
            self.skipped.push(format!("{label} at ({:.3}, {:.3}): {why}", frame.origin[0], frame.origin[1]));
            return Ok(Vec::new());
        }
        if let Some(why) = unreadable {
            self.notes.push(format!("{label} is taken to be Webots' own {kind}, since {why}"));
        }
        Ok(Vec::new())
    }

    /// A node's appearance, with one of the project's own PROTOs written out.
    fn appearance(&mut self, node: &Node) -> Result<Option<Rc<Node>>, String> {
        let Some(appearance) = node.nodes("appearance").next() else { return Ok(None) };
        match self.protos.find(&appearance.kind) {
            Some(Ok(proto)) => instantiate(&proto, appearance, &mut self.work).map(Some),
            _ => Ok(Some(appearance.clone())),
        }
    }

    /// The meshes that a node takes from its file. If that cannot be read, it is listed as skipped.
    fn read_mesh(&mut self, node: &Node, label: &Label) -> Result<Vec<mesh_file::Submesh>, String> {
        let addresses = assets::addresses(node.field("url"));
        let found = assets::find(&addresses, &self.path, &self.protos.files);
        if let Ok(path) = &found {
            spend(&mut self.work, path.metadata().map_or(0, |file| file.len() / BYTES_PER_WORK) as usize)?;
            self.mesh_files.push(path.clone());
        }
        let mut meshes = found.and_then(|path| mesh_file::read(&path)).unwrap_or_else(|why| {
            self.skipped.push(format!("{label}: its shape is in {}: {why}", assets::name(&addresses)));
            Vec::new()
        });
        if let Some(name) =
            node.text("name").filter(|name| meshes.iter().any(|mesh| mesh.name == *name && !name.is_empty()))
        {
            meshes.retain(|mesh| mesh.name == name);
        }
        Ok(meshes)
    }

    /// The place of the Solid `around` a node, or else of the node's `own` object, which is then added.
    fn object_for(&mut self, own: Object, around: Option<usize>) -> usize {
        around.unwrap_or_else(|| {
            self.objects.push(own);
            self.objects.len() - 1
        })
    }

    /// Adds the bodies of one geometry node to an object.
    fn add(&mut self, bodies: Vec<Body>, object: usize, role: Role, look: Look) -> Result<(), String> {
        spend(&mut self.work, bodies.iter().map(Body::work).sum())?;
        let object = &mut self.objects[object];
        let heights = bodies.iter().map(Body::heights).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let places = object.bodies.len()..object.bodies.len() + bodies.len();
        object.parts.extend(heights.map(|heights| Part { role, heights, bodies: places, look }));
        object.bodies.extend(bodies.into_iter().map(|body| (role, body)));
        Ok(())
    }
}

fn is_robot(node: &Node) -> bool {
    fn has_joint(node: &Node) -> bool {
        node.kind.ends_with("Joint") || node.nodes("children").any(|child| has_joint(child))
    }
    match &*node.kind {
        // A supervisor without wheels only watches, and may hold walls.
        "Robot" => !node.is_set("supervisor") || has_joint(node),
        "Supervisor" => has_joint(node),
        kind => {
            kind == "DifferentialWheels"
                || kind.starts_with("E-puck_")
                || ROBOTS.contains(&kind)
                || node.field("controller").is_some()
        }
    }
}

fn edge_of_floor(node: &Node, standing: &Frame) -> Result<Vec<Vector3>, String> {
    let rectangle = |field: &str, side: f64| {
        let [x, y] = lengths(node, field, [side; 2])?.map(|side| side / 2.0);
        Ok::<_, String>([[-x, -y], [x, -y], [x, y], [-x, y]].map(Point::from).to_vec())
    };
    let edge = match &*node.kind {
        "Floor" => rectangle("size", 10.0)?,
        "RectangleArena" => rectangle("floorSize", 1.0)?,
        _ => {
            let [radius] = lengths(node, "radius", [1.0])?;
            let [sides] = node.numbers("subdivision", [48.0])?;
            let sides = sides.clamp(8.0, 360.0) as u32;
            (0..sides).map(|side| direction(360.0 * f64::from(side) / f64::from(sides)) * radius).collect()
        }
    };
    Ok(edge.iter().map(|corner| standing.place([corner.x, corner.y, 0.0])).collect())
}
