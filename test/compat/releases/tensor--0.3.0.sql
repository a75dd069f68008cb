\echo Use "CREATE EXTENSION" to load this file. \quit
CREATE TYPE tensor;
CREATE FUNCTION tensor_in(cstring, oid, integer) RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_in';
COMMENT ON FUNCTION tensor_in(cstring, oid, integer) IS 'reads a tensor from text';
CREATE FUNCTION tensor_out(tensor) RETURNS cstring STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_out';
COMMENT ON FUNCTION tensor_out(tensor) IS 'writes a tensor as text';
CREATE FUNCTION tensor_recv(internal, oid, integer) RETURNS tensor STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_recv';
COMMENT ON FUNCTION tensor_recv(internal, oid, integer) IS 'reads a tensor from its binary form';
CREATE FUNCTION tensor_send(tensor) RETURNS bytea STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_send';
COMMENT ON FUNCTION tensor_send(tensor) IS 'writes a tensor in its binary form';
CREATE FUNCTION tensor_typmod_in(cstring[]) RETURNS integer STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_typmod_in';
COMMENT ON FUNCTION tensor_typmod_in(cstring[]) IS 'packs a dtype and a shape into a type modifier';
CREATE FUNCTION tensor_typmod_out(integer) RETURNS cstring STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_typmod_out';
COMMENT ON FUNCTION tensor_typmod_out(integer) IS 'spells out a type modifier';
CREATE FUNCTION tensor_subscript_handler(internal) RETURNS internal
    STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_subscript_handler';
COMMENT ON FUNCTION tensor_subscript_handler(internal) IS 'reads and assigns t[i] and t[i:j]';
CREATE TYPE tensor (
    INPUT = tensor_in, OUTPUT = tensor_out, RECEIVE = tensor_recv, SEND = tensor_send,
    TYPMOD_IN = tensor_typmod_in, TYPMOD_OUT = tensor_typmod_out, SUBSCRIPT = tensor_subscript_handler,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external, CATEGORY = 'N');
COMMENT ON TYPE tensor IS 'dense n-dimensional array with a dtype and a shape';
CREATE FUNCTION tensor_fusion_support(internal) RETURNS internal STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fusion_support';
COMMENT ON FUNCTION tensor_fusion_support(internal) IS 'planner support for functions that fuse';
CREATE FUNCTION tensor_cost_support(internal) RETURNS internal STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_cost_support';
COMMENT ON FUNCTION tensor_cost_support(internal) IS 'planner support for functions whose cost follows the size of their tensors';
CREATE FUNCTION tensor_fused(program text, VARIADIC inputs "any") RETURNS tensor
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fused';
COMMENT ON FUNCTION tensor_fused(program text, VARIADIC inputs "any") IS 'evaluates a program such as ''($1 - $2) * $3'' in one pass; the planner writes these calls';
CREATE FUNCTION dtype(t tensor) RETURNS text STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_dtype';
COMMENT ON FUNCTION dtype(t tensor) IS 'name of the dtype';
CREATE FUNCTION shape(t tensor) RETURNS integer[] STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_shape';
COMMENT ON FUNCTION shape(t tensor) IS 'length of each axis';
CREATE FUNCTION ndim(t tensor) RETURNS integer STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_ndim';
COMMENT ON FUNCTION ndim(t tensor) IS 'number of axes';
CREATE FUNCTION size(t tensor) RETURNS integer STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_size';
COMMENT ON FUNCTION size(t tensor) IS 'number of elements';
CREATE FUNCTION size(t tensor, axis integer) RETURNS integer STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_size';
COMMENT ON FUNCTION size(t tensor, axis integer) IS 'length of one axis';
CREATE FUNCTION describe(t tensor) RETURNS text STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_describe';
COMMENT ON FUNCTION describe(t tensor) IS 'one line with the dtype, shape, minimum, mean, maximum, count of NaN and first values';
CREATE FUNCTION pretty(t tensor) RETURNS text STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_pretty';
COMMENT ON FUNCTION pretty(t tensor) IS 'the dtype, the shape and an aligned grid of the values, shortened past 1,000 elements';
CREATE FUNCTION plot(t tensor, width integer DEFAULT 60) RETURNS text
    STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_plot';
COMMENT ON FUNCTION plot(t tensor, width integer) IS 'a line of bars for a vector, or a shaded grid for a matrix, with its range';
CREATE FUNCTION tensor_info(OUT name text, OUT value text) RETURNS SETOF record
    VOLATILE PARALLEL RESTRICTED ROWS 5 LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_info';
COMMENT ON FUNCTION tensor_info(OUT name text, OUT value text) IS 'the version, SIMD level, BLAS and GPU in use';
CREATE FUNCTION tensor_stats(OUT name text, OUT value text) RETURNS SETOF record
    VOLATILE PARALLEL RESTRICTED ROWS 8 LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_stats';
COMMENT ON FUNCTION tensor_stats(OUT name text, OUT value text) IS 'this connection''s counters';
CREATE FUNCTION tensor_equality_support(internal) RETURNS internal
    STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_equality_support';
COMMENT ON FUNCTION tensor_equality_support(internal) IS 'planner support for = and <>';
CREATE FUNCTION tensor_comparand(anyelement, text) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_comparand';
COMMENT ON FUNCTION tensor_comparand(anyelement, text) IS 'rounds a tensor or an array that = compares with a column of this float dtype';
CREATE FUNCTION tensor_comparands(anyarray, text) RETURNS tensor[]
    STRICT COST 70 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_comparands';
COMMENT ON FUNCTION tensor_comparands(anyarray, text) IS 'rounds the tensors that = ANY compares with a column of this float dtype';
CREATE FUNCTION tensor_eq(tensor, tensor) RETURNS boolean
    STRICT COST 5 SUPPORT tensor_equality_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_whole_eq';
COMMENT ON FUNCTION tensor_eq(tensor, tensor) IS 'whether shapes and values are the same';
CREATE FUNCTION tensor_ne(tensor, tensor) RETURNS boolean
    STRICT COST 5 SUPPORT tensor_equality_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_whole_ne';
