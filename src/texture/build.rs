//! Makes textures: from an image's pixels, or by asking a [`Painter`] for each texel.

use image::DynamicImage;

use super::{Content, Encoding, Layout, Texture};
use crate::math::V3;
use crate::scene::Wrap;
use crate::simd::{Int, LANES, Real, Simd, Vectors, Wide, Widest, vectorized};

/// Gives the value of each texel of a new level.
pub trait Painter: Sync {
    /// The value at a point of a face. At the border, the point lies just outside the range 0 to 1.
    fn paint<R: Real>(&self, level: usize, face: usize, at: [R; 2]) -> V3<R>;
}

impl Texture {
    /// A black texture with levels of these sizes.
    pub(super) fn blank(sizes: &[[usize; 2]], faces: usize, encoding: Encoding, wrap: [Wrap; 2]) -> Self {
        let (layout, texels) = Layout::new(sizes, faces, encoding, wrap);
        Self { texels, layout }
    }

    /// A texture of an image, with all its mip levels if `mipmapped`.
    pub fn from_image(image: &DynamicImage, content: Content, wrap: [Wrap; 2], mipmapped: bool) -> Self {
        let mut sizes = vec![[image.width() as usize, image.height() as usize]];
        while let Some(&[width, height]) = sizes.last().filter(|&&size| mipmapped && size != [1, 1]) {
            sizes.push([(width / 2).max(1), (height / 2).max(1)]);
        }
        let mut texture = Self::blank(&sizes, 1, content.encoding(std::slice::from_ref(image)), wrap);
        texture.copy_faces(std::slice::from_ref(image), content);
        texture.wrap_border(0);
        for level in 1..sizes.len() {
            texture.halve_into(level);
            texture.wrap_border(level);
        }
        texture
    }

    pub(super) fn paint(&mut self, level: usize, painter: &impl Painter) {
        paint_level(&self.layout, level, &mut self.texels[self.layout.range(level)], painter);
    }

    /// A texture of one or six faces whose every texel comes from `painter`.
    pub fn painted(sizes: &[[usize; 2]], faces: usize, encoding: Encoding, painter: &impl Painter) -> Self {
        let mut texture = Self::blank(sizes, faces, encoding, [Wrap::Clamp; 2]);
        (0..sizes.len()).for_each(|level| texture.paint(level, painter));
        texture
    }

    /// Fills the largest level with an image for each face, all but their borders.
    pub(super) fn copy_faces(&mut self, images: &[DynamicImage], content: Content) {
        let Self { layout, texels } = self;
        let ([width, height], rows) =
            (layout.size(0), Vec::from_iter(images.iter().map(|image| content.rows(image, layout.encoding))));
        layout.store_rows(0, &mut texels[layout.range(0)], &|row, line| {
            rows[row / (height + 2)]((row % (height + 2)).clamp(1, height) - 1, &mut line[1..=width]);
        });
    }

    /// Fills the border of a level with the texel that `source` names for each of its own.
    pub(super) fn fill_border(&mut self, level: usize, source: impl Fn([usize; 2]) -> [usize; 2]) {
        let Self { layout, texels } = self;
        let [columns, rows] = layout.bordered(level);
        let (side, places) = (rows / layout.faces, layout.level(0.0, level));
        for row in 0..rows {
            let step = if (row + 1) % side < 2 { 1 } else { columns - 1 };
            for place in (0..columns).step_by(step).map(|column| [column, row]) {
                let texel = texels[places.index(source(place).map(|k| k as f32)) as usize];
                layout.copies(level, place).for_each(|index| texels[index] = texel);
            }
        }
    }

    /// Gives the border the texels from the far side where the image repeats, and from the near side elsewhere.
    fn wrap_border(&mut self, level: usize) {
        let (size, wrap) = (self.layout.size(level), self.layout.wrap);
        let within = |axis: usize, place: usize| match wrap[axis] {
            Wrap::Repeat => (place + size[axis] - 1) % size[axis] + 1,
            _ => place.clamp(1, size[axis]),
        };
        self.fill_border(level, |[column, row]| [within(0, column), within(1, row)]);
    }
}

/// Paints a level, with which `texels` start.
pub(super) fn paint_level(layout: &Layout, level: usize, texels: &mut [u32], painter: &impl Painter) {
    let height = layout.size(level)[1];
    layout.store_rows(level, texels, &|row, line| {
        let (face, v) = (row / (height + 2), ((row % (height + 2)) as f32 - 0.5) / height as f32);
        vectorized!(simd => paint_row(simd, (level, face, v), layout.encoding, line, painter));
    });
}

#[inline(always)]
fn paint_row<S: Widest<Real = R>, R: Vectors<S>>(
    simd: S,
    row: (usize, usize, f32),
    encoding: Encoding,
    texels: &mut [u32],
    painter: &impl Painter,
) {
    let ((level, face, v), step) = (row, 1.0 / (texels.len() - 2) as f32);
    for (group, texels) in texels.chunks_mut(R::LANES).enumerate() {
        let u = (simd.count_up() + ((group * R::LANES) as f32 - 0.5)) * step;
        let painted = encoding.encode(painter.paint(level, face, [u, u.splat(v)])).bits_to_real();
        for (part, texels) in texels.chunks_mut(LANES).enumerate() {
            store(painted.part(part), texels);
        }
    }
}

/// Stores the bits of as many lanes as there is room for.
#[inline(always)]
pub(super) fn store<S: Simd>(lanes: Wide<S>, texels: &mut [u32]) {
    let lanes: [u32; LANES] = bytemuck::cast(*lanes);
    match <&mut [u32; LANES]>::try_from(&mut *texels) {
        Ok(texels) => *texels = lanes,
        Err(_) => texels.copy_from_slice(&lanes[..texels.len()]),
    }
}
