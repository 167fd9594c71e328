//! Reads and writes of a window, which may be permuted and may reach out of bounds.

use foldir_ir::AffineExpr::Constant;
use foldir_ir::{
    ANY, Access, AffineMap, AnyMap, ArrayOf, Attribute, AttributeSlot, Bool, DictionaryStyle,
    Effects, INDEX, NewOp, Op, Operands, Printer, RANKED_TENSOR, Type, Value, Verified, directive,
    element_of, ensure, op,
};

use super::memory::verify_indices;
use crate::VECTOR;
use crate::common::effects::{Maskable, touching, unless_masked};
use crate::common::shape::{Extent, extents, row_bits, sizes, vector_of};
use crate::constraints::{ANY_VECTOR, ARRAY, MASK};

/// The slots of both ops' attributes.
const MAP: usize = 0;
const IN_BOUNDS: usize = 1;

op! {
    /// Reads a window of a memref or tensor, with padding where that is out of bounds or masked.
    TransferRead = "vector.transfer_read" in VECTOR {
        operands: (base: ARRAY, indices: [INDEX], padding: ANY = element_of(base), mask: Optional<MASK>),
        attributes: (map as "permutation_map": AnyMap, in_bounds: ArrayOf<Bool>),
        results: (result: ANY_VECTOR),
        format: "$base `[` $indices `]` `,` $padding (`,` $mask^)?
                 `` custom<TransferTypes>(type($base), type($result), ref($mask), type($mask))",
        interfaces: [Maskable: masked_read, Effects: unless_masked],
        verify: |op: TransferRead| op.window().verify(*op, op.indices(), op.mask(), op.in_bounds().len()),
    }
}

op! {
    /// Writes a window where that is in bounds and not masked. On a tensor, it gives the new one.
    TransferWrite = "vector.transfer_write" in VECTOR {
        operands: (value: ANY_VECTOR, base: ARRAY, indices: [INDEX], mask: Optional<MASK>),
        attributes: (map as "permutation_map": AnyMap, in_bounds: ArrayOf<Bool>),
        results: (result: Optional<RANKED_TENSOR>),
        format: "$value `,` $base `[` $indices `]` (`,` $mask^)?
                 `` custom<TransferTypes>(type($value), type($base), ref($mask), type($mask))
                 custom<Updated>(ref(type($base)), type($result))",
        interfaces: [Maskable: masked_write, Effects: unless_masked],
        verify: verify_write,
    }
}

directive! {
    /// `attr-dict : A, B`, without the attributes that follow from those types, as does the mask's.
    pub(crate) TransferTypes(from: Types, to: Types, mask: Operands, mask_type: Types) {
        parse: |parser, op, from, to, mask, mask_type| {
            parser.attribute_dict(op)?;
            let start = parser.offset();
            from.push(parser.colon_type()?);
            parser.expect(",")?;
            to.push(parser.ty()?);
            let (base, vector) = if op.def == TransferRead::DEF { (from[0], to[0]) } else { (to[0], from[0]) };
            let map = complete(op, base, vector);
            let map = map.ok_or_else(|| parser.error_at(start, format!("cannot tell how {vector} lies in {base}")))?;
            if !mask.is_empty() {
                mask_type.push(vector_of(&mask_extents(&map, vector), Type::BOOL));
            }
            Ok(())
        },
        print: |op, printer, from, to, _, _| {
            let (map, in_bounds) = (AnyMap::read(op.slot(MAP)), ArrayOf::<Bool>::read(op.slot(IN_BOUNDS)));
            let is_plain = trailing(map.dims, map.results.len()).as_ref() == Some(map);
            let implied = [if is_plain { "permutation_map" } else { "" }, if in_bounds.contains(&true) { "" } else { "in_bounds" }];
            printer.attribute_dict(op, DictionaryStyle::Plain, &implied);
            printer.list(" : ", "", [from[0], to[0]], Printer::ty);
        },
    }

    /// Gives a write to a tensor its result.
    pub(crate) Updated(base: Types, result: Types) {
        parse: |_, _, base, result| {
            result.extend(base.iter().copied().filter(|ty| ty.is_tensor()));
            Ok(())
        },
    }
}

/// The map to the last `count` of `rank` dimensions.
fn trailing(rank: usize, count: usize) -> Option<AffineMap> {
    Some(AffineMap::projection(rank, rank.checked_sub(count)?..rank))
}