COMMENT ON FUNCTION tensor_ne(tensor, tensor) IS 'whether shapes or values differ';
CREATE OPERATOR = (FUNCTION = tensor_eq, LEFTARG = tensor, RIGHTARG = tensor, COMMUTATOR = =,
    NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
CREATE OPERATOR <> (FUNCTION = tensor_ne, LEFTARG = tensor, RIGHTARG = tensor, COMMUTATOR = <>,
    NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);
CREATE FUNCTION tensor_eqsel(internal, oid, internal, integer) RETURNS float8
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_eqsel';
COMMENT ON FUNCTION tensor_eqsel(internal, oid, internal, integer) IS 'eqsel for comparisons of one element';
CREATE FUNCTION tensor_neqsel(internal, oid, internal, integer) RETURNS float8
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_neqsel';
COMMENT ON FUNCTION tensor_neqsel(internal, oid, internal, integer) IS 'neqsel for comparisons of one element';
CREATE FUNCTION tensor_scalarltsel(internal, oid, internal, integer) RETURNS float8
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_scalarltsel';
COMMENT ON FUNCTION tensor_scalarltsel(internal, oid, internal, integer) IS 'scalarltsel for comparisons of one element';
CREATE FUNCTION tensor_scalarlesel(internal, oid, internal, integer) RETURNS float8
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_scalarlesel';
COMMENT ON FUNCTION tensor_scalarlesel(internal, oid, internal, integer) IS 'scalarlesel for comparisons of one element';
CREATE FUNCTION tensor_scalargtsel(internal, oid, internal, integer) RETURNS float8
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_scalargtsel';
COMMENT ON FUNCTION tensor_scalargtsel(internal, oid, internal, integer) IS 'scalargtsel for comparisons of one element';
CREATE FUNCTION tensor_scalargesel(internal, oid, internal, integer) RETURNS float8
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_scalargesel';
COMMENT ON FUNCTION tensor_scalargesel(internal, oid, internal, integer) IS 'scalargesel for comparisons of one element';
CREATE FUNCTION tensor_eqjoinsel(internal, oid, internal, smallint, internal) RETURNS float8
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_eqjoinsel';
COMMENT ON FUNCTION tensor_eqjoinsel(internal, oid, internal, smallint, internal) IS 'eqjoinsel for comparisons of one element';
CREATE FUNCTION tensor_neqjoinsel(internal, oid, internal, smallint, internal) RETURNS float8
    STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_neqjoinsel';
COMMENT ON FUNCTION tensor_neqjoinsel(internal, oid, internal, smallint, internal) IS 'neqjoinsel for comparisons of one element';
CREATE FUNCTION tensor_order_lt(tensor, tensor) RETURNS boolean
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_whole_lt';
COMMENT ON FUNCTION tensor_order_lt(tensor, tensor) IS 'a *< b in the order of rank, shape and values';
CREATE OPERATOR *< (FUNCTION = tensor_order_lt, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = *>, NEGATOR = *>=,
    RESTRICT = scalarltsel, JOIN = scalarltjoinsel);
CREATE FUNCTION tensor_lt(tensor, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_lt';
COMMENT ON FUNCTION tensor_lt(tensor, tensor) IS 'a < b for tensors of one element';
CREATE OPERATOR < (FUNCTION = tensor_lt, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = >, NEGATOR = >=,
    RESTRICT = tensor_scalarltsel, JOIN = scalarltjoinsel);
CREATE FUNCTION tensor_order_le(tensor, tensor) RETURNS boolean
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_whole_le';
COMMENT ON FUNCTION tensor_order_le(tensor, tensor) IS 'a *<= b in the order of rank, shape and values';
CREATE OPERATOR *<= (FUNCTION = tensor_order_le, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = *>=, NEGATOR = *>,
    RESTRICT = scalarlesel, JOIN = scalarlejoinsel);
CREATE FUNCTION tensor_le(tensor, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_le';
COMMENT ON FUNCTION tensor_le(tensor, tensor) IS 'a <= b for tensors of one element';
CREATE OPERATOR <= (FUNCTION = tensor_le, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = >=, NEGATOR = >,
    RESTRICT = tensor_scalarlesel, JOIN = scalarlejoinsel);
CREATE FUNCTION tensor_order_gt(tensor, tensor) RETURNS boolean
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_whole_gt';
COMMENT ON FUNCTION tensor_order_gt(tensor, tensor) IS 'a *> b in the order of rank, shape and values';
CREATE OPERATOR *> (FUNCTION = tensor_order_gt, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = *<, NEGATOR = *<=,
    RESTRICT = scalargtsel, JOIN = scalargtjoinsel);
CREATE FUNCTION tensor_gt(tensor, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_gt';
COMMENT ON FUNCTION tensor_gt(tensor, tensor) IS 'a > b for tensors of one element';
CREATE OPERATOR > (FUNCTION = tensor_gt, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = <, NEGATOR = <=,
    RESTRICT = tensor_scalargtsel, JOIN = scalargtjoinsel);
CREATE FUNCTION tensor_order_ge(tensor, tensor) RETURNS boolean
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_whole_ge';
COMMENT ON FUNCTION tensor_order_ge(tensor, tensor) IS 'a *>= b in the order of rank, shape and values';
CREATE OPERATOR *>= (FUNCTION = tensor_order_ge, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = *<=, NEGATOR = *<,
    RESTRICT = scalargesel, JOIN = scalargejoinsel);
CREATE FUNCTION tensor_ge(tensor, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ge';
COMMENT ON FUNCTION tensor_ge(tensor, tensor) IS 'a >= b for tensors of one element';
CREATE OPERATOR >= (FUNCTION = tensor_ge, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = <=, NEGATOR = <,
    RESTRICT = tensor_scalargesel, JOIN = scalargejoinsel);
CREATE FUNCTION tensor_eq(tensor, int8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_eq';
COMMENT ON FUNCTION tensor_eq(tensor, int8) IS 'a = b for a tensor of one element and a number';
CREATE OPERATOR = (FUNCTION = tensor_eq,
    LEFTARG = tensor, RIGHTARG = int8,
    COMMUTATOR = =, NEGATOR = <>,
    RESTRICT = tensor_eqsel, JOIN = tensor_eqjoinsel);
CREATE FUNCTION tensor_eq(int8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_eq';
COMMENT ON FUNCTION tensor_eq(int8, tensor) IS 'a = b for a tensor of one element and a number';
CREATE OPERATOR = (FUNCTION = tensor_eq,
    LEFTARG = int8, RIGHTARG = tensor,
    COMMUTATOR = =, NEGATOR = <>,
    RESTRICT = tensor_eqsel, JOIN = tensor_eqjoinsel);
CREATE FUNCTION tensor_eq(tensor, float8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_eq';
COMMENT ON FUNCTION tensor_eq(tensor, float8) IS 'a = b for a tensor of one element and a number';
CREATE OPERATOR = (FUNCTION = tensor_eq,
    LEFTARG = tensor, RIGHTARG = float8,
    COMMUTATOR = =, NEGATOR = <>,
    RESTRICT = tensor_eqsel, JOIN = tensor_eqjoinsel);
CREATE FUNCTION tensor_eq(float8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_eq';
COMMENT ON FUNCTION tensor_eq(float8, tensor) IS 'a = b for a tensor of one element and a number';
CREATE OPERATOR = (FUNCTION = tensor_eq,
    LEFTARG = float8, RIGHTARG = tensor,
    COMMUTATOR = =, NEGATOR = <>,
    RESTRICT = tensor_eqsel, JOIN = tensor_eqjoinsel);
CREATE FUNCTION tensor_eq(tensor, numeric) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_eq';
COMMENT ON FUNCTION tensor_eq(tensor, numeric) IS 'a = b for a tensor of one element and a number';
CREATE OPERATOR = (FUNCTION = tensor_eq,
    LEFTARG = tensor, RIGHTARG = numeric,
    COMMUTATOR = =, NEGATOR = <>,
    RESTRICT = tensor_eqsel, JOIN = tensor_eqjoinsel);
CREATE FUNCTION tensor_eq(numeric, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_eq';
COMMENT ON FUNCTION tensor_eq(numeric, tensor) IS 'a = b for a tensor of one element and a number';
CREATE OPERATOR = (FUNCTION = tensor_eq,
    LEFTARG = numeric, RIGHTARG = tensor,
    COMMUTATOR = =, NEGATOR = <>,
    RESTRICT = tensor_eqsel, JOIN = tensor_eqjoinsel);
CREATE FUNCTION tensor_ne(tensor, int8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ne';
COMMENT ON FUNCTION tensor_ne(tensor, int8) IS 'a <> b for a tensor of one element and a number';
CREATE OPERATOR <> (FUNCTION = tensor_ne,
    LEFTARG = tensor, RIGHTARG = int8,
    COMMUTATOR = <>, NEGATOR = =,
    RESTRICT = tensor_neqsel, JOIN = tensor_neqjoinsel);
CREATE FUNCTION tensor_ne(int8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ne';
COMMENT ON FUNCTION tensor_ne(int8, tensor) IS 'a <> b for a tensor of one element and a number';
CREATE OPERATOR <> (FUNCTION = tensor_ne,
    LEFTARG = int8, RIGHTARG = tensor,
    COMMUTATOR = <>, NEGATOR = =,
    RESTRICT = tensor_neqsel, JOIN = tensor_neqjoinsel);
CREATE FUNCTION tensor_ne(tensor, float8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ne';
COMMENT ON FUNCTION tensor_ne(tensor, float8) IS 'a <> b for a tensor of one element and a number';
CREATE OPERATOR <> (FUNCTION = tensor_ne,
    LEFTARG = tensor, RIGHTARG = float8,
    COMMUTATOR = <>, NEGATOR = =,
    RESTRICT = tensor_neqsel, JOIN = tensor_neqjoinsel);
CREATE FUNCTION tensor_ne(float8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ne';
COMMENT ON FUNCTION tensor_ne(float8, tensor) IS 'a <> b for a tensor of one element and a number';
CREATE OPERATOR <> (FUNCTION = tensor_ne,
    LEFTARG = float8, RIGHTARG = tensor,
    COMMUTATOR = <>, NEGATOR = =,
    RESTRICT = tensor_neqsel, JOIN = tensor_neqjoinsel);
CREATE FUNCTION tensor_ne(tensor, numeric) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ne';
COMMENT ON FUNCTION tensor_ne(tensor, numeric) IS 'a <> b for a tensor of one element and a number';
CREATE OPERATOR <> (FUNCTION = tensor_ne,
    LEFTARG = tensor, RIGHTARG = numeric,
    COMMUTATOR = <>, NEGATOR = =,
    RESTRICT = tensor_neqsel, JOIN = tensor_neqjoinsel);
CREATE FUNCTION tensor_ne(numeric, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ne';
COMMENT ON FUNCTION tensor_ne(numeric, tensor) IS 'a <> b for a tensor of one element and a number';
CREATE OPERATOR <> (FUNCTION = tensor_ne,
    LEFTARG = numeric, RIGHTARG = tensor,
    COMMUTATOR = <>, NEGATOR = =,
    RESTRICT = tensor_neqsel, JOIN = tensor_neqjoinsel);
CREATE FUNCTION tensor_lt(tensor, int8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_lt';
COMMENT ON FUNCTION tensor_lt(tensor, int8) IS 'a < b for a tensor of one element and a number';
CREATE OPERATOR < (FUNCTION = tensor_lt,
    LEFTARG = tensor, RIGHTARG = int8,
    COMMUTATOR = >, NEGATOR = >=,
    RESTRICT = tensor_scalarltsel, JOIN = scalarltjoinsel);
CREATE FUNCTION tensor_lt(int8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_lt';
COMMENT ON FUNCTION tensor_lt(int8, tensor) IS 'a < b for a tensor of one element and a number';
CREATE OPERATOR < (FUNCTION = tensor_lt,
    LEFTARG = int8, RIGHTARG = tensor,
    COMMUTATOR = >, NEGATOR = >=,
    RESTRICT = tensor_scalarltsel, JOIN = scalarltjoinsel);
CREATE FUNCTION tensor_lt(tensor, float8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_lt';
COMMENT ON FUNCTION tensor_lt(tensor, float8) IS 'a < b for a tensor of one element and a number';
CREATE OPERATOR < (FUNCTION = tensor_lt,
    LEFTARG = tensor, RIGHTARG = float8,
    COMMUTATOR = >, NEGATOR = >=,
    RESTRICT = tensor_scalarltsel, JOIN = scalarltjoinsel);
CREATE FUNCTION tensor_lt(float8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_lt';
COMMENT ON FUNCTION tensor_lt(float8, tensor) IS 'a < b for a tensor of one element and a number';
CREATE OPERATOR < (FUNCTION = tensor_lt,
    LEFTARG = float8, RIGHTARG = tensor,
    COMMUTATOR = >, NEGATOR = >=,
    RESTRICT = tensor_scalarltsel, JOIN = scalarltjoinsel);
CREATE FUNCTION tensor_lt(tensor, numeric) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_lt';
COMMENT ON FUNCTION tensor_lt(tensor, numeric) IS 'a < b for a tensor of one element and a number';
CREATE OPERATOR < (FUNCTION = tensor_lt,
    LEFTARG = tensor, RIGHTARG = numeric,
    COMMUTATOR = >, NEGATOR = >=,
    RESTRICT = tensor_scalarltsel, JOIN = scalarltjoinsel);
CREATE FUNCTION tensor_lt(numeric, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_lt';
COMMENT ON FUNCTION tensor_lt(numeric, tensor) IS 'a < b for a tensor of one element and a number';
CREATE OPERATOR < (FUNCTION = tensor_lt,
    LEFTARG = numeric, RIGHTARG = tensor,
    COMMUTATOR = >, NEGATOR = >=,
    RESTRICT = tensor_scalarltsel, JOIN = scalarltjoinsel);
CREATE FUNCTION tensor_le(tensor, int8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_le';
COMMENT ON FUNCTION tensor_le(tensor, int8) IS 'a <= b for a tensor of one element and a number';
CREATE OPERATOR <= (FUNCTION = tensor_le,
    LEFTARG = tensor, RIGHTARG = int8,
    COMMUTATOR = >=, NEGATOR = >,
    RESTRICT = tensor_scalarlesel, JOIN = scalarlejoinsel);
CREATE FUNCTION tensor_le(int8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_le';
COMMENT ON FUNCTION tensor_le(int8, tensor) IS 'a <= b for a tensor of one element and a number';
CREATE OPERATOR <= (FUNCTION = tensor_le,
    LEFTARG = int8, RIGHTARG = tensor,
    COMMUTATOR = >=, NEGATOR = >,
    RESTRICT = tensor_scalarlesel, JOIN = scalarlejoinsel);
CREATE FUNCTION tensor_le(tensor, float8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_le';
COMMENT ON FUNCTION tensor_le(tensor, float8) IS 'a <= b for a tensor of one element and a number';
CREATE OPERATOR <= (FUNCTION = tensor_le,
    LEFTARG = tensor, RIGHTARG = float8,
    COMMUTATOR = >=, NEGATOR = >,
    RESTRICT = tensor_scalarlesel, JOIN = scalarlejoinsel);
CREATE FUNCTION tensor_le(float8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_le';
COMMENT ON FUNCTION tensor_le(float8, tensor) IS 'a <= b for a tensor of one element and a number';
CREATE OPERATOR <= (FUNCTION = tensor_le,
    LEFTARG = float8, RIGHTARG = tensor,
    COMMUTATOR = >=, NEGATOR = >,
    RESTRICT = tensor_scalarlesel, JOIN = scalarlejoinsel);
CREATE FUNCTION tensor_le(tensor, numeric) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_le';
COMMENT ON FUNCTION tensor_le(tensor, numeric) IS 'a <= b for a tensor of one element and a number';
CREATE OPERATOR <= (FUNCTION = tensor_le,
    LEFTARG = tensor, RIGHTARG = numeric,
    COMMUTATOR = >=, NEGATOR = >,
    RESTRICT = tensor_scalarlesel, JOIN = scalarlejoinsel);
CREATE FUNCTION tensor_le(numeric, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_le';
COMMENT ON FUNCTION tensor_le(numeric, tensor) IS 'a <= b for a tensor of one element and a number';
CREATE OPERATOR <= (FUNCTION = tensor_le,
    LEFTARG = numeric, RIGHTARG = tensor,
    COMMUTATOR = >=, NEGATOR = >,
    RESTRICT = tensor_scalarlesel, JOIN = scalarlejoinsel);
CREATE FUNCTION tensor_gt(tensor, int8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_gt';
COMMENT ON FUNCTION tensor_gt(tensor, int8) IS 'a > b for a tensor of one element and a number';
CREATE OPERATOR > (FUNCTION = tensor_gt,
    LEFTARG = tensor, RIGHTARG = int8,
    COMMUTATOR = <, NEGATOR = <=,
    RESTRICT = tensor_scalargtsel, JOIN = scalargtjoinsel);
CREATE FUNCTION tensor_gt(int8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_gt';
COMMENT ON FUNCTION tensor_gt(int8, tensor) IS 'a > b for a tensor of one element and a number';
CREATE OPERATOR > (FUNCTION = tensor_gt,
    LEFTARG = int8, RIGHTARG = tensor,
    COMMUTATOR = <, NEGATOR = <=,
    RESTRICT = tensor_scalargtsel, JOIN = scalargtjoinsel);
CREATE FUNCTION tensor_gt(tensor, float8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_gt';
COMMENT ON FUNCTION tensor_gt(tensor, float8) IS 'a > b for a tensor of one element and a number';
CREATE OPERATOR > (FUNCTION = tensor_gt,
    LEFTARG = tensor, RIGHTARG = float8,
    COMMUTATOR = <, NEGATOR = <=,
    RESTRICT = tensor_scalargtsel, JOIN = scalargtjoinsel);
CREATE FUNCTION tensor_gt(float8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_gt';
COMMENT ON FUNCTION tensor_gt(float8, tensor) IS 'a > b for a tensor of one element and a number';
CREATE OPERATOR > (FUNCTION = tensor_gt,
    LEFTARG = float8, RIGHTARG = tensor,
    COMMUTATOR = <, NEGATOR = <=,
    RESTRICT = tensor_scalargtsel, JOIN = scalargtjoinsel);
CREATE FUNCTION tensor_gt(tensor, numeric) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_gt';
COMMENT ON FUNCTION tensor_gt(tensor, numeric) IS 'a > b for a tensor of one element and a number';
CREATE OPERATOR > (FUNCTION = tensor_gt,
    LEFTARG = tensor, RIGHTARG = numeric,
    COMMUTATOR = <, NEGATOR = <=,
    RESTRICT = tensor_scalargtsel, JOIN = scalargtjoinsel);
CREATE FUNCTION tensor_gt(numeric, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_gt';
COMMENT ON FUNCTION tensor_gt(numeric, tensor) IS 'a > b for a tensor of one element and a number';
CREATE OPERATOR > (FUNCTION = tensor_gt,
    LEFTARG = numeric, RIGHTARG = tensor,
    COMMUTATOR = <, NEGATOR = <=,
    RESTRICT = tensor_scalargtsel, JOIN = scalargtjoinsel);
CREATE FUNCTION tensor_ge(tensor, int8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ge';
COMMENT ON FUNCTION tensor_ge(tensor, int8) IS 'a >= b for a tensor of one element and a number';
CREATE OPERATOR >= (FUNCTION = tensor_ge,
    LEFTARG = tensor, RIGHTARG = int8,
    COMMUTATOR = <=, NEGATOR = <,
    RESTRICT = tensor_scalargesel, JOIN = scalargejoinsel);
CREATE FUNCTION tensor_ge(int8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ge';
COMMENT ON FUNCTION tensor_ge(int8, tensor) IS 'a >= b for a tensor of one element and a number';
CREATE OPERATOR >= (FUNCTION = tensor_ge,
    LEFTARG = int8, RIGHTARG = tensor,
    COMMUTATOR = <=, NEGATOR = <,
    RESTRICT = tensor_scalargesel, JOIN = scalargejoinsel);
CREATE FUNCTION tensor_ge(tensor, float8) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ge';
COMMENT ON FUNCTION tensor_ge(tensor, float8) IS 'a >= b for a tensor of one element and a number';
CREATE OPERATOR >= (FUNCTION = tensor_ge,
    LEFTARG = tensor, RIGHTARG = float8,
    COMMUTATOR = <=, NEGATOR = <,
    RESTRICT = tensor_scalargesel, JOIN = scalargejoinsel);
CREATE FUNCTION tensor_ge(float8, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ge';
COMMENT ON FUNCTION tensor_ge(float8, tensor) IS 'a >= b for a tensor of one element and a number';
CREATE OPERATOR >= (FUNCTION = tensor_ge,
    LEFTARG = float8, RIGHTARG = tensor,
    COMMUTATOR = <=, NEGATOR = <,
    RESTRICT = tensor_scalargesel, JOIN = scalargejoinsel);
CREATE FUNCTION tensor_ge(tensor, numeric) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ge';
COMMENT ON FUNCTION tensor_ge(tensor, numeric) IS 'a >= b for a tensor of one element and a number';
CREATE OPERATOR >= (FUNCTION = tensor_ge,
    LEFTARG = tensor, RIGHTARG = numeric,
    COMMUTATOR = <=, NEGATOR = <,
    RESTRICT = tensor_scalargesel, JOIN = scalargejoinsel);
CREATE FUNCTION tensor_ge(numeric, tensor) RETURNS boolean
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_single_ge';
COMMENT ON FUNCTION tensor_ge(numeric, tensor) IS 'a >= b for a tensor of one element and a number';
CREATE OPERATOR >= (FUNCTION = tensor_ge,
    LEFTARG = numeric, RIGHTARG = tensor,
    COMMUTATOR = <=, NEGATOR = <,
    RESTRICT = tensor_scalargesel, JOIN = scalargejoinsel);
CREATE FUNCTION tensor_cmp(tensor, tensor) RETURNS integer STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_cmp';
COMMENT ON FUNCTION tensor_cmp(tensor, tensor) IS 'orders by rank, then shape, then values with NaN last';
CREATE OPERATOR CLASS tensor_ops DEFAULT FOR TYPE tensor USING btree AS
    OPERATOR 1 *<, OPERATOR 2 *<=, OPERATOR 3 =, OPERATOR 4 *>=, OPERATOR 5 *>,
    FUNCTION 1 tensor_cmp(tensor, tensor);
CREATE FUNCTION tensor_hash(tensor) RETURNS integer STRICT COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_hash';
COMMENT ON FUNCTION tensor_hash(tensor) IS 'hashes the shape and values, whatever the dtype';
CREATE FUNCTION tensor_hash_extended(tensor, bigint) RETURNS bigint
    STRICT COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_hash_extended';
COMMENT ON FUNCTION tensor_hash_extended(tensor, bigint) IS 'hashes the shape and values with a seed';
CREATE OPERATOR CLASS tensor_ops DEFAULT FOR TYPE tensor USING hash AS
    OPERATOR 1 =, FUNCTION 1 tensor_hash(tensor), FUNCTION 2 tensor_hash_extended(tensor, bigint);
CREATE FUNCTION astype(t tensor, dtype text, saturate boolean DEFAULT false) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_astype';
COMMENT ON FUNCTION astype(t tensor, dtype text, saturate boolean) IS 'converts to another dtype; with saturate, values out of range clamp';
CREATE FUNCTION "cast"(t tensor, dtype text) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_astype';
COMMENT ON FUNCTION "cast"(t tensor, dtype text) IS 'converts to another dtype, as astype does';
CREATE FUNCTION tensor_coerce_support(internal) RETURNS internal STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_coerce_support';
COMMENT ON FUNCTION tensor_coerce_support(internal) IS 'planner support that drops a type modifier which the value already satisfies';
CREATE FUNCTION tensor_coerce(tensor, integer, boolean) RETURNS tensor
    STRICT COST 7 SUPPORT tensor_coerce_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_form_coerce';
COMMENT ON FUNCTION tensor_coerce(tensor, integer, boolean) IS 'applies a type modifier';
CREATE CAST (tensor AS tensor) WITH FUNCTION tensor_coerce(tensor, integer, boolean) AS IMPLICIT;
CREATE FUNCTION tensor_from_value(bool, integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(bool, integer, boolean) IS 'casts bool to tensor';
CREATE CAST (bool AS tensor) WITH FUNCTION tensor_from_value(bool, integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_from_value(bool[], integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(bool[], integer, boolean) IS 'casts bool[] to tensor';
CREATE CAST (bool[] AS tensor) WITH FUNCTION tensor_from_value(bool[], integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_to_bool(tensor) RETURNS bool STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_to_number';
COMMENT ON FUNCTION tensor_to_bool(tensor) IS 'casts a tensor of one element to bool';
CREATE FUNCTION tensor_to_bool_array(tensor) RETURNS bool[] STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_array';
COMMENT ON FUNCTION tensor_to_bool_array(tensor) IS 'casts a tensor to bool[]';
CREATE CAST (tensor AS bool[]) WITH FUNCTION tensor_to_bool_array(tensor);
CREATE FUNCTION to_tensor(items bool[], dtype text DEFAULT NULL, null_as float8 DEFAULT NULL)
    RETURNS tensor COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_items';
COMMENT ON FUNCTION to_tensor(items bool[], dtype text, null_as float8) IS 'makes a tensor of an array, with null_as in place of its NULLs';
CREATE FUNCTION tensor_from_value(int2, integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(int2, integer, boolean) IS 'casts int2 to tensor';
CREATE CAST (int2 AS tensor) WITH FUNCTION tensor_from_value(int2, integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_from_value(int2[], integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(int2[], integer, boolean) IS 'casts int2[] to tensor';
CREATE CAST (int2[] AS tensor) WITH FUNCTION tensor_from_value(int2[], integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_to_int2(tensor) RETURNS int2 STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_to_number';
COMMENT ON FUNCTION tensor_to_int2(tensor) IS 'casts a tensor of one element to int2';
CREATE FUNCTION tensor_to_int2_array(tensor) RETURNS int2[] STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_array';
COMMENT ON FUNCTION tensor_to_int2_array(tensor) IS 'casts a tensor to int2[]';
CREATE CAST (tensor AS int2[]) WITH FUNCTION tensor_to_int2_array(tensor);
CREATE FUNCTION to_tensor(items int2[], dtype text DEFAULT NULL, null_as float8 DEFAULT NULL)
    RETURNS tensor COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_items';
COMMENT ON FUNCTION to_tensor(items int2[], dtype text, null_as float8) IS 'makes a tensor of an array, with null_as in place of its NULLs';
CREATE FUNCTION tensor_from_value(int4, integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(int4, integer, boolean) IS 'casts int4 to tensor';
CREATE CAST (int4 AS tensor) WITH FUNCTION tensor_from_value(int4, integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_from_value(int4[], integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(int4[], integer, boolean) IS 'casts int4[] to tensor';
CREATE CAST (int4[] AS tensor) WITH FUNCTION tensor_from_value(int4[], integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_to_int4(tensor) RETURNS int4 STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_to_number';
COMMENT ON FUNCTION tensor_to_int4(tensor) IS 'casts a tensor of one element to int4';
CREATE FUNCTION tensor_to_int4_array(tensor) RETURNS int4[] STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_array';
COMMENT ON FUNCTION tensor_to_int4_array(tensor) IS 'casts a tensor to int4[]';
CREATE CAST (tensor AS int4[]) WITH FUNCTION tensor_to_int4_array(tensor);
CREATE FUNCTION to_tensor(items int4[], dtype text DEFAULT NULL, null_as float8 DEFAULT NULL)
    RETURNS tensor COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_items';
COMMENT ON FUNCTION to_tensor(items int4[], dtype text, null_as float8) IS 'makes a tensor of an array, with null_as in place of its NULLs';
CREATE FUNCTION tensor_from_value(int8, integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(int8, integer, boolean) IS 'casts int8 to tensor';
CREATE CAST (int8 AS tensor) WITH FUNCTION tensor_from_value(int8, integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_from_value(int8[], integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(int8[], integer, boolean) IS 'casts int8[] to tensor';
CREATE CAST (int8[] AS tensor) WITH FUNCTION tensor_from_value(int8[], integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_to_int8(tensor) RETURNS int8 STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_to_number';
COMMENT ON FUNCTION tensor_to_int8(tensor) IS 'casts a tensor of one element to int8';
CREATE FUNCTION tensor_to_int8_array(tensor) RETURNS int8[] STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_array';
COMMENT ON FUNCTION tensor_to_int8_array(tensor) IS 'casts a tensor to int8[]';
CREATE CAST (tensor AS int8[]) WITH FUNCTION tensor_to_int8_array(tensor);
CREATE FUNCTION to_tensor(items int8[], dtype text DEFAULT NULL, null_as float8 DEFAULT NULL)
    RETURNS tensor COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_items';
COMMENT ON FUNCTION to_tensor(items int8[], dtype text, null_as float8) IS 'makes a tensor of an array, with null_as in place of its NULLs';
CREATE FUNCTION tensor_from_value(float4, integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(float4, integer, boolean) IS 'casts float4 to tensor';
CREATE CAST (float4 AS tensor) WITH FUNCTION tensor_from_value(float4, integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_from_value(float4[], integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(float4[], integer, boolean) IS 'casts float4[] to tensor';
CREATE CAST (float4[] AS tensor) WITH FUNCTION tensor_from_value(float4[], integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_to_float4(tensor) RETURNS float4 STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_to_number';
COMMENT ON FUNCTION tensor_to_float4(tensor) IS 'casts a tensor of one element to float4';
CREATE FUNCTION tensor_to_float4_array(tensor) RETURNS float4[] STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_array';
COMMENT ON FUNCTION tensor_to_float4_array(tensor) IS 'casts a tensor to float4[]';
CREATE CAST (tensor AS float4[]) WITH FUNCTION tensor_to_float4_array(tensor);
CREATE FUNCTION to_tensor(items float4[], dtype text DEFAULT NULL, null_as float8 DEFAULT NULL)
    RETURNS tensor COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_items';
COMMENT ON FUNCTION to_tensor(items float4[], dtype text, null_as float8) IS 'makes a tensor of an array, with null_as in place of its NULLs';
CREATE FUNCTION tensor_from_value(float8, integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(float8, integer, boolean) IS 'casts float8 to tensor';
CREATE CAST (float8 AS tensor) WITH FUNCTION tensor_from_value(float8, integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_from_value(float8[], integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(float8[], integer, boolean) IS 'casts float8[] to tensor';
CREATE CAST (float8[] AS tensor) WITH FUNCTION tensor_from_value(float8[], integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_to_float8(tensor) RETURNS float8 STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_to_number';
COMMENT ON FUNCTION tensor_to_float8(tensor) IS 'casts a tensor of one element to float8';
CREATE FUNCTION tensor_to_float8_array(tensor) RETURNS float8[] STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_array';
COMMENT ON FUNCTION tensor_to_float8_array(tensor) IS 'casts a tensor to float8[]';
CREATE CAST (tensor AS float8[]) WITH FUNCTION tensor_to_float8_array(tensor);
CREATE FUNCTION to_tensor(items float8[], dtype text DEFAULT NULL, null_as float8 DEFAULT NULL)
    RETURNS tensor COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_items';
COMMENT ON FUNCTION to_tensor(items float8[], dtype text, null_as float8) IS 'makes a tensor of an array, with null_as in place of its NULLs';
CREATE FUNCTION tensor_from_value(numeric, integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(numeric, integer, boolean) IS 'casts numeric to tensor';
CREATE CAST (numeric AS tensor) WITH FUNCTION tensor_from_value(numeric, integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_from_value(numeric[], integer, boolean) RETURNS tensor
    STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_value';
COMMENT ON FUNCTION tensor_from_value(numeric[], integer, boolean) IS 'casts numeric[] to tensor';
CREATE CAST (numeric[] AS tensor) WITH FUNCTION tensor_from_value(numeric[], integer, boolean) AS ASSIGNMENT;
CREATE FUNCTION tensor_to_numeric(tensor) RETURNS numeric STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_to_number';
COMMENT ON FUNCTION tensor_to_numeric(tensor) IS 'casts a tensor of one element to numeric';
CREATE FUNCTION tensor_to_numeric_array(tensor) RETURNS numeric[] STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_array';
COMMENT ON FUNCTION tensor_to_numeric_array(tensor) IS 'casts a tensor to numeric[]';
CREATE CAST (tensor AS numeric[]) WITH FUNCTION tensor_to_numeric_array(tensor);
CREATE FUNCTION to_tensor(items numeric[], dtype text DEFAULT NULL, null_as float8 DEFAULT NULL)
    RETURNS tensor COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_items';
COMMENT ON FUNCTION to_tensor(items numeric[], dtype text, null_as float8) IS 'makes a tensor of an array, with null_as in place of its NULLs';
CREATE CAST (tensor AS bool) WITH FUNCTION tensor_to_bool(tensor);
CREATE CAST (tensor AS int2) WITH FUNCTION tensor_to_int2(tensor) AS ASSIGNMENT;
CREATE CAST (tensor AS int4) WITH FUNCTION tensor_to_int4(tensor) AS ASSIGNMENT;
CREATE CAST (tensor AS int8) WITH FUNCTION tensor_to_int8(tensor) AS ASSIGNMENT;
CREATE CAST (tensor AS float4) WITH FUNCTION tensor_to_float4(tensor) AS ASSIGNMENT;
CREATE CAST (tensor AS float8) WITH FUNCTION tensor_to_float8(tensor) AS ASSIGNMENT;
CREATE CAST (tensor AS numeric) WITH FUNCTION tensor_to_numeric(tensor) AS ASSIGNMENT;
CREATE FUNCTION fill_like(t tensor, value bool, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fill_like';
COMMENT ON FUNCTION fill_like(t tensor, value bool, dtype text) IS 't''s shape and dtype, holding a finite value';
CREATE FUNCTION full_like(t tensor, value bool, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_full_like';
COMMENT ON FUNCTION full_like(t tensor, value bool, dtype text) IS 't''s shape and dtype, holding a value that may be NaN or infinite';
CREATE FUNCTION fill_batch_like(t tensor, shape integer[], value bool, dtype text DEFAULT NULL,
    input_axis integer DEFAULT 0, output_axis integer DEFAULT 0) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fill_batch_like';
COMMENT ON FUNCTION fill_batch_like(t tensor, shape integer[], value bool, dtype text,     input_axis integer, output_axis integer) IS 'as fill_like, with a shape whose output_axis takes t''s length on input_axis';
CREATE FUNCTION tensor_full(shape integer[], value bool, dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_full';
COMMENT ON FUNCTION tensor_full(shape integer[], value bool, dtype text) IS 'a tensor holding one value';
CREATE FUNCTION fill_like(t tensor, value int8, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fill_like';
COMMENT ON FUNCTION fill_like(t tensor, value int8, dtype text) IS 't''s shape and dtype, holding a finite value';
CREATE FUNCTION full_like(t tensor, value int8, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_full_like';
COMMENT ON FUNCTION full_like(t tensor, value int8, dtype text) IS 't''s shape and dtype, holding a value that may be NaN or infinite';
CREATE FUNCTION fill_batch_like(t tensor, shape integer[], value int8, dtype text DEFAULT NULL,
    input_axis integer DEFAULT 0, output_axis integer DEFAULT 0) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fill_batch_like';
COMMENT ON FUNCTION fill_batch_like(t tensor, shape integer[], value int8, dtype text,     input_axis integer, output_axis integer) IS 'as fill_like, with a shape whose output_axis takes t''s length on input_axis';
CREATE FUNCTION tensor_full(shape integer[], value int8, dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_full';
COMMENT ON FUNCTION tensor_full(shape integer[], value int8, dtype text) IS 'a tensor holding one value';
CREATE FUNCTION fill_like(t tensor, value float8, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fill_like';
COMMENT ON FUNCTION fill_like(t tensor, value float8, dtype text) IS 't''s shape and dtype, holding a finite value';
CREATE FUNCTION full_like(t tensor, value float8, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_full_like';
COMMENT ON FUNCTION full_like(t tensor, value float8, dtype text) IS 't''s shape and dtype, holding a value that may be NaN or infinite';
CREATE FUNCTION fill_batch_like(t tensor, shape integer[], value float8, dtype text DEFAULT NULL,
    input_axis integer DEFAULT 0, output_axis integer DEFAULT 0) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fill_batch_like';
COMMENT ON FUNCTION fill_batch_like(t tensor, shape integer[], value float8, dtype text,     input_axis integer, output_axis integer) IS 'as fill_like, with a shape whose output_axis takes t''s length on input_axis';
CREATE FUNCTION tensor_full(shape integer[], value float8, dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_full';
COMMENT ON FUNCTION tensor_full(shape integer[], value float8, dtype text) IS 'a tensor holding one value';
CREATE FUNCTION fill_like(t tensor, value numeric, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fill_like';
COMMENT ON FUNCTION fill_like(t tensor, value numeric, dtype text) IS 't''s shape and dtype, holding a finite value';
CREATE FUNCTION full_like(t tensor, value numeric, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_full_like';
COMMENT ON FUNCTION full_like(t tensor, value numeric, dtype text) IS 't''s shape and dtype, holding a value that may be NaN or infinite';
CREATE FUNCTION fill_batch_like(t tensor, shape integer[], value numeric, dtype text DEFAULT NULL,
    input_axis integer DEFAULT 0, output_axis integer DEFAULT 0) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fill_batch_like';
COMMENT ON FUNCTION fill_batch_like(t tensor, shape integer[], value numeric, dtype text,     input_axis integer, output_axis integer) IS 'as fill_like, with a shape whose output_axis takes t''s length on input_axis';
CREATE FUNCTION tensor_full(shape integer[], value numeric, dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_full';
COMMENT ON FUNCTION tensor_full(shape integer[], value numeric, dtype text) IS 'a tensor holding one value';
CREATE FUNCTION fill_like(t tensor, value text, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fill_like';
COMMENT ON FUNCTION fill_like(t tensor, value text, dtype text) IS 't''s shape and dtype, holding a finite value';
CREATE FUNCTION full_like(t tensor, value text, dtype text DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_full_like';
COMMENT ON FUNCTION full_like(t tensor, value text, dtype text) IS 't''s shape and dtype, holding a value that may be NaN or infinite';
CREATE FUNCTION fill_batch_like(t tensor, shape integer[], value text, dtype text DEFAULT NULL,
    input_axis integer DEFAULT 0, output_axis integer DEFAULT 0) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fill_batch_like';
COMMENT ON FUNCTION fill_batch_like(t tensor, shape integer[], value text, dtype text,     input_axis integer, output_axis integer) IS 'as fill_like, with a shape whose output_axis takes t''s length on input_axis';
CREATE FUNCTION tensor_full(shape integer[], value text, dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_full';
COMMENT ON FUNCTION tensor_full(shape integer[], value text, dtype text) IS 'a tensor holding one value';
CREATE FUNCTION zeros_like(t tensor, dtype text DEFAULT NULL) RETURNS tensor COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_zeros_like';
COMMENT ON FUNCTION zeros_like(t tensor, dtype text) IS 't''s shape and dtype, holding zeros';
CREATE FUNCTION tensor_zeros(shape integer[], dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_zeros';
COMMENT ON FUNCTION tensor_zeros(shape integer[], dtype text) IS 'a tensor of zeros';
CREATE FUNCTION ones_like(t tensor, dtype text DEFAULT NULL) RETURNS tensor COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_ones_like';
COMMENT ON FUNCTION ones_like(t tensor, dtype text) IS 't''s shape and dtype, holding ones';
CREATE FUNCTION tensor_ones(shape integer[], dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_ones';
COMMENT ON FUNCTION tensor_ones(shape integer[], dtype text) IS 'a tensor of ones';
CREATE FUNCTION tensor_eye(n integer, dtype text DEFAULT 'float64') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_eye';
COMMENT ON FUNCTION tensor_eye(n integer, dtype text) IS 'the n by n identity matrix';
CREATE FUNCTION tensor_linspace(start int8, stop int8, count integer,
    dtype text DEFAULT 'float64') RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_linspace';
COMMENT ON FUNCTION tensor_linspace(start int8, stop int8, count integer,     dtype text) IS 'count evenly spaced values from start to stop, both included';
CREATE FUNCTION tensor_linspace(start int8, stop float8, count integer,
    dtype text DEFAULT 'float64') RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_linspace';
COMMENT ON FUNCTION tensor_linspace(start int8, stop float8, count integer,     dtype text) IS 'count evenly spaced values from start to stop, both included';
CREATE FUNCTION tensor_linspace(start float8, stop int8, count integer,
    dtype text DEFAULT 'float64') RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_linspace';
COMMENT ON FUNCTION tensor_linspace(start float8, stop int8, count integer,     dtype text) IS 'count evenly spaced values from start to stop, both included';
CREATE FUNCTION tensor_linspace(start float8, stop float8, count integer,
    dtype text DEFAULT 'float64') RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_linspace';
COMMENT ON FUNCTION tensor_linspace(start float8, stop float8, count integer,     dtype text) IS 'count evenly spaced values from start to stop, both included';
CREATE FUNCTION tensor_arange(start int8, stop int8, step int8 DEFAULT 1, dtype text DEFAULT 'float64')
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_arange';
COMMENT ON FUNCTION tensor_arange(start int8, stop int8, step int8, dtype text) IS 'values from start up to but not including stop';
CREATE FUNCTION tensor_arange(start float8, stop float8, step float8 DEFAULT 1, dtype text DEFAULT 'float64')
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_arange';
COMMENT ON FUNCTION tensor_arange(start float8, stop float8, step float8, dtype text) IS 'values from start up to but not including stop';
CREATE FUNCTION tensor_random(shape integer[], seed bigint DEFAULT NULL,
    dtype text DEFAULT 'float64') RETURNS tensor
    VOLATILE PARALLEL RESTRICTED COST 50 LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_random';
COMMENT ON FUNCTION tensor_random(shape integer[], seed bigint,     dtype text) IS 'standard uniform random values; without a seed they follow setseed';
CREATE FUNCTION tensor_randn(shape integer[], seed bigint DEFAULT NULL,
    dtype text DEFAULT 'float64') RETURNS tensor
    VOLATILE PARALLEL RESTRICTED COST 50 LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_randn';
COMMENT ON FUNCTION tensor_randn(shape integer[], seed bigint,     dtype text) IS 'standard normal random values; without a seed they follow setseed';
CREATE FUNCTION reshape(t tensor, shape integer[]) RETURNS tensor STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reshape';
COMMENT ON FUNCTION reshape(t tensor, shape integer[]) IS 'the same data in another shape, in which one length may be -1';
CREATE FUNCTION flatten(t tensor) RETURNS tensor STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_flatten';
COMMENT ON FUNCTION flatten(t tensor) IS 'the same data on one axis';
CREATE FUNCTION reshape_like(lhs tensor, rhs tensor, lhs_begin integer DEFAULT 0,
    lhs_end integer DEFAULT NULL, rhs_begin integer DEFAULT 0, rhs_end integer DEFAULT NULL)
    RETURNS tensor COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reshape_like';
COMMENT ON FUNCTION reshape_like(lhs tensor, rhs tensor, lhs_begin integer,     lhs_end integer, rhs_begin integer, rhs_end integer) IS 'lhs''s data, with a range of its axes replaced by a range of rhs''s';
CREATE FUNCTION item(t tensor, VARIADIC index bigint[] DEFAULT '{}') RETURNS float8
    STRICT COST 2 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_item';
COMMENT ON FUNCTION item(t tensor, VARIADIC index bigint[]) IS 'one element, by an index for each axis or by one into the flattened tensor';
CREATE FUNCTION slice(t tensor, axis integer, start bigint, stop bigint, step bigint DEFAULT 1)
    RETURNS tensor COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_slice';
COMMENT ON FUNCTION slice(t tensor, axis integer, start bigint, stop bigint, step bigint) IS 'start:stop:step along one axis; NULL is an open end';
CREATE FUNCTION take(t tensor, indices tensor, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_take';
COMMENT ON FUNCTION take(t tensor, indices tensor, axis integer) IS 'the entries at the given positions along one axis';
CREATE FUNCTION take_along_axis(t tensor, indices tensor, axis integer) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_take_along_axis';
COMMENT ON FUNCTION take_along_axis(t tensor, indices tensor, axis integer) IS 'from each line along one axis, the elements at that line''s own positions';
CREATE FUNCTION one_hot(indices tensor, depth integer, dtype text DEFAULT 'float32') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_one_hot';
COMMENT ON FUNCTION one_hot(indices tensor, depth integer, dtype text) IS 'a new last axis that holds 1 at each index and 0 elsewhere';
CREATE FUNCTION tile(t tensor, repeats tensor) RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_tile';
COMMENT ON FUNCTION tile(t tensor, repeats tensor) IS 't repeated the given number of times along each of its last axes';
CREATE FUNCTION take(t tensor, indices bigint[], axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_take';
COMMENT ON FUNCTION take(t tensor, indices bigint[], axis integer) IS 'the entries at the given positions along one axis';
CREATE FUNCTION take_along_axis(t tensor, indices bigint[], axis integer) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_take_along_axis';
COMMENT ON FUNCTION take_along_axis(t tensor, indices bigint[], axis integer) IS 'from each line along one axis, the elements at that line''s own positions';
CREATE FUNCTION one_hot(indices bigint[], depth integer, dtype text DEFAULT 'float32') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_one_hot';
COMMENT ON FUNCTION one_hot(indices bigint[], depth integer, dtype text) IS 'a new last axis that holds 1 at each index and 0 elsewhere';
CREATE FUNCTION tile(t tensor, repeats bigint[]) RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_tile';
COMMENT ON FUNCTION tile(t tensor, repeats bigint[]) IS 't repeated the given number of times along each of its last axes';
CREATE FUNCTION take(t tensor, indices bigint, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_take';
COMMENT ON FUNCTION take(t tensor, indices bigint, axis integer) IS 'the entries at the given positions along one axis';
CREATE FUNCTION take_along_axis(t tensor, indices bigint, axis integer) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_take_along_axis';
COMMENT ON FUNCTION take_along_axis(t tensor, indices bigint, axis integer) IS 'from each line along one axis, the elements at that line''s own positions';
CREATE FUNCTION one_hot(indices bigint, depth integer, dtype text DEFAULT 'float32') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_one_hot';
COMMENT ON FUNCTION one_hot(indices bigint, depth integer, dtype text) IS 'a new last axis that holds 1 at each index and 0 elsewhere';
CREATE FUNCTION tile(t tensor, repeats bigint) RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_tile';
COMMENT ON FUNCTION tile(t tensor, repeats bigint) IS 't repeated the given number of times along each of its last axes';
CREATE FUNCTION take(t tensor, indices text, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_take';
COMMENT ON FUNCTION take(t tensor, indices text, axis integer) IS 'the entries at the given positions along one axis';
CREATE FUNCTION take_along_axis(t tensor, indices text, axis integer) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_take_along_axis';
COMMENT ON FUNCTION take_along_axis(t tensor, indices text, axis integer) IS 'from each line along one axis, the elements at that line''s own positions';
CREATE FUNCTION one_hot(indices text, depth integer, dtype text DEFAULT 'float32') RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_one_hot';
COMMENT ON FUNCTION one_hot(indices text, depth integer, dtype text) IS 'a new last axis that holds 1 at each index and 0 elsewhere';
CREATE FUNCTION tile(t tensor, repeats text) RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_tile';
COMMENT ON FUNCTION tile(t tensor, repeats text) IS 't repeated the given number of times along each of its last axes';
CREATE FUNCTION compress(t tensor, mask tensor, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_compress';
COMMENT ON FUNCTION compress(t tensor, mask tensor, axis integer) IS 'the entries along one axis at which the mask is true';
CREATE FUNCTION compress(t tensor, mask boolean[], axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_compress';
COMMENT ON FUNCTION compress(t tensor, mask boolean[], axis integer) IS 'the entries along one axis at which the mask is true';
CREATE FUNCTION compress(t tensor, mask text, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_compress';
COMMENT ON FUNCTION compress(t tensor, mask text, axis integer) IS 'the entries along one axis at which the mask is true';
CREATE FUNCTION squeeze(t tensor) RETURNS tensor STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_squeeze';
COMMENT ON FUNCTION squeeze(t tensor) IS 'removes every axis of length 1';
CREATE FUNCTION squeeze(t tensor, axis integer) RETURNS tensor STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_squeeze';
COMMENT ON FUNCTION squeeze(t tensor, axis integer) IS 'removes one axis of length 1';
CREATE FUNCTION expand_dims(t tensor, axis integer) RETURNS tensor
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_expand_dims';
COMMENT ON FUNCTION expand_dims(t tensor, axis integer) IS 'inserts an axis of length 1';
CREATE FUNCTION broadcast_to(t tensor, shape integer[]) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_broadcast_to';
COMMENT ON FUNCTION broadcast_to(t tensor, shape integer[]) IS 'repeats t to fill a shape, as broadcasting does';
CREATE FUNCTION concatenate(tensors tensor[], axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 SUPPORT tensor_fusion_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_concatenate';
COMMENT ON FUNCTION concatenate(tensors tensor[], axis integer) IS 'joins tensors along an existing axis';
CREATE FUNCTION stack(tensors tensor[], axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 SUPPORT tensor_fusion_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_stack';
COMMENT ON FUNCTION stack(tensors tensor[], axis integer) IS 'joins tensors of one shape along a new axis';
CREATE FUNCTION tensor_concat(tensor, tensor) RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_concat';
COMMENT ON FUNCTION tensor_concat(tensor, tensor) IS 'joins two tensors along the first axis';
CREATE OPERATOR || (FUNCTION = tensor_concat, LEFTARG = tensor, RIGHTARG = tensor);
CREATE FUNCTION flip(t tensor, axis integer) RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_flip';
COMMENT ON FUNCTION flip(t tensor, axis integer) IS 'reverses one axis';
CREATE FUNCTION roll(t tensor, shift bigint, axis integer) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_roll';
COMMENT ON FUNCTION roll(t tensor, shift bigint, axis integer) IS 'shifts entries along one axis, wrapping around';
CREATE FUNCTION pad(t tensor, axis integer, before integer, after integer, value int8 DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_pad';
COMMENT ON FUNCTION pad(t tensor, axis integer, before integer, after integer, value int8) IS 'extends one axis at both ends with a value';
CREATE FUNCTION pad(t tensor, axis integer, before integer, after integer, value bool)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_pad';
COMMENT ON FUNCTION pad(t tensor, axis integer, before integer, after integer, value bool) IS 'extends one axis at both ends with a value';
CREATE FUNCTION pad(t tensor, axis integer, before integer, after integer, value float8)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_pad';
COMMENT ON FUNCTION pad(t tensor, axis integer, before integer, after integer, value float8) IS 'extends one axis at both ends with a value';
CREATE FUNCTION pad(t tensor, axis integer, before integer, after integer, value numeric)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_pad';
COMMENT ON FUNCTION pad(t tensor, axis integer, before integer, after integer, value numeric) IS 'extends one axis at both ends with a value';
CREATE FUNCTION pad(t tensor, axis integer, before integer, after integer, value text)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_pad';
COMMENT ON FUNCTION pad(t tensor, axis integer, before integer, after integer, value text) IS 'extends one axis at both ends with a value';
CREATE FUNCTION sliding_window(t tensor, length integer, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_sliding_window';
COMMENT ON FUNCTION sliding_window(t tensor, length integer, axis integer) IS 'every run of the given length along one axis, on a new last axis';
CREATE FUNCTION diag(t tensor) RETURNS tensor STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_diag';
COMMENT ON FUNCTION diag(t tensor) IS 'the diagonal of a matrix, or the matrix with a vector as its diagonal';
CREATE FUNCTION unstack(t tensor, axis integer DEFAULT 0, OUT index integer, OUT value tensor)
    RETURNS SETOF record STRICT COST 100 ROWS 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_unstack';
COMMENT ON FUNCTION unstack(t tensor, axis integer, OUT index integer, OUT value tensor) IS 'a row for each entry along one axis';
CREATE FUNCTION tensor_elements(t tensor, OUT index integer[], OUT value float8)
    RETURNS SETOF record STRICT COST 100 ROWS 400 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_elements';
COMMENT ON FUNCTION tensor_elements(t tensor, OUT index integer[], OUT value float8) IS 'a row for each element, with its position on each axis';
CREATE FUNCTION around(t tensor, digits integer) RETURNS tensor STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_around';
COMMENT ON FUNCTION around(t tensor, digits integer) IS 'rounds to a number of decimal digits, ties to even';
CREATE FUNCTION nan_to_num(t tensor, nan float8 DEFAULT 0, posinf float8 DEFAULT NULL,
    neginf float8 DEFAULT NULL) RETURNS tensor COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_nan_to_num';
COMMENT ON FUNCTION nan_to_num(t tensor, nan float8, posinf float8,     neginf float8) IS 'replaces NaN and infinities, the latter by default with the dtype''s extremes';
CREATE FUNCTION isclose(a tensor, b tensor,
    rtol float8 DEFAULT 1e-5, atol float8 DEFAULT 1e-8)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_isclose';
COMMENT ON FUNCTION isclose(a tensor, b tensor,     rtol float8, atol float8) IS 'whether abs(a - b) <= atol + rtol * abs(b), element by element';
CREATE FUNCTION allclose(a tensor, b tensor,
    rtol float8 DEFAULT 1e-5, atol float8 DEFAULT 1e-8)
    RETURNS boolean STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_allclose';
COMMENT ON FUNCTION allclose(a tensor, b tensor,     rtol float8, atol float8) IS 'whether isclose holds for every element';
CREATE FUNCTION isclose(a tensor, b float8,
    rtol float8 DEFAULT 1e-5, atol float8 DEFAULT 1e-8)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_isclose';
COMMENT ON FUNCTION isclose(a tensor, b float8,     rtol float8, atol float8) IS 'whether abs(a - b) <= atol + rtol * abs(b), element by element';
CREATE FUNCTION allclose(a tensor, b float8,
    rtol float8 DEFAULT 1e-5, atol float8 DEFAULT 1e-8)
    RETURNS boolean STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_allclose';
COMMENT ON FUNCTION allclose(a tensor, b float8,     rtol float8, atol float8) IS 'whether isclose holds for every element';
CREATE FUNCTION isclose(a float8, b tensor,
    rtol float8 DEFAULT 1e-5, atol float8 DEFAULT 1e-8)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_isclose';
COMMENT ON FUNCTION isclose(a float8, b tensor,     rtol float8, atol float8) IS 'whether abs(a - b) <= atol + rtol * abs(b), element by element';
CREATE FUNCTION allclose(a float8, b tensor,
    rtol float8 DEFAULT 1e-5, atol float8 DEFAULT 1e-8)
    RETURNS boolean STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_allclose';
COMMENT ON FUNCTION allclose(a float8, b tensor,     rtol float8, atol float8) IS 'whether isclose holds for every element';
CREATE FUNCTION if_else(condition tensor, a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a tensor, b tensor) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low tensor, high tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low tensor, high tensor) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a tensor, b int2) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low tensor, high int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low tensor, high int2) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a tensor, b int4) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low tensor, high int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low tensor, high int4) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a tensor, b int8) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low tensor, high int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low tensor, high int8) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a tensor, b float8) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low tensor, high float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low tensor, high float8) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int2, b tensor) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int2, high tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int2, high tensor) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int2, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int2, b int2) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int2, high int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int2, high int2) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int2, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int2, b int4) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int2, high int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int2, high int4) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int2, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int2, b int8) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int2, high int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int2, high int8) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int2, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int2, b float8) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int2, high float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int2, high float8) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int4, b tensor) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int4, high tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int4, high tensor) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int4, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int4, b int2) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int4, high int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int4, high int2) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int4, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int4, b int4) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int4, high int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int4, high int4) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int4, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int4, b int8) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int4, high int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int4, high int8) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int4, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int4, b float8) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int4, high float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int4, high float8) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int8, b tensor) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int8, high tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int8, high tensor) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int8, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int8, b int2) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int8, high int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int8, high int2) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int8, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int8, b int4) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int8, high int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int8, high int4) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int8, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int8, b int8) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int8, high int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int8, high int8) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a int8, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a int8, b float8) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low int8, high float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low int8, high float8) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a float8, b tensor) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low float8, high tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low float8, high tensor) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a float8, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a float8, b int2) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low float8, high int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low float8, high int2) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a float8, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a float8, b int4) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low float8, high int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low float8, high int4) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a float8, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a float8, b int8) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low float8, high int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low float8, high int8) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION if_else(condition tensor, a float8, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_if_else';
COMMENT ON FUNCTION if_else(condition tensor, a float8, b float8) IS 'a where the condition is non-zero, else b';
CREATE FUNCTION clip(t tensor, low float8, high float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_clip';
COMMENT ON FUNCTION clip(t tensor, low float8, high float8) IS 'limits values to the range from low to high, keeping t''s dtype';
CREATE FUNCTION reduce_sum(t tensor, skip_nan boolean DEFAULT false) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_sum';
COMMENT ON FUNCTION reduce_sum(t tensor, skip_nan boolean) IS 'the sum of all elements';
CREATE FUNCTION reduce_sum(t tensor, axis integer, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_sum_along';
COMMENT ON FUNCTION reduce_sum(t tensor, axis integer, keepdims boolean,     skip_nan boolean) IS 'the sum along the given axis';
CREATE FUNCTION reduce_sum(t tensor, axes integer[], keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_sum_along';
COMMENT ON FUNCTION reduce_sum(t tensor, axes integer[], keepdims boolean,     skip_nan boolean) IS 'the sum along the given axes';
CREATE FUNCTION reduce_sum(t tensor, axis text, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_sum_along';
COMMENT ON FUNCTION reduce_sum(t tensor, axis text, keepdims boolean,     skip_nan boolean) IS 'the sum along the given axis';
CREATE FUNCTION reduce_prod(t tensor, skip_nan boolean DEFAULT false) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_prod';
COMMENT ON FUNCTION reduce_prod(t tensor, skip_nan boolean) IS 'the product of all elements';
CREATE FUNCTION reduce_prod(t tensor, axis integer, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_prod_along';
COMMENT ON FUNCTION reduce_prod(t tensor, axis integer, keepdims boolean,     skip_nan boolean) IS 'the product along the given axis';
CREATE FUNCTION reduce_prod(t tensor, axes integer[], keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_prod_along';
COMMENT ON FUNCTION reduce_prod(t tensor, axes integer[], keepdims boolean,     skip_nan boolean) IS 'the product along the given axes';
CREATE FUNCTION reduce_prod(t tensor, axis text, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_prod_along';
COMMENT ON FUNCTION reduce_prod(t tensor, axis text, keepdims boolean,     skip_nan boolean) IS 'the product along the given axis';
CREATE FUNCTION reduce_mean(t tensor, skip_nan boolean DEFAULT false) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_mean';
COMMENT ON FUNCTION reduce_mean(t tensor, skip_nan boolean) IS 'the mean of all elements';
CREATE FUNCTION reduce_mean(t tensor, axis integer, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_mean_along';
COMMENT ON FUNCTION reduce_mean(t tensor, axis integer, keepdims boolean,     skip_nan boolean) IS 'the mean along the given axis';
CREATE FUNCTION reduce_mean(t tensor, axes integer[], keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_mean_along';
COMMENT ON FUNCTION reduce_mean(t tensor, axes integer[], keepdims boolean,     skip_nan boolean) IS 'the mean along the given axes';
CREATE FUNCTION reduce_mean(t tensor, axis text, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_mean_along';
COMMENT ON FUNCTION reduce_mean(t tensor, axis text, keepdims boolean,     skip_nan boolean) IS 'the mean along the given axis';
CREATE FUNCTION reduce_min(t tensor, skip_nan boolean DEFAULT false) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_min';
COMMENT ON FUNCTION reduce_min(t tensor, skip_nan boolean) IS 'the minimum of all elements';
CREATE FUNCTION reduce_min(t tensor, axis integer, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_min_along';
COMMENT ON FUNCTION reduce_min(t tensor, axis integer, keepdims boolean,     skip_nan boolean) IS 'the minimum along the given axis';
CREATE FUNCTION reduce_min(t tensor, axes integer[], keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_min_along';
COMMENT ON FUNCTION reduce_min(t tensor, axes integer[], keepdims boolean,     skip_nan boolean) IS 'the minimum along the given axes';
CREATE FUNCTION reduce_min(t tensor, axis text, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_min_along';
COMMENT ON FUNCTION reduce_min(t tensor, axis text, keepdims boolean,     skip_nan boolean) IS 'the minimum along the given axis';
CREATE FUNCTION reduce_max(t tensor, skip_nan boolean DEFAULT false) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_max';
COMMENT ON FUNCTION reduce_max(t tensor, skip_nan boolean) IS 'the maximum of all elements';
CREATE FUNCTION reduce_max(t tensor, axis integer, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_max_along';
COMMENT ON FUNCTION reduce_max(t tensor, axis integer, keepdims boolean,     skip_nan boolean) IS 'the maximum along the given axis';
CREATE FUNCTION reduce_max(t tensor, axes integer[], keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_max_along';
COMMENT ON FUNCTION reduce_max(t tensor, axes integer[], keepdims boolean,     skip_nan boolean) IS 'the maximum along the given axes';
CREATE FUNCTION reduce_max(t tensor, axis text, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_max_along';
COMMENT ON FUNCTION reduce_max(t tensor, axis text, keepdims boolean,     skip_nan boolean) IS 'the maximum along the given axis';
CREATE FUNCTION reduce_median(t tensor, skip_nan boolean DEFAULT false) RETURNS float8
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_median';
COMMENT ON FUNCTION reduce_median(t tensor, skip_nan boolean) IS 'the median of all elements';
CREATE FUNCTION reduce_median(t tensor, axis integer, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_median_along';
COMMENT ON FUNCTION reduce_median(t tensor, axis integer, keepdims boolean,     skip_nan boolean) IS 'the median along the given axis';
CREATE FUNCTION reduce_median(t tensor, axes integer[], keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_median_along';
COMMENT ON FUNCTION reduce_median(t tensor, axes integer[], keepdims boolean,     skip_nan boolean) IS 'the median along the given axes';
CREATE FUNCTION reduce_median(t tensor, axis text, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_median_along';
COMMENT ON FUNCTION reduce_median(t tensor, axis text, keepdims boolean,     skip_nan boolean) IS 'the median along the given axis';
CREATE FUNCTION reduce_var(t tensor, skip_nan boolean DEFAULT false,
    ddof integer DEFAULT 0)
    RETURNS float8 STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_var';
COMMENT ON FUNCTION reduce_var(t tensor, skip_nan boolean,     ddof integer) IS 'the variance of all elements';
CREATE FUNCTION reduce_var(t tensor, axis integer, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false, ddof integer DEFAULT 0)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_var_along';
COMMENT ON FUNCTION reduce_var(t tensor, axis integer, keepdims boolean,     skip_nan boolean, ddof integer) IS 'the variance along the given axis';
CREATE FUNCTION reduce_var(t tensor, axes integer[], keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false, ddof integer DEFAULT 0)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_var_along';
COMMENT ON FUNCTION reduce_var(t tensor, axes integer[], keepdims boolean,     skip_nan boolean, ddof integer) IS 'the variance along the given axes';
CREATE FUNCTION reduce_var(t tensor, axis text, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false, ddof integer DEFAULT 0)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_var_along';
COMMENT ON FUNCTION reduce_var(t tensor, axis text, keepdims boolean,     skip_nan boolean, ddof integer) IS 'the variance along the given axis';
CREATE FUNCTION reduce_std(t tensor, skip_nan boolean DEFAULT false,
    ddof integer DEFAULT 0)
    RETURNS float8 STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_std';
COMMENT ON FUNCTION reduce_std(t tensor, skip_nan boolean,     ddof integer) IS 'the deviation of all elements';
CREATE FUNCTION reduce_std(t tensor, axis integer, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false, ddof integer DEFAULT 0)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_std_along';
COMMENT ON FUNCTION reduce_std(t tensor, axis integer, keepdims boolean,     skip_nan boolean, ddof integer) IS 'the deviation along the given axis';
CREATE FUNCTION reduce_std(t tensor, axes integer[], keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false, ddof integer DEFAULT 0)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_std_along';
COMMENT ON FUNCTION reduce_std(t tensor, axes integer[], keepdims boolean,     skip_nan boolean, ddof integer) IS 'the deviation along the given axes';
CREATE FUNCTION reduce_std(t tensor, axis text, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false, ddof integer DEFAULT 0)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_std_along';
COMMENT ON FUNCTION reduce_std(t tensor, axis text, keepdims boolean,     skip_nan boolean, ddof integer) IS 'the deviation along the given axis';
CREATE FUNCTION norm(t tensor, skip_nan boolean DEFAULT false,
    p float8 DEFAULT 2)
    RETURNS float8 STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_norm';
COMMENT ON FUNCTION norm(t tensor, skip_nan boolean,     p float8) IS 'the p-norm of all elements';
CREATE FUNCTION norm(t tensor, axis integer, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false, p float8 DEFAULT 2)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_norm_along';
COMMENT ON FUNCTION norm(t tensor, axis integer, keepdims boolean,     skip_nan boolean, p float8) IS 'the p-norm along the given axis';
CREATE FUNCTION norm(t tensor, axes integer[], keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false, p float8 DEFAULT 2)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_norm_along';
COMMENT ON FUNCTION norm(t tensor, axes integer[], keepdims boolean,     skip_nan boolean, p float8) IS 'the p-norm along the given axes';
CREATE FUNCTION norm(t tensor, axis text, keepdims boolean DEFAULT false,
    skip_nan boolean DEFAULT false, p float8 DEFAULT 2)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_norm_along';
COMMENT ON FUNCTION norm(t tensor, axis text, keepdims boolean,     skip_nan boolean, p float8) IS 'the p-norm along the given axis';
CREATE FUNCTION reduce_logsumexp(t tensor) RETURNS float8
    STRICT COST 30 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_logsumexp';
COMMENT ON FUNCTION reduce_logsumexp(t tensor) IS 'ln(sum(exp(t))), without overflow';
CREATE FUNCTION count_nonzero(t tensor) RETURNS integer STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_count_nonzero';
COMMENT ON FUNCTION count_nonzero(t tensor) IS 'how many elements are not zero';
CREATE FUNCTION reduce_logsumexp(t tensor, axis integer, keepdims boolean DEFAULT false)
    RETURNS tensor STRICT COST 30 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_logsumexp_along';
COMMENT ON FUNCTION reduce_logsumexp(t tensor, axis integer, keepdims boolean) IS 'ln(sum(exp(t))) along the given axis, without overflow';
CREATE FUNCTION count_nonzero(t tensor, axis integer, keepdims boolean DEFAULT false)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_count_nonzero_along';
COMMENT ON FUNCTION count_nonzero(t tensor, axis integer, keepdims boolean) IS 'how many elements along the given axis are not zero';
CREATE FUNCTION reduce_logsumexp(t tensor, axes integer[], keepdims boolean DEFAULT false)
    RETURNS tensor STRICT COST 30 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_logsumexp_along';
COMMENT ON FUNCTION reduce_logsumexp(t tensor, axes integer[], keepdims boolean) IS 'ln(sum(exp(t))) along the given axes, without overflow';
CREATE FUNCTION count_nonzero(t tensor, axes integer[], keepdims boolean DEFAULT false)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_count_nonzero_along';
COMMENT ON FUNCTION count_nonzero(t tensor, axes integer[], keepdims boolean) IS 'how many elements along the given axes are not zero';
CREATE FUNCTION reduce_logsumexp(t tensor, axis text, keepdims boolean DEFAULT false)
    RETURNS tensor STRICT COST 30 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_logsumexp_along';
COMMENT ON FUNCTION reduce_logsumexp(t tensor, axis text, keepdims boolean) IS 'ln(sum(exp(t))) along the given axis, without overflow';
CREATE FUNCTION count_nonzero(t tensor, axis text, keepdims boolean DEFAULT false)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_count_nonzero_along';
COMMENT ON FUNCTION count_nonzero(t tensor, axis text, keepdims boolean) IS 'how many elements along the given axis are not zero';
CREATE FUNCTION reduce_any(t tensor) RETURNS boolean
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_any';
COMMENT ON FUNCTION reduce_any(t tensor) IS 'whether any element is non-zero';
CREATE FUNCTION reduce_any(t tensor, axis integer, keepdims boolean DEFAULT false)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_any_along';
COMMENT ON FUNCTION reduce_any(t tensor, axis integer, keepdims boolean) IS 'whether any element along the given axis is non-zero';
CREATE FUNCTION reduce_any(t tensor, axes integer[], keepdims boolean DEFAULT false)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_any_along';
COMMENT ON FUNCTION reduce_any(t tensor, axes integer[], keepdims boolean) IS 'whether any element along the given axes is non-zero';
CREATE FUNCTION reduce_any(t tensor, axis text, keepdims boolean DEFAULT false)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_any_along';
COMMENT ON FUNCTION reduce_any(t tensor, axis text, keepdims boolean) IS 'whether any element along the given axis is non-zero';
CREATE FUNCTION reduce_all(t tensor) RETURNS boolean
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_all';
COMMENT ON FUNCTION reduce_all(t tensor) IS 'whether every element is non-zero';
CREATE FUNCTION reduce_all(t tensor, axis integer, keepdims boolean DEFAULT false)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_all_along';
COMMENT ON FUNCTION reduce_all(t tensor, axis integer, keepdims boolean) IS 'whether every element along the given axis is non-zero';
CREATE FUNCTION reduce_all(t tensor, axes integer[], keepdims boolean DEFAULT false)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_all_along';
COMMENT ON FUNCTION reduce_all(t tensor, axes integer[], keepdims boolean) IS 'whether every element along the given axes is non-zero';
CREATE FUNCTION reduce_all(t tensor, axis text, keepdims boolean DEFAULT false)
    RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_all_along';
COMMENT ON FUNCTION reduce_all(t tensor, axis text, keepdims boolean) IS 'whether every element along the given axis is non-zero';
CREATE FUNCTION argmin(t tensor) RETURNS integer STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_argmin';
COMMENT ON FUNCTION argmin(t tensor) IS 'the position of the first minimum in the flattened tensor';
CREATE FUNCTION argmin(t tensor, axis integer, keepdims boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_argmin_along';
COMMENT ON FUNCTION argmin(t tensor, axis integer, keepdims boolean) IS 'the position of the first minimum along an axis';
CREATE FUNCTION argmax(t tensor) RETURNS integer STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_argmax';
COMMENT ON FUNCTION argmax(t tensor) IS 'the position of the first maximum in the flattened tensor';
CREATE FUNCTION argmax(t tensor, axis integer, keepdims boolean DEFAULT false) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_argmax_along';
COMMENT ON FUNCTION argmax(t tensor, axis integer, keepdims boolean) IS 'the position of the first maximum along an axis';
CREATE FUNCTION reduce_quantile(t tensor, q float8) RETURNS float8
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_quantile';
COMMENT ON FUNCTION reduce_quantile(t tensor, q float8) IS 'the value a fraction q of the way through the sorted elements';
CREATE FUNCTION reduce_quantile(t tensor, q float8, axis integer) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_quantile';
COMMENT ON FUNCTION reduce_quantile(t tensor, q float8, axis integer) IS 'the value a fraction q of the way through the sorted elements along an axis';
CREATE FUNCTION reduce_to_1d(t tensor, axis integer, scale int4 DEFAULT 1) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_to_1d';
COMMENT ON FUNCTION reduce_to_1d(t tensor, axis integer, scale int4) IS 'scale times the sum over every axis but one';
CREATE FUNCTION reduce_to_1d(t tensor, axis integer, scale int2) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_to_1d';
COMMENT ON FUNCTION reduce_to_1d(t tensor, axis integer, scale int2) IS 'scale times the sum over every axis but one';
CREATE FUNCTION reduce_to_1d(t tensor, axis integer, scale int8) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_to_1d';
COMMENT ON FUNCTION reduce_to_1d(t tensor, axis integer, scale int8) IS 'scale times the sum over every axis but one';
CREATE FUNCTION reduce_to_1d(t tensor, axis integer, scale float8) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_to_1d';
COMMENT ON FUNCTION reduce_to_1d(t tensor, axis integer, scale float8) IS 'scale times the sum over every axis but one';
CREATE FUNCTION cumsum(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_cumsum';
COMMENT ON FUNCTION cumsum(t tensor, axis integer) IS 'running sums along an axis';
CREATE FUNCTION cumprod(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_cumprod';
COMMENT ON FUNCTION cumprod(t tensor, axis integer) IS 'running products along an axis';
CREATE FUNCTION diff(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_diff';
COMMENT ON FUNCTION diff(t tensor, axis integer) IS 'each element minus the one before it along an axis';
CREATE FUNCTION softmax(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 30 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_softmax';
COMMENT ON FUNCTION softmax(t tensor, axis integer) IS 'exp(t) divided by its sum along an axis, without overflow';
CREATE FUNCTION log_softmax(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 30 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_log_softmax';
COMMENT ON FUNCTION log_softmax(t tensor, axis integer) IS 'ln(softmax(t)), without underflow';
CREATE FUNCTION l2_normalize(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_l2_normalize';
COMMENT ON FUNCTION l2_normalize(t tensor, axis integer) IS 't divided by its Euclidean norm along an axis; zeros stay zeros';
CREATE FUNCTION layer_norm(t tensor, eps float8 DEFAULT 1e-5) RETURNS tensor
    STRICT COST 15 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_layer_norm';
COMMENT ON FUNCTION layer_norm(t tensor, eps float8) IS '(t - mean) / sqrt(variance + eps) along the last axis';
CREATE FUNCTION sort(t tensor, axis integer DEFAULT -1, descending boolean DEFAULT false)
    RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_sort';
COMMENT ON FUNCTION sort(t tensor, axis integer, descending boolean) IS 'the elements in order along an axis, with NaN last';
CREATE FUNCTION argsort(t tensor, axis integer DEFAULT -1, descending boolean DEFAULT false)
    RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_argsort';
COMMENT ON FUNCTION argsort(t tensor, axis integer, descending boolean) IS 'the positions that would sort an axis, equal elements keeping their order';
CREATE FUNCTION top_k(t tensor, k integer, axis integer DEFAULT -1, OUT scores tensor,
    OUT indices tensor) STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_top_k';
COMMENT ON FUNCTION top_k(t tensor, k integer, axis integer, OUT scores tensor,     OUT indices tensor) IS 'the k largest elements along an axis, largest first, and their positions';
CREATE FUNCTION bucketize(t tensor, edges tensor) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_bucketize';
COMMENT ON FUNCTION bucketize(t tensor, edges tensor) IS 'each element''s place among ordered edges, as numpy.digitize';
CREATE FUNCTION histogram(t tensor, bins integer, low int8, high int8) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_histogram';
COMMENT ON FUNCTION histogram(t tensor, bins integer, low int8, high int8) IS 'how many elements fall in each of several equal bins from low to high';
CREATE FUNCTION histogram(t tensor, bins integer, low int8, high float8) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_histogram';
COMMENT ON FUNCTION histogram(t tensor, bins integer, low int8, high float8) IS 'how many elements fall in each of several equal bins from low to high';
CREATE FUNCTION histogram(t tensor, bins integer, low float8, high int8) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_histogram';
COMMENT ON FUNCTION histogram(t tensor, bins integer, low float8, high int8) IS 'how many elements fall in each of several equal bins from low to high';
CREATE FUNCTION histogram(t tensor, bins integer, low float8, high float8) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_histogram';
COMMENT ON FUNCTION histogram(t tensor, bins integer, low float8, high float8) IS 'how many elements fall in each of several equal bins from low to high';
CREATE FUNCTION transpose(t tensor) RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_transpose';
COMMENT ON FUNCTION transpose(t tensor) IS 'reverses the axes';
CREATE FUNCTION transpose(t tensor, axes integer[]) RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_transpose';
COMMENT ON FUNCTION transpose(t tensor, axes integer[]) IS 'puts the axes in the given order';
CREATE FUNCTION matmul(a tensor, b tensor) RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_matmul';
COMMENT ON FUNCTION matmul(a tensor, b tensor) IS 'matrix product, with NumPy''s rules for vectors and batches';
CREATE FUNCTION outer_product(a tensor, b tensor) RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_outer_product';
COMMENT ON FUNCTION outer_product(a tensor, b tensor) IS 'each element of a times each element of b, as a matrix';
CREATE FUNCTION linear(x tensor, weight tensor) RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_linear';
COMMENT ON FUNCTION linear(x tensor, weight tensor) IS 'x times the transpose of weight';
CREATE FUNCTION linear(x tensor, weight tensor, bias tensor) RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_linear';
COMMENT ON FUNCTION linear(x tensor, weight tensor, bias tensor) IS 'x times the transpose of weight, plus bias';
CREATE FUNCTION gemm(a tensor, b tensor, alpha int4 DEFAULT 1, transpose_a boolean DEFAULT false,
    transpose_b boolean DEFAULT false) RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_gemm';
COMMENT ON FUNCTION gemm(a tensor, b tensor, alpha int4, transpose_a boolean,     transpose_b boolean) IS 'alpha times the matrix product, either factor of which may be transposed';
CREATE FUNCTION gemm(a tensor, b tensor, alpha int2, transpose_a boolean DEFAULT false,
    transpose_b boolean DEFAULT false) RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_gemm';
COMMENT ON FUNCTION gemm(a tensor, b tensor, alpha int2, transpose_a boolean,     transpose_b boolean) IS 'alpha times the matrix product, either factor of which may be transposed';
CREATE FUNCTION gemm(a tensor, b tensor, alpha int8, transpose_a boolean DEFAULT false,
    transpose_b boolean DEFAULT false) RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_gemm';
COMMENT ON FUNCTION gemm(a tensor, b tensor, alpha int8, transpose_a boolean,     transpose_b boolean) IS 'alpha times the matrix product, either factor of which may be transposed';
CREATE FUNCTION gemm(a tensor, b tensor, alpha float8, transpose_a boolean DEFAULT false,
    transpose_b boolean DEFAULT false) RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_gemm';
COMMENT ON FUNCTION gemm(a tensor, b tensor, alpha float8, transpose_a boolean,     transpose_b boolean) IS 'alpha times the matrix product, either factor of which may be transposed';
CREATE FUNCTION solve(a tensor, b tensor) RETURNS tensor STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_solve';
COMMENT ON FUNCTION solve(a tensor, b tensor) IS 'the x for which matmul(a, x) is b';
CREATE FUNCTION lstsq(a tensor, b tensor) RETURNS tensor STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_lstsq';
COMMENT ON FUNCTION lstsq(a tensor, b tensor) IS 'the shortest x that brings matmul(a, x) nearest to b';
CREATE FUNCTION inv(a tensor) RETURNS tensor STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_inv';
COMMENT ON FUNCTION inv(a tensor) IS 'the inverse of a square matrix';
CREATE FUNCTION det(a tensor) RETURNS float8 STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_det';
COMMENT ON FUNCTION det(a tensor) IS 'the determinant of a square matrix';
CREATE FUNCTION cholesky(a tensor) RETURNS tensor STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_cholesky';
COMMENT ON FUNCTION cholesky(a tensor) IS 'the lower triangular factor of a positive definite matrix';
CREATE FUNCTION qr(a tensor, OUT q tensor, OUT r tensor) STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_qr';
COMMENT ON FUNCTION qr(a tensor, OUT q tensor, OUT r tensor) IS 'the reduced QR decomposition';
CREATE FUNCTION svd(a tensor, OUT u tensor, OUT s tensor, OUT vt tensor)
    STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_svd';
COMMENT ON FUNCTION svd(a tensor, OUT u tensor, OUT s tensor, OUT vt tensor) IS 'the reduced singular value decomposition, largest value first';
CREATE FUNCTION eigh(a tensor, OUT eigenvalues tensor, OUT eigenvectors tensor)
    STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_eigh';
COMMENT ON FUNCTION eigh(a tensor, OUT eigenvalues tensor, OUT eigenvectors tensor) IS 'the eigenvalues of a symmetric matrix in ascending order, and its eigenvectors as columns';
CREATE FUNCTION l2_distance(a tensor, b tensor) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_l2_distance';
COMMENT ON FUNCTION l2_distance(a tensor, b tensor) IS 'Euclidean distance';
CREATE FUNCTION l1_distance(a tensor, b tensor) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_l1_distance';
COMMENT ON FUNCTION l1_distance(a tensor, b tensor) IS 'sum of absolute differences';
CREATE FUNCTION cosine_distance(a tensor, b tensor) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_cosine_distance';
COMMENT ON FUNCTION cosine_distance(a tensor, b tensor) IS 'one minus the cosine of the angle, or NaN if a norm is 0';
CREATE FUNCTION hamming_distance(a tensor, b tensor) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_hamming_distance';
COMMENT ON FUNCTION hamming_distance(a tensor, b tensor) IS 'the number of differing bits of two uint8 or two bool tensors';
CREATE FUNCTION inner_product(a tensor, b tensor) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_inner_product';
COMMENT ON FUNCTION inner_product(a tensor, b tensor) IS 'sum of products';
CREATE FUNCTION tensor_negative_inner_product(a tensor, b tensor) RETURNS float8
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_negative_inner_product';
COMMENT ON FUNCTION tensor_negative_inner_product(a tensor, b tensor) IS 'the inner product negated, so that the most similar sorts first';
CREATE OPERATOR <-> (LEFTARG = tensor, RIGHTARG = tensor,
    FUNCTION = l2_distance, COMMUTATOR = <->);
CREATE OPERATOR <+> (LEFTARG = tensor, RIGHTARG = tensor,
    FUNCTION = l1_distance, COMMUTATOR = <+>);
CREATE OPERATOR <=> (LEFTARG = tensor, RIGHTARG = tensor,
    FUNCTION = cosine_distance, COMMUTATOR = <=>);
CREATE OPERATOR <#> (LEFTARG = tensor, RIGHTARG = tensor,
    FUNCTION = tensor_negative_inner_product, COMMUTATOR = <#>);
CREATE OPERATOR <~> (LEFTARG = tensor, RIGHTARG = tensor,
    FUNCTION = hamming_distance, COMMUTATOR = <~>);
CREATE FUNCTION pairwise_distance(a tensor, b tensor, metric text DEFAULT 'l2') RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_pairwise_distance';
COMMENT ON FUNCTION pairwise_distance(a tensor, b tensor, metric text) IS 'the l2, l1, cosine, inner_product or hamming distance from each row of a to each row of b';
CREATE FUNCTION maxsim(query tensor, document tensor) RETURNS float8
    STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maxsim';
COMMENT ON FUNCTION maxsim(query tensor, document tensor) IS 'the sum, over the query''s rows, of the best inner product with a row of the document';
CREATE FUNCTION maxsim(query tensor, document tensor, metric text) RETURNS float8
    STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maxsim';
COMMENT ON FUNCTION maxsim(query tensor, document tensor, metric text) IS 'the same by inner_product, or by hamming, whose least distances are summed and negated';
CREATE FUNCTION packbits(t tensor) RETURNS tensor STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_packbits';
COMMENT ON FUNCTION packbits(t tensor) IS 'packs the last axis into uint8, eight elements to a byte; any that is not zero is a 1';
CREATE FUNCTION unpackbits(t tensor, count integer DEFAULT NULL) RETURNS tensor
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_unpackbits';
COMMENT ON FUNCTION unpackbits(t tensor, count integer) IS 'unpacks the last axis of uint8 into count booleans, or into all of them';
CREATE FUNCTION tensor_to_bit(t tensor) RETURNS varbit STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_bit';
COMMENT ON FUNCTION tensor_to_bit(t tensor) IS 'a vector of booleans as a bit string';
CREATE FUNCTION tensor_from_bit(bits varbit) RETURNS tensor STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_bit';
COMMENT ON FUNCTION tensor_from_bit(bits varbit) IS 'a bit string as a vector of booleans';
CREATE FUNCTION tensor_array_support(internal) RETURNS internal STRICT LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_support';
COMMENT ON FUNCTION tensor_array_support(internal) IS 'planner support that turns an operator on an array into one on the array''s cast';
CREATE FUNCTION tensor_array_eq(tensor, anyarray) RETURNS boolean
    STRICT COST 12 SUPPORT tensor_equality_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_eq';
COMMENT ON FUNCTION tensor_array_eq(tensor, anyarray) IS 'a = b for a tensor and an array of numbers';
CREATE OPERATOR = (FUNCTION = tensor_array_eq,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_ne(tensor, anyarray) RETURNS boolean
    STRICT COST 12 SUPPORT tensor_equality_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_ne';
COMMENT ON FUNCTION tensor_array_ne(tensor, anyarray) IS 'a <> b for a tensor and an array of numbers';
CREATE OPERATOR <> (FUNCTION = tensor_array_ne,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_add(tensor, anyarray) RETURNS tensor
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_add';
COMMENT ON FUNCTION tensor_array_add(tensor, anyarray) IS 'a + b for a tensor and an array of numbers';
CREATE OPERATOR + (FUNCTION = tensor_array_add,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_subtract(tensor, anyarray) RETURNS tensor
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_subtract';
COMMENT ON FUNCTION tensor_array_subtract(tensor, anyarray) IS 'a - b for a tensor and an array of numbers';
CREATE OPERATOR - (FUNCTION = tensor_array_subtract,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_multiply(tensor, anyarray) RETURNS tensor
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_multiply';
COMMENT ON FUNCTION tensor_array_multiply(tensor, anyarray) IS 'a * b for a tensor and an array of numbers';
CREATE OPERATOR * (FUNCTION = tensor_array_multiply,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_divide(tensor, anyarray) RETURNS tensor
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_divide';
COMMENT ON FUNCTION tensor_array_divide(tensor, anyarray) IS 'a / b for a tensor and an array of numbers';
CREATE OPERATOR / (FUNCTION = tensor_array_divide,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_l2_distance(tensor, anyarray) RETURNS float8
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_l2_distance';
COMMENT ON FUNCTION tensor_array_l2_distance(tensor, anyarray) IS 'a <-> b for a tensor and an array of numbers';
CREATE OPERATOR <-> (FUNCTION = tensor_array_l2_distance,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_l1_distance(tensor, anyarray) RETURNS float8
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_l1_distance';
COMMENT ON FUNCTION tensor_array_l1_distance(tensor, anyarray) IS 'a <+> b for a tensor and an array of numbers';
CREATE OPERATOR <+> (FUNCTION = tensor_array_l1_distance,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_cosine_distance(tensor, anyarray) RETURNS float8
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_cosine_distance';
COMMENT ON FUNCTION tensor_array_cosine_distance(tensor, anyarray) IS 'a <=> b for a tensor and an array of numbers';
CREATE OPERATOR <=> (FUNCTION = tensor_array_cosine_distance,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_negative_inner_product(tensor, anyarray) RETURNS float8
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_negative_inner_product';
COMMENT ON FUNCTION tensor_array_negative_inner_product(tensor, anyarray) IS 'a <#> b for a tensor and an array of numbers';
CREATE OPERATOR <#> (FUNCTION = tensor_array_negative_inner_product,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_hamming_distance(tensor, anyarray) RETURNS float8
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_hamming_distance';
COMMENT ON FUNCTION tensor_array_hamming_distance(tensor, anyarray) IS 'a <~> b for a tensor and an array of numbers';
CREATE OPERATOR <~> (FUNCTION = tensor_array_hamming_distance,
    LEFTARG = tensor, RIGHTARG = anyarray);
CREATE FUNCTION tensor_array_eq(anyarray, tensor) RETURNS boolean
    STRICT COST 12 SUPPORT tensor_equality_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_eq';
COMMENT ON FUNCTION tensor_array_eq(anyarray, tensor) IS 'a = b for a tensor and an array of numbers';
CREATE OPERATOR = (FUNCTION = tensor_array_eq,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION tensor_array_ne(anyarray, tensor) RETURNS boolean
    STRICT COST 12 SUPPORT tensor_equality_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_ne';
COMMENT ON FUNCTION tensor_array_ne(anyarray, tensor) IS 'a <> b for a tensor and an array of numbers';
CREATE OPERATOR <> (FUNCTION = tensor_array_ne,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION tensor_array_add(anyarray, tensor) RETURNS tensor
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_add';
COMMENT ON FUNCTION tensor_array_add(anyarray, tensor) IS 'a + b for a tensor and an array of numbers';
CREATE OPERATOR + (FUNCTION = tensor_array_add,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION tensor_array_subtract(anyarray, tensor) RETURNS tensor
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_subtract';
COMMENT ON FUNCTION tensor_array_subtract(anyarray, tensor) IS 'a - b for a tensor and an array of numbers';
CREATE OPERATOR - (FUNCTION = tensor_array_subtract,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION tensor_array_multiply(anyarray, tensor) RETURNS tensor
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_multiply';
COMMENT ON FUNCTION tensor_array_multiply(anyarray, tensor) IS 'a * b for a tensor and an array of numbers';
CREATE OPERATOR * (FUNCTION = tensor_array_multiply,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION tensor_array_divide(anyarray, tensor) RETURNS tensor
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_divide';
COMMENT ON FUNCTION tensor_array_divide(anyarray, tensor) IS 'a / b for a tensor and an array of numbers';
CREATE OPERATOR / (FUNCTION = tensor_array_divide,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION tensor_array_l2_distance(anyarray, tensor) RETURNS float8
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_l2_distance';
COMMENT ON FUNCTION tensor_array_l2_distance(anyarray, tensor) IS 'a <-> b for a tensor and an array of numbers';
CREATE OPERATOR <-> (FUNCTION = tensor_array_l2_distance,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION tensor_array_l1_distance(anyarray, tensor) RETURNS float8
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_l1_distance';
COMMENT ON FUNCTION tensor_array_l1_distance(anyarray, tensor) IS 'a <+> b for a tensor and an array of numbers';
CREATE OPERATOR <+> (FUNCTION = tensor_array_l1_distance,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION tensor_array_cosine_distance(anyarray, tensor) RETURNS float8
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_cosine_distance';
COMMENT ON FUNCTION tensor_array_cosine_distance(anyarray, tensor) IS 'a <=> b for a tensor and an array of numbers';
CREATE OPERATOR <=> (FUNCTION = tensor_array_cosine_distance,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION tensor_array_negative_inner_product(anyarray, tensor) RETURNS float8
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_negative_inner_product';
COMMENT ON FUNCTION tensor_array_negative_inner_product(anyarray, tensor) IS 'a <#> b for a tensor and an array of numbers';
CREATE OPERATOR <#> (FUNCTION = tensor_array_negative_inner_product,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION tensor_array_hamming_distance(anyarray, tensor) RETURNS float8
    STRICT COST 12 SUPPORT tensor_array_support LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_array_hamming_distance';
COMMENT ON FUNCTION tensor_array_hamming_distance(anyarray, tensor) IS 'a <~> b for a tensor and an array of numbers';
CREATE OPERATOR <~> (FUNCTION = tensor_array_hamming_distance,
    LEFTARG = anyarray, RIGHTARG = tensor);
CREATE FUNCTION frames(t tensor, length integer, step integer, axis integer DEFAULT -1)
    RETURNS tensor STRICT COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_frames';
COMMENT ON FUNCTION frames(t tensor, length integer, step integer, axis integer) IS 'every step-th run of the given length along one axis, on a new last axis';
CREATE FUNCTION pad_with(t tensor, axis integer, before integer, after integer, mode text)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_pad_with';
COMMENT ON FUNCTION pad_with(t tensor, axis integer, before integer, after integer, mode text) IS 'extends one axis at both ends by the mode edge, reflect or wrap';
CREATE FUNCTION convolve(t tensor, kernel tensor, mode text DEFAULT 'full', axis integer DEFAULT -1)
    RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_convolve';
COMMENT ON FUNCTION convolve(t tensor, kernel tensor, mode text, axis integer) IS 'convolution with a vector along one axis; the mode is full, same or valid';
CREATE FUNCTION conv2d(x tensor, weight tensor, stride integer DEFAULT 1, padding integer DEFAULT 0)
    RETURNS tensor STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_conv2d';
COMMENT ON FUNCTION conv2d(x tensor, weight tensor, stride integer, padding integer) IS 'a convolutional layer on an image, or on a batch of them';
CREATE FUNCTION rfft(t tensor, axis integer DEFAULT -1, OUT re tensor, OUT im tensor)
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_rfft';
COMMENT ON FUNCTION rfft(t tensor, axis integer, OUT re tensor, OUT im tensor) IS 'the Fourier transform along one axis, from frequency 0 to half the sampling rate';
CREATE FUNCTION irfft(re tensor, im tensor, length integer, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_irfft';
COMMENT ON FUNCTION irfft(re tensor, im tensor, length integer, axis integer) IS 'the signal of the given length that has this Fourier transform';
CREATE FUNCTION power_spectrum(t tensor, axis integer DEFAULT -1) RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_power_spectrum';
COMMENT ON FUNCTION power_spectrum(t tensor, axis integer) IS 'the squared magnitudes of the Fourier transform along one axis';
CREATE FUNCTION interp(x tensor, xp tensor, fp tensor) RETURNS tensor STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_interp';
COMMENT ON FUNCTION interp(x tensor, xp tensor, fp tensor) IS 'linear interpolation at x between the points (xp, fp)';
CREATE FUNCTION resize(t tensor, shape integer[], method text DEFAULT 'linear') RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_resize';
COMMENT ON FUNCTION resize(t tensor, shape integer[], method text) IS 'resamples the last axes to a shape; the method is linear, nearest, bilinear or bicubic';
CREATE FUNCTION tensor_features(VARIADIC columns "any") RETURNS tensor COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_tensor_features';
COMMENT ON FUNCTION tensor_features(VARIADIC columns "any") IS 'numbers, booleans, arrays and flattened tensors, joined into one float32 vector';
CREATE FUNCTION encode_one_hot(value anycompatible, categories anycompatiblearray) RETURNS tensor
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_encode_one_hot';
COMMENT ON FUNCTION encode_one_hot(value anycompatible, categories anycompatiblearray) IS 'a float32 vector with 1 at the value''s category, and 0 elsewhere';
CREATE FUNCTION encode_multi_hot(items anycompatiblearray, categories anycompatiblearray)
    RETURNS tensor COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_encode_multi_hot';
COMMENT ON FUNCTION encode_multi_hot(items anycompatiblearray, categories anycompatiblearray) IS 'a float32 vector with 1 at each item''s category, and 0 elsewhere';
CREATE FUNCTION encode_hashed(tokens text[], width integer) RETURNS tensor
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_encode_hashed';
COMMENT ON FUNCTION encode_hashed(tokens text[], width integer) IS 'signed counts of tokens in a float32 vector, as scikit-learn''s FeatureHasher gives';
CREATE FUNCTION fill_nan(t tensor, fill tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fill_nan';
COMMENT ON FUNCTION fill_nan(t tensor, fill tensor) IS 't with each NaN replaced by the element of fill at its place';
CREATE FUNCTION fill_nan(t tensor, fill float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fill_nan';
COMMENT ON FUNCTION fill_nan(t tensor, fill float8) IS 't with each NaN replaced by the element of fill at its place';
CREATE FUNCTION fill_nan(t tensor, fill text) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fill_nan';
COMMENT ON FUNCTION fill_nan(t tensor, fill text) IS 't with each NaN replaced by the element of fill at its place';
CREATE FUNCTION scatter(t tensor, indices tensor, updates tensor, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices tensor, updates tensor, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices tensor, updates tensor, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices tensor, updates tensor, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices tensor, updates bigint, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices tensor, updates bigint, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices tensor, updates bigint, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices tensor, updates bigint, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices tensor, updates float8, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices tensor, updates float8, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices tensor, updates float8, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices tensor, updates float8, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices tensor, updates text, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices tensor, updates text, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices tensor, updates text, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices tensor, updates text, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices bigint[], updates tensor, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices bigint[], updates tensor, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices bigint[], updates tensor, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices bigint[], updates tensor, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices bigint[], updates bigint, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices bigint[], updates bigint, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices bigint[], updates bigint, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices bigint[], updates bigint, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices bigint[], updates float8, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices bigint[], updates float8, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices bigint[], updates float8, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices bigint[], updates float8, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices bigint[], updates text, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices bigint[], updates text, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices bigint[], updates text, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices bigint[], updates text, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices bigint, updates tensor, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices bigint, updates tensor, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices bigint, updates tensor, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices bigint, updates tensor, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices bigint, updates bigint, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices bigint, updates bigint, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices bigint, updates bigint, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices bigint, updates bigint, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices bigint, updates float8, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices bigint, updates float8, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices bigint, updates float8, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices bigint, updates float8, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices bigint, updates text, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices bigint, updates text, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices bigint, updates text, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices bigint, updates text, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices text, updates tensor, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices text, updates tensor, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices text, updates tensor, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices text, updates tensor, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices text, updates bigint, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices text, updates bigint, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices text, updates bigint, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices text, updates bigint, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices text, updates float8, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices text, updates float8, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices text, updates float8, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices text, updates float8, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION scatter(t tensor, indices text, updates text, axis integer DEFAULT 0) RETURNS tensor
    STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter';
COMMENT ON FUNCTION scatter(t tensor, indices text, updates text, axis integer) IS 't with the entries at the given positions along one axis replaced';
CREATE FUNCTION scatter_add(t tensor, indices text, updates text, axis integer DEFAULT 0)
    RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_scatter_add';
COMMENT ON FUNCTION scatter_add(t tensor, indices text, updates text, axis integer) IS 't with updates added to the entries at the given positions along one axis';
CREATE FUNCTION bincount(t tensor, length integer DEFAULT NULL) RETURNS tensor
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_bincount';
COMMENT ON FUNCTION bincount(t tensor, length integer) IS 'how often each integer from 0 up occurs in a vector';
CREATE FUNCTION argwhere(t tensor) RETURNS tensor STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_argwhere';
COMMENT ON FUNCTION argwhere(t tensor) IS 'the position of each element that is not zero, as a row of a matrix';
CREATE FUNCTION reduce_quantiles(t tensor, q float8[], axis integer, skip_nan boolean DEFAULT false)
    RETURNS tensor STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_reduce_quantiles';
COMMENT ON FUNCTION reduce_quantiles(t tensor, q float8[], axis integer, skip_nan boolean) IS 'several quantiles along an axis, on a new first axis';
CREATE FUNCTION einsum(equation text, VARIADIC operands "any") RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_einsum';
COMMENT ON FUNCTION einsum(equation text, VARIADIC operands "any") IS 'sums of products over labelled axes, as numpy.einsum';
CREATE TYPE tensor_state;
CREATE FUNCTION tensor_state_in(cstring) RETURNS tensor_state STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_in';
COMMENT ON FUNCTION tensor_state_in(cstring) IS 'reads the state of an element-wise aggregate from text';
CREATE FUNCTION tensor_state_out(tensor_state) RETURNS cstring STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_out';
COMMENT ON FUNCTION tensor_state_out(tensor_state) IS 'writes the state of an element-wise aggregate as text';
CREATE FUNCTION tensor_state_recv(internal) RETURNS tensor_state STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_recv';
COMMENT ON FUNCTION tensor_state_recv(internal) IS 'reads the state of an element-wise aggregate from its binary form';
CREATE FUNCTION tensor_state_send(tensor_state) RETURNS bytea STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_send';
COMMENT ON FUNCTION tensor_state_send(tensor_state) IS 'writes the state of an element-wise aggregate in its binary form';
CREATE TYPE tensor_state (
    INPUT = tensor_state_in, OUTPUT = tensor_state_out,
    RECEIVE = tensor_state_recv, SEND = tensor_state_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external);
COMMENT ON TYPE tensor_state IS 'running state of an element-wise aggregate of tensors';
CREATE FUNCTION tensor_state_add_sum(state tensor_state, t tensor) RETURNS tensor_state
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_state_add_sum';
COMMENT ON FUNCTION tensor_state_add_sum(state tensor_state, t tensor) IS 'adds a row to an aggregate state of kind sum';
CREATE FUNCTION tensor_moving_add_sum(internal, tensor) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_add_sum';
COMMENT ON FUNCTION tensor_moving_add_sum(internal, tensor) IS 'adds a row to a moving frame of kind sum';
CREATE FUNCTION tensor_state_add_nansum(state tensor_state, t tensor) RETURNS tensor_state
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_state_add_nansum';
COMMENT ON FUNCTION tensor_state_add_nansum(state tensor_state, t tensor) IS 'adds a row to an aggregate state of kind nansum';
CREATE FUNCTION tensor_moving_add_nansum(internal, tensor) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_add_nansum';
COMMENT ON FUNCTION tensor_moving_add_nansum(internal, tensor) IS 'adds a row to a moving frame of kind nansum';
CREATE FUNCTION tensor_state_add_min(state tensor_state, t tensor) RETURNS tensor_state
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_state_add_min';
COMMENT ON FUNCTION tensor_state_add_min(state tensor_state, t tensor) IS 'adds a row to an aggregate state of kind min';
CREATE FUNCTION tensor_moving_add_min(internal, tensor) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_add_min';
COMMENT ON FUNCTION tensor_moving_add_min(internal, tensor) IS 'adds a row to a moving frame of kind min';
CREATE FUNCTION tensor_state_add_max(state tensor_state, t tensor) RETURNS tensor_state
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_state_add_max';
COMMENT ON FUNCTION tensor_state_add_max(state tensor_state, t tensor) IS 'adds a row to an aggregate state of kind max';
CREATE FUNCTION tensor_moving_add_max(internal, tensor) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_add_max';
COMMENT ON FUNCTION tensor_moving_add_max(internal, tensor) IS 'adds a row to a moving frame of kind max';
CREATE FUNCTION tensor_state_add_nanmin(state tensor_state, t tensor) RETURNS tensor_state
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_state_add_nanmin';
COMMENT ON FUNCTION tensor_state_add_nanmin(state tensor_state, t tensor) IS 'adds a row to an aggregate state of kind nanmin';
CREATE FUNCTION tensor_moving_add_nanmin(internal, tensor) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_add_nanmin';
COMMENT ON FUNCTION tensor_moving_add_nanmin(internal, tensor) IS 'adds a row to a moving frame of kind nanmin';
CREATE FUNCTION tensor_state_add_nanmax(state tensor_state, t tensor) RETURNS tensor_state
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_state_add_nanmax';
COMMENT ON FUNCTION tensor_state_add_nanmax(state tensor_state, t tensor) IS 'adds a row to an aggregate state of kind nanmax';
CREATE FUNCTION tensor_moving_add_nanmax(internal, tensor) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_add_nanmax';
COMMENT ON FUNCTION tensor_moving_add_nanmax(internal, tensor) IS 'adds a row to a moving frame of kind nanmax';
CREATE FUNCTION tensor_state_add_moments(state tensor_state, t tensor) RETURNS tensor_state
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_state_add_moments';
COMMENT ON FUNCTION tensor_state_add_moments(state tensor_state, t tensor) IS 'adds a row to an aggregate state of kind moments';
CREATE FUNCTION tensor_moving_add_moments(internal, tensor) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_add_moments';
COMMENT ON FUNCTION tensor_moving_add_moments(internal, tensor) IS 'adds a row to a moving frame of kind moments';
CREATE FUNCTION tensor_state_add_nanmoments(state tensor_state, t tensor) RETURNS tensor_state
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_state_add_nanmoments';
COMMENT ON FUNCTION tensor_state_add_nanmoments(state tensor_state, t tensor) IS 'adds a row to an aggregate state of kind nanmoments';
CREATE FUNCTION tensor_moving_add_nanmoments(internal, tensor) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_add_nanmoments';
COMMENT ON FUNCTION tensor_moving_add_nanmoments(internal, tensor) IS 'adds a row to a moving frame of kind nanmoments';
CREATE FUNCTION tensor_state_add_weighted(state tensor_state, t tensor, weight float8)
    RETURNS tensor_state COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_state_add_weighted';
COMMENT ON FUNCTION tensor_state_add_weighted(state tensor_state, t tensor, weight float8) IS 'adds a row to an aggregate state of kind weighted';
CREATE FUNCTION tensor_moving_add_weighted(internal, tensor, float8) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_add_weighted';
COMMENT ON FUNCTION tensor_moving_add_weighted(internal, tensor, float8) IS 'adds a row to a moving frame of kind weighted';
CREATE FUNCTION tensor_moving_remove(internal, tensor) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_remove';
COMMENT ON FUNCTION tensor_moving_remove(internal, tensor) IS 'takes the oldest row out of a moving frame';
CREATE FUNCTION tensor_moving_remove(internal, tensor, float8) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_remove';
COMMENT ON FUNCTION tensor_moving_remove(internal, tensor, float8) IS 'takes the oldest row out of a moving frame of kind weighted';
CREATE FUNCTION tensor_state_combine(a tensor_state, b tensor_state) RETURNS tensor_state
    COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_combine';
COMMENT ON FUNCTION tensor_state_combine(a tensor_state, b tensor_state) IS 'merges two aggregate states of one kind';
CREATE FUNCTION tensor_state_sum(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_sum';
COMMENT ON FUNCTION tensor_state_sum(state tensor_state) IS 'gives sum from an aggregate state';
CREATE FUNCTION tensor_moving_sum(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_sum';
COMMENT ON FUNCTION tensor_moving_sum(internal) IS 'gives sum of a moving frame';
CREATE FUNCTION tensor_state_avg(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_avg';
COMMENT ON FUNCTION tensor_state_avg(state tensor_state) IS 'gives avg from an aggregate state';
CREATE FUNCTION tensor_moving_avg(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_avg';
COMMENT ON FUNCTION tensor_moving_avg(internal) IS 'gives avg of a moving frame';
CREATE FUNCTION tensor_state_nansum(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_nansum';
COMMENT ON FUNCTION tensor_state_nansum(state tensor_state) IS 'gives nansum from an aggregate state';
CREATE FUNCTION tensor_moving_nansum(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_nansum';
COMMENT ON FUNCTION tensor_moving_nansum(internal) IS 'gives nansum of a moving frame';
CREATE FUNCTION tensor_state_nanavg(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_nanavg';
COMMENT ON FUNCTION tensor_state_nanavg(state tensor_state) IS 'gives nanavg from an aggregate state';
CREATE FUNCTION tensor_moving_nanavg(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_nanavg';
COMMENT ON FUNCTION tensor_moving_nanavg(internal) IS 'gives nanavg of a moving frame';
CREATE FUNCTION tensor_state_count_nan(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_count_nan';
COMMENT ON FUNCTION tensor_state_count_nan(state tensor_state) IS 'gives count_nan from an aggregate state';
CREATE FUNCTION tensor_moving_count_nan(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_count_nan';
COMMENT ON FUNCTION tensor_moving_count_nan(internal) IS 'gives count_nan of a moving frame';
CREATE FUNCTION tensor_state_weighted_avg(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_weighted_avg';
COMMENT ON FUNCTION tensor_state_weighted_avg(state tensor_state) IS 'gives weighted_avg from an aggregate state';
CREATE FUNCTION tensor_moving_weighted_avg(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_weighted_avg';
COMMENT ON FUNCTION tensor_moving_weighted_avg(internal) IS 'gives weighted_avg of a moving frame';
CREATE FUNCTION tensor_state_min(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_min';
COMMENT ON FUNCTION tensor_state_min(state tensor_state) IS 'gives min from an aggregate state';
CREATE FUNCTION tensor_moving_min(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_min';
COMMENT ON FUNCTION tensor_moving_min(internal) IS 'gives min of a moving frame';
CREATE FUNCTION tensor_state_max(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_max';
COMMENT ON FUNCTION tensor_state_max(state tensor_state) IS 'gives max from an aggregate state';
CREATE FUNCTION tensor_moving_max(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_max';
COMMENT ON FUNCTION tensor_moving_max(internal) IS 'gives max of a moving frame';
CREATE FUNCTION tensor_state_nanmin(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_nanmin';
COMMENT ON FUNCTION tensor_state_nanmin(state tensor_state) IS 'gives nanmin from an aggregate state';
CREATE FUNCTION tensor_moving_nanmin(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_nanmin';
COMMENT ON FUNCTION tensor_moving_nanmin(internal) IS 'gives nanmin of a moving frame';
CREATE FUNCTION tensor_state_nanmax(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_nanmax';
COMMENT ON FUNCTION tensor_state_nanmax(state tensor_state) IS 'gives nanmax from an aggregate state';
CREATE FUNCTION tensor_moving_nanmax(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_nanmax';
COMMENT ON FUNCTION tensor_moving_nanmax(internal) IS 'gives nanmax of a moving frame';
CREATE FUNCTION tensor_state_var_pop(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_var_pop';
COMMENT ON FUNCTION tensor_state_var_pop(state tensor_state) IS 'gives var_pop from an aggregate state';
CREATE FUNCTION tensor_moving_var_pop(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_var_pop';
COMMENT ON FUNCTION tensor_moving_var_pop(internal) IS 'gives var_pop of a moving frame';
CREATE FUNCTION tensor_state_var_samp(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_var_samp';
COMMENT ON FUNCTION tensor_state_var_samp(state tensor_state) IS 'gives var_samp from an aggregate state';
CREATE FUNCTION tensor_moving_var_samp(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_var_samp';
COMMENT ON FUNCTION tensor_moving_var_samp(internal) IS 'gives var_samp of a moving frame';
CREATE FUNCTION tensor_state_stddev_pop(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_stddev_pop';
COMMENT ON FUNCTION tensor_state_stddev_pop(state tensor_state) IS 'gives stddev_pop from an aggregate state';
CREATE FUNCTION tensor_moving_stddev_pop(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_stddev_pop';
COMMENT ON FUNCTION tensor_moving_stddev_pop(internal) IS 'gives stddev_pop of a moving frame';
CREATE FUNCTION tensor_state_stddev_samp(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_stddev_samp';
COMMENT ON FUNCTION tensor_state_stddev_samp(state tensor_state) IS 'gives stddev_samp from an aggregate state';
CREATE FUNCTION tensor_moving_stddev_samp(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_stddev_samp';
COMMENT ON FUNCTION tensor_moving_stddev_samp(internal) IS 'gives stddev_samp of a moving frame';
CREATE FUNCTION tensor_state_nanstddev_pop(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_nanstddev_pop';
COMMENT ON FUNCTION tensor_state_nanstddev_pop(state tensor_state) IS 'gives nanstddev_pop from an aggregate state';
CREATE FUNCTION tensor_moving_nanstddev_pop(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_nanstddev_pop';
COMMENT ON FUNCTION tensor_moving_nanstddev_pop(internal) IS 'gives nanstddev_pop of a moving frame';
CREATE FUNCTION tensor_state_nanstddev_samp(state tensor_state) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_nanstddev_samp';
COMMENT ON FUNCTION tensor_state_nanstddev_samp(state tensor_state) IS 'gives nanstddev_samp from an aggregate state';
CREATE FUNCTION tensor_moving_nanstddev_samp(internal) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_moving_nanstddev_samp';
COMMENT ON FUNCTION tensor_moving_nanstddev_samp(internal) IS 'gives nanstddev_samp of a moving frame';
CREATE AGGREGATE sum(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_sum,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_sum,
    MSTYPE = internal, MSFUNC = tensor_moving_add_sum, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_sum, PARALLEL = SAFE);
COMMENT ON AGGREGATE sum(t tensor) IS 'element-wise sum across rows';
CREATE AGGREGATE avg(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_sum,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_avg,
    MSTYPE = internal, MSFUNC = tensor_moving_add_sum, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_avg, PARALLEL = SAFE);
COMMENT ON AGGREGATE avg(t tensor) IS 'element-wise avg across rows';
CREATE AGGREGATE min(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_min,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_min,
    MSTYPE = internal, MSFUNC = tensor_moving_add_min, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_min, PARALLEL = SAFE);
COMMENT ON AGGREGATE min(t tensor) IS 'element-wise min across rows';
CREATE AGGREGATE max(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_max,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_max,
    MSTYPE = internal, MSFUNC = tensor_moving_add_max, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_max, PARALLEL = SAFE);
COMMENT ON AGGREGATE max(t tensor) IS 'element-wise max across rows';
CREATE AGGREGATE var_pop(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_moments,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_var_pop,
    MSTYPE = internal, MSFUNC = tensor_moving_add_moments, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_var_pop, PARALLEL = SAFE);
COMMENT ON AGGREGATE var_pop(t tensor) IS 'element-wise var_pop across rows';
CREATE AGGREGATE var_samp(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_moments,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_var_samp,
    MSTYPE = internal, MSFUNC = tensor_moving_add_moments, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_var_samp, PARALLEL = SAFE);
COMMENT ON AGGREGATE var_samp(t tensor) IS 'element-wise var_samp across rows';
CREATE AGGREGATE variance(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_moments,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_var_samp,
    MSTYPE = internal, MSFUNC = tensor_moving_add_moments, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_var_samp, PARALLEL = SAFE);
COMMENT ON AGGREGATE variance(t tensor) IS 'element-wise variance across rows';
CREATE AGGREGATE stddev_pop(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_moments,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_stddev_pop,
    MSTYPE = internal, MSFUNC = tensor_moving_add_moments, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_stddev_pop, PARALLEL = SAFE);
COMMENT ON AGGREGATE stddev_pop(t tensor) IS 'element-wise stddev_pop across rows';
CREATE AGGREGATE stddev_samp(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_moments,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_stddev_samp,
    MSTYPE = internal, MSFUNC = tensor_moving_add_moments, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_stddev_samp, PARALLEL = SAFE);
COMMENT ON AGGREGATE stddev_samp(t tensor) IS 'element-wise stddev_samp across rows';
CREATE AGGREGATE stddev(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_moments,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_stddev_samp,
    MSTYPE = internal, MSFUNC = tensor_moving_add_moments, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_stddev_samp, PARALLEL = SAFE);
COMMENT ON AGGREGATE stddev(t tensor) IS 'element-wise stddev across rows';
CREATE AGGREGATE nansum(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nansum,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_nansum,
    MSTYPE = internal, MSFUNC = tensor_moving_add_nansum, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_nansum, PARALLEL = SAFE);
COMMENT ON AGGREGATE nansum(t tensor) IS 'element-wise nansum across rows';
CREATE AGGREGATE nanavg(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nansum,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_nanavg,
    MSTYPE = internal, MSFUNC = tensor_moving_add_nansum, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_nanavg, PARALLEL = SAFE);
COMMENT ON AGGREGATE nanavg(t tensor) IS 'element-wise nanavg across rows';
CREATE AGGREGATE count_nan(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nansum,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_count_nan,
    MSTYPE = internal, MSFUNC = tensor_moving_add_nansum, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_count_nan, PARALLEL = SAFE);
COMMENT ON AGGREGATE count_nan(t tensor) IS 'element-wise count_nan across rows';
CREATE AGGREGATE nanmin(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nanmin,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_nanmin,
    MSTYPE = internal, MSFUNC = tensor_moving_add_nanmin, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_nanmin, PARALLEL = SAFE);
COMMENT ON AGGREGATE nanmin(t tensor) IS 'element-wise nanmin across rows';
CREATE AGGREGATE nanmax(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nanmax,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_nanmax,
    MSTYPE = internal, MSFUNC = tensor_moving_add_nanmax, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_nanmax, PARALLEL = SAFE);
COMMENT ON AGGREGATE nanmax(t tensor) IS 'element-wise nanmax across rows';
CREATE AGGREGATE nanstddev_pop(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nanmoments,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_nanstddev_pop,
    MSTYPE = internal, MSFUNC = tensor_moving_add_nanmoments, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_nanstddev_pop, PARALLEL = SAFE);
COMMENT ON AGGREGATE nanstddev_pop(t tensor) IS 'element-wise nanstddev_pop across rows';
CREATE AGGREGATE nanstddev_samp(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nanmoments,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_nanstddev_samp,
    MSTYPE = internal, MSFUNC = tensor_moving_add_nanmoments, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_nanstddev_samp, PARALLEL = SAFE);
COMMENT ON AGGREGATE nanstddev_samp(t tensor) IS 'element-wise nanstddev_samp across rows';
CREATE AGGREGATE weighted_avg(t tensor, weight float8) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_weighted,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_weighted_avg,
    MSTYPE = internal, MSFUNC = tensor_moving_add_weighted, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_weighted_avg, PARALLEL = SAFE);
COMMENT ON AGGREGATE weighted_avg(t tensor, weight float8) IS 'element-wise mean across rows, each counted by its weight';
CREATE AGGREGATE tensor_state_of_sum(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_sum,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_of_sum(t tensor) IS 'state of kind sum for the rows';
CREATE AGGREGATE tensor_state_of_nansum(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nansum,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_of_nansum(t tensor) IS 'state of kind nansum for the rows';
CREATE AGGREGATE tensor_state_of_min(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_min,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_of_min(t tensor) IS 'state of kind min for the rows';
CREATE AGGREGATE tensor_state_of_max(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_max,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_of_max(t tensor) IS 'state of kind max for the rows';
CREATE AGGREGATE tensor_state_of_nanmin(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nanmin,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_of_nanmin(t tensor) IS 'state of kind nanmin for the rows';
CREATE AGGREGATE tensor_state_of_nanmax(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nanmax,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_of_nanmax(t tensor) IS 'state of kind nanmax for the rows';
CREATE AGGREGATE tensor_state_of_moments(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_moments,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_of_moments(t tensor) IS 'state of kind moments for the rows';
CREATE AGGREGATE tensor_state_of_nanmoments(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_nanmoments,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_of_nanmoments(t tensor) IS 'state of kind nanmoments for the rows';
CREATE AGGREGATE tensor_state_of_weighted(t tensor, weight float8) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_weighted,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_of_weighted(t tensor, weight float8) IS 'state of kind weighted for the rows';
CREATE AGGREGATE tensor_state_merge(state tensor_state) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_combine,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_merge(state tensor_state) IS 'merges states of one kind';
CREATE FUNCTION tensor_agg_combine(internal, internal) RETURNS internal
    COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_agg_combine';
COMMENT ON FUNCTION tensor_agg_combine(internal, internal) IS 'merges two states of tensor_agg';
CREATE FUNCTION tensor_agg_serialize(internal) RETURNS bytea
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_agg_serialize';
COMMENT ON FUNCTION tensor_agg_serialize(internal) IS 'packs a parallel worker''s state of tensor_agg';
CREATE FUNCTION tensor_agg_deserialize(bytea, internal) RETURNS internal
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_agg_deserialize';
COMMENT ON FUNCTION tensor_agg_deserialize(bytea, internal) IS 'unpacks a parallel worker''s state of tensor_agg';
CREATE FUNCTION tensor_agg_final(internal) RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_agg_final';
COMMENT ON FUNCTION tensor_agg_final(internal) IS 'gives the result of tensor_agg';
CREATE FUNCTION tensor_quantiles_combine(internal, internal) RETURNS internal
    COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_quantiles_combine';
COMMENT ON FUNCTION tensor_quantiles_combine(internal, internal) IS 'merges two states of quantiles';
CREATE FUNCTION tensor_quantiles_serialize(internal) RETURNS bytea
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_quantiles_serialize';
COMMENT ON FUNCTION tensor_quantiles_serialize(internal) IS 'packs a parallel worker''s state of quantiles';
CREATE FUNCTION tensor_quantiles_deserialize(bytea, internal) RETURNS internal
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_quantiles_deserialize';
COMMENT ON FUNCTION tensor_quantiles_deserialize(bytea, internal) IS 'unpacks a parallel worker''s state of quantiles';
CREATE FUNCTION tensor_quantiles_final(internal) RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_quantiles_final';
COMMENT ON FUNCTION tensor_quantiles_final(internal) IS 'gives the result of quantiles';
CREATE FUNCTION tensor_agg_add(internal, tensor) RETURNS internal
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_agg_add';
COMMENT ON FUNCTION tensor_agg_add(internal, tensor) IS 'adds a row to the state of tensor_agg';
CREATE AGGREGATE tensor_agg(t tensor) (
    STYPE = internal, SFUNC = tensor_agg_add,
    COMBINEFUNC = tensor_agg_combine, SERIALFUNC = tensor_agg_serialize,
    DESERIALFUNC = tensor_agg_deserialize, FINALFUNC = tensor_agg_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_agg(t tensor) IS 'stacks the rows on a new first axis';
CREATE FUNCTION tensor_agg_add(internal, bool) RETURNS internal
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_agg_add_number';
COMMENT ON FUNCTION tensor_agg_add(internal, bool) IS 'adds a row to the state of tensor_agg';
CREATE AGGREGATE tensor_agg(t bool) (
    STYPE = internal, SFUNC = tensor_agg_add,
    COMBINEFUNC = tensor_agg_combine, SERIALFUNC = tensor_agg_serialize,
    DESERIALFUNC = tensor_agg_deserialize, FINALFUNC = tensor_agg_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_agg(t bool) IS 'stacks the rows on a new first axis';
CREATE FUNCTION tensor_agg_add(internal, int2) RETURNS internal
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_agg_add_number';
COMMENT ON FUNCTION tensor_agg_add(internal, int2) IS 'adds a row to the state of tensor_agg';
CREATE AGGREGATE tensor_agg(t int2) (
    STYPE = internal, SFUNC = tensor_agg_add,
    COMBINEFUNC = tensor_agg_combine, SERIALFUNC = tensor_agg_serialize,
    DESERIALFUNC = tensor_agg_deserialize, FINALFUNC = tensor_agg_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_agg(t int2) IS 'stacks the rows on a new first axis';
CREATE FUNCTION tensor_agg_add(internal, int4) RETURNS internal
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_agg_add_number';
COMMENT ON FUNCTION tensor_agg_add(internal, int4) IS 'adds a row to the state of tensor_agg';
CREATE AGGREGATE tensor_agg(t int4) (
    STYPE = internal, SFUNC = tensor_agg_add,
    COMBINEFUNC = tensor_agg_combine, SERIALFUNC = tensor_agg_serialize,
    DESERIALFUNC = tensor_agg_deserialize, FINALFUNC = tensor_agg_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_agg(t int4) IS 'stacks the rows on a new first axis';
CREATE FUNCTION tensor_agg_add(internal, int8) RETURNS internal
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_agg_add_number';
COMMENT ON FUNCTION tensor_agg_add(internal, int8) IS 'adds a row to the state of tensor_agg';
CREATE AGGREGATE tensor_agg(t int8) (
    STYPE = internal, SFUNC = tensor_agg_add,
    COMBINEFUNC = tensor_agg_combine, SERIALFUNC = tensor_agg_serialize,
    DESERIALFUNC = tensor_agg_deserialize, FINALFUNC = tensor_agg_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_agg(t int8) IS 'stacks the rows on a new first axis';
CREATE FUNCTION tensor_agg_add(internal, float4) RETURNS internal
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_agg_add_number';
COMMENT ON FUNCTION tensor_agg_add(internal, float4) IS 'adds a row to the state of tensor_agg';
CREATE AGGREGATE tensor_agg(t float4) (
    STYPE = internal, SFUNC = tensor_agg_add,
    COMBINEFUNC = tensor_agg_combine, SERIALFUNC = tensor_agg_serialize,
    DESERIALFUNC = tensor_agg_deserialize, FINALFUNC = tensor_agg_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_agg(t float4) IS 'stacks the rows on a new first axis';
CREATE FUNCTION tensor_agg_add(internal, float8) RETURNS internal
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_agg_add_number';
COMMENT ON FUNCTION tensor_agg_add(internal, float8) IS 'adds a row to the state of tensor_agg';
CREATE AGGREGATE tensor_agg(t float8) (
    STYPE = internal, SFUNC = tensor_agg_add,
    COMBINEFUNC = tensor_agg_combine, SERIALFUNC = tensor_agg_serialize,
    DESERIALFUNC = tensor_agg_deserialize, FINALFUNC = tensor_agg_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_agg(t float8) IS 'stacks the rows on a new first axis';
CREATE FUNCTION tensor_agg_add(internal, numeric) RETURNS internal
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_agg_add_number';
COMMENT ON FUNCTION tensor_agg_add(internal, numeric) IS 'adds a row to the state of tensor_agg';
CREATE AGGREGATE tensor_agg(t numeric) (
    STYPE = internal, SFUNC = tensor_agg_add,
    COMBINEFUNC = tensor_agg_combine, SERIALFUNC = tensor_agg_serialize,
    DESERIALFUNC = tensor_agg_deserialize, FINALFUNC = tensor_agg_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_agg(t numeric) IS 'stacks the rows on a new first axis';
CREATE TYPE tensor_covariance_state;
CREATE FUNCTION tensor_covariance_state_in(cstring) RETURNS tensor_covariance_state
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_covariance_state_in';
COMMENT ON FUNCTION tensor_covariance_state_in(cstring) IS 'reads the state of covariance from text';
CREATE FUNCTION tensor_covariance_state_out(tensor_covariance_state) RETURNS cstring
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_covariance_state_out';
COMMENT ON FUNCTION tensor_covariance_state_out(tensor_covariance_state) IS 'writes the state of covariance as text';
CREATE FUNCTION tensor_covariance_state_recv(internal) RETURNS tensor_covariance_state
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_covariance_state_recv';
COMMENT ON FUNCTION tensor_covariance_state_recv(internal) IS 'reads the state of covariance from its binary form';
CREATE FUNCTION tensor_covariance_state_send(tensor_covariance_state) RETURNS bytea
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_covariance_state_send';
COMMENT ON FUNCTION tensor_covariance_state_send(tensor_covariance_state) IS 'writes the state of covariance in its binary form';
CREATE TYPE tensor_covariance_state (
    INPUT = tensor_covariance_state_in, OUTPUT = tensor_covariance_state_out,
    RECEIVE = tensor_covariance_state_recv, SEND = tensor_covariance_state_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external);
COMMENT ON TYPE tensor_covariance_state IS 'running state of covariance';
CREATE TYPE tensor_scatter_state;
CREATE FUNCTION tensor_scatter_state_in(cstring) RETURNS tensor_scatter_state
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_scatter_state_in';
COMMENT ON FUNCTION tensor_scatter_state_in(cstring) IS 'reads the state of tensor_scatter_agg from text';
CREATE FUNCTION tensor_scatter_state_out(tensor_scatter_state) RETURNS cstring
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_scatter_state_out';
COMMENT ON FUNCTION tensor_scatter_state_out(tensor_scatter_state) IS 'writes the state of tensor_scatter_agg as text';
CREATE FUNCTION tensor_scatter_state_recv(internal) RETURNS tensor_scatter_state
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_scatter_state_recv';
COMMENT ON FUNCTION tensor_scatter_state_recv(internal) IS 'reads the state of tensor_scatter_agg from its binary form';
CREATE FUNCTION tensor_scatter_state_send(tensor_scatter_state) RETURNS bytea
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_scatter_state_send';
COMMENT ON FUNCTION tensor_scatter_state_send(tensor_scatter_state) IS 'writes the state of tensor_scatter_agg in its binary form';
CREATE TYPE tensor_scatter_state (
    INPUT = tensor_scatter_state_in, OUTPUT = tensor_scatter_state_out,
    RECEIVE = tensor_scatter_state_recv, SEND = tensor_scatter_state_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external);
COMMENT ON TYPE tensor_scatter_state IS 'running state of tensor_scatter_agg';
CREATE FUNCTION tensor_covariance_state_add(state tensor_covariance_state, t tensor)
    RETURNS tensor_covariance_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_covariance_state_add';
COMMENT ON FUNCTION tensor_covariance_state_add(state tensor_covariance_state, t tensor) IS 'adds a row to the state of a covariance';
CREATE FUNCTION tensor_covariance_state_combine(a tensor_covariance_state, b tensor_covariance_state)
    RETURNS tensor_covariance_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_covariance_state_combine';
COMMENT ON FUNCTION tensor_covariance_state_combine(a tensor_covariance_state, b tensor_covariance_state) IS 'merges two states of a covariance';
CREATE FUNCTION tensor_covariance_state_compact(state tensor_covariance_state)
    RETURNS tensor_covariance_state STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_covariance_state_compact';
COMMENT ON FUNCTION tensor_covariance_state_compact(state tensor_covariance_state) IS 'the same state of a covariance in the least space';
CREATE FUNCTION tensor_state_covariance(state tensor_covariance_state) RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_covariance';
COMMENT ON FUNCTION tensor_state_covariance(state tensor_covariance_state) IS 'gives the covariance matrix from an aggregate state';
CREATE FUNCTION tensor_state_correlation(state tensor_covariance_state) RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_state_correlation';
COMMENT ON FUNCTION tensor_state_correlation(state tensor_covariance_state) IS 'gives the correlation matrix from an aggregate state';
CREATE AGGREGATE covariance(t tensor) (
    STYPE = tensor_covariance_state, SSPACE = 262144, SFUNC = tensor_covariance_state_add,
    COMBINEFUNC = tensor_covariance_state_combine, FINALFUNC = tensor_state_covariance,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE covariance(t tensor) IS 'sample covariance matrix of rows of rank 1';
CREATE AGGREGATE correlation(t tensor) (
    STYPE = tensor_covariance_state, SSPACE = 262144, SFUNC = tensor_covariance_state_add,
    COMBINEFUNC = tensor_covariance_state_combine, FINALFUNC = tensor_state_correlation,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE correlation(t tensor) IS 'Pearson correlation matrix of rows of rank 1';
CREATE AGGREGATE tensor_state_of_covariance(t tensor) (
    STYPE = tensor_covariance_state, SSPACE = 262144, SFUNC = tensor_covariance_state_add,
    COMBINEFUNC = tensor_covariance_state_combine, FINALFUNC = tensor_covariance_state_compact,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_state_of_covariance(t tensor) IS 'state of a covariance for the rows';
CREATE AGGREGATE tensor_covariance_merge(state tensor_covariance_state) (
    STYPE = tensor_covariance_state, SSPACE = 262144, SFUNC = tensor_covariance_state_combine,
    COMBINEFUNC = tensor_covariance_state_combine, PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_covariance_merge(state tensor_covariance_state) IS 'merges states of a covariance';
CREATE FUNCTION tensor_scatter_state_combine(a tensor_scatter_state, b tensor_scatter_state)
    RETURNS tensor_scatter_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_scatter_state_combine';
COMMENT ON FUNCTION tensor_scatter_state_combine(a tensor_scatter_state, b tensor_scatter_state) IS 'merges two states of tensor_scatter_agg';
CREATE FUNCTION tensor_scatter_state_final(state tensor_scatter_state) RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_scatter_state_final';
COMMENT ON FUNCTION tensor_scatter_state_final(state tensor_scatter_state) IS 'gives the result of tensor_scatter_agg';
CREATE FUNCTION tensor_scatter_state_add(state tensor_scatter_state, index bigint, value float8,
    shape integer[]) RETURNS tensor_scatter_state LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_scatter_state_add';
COMMENT ON FUNCTION tensor_scatter_state_add(state tensor_scatter_state, index bigint, value float8,     shape integer[]) IS 'adds a row to the state of tensor_scatter_agg';
CREATE AGGREGATE tensor_scatter_agg(index bigint, value float8, shape integer[]) (
    STYPE = tensor_scatter_state, SSPACE = 262144, SFUNC = tensor_scatter_state_add,
    COMBINEFUNC = tensor_scatter_state_combine, FINALFUNC = tensor_scatter_state_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_scatter_agg(index bigint, value float8, shape integer[]) IS 'float64 zeros of the given shape, with each row''s value added at its index';
CREATE FUNCTION tensor_scatter_state_add(state tensor_scatter_state, index bigint[], value float8,
    shape integer[]) RETURNS tensor_scatter_state LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_scatter_state_add_by_axes';
COMMENT ON FUNCTION tensor_scatter_state_add(state tensor_scatter_state, index bigint[], value float8,     shape integer[]) IS 'adds a row to the state of tensor_scatter_agg';
CREATE AGGREGATE tensor_scatter_agg(index bigint[], value float8, shape integer[]) (
    STYPE = tensor_scatter_state, SSPACE = 262144, SFUNC = tensor_scatter_state_add,
    COMBINEFUNC = tensor_scatter_state_combine, FINALFUNC = tensor_scatter_state_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE tensor_scatter_agg(index bigint[], value float8, shape integer[]) IS 'float64 zeros of the given shape, with each row''s value added at its index';
CREATE FUNCTION tensor_quantiles_add(internal, tensor) RETURNS internal
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_quantiles_add';
COMMENT ON FUNCTION tensor_quantiles_add(internal, tensor) IS 'adds a row to the state of median';
CREATE FUNCTION tensor_quantiles_add(internal, tensor, float8[]) RETURNS internal
    COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_quantiles_add';
COMMENT ON FUNCTION tensor_quantiles_add(internal, tensor, float8[]) IS 'adds a row to the state of quantiles';
CREATE FUNCTION tensor_nanquantiles_final(internal) RETURNS tensor
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_nanquantiles_final';
COMMENT ON FUNCTION tensor_nanquantiles_final(internal) IS 'gives the result of nanquantiles';
CREATE AGGREGATE median(t tensor) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_quantiles_add,
    COMBINEFUNC = tensor_quantiles_combine, SERIALFUNC = tensor_quantiles_serialize,
    DESERIALFUNC = tensor_quantiles_deserialize, FINALFUNC = tensor_quantiles_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE median(t tensor) IS 'element-wise median across rows';
CREATE AGGREGATE quantiles(t tensor, q float8[]) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_quantiles_add,
    COMBINEFUNC = tensor_quantiles_combine, SERIALFUNC = tensor_quantiles_serialize,
    DESERIALFUNC = tensor_quantiles_deserialize, FINALFUNC = tensor_quantiles_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE quantiles(t tensor, q float8[]) IS 'element-wise quantiles across rows, on a new first axis';
CREATE AGGREGATE nanmedian(t tensor) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_quantiles_add,
    COMBINEFUNC = tensor_quantiles_combine, SERIALFUNC = tensor_quantiles_serialize,
    DESERIALFUNC = tensor_quantiles_deserialize, FINALFUNC = tensor_nanquantiles_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE nanmedian(t tensor) IS 'element-wise nanmedian across rows';
CREATE AGGREGATE nanquantiles(t tensor, q float8[]) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_quantiles_add,
    COMBINEFUNC = tensor_quantiles_combine, SERIALFUNC = tensor_quantiles_serialize,
    DESERIALFUNC = tensor_quantiles_deserialize, FINALFUNC = tensor_nanquantiles_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE nanquantiles(t tensor, q float8[]) IS 'element-wise nanquantiles across rows, on a new first axis';
CREATE TYPE tensor_neighbors AS (ids tensor, distances tensor);
COMMENT ON TYPE tensor_neighbors IS 'ids and distances of the rows nearest to each query';
CREATE TYPE tensor_neighbor_state;
CREATE FUNCTION tensor_neighbor_state_in(cstring) RETURNS tensor_neighbor_state
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_neighbor_state_in';
COMMENT ON FUNCTION tensor_neighbor_state_in(cstring) IS 'reads the state of nearest_neighbors from text';
CREATE FUNCTION tensor_neighbor_state_out(tensor_neighbor_state) RETURNS cstring
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_neighbor_state_out';
COMMENT ON FUNCTION tensor_neighbor_state_out(tensor_neighbor_state) IS 'writes the state of nearest_neighbors as text';
CREATE FUNCTION tensor_neighbor_state_recv(internal) RETURNS tensor_neighbor_state
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_neighbor_state_recv';
COMMENT ON FUNCTION tensor_neighbor_state_recv(internal) IS 'reads the state of nearest_neighbors from its binary form';
CREATE FUNCTION tensor_neighbor_state_send(tensor_neighbor_state) RETURNS bytea
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_neighbor_state_send';
COMMENT ON FUNCTION tensor_neighbor_state_send(tensor_neighbor_state) IS 'writes the state of nearest_neighbors in its binary form';
CREATE TYPE tensor_neighbor_state (
    INPUT = tensor_neighbor_state_in, OUTPUT = tensor_neighbor_state_out,
    RECEIVE = tensor_neighbor_state_recv, SEND = tensor_neighbor_state_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external);
COMMENT ON TYPE tensor_neighbor_state IS 'running state of nearest_neighbors';
CREATE FUNCTION tensor_neighbor_state_add(state tensor_neighbor_state, t tensor, id bigint, queries tensor, k integer)
    RETURNS tensor_neighbor_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_neighbor_state_add';
COMMENT ON FUNCTION tensor_neighbor_state_add(state tensor_neighbor_state, t tensor, id bigint, queries tensor, k integer) IS 'adds a row to the state of nearest_neighbors';
CREATE FUNCTION tensor_neighbor_state_add(state tensor_neighbor_state, t tensor, id bigint, queries tensor, k integer, metric text)
    RETURNS tensor_neighbor_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_neighbor_state_add';
COMMENT ON FUNCTION tensor_neighbor_state_add(state tensor_neighbor_state, t tensor, id bigint, queries tensor, k integer, metric text) IS 'adds a row to the state of nearest_neighbors';
CREATE FUNCTION tensor_neighbor_state_combine(a tensor_neighbor_state, b tensor_neighbor_state)
    RETURNS tensor_neighbor_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_neighbor_state_combine';
COMMENT ON FUNCTION tensor_neighbor_state_combine(a tensor_neighbor_state, b tensor_neighbor_state) IS 'merges two states of nearest_neighbors';
CREATE FUNCTION tensor_neighbor_state_result(state tensor_neighbor_state) RETURNS tensor_neighbors
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_neighbor_state_result';
COMMENT ON FUNCTION tensor_neighbor_state_result(state tensor_neighbor_state) IS 'gives the result of nearest_neighbors from its state';
CREATE AGGREGATE nearest_neighbors(t tensor, id bigint, queries tensor, k integer) (
    STYPE = tensor_neighbor_state, SSPACE = 65536, SFUNC = tensor_neighbor_state_add,
    COMBINEFUNC = tensor_neighbor_state_combine, FINALFUNC = tensor_neighbor_state_result,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE nearest_neighbors(t tensor, id bigint, queries tensor, k integer) IS 'the k rows nearest to each query, by Euclidean distance';
CREATE AGGREGATE nearest_neighbors(t tensor, id bigint, queries tensor, k integer, metric text) (
    STYPE = tensor_neighbor_state, SSPACE = 65536, SFUNC = tensor_neighbor_state_add,
    COMBINEFUNC = tensor_neighbor_state_combine, FINALFUNC = tensor_neighbor_state_result,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE nearest_neighbors(t tensor, id bigint, queries tensor, k integer, metric text) IS 'the k rows nearest to each query, by l2, l1, cosine, inner_product or hamming';
CREATE FUNCTION neighbor_rows(n tensor_neighbors, OUT query integer, OUT rank integer, OUT id bigint, OUT distance float8)
    RETURNS SETOF record STRICT COST 10 ROWS 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_neighbor_rows';
COMMENT ON FUNCTION neighbor_rows(n tensor_neighbors, OUT query integer, OUT rank integer, OUT id bigint, OUT distance float8) IS 'a row for each neighbor of each query, both counted from 0';
CREATE FUNCTION tensor_flat_handler(internal) RETURNS index_am_handler STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_flat_handler';
COMMENT ON FUNCTION tensor_flat_handler(internal) IS 'describes the access method tensor_flat';
CREATE ACCESS METHOD tensor_flat TYPE INDEX HANDLER tensor_flat_handler;
COMMENT ON ACCESS METHOD tensor_flat IS 'exact nearest-neighbor search of vectors';
CREATE OPERATOR CLASS tensor_ops DEFAULT FOR TYPE tensor USING tensor_flat AS
    OPERATOR 1 <-> (tensor, tensor) FOR ORDER BY pg_catalog.float_ops,
    OPERATOR 2 <#> (tensor, tensor) FOR ORDER BY pg_catalog.float_ops,
    OPERATOR 3 <=> (tensor, tensor) FOR ORDER BY pg_catalog.float_ops;
CREATE TYPE tensor_model;
CREATE FUNCTION tensor_model_in(cstring) RETURNS tensor_model STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_model_in';
COMMENT ON FUNCTION tensor_model_in(cstring) IS 'reads a model from text';
CREATE FUNCTION tensor_model_out(tensor_model) RETURNS cstring STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_model_out';
COMMENT ON FUNCTION tensor_model_out(tensor_model) IS 'writes a model as text';
CREATE FUNCTION tensor_model_recv(internal) RETURNS tensor_model STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_model_recv';
COMMENT ON FUNCTION tensor_model_recv(internal) IS 'reads a model from its binary form';
CREATE FUNCTION tensor_model_send(tensor_model) RETURNS bytea STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_model_send';
COMMENT ON FUNCTION tensor_model_send(tensor_model) IS 'writes a model in its binary form';
CREATE TYPE tensor_model (
    INPUT = tensor_model_in, OUTPUT = tensor_model_out, RECEIVE = tensor_model_recv, SEND = tensor_model_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external);
CREATE TYPE tensor_fit_state;
CREATE FUNCTION tensor_fit_state_in(cstring) RETURNS tensor_fit_state STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_state_in';
COMMENT ON FUNCTION tensor_fit_state_in(cstring) IS 'reads a state from text';
CREATE FUNCTION tensor_fit_state_out(tensor_fit_state) RETURNS cstring STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_state_out';
COMMENT ON FUNCTION tensor_fit_state_out(tensor_fit_state) IS 'writes a state as text';
CREATE FUNCTION tensor_fit_state_recv(internal) RETURNS tensor_fit_state STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_state_recv';
COMMENT ON FUNCTION tensor_fit_state_recv(internal) IS 'reads a state from its binary form';
CREATE FUNCTION tensor_fit_state_send(tensor_fit_state) RETURNS bytea STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_state_send';
COMMENT ON FUNCTION tensor_fit_state_send(tensor_fit_state) IS 'writes a state in its binary form';
CREATE TYPE tensor_fit_state (
    INPUT = tensor_fit_state_in, OUTPUT = tensor_fit_state_out, RECEIVE = tensor_fit_state_recv, SEND = tensor_fit_state_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external);
COMMENT ON TYPE tensor_model IS 'fitted encoder, PCA, regression, classifier or k-means';
COMMENT ON TYPE tensor_fit_state IS 'running state of fit_ridge and fit_pca';
CREATE FUNCTION model_parameter(model tensor_model, name text) RETURNS tensor
    STRICT COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_model_parameter';
COMMENT ON FUNCTION model_parameter(model tensor_model, name text) IS 'a parameter of the model, in float64';
CREATE FUNCTION model_info(model tensor_model) RETURNS jsonb STRICT COST 200 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_model_info';
COMMENT ON FUNCTION model_info(model tensor_model) IS 'the model''s kind, rows, classes, feature names, iterations and objective';
CREATE FUNCTION predict(model tensor_model, x tensor) RETURNS float8 STRICT COST 10 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_predict';
COMMENT ON FUNCTION predict(model tensor_model, x tensor) IS 'a regression''s value, or the number of the nearest center';
CREATE FUNCTION predict_proba(model tensor_model, x tensor) RETURNS tensor
    STRICT COST 15 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_predict_proba';
COMMENT ON FUNCTION predict_proba(model tensor_model, x tensor) IS 'a classifier''s probabilities, in the order of its classes';
CREATE FUNCTION predict_label(model tensor_model, x tensor) RETURNS text
    IMMUTABLE STRICT PARALLEL SAFE COST 15 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_predict_label';
COMMENT ON FUNCTION predict_label(model tensor_model, x tensor) IS 'a classifier''s likeliest class';
CREATE FUNCTION transform(model tensor_model, x tensor) RETURNS tensor
    STRICT COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_transform';
COMMENT ON FUNCTION transform(model tensor_model, x tensor) IS 'principal components, or the distance to each center';
CREATE FUNCTION encode_row(model tensor_model, r record) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 50 LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_encode_row';
COMMENT ON FUNCTION encode_row(model tensor_model, r record) IS 'the columns of a row as a float32 vector, by an encoder';
CREATE FUNCTION tensor_fit_state_combine(a tensor_fit_state, b tensor_fit_state)
    RETURNS tensor_fit_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_state_combine';
COMMENT ON FUNCTION tensor_fit_state_combine(a tensor_fit_state, b tensor_fit_state) IS 'merges two states of fit_ridge or fit_pca';
CREATE FUNCTION tensor_fit_state_final(state tensor_fit_state) RETURNS tensor_model
    STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_state_final';
COMMENT ON FUNCTION tensor_fit_state_final(state tensor_fit_state) IS 'gives the model of fit_ridge or fit_pca';
CREATE FUNCTION tensor_fit_ridge_add(state tensor_fit_state, x tensor, y float8)
    RETURNS tensor_fit_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_fit_ridge_add';
COMMENT ON FUNCTION tensor_fit_ridge_add(state tensor_fit_state, x tensor, y float8) IS 'adds a row to the state of fit_ridge';
CREATE FUNCTION tensor_fit_ridge_add(state tensor_fit_state, x tensor, y float8,
    options jsonb) RETURNS tensor_fit_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_fit_ridge_add';
COMMENT ON FUNCTION tensor_fit_ridge_add(state tensor_fit_state, x tensor, y float8,     options jsonb) IS 'adds a row to the state of fit_ridge';
CREATE AGGREGATE fit_ridge(x tensor, y float8) (
    STYPE = tensor_fit_state, SSPACE = 262144, SFUNC = tensor_fit_ridge_add,
    COMBINEFUNC = tensor_fit_state_combine, FINALFUNC = tensor_fit_state_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE fit_ridge(x tensor, y float8) IS 'fits a ridge regression to the rows';
CREATE AGGREGATE fit_ridge(x tensor, y float8, options jsonb) (
    STYPE = tensor_fit_state, SSPACE = 262144, SFUNC = tensor_fit_ridge_add,
    COMBINEFUNC = tensor_fit_state_combine, FINALFUNC = tensor_fit_state_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE fit_ridge(x tensor, y float8, options jsonb) IS 'fits a ridge regression to the rows';
CREATE FUNCTION tensor_fit_pca_add(state tensor_fit_state, x tensor, k integer)
    RETURNS tensor_fit_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_fit_pca_add';
COMMENT ON FUNCTION tensor_fit_pca_add(state tensor_fit_state, x tensor, k integer) IS 'adds a row to the state of fit_pca';
CREATE FUNCTION tensor_fit_pca_add(state tensor_fit_state, x tensor, k integer,
    options jsonb) RETURNS tensor_fit_state COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_fit_pca_add';
COMMENT ON FUNCTION tensor_fit_pca_add(state tensor_fit_state, x tensor, k integer,     options jsonb) IS 'adds a row to the state of fit_pca';
CREATE AGGREGATE fit_pca(x tensor, k integer) (
    STYPE = tensor_fit_state, SSPACE = 262144, SFUNC = tensor_fit_pca_add,
    COMBINEFUNC = tensor_fit_state_combine, FINALFUNC = tensor_fit_state_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE fit_pca(x tensor, k integer) IS 'fits a pca decomposition to the rows';
CREATE AGGREGATE fit_pca(x tensor, k integer, options jsonb) (
    STYPE = tensor_fit_state, SSPACE = 262144, SFUNC = tensor_fit_pca_add,
    COMBINEFUNC = tensor_fit_state_combine, FINALFUNC = tensor_fit_state_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE fit_pca(x tensor, k integer, options jsonb) IS 'fits a pca decomposition to the rows';
CREATE FUNCTION tensor_fit_logistic_final(internal) RETURNS tensor_model
    STRICT COST 10000 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_logistic_final';
COMMENT ON FUNCTION tensor_fit_logistic_final(internal) IS 'gives the model of fit_logistic';
CREATE FUNCTION tensor_fit_logistic_add(internal, tensor, anyelement) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_fit_logistic_add';
COMMENT ON FUNCTION tensor_fit_logistic_add(internal, tensor, anyelement) IS 'adds a row to the state of fit_logistic';
CREATE FUNCTION tensor_fit_logistic_add(internal, tensor, anyelement, jsonb) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_fit_logistic_add';
COMMENT ON FUNCTION tensor_fit_logistic_add(internal, tensor, anyelement, jsonb) IS 'adds a row to the state of fit_logistic';
CREATE AGGREGATE fit_logistic(x tensor, label anyelement) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_fit_logistic_add,
    FINALFUNC = tensor_fit_logistic_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE fit_logistic(x tensor, label anyelement) IS 'fits a logistic regression to the rows';
CREATE AGGREGATE fit_logistic(x tensor, label anyelement, options jsonb) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_fit_logistic_add,
    FINALFUNC = tensor_fit_logistic_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE fit_logistic(x tensor, label anyelement, options jsonb) IS 'fits a logistic regression to the rows';
CREATE FUNCTION tensor_fit_kmeans_final(internal) RETURNS tensor_model
    STRICT COST 10000 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_kmeans_final';
COMMENT ON FUNCTION tensor_fit_kmeans_final(internal) IS 'gives the model of fit_kmeans';
CREATE FUNCTION tensor_fit_kmeans_add(internal, tensor, integer) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_fit_kmeans_add';
COMMENT ON FUNCTION tensor_fit_kmeans_add(internal, tensor, integer) IS 'adds a row to the state of fit_kmeans';
CREATE FUNCTION tensor_fit_kmeans_add(internal, tensor, integer, jsonb) RETURNS internal
    COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_fit_kmeans_add';
COMMENT ON FUNCTION tensor_fit_kmeans_add(internal, tensor, integer, jsonb) IS 'adds a row to the state of fit_kmeans';
CREATE AGGREGATE fit_kmeans(x tensor, k integer) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_fit_kmeans_add,
    FINALFUNC = tensor_fit_kmeans_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE fit_kmeans(x tensor, k integer) IS 'fits a kmeans clustering to the rows';
CREATE AGGREGATE fit_kmeans(x tensor, k integer, options jsonb) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_fit_kmeans_add,
    FINALFUNC = tensor_fit_kmeans_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE fit_kmeans(x tensor, k integer, options jsonb) IS 'fits a kmeans clustering to the rows';
CREATE FUNCTION tensor_fit_encoder_add(internal, record) RETURNS internal
    COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_encoder_add';
COMMENT ON FUNCTION tensor_fit_encoder_add(internal, record) IS 'adds a row to the state of fit_encoder';
CREATE FUNCTION tensor_fit_encoder_add(internal, record, jsonb) RETURNS internal
    COST 50 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_encoder_add';
COMMENT ON FUNCTION tensor_fit_encoder_add(internal, record, jsonb) IS 'adds a row to the state of fit_encoder';
CREATE FUNCTION tensor_fit_encoder_combine(internal, internal) RETURNS internal
    COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_encoder_combine';
COMMENT ON FUNCTION tensor_fit_encoder_combine(internal, internal) IS 'merges two states of fit_encoder';
CREATE FUNCTION tensor_fit_encoder_serialize(internal) RETURNS bytea
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_encoder_serialize';
COMMENT ON FUNCTION tensor_fit_encoder_serialize(internal) IS 'writes the state of fit_encoder for a parallel plan''s leader';
CREATE FUNCTION tensor_fit_encoder_deserialize(bytea, internal) RETURNS internal
    STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_encoder_deserialize';
COMMENT ON FUNCTION tensor_fit_encoder_deserialize(bytea, internal) IS 'reads the state of fit_encoder from a parallel worker';
CREATE FUNCTION tensor_fit_encoder_final(internal) RETURNS tensor_model
    STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_fit_encoder_final';
COMMENT ON FUNCTION tensor_fit_encoder_final(internal) IS 'gives the model of fit_encoder';
CREATE AGGREGATE fit_encoder(r record) (
    STYPE = internal, SSPACE = 16384, SFUNC = tensor_fit_encoder_add,
    COMBINEFUNC = tensor_fit_encoder_combine, SERIALFUNC = tensor_fit_encoder_serialize,
    DESERIALFUNC = tensor_fit_encoder_deserialize, FINALFUNC = tensor_fit_encoder_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE fit_encoder(r record) IS 'fits an encoder that imputes, scales and one-hot encodes the columns of the rows';
CREATE AGGREGATE fit_encoder(r record, options jsonb) (
    STYPE = internal, SSPACE = 16384, SFUNC = tensor_fit_encoder_add,
    COMBINEFUNC = tensor_fit_encoder_combine, SERIALFUNC = tensor_fit_encoder_serialize,
    DESERIALFUNC = tensor_fit_encoder_deserialize, FINALFUNC = tensor_fit_encoder_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE fit_encoder(r record, options jsonb) IS 'fits an encoder that imputes, scales and one-hot encodes the columns of the rows';
CREATE FUNCTION tensor_ranking_add(internal, boolean, float8) RETURNS internal
    COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_ranking_add';
COMMENT ON FUNCTION tensor_ranking_add(internal, boolean, float8) IS 'adds a row to the state of roc_auc or average_precision';
CREATE FUNCTION tensor_roc_auc_final(internal) RETURNS float8
    STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_roc_auc_final';
COMMENT ON FUNCTION tensor_roc_auc_final(internal) IS 'gives the result of roc_auc';
CREATE FUNCTION tensor_average_precision_final(internal) RETURNS float8
    STRICT COST 1000 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_average_precision_final';
COMMENT ON FUNCTION tensor_average_precision_final(internal) IS 'gives the result of average_precision';
CREATE AGGREGATE roc_auc(truth boolean, score float8) (
    STYPE = internal, SSPACE = 32768, SFUNC = tensor_ranking_add, FINALFUNC = tensor_roc_auc_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE roc_auc(truth boolean, score float8) IS 'area under the ROC curve';
CREATE AGGREGATE average_precision(truth boolean, score float8) (
    STYPE = internal, SSPACE = 32768, SFUNC = tensor_ranking_add,
    FINALFUNC = tensor_average_precision_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE average_precision(truth boolean, score float8) IS 'mean, over the true rows, of the precision at each one''s score';
CREATE FUNCTION tensor_log_loss_add(state float8[], truth boolean, score float8) RETURNS float8[]
    STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_log_loss_add';
COMMENT ON FUNCTION tensor_log_loss_add(state float8[], truth boolean, score float8) IS 'adds a row to the state of log_loss';
CREATE AGGREGATE log_loss(truth boolean, score float8) (
    STYPE = float8[], INITCOND = '{0,0,0}', SFUNC = tensor_log_loss_add,
    COMBINEFUNC = pg_catalog.float8_combine, FINALFUNC = pg_catalog.float8_avg, PARALLEL = SAFE);
COMMENT ON AGGREGATE log_loss(truth boolean, score float8) IS 'mean negative log-likelihood of the truths, given the probability of true';
CREATE FUNCTION tensor_from_json(json) RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_json';
COMMENT ON FUNCTION tensor_from_json(json) IS 'casts json arrays to tensor';
CREATE CAST (json AS tensor) WITH FUNCTION tensor_from_json(json) AS ASSIGNMENT;
CREATE FUNCTION tensor_to_json(tensor) RETURNS json STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_json';
COMMENT ON FUNCTION tensor_to_json(tensor) IS 'casts a tensor to json arrays';
CREATE CAST (tensor AS json) WITH FUNCTION tensor_to_json(tensor);
CREATE FUNCTION tensor_from_jsonb(jsonb) RETURNS tensor STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_jsonb';
COMMENT ON FUNCTION tensor_from_jsonb(jsonb) IS 'casts jsonb arrays to tensor';
CREATE CAST (jsonb AS tensor) WITH FUNCTION tensor_from_jsonb(jsonb) AS ASSIGNMENT;
CREATE FUNCTION tensor_to_jsonb(tensor) RETURNS jsonb STRICT COST 100 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_jsonb';
COMMENT ON FUNCTION tensor_to_jsonb(tensor) IS 'casts a tensor to jsonb arrays';
CREATE CAST (tensor AS jsonb) WITH FUNCTION tensor_to_jsonb(tensor);
CREATE FUNCTION tensor_to_bytes(t tensor) RETURNS bytea STRICT COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_bytes';
COMMENT ON FUNCTION tensor_to_bytes(t tensor) IS 'the elements as little-endian bytes, in row-major order';
CREATE FUNCTION tensor_from_bytes(data bytea, dtype text, shape integer[] DEFAULT NULL)
    RETURNS tensor COST 5 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_bytes';
COMMENT ON FUNCTION tensor_from_bytes(data bytea, dtype text, shape integer[]) IS 'reads little-endian elements, as a vector unless a shape is given';
CREATE FUNCTION tensor_to_npy(t tensor) RETURNS bytea STRICT COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_cost_support AS 'MODULE_PATHNAME', 'tensor_to_npy';
COMMENT ON FUNCTION tensor_to_npy(t tensor) IS 'the contents of a NumPy .npy file';
CREATE FUNCTION tensor_from_npy(data bytea) RETURNS tensor STRICT COST 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_npy';
COMMENT ON FUNCTION tensor_from_npy(data bytea) IS 'reads the contents of a NumPy .npy file';
CREATE FUNCTION tensor_from_safetensors(data bytea, OUT name text, OUT value tensor)
    RETURNS SETOF record STRICT COST 1000 ROWS 20 LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'tensor_from_safetensors';
COMMENT ON FUNCTION tensor_from_safetensors(data bytea, OUT name text, OUT value tensor) IS 'reads the contents of a safetensors file, a row for each tensor';
CREATE FUNCTION tensor_add(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_add';
COMMENT ON FUNCTION tensor_add(a tensor, b tensor) IS 'element by element: a + b';
CREATE OPERATOR + (FUNCTION = tensor_add, LEFTARG = tensor, RIGHTARG = tensor);
CREATE FUNCTION tensor_add(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_add';
COMMENT ON FUNCTION tensor_add(a tensor, b int2) IS 'element by element: a + b';
CREATE OPERATOR + (FUNCTION = tensor_add, LEFTARG = tensor, RIGHTARG = int2);
CREATE FUNCTION tensor_add(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_add';
COMMENT ON FUNCTION tensor_add(a tensor, b int4) IS 'element by element: a + b';
CREATE OPERATOR + (FUNCTION = tensor_add, LEFTARG = tensor, RIGHTARG = int4);
CREATE FUNCTION tensor_add(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_add';
COMMENT ON FUNCTION tensor_add(a tensor, b int8) IS 'element by element: a + b';
CREATE OPERATOR + (FUNCTION = tensor_add, LEFTARG = tensor, RIGHTARG = int8);
CREATE FUNCTION tensor_add(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_add';
COMMENT ON FUNCTION tensor_add(a tensor, b float8) IS 'element by element: a + b';
CREATE OPERATOR + (FUNCTION = tensor_add, LEFTARG = tensor, RIGHTARG = float8);
CREATE FUNCTION tensor_add(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_add';
COMMENT ON FUNCTION tensor_add(a int2, b tensor) IS 'element by element: a + b';
CREATE OPERATOR + (FUNCTION = tensor_add, LEFTARG = int2, RIGHTARG = tensor);
CREATE FUNCTION tensor_add(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_add';
COMMENT ON FUNCTION tensor_add(a int4, b tensor) IS 'element by element: a + b';
CREATE OPERATOR + (FUNCTION = tensor_add, LEFTARG = int4, RIGHTARG = tensor);
CREATE FUNCTION tensor_add(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_add';
COMMENT ON FUNCTION tensor_add(a int8, b tensor) IS 'element by element: a + b';
CREATE OPERATOR + (FUNCTION = tensor_add, LEFTARG = int8, RIGHTARG = tensor);
CREATE FUNCTION tensor_add(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_add';
COMMENT ON FUNCTION tensor_add(a float8, b tensor) IS 'element by element: a + b';
CREATE OPERATOR + (FUNCTION = tensor_add, LEFTARG = float8, RIGHTARG = tensor);
CREATE FUNCTION tensor_subtract(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_subtract';
COMMENT ON FUNCTION tensor_subtract(a tensor, b tensor) IS 'element by element: a - b';
CREATE OPERATOR - (FUNCTION = tensor_subtract, LEFTARG = tensor, RIGHTARG = tensor);
CREATE FUNCTION tensor_subtract(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_subtract';
COMMENT ON FUNCTION tensor_subtract(a tensor, b int2) IS 'element by element: a - b';
CREATE OPERATOR - (FUNCTION = tensor_subtract, LEFTARG = tensor, RIGHTARG = int2);
CREATE FUNCTION tensor_subtract(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_subtract';
COMMENT ON FUNCTION tensor_subtract(a tensor, b int4) IS 'element by element: a - b';
CREATE OPERATOR - (FUNCTION = tensor_subtract, LEFTARG = tensor, RIGHTARG = int4);
CREATE FUNCTION tensor_subtract(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_subtract';
COMMENT ON FUNCTION tensor_subtract(a tensor, b int8) IS 'element by element: a - b';
CREATE OPERATOR - (FUNCTION = tensor_subtract, LEFTARG = tensor, RIGHTARG = int8);
CREATE FUNCTION tensor_subtract(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_subtract';
COMMENT ON FUNCTION tensor_subtract(a tensor, b float8) IS 'element by element: a - b';
CREATE OPERATOR - (FUNCTION = tensor_subtract, LEFTARG = tensor, RIGHTARG = float8);
CREATE FUNCTION tensor_subtract(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_subtract';
COMMENT ON FUNCTION tensor_subtract(a int2, b tensor) IS 'element by element: a - b';
CREATE OPERATOR - (FUNCTION = tensor_subtract, LEFTARG = int2, RIGHTARG = tensor);
CREATE FUNCTION tensor_subtract(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_subtract';
COMMENT ON FUNCTION tensor_subtract(a int4, b tensor) IS 'element by element: a - b';
CREATE OPERATOR - (FUNCTION = tensor_subtract, LEFTARG = int4, RIGHTARG = tensor);
CREATE FUNCTION tensor_subtract(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_subtract';
COMMENT ON FUNCTION tensor_subtract(a int8, b tensor) IS 'element by element: a - b';
CREATE OPERATOR - (FUNCTION = tensor_subtract, LEFTARG = int8, RIGHTARG = tensor);
CREATE FUNCTION tensor_subtract(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_subtract';
COMMENT ON FUNCTION tensor_subtract(a float8, b tensor) IS 'element by element: a - b';
CREATE OPERATOR - (FUNCTION = tensor_subtract, LEFTARG = float8, RIGHTARG = tensor);
CREATE FUNCTION tensor_multiply(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_multiply';
COMMENT ON FUNCTION tensor_multiply(a tensor, b tensor) IS 'element by element: a * b';
CREATE OPERATOR * (FUNCTION = tensor_multiply, LEFTARG = tensor, RIGHTARG = tensor);
CREATE FUNCTION tensor_multiply(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_multiply';
COMMENT ON FUNCTION tensor_multiply(a tensor, b int2) IS 'element by element: a * b';
CREATE OPERATOR * (FUNCTION = tensor_multiply, LEFTARG = tensor, RIGHTARG = int2);
CREATE FUNCTION tensor_multiply(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_multiply';
COMMENT ON FUNCTION tensor_multiply(a tensor, b int4) IS 'element by element: a * b';
CREATE OPERATOR * (FUNCTION = tensor_multiply, LEFTARG = tensor, RIGHTARG = int4);
CREATE FUNCTION tensor_multiply(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_multiply';
COMMENT ON FUNCTION tensor_multiply(a tensor, b int8) IS 'element by element: a * b';
CREATE OPERATOR * (FUNCTION = tensor_multiply, LEFTARG = tensor, RIGHTARG = int8);
CREATE FUNCTION tensor_multiply(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_multiply';
COMMENT ON FUNCTION tensor_multiply(a tensor, b float8) IS 'element by element: a * b';
CREATE OPERATOR * (FUNCTION = tensor_multiply, LEFTARG = tensor, RIGHTARG = float8);
CREATE FUNCTION tensor_multiply(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_multiply';
COMMENT ON FUNCTION tensor_multiply(a int2, b tensor) IS 'element by element: a * b';
CREATE OPERATOR * (FUNCTION = tensor_multiply, LEFTARG = int2, RIGHTARG = tensor);
CREATE FUNCTION tensor_multiply(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_multiply';
COMMENT ON FUNCTION tensor_multiply(a int4, b tensor) IS 'element by element: a * b';
CREATE OPERATOR * (FUNCTION = tensor_multiply, LEFTARG = int4, RIGHTARG = tensor);
CREATE FUNCTION tensor_multiply(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_multiply';
COMMENT ON FUNCTION tensor_multiply(a int8, b tensor) IS 'element by element: a * b';
CREATE OPERATOR * (FUNCTION = tensor_multiply, LEFTARG = int8, RIGHTARG = tensor);
CREATE FUNCTION tensor_multiply(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_multiply';
COMMENT ON FUNCTION tensor_multiply(a float8, b tensor) IS 'element by element: a * b';
CREATE OPERATOR * (FUNCTION = tensor_multiply, LEFTARG = float8, RIGHTARG = tensor);
CREATE FUNCTION tensor_divide(a tensor, b tensor) RETURNS tensor STRICT COST 9 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_divide';
COMMENT ON FUNCTION tensor_divide(a tensor, b tensor) IS 'element by element: a / b';
CREATE OPERATOR / (FUNCTION = tensor_divide, LEFTARG = tensor, RIGHTARG = tensor);
CREATE FUNCTION tensor_divide(a tensor, b int2) RETURNS tensor STRICT COST 9 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_divide';
COMMENT ON FUNCTION tensor_divide(a tensor, b int2) IS 'element by element: a / b';
CREATE OPERATOR / (FUNCTION = tensor_divide, LEFTARG = tensor, RIGHTARG = int2);
CREATE FUNCTION tensor_divide(a tensor, b int4) RETURNS tensor STRICT COST 9 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_divide';
COMMENT ON FUNCTION tensor_divide(a tensor, b int4) IS 'element by element: a / b';
CREATE OPERATOR / (FUNCTION = tensor_divide, LEFTARG = tensor, RIGHTARG = int4);
CREATE FUNCTION tensor_divide(a tensor, b int8) RETURNS tensor STRICT COST 9 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_divide';
COMMENT ON FUNCTION tensor_divide(a tensor, b int8) IS 'element by element: a / b';
CREATE OPERATOR / (FUNCTION = tensor_divide, LEFTARG = tensor, RIGHTARG = int8);
CREATE FUNCTION tensor_divide(a tensor, b float8) RETURNS tensor STRICT COST 9 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_divide';
COMMENT ON FUNCTION tensor_divide(a tensor, b float8) IS 'element by element: a / b';
CREATE OPERATOR / (FUNCTION = tensor_divide, LEFTARG = tensor, RIGHTARG = float8);
CREATE FUNCTION tensor_divide(a int2, b tensor) RETURNS tensor STRICT COST 9 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_divide';
COMMENT ON FUNCTION tensor_divide(a int2, b tensor) IS 'element by element: a / b';
CREATE OPERATOR / (FUNCTION = tensor_divide, LEFTARG = int2, RIGHTARG = tensor);
CREATE FUNCTION tensor_divide(a int4, b tensor) RETURNS tensor STRICT COST 9 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_divide';
COMMENT ON FUNCTION tensor_divide(a int4, b tensor) IS 'element by element: a / b';
CREATE OPERATOR / (FUNCTION = tensor_divide, LEFTARG = int4, RIGHTARG = tensor);
CREATE FUNCTION tensor_divide(a int8, b tensor) RETURNS tensor STRICT COST 9 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_divide';
COMMENT ON FUNCTION tensor_divide(a int8, b tensor) IS 'element by element: a / b';
CREATE OPERATOR / (FUNCTION = tensor_divide, LEFTARG = int8, RIGHTARG = tensor);
CREATE FUNCTION tensor_divide(a float8, b tensor) RETURNS tensor STRICT COST 9 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_divide';
COMMENT ON FUNCTION tensor_divide(a float8, b tensor) IS 'element by element: a / b';
CREATE OPERATOR / (FUNCTION = tensor_divide, LEFTARG = float8, RIGHTARG = tensor);
CREATE FUNCTION tensor_negative(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_negative';
COMMENT ON FUNCTION tensor_negative(t tensor) IS 'element by element: -t';
CREATE OPERATOR - (FUNCTION = tensor_negative, RIGHTARG = tensor);
CREATE FUNCTION power(a tensor, b tensor) RETURNS tensor STRICT COST 165 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_power';
COMMENT ON FUNCTION power(a tensor, b tensor) IS 'element by element: a raised to the power b';
CREATE OPERATOR ^ (FUNCTION = power, LEFTARG = tensor, RIGHTARG = tensor);
CREATE FUNCTION power(a tensor, b float8) RETURNS tensor STRICT COST 165 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_power';
COMMENT ON FUNCTION power(a tensor, b float8) IS 'element by element: a raised to the power b';
CREATE OPERATOR ^ (FUNCTION = power, LEFTARG = tensor, RIGHTARG = float8);
CREATE FUNCTION power(a float8, b tensor) RETURNS tensor STRICT COST 165 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_power';
COMMENT ON FUNCTION power(a float8, b tensor) IS 'element by element: a raised to the power b';
CREATE OPERATOR ^ (FUNCTION = power, LEFTARG = float8, RIGHTARG = tensor);
CREATE FUNCTION abs(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_abs';
COMMENT ON FUNCTION abs(t tensor) IS 'element by element: absolute value';
CREATE FUNCTION sign(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_sign';
COMMENT ON FUNCTION sign(t tensor) IS 'element by element: -1, 0 or 1';
CREATE FUNCTION square(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_square';
COMMENT ON FUNCTION square(t tensor) IS 'element by element: t * t';
CREATE FUNCTION sqrt(t tensor) RETURNS tensor STRICT COST 11 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_sqrt';
COMMENT ON FUNCTION sqrt(t tensor) IS 'element by element: square root';
CREATE FUNCTION exp(t tensor) RETURNS tensor STRICT COST 25 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_exp';
COMMENT ON FUNCTION exp(t tensor) IS 'element by element: e raised to the power t';
CREATE FUNCTION expm1(t tensor) RETURNS tensor STRICT COST 75 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_expm1';
COMMENT ON FUNCTION expm1(t tensor) IS 'element by element: exp(t) - 1, accurate near 0';
CREATE FUNCTION ln(t tensor) RETURNS tensor STRICT COST 55 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_ln';
COMMENT ON FUNCTION ln(t tensor) IS 'element by element: natural logarithm';
CREATE FUNCTION log2(t tensor) RETURNS tensor STRICT COST 65 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_log2';
COMMENT ON FUNCTION log2(t tensor) IS 'element by element: logarithm to base 2';
CREATE FUNCTION log10(t tensor) RETURNS tensor STRICT COST 65 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_log10';
COMMENT ON FUNCTION log10(t tensor) IS 'element by element: logarithm to base 10';
CREATE FUNCTION log1p(t tensor) RETURNS tensor STRICT COST 65 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_log1p';
COMMENT ON FUNCTION log1p(t tensor) IS 'element by element: ln(1 + t), accurate near 0';
CREATE FUNCTION sin(t tensor) RETURNS tensor STRICT COST 55 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_sin';
COMMENT ON FUNCTION sin(t tensor) IS 'element by element: sine';
CREATE FUNCTION cos(t tensor) RETURNS tensor STRICT COST 55 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_cos';
COMMENT ON FUNCTION cos(t tensor) IS 'element by element: cosine';
CREATE FUNCTION tan(t tensor) RETURNS tensor STRICT COST 85 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_tan';
COMMENT ON FUNCTION tan(t tensor) IS 'element by element: tangent';
CREATE FUNCTION asin(t tensor) RETURNS tensor STRICT COST 55 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_asin';
COMMENT ON FUNCTION asin(t tensor) IS 'element by element: inverse sine';
CREATE FUNCTION acos(t tensor) RETURNS tensor STRICT COST 55 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_acos';
COMMENT ON FUNCTION acos(t tensor) IS 'element by element: inverse cosine';
CREATE FUNCTION atan(t tensor) RETURNS tensor STRICT COST 85 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_atan';
COMMENT ON FUNCTION atan(t tensor) IS 'element by element: inverse tangent';
CREATE FUNCTION sinh(t tensor) RETURNS tensor STRICT COST 105 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_sinh';
COMMENT ON FUNCTION sinh(t tensor) IS 'element by element: hyperbolic sine';
CREATE FUNCTION cosh(t tensor) RETURNS tensor STRICT COST 105 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_cosh';
COMMENT ON FUNCTION cosh(t tensor) IS 'element by element: hyperbolic cosine';
CREATE FUNCTION tanh(t tensor) RETURNS tensor STRICT COST 35 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_tanh';
COMMENT ON FUNCTION tanh(t tensor) IS 'element by element: hyperbolic tangent';
CREATE FUNCTION erf(t tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_erf';
COMMENT ON FUNCTION erf(t tensor) IS 'element by element: error function';
CREATE FUNCTION floor(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_floor';
COMMENT ON FUNCTION floor(t tensor) IS 'element by element: round down';
CREATE FUNCTION ceil(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_ceil';
COMMENT ON FUNCTION ceil(t tensor) IS 'element by element: round up';
CREATE FUNCTION trunc(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_trunc';
COMMENT ON FUNCTION trunc(t tensor) IS 'element by element: round toward zero';
CREATE FUNCTION round(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_round';
COMMENT ON FUNCTION round(t tensor) IS 'element by element: round to nearest, ties to even';
CREATE FUNCTION relu(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_relu';
COMMENT ON FUNCTION relu(t tensor) IS 'element by element: maximum(t, 0)';
CREATE FUNCTION sigmoid(t tensor) RETURNS tensor STRICT COST 31 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_sigmoid';
COMMENT ON FUNCTION sigmoid(t tensor) IS 'element by element: 1 / (1 + exp(-t))';
CREATE FUNCTION softplus(t tensor) RETURNS tensor STRICT COST 85 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_softplus';
COMMENT ON FUNCTION softplus(t tensor) IS 'element by element: ln(1 + exp(t))';
CREATE FUNCTION gelu(t tensor) RETURNS tensor STRICT COST 145 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_gelu';
COMMENT ON FUNCTION gelu(t tensor) IS 'element by element: t times the normal distribution function';
CREATE FUNCTION atan2(a tensor, b tensor) RETURNS tensor STRICT COST 105 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_atan2';
COMMENT ON FUNCTION atan2(a tensor, b tensor) IS 'element by element: angle of the point (b, a)';
CREATE FUNCTION atan2(a tensor, b float8) RETURNS tensor STRICT COST 105 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_atan2';
COMMENT ON FUNCTION atan2(a tensor, b float8) IS 'element by element: angle of the point (b, a)';
CREATE FUNCTION atan2(a float8, b tensor) RETURNS tensor STRICT COST 105 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_atan2';
COMMENT ON FUNCTION atan2(a float8, b tensor) IS 'element by element: angle of the point (b, a)';
CREATE FUNCTION maximum(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maximum';
COMMENT ON FUNCTION maximum(a tensor, b tensor) IS 'element by element: the larger; NaN spreads';
CREATE FUNCTION maximum(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maximum';
COMMENT ON FUNCTION maximum(a tensor, b int2) IS 'element by element: the larger; NaN spreads';
CREATE FUNCTION maximum(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maximum';
COMMENT ON FUNCTION maximum(a tensor, b int4) IS 'element by element: the larger; NaN spreads';
CREATE FUNCTION maximum(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maximum';
COMMENT ON FUNCTION maximum(a tensor, b int8) IS 'element by element: the larger; NaN spreads';
CREATE FUNCTION maximum(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maximum';
COMMENT ON FUNCTION maximum(a tensor, b float8) IS 'element by element: the larger; NaN spreads';
CREATE FUNCTION maximum(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maximum';
COMMENT ON FUNCTION maximum(a int2, b tensor) IS 'element by element: the larger; NaN spreads';
CREATE FUNCTION maximum(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maximum';
COMMENT ON FUNCTION maximum(a int4, b tensor) IS 'element by element: the larger; NaN spreads';
CREATE FUNCTION maximum(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maximum';
COMMENT ON FUNCTION maximum(a int8, b tensor) IS 'element by element: the larger; NaN spreads';
CREATE FUNCTION maximum(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_maximum';
COMMENT ON FUNCTION maximum(a float8, b tensor) IS 'element by element: the larger; NaN spreads';
CREATE FUNCTION minimum(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_minimum';
COMMENT ON FUNCTION minimum(a tensor, b tensor) IS 'element by element: the smaller; NaN spreads';
CREATE FUNCTION minimum(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_minimum';
COMMENT ON FUNCTION minimum(a tensor, b int2) IS 'element by element: the smaller; NaN spreads';
CREATE FUNCTION minimum(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_minimum';
COMMENT ON FUNCTION minimum(a tensor, b int4) IS 'element by element: the smaller; NaN spreads';
CREATE FUNCTION minimum(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_minimum';
COMMENT ON FUNCTION minimum(a tensor, b int8) IS 'element by element: the smaller; NaN spreads';
CREATE FUNCTION minimum(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_minimum';
COMMENT ON FUNCTION minimum(a tensor, b float8) IS 'element by element: the smaller; NaN spreads';
CREATE FUNCTION minimum(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_minimum';
COMMENT ON FUNCTION minimum(a int2, b tensor) IS 'element by element: the smaller; NaN spreads';
CREATE FUNCTION minimum(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_minimum';
COMMENT ON FUNCTION minimum(a int4, b tensor) IS 'element by element: the smaller; NaN spreads';
CREATE FUNCTION minimum(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_minimum';
COMMENT ON FUNCTION minimum(a int8, b tensor) IS 'element by element: the smaller; NaN spreads';
CREATE FUNCTION minimum(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_minimum';
COMMENT ON FUNCTION minimum(a float8, b tensor) IS 'element by element: the smaller; NaN spreads';
CREATE FUNCTION floor_divide(a tensor, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_floor_divide';
COMMENT ON FUNCTION floor_divide(a tensor, b tensor) IS 'element by element: a / b, rounded down';
CREATE FUNCTION floor_divide(a tensor, b int2) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_floor_divide';
COMMENT ON FUNCTION floor_divide(a tensor, b int2) IS 'element by element: a / b, rounded down';
CREATE FUNCTION floor_divide(a tensor, b int4) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_floor_divide';
COMMENT ON FUNCTION floor_divide(a tensor, b int4) IS 'element by element: a / b, rounded down';
CREATE FUNCTION floor_divide(a tensor, b int8) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_floor_divide';
COMMENT ON FUNCTION floor_divide(a tensor, b int8) IS 'element by element: a / b, rounded down';
CREATE FUNCTION floor_divide(a tensor, b float8) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_floor_divide';
COMMENT ON FUNCTION floor_divide(a tensor, b float8) IS 'element by element: a / b, rounded down';
CREATE FUNCTION floor_divide(a int2, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_floor_divide';
COMMENT ON FUNCTION floor_divide(a int2, b tensor) IS 'element by element: a / b, rounded down';
CREATE FUNCTION floor_divide(a int4, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_floor_divide';
COMMENT ON FUNCTION floor_divide(a int4, b tensor) IS 'element by element: a / b, rounded down';
CREATE FUNCTION floor_divide(a int8, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_floor_divide';
COMMENT ON FUNCTION floor_divide(a int8, b tensor) IS 'element by element: a / b, rounded down';
CREATE FUNCTION floor_divide(a float8, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_floor_divide';
COMMENT ON FUNCTION floor_divide(a float8, b tensor) IS 'element by element: a / b, rounded down';
CREATE FUNCTION remainder(a tensor, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_remainder';
COMMENT ON FUNCTION remainder(a tensor, b tensor) IS 'element by element: remainder with the sign of b';
CREATE FUNCTION remainder(a tensor, b int2) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_remainder';
COMMENT ON FUNCTION remainder(a tensor, b int2) IS 'element by element: remainder with the sign of b';
CREATE FUNCTION remainder(a tensor, b int4) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_remainder';
COMMENT ON FUNCTION remainder(a tensor, b int4) IS 'element by element: remainder with the sign of b';
CREATE FUNCTION remainder(a tensor, b int8) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_remainder';
COMMENT ON FUNCTION remainder(a tensor, b int8) IS 'element by element: remainder with the sign of b';
CREATE FUNCTION remainder(a tensor, b float8) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_remainder';
COMMENT ON FUNCTION remainder(a tensor, b float8) IS 'element by element: remainder with the sign of b';
CREATE FUNCTION remainder(a int2, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_remainder';
COMMENT ON FUNCTION remainder(a int2, b tensor) IS 'element by element: remainder with the sign of b';
CREATE FUNCTION remainder(a int4, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_remainder';
COMMENT ON FUNCTION remainder(a int4, b tensor) IS 'element by element: remainder with the sign of b';
CREATE FUNCTION remainder(a int8, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_remainder';
COMMENT ON FUNCTION remainder(a int8, b tensor) IS 'element by element: remainder with the sign of b';
CREATE FUNCTION remainder(a float8, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_remainder';
COMMENT ON FUNCTION remainder(a float8, b tensor) IS 'element by element: remainder with the sign of b';
CREATE FUNCTION fmod(a tensor, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fmod';
COMMENT ON FUNCTION fmod(a tensor, b tensor) IS 'element by element: remainder with the sign of a';
CREATE FUNCTION fmod(a tensor, b int2) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fmod';
COMMENT ON FUNCTION fmod(a tensor, b int2) IS 'element by element: remainder with the sign of a';
CREATE FUNCTION fmod(a tensor, b int4) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fmod';
COMMENT ON FUNCTION fmod(a tensor, b int4) IS 'element by element: remainder with the sign of a';
CREATE FUNCTION fmod(a tensor, b int8) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fmod';
COMMENT ON FUNCTION fmod(a tensor, b int8) IS 'element by element: remainder with the sign of a';
CREATE FUNCTION fmod(a tensor, b float8) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fmod';
COMMENT ON FUNCTION fmod(a tensor, b float8) IS 'element by element: remainder with the sign of a';
CREATE FUNCTION fmod(a int2, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fmod';
COMMENT ON FUNCTION fmod(a int2, b tensor) IS 'element by element: remainder with the sign of a';
CREATE FUNCTION fmod(a int4, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fmod';
COMMENT ON FUNCTION fmod(a int4, b tensor) IS 'element by element: remainder with the sign of a';
CREATE FUNCTION fmod(a int8, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fmod';
COMMENT ON FUNCTION fmod(a int8, b tensor) IS 'element by element: remainder with the sign of a';
CREATE FUNCTION fmod(a float8, b tensor) RETURNS tensor STRICT COST 125 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_fmod';
COMMENT ON FUNCTION fmod(a float8, b tensor) IS 'element by element: remainder with the sign of a';
CREATE FUNCTION equal(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_equal';
COMMENT ON FUNCTION equal(a tensor, b tensor) IS 'element by element: a = b';
CREATE FUNCTION equal(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_equal';
COMMENT ON FUNCTION equal(a tensor, b int2) IS 'element by element: a = b';
CREATE FUNCTION equal(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_equal';
COMMENT ON FUNCTION equal(a tensor, b int4) IS 'element by element: a = b';
CREATE FUNCTION equal(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_equal';
COMMENT ON FUNCTION equal(a tensor, b int8) IS 'element by element: a = b';
CREATE FUNCTION equal(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_equal';
COMMENT ON FUNCTION equal(a tensor, b float8) IS 'element by element: a = b';
CREATE FUNCTION equal(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_equal';
COMMENT ON FUNCTION equal(a int2, b tensor) IS 'element by element: a = b';
CREATE FUNCTION equal(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_equal';
COMMENT ON FUNCTION equal(a int4, b tensor) IS 'element by element: a = b';
CREATE FUNCTION equal(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_equal';
COMMENT ON FUNCTION equal(a int8, b tensor) IS 'element by element: a = b';
CREATE FUNCTION equal(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_equal';
COMMENT ON FUNCTION equal(a float8, b tensor) IS 'element by element: a = b';
CREATE FUNCTION not_equal(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_not_equal';
COMMENT ON FUNCTION not_equal(a tensor, b tensor) IS 'element by element: a <> b';
CREATE FUNCTION not_equal(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_not_equal';
COMMENT ON FUNCTION not_equal(a tensor, b int2) IS 'element by element: a <> b';
CREATE FUNCTION not_equal(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_not_equal';
COMMENT ON FUNCTION not_equal(a tensor, b int4) IS 'element by element: a <> b';
CREATE FUNCTION not_equal(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_not_equal';
COMMENT ON FUNCTION not_equal(a tensor, b int8) IS 'element by element: a <> b';
CREATE FUNCTION not_equal(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_not_equal';
COMMENT ON FUNCTION not_equal(a tensor, b float8) IS 'element by element: a <> b';
CREATE FUNCTION not_equal(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_not_equal';
COMMENT ON FUNCTION not_equal(a int2, b tensor) IS 'element by element: a <> b';
CREATE FUNCTION not_equal(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_not_equal';
COMMENT ON FUNCTION not_equal(a int4, b tensor) IS 'element by element: a <> b';
CREATE FUNCTION not_equal(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_not_equal';
COMMENT ON FUNCTION not_equal(a int8, b tensor) IS 'element by element: a <> b';
CREATE FUNCTION not_equal(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_not_equal';
COMMENT ON FUNCTION not_equal(a float8, b tensor) IS 'element by element: a <> b';
CREATE FUNCTION less(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less';
COMMENT ON FUNCTION less(a tensor, b tensor) IS 'element by element: a < b';
CREATE FUNCTION less(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less';
COMMENT ON FUNCTION less(a tensor, b int2) IS 'element by element: a < b';
CREATE FUNCTION less(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less';
COMMENT ON FUNCTION less(a tensor, b int4) IS 'element by element: a < b';
CREATE FUNCTION less(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less';
COMMENT ON FUNCTION less(a tensor, b int8) IS 'element by element: a < b';
CREATE FUNCTION less(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less';
COMMENT ON FUNCTION less(a tensor, b float8) IS 'element by element: a < b';
CREATE FUNCTION less(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less';
COMMENT ON FUNCTION less(a int2, b tensor) IS 'element by element: a < b';
CREATE FUNCTION less(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less';
COMMENT ON FUNCTION less(a int4, b tensor) IS 'element by element: a < b';
CREATE FUNCTION less(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less';
COMMENT ON FUNCTION less(a int8, b tensor) IS 'element by element: a < b';
CREATE FUNCTION less(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less';
COMMENT ON FUNCTION less(a float8, b tensor) IS 'element by element: a < b';
CREATE FUNCTION less_equal(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less_equal';
COMMENT ON FUNCTION less_equal(a tensor, b tensor) IS 'element by element: a <= b';
CREATE FUNCTION less_equal(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less_equal';
COMMENT ON FUNCTION less_equal(a tensor, b int2) IS 'element by element: a <= b';
CREATE FUNCTION less_equal(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less_equal';
COMMENT ON FUNCTION less_equal(a tensor, b int4) IS 'element by element: a <= b';
CREATE FUNCTION less_equal(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less_equal';
COMMENT ON FUNCTION less_equal(a tensor, b int8) IS 'element by element: a <= b';
CREATE FUNCTION less_equal(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less_equal';
COMMENT ON FUNCTION less_equal(a tensor, b float8) IS 'element by element: a <= b';
CREATE FUNCTION less_equal(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less_equal';
COMMENT ON FUNCTION less_equal(a int2, b tensor) IS 'element by element: a <= b';
CREATE FUNCTION less_equal(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less_equal';
COMMENT ON FUNCTION less_equal(a int4, b tensor) IS 'element by element: a <= b';
CREATE FUNCTION less_equal(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less_equal';
COMMENT ON FUNCTION less_equal(a int8, b tensor) IS 'element by element: a <= b';
CREATE FUNCTION less_equal(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_less_equal';
COMMENT ON FUNCTION less_equal(a float8, b tensor) IS 'element by element: a <= b';
CREATE FUNCTION greater(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater';
COMMENT ON FUNCTION greater(a tensor, b tensor) IS 'element by element: a > b';
CREATE FUNCTION greater(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater';
COMMENT ON FUNCTION greater(a tensor, b int2) IS 'element by element: a > b';
CREATE FUNCTION greater(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater';
COMMENT ON FUNCTION greater(a tensor, b int4) IS 'element by element: a > b';
CREATE FUNCTION greater(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater';
COMMENT ON FUNCTION greater(a tensor, b int8) IS 'element by element: a > b';
CREATE FUNCTION greater(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater';
COMMENT ON FUNCTION greater(a tensor, b float8) IS 'element by element: a > b';
CREATE FUNCTION greater(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater';
COMMENT ON FUNCTION greater(a int2, b tensor) IS 'element by element: a > b';
CREATE FUNCTION greater(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater';
COMMENT ON FUNCTION greater(a int4, b tensor) IS 'element by element: a > b';
CREATE FUNCTION greater(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater';
COMMENT ON FUNCTION greater(a int8, b tensor) IS 'element by element: a > b';
CREATE FUNCTION greater(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater';
COMMENT ON FUNCTION greater(a float8, b tensor) IS 'element by element: a > b';
CREATE FUNCTION greater_equal(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater_equal';
COMMENT ON FUNCTION greater_equal(a tensor, b tensor) IS 'element by element: a >= b';
CREATE FUNCTION greater_equal(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater_equal';
COMMENT ON FUNCTION greater_equal(a tensor, b int2) IS 'element by element: a >= b';
CREATE FUNCTION greater_equal(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater_equal';
COMMENT ON FUNCTION greater_equal(a tensor, b int4) IS 'element by element: a >= b';
CREATE FUNCTION greater_equal(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater_equal';
COMMENT ON FUNCTION greater_equal(a tensor, b int8) IS 'element by element: a >= b';
CREATE FUNCTION greater_equal(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater_equal';
COMMENT ON FUNCTION greater_equal(a tensor, b float8) IS 'element by element: a >= b';
CREATE FUNCTION greater_equal(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater_equal';
COMMENT ON FUNCTION greater_equal(a int2, b tensor) IS 'element by element: a >= b';
CREATE FUNCTION greater_equal(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater_equal';
COMMENT ON FUNCTION greater_equal(a int4, b tensor) IS 'element by element: a >= b';
CREATE FUNCTION greater_equal(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater_equal';
COMMENT ON FUNCTION greater_equal(a int8, b tensor) IS 'element by element: a >= b';
CREATE FUNCTION greater_equal(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_greater_equal';
COMMENT ON FUNCTION greater_equal(a float8, b tensor) IS 'element by element: a >= b';
CREATE FUNCTION isnan(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_isnan';
COMMENT ON FUNCTION isnan(t tensor) IS 'element by element: whether it is NaN';
CREATE FUNCTION isinf(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_isinf';
COMMENT ON FUNCTION isinf(t tensor) IS 'element by element: whether it is infinite';
CREATE FUNCTION isfinite(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_isfinite';
COMMENT ON FUNCTION isfinite(t tensor) IS 'element by element: whether it is neither NaN nor infinite';
CREATE FUNCTION logical_and(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_and';
COMMENT ON FUNCTION logical_and(a tensor, b tensor) IS 'element by element: whether both are non-zero';
CREATE FUNCTION logical_and(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_and';
COMMENT ON FUNCTION logical_and(a tensor, b int2) IS 'element by element: whether both are non-zero';
CREATE FUNCTION logical_and(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_and';
COMMENT ON FUNCTION logical_and(a tensor, b int4) IS 'element by element: whether both are non-zero';
CREATE FUNCTION logical_and(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_and';
COMMENT ON FUNCTION logical_and(a tensor, b int8) IS 'element by element: whether both are non-zero';
CREATE FUNCTION logical_and(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_and';
COMMENT ON FUNCTION logical_and(a tensor, b float8) IS 'element by element: whether both are non-zero';
CREATE FUNCTION logical_and(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_and';
COMMENT ON FUNCTION logical_and(a int2, b tensor) IS 'element by element: whether both are non-zero';
CREATE FUNCTION logical_and(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_and';
COMMENT ON FUNCTION logical_and(a int4, b tensor) IS 'element by element: whether both are non-zero';
CREATE FUNCTION logical_and(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_and';
COMMENT ON FUNCTION logical_and(a int8, b tensor) IS 'element by element: whether both are non-zero';
CREATE FUNCTION logical_and(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_and';
COMMENT ON FUNCTION logical_and(a float8, b tensor) IS 'element by element: whether both are non-zero';
CREATE FUNCTION logical_or(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_or';
COMMENT ON FUNCTION logical_or(a tensor, b tensor) IS 'element by element: whether either is non-zero';
CREATE FUNCTION logical_or(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_or';
COMMENT ON FUNCTION logical_or(a tensor, b int2) IS 'element by element: whether either is non-zero';
CREATE FUNCTION logical_or(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_or';
COMMENT ON FUNCTION logical_or(a tensor, b int4) IS 'element by element: whether either is non-zero';
CREATE FUNCTION logical_or(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_or';
COMMENT ON FUNCTION logical_or(a tensor, b int8) IS 'element by element: whether either is non-zero';
CREATE FUNCTION logical_or(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_or';
COMMENT ON FUNCTION logical_or(a tensor, b float8) IS 'element by element: whether either is non-zero';
CREATE FUNCTION logical_or(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_or';
COMMENT ON FUNCTION logical_or(a int2, b tensor) IS 'element by element: whether either is non-zero';
CREATE FUNCTION logical_or(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_or';
COMMENT ON FUNCTION logical_or(a int4, b tensor) IS 'element by element: whether either is non-zero';
CREATE FUNCTION logical_or(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_or';
COMMENT ON FUNCTION logical_or(a int8, b tensor) IS 'element by element: whether either is non-zero';
CREATE FUNCTION logical_or(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_or';
COMMENT ON FUNCTION logical_or(a float8, b tensor) IS 'element by element: whether either is non-zero';
CREATE FUNCTION logical_xor(a tensor, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_xor';
COMMENT ON FUNCTION logical_xor(a tensor, b tensor) IS 'element by element: whether exactly one is non-zero';
CREATE FUNCTION logical_xor(a tensor, b int2) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_xor';
COMMENT ON FUNCTION logical_xor(a tensor, b int2) IS 'element by element: whether exactly one is non-zero';
CREATE FUNCTION logical_xor(a tensor, b int4) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_xor';
COMMENT ON FUNCTION logical_xor(a tensor, b int4) IS 'element by element: whether exactly one is non-zero';
CREATE FUNCTION logical_xor(a tensor, b int8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_xor';
COMMENT ON FUNCTION logical_xor(a tensor, b int8) IS 'element by element: whether exactly one is non-zero';
CREATE FUNCTION logical_xor(a tensor, b float8) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_xor';
COMMENT ON FUNCTION logical_xor(a tensor, b float8) IS 'element by element: whether exactly one is non-zero';
CREATE FUNCTION logical_xor(a int2, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_xor';
COMMENT ON FUNCTION logical_xor(a int2, b tensor) IS 'element by element: whether exactly one is non-zero';
CREATE FUNCTION logical_xor(a int4, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_xor';
COMMENT ON FUNCTION logical_xor(a int4, b tensor) IS 'element by element: whether exactly one is non-zero';
CREATE FUNCTION logical_xor(a int8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_xor';
COMMENT ON FUNCTION logical_xor(a int8, b tensor) IS 'element by element: whether exactly one is non-zero';
CREATE FUNCTION logical_xor(a float8, b tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_xor';
COMMENT ON FUNCTION logical_xor(a float8, b tensor) IS 'element by element: whether exactly one is non-zero';
CREATE FUNCTION logical_not(t tensor) RETURNS tensor STRICT COST 7 LANGUAGE c IMMUTABLE PARALLEL SAFE SUPPORT tensor_fusion_support AS 'MODULE_PATHNAME', 'tensor_form_logical_not';
COMMENT ON FUNCTION logical_not(t tensor) IS 'element by element: whether it is zero';
