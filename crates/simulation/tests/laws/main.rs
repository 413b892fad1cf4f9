//! Laws of the simulator, checked on seeded random cases against plain double-precision references.

mod contact;
mod formulas;
mod lanes;
mod noise;
mod reference;
mod sensors;
mod support;
mod trials;
