//! Attributes: compile-time data on ops and types. They are counted, not interned, so a constant
//! is freed with its last use.

mod elements;
mod resource;

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use foldir_numeric::{Int, Tensor};

pub use self::elements::{Elements, ElementsData, stored_bytes};
pub use self::resource::{Resource, ResourceData, ResourceNames};
use crate::{AffineMap, EnumDef, IntegerSet, Location, Parametric, StridedLayout, Type, TypeKind};

/// A string of bytes, which need not be UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(Arc<[u8]>);

impl Text {
    /// The text, with any invalid UTF-8 replaced.
    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self)
    }
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl From<&[u8]> for Text {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

/// Attributes by name, in the order of their names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dictionary(Arc<[(Text, Attribute)]>);

impl Dictionary {
    /// The attribute called `name`.
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        let found = self.binary_search_by(|(key, _)| (**key).cmp(name.as_bytes()));
        found.ok().map(|index| &self[index].1)
    }
}

impl Deref for Dictionary {
    type Target = [(Text, Attribute)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Of two entries with one name, the first is kept.
impl FromIterator<(Text, Attribute)> for Dictionary {
    fn from_iter<I: IntoIterator<Item = (Text, Attribute)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        Self(entries.into())
    }
}

/// A short list of integers or floats: `array<i64: 1, 2>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DenseArray {
    /// The type of each element.
    pub element: Type,
    /// The elements' bits, sign-extended. One wider than 64 bits takes several words, low first.
    pub words: Arc<[i64]>,
}

impl DenseArray {
    /// Appends the words of one element.
    #[inline]
    pub fn append(words: &mut impl Extend<i64>, bits: &Int) {
        if bits.width() <= 64 {
            return words.extend(bits.to_i64());
        }
        let mut bytes = Vec::new();
        bits.sign_extend(bits.width().next_multiple_of(64)).write_le_bytes(&mut bytes);
        words.extend(bytes.as_chunks().0.iter().copied().map(i64::from_le_bytes));
    }

    /// The bits of each element.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Int> {
        let width = self.element.width().unwrap_or(64);
        self.words.chunks(width.div_ceil(64).max(1) as usize).map(move |words| match words {
            [word] => Int::from_i64(width, *word),
            _ => Int::from_le_bytes(
                width,
                &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
            ),
        })
    }
}

/// An attribute with an identity: `distinct[0]<42>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Distinct {
    /// What tells it from the others in its module. The text of an [unknown](Attribute::Opaque)
    /// dialect's attribute or type refers to it by this number. Output numbers them afresh.
    pub id: u64,
    /// What it holds.
    pub contents: Arc<Attribute>,
}

impl Hash for Distinct {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// Compile-time data. Cloning is cheap, and equality is by content.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// `unit`
    Unit,
    /// `42 : i32` or `true`. An `index` has 64 bits.
    Int(Type, Int),
    /// `1.5 : f32`, as its bits.
    Float(Type, Int),
    /// `"text"`, or with a type, `"text" : i32`.
    String(Text, Option<Type>),
    /// A type.
    Type(Type),
    /// `[1, "two"]`
    Array(Arc<[Attribute]>),
    /// `{name = 1}`
    Dictionary(Dictionary),
    /// `@name`
    Symbol(Text),
    /// `@outer::@inner`
    NestedSymbol(Arc<[Text]>),
    /// `array<i64: 1, 2>`
    DenseArray(DenseArray),
    /// `dense<…>`, `sparse<…>` or `dense_resource<…>`.
    Elements(Arc<Elements>),
    /// `affine_map<…>`
    AffineMap(Arc<AffineMap>),
    /// `affine_set<…>`
    IntegerSet(Arc<IntegerSet>),
    /// `strided<[4, 1], offset: 2>`
    Strided(Arc<StridedLayout>),
    /// `loc(…)`
    Location(Location),
    /// `distinct[0]<…>`
    Distinct(Distinct),
    /// A case or a set of flags that a dialect defines: `#arith.overflow<nsw>`.
    Enum(&'static EnumDef, u32),
    /// Any other attribute that a registered dialect defines.
    Dialect(Parametric),
    /// An attribute of an unknown dialect, as the text that follows its `#`.
    Opaque(Text, Option<Type>),
}

impl Attribute {
    /// An integer of an integer type or `index`, wrapped to fit. For a tensor, see
    /// [`Attribute::from_tensor`].
    pub fn int(ty: Type, value: i64) -> Self {
        Self::Int(ty, Int::from_i64(ty.width().unwrap_or(64), value))
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Self {
        Self::Int(Type::BOOL, Int::from_bool(value))
    }

    /// A string.
    pub fn string(text: impl Into<Text>) -> Self {
        Self::String(text.into(), None)
    }

    /// A dense array of integers that are at most 64 bits wide.
    pub fn dense_array(element: Type, values: &[i64]) -> Self {
        Self::DenseArray(DenseArray { element, words: values.into() })
    }

    /// The integer, float or dense attribute of type `ty` that holds `value`. There is none if
    /// the type is not static, does not describe the value, or the value holds poison.
    pub fn from_tensor(ty: Type, value: Tensor) -> Option<Self> {
        if value.has_poison() || ty.storage()? != value.element() {
            return None;
        }
        match ty.kind() {
            TypeKind::Int { .. } | TypeKind::Index if value.rank() == 0 => {
                Some(Self::Int(ty, value.get(0)))
            }
            TypeKind::Float(_) if value.rank() == 0 => Some(Self::Float(ty, value.get(0))),
            &TypeKind::Complex(part) if value.rank() == 0 => {
                let number = if part.is_float() { Self::Float } else { Self::Int };
                let (bits, width) = (value.get(0), part.width()?);
                let starts = [0, bits.width() / 2];
                Some(Self::Array(
                    starts.map(|at| number(part, bits.lshr(at).zero_extend(width))).into(),
                ))
            }
            _ => Elements::dense(ty, value).map(Self::from),
        }
    }

    /// The numbers in an integer, float or elements attribute, unless they are elided.
    #[inline]
    pub fn to_tensor(&self) -> Option<Tensor> {
        match self {
            Self::Int(ty, bits) | Self::Float(ty, bits) => {
                Some(Tensor::scalar(ty.storage()?, bits.clone()))
            }
            Self::Elements(elements) => elements.to_tensor(),
            Self::Array(parts) => {
                let [real, imaginary] = &**parts else { return None };
                let part =
                    real.ty().filter(|&ty| ty.width().is_some() && imaginary.ty() == Some(ty))?;
                let element = Type::new(TypeKind::Complex(part)).storage()?;
                let widened = |own: &Self| Some(own.splat_bits()?.zero_extend(element.width()));
                Some(Tensor::scalar(
                    element,
                    widened(real)?.or(&widened(imaginary)?.shl(element.width() / 2)),
                ))
            }
            _ => None,
        }
    }

    /// The bits of a scalar, or those that all elements share.
    #[inline]
    pub fn splat_bits(&self) -> Option<Int> {
        match self {
            Self::Int(_, bits) | Self::Float(_, bits) => Some(bits.clone()),
            Self::Elements(elements) => elements.splat_bits(),
            _ => None,
        }
    }

    /// The type of an attribute that has one.
    #[inline]
    pub fn ty(&self) -> Option<Type> {
        match self {
            Self::Int(ty, _) | Self::Float(ty, _) => Some(*ty),
            Self::String(_, ty) | Self::Opaque(_, ty) => Some(ty.unwrap_or(Type::NONE)),
            Self::Elements(elements) => Some(elements.ty()),
            _ => None,
        }
    }

    /// The value of an integer, read as signed unless its type is unsigned.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Int(ty, bits) if ty.is_unsigned() => bits.to_u64()?.try_into().ok(),
            Self::Int(_, bits) => bits.to_i64(),
            _ => None,
        }
    }

