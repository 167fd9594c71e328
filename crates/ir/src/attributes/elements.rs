//! Tensor constants. Inline, sparse and resource data all read as one [`Tensor`].

use std::sync::Arc;

use foldir_numeric::{Blob, Cast, Context, Element, Int, Tensor};

use crate::{Resource, ResourceData, Text, Type, Version, ensure};

/// The most elements that a sparse constant is expanded to.
const MAX_EXPANDED_SPARSE: u64 = 1 << 24;

/// The most values of a sparse constant whose indices are all alike.
const MAX_REPEATED_INDEX: i64 = 256;

/// How an [`Elements`] is stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ElementsData {
    /// `dense<[1, 2]>`
    Dense(Tensor),
    /// `dense<["a", "b"]>`: a string for each element, or one for all of them.
    Strings(Box<[Text]>),
    /// `sparse<[[0, 1]], [5]>`
    Sparse {
        /// One row of `i64` coordinates for each value.
        indices: Arc<Elements>,
        /// The elements that are not zero.
        values: Arc<Elements>,
    },
    /// `dense<tensor<2x!tosa.mxint8> : [1 : i8, 2 : i8]>`: numbers of a builtin type, whose meaning
    /// only the dialect of the element type knows.
    Encoded(Arc<Elements>),
    /// `dense_resource<name>`
    Resource(Arc<Resource>),
}

/// A constant of a shaped type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Elements {
    ty: Type,
    data: ElementsData,
    /// The value of a splat of no elements, which MLIR keeps.
    unused_splat: Option<Int>,
}

impl Elements {
    /// Elements as a reader found them; `data` must have the shape and storage of `ty`.
    pub fn new(ty: Type, data: ElementsData) -> Self {
        Self { ty, data, unused_splat: None }
    }

    /// Elements that are all `bits`, if `ty` is static and numeric.
    pub fn splat(ty: Type, bits: Int) -> Option<Self> {
        let (element, extents) = ty.storage().zip(ty.extents())?;
        // In raw data, one `i0` looks like none.
        let unused_splat = (extents.contains(&0) && bits.width() > 0).then(|| bits.clone());
        let data = ElementsData::Dense(Tensor::splat(element, &extents, bits));
        Some(Self { ty, data, unused_splat })
    }

    /// The one value that dense elements are written as. Unlike [`Self::splat_bits`], there can be
    /// one where there are no elements.
    pub fn written_splat(&self) -> Option<Int> {
        self.unused_splat.clone().or_else(|| self.splat_bits())
    }

    /// Inline elements, if `ty` is static and describes `value`.
    pub fn dense(ty: Type, value: Tensor) -> Option<Self> {
        let fits = ty.element_count().is_some_and(|count| i64::try_from(count).is_ok())
            && ty.has_builtin_numbers()
            && ty.admits(value.shape())
            && ty.storage() == Some(value.element())
            && (!ty.is_scalable() || value.splat_value().is_some());
        fits.then(|| Self::new(ty, ElementsData::Dense(value.compact())))
    }

    /// Inline elements from MLIR's raw data: one element for all, or each in turn. LLVM 22 packs
    /// `i1` data eight to a byte, and LLVM 24 gives each element a byte.
    pub fn from_raw(ty: Type, data: Blob, version: Version) -> Result<Self, String> {
        let (element, extents) = ty
            .storage()
            .filter(|_| ty.has_builtin_numbers())
            .zip(ty.extents())
            .ok_or_else(|| format!("{ty} cannot hold dense data"))?;
        let (len, is_bool) = (data.len(), element == Element::BOOL);
        let only = (len == element.stored_bytes()).then(|| data.to_vec());
        let dense = |value| Self::new(ty, ElementsData::Dense(value));
        let elements = match (only.as_deref(), version) {
            (Some(bytes), _) if !is_bool => {
                Self::splat(ty, Int::from_le_bytes(element.width(), bytes))
            }
            (None, _) if !is_bool => {
                Tensor::from_blob(element, &extents, data).map(Tensor::compact).map(dense)
            }
            (Some(&[byte @ (0 | 0xFF)]), _) | (Some(&[byte]), Version::Llvm24) => {
                Self::splat(ty, Int::from_bool(byte != 0))
            }
            (_, Version::Llvm22) => Tensor::from_packed_bits(&extents, &data.to_vec()).map(dense),
            (_, Version::Llvm24) => Tensor::from_blob(Element::Int(8), &extents, data)
                .and_then(|bytes| Cast::NonZero.apply(&bytes, element, &Context::default()).ok())
                .map(dense),
        };
        elements.ok_or_else(|| format!("{len} bytes of data do not fill {ty}"))
    }

    /// String elements: one for all, or one for each.
    pub fn strings(ty: Type, mut strings: Vec<Text>) -> Self {
        if strings.windows(2).all(|pair| pair[0] == pair[1]) {
            strings.truncate(1);
        }
        Self::new(ty, ElementsData::Strings(strings.into()))
    }

