//! The slice of a constant, the identity reshape, and the cast that folds into its consumer.

use foldir_ir::{ExtraRule, RewriteOptions};
use foldir_tensor::{Bitcast, constant_slice_rule, fold_cast_into_consumer};
use foldir_testing::{canonicalize, join, listing, parse, rewrite, run};
use insta::assert_snapshot;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{canonicalized, index, ints, iota, literal};

fn with_rule(rule: ExtraRule) -> RewriteOptions {
    RewriteOptions { extra_rules: vec![rule], ..RewriteOptions::default() }
}

/// A tensor type of `i32` whose extents are `?` where they are `None`.
fn tensor_type(extents: impl IntoIterator<Item = Option<usize>>) -> String {
    let spell = |extent: Option<usize>| extent.map_or("?x".into(), |n| format!("{n}x"));
    format!("tensor<{}i32>", extents.into_iter().map(spell).collect::<String>())
}

const SLICES: &str = "
    func.func @f(%at: index) -> (tensor<2xi8>, tensor<i8>, tensor<0x3xi8>, tensor<3xi8>) {
      %c = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
      %strided = tensor.extract_slice %c[1, 0] [1, 2] [1, 2] : tensor<2x3xi8> to tensor<2xi8>
      %scalar = tensor.extract_slice %c[0, 2] [1, 1] [1, 1] : tensor<2x3xi8> to tensor<i8>
      %none = tensor.extract_slice %c[1, 0] [0, 3] [1, 1] : tensor<2x3xi8> to tensor<0x3xi8>
      %open = tensor.extract_slice %c[%at, 0] [1, 3] [1, 1] : tensor<2x3xi8> to tensor<3xi8>
      return %strided, %scalar, %none, %open : tensor<2xi8>, tensor<i8>, tensor<0x3xi8>, tensor<3xi8>
    }";

#[test]
fn slices_of_a_constant_fold() {
    assert_snapshot!(listing(&rewrite(SLICES, &with_rule(constant_slice_rule(|_| true)))), @"
    %cst = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
    %cst_0 = arith.constant dense<[4, 6]> : tensor<2xi8>
    %cst_1 = arith.constant dense<3> : tensor<i8>
    %cst_2 = arith.constant dense<> : tensor<0x3xi8>
    %extracted_slice = tensor.extract_slice %cst[%arg0, 0] [1, 3] [1, 1] : tensor<2x3xi8> to tensor<3xi8>
    return %cst_0, %cst_1, %cst_2, %extracted_slice : tensor<2xi8>, tensor<i8>, tensor<0x3xi8>, tensor<3xi8>
    ");
}

#[test]
fn the_caller_chooses_which_slices_fold() {
    assert_eq!(canonicalized(SLICES).matches("tensor.extract_slice").count(), 4);
    let only_scalars = with_rule(constant_slice_rule(|slice| slice.ty().rank() == Some(0)));
    let ops = listing(&rewrite(SLICES, &only_scalars));
    assert!(ops.contains("dense<3> : tensor<i8>"));
    assert_eq!(ops.matches("tensor.extract_slice").count(), 3);
}

#[test]
fn only_a_reshape_to_its_own_extents_folds() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<?x7xi8>, %u: tensor<?x7xi8>, %s: tensor<2x3xi8>)
            -> (tensor<?x7xi8>, tensor<?x7xi8>, tensor<2x3xi8>) {
          %c0 = arith.constant 0 : index
          %c7 = arith.constant 7 : index
          %rows = tensor.dim %t, %c0 : tensor<?x7xi8>
          %shape = tensor.from_elements %rows, %c7 : tensor<2xindex>
          %own = tensor.reshape %t(%shape) : (tensor<?x7xi8>, tensor<2xindex>) -> tensor<?x7xi8>
          %other = tensor.reshape %u(%shape) : (tensor<?x7xi8>, tensor<2xindex>) -> tensor<?x7xi8>
          %fixed = arith.constant dense<[2, 3]> : tensor<2xi32>
          %static = tensor.reshape %s(%fixed) : (tensor<2x3xi8>, tensor<2xi32>) -> tensor<2x3xi8>
          return %own, %other, %static : tensor<?x7xi8>, tensor<?x7xi8>, tensor<2x3xi8>
        }"), @"
    %c0 = arith.constant 0 : index
    %c7 = arith.constant 7 : index
    %dim = tensor.dim %arg0, %c0 : tensor<?x7xi8>
    %from_elements = tensor.from_elements %dim, %c7 : tensor<2xindex>
    %reshape = tensor.reshape %arg1(%from_elements) : (tensor<?x7xi8>, tensor<2xindex>) -> tensor<?x7xi8>
    return %arg0, %reshape, %arg2 : tensor<?x7xi8>, tensor<?x7xi8>, tensor<2x3xi8>
    ");
}

