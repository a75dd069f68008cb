/*
 * Matrix-vector products for sizes at which a call into BLAS costs more than it saves. Like BLAS,
 * these may contract to FMA and sum in an order that depends on the level.
 */
#include "kernels/level.h"

#define T f32
#include "kernels/product_loops.h"
#undef T
#define T f64
#include "kernels/product_loops.h"

const ProductKernels AT_LEVEL(products) = {
	.dot_rows = {[DT_f32] = dot_rows_f32, [DT_f64] = dot_rows_f64},
	.weigh_rows = {[DT_f32] = weigh_rows_f32, [DT_f64] = weigh_rows_f64},
};
