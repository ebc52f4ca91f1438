//! The text at the top of a PLY file. It lists the elements that follow and the properties of each;
//! here each property is also given its meaning, by name.

use super::Fault;
use crate::file::without_quotes;
use crate::load::text::{self, Cursor};

pub(super) struct Header<'a> {
    pub encoding: Encoding,
    pub elements: Vec<Element<'a>>,
    /// The names in `comment TextureFile` lines.
    pub textures: Vec<&'a [u8]>,
    /// The offset of the first record.
    pub length: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Ascii,
    Binary { big_endian: bool },
}

/// A table of the file: `count` records with the same properties.
pub(super) struct Element<'a> {
    pub name: &'a [u8],
    pub kind: Kind,
    pub count: usize,
    pub properties: Vec<Property>,
    /// Whether its colours are a Gaussian splat's: the constant terms of spherical harmonics.
    pub has_splats: bool,
    /// Whether it has a colour packed in one number, which is not read.
    pub has_packed_color: bool,
    /// One bit for each [`Role`] that a property has.
    roles: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Vertex,
    Face,
    Strips,
    Edge,
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Property {
    pub scalar: Scalar,
    /// For a list, the type of the length that comes before its values.
    pub length: Option<Scalar>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

/// What a property means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    X,
    Y,
    Z,
    NormalX,
    NormalY,
    NormalZ,
    Red,
    Green,
    Blue,
    Alpha,
    U,
    V,
    /// Which `TextureFile` a face uses.
    Texture,
    /// An index into the element `material`.
    Material,
    /// The ends of an edge.
    From,
    To,
    /// A list of vertex indices.
    Corners,
    /// A list with u and v for each corner.
    CornerUvs,
    Unused,
}

pub(super) const POSITION: [Role; 3] = [Role::X, Role::Y, Role::Z];
pub(super) const NORMAL: [Role; 3] = [Role::NormalX, Role::NormalY, Role::NormalZ];
pub(super) const COLOR: [Role; 3] = [Role::Red, Role::Green, Role::Blue];
pub(super) const COLOR_AND_ALPHA: [Role; 4] = [Role::Red, Role::Green, Role::Blue, Role::Alpha];
pub(super) const UV: [Role; 2] = [Role::U, Role::V];

impl Scalar {
    fn named(name: &[u8]) -> Result<Self, String> {
        Ok(match &name.to_ascii_lowercase()[..] {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"int64" => Self::I64,
            b"uint64" => Self::U64,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return Err(format!("unknown property type {}", text::quoted(name))),
        })
    }

    /// Its bytes in a binary file.
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

impl Role {
    fn of(kind: Kind, name: &[u8], is_list: bool) -> Self {
        match (kind, is_list, &name.to_ascii_lowercase()[..]) {
            (Kind::Face | Kind::Strips, true, b"vertex_indices" | b"vertex_index") => Self::Corners,
            (Kind::Edge, true, b"vertex_indices" | b"vertex_index") => Self::Corners,
            (Kind::Face, true, b"texcoord") => Self::CornerUvs,
            (Kind::Unknown, ..) | (_, true, _) => Self::Unused,
            (_, _, b"red" | b"r" | b"diffuse_red" | b"f_dc_0") => Self::Red,
            (_, _, b"green" | b"g" | b"diffuse_green" | b"f_dc_1") => Self::Green,
            (_, _, b"blue" | b"b" | b"diffuse_blue" | b"f_dc_2") => Self::Blue,
            (_, _, b"alpha" | b"diffuse_alpha") => Self::Alpha,
            (_, _, b"material_index") => Self::Material,
            (Kind::Vertex, _, b"x") => Self::X,
            (Kind::Vertex, _, b"y") => Self::Y,
            (Kind::Vertex, _, b"z") => Self::Z,
            (Kind::Vertex, _, b"nx" | b"normal_x") => Self::NormalX,
            (Kind::Vertex, _, b"ny" | b"normal_y") => Self::NormalY,
            (Kind::Vertex, _, b"nz" | b"normal_z") => Self::NormalZ,
            (Kind::Vertex, _, b"s" | b"u" | b"texture_s" | b"texture_u") => Self::U,
            (Kind::Vertex, _, b"t" | b"v" | b"texture_t" | b"texture_v") => Self::V,
            (Kind::Face, _, b"texnumber") => Self::Texture,
            (Kind::Edge, _, b"vertex1") => Self::From,
            (Kind::Edge, _, b"vertex2") => Self::To,
            _ => Self::Unused,
        }
    }
}

impl<'a> Element<'a> {
    /// Whether it has a property for each of these roles.
    #[inline(always)]
    pub fn has<const N: usize>(&self, roles: [Role; N]) -> bool {
        roles.iter().all(|&role| self.roles >> role as u32 & 1 == 1)
    }

    /// The type of the property with this role.
    pub fn scalar(&self, role: Role) -> Option<Scalar> {
        self.properties.iter().find(|property| property.role == role).map(|property| property.scalar)
    }

