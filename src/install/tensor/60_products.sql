-- Transposes and matrix products.

--- reverses the axes
CREATE FUNCTION transpose(t tensor) RETURNS tensor STRICT COST 10 FUSED(transpose);
--- puts the axes in the given order
CREATE FUNCTION transpose(t tensor, axes integer[]) RETURNS tensor STRICT COST 10 FUSED(transpose);

--- matrix product, with NumPy's rules for vectors and batches
CREATE FUNCTION matmul(a tensor, b tensor) RETURNS tensor STRICT COST 100 FUSED(matmul);
--- each element of a times each element of b, as a matrix
CREATE FUNCTION outer_product(a tensor, b tensor) RETURNS tensor STRICT COST 100 FUSED(outer_product);
--- x times the transpose of weight
CREATE FUNCTION linear(x tensor, weight tensor) RETURNS tensor STRICT COST 100 FUSED(linear);
--- x times the transpose of weight, plus bias
CREATE FUNCTION linear(x tensor, weight tensor, bias tensor) RETURNS tensor
    STRICT COST 100 FUSED(linear);

-- The default factor is an integer, which leaves every dtype alone.
--- alpha times the matrix product, either factor of which may be transposed
CREATE FUNCTION gemm(a tensor, b tensor, alpha int4 DEFAULT 1, transpose_a boolean DEFAULT false,
    transpose_b boolean DEFAULT false) RETURNS tensor STRICT COST 100 FUSED(gemm);
@for N in int2 int8 float8
--- alpha times the matrix product, either factor of which may be transposed
CREATE FUNCTION gemm(a tensor, b tensor, alpha {N}, transpose_a boolean DEFAULT false,
    transpose_b boolean DEFAULT false) RETURNS tensor STRICT COST 100 FUSED(gemm);
@end
