-- The type itself.
--
-- The extension is trusted, so this runs as a superuser in a schema that someone else may control.
-- Hence no CREATE OR REPLACE, no function bodies in SQL, and exact signatures throughout. An
-- upgrade script replaces only what the extension already owns.

CREATE TYPE tensor;

--- reads a tensor from text
CREATE FUNCTION tensor_in(cstring, oid, integer) RETURNS tensor STRICT COST 100 PURE(tensor_in);
--- writes a tensor as text
CREATE FUNCTION tensor_out(tensor) RETURNS cstring STRICT COST 100 PURE(tensor_out);
--- reads a tensor from its binary form
CREATE FUNCTION tensor_recv(internal, oid, integer) RETURNS tensor STRICT COST 5 PURE(tensor_recv);
--- writes a tensor in its binary form
CREATE FUNCTION tensor_send(tensor) RETURNS bytea STRICT COST 5 PURE(tensor_send);
--- packs a dtype and a shape into a type modifier
CREATE FUNCTION tensor_typmod_in(cstring[]) RETURNS integer STRICT PURE(tensor_typmod_in);
--- spells out a type modifier
CREATE FUNCTION tensor_typmod_out(integer) RETURNS cstring STRICT PURE(tensor_typmod_out);
--- reads and assigns t[i] and t[i:j]
CREATE FUNCTION tensor_subscript_handler(internal) RETURNS internal
    STRICT PURE(tensor_subscript_handler);

-- In any category but the numbers', abs($1) would become ambiguous for the whole database.
CREATE TYPE tensor (
    INPUT = tensor_in, OUTPUT = tensor_out, RECEIVE = tensor_recv, SEND = tensor_send,
    TYPMOD_IN = tensor_typmod_in, TYPMOD_OUT = tensor_typmod_out, SUBSCRIPT = tensor_subscript_handler,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external, CATEGORY = 'N');
COMMENT ON TYPE tensor IS 'dense n-dimensional array with a dtype and a shape';

--- planner support for functions that fuse
CREATE FUNCTION tensor_fusion_support(internal) RETURNS internal STRICT PURE(tensor_fusion_support);
--- planner support for functions whose cost follows the size of their tensors
CREATE FUNCTION tensor_cost_support(internal) RETURNS internal STRICT PURE(tensor_cost_support);
--- evaluates a program such as '($1 - $2) * $3' in one pass; the planner writes these calls
CREATE FUNCTION tensor_fused(program text, VARIADIC inputs "any") RETURNS tensor
    COST 20 PURE(tensor_fused);

--- name of the dtype
CREATE FUNCTION dtype(t tensor) RETURNS text STRICT PURE(tensor_dtype);
--- length of each axis
CREATE FUNCTION shape(t tensor) RETURNS integer[] STRICT PURE(tensor_shape);
--- number of axes
CREATE FUNCTION ndim(t tensor) RETURNS integer STRICT PURE(tensor_ndim);
--- number of elements
CREATE FUNCTION size(t tensor) RETURNS integer STRICT PURE(tensor_size);
--- length of one axis
CREATE FUNCTION size(t tensor, axis integer) RETURNS integer STRICT PURE(tensor_size);
--- one line with the dtype, shape, minimum, mean, maximum, count of NaN and first values
CREATE FUNCTION describe(t tensor) RETURNS text STRICT COST 100 PURE(tensor_describe);
--- the dtype, the shape and an aligned grid of the values, shortened past 1,000 elements
CREATE FUNCTION pretty(t tensor) RETURNS text STRICT COST 1000 PURE(tensor_pretty);
--- a line of bars for a vector, or a shaded grid for a matrix, with its range
CREATE FUNCTION plot(t tensor, width integer DEFAULT 60) RETURNS text
    STRICT COST 1000 PURE(tensor_plot);

--- the version, SIMD level, BLAS and GPU in use
CREATE FUNCTION tensor_info(OUT name text, OUT value text) RETURNS SETOF record
    VOLATILE PARALLEL RESTRICTED ROWS 5 IN_C(tensor_info);
--- this connection's counters
CREATE FUNCTION tensor_stats(OUT name text, OUT value text) RETURNS SETOF record
    VOLATILE PARALLEL RESTRICTED ROWS 8 IN_C(tensor_stats);
