//! The operators of neural networks, in which each result depends on many elements.

mod convolution;
mod fourier;
mod linear;
mod matmul;
pub(crate) mod peepholes;
mod pool;
mod resize;

pub use self::convolution::*;
pub use self::fourier::*;
pub use self::matmul::*;
pub use self::pool::*;
pub use self::resize::*;