#[test]
fn casts_fold_into_an_insertion() {
    assert_snapshot!(canonicalized("
        func.func @f(%a: tensor<?x5xi8>, %t: tensor<2x4x8xi8>, %m: index, %n: index) -> tensor<?x?x?xi8> {
          %part = tensor.cast %a : tensor<?x5xi8> to tensor<?x?xi8>
          %whole = tensor.cast %t : tensor<2x4x8xi8> to tensor<?x?x?xi8>
          %r = tensor.insert_slice %part into %whole[1, 0, 2] [1, %m, %n] [1, 1, 1]
            : tensor<?x?xi8> into tensor<?x?x?xi8>
          return %r : tensor<?x?x?xi8>
        }"), @"
    %inserted_slice = tensor.insert_slice %arg0 into %arg1[1, 0, 2] [1, %arg2, 5] [1, 1, 1] : tensor<?x5xi8> into tensor<2x4x8xi8>
    %cast = tensor.cast %inserted_slice : tensor<2x4x8xi8> to tensor<?x?x?xi8>
    return %cast : tensor<?x?x?xi8>
    ");
}

#[test]
fn a_cast_stays_if_its_consumer_would_not_verify() {
    let text = "
        func.func @f(%t: tensor<4xi8>) -> tensor<2xi8> {
          %vague = tensor.cast %t : tensor<4xi8> to tensor<?xi8>
          %r = tensor.extract_slice %vague[3] [2] [1] : tensor<?xi8> to tensor<2xi8>
          return %r : tensor<2xi8>
        }";
    assert_eq!(canonicalized(text), listing(&parse(text)));
}

#[test]
fn any_op_can_fold_a_cast() {
    let rule = ExtraRule::new(Bitcast::DEF, "bitcast_of_cast", |op, rewrite| {
        fold_cast_into_consumer(op, rewrite, |new, types| {
            new.result_types[0] = types[0].with_element(op.ty().element());
            Some(())
        })
    });
    let text = "
        func.func @f(%t: tensor<4xi32>) -> tensor<?xf32> {
          %vague = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
          %r = tensor.bitcast %vague : tensor<?xi32> to tensor<?xf32>
          return %r : tensor<?xf32>
        }";
    assert_snapshot!(listing(&rewrite(text, &with_rule(rule))), @"
    %0 = tensor.bitcast %arg0 : tensor<4xi32> to tensor<4xf32>
    %cast = tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
    return %cast : tensor<?xf32>
    ");
}

proptest! {
    #[test]
    fn a_folded_slice_holds_the_elements_of_its_window(
        dims in vec((0..3_usize, 0..4_usize, 1..3_usize, any::<bool>()), 0..4),
    ) {
        let shape: Vec<usize> = dims.iter().map(|&(at, size, step, _)| at + size * step + 1).collect();
        let mut positions = vec![0];
        for (&(at, size, step, _), extent) in dims.iter().zip(&shape) {
            let along = |outer: usize| (0..size).map(move |n| outer * extent + at + n * step);
            positions = positions.into_iter().flat_map(along).collect();
        }
        let kept = dims.iter().filter(|&&(_, size, _, drops)| size != 1 || !drops);
        let sizes: Vec<usize> = kept.map(|dim| dim.1).collect();
        let [whole, part] = [&shape, &sizes].map(|shape| tensor_type(shape.iter().copied().map(Some)));
        let text = format!(
            "func.func @main() -> {part} {{
               %c = arith.constant {} : {whole}
               %r = tensor.extract_slice %c[{}] [{}] [{}] : {whole} to {part}
               return %r : {part}
             }}",
            literal(&shape, 0),
            join(dims.iter().map(|dim| dim.0)),
            join(dims.iter().map(|dim| dim.1)),
            join(dims.iter().map(|dim| dim.2)),
        );
        let folded = rewrite(&text, &with_rule(constant_slice_rule(|_| true)));
        prop_assert!(!listing(&folded).contains("extract_slice"));
        prop_assert_eq!(&run(&folded, &[]).unwrap()[0], &ints(&sizes, positions));
    }

    #[test]
    fn a_reshape_folds_exactly_if_every_extent_is_proved(dims in vec((any::<bool>(), 0..7_u8), 2..4)) {
        let extent = |dim: usize| dim + 2;
        let ty = tensor_type(dims.iter().enumerate().map(|(dim, own)| own.0.then_some(extent(dim))));
        let (mut ops, mut is_proved) = (String::new(), true);
        for (dim, &(is_static, choice)) in dims.iter().enumerate() {
            let (op, is_own) = match choice {
                0 => (format!("arith.constant {} : index", extent(dim)), is_static),
                1 => (format!("tensor.dim %u, %c{dim} : {ty}"), is_static),
                2 => (format!("tensor.dim %t, %c{} : {ty}", (dim + 1) % dims.len()), false),
                3 => ("arith.muli %n, %n : index".into(), false),
                _ => (format!("tensor.dim %t, %c{dim} : {ty}"), true),
            };
            ops += &format!("%e{dim} = {op}\n");
            is_proved &= is_own;
        }
        let (extents, rank) = (join((0..dims.len()).map(|dim| format!("%e{dim}"))), dims.len());
        let ops = canonicalized(&format!(
            "func.func @f(%t: {ty}, %u: {ty}, %n: index) -> {ty} {{
               %c0 = arith.constant 0 : index
               %c1 = arith.constant 1 : index
               %c2 = arith.constant 2 : index
               {ops}
               %shape = tensor.from_elements {extents} : tensor<{rank}xindex>
               %r = tensor.reshape %t(%shape) : ({ty}, tensor<{rank}xindex>) -> {ty}
               return %r : {ty}
             }}"
        ));
        prop_assert_eq!(ops.contains("tensor.reshape"), !is_proved, "{}", ops);
    }

    #[test]
    fn a_cast_folds_into_an_insertion_exactly_if_it_only_forgets(
        dims in vec((1..4_usize, any::<bool>(), any::<bool>()), 1..4),
    ) {
        let source = tensor_type(dims.iter().map(|&(size, before, _)| before.then_some(size)));
        let cast = tensor_type(dims.iter().map(|&(size, _, after)| after.then_some(size)));
        let (shape, whole) = (vec![4; dims.len() + 1], tensor_type(vec![Some(4); dims.len() + 1]));
        let size = |&(size, _, after): &(usize, bool, bool)| format!("{}{size}", if after { "" } else { "%n" });
        let (sizes, ones) = (join(dims.iter().map(size)), join(shape.iter().map(|_| 1)));
        let text = format!(
            "func.func @main(%a: {source}, %t: {whole}, %n1: index, %n2: index, %n3: index) -> {whole} {{
               %part = tensor.cast %a : {source} to {cast}
               %r = tensor.insert_slice %part into %t[{ones}] [1, {sizes}] [{ones}] : {cast} into {whole}
               return %r : {whole}
             }}"
        );
        let after = canonicalize(&text);
        let only_forgets = dims.iter().all(|&(_, before, after)| before || !after);
        prop_assert_eq!(listing(&after).contains("tensor.cast"), !only_forgets);
        let part = iota(&dims.iter().map(|dim| dim.0).collect::<Vec<_>>(), 1000);
        let arguments = [part, iota(&shape, 0), index(1), index(2), index(3)];
        prop_assert_eq!(run(&after, &arguments).unwrap(), run(&parse(&text), &arguments).unwrap());
    }
}
