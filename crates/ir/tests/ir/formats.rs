//! The format language, on a dialect that uses each of its elements.

use foldir_ir::affine::AffineOperands;
use foldir_ir::*;

static ODD: Dialect = Dialect {
    ops: &[Pad::DEF, Global::DEF, Load::DEF, Split::DEF, Map::DEF, Jump::DEF, Done::DEF],
    types: &[Fixed::DEF],
    attributes: &[Tile::DEF],
    enums: &[Endian::DEF],
    directives: &[Access::DEF, Typed::DEF, SameTypes::DEF, Tagged::DEF],
    ..Dialect::new("odd")
};

enumeration! {
    /// Which byte comes first.
    Endian: Bare("odd.endian") {
        /// The lowest.
        Little = ("little", 0),
        /// The highest.
        Big = ("big", 1),
    }
}

dialect_type! {
    Fixed = "odd.fixed" {
        parameters: (bits: AnyType, fraction: Implied<I64>),
        format: "`<` $bits (`,` $fraction^)? `>`",
        verify: |fixed| {
            ensure!(fixed.bits().is_int(), "must be stored as an integer");
            Ok(())
        },
    }
}

dialect_attribute! {
    /// The size of a tile.
    pub Tile = "odd.tile" {
        parameters: (halo: Optional<I64>, sizes: ArrayOf<I64>),
        format: "`<` struct(params) `>`",
    }
}

directive! {
    /// `[%i + symbol(%n)]`
    Access(map: Attribute, indices: Operands) {
        parse: |parser, _, map, indices| {
            let mut named = AffineOperands::default();
            let results: Vec<_> = parser.list("[", "]", |list| list.affine_expression(&mut named))?;
            *map = AnyMap::write(&AffineMap::new(named.dims.len(), named.symbols.len(), results));
            indices.extend(named.dims.into_iter().chain(named.symbols));
            Ok(())
        },
        print: |_, printer, map, indices| {
            let map = AnyMap::read(map);
            printer.list("[", "]", &map.results, |printer, result| {
                printer.affine_expression(result, map.dims, indices.clone());
            });
        },
    }

    /// `(%a: f32)`
    Typed(code: Region) {
        parse: |parser, _, code| {
            parser.list("(", ")", |parser| parser.typed_argument(|_| Ok(()))).map(|all| *code = all)
        },
        print: |_, printer, code| {
            let entry = code.entry().expect("it has one block");
            let all = 0..entry.arguments().len();
            printer.list("(", ")", all, |printer, at| printer.typed_argument(entry, at, |_| {}));
        },
    }

    SameTypes(from: Types, to: Types) {
        parse: |_, _, from, to| {
            to.clone_from(from);
            Ok(())
        },
    }

    /// `keyword 4`, or nothing.
    Tagged(keyword: Literal, number: Attribute) {
        parse: |parser, _, keyword, number| {
            if parser.eat(keyword) {
                *number = I64::write(parser.integer()?);
            }
            Ok(())
        },
        print: |_, printer, keyword, number| {
            printer.text(keyword);
            printer.list(" ", "", [I64::read(number)], Printer::integer);
        },
    }
}

