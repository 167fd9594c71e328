//! The ops, by family. A family keeps its declarations, verifiers, evaluators and rules together.

mod block_scaled;
mod constant;
mod control;
mod elementwise;
mod layout;
mod network;
mod quant_casts;
mod quantized;
mod reduce;
mod shape;

pub use self::block_scaled::*;
pub use self::constant::*;
pub use self::control::*;
pub use self::elementwise::*;
pub use self::layout::*;
pub use self::network::*;
pub use self::quant_casts::*;
pub use self::quantized::*;
pub use self::reduce::*;
pub use self::shape::*;
