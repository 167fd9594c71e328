//! What each named op computes: its [`Payload`], and the [`Notation`] of its loops.

use foldir_ir::Optional;

use super::notation::Notation;
use super::*;
use crate::common::payload::Payload::{Apply, Pool, Products, Quantized};
use crate::{ElementwiseKind as Kind, Steps};

named_ops! {
    /// A function of the elements at each position of tensors of one shape. LLVM 24 has only
    /// `linalg.elementwise` for these.
    Pointwise { loops: same_shape_loops, verify: verify_pointwise, }
    /// The natural exponential.
    Exp = "linalg.exp": Apply(Kind::Exp);
    /// The natural logarithm.
    Log = "linalg.log": Apply(Kind::Log);
    /// The magnitude.
    Abs = "linalg.abs": Apply(Kind::Abs);
    /// The value rounded up.
    Ceil = "linalg.ceil": Apply(Kind::Ceil);
    /// The value rounded down.
    Floor = "linalg.floor": Apply(Kind::Floor);
    /// The value with its sign flipped.
    NegF = "linalg.negf": Apply(Kind::NegF);
    /// One over the value.
    Reciprocal = "linalg.reciprocal": Apply(Kind::Reciprocal);
    /// The nearest whole number, with ties away from zero.
    Round = "linalg.round": Apply(Kind::Round);
    /// The square root.
    Sqrt = "linalg.sqrt": Apply(Kind::Sqrt);
    /// One over the square root.
    Rsqrt = "linalg.rsqrt": Apply(Kind::Rsqrt);
    /// The value times itself.
    Square = "linalg.square": Apply(Kind::Square);
    /// The hyperbolic tangent.
    Tanh = "linalg.tanh": Apply(Kind::Tanh);
    /// The error function.
    Erf = "linalg.erf": Apply(Kind::Erf);
    /// The sum, or for booleans whether either is true.
    Add = "linalg.add": Apply(Kind::Add);
    /// The difference.
    Sub = "linalg.sub": Apply(Kind::Sub);
    /// The product.
    Mul = "linalg.mul": Apply(Kind::Mul);
    /// The quotient, with integers read as signed.
    Div = "linalg.div": Apply(Kind::Div);
    /// The quotient of unsigned integers.
    DivUnsigned = "linalg.div_unsigned": Apply(Kind::DivUnsigned);
    /// The greater, with integers read as signed.
    Max = "linalg.max": Apply(Kind::MaxSigned);
    /// The lesser, with integers read as signed.
    Min = "linalg.min": Apply(Kind::MinSigned);
    /// The first to the power of the second.
    PowF = "linalg.powf": Apply(Kind::PowF);
    /// The second if the first is true, and else the third.
    Select = "linalg.select": Apply(Kind::Select);
}

named_ops! {
    /// A sum of products, which is added to the output.
    Product { loops: noted_loops, verify: verify_named, }
    /// The sum of the products of two vectors.
    Dot = "linalg.dot": Products, "k: k, k ->";
    /// A matrix times a vector.
    Matvec = "linalg.matvec": Products, "mk: m k, k -> m";
    /// A vector times a matrix.
    Vecmat = "linalg.vecmat": Products, "nk: k, k n -> n";
    /// Matrices times vectors.
    BatchMatvec = "linalg.batch_matvec": Products, "bmk: b m k, b k -> b m";
    /// Vectors times matrices.
    BatchVecmat = "linalg.batch_vecmat": Products, "bnk: b k, b k n -> b n";
    /// A tiled matrix times the transpose of another.
    Mmt4D = "linalg.mmt4d": Products, "MNKmnk: M K m k, N K n k -> M N m n";
    /// Tiled matrices times the transposes of others.
    BatchMmt4D = "linalg.batch_mmt4d": Products, "bMNKmnk: b M K m k, b N K n k -> b M N m n";
    /// A matrix product, with zero points.
    QuantizedMatmul = "linalg.quantized_matmul": Quantized, "mnk: m k, k n -> m n";
    /// Matrix products, with zero points.
    QuantizedBatchMatmul = "linalg.quantized_batch_matmul":
        Quantized, "bmnk: b m k, b k n -> b m n";
    /// A convolution of one channel in one dimension.
    Conv1D = "linalg.conv_1d": Products, "wk: w+k, k -> w";
    /// A convolution of one channel in two dimensions.
    Conv2D = "linalg.conv_2d": Products, "hwjk: h+j w+k, j k -> h w";
    /// A convolution of one channel in three dimensions.
    Conv3D = "linalg.conv_3d": Products, "dhwijk: d+i h+j w+k, i j k -> d h w";
}

