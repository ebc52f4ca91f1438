//! Images as the shader reads them: packed texels in a chain of ever smaller mip levels.

mod build;
mod close_up;
mod encoding;
mod layout;
mod lobe;
mod lookup;
mod mips;
mod pixels;
mod prefilter;
mod reader;
mod reflectance;
mod sample;
mod sky;
mod suns;

pub use build::Painter;
pub use close_up::CloseUp;
pub use encoding::Encoding;
pub use pixels::Content;
pub use prefilter::BlurredSky;
pub use reflectance::Reflectance;
pub(crate) use sample::wrap;
pub use sample::{Detail, Filtering, Footprint};
pub use sky::Sky;

use layout::Layout;

/// An image, or the six faces of a cube, with its mip levels.
#[derive(Debug)]
pub struct Texture {
    texels: Vec<u32>,
    pub(crate) layout: Layout,
}

impl Texture {
    /// The width and height of the largest level.
    pub fn size(&self) -> [f32; 2] {
        [self.layout.widths[0], self.layout.heights[0]]
    }

    /// Whether it is known to have no hue.
    pub fn is_grey(&self) -> bool {
        self.layout.encoding == Encoding::Grey
    }

    /// How many mip levels it has.
    pub fn levels(&self) -> usize {
        self.layout.levels
    }
}