/// How many dimensions of `vector` are not those of the elements of `base`.
fn window_rank(base: Type, vector: Type) -> Option<usize> {
    sizes(vector).len().checked_sub(sizes(base.element()).len())
}

/// Sets the attributes that custom syntax left out, and gives the map.
fn complete(op: &mut NewOp, base: Type, vector: Type) -> Option<AffineMap> {
    let map = match (op.slot(MAP), base.rank()?) {
        (Some(Attribute::AffineMap(map)), _) => AffineMap::clone(map),
        (Some(_), _) => return None,
        (None, 0) if sizes(vector) == [1] => AffineMap::new(0, 0, [Constant(0)]),
        (None, rank) => trailing(rank, window_rank(base, vector)?)?,
    };
    op.set_slot(MAP, AnyMap::write(&map));
    if op.slot(IN_BOUNDS).is_none() {
        op.set_slot(IN_BOUNDS, ArrayOf::<Bool>::write(map.results.iter().map(|_| false).collect()));
    }
    Some(map)
}

/// A mask has the dimensions that are not broadcast, in the order of the base's.
fn mask_extents(map: &AffineMap, vector: Type) -> Vec<Extent> {
    let all = map.results.iter().zip(extents(vector));
    let mut kept =
        Vec::from_iter(all.filter_map(|(result, extent)| Some((result.as_dim()?, extent))));
    kept.sort_by_key(|&(dim, _)| dim);
    if kept.is_empty() {
        vec![Extent::fixed(1)]
    } else {
        kept.into_iter().map(|own| own.1).collect()
    }
}

/// How a vector lies in a memref or tensor.
struct Window<'a> {
    base: Value<'a>,
    map: &'a AffineMap,
    vector: Type,
}

impl<'a> TransferRead<'a> {
    fn window(self) -> Window<'a> {
        Window { base: self.base(), map: self.map(), vector: self.ty() }
    }
}

impl<'a> TransferWrite<'a> {
    fn window(self) -> Window<'a> {
        Window { base: self.base(), map: self.map(), vector: self.value().ty() }
    }
}

fn masked_read(op: TransferRead<'_>) -> Maskable<'_> {
    op.window().masked(Access::Read)
}

fn masked_write(op: TransferWrite<'_>) -> Maskable<'_> {
    op.window().masked(Access::Write)
}

impl<'a> Window<'a> {
    fn masked(self, access: Access) -> Maskable<'a> {
        Maskable {
            extents: mask_extents(self.map, self.vector),
            effects: touching(self.base, access),
        }
    }

    fn verify(self, op: Op, indices: Operands, mask: Option<Value>, flags: usize) -> Verified {
        let (Self { map, vector, .. }, base) = (&self, self.base.ty());
        let (element, rank) = (base.element(), map.results.len());
        verify_indices(self.base, indices)?;
        if let (Some(row), Some(unit @ 1..)) = (row_bits(op, *vector), row_bits(op, element)) {
            ensure!(
                row % unit == 0,
                "needs the rows of {vector} to hold a whole number of {element}"
            );
        }
        ensure!(
            base.rank() == Some(map.dims) && window_rank(base, *vector) == Some(rank),
            "needs a map from the dimensions of {base} to those of {vector}"
        );
        let moving = map.results.iter().filter(|&result| *result != Constant(0)).cloned();
        let is_projection = AffineMap::new(map.dims, map.symbols, moving).as_projection().is_some();
        ensure!(is_projection, "needs a map to different dimensions or to 0, without symbols");
        ensure!(flags == rank, "needs 'in_bounds' to have {rank} flags, not {flags}");
        if let Some(given) = mask.map(Value::ty) {
            ensure!(!element.is_vector(), "cannot mask elements that are vectors");
            let needed = vector_of(&mask_extents(map, *vector), Type::BOOL);
            ensure!(needed == given, "needs a mask of type {needed}, not {given}");
        }
        Ok(())
    }
}

fn verify_write(op: TransferWrite) -> Verified {
    op.window().verify(*op, op.indices(), op.mask(), op.in_bounds().len())?;
    ensure!(!op.map().results.contains(&Constant(0)), "cannot write a broadcast dimension");
    let updated = Some(op.base().ty()).filter(|ty| ty.is_tensor());
    ensure!(
        op.results().map(Value::ty).eq(updated),
        "gives a tensor like its base, and nothing for a memref"
    );
    Ok(())
}
