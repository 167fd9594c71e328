//! Vectors from scalars and back, and those that count.

use foldir_ir::{ANY, INDEX, Type, Value, Verified, Version, directive, element_of, ensure, op};

use crate::VECTOR;
use crate::common::shape::sizes;
use crate::constraints::{ANY_VECTOR, FIXED, ROW};

op! {
    /// The vector of these elements, in row-major order.
    FromElements = "vector.from_elements" in VECTOR {
        operands: (elements: [ANY] = element_of(result)),
        results: (result: FIXED),
        traits: PURE,
        format: "$elements attr-dict `:` type($result)",
        verify: |op: FromElements| verify_count(op.elements().len(), op.ty()),
    }
}

op! {
    /// Each element, in row-major order.
    ToElements = "vector.to_elements" in VECTOR {
        operands: (source: ANY_VECTOR),
        results: (elements: [ANY]),
        traits: PURE,
        format: "$source attr-dict `:` type($source) custom<EachElement>(ref(type($source)), type($elements))",
        verify: |op: ToElements| {
            let ty = op.source().ty();
            ensure!(op.elements().map(Value::ty).all(|own| own == ty.element()), "gives the elements of {ty}");
            verify_count(op.elements().len(), ty)
        },
    }
}

op! {
    /// 0, 1, 2 and so on.
    Step = "vector.step" in VECTOR {
        results: (result: ROW),
        traits: PURE,
        format: "attr-dict `:` type($result) custom<Counted>(ref(type($result)))",
        verify: |op: Step| {
            let element = op.ty().element();
            let may_count = element == Type::INDEX || (element.is_signless_int() && op.version() >= Version::Llvm24);
            ensure!(may_count, "cannot count in {element}");
            Ok(())
        },
    }
}

op! {
    /// The factor by which the machine multiplies each scalable size.
    Scale = "vector.vscale" in VECTOR {
        results: (result: INDEX),
        traits: PURE,
        format: "attr-dict",
        result_name: "vscale",
    }
}

directive! {
    /// Gives a type for each element of a vector.
    pub(crate) EachElement(vector: Types, elements: Types) {
        parse: |parser, _, vector, elements| {
            let count = count_of(vector[0]).ok_or_else(|| parser.expected("a vector of fewer elements"))?;
            let read = parser.offset();
parser.expansion().add(count.saturating_mul(size_of::<Value>()), read).map_err(|why| parser.error(why))?;
            elements.resize(count, vector[0].element());
            Ok(())
        },
    }

    /// Notes that only LLVM 24 counts in integers.
    pub(crate) Counted(vector: Types) {
        parse: |parser, _, vector| {
            if vector[0].element().is_signless_int() {
                parser.tell_version(Version::Llvm24, parser.offset());
            }
            Ok(())
        },
    }
}

/// The number of elements, at a scale of 1.
fn count_of(ty: Type) -> Option<usize> {
    sizes(ty).iter().try_fold(1, |count: usize, &size| count.checked_mul(size.try_into().ok()?))
}

fn verify_count(count: usize, ty: Type) -> Verified {
    ensure!(count_of(ty) == Some(count), "needs a value for each element of {ty}, not {count}");
    Ok(())
}