op! {
    /// Has an optional operand between others, and an optional result.
    Pad = "odd.pad" in ODD {
        operands: (source: ANY, padding: Optional<ANY> = same(source), sizes: [INDEX]),
        attributes: (static_sizes: I64Array, tile: Optional<Tile<'static>>, is_fast: Flag),
        results: (output: Optional<ANY>),
        format: "$source (`,` $padding^) : (`bare`)? `to` index-list($sizes, $static_sizes, `(`, `)`)
                 oilist(`tile` `` $tile | `fast` $is_fast) attr-dict `:` type($source)
                 (`->` type($output)^)?",
    }
}

op! {
    /// Starts with an attribute that may be left out, before one of another kind.
    Global = "odd.global" in ODD {
        attributes: (
            visibility: Optional<Str>,
            symbol: SymbolName,
            align: Optional<I64>,
            endian: Optional<Endian>,
            tile: Optional<Tile<'static>>,
        ),
        format: "($visibility^)? $symbol (custom<Tagged>(`align`, $align)^ `bytes`)?
                 (`in` qualified($tile)^)? ($endian^)? attr-dict",
    }
}

op! {
    /// Has a directive that gives operands, and one that gives types.
    Load = "odd.load" in ODD {
        operands: (sources: [ANY], indices: [INDEX]),
        attributes: (map: AnyMap),
        results: (outputs: [ANY]),
        format: "$sources `` custom<Access>($map, $indices) attr-dict `:` type($sources)
                 custom<SameTypes>(ref(type($sources)), type($outputs))",
    }
}

op! {
    /// Has two groups of results.
    Split = "odd.split" in ODD {
        results: (base: ANY, sizes: [INDEX], flags: [BOOL]),
        format: "attr-dict `->` result-types(results)",
    }
}

op! {
    /// Has a region that may be left out, and one whose arguments a directive names.
    Map = "odd.map" in ODD {
        operands: (inputs: [ANY] = each(outputs)),
        results: (outputs: [ANY]),
        regions: (setup: AtMostOneBlock, code: OneBlock),
        implicit_terminator: Done,
        format: "`(` $inputs `)` `->` type-list($outputs) (`setup` $setup^)?
                 custom<Typed>(arguments($code)) $code attr-dict",
    }
}

op! {
    /// Has a group of successors.
    Jump = "odd.jump" in ODD {
        successors: ([targets]),
        traits: TERMINATOR,
        format: "`[` $targets `]` attr-dict",
    }
}

op! {
    /// Ends a region.
    Done = "odd.done" in ODD {
        traits: TERMINATOR,
        format: "attr-dict",
    }
}

fn parse(ops: &str) -> Result<Module, Diagnostic> {
    let text = format!("func.func @f(%arg0: f32, %arg1: index, %arg2: index) {{\n{ops}\nreturn }}");
    Module::parse(&text, &Registry::new(&[&ODD]))
}

#[track_caller]
fn assert_prints(ops: &str, expected: &str) {
    let module = parse(ops).unwrap_or_else(|error| panic!("{error}"));
    let (text, mut generic) = (module.to_string(), Vec::new());
    assert!(text.contains(&format!(" {expected}\n")), "{text}");
    module.write(&PrintOptions { generic: true, ..Default::default() }, &mut generic).unwrap();
    let again = Module::parse(str::from_utf8(&generic).unwrap(), &Registry::new(&[&ODD]));
    assert_eq!(again.unwrap().to_string(), text);
}

#[test]
fn each_element_reads_what_it_writes() {
    for ops in [
        "odd.pad %arg0 bare to () : f32",
        "%0 = odd.pad %arg0, %arg0 to (%arg1, 2) tile<halo = 1, sizes = [4]> fast {a} : f32 -> i8",
        "%0 = odd.pad %arg0 bare to (1) fast : f32 -> !odd.fixed<i8, 4>",
        "odd.global @g",
        r#"odd.global "private" @g align 8 bytes in #odd.tile<sizes = []>"#,
        "%0:2 = odd.load %arg0, %arg1[%arg2 * 2 + symbol(%arg1), %arg2 - 1, 0] : f32, index",
        "%base = odd.split -> f32",
        "%base, %sizes:2, %flags:2 = odd.split -> (f32, index, index, i1, i1)
    odd.pad %flags#1 bare to (%sizes#0) : i1",
        "odd.global @g big {other = #odd<endian little>}",
        "%0 = odd.map(%arg0) -> (f32) (%arg3: i8) {\n    }",
        "odd.map() -> () setup {\n    } () {\n      odd.done {a}\n    }",
        "odd.jump[^bb1, ^bb1]\n  ^bb1:  // 2 preds: ^bb0, ^bb0",
    ] {
        assert_prints(ops, ops);
    }
}

#[test]
fn clauses_and_parameters_come_in_any_order() {
    assert_prints(
        "%0 = odd.pad %arg0 bare to () fast tile #odd.tile<sizes = [1], halo = 2> : f32 -> !odd.fixed<i8, 0>",
        "%0 = odd.pad %arg0 bare to () tile<halo = 2, sizes = [1]> fast : f32 -> !odd.fixed<i8>",
    );
}

#[test]
fn accessors_tell_what_is_there() {
    let ops = "odd.pad %arg0 bare to (%arg1) tile<sizes = [2, 3]> : f32
               %0 = odd.pad %arg0, %arg0 to () : f32 -> !odd.fixed<i8, 4>
               %1:5 = odd.split -> (f32, index, index, i1, i1)";
    let (module, mut seen) = (parse(ops).unwrap(), Vec::new());
    module.body().walk_all(&mut |op| {
        if let Some(pad) = op.to::<Pad>() {
            let fraction = pad.output().and_then(|own| Fixed::of(own.ty())).map(Fixed::fraction);
            let tile = pad.tile().map(|tile| (tile.halo(), tile.sizes()));
            seen.push(format!("{:?} {fraction:?} {tile:?}", pad.padding().map(Value::ty)));
        } else if let Some(split) = op.to::<Split>() {
            seen.push(format!("{:?}", Vec::from_iter(split.flags().map(Value::position))));
        }
    });
    assert_eq!(
        seen,
        ["None None Some((None, [2, 3]))", "Some(f32) Some(4) None", "[Some(3), Some(4)]"]
    );
}

#[test]
fn faults_are_named() {
    let pad = |operands: &str, sizes: &str, types: &str| {
        format!(
            r#""odd.pad"({operands}) <{{static_sizes = array<i64>,
               operandSegmentSizes = array<i32: {sizes}>}}> : {types}"#
        )
    };
    for (ops, expected) in [
        ("odd.pad %arg0 to () : f32", "expected 'bare'"),
        ("odd.pad %arg0 bare to () fast fast : f32", "'fast' is given twice"),
        (
            &pad("%arg0, %arg0, %arg0", "1, 2, 0", "(f32, f32, f32) -> ()"),
            "2 operands for 'padding'",
        ),
        (&pad("%arg0", "1, 0, 0", "(f32) -> (f32, f32)"), "2 results for 'output'"),
        ("odd.split -> (f32, index, i1, i1)", "groups of results to have one size"),
        ("odd.map(%arg0) -> () () {}", "1 operands, but 0 types"),
        (r#""odd.map"(%arg0) ({}, {odd.done}) : (f32) -> i8"#, "needs 'inputs' to be [i8]"),
        ("odd.split -> !odd.fixed<f32>", "'odd.fixed' must be stored as an integer"),
        ("odd.split -> !odd.fixed<1>", "needs 'bits' to be a type"),
        ("odd.global @g in #odd.tile<halo = 1>", "needs the parameter 'sizes'"),
        ("odd.global @g in #odd.tile<halo = 1, halo = 1>", "expected another parameter"),
    ] {
        let error = parse(ops).err().unwrap_or_else(|| panic!("{ops} is accepted"));
        assert!(error.message().contains(expected), "{error}");
    }
}
