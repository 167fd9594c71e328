//! Custom and generic syntax, and the verifiers.

use foldir_ir::PrintOptions;
use foldir_testing::{assert_round_trips, function, parse, refusal};

use crate::ARGUMENTS;

const OPS: &str = r#"%0 = vector.step : vector<4xindex>
    %1 = vector.transfer_read %arg0[%arg2, %arg2], %arg3, %arg5 {in_bounds = [true]} : memref<8x8xf32>, vector<4xf32>
    %2 = vector.transfer_write %arg4, %arg1[%arg2, %arg2] : vector<4xf32>, tensor<8x8xf32>
    %3 = vector.load %arg0[%arg2, %arg2] {alignment = 8 : i64, nontemporal = true} : memref<8x8xf32>, vector<4xf32>
    vector.store %arg4, %arg0[%arg2, %arg2] : memref<8x8xf32>, vector<4xf32>
    %4 = vector.expandload %arg0[%arg2, %arg2], %arg5, %arg4 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.maskedstore %arg0[%arg2, %arg2], %arg5, %arg4 : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
    %5 = vector.gather %arg1[%arg2, %arg2] [%0], %arg5, %arg4 : tensor<8x8xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %6 = vector.scatter %arg1[%arg2, %arg2] [%0], %arg5, %arg4 : tensor<8x8xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> -> tensor<8x8xf32>
    %7 = vector.outerproduct %arg4, %arg4, %arg6 {kind = #vector.kind<add>} : vector<4xf32>, vector<4xf32>
    %8 = vector.extract_strided_slice %arg4 {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
    %9 = vector.insert_strided_slice %arg4, %arg6 {offsets = [3, 0], strides = [1]} : vector<4xf32> into vector<4x4xf32>
    %dest, %accumulated_value = vector.scan <add>, %arg6, %arg4 {inclusive = true, reduction_dim = 0 : i64} : vector<4x4xf32>, vector<4xf32>
    %10 = vector.mask %arg5 { vector.reduction <mul>, %arg4, %arg3 fastmath<fast> : vector<4xf32> into f32 } : vector<4xi1> -> f32
    %11 = vector.multi_reduction <maxnumf>, %arg6, %arg4 [0] : vector<4x4xf32> to vector<4xf32>
    %12 = vector.fma %arg4, %arg4, %arg4 : vector<4xf32>
    %vscale = vector.vscale
    %13:4 = vector.to_elements %arg4 : vector<4xf32>
    %14 = vector.from_elements %13#0, %13#3 : vector<2xf32>
    %15 = vector.insert %arg3, %arg6 [%arg2, 1] : f32 into vector<4x4xf32>
    %16 = vector.extract %arg6[-1] : vector<4xf32> from vector<4x4xf32>
    %17 = vector.scalable.insert %arg4, %arg7[4] : vector<4xf32> into vector<[4]xf32>
    %18 = vector.scalable.extract %arg7[0] : vector<2xf32> from vector<[4]xf32>
    %19 = vector.shuffle %arg4, %14 [5, -1, 0] : vector<4xf32>, vector<2xf32>
    %20 = vector.interleave %arg7, %arg7 : vector<[4]xf32> -> vector<[8]xf32>
    %res1, %res2 = vector.deinterleave %arg4 : vector<4xf32> -> vector<2xf32>
    %21 = vector.transpose %arg6, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
    %22 = vector.shape_cast %arg6 : vector<4x4xf32> to vector<16xf32>
    %23 = vector.bitcast %arg4 : vector<4xf32> to vector<16xi8>
    %24 = vector.type_cast %arg0 : memref<8x8xf32> to memref<vector<8x8xf32>>
    %25 = vector.constant_mask [2, 4] : vector<4x[4]xi1>
    %26 = vector.create_mask %arg2 : vector<i1>
    vector.print str "a"
    vector.print %arg3 : f32 punctuation <comma>"#;

fn main_of(ops: &str) -> String {
    function(ARGUMENTS, &format!("{ops}\nreturn"))
}

fn contraction(iterator: &str) -> String {
    main_of(&format!(
        r#"vector.contract {{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
           iterator_types = ["{iterator}"]}} %arg4, %arg4, %arg3 : vector<4xf32>, vector<4xf32> into f32"#
    ))
}

#[test]
fn each_op_is_written_as_it_is_read() {
    assert_round_trips(ARGUMENTS, OPS);
    let text = parse(&contraction("reduction")).to_string();
    assert!(text.contains(r#"iterator_types = ["reduction"], kind = #vector.kind<add>} %arg4"#));
}

#[test]
fn custom_syntax_survives_generic_syntax() {
    for module in [parse(&main_of(OPS)), parse(&contraction("reduction"))] {
        let mut generic = Vec::new();
        module
            .write(&PrintOptions { generic: true, ..PrintOptions::default() }, &mut generic)
            .unwrap();
        assert_eq!(parse(str::from_utf8(&generic).unwrap()).to_string(), module.to_string());
    }
}

#[test]
fn llvm_24_has_attributes_outside_the_dictionary() {
    assert_round_trips(
        ARGUMENTS,
        "%0 = vector.load %arg0[%arg2, %arg2] alignment = 8 nontemporal = true : memref<8x8xf32>, vector<4xf32>
         %1 = vector.extract_strided_slice %arg4 offsets = [0], sizes = [2], strides = [1] : vector<4xf32> to vector<2xf32>
         %2 = vector.multi_reduction <add>, %arg6, %arg4 fastmath<fast> [0] : vector<4x4xf32> to vector<4xf32>
         %3 = vector.step : vector<4xi32>",
    );
}

#[test]
fn invalid_ops_are_refused() {
    assert!(refusal(&contraction("parallel")).contains("needs a reduction"));
    for (op, why) in [
        ("extract %arg4[4] : f32 from vector<4xf32>", "position 4 outside"),
        ("insert %arg3, %arg6 [0] : f32 into vector<4x4xf32>", "a position for each"),
        ("shuffle %arg4, %arg4 [8] : vector<4xf32>, vector<4xf32>", "only 8 rows"),
        ("transpose %arg6, [0, 0] : vector<4x4xf32> to vector<4x4xf32>", "a permutation"),
        ("shape_cast %arg7 : vector<[4]xf32> to vector<4xf32>", "as many elements"),
        ("bitcast %arg4 : vector<4xf32> to vector<4xi8>", "as many bits"),
        ("reduction <xor>, %arg4 : vector<4xf32> into f32", "cannot combine f32"),
        ("constant_mask [0, 1] : vector<4x4xi1>", "all bounds to be 0"),
        ("from_elements %arg3 : vector<2xf32>", "a value for each"),
        ("load %arg0[%arg2] : memref<8x8xf32>, vector<4xf32>", "an index for each"),
        (
            "mask %arg5 { vector.step : vector<4xindex> } : vector<4xi1> -> vector<4xindex>",
            "cannot mask",
        ),
        (
            "transfer_read %arg0[%arg2, %arg2], %arg3 {in_bounds = []} : memref<8x8xf32>, vector<4xf32>",
            "1 flags",
        ),
        (
            "extract_strided_slice %arg4 {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>",
            "cannot fit",
        ),
    ] {
        let message = refusal(&main_of(&format!("vector.{op}")));
        assert!(message.contains(why), "{message}");
    }
}
