-- Fills, constructors and reshaping.

-- An untyped value takes the text form, and so stays exact.
@for V in bool int8 float8 numeric text
--- t's shape and dtype, holding a finite value
CREATE FUNCTION fill_like(t tensor, value {V}, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 FUSED(fill_like);
--- t's shape and dtype, holding a value that may be NaN or infinite
CREATE FUNCTION full_like(t tensor, value {V}, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 FUSED(full_like);
--- as fill_like, with a shape whose output_axis takes t's length on input_axis
CREATE FUNCTION fill_batch_like(t tensor, shape integer[], value {V}, dtype text DEFAULT NULL,
    input_axis integer DEFAULT 0, output_axis integer DEFAULT 0) RETURNS tensor
    COST 5 PURE(tensor_fill_batch_like);
--- a tensor holding one value
CREATE FUNCTION tensor_full(shape integer[], value {V}, dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 PURE(tensor_full);
@end

@for WHAT in zeros ones
--- t's shape and dtype, holding {WHAT}
CREATE FUNCTION {WHAT}_like(t tensor, dtype text DEFAULT NULL) RETURNS tensor COST 5 FUSED({WHAT}_like);
--- a tensor of {WHAT}
CREATE FUNCTION tensor_{WHAT}(shape integer[], dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 PURE(tensor_{WHAT});
@end

--- the n by n identity matrix
CREATE FUNCTION tensor_eye(n integer, dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 PURE(tensor_eye);
-- A bigint end stays exact. With all four pairs, an untyped end beside it is still a float8.
@for START in int8 float8
@for STOP in int8 float8
--- count evenly spaced values from start to stop, both included
CREATE FUNCTION tensor_linspace(start {START}, stop {STOP}, count integer,
    dtype text DEFAULT 'float64') RETURNS tensor STRICT COST 10 PURE(tensor_linspace);
@end
@end
@for N in int8 float8
--- values from start up to but not including stop
CREATE FUNCTION tensor_arange(start {N}, stop {N}, step {N} DEFAULT 1, dtype text DEFAULT 'float64')
    RETURNS tensor STRICT COST 10 PURE(tensor_arange);
@end

-- Without a seed these draw on random(), whose state is the leader's alone.
@for KIND(name:distribution) in random:uniform randn:normal
--- standard {KIND.distribution} random values; without a seed they follow setseed
CREATE FUNCTION tensor_{KIND.name}(shape integer[], seed bigint DEFAULT NULL,
    dtype text DEFAULT 'float64') RETURNS tensor
    VOLATILE PARALLEL RESTRICTED COST 50 IN_C(tensor_{KIND.name});
@end

--- the same data in another shape, in which one length may be -1
CREATE FUNCTION reshape(t tensor, shape integer[]) RETURNS tensor STRICT COST 5 FUSED(reshape);
--- the same data on one axis
CREATE FUNCTION flatten(t tensor) RETURNS tensor STRICT COST 5 FUSED(flatten);
--- lhs's data, with a range of its axes replaced by a range of rhs's
CREATE FUNCTION reshape_like(lhs tensor, rhs tensor, lhs_begin integer DEFAULT 0,
    lhs_end integer DEFAULT NULL, rhs_begin integer DEFAULT 0, rhs_end integer DEFAULT NULL)
    RETURNS tensor COST 5 FUSED(reshape_like);
