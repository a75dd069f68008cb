-- Making feature vectors from the columns of a row.

--- numbers, booleans, arrays and flattened tensors, joined into one float32 vector
CREATE FUNCTION tensor_features(VARIADIC columns "any") RETURNS tensor COST 10 FUSED(tensor_features);

--- a float32 vector with 1 at the value's category, and 0 elsewhere
CREATE FUNCTION encode_one_hot(value anycompatible, categories anycompatiblearray) RETURNS tensor
    COST 10 FUSED(encode_one_hot);
--- a float32 vector with 1 at each item's category, and 0 elsewhere
CREATE FUNCTION encode_multi_hot(items anycompatiblearray, categories anycompatiblearray)
    RETURNS tensor COST 20 FUSED(encode_multi_hot);
--- signed counts of tokens in a float32 vector, as scikit-learn's FeatureHasher gives
CREATE FUNCTION encode_hashed(tokens text[], width integer) RETURNS tensor
    COST 20 FUSED(encode_hashed);

@for F in tensor float8 text
--- t with each NaN replaced by the element of fill at its place
CREATE FUNCTION fill_nan(t tensor, fill {F}) RETURNS tensor STRICT COST 7 FUSED(fill_nan);
@end

-- An untyped argument takes the text form.
@for I in tensor bigint[] bigint text
@for U in tensor bigint float8 text
--- t with the entries at the given positions along one axis replaced
CREATE FUNCTION scatter(t tensor, indices {I}, updates {U}, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 FUSED(scatter);
--- t with updates added to the entries at the given positions along one axis
CREATE FUNCTION scatter_add(t tensor, indices {I}, updates {U}, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 FUSED(scatter_add);
@end
@end
--- how often each integer from 0 up occurs in a vector
CREATE FUNCTION bincount(t tensor, length integer DEFAULT NULL) RETURNS tensor
    COST 10 FUSED(bincount);
--- the position of each element that is not zero, as a row of a matrix
CREATE FUNCTION argwhere(t tensor) RETURNS tensor STRICT COST 10 FUSED(argwhere);

--- several quantiles along an axis, on a new first axis
CREATE FUNCTION reduce_quantiles(t tensor, q float8[], axis integer, skip_nan boolean DEFAULT false)
    RETURNS tensor STRICT COST 50 FUSED(reduce_quantiles);

--- sums of products over labelled axes, as numpy.einsum
CREATE FUNCTION einsum(equation text, VARIADIC operands "any") RETURNS tensor
    STRICT COST 100 FUSED(einsum);
