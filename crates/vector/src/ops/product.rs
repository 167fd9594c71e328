//! Products, and their sums.

use foldir_arith::FastMath;
use foldir_ir::{
    ANY, AnyMap, ArrayOf, Attribute, AttributeKind, Defaulted, Effects, Implied, Op, Printer,
    Since24, Type, Value, Verified, View, directive, ensure, op, same,
};

use crate::common::effects::{Maskable, unless_masked};
use crate::common::shape::{
    Extent, extents, lane, sizes, vector_or_scalar, verify_lanes, verify_result,
};
use crate::constraints::{FLOATS, LANES, ROW};
use crate::{CombiningKind, IteratorType, VECTOR};

op! {
    /// `lhs * rhs + addend`, rounded once.
    Fma = "vector.fma" in VECTOR {
        operands: (lhs: FLOATS = same(result), rhs: FLOATS = same(result), addend: FLOATS = same(result)),
        results: (result: FLOATS),
        traits: PURE,
        format: "$lhs `,` $rhs `,` $addend attr-dict `:` type($result)",
    }
}

op! {
    /// Each element of a row times a scalar, or times each of another row, perhaps combined with an
    /// initial one.
    OuterProduct = "vector.outerproduct" in VECTOR {
        operands: (lhs: ROW, rhs: ANY, initial: Optional<LANES> = same(result)),
        attributes: (kind: Defaulted<CombiningKind>),
        results: (result: LANES),
        format: "$lhs `,` $rhs (`,` $initial^)? `` custom<OuterTypes>(type($lhs), type($rhs), type($result))",
        interfaces: [Maskable: masked_like_result, Effects: unless_masked],
        verify: verify_outer_product,
    }
}

op! {
    /// Combines products over a nest of loops, as a matrix product does.
    Contract = "vector.contract" in VECTOR {
        operands: (lhs: LANES, rhs: LANES, initial: ANY = same(result)),
        attributes: (
            maps as "indexing_maps": ArrayOf<AnyMap>,
            iterators as "iterator_types": ArrayOf<IteratorType>,
            kind: Defaulted<CombiningKind>,
            fastmath: Since24<Implied<FastMath>>,
        ),
        results: (result: ANY),
        format: "custom<Loops>($maps, $iterators, $kind, $fastmath) $lhs `,` $rhs `,` $initial attr-dict
                 `:` type($lhs) `,` type($rhs) `into` type($result)",
        interfaces: [Maskable: masked_like_loops, Effects: unless_masked],
        verify: verify_contract,
    }
}

directive! {
    /// `attr-dict : A, B`, from which the result's type follows. The kind is spelled out wherever it matters.
    pub(crate) OuterTypes(lhs: Types, rhs: Types, result: Types) {
        parse: |parser, op, lhs, rhs, result| {
            parser.attribute_dict(op)?;
            lhs.push(parser.colon_type()?);
            parser.expect(",")?;
            rhs.push(parser.ty()?);
            result.push(outer_type(lhs[0], rhs[0]));
            Ok(())
        },
        print: |op, printer, lhs, rhs, _| {
            let plain = CombiningKind::to_attribute(CombiningKind::Add);
            printer.all_attributes(op, |value| op.operands().len() > 2 || *value != plain);
            printer.list(" : ", "", [lhs[0], rhs[0]], Printer::ty);
        },
    }

    /// The dictionary that starts a contraction, in which iterators are strings.
    pub(crate) Loops(maps: Attribute, iterators: Attribute, kind: Attribute, fastmath: Attribute) {
        parse: |parser, op, _, iterators, _, _| {
            if parser.peek() == b'#' {
                let (start, alias) = (parser.offset(), parser.attribute()?);
                let entries = alias.as_dictionary().ok_or_else(|| parser.error_at(start, "expected a dictionary"))?;
                entries.iter().for_each(|(name, value)| op.set_attribute(&name.to_string_lossy(), value.clone()));
            }
            parser.attribute_dict(op)?;
            let named = |item: &Attribute| Some(IteratorType::DEF.attribute(IteratorType::DEF.value_spelled(item.as_text()?)?));
            let given = op.def.slot_named(b"iterator_types").and_then(|slot| op.slot(slot)?.as_array());
            *iterators = given.map(|items| Attribute::Array(items.iter().map(|item| named(item).unwrap_or(item.clone())).collect()));
            Ok(())
        },
        print: |op, printer, maps, _, _, fastmath| {
            let op = Contract::assume(op);
            let name = |&own: &IteratorType| Some(Attribute::string(IteratorType::DEF.spelling(own as u32)?));
            let entries = [
                ("fastmath", fastmath.cloned().filter(|_| op.fastmath() != FastMath::NONE)),
                ("indexing_maps", maps.cloned()),
                ("iterator_types", Some(Attribute::Array(op.iterators().iter().filter_map(name).collect()))),
                ("kind", Some(CombiningKind::to_attribute(op.kind()))),
            ];
            let given = entries.into_iter().filter_map(|(name, value)| Some((name, value?)));
            printer.list("{", "}", given, |printer, (name, value)| printer.entry(name.as_bytes(), &value));
        },
    }
}

