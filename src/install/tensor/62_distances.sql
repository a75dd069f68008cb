-- Distances and similarities, spelled as pgvector spells them.

--- Euclidean distance
CREATE FUNCTION l2_distance(a tensor, b tensor) RETURNS float8
    STRICT COST 10 FUSED(l2_distance);
--- sum of absolute differences
CREATE FUNCTION l1_distance(a tensor, b tensor) RETURNS float8
    STRICT COST 10 FUSED(l1_distance);
--- one minus the cosine of the angle, or NaN if a norm is 0
CREATE FUNCTION cosine_distance(a tensor, b tensor) RETURNS float8
    STRICT COST 10 FUSED(cosine_distance);
--- the number of differing bits of two uint8 or two bool tensors
CREATE FUNCTION hamming_distance(a tensor, b tensor) RETURNS float8
    STRICT COST 10 FUSED(hamming_distance);
--- sum of products
CREATE FUNCTION inner_product(a tensor, b tensor) RETURNS float8
    STRICT COST 10 FUSED(inner_product);
--- the inner product negated, so that the most similar sorts first
CREATE FUNCTION tensor_negative_inner_product(a tensor, b tensor) RETURNS float8
    STRICT COST 10 FUSED(negative_inner_product);

@for D(symbol:function) in <->:l2_distance <+>:l1_distance <=>:cosine_distance <#>:tensor_negative_inner_product <~>:hamming_distance
CREATE OPERATOR {D.symbol} (LEFTARG = tensor, RIGHTARG = tensor,
    FUNCTION = {D.function}, COMMUTATOR = {D.symbol});
@end

--- the l2, l1, cosine, inner_product or hamming distance from each row of a to each row of b
CREATE FUNCTION pairwise_distance(a tensor, b tensor, metric text DEFAULT 'l2') RETURNS tensor
    STRICT COST 100 FUSED(pairwise_distance);
--- the sum, over the query's rows, of the best inner product with a row of the document
CREATE FUNCTION maxsim(query tensor, document tensor) RETURNS float8
    STRICT COST 1000 FUSED(maxsim);
--- the same by inner_product, or by hamming, whose least distances are summed and negated
CREATE FUNCTION maxsim(query tensor, document tensor, metric text) RETURNS float8
    STRICT COST 1000 FUSED(maxsim);