    /// Elements that are zero but for `values`, each at the matching row of `indices`.
    pub fn sparse(ty: Type, indices: Self, values: Self) -> Result<Self, String> {
        let shape = ty.shape().unwrap_or_default();
        let Some(&[count]) = values.ty.shape().filter(|_| values.ty.element() == ty.element())
        else {
            return Err(format!("the sparse values of {ty} cannot be {}", values.ty));
        };
        let has_a_row_each = match *indices.ty.shape().unwrap_or_default() {
            [rows] => rows == count && shape.len() == 1,
            [rows, rank] => rows == count && rank == shape.len() as i64,
            _ => false,
        };
        ensure!(has_a_row_each, "each sparse value needs one index");
        let coordinates = indices.to_tensor().filter(|_| indices.ty.element() == Type::I64);
        let coordinates = coordinates.ok_or("sparse indices must be i64")?;
        // Splats can stand for billions of values, but all of those are for one place.
        let is_one_place = shape.is_empty() || coordinates.splat_value().is_some();
        ensure!(
            !is_one_place || count <= MAX_REPEATED_INDEX,
            "a sparse index is repeated {count} times"
        );
        for (coordinate, &extent) in coordinates.iter().zip(shape.iter().cycle()) {
            let is_inside = coordinate.to_i64().is_some_and(|at| (0..extent).contains(&at));
            ensure!(is_inside, "a sparse index lies outside {ty}");
        }
        Ok(Self::new(
            ty,
            ElementsData::Sparse { indices: Arc::new(indices), values: Arc::new(values) },
        ))
    }

    /// The same dense value as a new resource, named after the one that it was computed from, or as
    /// that one if an earlier fold has put this very value there.
    pub fn as_resource_like(&self, origin: &Arc<Resource>) -> Option<Self> {
        const SUFFIX: &[u8] = b"_folded";
        let ElementsData::Dense(value) = &self.data else { return None };
        if matches!(origin.data(), Some(ResourceData::Computed(held)) if held == value) {
            return Some(Self::new(self.ty, ElementsData::Resource(origin.clone())));
        }
        let stem = origin.name().strip_suffix(SUFFIX).unwrap_or(origin.name());
        let resource = Resource::declare([stem, SUFFIX].concat().as_slice().into());
        resource.define(ResourceData::Computed(value.clone()));
        Some(Self::new(self.ty, ElementsData::Resource(Arc::new(resource))))
    }

    /// The shaped type.
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// How the elements are stored.
    #[inline]
    pub fn data(&self) -> &ElementsData {
        &self.data
    }

    /// The resource that holds the elements, if one does.
    pub fn resource(&self) -> Option<&Arc<Resource>> {
        match &self.data {
            ElementsData::Resource(resource) => Some(resource),
            _ => None,
        }
    }

    /// The numbers. There are none for strings or encoded numbers, for a resource that is elided or
    /// does not match its type, and for a sparse constant too large to expand.
    pub fn to_tensor(&self) -> Option<Tensor> {
        match &self.data {
            ElementsData::Dense(value) => Some(value.clone()),
            ElementsData::Strings(_) | ElementsData::Encoded(_) => None,
            ElementsData::Sparse { indices, values } => {
                let (extents, values) = (self.ty.extents()?, values.to_tensor()?);
                if !values.is_empty() && self.ty.element_count()? > MAX_EXPANDED_SPARSE {
                    return None;
                }
                Tensor::from_sparse(&extents, &indices.to_tensor()?, &values).ok()
            }
            ElementsData::Resource(resource) => match resource.data()? {
                ResourceData::Computed(value) => Some(value.clone()),
                ResourceData::Blob { bytes, .. } => {
                    Tensor::from_blob(self.ty.storage()?, &self.ty.extents()?, bytes.clone())
                }
            },
        }
    }

    /// The bits that all elements share.
    pub fn splat_bits(&self) -> Option<Int> {
        match &self.data {
            ElementsData::Dense(value) => value.splat_value(),
            ElementsData::Resource(_) => self.to_tensor()?.splat_value(),
            ElementsData::Strings(_) | ElementsData::Encoded(_) | ElementsData::Sparse { .. } => {
                None
            }
        }
    }

    /// The bytes of data that this constant adds to a module. A splat stores one element.
    pub fn stored_bytes(&self) -> u64 {
        match &self.data {
            ElementsData::Dense(value) => stored_bytes(value),
            ElementsData::Encoded(numbers) => numbers.stored_bytes(),
            ElementsData::Strings(strings) => strings.iter().map(|text| text.len() as u64).sum(),
            ElementsData::Sparse { indices, values } => {
                indices.stored_bytes().saturating_add(values.stored_bytes())
            }
            ElementsData::Resource(resource) => resource.stored_bytes(),
        }
    }
}

/// The bytes that `value` would add to a module as a constant. A splat stores one element.
pub fn stored_bytes(value: &Tensor) -> u64 {
    let count = if value.splat_value().is_some() { 1 } else { value.len() as u64 };
    count.saturating_mul(value.element().stored_bytes() as u64)
}
