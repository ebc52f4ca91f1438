//! From a draw's vertices to shapes on the screen: transform, clip, project, cull, and sort into tiles.
//!
//! Nothing transformed is stored. A tile transforms its own triangles again, sixteen at a time, which costs
//! less than writing them to memory and reading them back.

mod bins;
mod clip;
mod entry;
mod pass;
mod placed;
mod projected;
mod sampling;
mod sort;
mod stroke;
mod triangle;

pub use bins::{Bins, List};
pub use clip::{clip_line, clip_triangle};
pub use entry::{Entry, Key};
pub use pass::{Pass, Purpose};
pub use placed::Placed;
pub use projected::{Projected, STRETCH};
pub use stroke::{PixelLine, Stroke, lifted};
pub use triangle::{DepthPlane, ScreenTriangle, edge_function};

/// The side of a tile in pixels. With four samples, its depths and owners take 128 KiB and stay in cache.
pub const TILE: u32 = 64;
