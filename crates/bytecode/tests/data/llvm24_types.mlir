func.func private @f(
  token,
  !quant.uniform<si8:f32, 0.5>, !quant.uniform<ui8:f32, 0.5>, !quant.uniform<u8:f32, 0.5>,
  !quant.uniform<f8E5M2:f32:0, {0.5}>,
  !quant.uniform<!quant.quantile<ui1:f32, {-1.0, 1.0}>:f32, 0.5>,
  !quant.uniform<!quant.quantile<i2:f16, {-1.0, 0.5, 2.0}, <-1:1>>:f32, 0.5>,
  !quant.uniform<!quant.quantile<i2:f16, {-1.0, 0.5, 2.0}, <-1:1>><0:1>:f32, 0.5>
)
