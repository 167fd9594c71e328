//! How dialects declare their ops, types and attributes.

mod attribute_kind;
mod constraint;
mod dialect;
mod enumeration;
mod index_list;
mod kinds;
mod macros;
mod op_def;
mod parametric;
mod traits;

pub use self::attribute_kind::*;
pub use self::constraint::*;
pub use self::dialect::{
    Dialect, EncodedFields, History, Parametric, ParametricDef, Registry, Tier,
};
pub use self::enumeration::{EnumDef, EnumStorage};
pub use self::index_list::{Index, IndexList, Indices};
pub use self::kinds::*;
pub use self::macros::hooks;
pub use self::op_def::{
    AttributeDef, Family, InferredTypes, OpDef, RegionDef, RegionShape, SuccessorDef, ValueDef,
    View,
};
pub(crate) use self::op_def::{Part, SEGMENT_SIZES, group_range, segment_range};
pub use self::parametric::{check_parameters, parameter, parameters_in, stored_parameters};
pub use self::traits::Traits;
