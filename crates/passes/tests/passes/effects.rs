//! What the passes make of an op of another crate that declares its effects and its flow.

use foldir_ir::*;
use foldir_passes::{Budget, Simplifier, cse};

static CELL: Dialect =
    Dialect { ops: &[New::DEF, Get::DEF, Set::DEF, Scope::DEF, End::DEF], ..Dialect::new("cell") };

op! {
    /// A new cell.
    New = "cell.new" in CELL {
        results: (cell: INDEX),
        format: "attr-dict",
        interfaces: [Effects: allocates],
    }
}

op! {
    /// What a cell holds.
    Get = "cell.get" in CELL {
        operands: (cell: INDEX),
        results: (value: INDEX),
        format: "$cell attr-dict",
        interfaces: [Effects: reads],
    }
}

op! {
    /// Fills a cell.
    Set = "cell.set" in CELL {
        operands: (cell: INDEX, value: INDEX),
        format: "$cell `,` $value attr-dict",
        interfaces: [Effects: writes],
    }
}

op! {
    /// Runs its region once, on its operands.
    Scope = "cell.scope" in CELL {
        operands: (inputs: [ANY]),
        results: (outputs: [ANY]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        interfaces: [RegionFlow: flow_of_scope],
    }
}

op! {
    /// Ends a scope.
    End = "cell.end" in CELL {
        operands: (values: [ANY]),
        traits: PURE | TERMINATOR,
    }
}

fn allocates(op: New<'_>) -> Effects<'_> {
    Effects::on(op.cell(), Access::Allocate)
}

fn reads(op: Get<'_>) -> Effects<'_> {
    Effects::on(op.cell(), Access::Read)
}

fn writes(op: Set<'_>) -> Effects<'_> {
    Effects::on(op.cell(), Access::Write)
}

fn flow_of_scope(op: Scope<'_>) -> Option<RegionFlow<'_>> {
    let mut flow = RegionFlow::yielding(*op, End::DEF)?;
    flow.channels.push(Channel::new(op.inputs().len()).sent_by(*op).into_region(op.code()));
    Some(flow)
}

fn parse(text: &str) -> Module {
    Module::parse(text, &Registry::new(&[&CELL, &foldir_control::SCF])).unwrap()
}

#[test]
fn reads_merge_only_with_no_write_between_and_allocations_never() {
    let mut module = parse(
        "func.func @f(%c: index, %flag: i1) -> (index, index, index, index, index, index) {
           %first = cell.get %c
           %a = cell.new
           %b = cell.new
           %unused = cell.new
           %same = cell.get %c
           scf.if %flag { cell.set %a, %b }
           %later = cell.get %c
           %ignored = cell.get %b
           return %first, %same, %later, %a, %b, %c : index, index, index, index, index, index
         }",
    );
    cse(module.body_mut());
    let text = module.to_string();
    assert!(text.contains("return %0, %0, %3, %1, %2, %arg0"), "{text}");
    assert_eq!(["cell.get", "cell.new"].map(|name| text.matches(name).count()), [2, 2]);
}

#[test]
fn constants_and_liveness_follow_the_channels_that_an_op_declares() {
    let mut module = parse(
        r#"func.func @f(%c: index) -> index {
             %two = arith.constant 2 : index
             %r:2 = "cell.scope"(%two, %c) ({
             ^bb0(%k: index, %cell: index):
               %four = arith.muli %k, %k : index
               cell.set %cell, %four
               %held = cell.get %cell
               "cell.end"(%held, %four) : (index, index) -> ()
             }) : (index, index) -> (index, index)
             return %r#1 : index
           }"#,
    );
    Simplifier::default().run(module.body_mut(), &mut Budget::Unlimited).unwrap();
    module.verify().unwrap();
    let text = module.to_string();
    assert!(text.contains("cell.set %arg1, %c4") && text.contains("return %c4"), "{text}");
    assert!(text.contains("}) : (index) -> ()") && !text.contains("cell.get"), "{text}");
}
