//! The records of a PLY file, whatever their encoding: how to find them, and how to read them in parallel.
//! An encoding is a source of [`Values`]; each element comes out as a [`Table`].

use glam::DVec3;
use rayon::prelude::*;

use super::Fault;
use super::header::{Element, Header, Kind, POSITION, Role, Scalar};
use super::table::{Table, Vertices};
use crate::load::convert::whole_u32;
use crate::load::origin::Origin;

/// A position among the numbers of a file.
pub(super) trait Values: Copy + Sync {
    /// The offset of the next byte.
    fn offset(&self) -> usize;
    /// The same values, from another offset on.
    fn at(self, offset: usize) -> Self;
    /// Reads one number.
    fn next(&mut self, scalar: Scalar) -> Option<f64>;
    /// Steps over numbers that mean nothing to us.
    fn skip(&mut self, scalar: Scalar, count: usize) -> Option<()>;
    /// Says why there was no number.
    fn complaint(&self) -> String;

    /// Whether the record has visibly ended.
    fn at_record_end(&mut self) -> bool {
        false
    }

    /// Moves to the next record, and returns whether this one had values to spare.
    fn end_record(&mut self) -> bool {
        false
    }

    /// Reads all of an element in some faster way, if there is one.
    fn read_quickly(self, _: &Element, _: Vertices) -> Option<Table> {
        None
    }
}

/// Records of one element that follow one another.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    pub offset: usize,
    pub count: usize,
}

/// How many records one task reads.
pub(super) const BATCH: usize = 1 << 13;

/// The values of one record.
#[derive(Default)]
pub(super) struct Record {
    scalars: [f64; Role::Unused as usize],
    pub corners: Vec<f64>,
    pub corner_uvs: Vec<f64>,
}

impl Record {
    #[inline(always)]
    pub fn get<const N: usize>(&self, roles: [Role; N]) -> [f64; N] {
        roles.map(|role| self.scalars[role as usize])
    }

    /// Reads the next record over this one. On failure, `values` stops at the fault.
    #[inline(always)]
    fn read(&mut self, element: &Element, values: &mut impl Values) -> Option<()> {
        for (k, property) in element.properties.iter().enumerate() {
            let Some(length) = property.length else {
                match self.scalars.get_mut(property.role as usize) {
                    Some(scalar) => *scalar = values.next(property.scalar)?,
                    None => values.skip(property.scalar, 1)?,
                }
                continue;
            };
            let list = match property.role {
                Role::Corners => &mut self.corners,
                Role::CornerUvs => &mut self.corner_uvs,
                // A header may end in a list that the records lack.
                _ if k + 1 == element.properties.len() && values.at_record_end() => break,
                _ => {
                    let length = list_length(values, length)?;
                    values.skip(property.scalar, length)?;
                    continue;
                }
            };
            list.clear();
            for _ in 0..list_length(values, length)? {
                list.push(values.next(property.scalar)?);
            }
        }
        Some(())
    }
}

/// A length that is no whole number reads as one that no file can satisfy.
#[inline(always)]
pub(super) fn list_length(values: &mut impl Values, scalar: Scalar) -> Option<usize> {
    Some(whole_u32(values.next(scalar)?).map_or(usize::MAX, |length| length as usize))
}

/// Finds an element's records by stepping over each of them.
pub(super) fn walk(element: &Element, values: &mut impl Values) -> Result<Vec<Batch>, Fault> {
    let mut batches = Vec::new();
    for record in 0..element.count {
        if record % BATCH == 0 {
            batches.push(Batch { offset: values.offset(), count: BATCH.min(element.count - record) });
        }
        for property in &element.properties {
            let count = property.length.map_or(Some(1), |scalar| list_length(values, scalar));
            count.and_then(|count| values.skip(property.scalar, count)).ok_or_else(|| unreadable(values))?;
        }
    }
    Ok(batches)
}

fn unreadable(values: &impl Values) -> Fault {
    Fault { unreadable: true, ..Fault::new(values.offset(), values.complaint()) }
}

/// The elements that there is something to draw from.
#[derive(Default)]
pub(super) struct Body {
    pub origin: Origin,
    pub vertices: Table,
    pub faces: Table,
    pub edges: Table,
}

impl Body {
    /// Reads the file, given the batches of each of its elements.
    pub fn read(header: &Header, values: impl Values, batches: &[Vec<Batch>]) -> Result<Self, Fault> {
        let elements = || header.elements.iter().zip(batches);
        let mut body = Self::default();
        // Vertices come first, wherever they are in the file, since polygons are cut by their shape.
        if let Some((element, batches)) = elements().find(|(element, _)| element.kind == Kind::Vertex) {
            body.origin = Origin::near(positions(element, values, batches));
            body.vertices = read(element, values, batches, Vertices { origin: body.origin, positions: &[] })?;
        }
        let vertices = Vertices { origin: body.origin, positions: &body.vertices.positions };
        for (element, batches) in elements() {
            match element.kind {
                Kind::Face | Kind::Strips => body.faces.append(read(element, values, batches, vertices)?),
                Kind::Edge => body.edges.append(read(element, values, batches, vertices)?),
                Kind::Vertex | Kind::Unknown => {}
            }
        }
        Ok(body)
    }

    /// The offset of a record with more values than its element has properties.
    pub fn surplus(&self) -> Option<usize> {
        self.vertices.surplus.or(self.faces.surplus).or(self.edges.surplus)
    }
}

/// The vertices one by one, in full precision.
fn positions(element: &Element, values: impl Values, batches: &[Batch]) -> impl Iterator<Item = DVec3> {
    batches.iter().flat_map(move |batch| {
        let (mut values, mut record) = (values.at(batch.offset), Record::default());
        (0..batch.count).map_while(move |_| {
            record.read(element, &mut values)?;
            values.end_record();
            Some(record.get(POSITION).into())
        })
    })
}

fn read(
    element: &Element,
    values: impl Values,
    batches: &[Batch],
    vertices: Vertices,
) -> Result<Table, Fault> {
    if let Some(table) = batches.first().and_then(|b| values.at(b.offset).read_quickly(element, vertices)) {
        return Ok(table);
    }
    let read_batch = |batch: &Batch| {
        let (mut values, mut record, mut table) =
            (values.at(batch.offset), Record::default(), Table::default());
        for _ in 0..batch.count {
            let offset = values.offset();
            record.read(element, &mut values).ok_or_else(|| unreadable(&values))?;
            table.push(element, &record, vertices).map_err(|cause| Fault::new(offset, cause))?;
            if values.end_record() {
                table.surplus.get_or_insert(offset);
            }
        }
        Ok(table)
    };
    // A few batches at a time, so that a large mesh is never held twice.
    let mut whole = Table::default();
    for some in batches.chunks(16 * rayon::current_num_threads()) {
        for table in some.par_iter().map(read_batch).collect::<Vec<Result<Table, Fault>>>() {
            whole.append(table?);
        }
    }
    Ok(whole)
}