    fn read(cursor: &mut Cursor<'a>) -> Result<Self, String> {
        let name = cursor.word();
        let kind = match &name.to_ascii_lowercase()[..] {
            b"vertex" | b"vertices" => Kind::Vertex,
            b"face" | b"faces" => Kind::Face,
            b"tristrips" => Kind::Strips,
            b"edge" | b"edges" => Kind::Edge,
            _ => Kind::Unknown,
        };
        let count = cursor.integer().ok_or_else(|| cursor.not_a_number())?;
        let count = count.try_into().map_err(|_| format!("an element cannot have {count} records"))?;
        Ok(Self {
            name,
            kind,
            count,
            properties: Vec::new(),
            has_splats: false,
            has_packed_color: false,
            roles: 0,
        })
    }

    fn read_property(&mut self, cursor: &mut Cursor) -> Result<(), String> {
        let first = cursor.word();
        let is_list = first.eq_ignore_ascii_case(b"list");
        let length = is_list.then(|| Scalar::named(cursor.word())).transpose()?;
        let scalar = Scalar::named(if is_list { cursor.word() } else { first })?;
        let name = cursor.word();
        let role = Some(Role::of(self.kind, name, is_list))
            .filter(|&role| !self.has([role]))
            .unwrap_or(Role::Unused);
        self.has_splats |= role == Role::Red && name == b"f_dc_0";
        self.has_packed_color |= matches!(name, b"rgb" | b"rgba");
        // No colour is negative, whatever its type is called.
        let scalar =
            if scalar == Scalar::I8 && COLOR_AND_ALPHA.contains(&role) { Scalar::U8 } else { scalar };
        self.roles |= 1 << role as u32;
        self.properties.push(Property { scalar, length, role });
        Ok(())
    }

    /// Names a property without which its records mean nothing.
    fn lacks(&self) -> Option<&'static str> {
        let corners = self.has([Role::Corners]);
        match self.kind {
            Kind::Vertex if !self.has([Role::X, Role::Y]) => Some("`x` and `y`"),
            Kind::Face | Kind::Strips if !corners => Some("list `vertex_indices`"),
            Kind::Edge if !corners && !self.has([Role::From, Role::To]) => Some("`vertex1` and `vertex2`"),
            _ => None,
        }
    }
}

impl<'a> Header<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Fault> {
        let mut cursor = Cursor::over(bytes);
        Self::read_lines(bytes, &mut cursor).map_err(|cause| Fault::new(cursor.at, cause))
    }

    fn read_lines(bytes: &'a [u8], cursor: &mut Cursor<'a>) -> Result<Self, String> {
        cursor.skip_empty_lines();
        if !cursor.word().eq_ignore_ascii_case(b"ply") {
            return Err("this is not a PLY file: it does not start with `ply`".into());
        }
        let lone_returns = cursor.skip_blanks() == b'\r' && bytes.get(cursor.at + 1) != Some(&b'\n');
        let (mut encoding, mut elements, mut textures) = (None, Vec::<Element>::new(), Vec::new());
        loop {
            cursor.next_line();
            if !cursor.skip_empty_lines() {
                return Err("the file is truncated: its header has no `end_header`".into());
            }
            match &cursor.word().to_ascii_lowercase()[..] {
                b"end_header" => break,
                b"format" => encoding = Some(Encoding::named(cursor.word())?),
                b"element" => elements.push(Element::read(cursor)?),
                b"property" => {
                    elements.last_mut().ok_or("a property comes before any element")?.read_property(cursor)?
                }
                b"comment" if cursor.word().eq_ignore_ascii_case(b"TextureFile") => {
                    textures.push(without_quotes(cursor.rest_of_line()))
                }
                // Comments, `obj_info`, and the notes that some programs write with no keyword.
                _ => {}
            }
        }
        let encoding = encoding.ok_or("the header has no `format` line")?;
        elements.retain(|element| element.count > 0 && !element.properties.is_empty());
        if let Some((name, lack)) = elements.iter().find_map(|e| Some((e.name, e.lacks()?))) {
            return Err(format!("the element {} has no property {lack}", text::quoted(name)));
        }
        // Binary data may start with a line feed, which is then no part of the header's last line end.
        let mut body = *cursor;
        body.rest_of_line();
        if !(lone_returns && body.eat(b'\r')) {
            body.next_line();
        }
        Ok(Self { encoding, elements, textures, length: body.at })
    }
}

impl Encoding {
    fn named(name: &[u8]) -> Result<Self, String> {
        match &name.to_ascii_lowercase()[..] {
            b"ascii" => Ok(Self::Ascii),
            b"binary_little_endian" => Ok(Self::Binary { big_endian: false }),
            b"binary_big_endian" => Ok(Self::Binary { big_endian: true }),
            _ => Err(format!("unknown PLY format {}", text::quoted(name))),
        }
    }
}
