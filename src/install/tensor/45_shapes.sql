-- Indexing and shapes. Subscripts belong to the type, and transpose goes with the products.

--- one element, by an index for each axis or by one into the flattened tensor
CREATE FUNCTION item(t tensor, VARIADIC index bigint[] DEFAULT '{}') RETURNS float8
    STRICT COST 2 PURE(tensor_item);
--- start:stop:step along one axis; NULL is an open end
CREATE FUNCTION slice(t tensor, axis integer, start bigint, stop bigint, step bigint DEFAULT 1)
    RETURNS tensor COST 5 FUSED(slice);

-- Narrower integers widen to these by themselves, and an untyped value takes the text form.
@for I in tensor bigint[] bigint text
--- the entries at the given positions along one axis
CREATE FUNCTION take(t tensor, indices {I}, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 FUSED(take);
--- from each line along one axis, the elements at that line's own positions
CREATE FUNCTION take_along_axis(t tensor, indices {I}, axis integer) RETURNS tensor
    STRICT COST 10 FUSED(take_along_axis);
--- a new last axis that holds 1 at each index and 0 elsewhere
CREATE FUNCTION one_hot(indices {I}, depth integer, dtype text DEFAULT 'float32') RETURNS tensor
    STRICT COST 5 FUSED(one_hot);
--- t repeated the given number of times along each of its last axes
CREATE FUNCTION tile(t tensor, repeats {I}) RETURNS tensor STRICT COST 10 FUSED(tile);
@end
@for M in tensor boolean[] text
--- the entries along one axis at which the mask is true
CREATE FUNCTION compress(t tensor, mask {M}, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 FUSED(compress);
@end

--- removes every axis of length 1
CREATE FUNCTION squeeze(t tensor) RETURNS tensor STRICT COST 5 FUSED(squeeze);
--- removes one axis of length 1
CREATE FUNCTION squeeze(t tensor, axis integer) RETURNS tensor STRICT COST 5 FUSED(squeeze);
--- inserts an axis of length 1
CREATE FUNCTION expand_dims(t tensor, axis integer) RETURNS tensor
    STRICT COST 5 FUSED(expand_dims);
--- repeats t to fill a shape, as broadcasting does
CREATE FUNCTION broadcast_to(t tensor, shape integer[]) RETURNS tensor
    STRICT COST 10 FUSED(broadcast_to);

-- These two read an array of any length. The planner fuses them if it is written as ARRAY[...].
--- joins tensors along an existing axis
CREATE FUNCTION concatenate(tensors tensor[], axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 SUPPORT tensor_fusion_support PURE(tensor_concatenate);
--- joins tensors of one shape along a new axis
CREATE FUNCTION stack(tensors tensor[], axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 SUPPORT tensor_fusion_support PURE(tensor_stack);
--- joins two tensors along the first axis
CREATE FUNCTION tensor_concat(tensor, tensor) RETURNS tensor STRICT COST 10 FUSED(concat);
CREATE OPERATOR || (FUNCTION = tensor_concat, LEFTARG = tensor, RIGHTARG = tensor);

--- reverses one axis
CREATE FUNCTION flip(t tensor, axis integer) RETURNS tensor STRICT COST 10 FUSED(flip);
--- shifts entries along one axis, wrapping around
CREATE FUNCTION roll(t tensor, shift bigint, axis integer) RETURNS tensor
    STRICT COST 10 FUSED(roll);
--- extends one axis at both ends with a value
CREATE FUNCTION pad(t tensor, axis integer, before integer, after integer, value int8 DEFAULT 0)
    RETURNS tensor STRICT COST 10 FUSED(pad);
@for V in bool float8 numeric text
--- extends one axis at both ends with a value
CREATE FUNCTION pad(t tensor, axis integer, before integer, after integer, value {V})
    RETURNS tensor STRICT COST 10 FUSED(pad);
@end
--- every run of the given length along one axis, on a new last axis
CREATE FUNCTION sliding_window(t tensor, length integer, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 20 FUSED(sliding_window);
--- the diagonal of a matrix, or the matrix with a vector as its diagonal
CREATE FUNCTION diag(t tensor) RETURNS tensor STRICT COST 5 FUSED(diag);

--- a row for each entry along one axis
CREATE FUNCTION unstack(t tensor, axis integer DEFAULT 0, OUT index integer, OUT value tensor)
    RETURNS SETOF record STRICT COST 100 ROWS 100 PURE(tensor_unstack);
--- a row for each element, with its position on each axis
CREATE FUNCTION tensor_elements(t tensor, OUT index integer[], OUT value float8)
    RETURNS SETOF record STRICT COST 100 ROWS 400 PURE(tensor_elements);