fn outer_type(lhs: Type, rhs: Type) -> Type {
    vector_or_scalar(&[extents(lhs), extents(rhs)].concat(), lane(lhs))
}

fn masked_like_result(op: Op<'_>) -> Maskable<'_> {
    Maskable::pure(extents(op.ty()))
}

fn verify_outer_product(op: OuterProduct) -> Verified {
    let (lhs, rhs) = (op.lhs().ty(), op.rhs().ty());
    verify_lanes(op.rhs(), lhs)?;
    if rhs.is_vector() {
        ensure!(rhs.rank() == Some(1), "needs a scalar or a vector of rank 1, not {rhs}");
        ensure!(
            rhs.is_scalable() || !lhs.is_scalable(),
            "cannot have only its first operand scalable"
        );
    }
    verify_result(*op, outer_type(lhs, rhs))?;
    op.kind().verify(lhs)
}

/// One loop of a contraction.
#[derive(Clone, Copy)]
struct Loop {
    extent: Extent,
    is_in_both: bool,
}

impl Contract<'_> {
    /// The loop that indexes each dimension of an operand.
    fn subscripts(self, index: usize, operand: Value) -> Result<Vec<usize>, String> {
        let (map, rank) = (self.maps()[index], sizes(operand.ty()).len());
        let chosen = map
            .as_projection()
            .filter(|own| own.len() == rank && map.dims == self.iterators().len());
        Ok(chosen
            .ok_or_else(|| format!("needs map #{index} to choose {rank} of its loops"))?
            .to_vec())
    }

    fn loops(self) -> Result<Vec<Loop>, String> {
        let mut loops = vec![None::<Loop>; self.iterators().len()];
        for (index, operand) in [self.lhs(), self.rhs()].into_iter().enumerate() {
            for (at, extent) in
                self.subscripts(index, operand)?.into_iter().zip(extents(operand.ty()))
            {
                let earlier = loops[at];
                ensure!(
                    earlier.is_none_or(|own| own.extent.size == extent.size),
                    "has factors that differ along loop #{at}"
                );
                loops[at] = Some(Loop { extent, is_in_both: earlier.is_some() });
            }
        }
        loops
            .into_iter()
            .collect::<Option<_>>()
            .ok_or("has a loop that indexes neither factor".into())
    }
}

fn masked_like_loops(op: Contract<'_>) -> Option<Maskable<'_>> {
    Some(Maskable::pure(op.loops().ok()?.iter().map(|own| own.extent).collect()))
}

fn verify_contract(op: Contract) -> Verified {
    let factor = op.lhs().ty().element();
    verify_lanes(op.rhs(), factor)?;
    ensure!(factor.is_signless_int() || !factor.is_int(), "needs signless integers, not {factor}");
    ensure!(op.maps().len() == 3, "needs a map for each operand");
    let (loops, kept) = (op.loops()?, op.subscripts(2, op.initial())?);
    let is_contracted = |(own, kind): (&Loop, _)| own.is_in_both && kind == IteratorType::Reduction;
    ensure!(
        loops.iter().zip(op.iterators()).any(is_contracted),
        "needs a reduction over both factors"
    );
    let shape = Vec::from_iter(kept.into_iter().map(|at| loops[at].extent.size));
    ensure!(shape == sizes(op.ty()), "gives the shape {shape:?}, not {}", op.ty());
    ensure!(op.ty().rank() != Some(0), "needs a scalar in place of {}", op.ty());
    op.kind().verify(op.ty())
}
