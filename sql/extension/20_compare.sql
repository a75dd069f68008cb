-- Equality, the btree and hash operator classes, and comparison of one-element tensors.

--- whether shapes and values are the same
CREATE FUNCTION tensor_eq(tensor, tensor) RETURNS boolean STRICT COST 5 PURE(tensor_whole_eq);
--- whether shapes or values differ
CREATE FUNCTION tensor_ne(tensor, tensor) RETURNS boolean STRICT COST 5 PURE(tensor_whole_ne);
CREATE OPERATOR = (FUNCTION = tensor_eq, LEFTARG = tensor, RIGHTARG = tensor, COMMUTATOR = =,
    NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
CREATE OPERATOR <> (FUNCTION = tensor_ne, LEFTARG = tensor, RIGHTARG = tensor, COMMUTATOR = <>,
    NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);

-- name:operator:commutator:negator
@for OP in lt:<:>:>= le:<=:>=:> gt:>:<:<= ge:>=:<=:<
--- a *{OP.2} b in the order of rank, shape and values
CREATE FUNCTION tensor_order_{OP.1}(tensor, tensor) RETURNS boolean
    STRICT COST 5 PURE(tensor_whole_{OP.1});
CREATE OPERATOR *{OP.2} (FUNCTION = tensor_order_{OP.1}, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = *{OP.3}, NEGATOR = *{OP.4},
    RESTRICT = scalar{OP.1}sel, JOIN = scalar{OP.1}joinsel);
--- a {OP.2} b for tensors of one element
CREATE FUNCTION tensor_{OP.1}(tensor, tensor) RETURNS boolean STRICT COST 2 PURE(tensor_single_{OP.1});
CREATE OPERATOR {OP.2} (FUNCTION = tensor_{OP.1}, LEFTARG = tensor, RIGHTARG = tensor,
    COMMUTATOR = {OP.3}, NEGATOR = {OP.4});
@end

-- Smaller integers and real reach float8 exactly. There are no selectivity estimators, since those
-- would run the operator on the column's statistics, where it may be an error.
@for OP in eq:=:=:<> ne:<>:<>:= lt:<:>:>= le:<=:>=:> gt:>:<:<= ge:>=:<=:<
@for N in int8 float8 numeric
@for ARGS in tensor:{N} {N}:tensor
--- a {OP.2} b for a tensor of one element and a number
CREATE FUNCTION tensor_{OP.1}({ARGS.1}, {ARGS.2}) RETURNS boolean
    STRICT COST 2 PURE(tensor_single_{OP.1});
CREATE OPERATOR {OP.2} (FUNCTION = tensor_{OP.1}, LEFTARG = {ARGS.1}, RIGHTARG = {ARGS.2},
    COMMUTATOR = {OP.3}, NEGATOR = {OP.4});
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