named_ops! {
    /// A window that slides over the first input, which is not padded. The second input is the
    /// filter of a convolution, or gives a pool the shape of its window.
    Windowed {
        attributes: (strides: Optional<Steps>, dilations: Optional<Steps>),
        loops: noted_loops,
        verify: verify_windowed,
    }
    /// A convolution of NWC by WCF.
    Conv1DNwcWcf = "linalg.conv_1d_nwc_wcf": Products, "nwfkc: n w+k c, k c f -> n w f";
    /// A convolution of NCW by FCW.
    Conv1DNcwFcw = "linalg.conv_1d_ncw_fcw": Products, "nfwck: n c w+k, f c k -> n f w";
    /// A convolution of NHWC by HWCF.
    Conv2DNhwcHwcf = "linalg.conv_2d_nhwc_hwcf":
        Products, "nhwfjkc: n h+j w+k c, j k c f -> n h w f";
    /// A convolution of NHWC by HWCF, with zero points.
    Conv2DNhwcHwcfQ = "linalg.conv_2d_nhwc_hwcf_q":
        Quantized, "nhwfjkc: n h+j w+k c, j k c f -> n h w f";
    /// A convolution of NHWC by FHWC.
    Conv2DNhwcFhwc = "linalg.conv_2d_nhwc_fhwc":
        Products, "nhwfjkc: n h+j w+k c, f j k c -> n h w f";
    /// A convolution of NHWC by FHWC, with zero points.
    Conv2DNhwcFhwcQ = "linalg.conv_2d_nhwc_fhwc_q":
        Quantized, "nhwfjkc: n h+j w+k c, f j k c -> n h w f";
    /// A convolution of NCHW by FCHW.
    Conv2DNchwFchw = "linalg.conv_2d_nchw_fchw":
        Products, "nfhwcjk: n c h+j w+k, f c j k -> n f h w";
    /// A convolution of NCHW by FCHW, with zero points.
    Conv2DNchwFchwQ = "linalg.conv_2d_nchw_fchw_q":
        Quantized, "nfhwcjk: n c h+j w+k, f c j k -> n f h w";
    /// A grouped convolution of NGCHW by FGCHW.
    Conv2DNgchwFgchw = "linalg.conv_2d_ngchw_fgchw":
        Products, "ngfhwcjk: n g c h+j w+k, f g c j k -> n g f h w";
    /// A grouped convolution of NGCHW by GFCHW.
    Conv2DNgchwGfchw = "linalg.conv_2d_ngchw_gfchw":
        Products, "ngfhwcjk: n g c h+j w+k, g f c j k -> n g f h w";
    /// A grouped convolution of NGCHW by GFCHW, with zero points.
    Conv2DNgchwGfchwQ = "linalg.conv_2d_ngchw_gfchw_q":
        Quantized, "ngfhwcjk: n g c h+j w+k, g f c j k -> n g f h w";
    /// A grouped convolution of NHWGC by GFHWC.
    Conv2DNhwgcGfhwc = "linalg.conv_2d_nhwgc_gfhwc":
        Products, "nhwgfjkc: n h+j w+k g c, g f j k c -> n h w g f";
    /// A grouped convolution of NHWGC by GFHWC, with zero points.
    Conv2DNhwgcGfhwcQ = "linalg.conv_2d_nhwgc_gfhwc_q":
        Quantized, "nhwgfjkc: n h+j w+k g c, g f j k c -> n h w g f";
    /// A convolution of NDHWC by DHWCF.
    Conv3DNdhwcDhwcf = "linalg.conv_3d_ndhwc_dhwcf":
        Products, "ndhwfijkc: n d+i h+j w+k c, i j k c f -> n d h w f";
    /// A convolution of NDHWC by DHWCF, with zero points.
    Conv3DNdhwcDhwcfQ = "linalg.conv_3d_ndhwc_dhwcf_q":
        Quantized, "ndhwfijkc: n d+i h+j w+k c, i j k c f -> n d h w f";
    /// A convolution of NCDHW by FCDHW.
    Conv3DNcdhwFcdhw = "linalg.conv_3d_ncdhw_fcdhw":
        Products, "nfdhwcijk: n c d+i h+j w+k, f c i j k -> n f d h w";
    /// A depthwise convolution of NWC by WC.
    DepthwiseConv1DNwcWc = "linalg.depthwise_conv_1d_nwc_wc":
        Products, "nwck: n w+k c, k c -> n w c";
    /// A depthwise convolution of NCW by CW.
    DepthwiseConv1DNcwCw = "linalg.depthwise_conv_1d_ncw_cw":
        Products, "nwck: n c w+k, c k -> n c w";
    /// A depthwise convolution of NWC by WCM.
    DepthwiseConv1DNwcWcm = "linalg.depthwise_conv_1d_nwc_wcm":
        Products, "nwcmk: n w+k c, k c m -> n w c m";
    /// A depthwise convolution of NHWC by HWC.
    DepthwiseConv2DNhwcHwc = "linalg.depthwise_conv_2d_nhwc_hwc":
        Products, "nhwcjk: n h+j w+k c, j k c -> n h w c";
    /// A depthwise convolution of NHWC by HWC, with zero points.
    DepthwiseConv2DNhwcHwcQ = "linalg.depthwise_conv_2d_nhwc_hwc_q":
        Quantized, "nhwcjk: n h+j w+k c, j k c -> n h w c";
    /// A depthwise convolution of NCHW by CHW.
    DepthwiseConv2DNchwChw = "linalg.depthwise_conv_2d_nchw_chw":
        Products, "nhwcjk: n c h+j w+k, c j k -> n c h w";
    /// A depthwise convolution of NHWC by HWCM.
    DepthwiseConv2DNhwcHwcm = "linalg.depthwise_conv_2d_nhwc_hwcm":
        Products, "nhwcmjk: n h+j w+k c, j k c m -> n h w c m";
    /// A depthwise convolution of NHWC by HWCM, with zero points.
    DepthwiseConv2DNhwcHwcmQ = "linalg.depthwise_conv_2d_nhwc_hwcm_q":
        Quantized, "nhwcmjk: n h+j w+k c, j k c m -> n h w c m";
    /// A depthwise convolution of NDHWC by DHWC.
    DepthwiseConv3DNdhwcDhwc = "linalg.depthwise_conv_3d_ndhwc_dhwc":
        Products, "ndhwijkc: n d+i h+j w+k c, i j k c -> n d h w c";
    /// A depthwise convolution of NCDHW by CDHW.
    DepthwiseConv3DNcdhwCdhw = "linalg.depthwise_conv_3d_ncdhw_cdhw":
        Products, "ndhwijkc: n c d+i h+j w+k, c i j k -> n c d h w";
    /// A depthwise convolution of NDHWC by DHWCM.
    DepthwiseConv3DNdhwcDhwcm = "linalg.depthwise_conv_3d_ndhwc_dhwcm":
        Products, "ndhwmijkc: n d+i h+j w+k c, i j k c m -> n d h w c m";
    /// The sum of each window of NWC.
    PoolingNwcSum = "linalg.pooling_nwc_sum": Pool(Kind::Add), "nwck: n w+k c, k -> n w c";
    /// The greatest of each window of NWC.
    PoolingNwcMax = "linalg.pooling_nwc_max": Pool(Kind::MaxSigned), "nwck: n w+k c, k -> n w c";
    /// The least of each window of NWC.
    PoolingNwcMin = "linalg.pooling_nwc_min": Pool(Kind::MinSigned), "nwck: n w+k c, k -> n w c";
    /// The unsigned greatest of each window of NWC.
    PoolingNwcMaxUnsigned = "linalg.pooling_nwc_max_unsigned":
        Pool(Kind::MaxUnsigned), "nwck: n w+k c, k -> n w c";
    /// The unsigned least of each window of NWC.
    PoolingNwcMinUnsigned = "linalg.pooling_nwc_min_unsigned":
        Pool(Kind::MinUnsigned), "nwck: n w+k c, k -> n w c";
    /// The sum of each window of NCW.
    PoolingNcwSum = "linalg.pooling_ncw_sum": Pool(Kind::Add), "ncwk: n c w+k, k -> n c w";
    /// The greatest of each window of NCW.
    PoolingNcwMax = "linalg.pooling_ncw_max": Pool(Kind::MaxSigned), "ncwk: n c w+k, k -> n c w";
    /// The sum of each window of NHWC.
    PoolingNhwcSum = "linalg.pooling_nhwc_sum":
        Pool(Kind::Add), "nhwcjk: n h+j w+k c, j k -> n h w c";
    /// The greatest of each window of NHWC.
    PoolingNhwcMax = "linalg.pooling_nhwc_max":
        Pool(Kind::MaxSigned), "nhwcjk: n h+j w+k c, j k -> n h w c";
    /// The least of each window of NHWC.
    PoolingNhwcMin = "linalg.pooling_nhwc_min":
        Pool(Kind::MinSigned), "nhwcjk: n h+j w+k c, j k -> n h w c";
    /// The unsigned greatest of each window of NHWC.
    PoolingNhwcMaxUnsigned = "linalg.pooling_nhwc_max_unsigned":
        Pool(Kind::MaxUnsigned), "nhwcjk: n h+j w+k c, j k -> n h w c";
    /// The unsigned least of each window of NHWC.
    PoolingNhwcMinUnsigned = "linalg.pooling_nhwc_min_unsigned":
        Pool(Kind::MinUnsigned), "nhwcjk: n h+j w+k c, j k -> n h w c";
    /// The sum of each window of NCHW.
    PoolingNchwSum = "linalg.pooling_nchw_sum":
        Pool(Kind::Add), "nchwjk: n c h+j w+k, j k -> n c h w";
    /// The greatest of each window of NCHW.
    PoolingNchwMax = "linalg.pooling_nchw_max":
        Pool(Kind::MaxSigned), "nchwjk: n c h+j w+k, j k -> n c h w";
    /// The sum of each window of NDHWC.
    PoolingNdhwcSum = "linalg.pooling_ndhwc_sum":
        Pool(Kind::Add), "ndhwcijk: n d+i h+j w+k c, i j k -> n d h w c";
    /// The greatest of each window of NDHWC.
    PoolingNdhwcMax = "linalg.pooling_ndhwc_max":
        Pool(Kind::MaxSigned), "ndhwcijk: n d+i h+j w+k c, i j k -> n d h w c";
    /// The least of each window of NDHWC.
    PoolingNdhwcMin = "linalg.pooling_ndhwc_min":
        Pool(Kind::MinSigned), "ndhwcijk: n d+i h+j w+k c, i j k -> n d h w c";
}
