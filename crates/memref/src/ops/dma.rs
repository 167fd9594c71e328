//! Copies that go on in the background. They declare no effects, so nothing moves past them.

use foldir_ir::{
    ANY, DictionaryStyle, INDEX, NewOp, Operands, Parsed, Parser, Printer, Type, Value, Verified,
    ensure, op,
};

use crate::MEMREF;
use crate::common::checks::verify_indices;
use crate::constraints::RANKED;

op! {
    /// Starts to copy a number of elements, with a tag to wait on and perhaps a stride.
    DmaStart = "memref.dma_start" in MEMREF {
        operands: (values: [ANY]),
        parse: parse_start,
        print: print_start,
        verify: verify_start,
    }
}

op! {
    /// Waits for the copy that has this tag.
    DmaWait = "memref.dma_wait" in MEMREF {
        operands: (tag: RANKED, indices: [INDEX], count: INDEX),
        format: "$tag `[` $indices `]` `,` $count attr-dict `:` type($tag)",
        verify: |op: DmaWait| verify_indices(op.tag().ty(), op.indices()),
    }
}

/// The source, the target and the tag, each with how many indices may follow its own: the count
/// follows the target, and the stride and the run length may follow the tag.
const PLACES: [(&str, &[usize]); 3] = [("source", &[0]), ("target", &[1]), ("tag", &[0, 2])];

/// Each memref among the operands, with those that lie between it and the next.
fn places(op: DmaStart<'_>) -> impl Iterator<Item = (Value<'_>, Operands<'_>)> {
    let values = op.values();
    let starts = (0..values.len()).filter(move |&at| at == 0 || op.operand(at).ty() != Type::INDEX);
    let ends = starts.clone().skip(1).chain([values.len()]);
    starts.zip(ends).map(move |(start, end)| (op.operand(start), values.slice(start + 1..end)))
}

fn verify_start(op: DmaStart) -> Verified {
    ensure!(places(op).count() == 3, "needs a source, a target and a tag, and else only indices");
    for ((memref, indices), (what, extras)) in places(op).zip(PLACES) {
        let ty = memref.ty();
        let rank = ty.rank().filter(|_| ty.is_memref());
        let rank =
            rank.ok_or_else(|| format!("needs its {what} to be a ranked memref, not {ty}"))?;
        let fits = extras.iter().any(|extra| rank + extra == indices.len());
        ensure!(fits, "cannot have {} indices after its {what}, a {ty}", indices.len());
    }
    Ok(())
}

fn parse_start(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    let mut places = Vec::new();
    for (place, (_, extras)) in PLACES.into_iter().enumerate() {
        if place > 0 {
            parser.expect(",")?;
        }
        let (memref, mut indices) =
            (parser.operand()?, parser.enclosed("[", "]", Parser::operands)?);
        for _ in 0..extras[if parser.is_at(",") { extras.len() - 1 } else { 0 }] {
            parser.expect(",")?;
            indices.push(parser.operand()?);
        }
        places.push((memref, indices));
    }
    parser.attribute_dict(op)?;
    for ((memref, indices), separator) in places.into_iter().zip([":", ",", ","]) {
        let ty = parser.expect(separator).and_then(|()| parser.ty())?;
        parser.add_operands_of(op, &[memref], ty)?;
        parser.add_operands_of(op, &indices, Type::INDEX)?;
    }
    Ok(())
}

fn print_start(op: DmaStart, printer: &mut Printer) {
    printer.list(" ", "", places(op), |printer, (memref, mut indices)| {
        printer.value(memref);
        let rank = memref.ty().rank().unwrap_or(0);
        printer.list("[", "]", indices.by_ref().take(rank), Printer::value);
        indices.for_each(|extra| printer.list(", ", "", [extra], Printer::value));
    });
    printer.attribute_dict(*op, DictionaryStyle::Plain, &[]);
    printer.list(" : ", "", places(op).map(|(memref, _)| memref.ty()), Printer::ty);
}