    /// The text of a string.
    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::String(text, _) => Some(text),
            _ => None,
        }
    }

    /// The items of an array.
    pub fn as_array(&self) -> Option<&[Self]> {
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    /// The entries of a dictionary.
    pub fn as_dictionary(&self) -> Option<&Dictionary> {
        match self {
            Self::Dictionary(entries) => Some(entries),
            _ => None,
        }
    }

    /// The values of a dense array whose elements have type `element`.
    #[inline]
    pub fn as_dense_array(&self, element: Type) -> Option<&[i64]> {
        match self {
            Self::DenseArray(array) if array.element == element => Some(&array.words),
            _ => None,
        }
    }

    /// The contents of a dense, sparse or resource attribute.
    #[inline]
    pub fn as_elements(&self) -> Option<&Elements> {
        match self {
            Self::Elements(elements) => Some(elements),
            _ => None,
        }
    }

    /// A hash of all dense elements, where [`Hash`] takes only a sample. It tells apart constants
    /// that differ in few places, so that each need not be compared with all the others.
    pub fn digest(&self) -> u64 {
        match self.as_elements().map(Elements::data) {
            Some(ElementsData::Dense(value)) => value.digest(),
            _ => 0,
        }
    }

    /// The bytes of tensor data that this attribute adds to a module.
    pub fn stored_bytes(&self) -> u64 {
        self.as_elements().map_or(0, Elements::stored_bytes)
    }

    /// Calls `visit` on each tensor constant that this attribute is or holds.
    #[inline]
    pub fn for_each_elements(&self, visit: &mut dyn FnMut(&Elements)) {
        let mut inner = |attribute: &Self| attribute.for_each_elements(visit);
        match self {
            Self::Elements(elements) => visit(elements),
            Self::Array(items) => items.iter().for_each(inner),
            Self::Dictionary(entries) => entries.iter().for_each(|entry| inner(&entry.1)),
            Self::Distinct(distinct) => inner(&distinct.contents),
            Self::Dialect(own) => own.parameters.iter().for_each(inner),
            Self::Type(ty) => {
                let (inputs, results) = ty.signature().unwrap_or_default();
                inputs
                    .iter()
                    .chain(results)
                    .chain([ty])
                    .filter_map(|ty| ty.encoding())
                    .for_each(inner);
            }
            _ => {}
        }
    }

    /// The bytes that another copy of this attribute would add. A resource is stored once.
    pub fn inline_bytes(&self) -> u64 {
        let inline = self.as_elements().filter(|elements| elements.resource().is_none());
        inline.map_or(0, Elements::stored_bytes)
    }
}

impl From<Elements> for Attribute {
    fn from(elements: Elements) -> Self {
        Self::Elements(Arc::new(elements))
    }
}
