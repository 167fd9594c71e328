//! Slices constants under the caller's own control function.

use foldir_ir::{Diagnostic, Module, Registry, RewriteOptions};
use foldir_passes::{Budget, canonicalize};
use foldir_tensor::{TENSOR, constant_slice_rule};

const MODEL: &str = "
func.func @rows() -> (tensor<2xi8>, tensor<2xi8>, tensor<4xi8>) {
  %own = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
  %shared = arith.constant dense<[5, 6, 7, 8]> : tensor<4xi8>
  %a = tensor.extract_slice %own[1] [2] [1] : tensor<4xi8> to tensor<2xi8>
  %b = tensor.extract_slice %shared[1] [2] [1] : tensor<4xi8> to tensor<2xi8>
  return %a, %b, %shared : tensor<2xi8>, tensor<2xi8>, tensor<4xi8>
}";

fn main() -> Result<(), Diagnostic> {
    let rule = constant_slice_rule(|slice| {
        slice.source().has_one_use() && slice.ty().element_count().is_some_and(|n| n <= 1024)
    });
    let options = RewriteOptions { extra_rules: vec![rule], ..RewriteOptions::default() };

    let mut module = Module::parse(MODEL, &Registry::new(&[&TENSOR]))?;
    canonicalize(module.body_mut(), &options, &mut Budget::Unlimited)?;
    print!("{module}");
    assert!(module.to_string().contains("dense<[2, 3]>"));
    assert_eq!(module.to_string().matches("tensor.extract_slice").count(), 1);
    Ok(())
}
