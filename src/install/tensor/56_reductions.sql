-- Reductions and other functions within one tensor.
--
-- An untyped second argument could be an axis, a list of axes or skip_nan. The text forms settle
-- that, and read it as one of the first two.

@for F(name:noun:cost) in sum:sum:10 prod:product:10 mean:mean:10 min:minimum:10 max:maximum:10 median:median:50
--- the {F.noun} of all elements
CREATE FUNCTION reduce_{F.name}(t tensor, skip_nan boolean DEFAULT false) RETURNS float8
    STRICT COST {F.cost} FUSED(reduce_{F.name});
@for A(name:type) in axis:integer axes:integer[] axis:text
--- the {F.noun} along the given {A.name}
CREATE FUNCTION reduce_{F.name}(t tensor, {A.name} {A.type}, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST {F.cost} FUSED(reduce_{F.name}_along);
@end
@end

@for F(name:noun:option:option_type:option_default) in reduce_var:variance:ddof:integer:0 reduce_std:deviation:ddof:integer:0 norm:p-norm:p:float8:2
--- the {F.noun} of all elements
CREATE FUNCTION {F.name}(t tensor, skip_nan boolean DEFAULT false,
    {F.option} {F.option_type} DEFAULT {F.option_default})
    RETURNS float8 STRICT COST 10 FUSED({F.name});
@for A(name:type) in axis:integer axes:integer[] axis:text
--- the {F.noun} along the given {A.name}
CREATE FUNCTION {F.name}(t tensor, {A.name} {A.type}, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false, {F.option} {F.option_type} DEFAULT {F.option_default})
    RETURNS tensor
    STRICT COST 10 FUSED({F.name}_along);
@end
@end

--- ln(sum(exp(t))), without overflow
CREATE FUNCTION reduce_logsumexp(t tensor) RETURNS float8
    STRICT COST 30 FUSED(reduce_logsumexp);
--- how many elements are not zero
CREATE FUNCTION count_nonzero(t tensor) RETURNS integer STRICT COST 10 FUSED(count_nonzero);
@for A(name:type) in axis:integer axes:integer[] axis:text
--- ln(sum(exp(t))) along the given {A.name}, without overflow
CREATE FUNCTION reduce_logsumexp(t tensor, {A.name} {A.type}, keepdims boolean DEFAULT false)
    RETURNS tensor STRICT COST 30 FUSED(reduce_logsumexp_along);
--- how many elements along the given {A.name} are not zero
CREATE FUNCTION count_nonzero(t tensor, {A.name} {A.type}, keepdims boolean DEFAULT false)
    RETURNS tensor STRICT COST 10 FUSED(count_nonzero_along);
@end

@for F(name:quantifier) in any:any all:every
--- whether {F.quantifier} element is non-zero
CREATE FUNCTION reduce_{F.name}(t tensor) RETURNS boolean
    STRICT COST 10 FUSED(reduce_{F.name});
@for A(name:type) in axis:integer axes:integer[] axis:text
--- whether {F.quantifier} element along the given {A.name} is non-zero
CREATE FUNCTION reduce_{F.name}(t tensor, {A.name} {A.type}, keepdims boolean DEFAULT false)
    RETURNS tensor
    STRICT COST 10 FUSED(reduce_{F.name}_along);
@end
@end

@for F in min max
--- the position of the first {F}imum in the flattened tensor
CREATE FUNCTION arg{F}(t tensor) RETURNS integer STRICT COST 10 FUSED(arg{F});
--- the position of the first {F}imum along an axis
CREATE FUNCTION arg{F}(t tensor, axis integer, keepdims boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 FUSED(arg{F}_along);
@end

--- the value a fraction q of the way through the sorted elements
CREATE FUNCTION reduce_quantile(t tensor, q float8) RETURNS float8
    STRICT COST 50 FUSED(reduce_quantile);
--- the value a fraction q of the way through the sorted elements along an axis
CREATE FUNCTION reduce_quantile(t tensor, q float8, axis integer) RETURNS tensor
    STRICT COST 50 FUSED(reduce_quantile);

-- The default factor is an integer, which leaves every dtype alone.
--- scale times the sum over every axis but one
CREATE FUNCTION reduce_to_1d(t tensor, axis integer, scale int4 DEFAULT 1) RETURNS tensor
    STRICT COST 10 FUSED(reduce_to_1d);
@for N in int2 int8 float8
--- scale times the sum over every axis but one
CREATE FUNCTION reduce_to_1d(t tensor, axis integer, scale {N}) RETURNS tensor
    STRICT COST 10 FUSED(reduce_to_1d);
@end

@for F(name:noun) in sum:sums prod:products
--- running {F.noun} along an axis
CREATE FUNCTION cum{F.name}(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 20 FUSED(cum{F.name});
@end
--- each element minus the one before it along an axis
CREATE FUNCTION diff(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 10 FUSED(diff);

--- exp(t) divided by its sum along an axis, without overflow
CREATE FUNCTION softmax(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 30 FUSED(softmax);
--- ln(softmax(t)), without underflow
CREATE FUNCTION log_softmax(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 30 FUSED(log_softmax);
--- t divided by its Euclidean norm along an axis; zeros stay zeros
CREATE FUNCTION l2_normalize(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 10 FUSED(l2_normalize);
--- (t - mean) / sqrt(variance + eps) along the last axis
CREATE FUNCTION layer_norm(t tensor, eps float8 DEFAULT 1e-5) RETURNS tensor
    STRICT COST 15 FUSED(layer_norm);

--- the elements in order along an axis, with NaN last
CREATE FUNCTION sort(t tensor, axis integer DEFAULT -1, descending boolean DEFAULT false)
    RETURNS tensor STRICT COST 100 FUSED(sort);
--- the positions that would sort an axis, equal elements keeping their order
CREATE FUNCTION argsort(t tensor, axis integer DEFAULT -1, descending boolean DEFAULT false)
    RETURNS tensor STRICT COST 100 FUSED(argsort);
--- the k largest elements along an axis, largest first, and their positions
CREATE FUNCTION top_k(t tensor, k integer, axis integer DEFAULT -1, OUT scores tensor,
    OUT indices tensor) STRICT COST 50 FUSED(top_k);

--- each element's place among ordered edges, as numpy.digitize
CREATE FUNCTION bucketize(t tensor, edges tensor) RETURNS tensor
    STRICT COST 50 FUSED(bucketize);
-- A bigint end stays exact. With all four pairs, an untyped end beside it is still a float8.
@for LOW in int8 float8
@for HIGH in int8 float8
--- how many elements fall in each of several equal bins from low to high
CREATE FUNCTION histogram(t tensor, bins integer, low {LOW}, high {HIGH}) RETURNS tensor
    STRICT COST 50 FUSED(histogram);
@end
@end
