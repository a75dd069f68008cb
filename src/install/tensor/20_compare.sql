-- Equality, the btree and hash operator classes, and comparison of one-element tensors.

--- planner support for = and <>
CREATE FUNCTION tensor_equality_support(internal) RETURNS internal
    STRICT PURE(tensor_equality_support);
--- rounds a tensor or an array that = compares with a column of this float dtype
CREATE FUNCTION tensor_comparand(anyelement, text) RETURNS tensor
    STRICT COST 7 PURE(tensor_comparand);
--- rounds the tensors that = ANY compares with a column of this float dtype
CREATE FUNCTION tensor_comparands(anyarray, text) RETURNS tensor[]
    STRICT COST 70 PURE(tensor_comparands);

--- whether shapes and values are the same
CREATE FUNCTION tensor_eq(tensor, tensor) RETURNS boolean
    STRICT COST 5 SUPPORT tensor_equality_support PURE(tensor_whole_eq);
--- whether shapes or values differ
CREATE FUNCTION tensor_ne(tensor, tensor) RETURNS boolean
    STRICT COST 5 SUPPORT tensor_equality_support PURE(tensor_whole_ne);
CREATE OPERATOR = (FUNCTION = tensor_eq, LEFTARG = tensor, RIGHTARG = tensor, COMMUTATOR = =,
    NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
CREATE OPERATOR <> (FUNCTION = tensor_ne, LEFTARG = tensor, RIGHTARG = tensor, COMMUTATOR = <>,
    NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);

-- PostgreSQL's own estimators would run a one-element comparison on a column's statistics, where it
-- may be an error. Its join estimators for <, <=, > and >= run nothing, and need no stand-in.
@for NAME in eq neq scalarlt scalarle scalargt scalarge
--- {NAME}sel for comparisons of one element
CREATE FUNCTION tensor_{NAME}sel(internal, oid, internal, integer) RETURNS float8
    STABLE STRICT PARALLEL SAFE IN_C(tensor_{NAME}sel);
@end
@for NAME in eq neq
--- {NAME}joinsel for comparisons of one element
CREATE FUNCTION tensor_{NAME}joinsel(internal, oid, internal, smallint, internal) RETURNS float8
    STABLE STRICT PARALLEL SAFE IN_C(tensor_{NAME}joinsel);
@end

@for OP(name:symbol:commutator:negator) in lt:<:>:>= le:<=:>=:> gt:>:<:<= ge:>=:<=:<
--- a *{OP.symbol} b in the order of rank, shape and values
CREATE FUNCTION tensor_order_{OP.name}(tensor, tensor) RETURNS boolean
    STRICT COST 5 PURE(tensor_whole_{OP.name});
CREATE OPERATOR *{OP.symbol} (FUNCTION = tensor_order_{OP.name}, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = *{OP.commutator}, NEGATOR = *{OP.negator},
    RESTRICT = scalar{OP.name}sel, JOIN = scalar{OP.name}joinsel);
--- a {OP.symbol} b for tensors of one element
CREATE FUNCTION tensor_{OP.name}(tensor, tensor) RETURNS boolean
    STRICT COST 2 PURE(tensor_single_{OP.name});
CREATE OPERATOR {OP.symbol} (FUNCTION = tensor_{OP.name}, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = {OP.commutator}, NEGATOR = {OP.negator},
    RESTRICT = tensor_scalar{OP.name}sel, JOIN = scalar{OP.name}joinsel);
@end

-- Smaller integers and real reach float8 exactly.
@for OP(name:symbol:commutator:negator:restrict:join) in eq:=:=:<>:eq:tensor_eq ne:<>:<>:=:neq:tensor_neq lt:<:>:>=:scalarlt:scalarlt le:<=:>=:>:scalarle:scalarle gt:>:<:<=:scalargt:scalargt ge:>=:<=:<:scalarge:scalarge
@for N in int8 float8 numeric
@for ARGS(left:right) in tensor:{N} {N}:tensor
--- a {OP.symbol} b for a tensor of one element and a number
CREATE FUNCTION tensor_{OP.name}({ARGS.left}, {ARGS.right}) RETURNS boolean
    STRICT COST 2 PURE(tensor_single_{OP.name});
CREATE OPERATOR {OP.symbol} (FUNCTION = tensor_{OP.name},
    LEFTARG = {ARGS.left}, RIGHTARG = {ARGS.right},
    COMMUTATOR = {OP.commutator}, NEGATOR = {OP.negator},
    RESTRICT = tensor_{OP.restrict}sel, JOIN = {OP.join}joinsel);
@end
@end
@end

--- orders by rank, then shape, then values with NaN last
CREATE FUNCTION tensor_cmp(tensor, tensor) RETURNS integer STRICT COST 5 PURE(tensor_cmp);
CREATE OPERATOR CLASS tensor_ops DEFAULT FOR TYPE tensor USING btree AS
    OPERATOR 1 *<, OPERATOR 2 *<=, OPERATOR 3 =, OPERATOR 4 *>=, OPERATOR 5 *>,
    FUNCTION 1 tensor_cmp(tensor, tensor);

--- hashes the shape and values, whatever the dtype
CREATE FUNCTION tensor_hash(tensor) RETURNS integer STRICT COST 20 PURE(tensor_hash);
--- hashes the shape and values with a seed
CREATE FUNCTION tensor_hash_extended(tensor, bigint) RETURNS bigint
    STRICT COST 20 PURE(tensor_hash_extended);
CREATE OPERATOR CLASS tensor_ops DEFAULT FOR TYPE tensor USING hash AS
    OPERATOR 1 =, FUNCTION 1 tensor_hash(tensor), FUNCTION 2 tensor_hash_extended(tensor, bigint);
