//! The numbers that the format fixes.

use foldir_ir::OpDef;

pub(crate) const MAGIC: &[u8] = b"ML\xEFR";

/// What the name of the producer starts with in the files that foldir writes.
pub(crate) const PRODUCER: &str = "foldir";

/// Starts an entry of the properties section that no op refers to, and that MLIR so never reads.
/// It lists the dictionaries in which foldir has merged properties with other attributes: the
/// number of each, then of the properties, then of the others.
pub(crate) const MERGED_PROPERTIES: &[u8] = b"foldir: merged properties";

/// The byte that pads data to its alignment.
pub(crate) const PADDING: u8 = 0xCB;

/// The version of the format that brought each feature.
pub(crate) mod since {
    pub(crate) const DIALECT_VERSIONS: u64 = 1;
    pub(crate) const NESTED_SECTIONS: u64 = 2;
    pub(crate) const USE_LIST_ORDERS: u64 = 3;
    pub(crate) const OPTIONAL_ARGUMENT_LOCATIONS: u64 = 4;
    pub(crate) const OP_NAME_COUNT: u64 = 4;
    pub(crate) const PROPERTIES: u64 = 5;
    pub(crate) const INLINE_SEGMENT_SIZES: u64 = 6;
}

pub(crate) const LATEST_VERSION: u64 = 6;

/// What a section holds.
pub(crate) mod section {
    pub(crate) const STRINGS: u8 = 0;
    pub(crate) const DIALECTS: u8 = 1;
    pub(crate) const ENTRIES: u8 = 2;
    pub(crate) const ENTRY_SIZES: u8 = 3;
    pub(crate) const IR: u8 = 4;
    pub(crate) const RESOURCES: u8 = 5;
    pub(crate) const RESOURCE_SIZES: u8 = 6;
    pub(crate) const DIALECT_VERSION: u8 = 7;
    pub(crate) const PROPERTIES: u8 = 8;
    pub(crate) const COUNT: usize = 9;
    /// Joins an id if an alignment follows the length.
    pub(crate) const IS_ALIGNED: u8 = 0x80;
}

/// The parts that an op has.
pub(crate) mod has {
    pub(crate) const ATTRIBUTES: u8 = 1;
    pub(crate) const RESULTS: u8 = 2;
    pub(crate) const OPERANDS: u8 = 4;
    pub(crate) const SUCCESSORS: u8 = 8;
    pub(crate) const REGIONS: u8 = 16;
    pub(crate) const USE_LIST_ORDERS: u8 = 32;
    pub(crate) const PROPERTIES: u8 = 64;
}

/// What a resource holds.
pub(crate) mod resource {
    pub(crate) const BLOB: u8 = 0;
    pub(crate) const BOOL: u8 = 1;
    pub(crate) const STRING: u8 = 2;
}

/// The kinds of builtin attribute.
pub(crate) mod attribute {
    pub(crate) const ARRAY: u64 = 0;
    pub(crate) const DICTIONARY: u64 = 1;
    pub(crate) const STRING: u64 = 2;
    pub(crate) const TYPED_STRING: u64 = 3;
    pub(crate) const SYMBOL: u64 = 4;
    pub(crate) const NESTED_SYMBOL: u64 = 5;
    pub(crate) const TYPE: u64 = 6;
    pub(crate) const UNIT: u64 = 7;
    pub(crate) const INTEGER: u64 = 8;
    pub(crate) const FLOAT: u64 = 9;
    pub(crate) const CALL_SITE: u64 = 10;
    pub(crate) const FILE_POSITION: u64 = 11;
    pub(crate) const FUSED: u64 = 12;
    pub(crate) const FUSED_WITH_METADATA: u64 = 13;
    pub(crate) const NAMED_LOCATION: u64 = 14;
    pub(crate) const UNKNOWN_LOCATION: u64 = 15;
    pub(crate) const RESOURCE: u64 = 16;
    pub(crate) const DENSE_ARRAY: u64 = 17;
    pub(crate) const DENSE: u64 = 18;
    pub(crate) const DENSE_STRINGS: u64 = 19;
    pub(crate) const SPARSE: u64 = 20;
    pub(crate) const DISTINCT: u64 = 21;
    pub(crate) const FILE_RANGE: u64 = 22;
    // LLVM 22 has the rest as text.
    pub(crate) const AFFINE_MAP: u64 = 23;
    pub(crate) const INTEGER_SET: u64 = 24;
    pub(crate) const STRIDED: u64 = 25;
}

/// The kinds of builtin type.
pub(crate) mod ty {
    pub(crate) const INTEGER: u64 = 0;
    pub(crate) const INDEX: u64 = 1;
    pub(crate) const FUNCTION: u64 = 2;
    pub(crate) const COMPLEX: u64 = 9;
    pub(crate) const MEMREF: u64 = 10;
    pub(crate) const MEMREF_IN_SPACE: u64 = 11;
    pub(crate) const NONE: u64 = 12;
    pub(crate) const TENSOR: u64 = 13;
    pub(crate) const ENCODED_TENSOR: u64 = 14;
    pub(crate) const TUPLE: u64 = 15;
    pub(crate) const UNRANKED_MEMREF: u64 = 16;
    pub(crate) const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
    pub(crate) const UNRANKED_TENSOR: u64 = 18;
    pub(crate) const VECTOR: u64 = 19;
    pub(crate) const SCALABLE_VECTOR: u64 = 20;
    pub(crate) const TOKEN: u64 = 33;

    /// The float formats, in two runs from these codes. LLVM 22 has the second as text.
    pub(crate) const FLOATS: [(u64, &[&str]); 2] = [
        (3, &["bf16", "f16", "f32", "f64", "f80", "f128"]),
        (
            21,
            &[
                "tf32",
                "f8E5M2",
                "f8E4M3",
                "f8E4M3FN",
                "f8E5M2FNUZ",
                "f8E4M3FNUZ",
                "f8E4M3B11FNUZ",
                "f8E3M4",
                "f4E2M1FN",
                "f6E2M3FN",
                "f6E3M2FN",
                "f8E8M0FNU",
            ],
        ),
    ];
}

/// The order in which an op's own layout has its slots: by name, with native properties last.
pub(crate) fn property_order(def: &OpDef) -> impl Iterator<Item = usize> + Clone {
    let is_native =
        |slot: &usize| def.attributes.get(*slot).is_some_and(|own| own.constraint.is_native);
    let all = def.sorted_slots().iter().copied();
    all.clone().filter(move |slot| !is_native(slot)).chain(all.filter(is_native))
}
