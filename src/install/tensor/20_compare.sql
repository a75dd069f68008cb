-- Equality, the btree and hash operator classes, and comparison of one-element tensors.

--- whether shapes and values are the same
CREATE FUNCTION tensor_eq(tensor, tensor) RETURNS boolean STRICT COST 5 PURE(tensor_whole_eq);
--- whether shapes or values differ
CREATE FUNCTION tensor_ne(tensor, tensor) RETURNS boolean STRICT COST 5 PURE(tensor_whole_ne);
CREATE OPERATOR = (FUNCTION = tensor_eq, LEFTARG = tensor, RIGHTARG = tensor, COMMUTATOR = =,
    NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
CREATE OPERATOR <> (FUNCTION = tensor_ne, LEFTARG = tensor, RIGHTARG = tensor, COMMUTATOR = <>,
    NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);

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
    COMMUTATOR = {OP.commutator}, NEGATOR = {OP.negator});
@end

-- Smaller integers and real reach float8 exactly. There are no selectivity estimators, since those
-- would run the operator on the column's statistics, where it may be an error.
@for OP(name:symbol:commutator:negator) in eq:=:=:<> ne:<>:<>:= lt:<:>:>= le:<=:>=:> gt:>:<:<= ge:>=:<=:<
@for N in int8 float8 numeric
@for ARGS(left:right) in tensor:{N} {N}:tensor
--- a {OP.symbol} b for a tensor of one element and a number
CREATE FUNCTION tensor_{OP.name}({ARGS.left}, {ARGS.right}) RETURNS boolean
    STRICT COST 2 PURE(tensor_single_{OP.name});
CREATE OPERATOR {OP.symbol} (FUNCTION = tensor_{OP.name},
    LEFTARG = {ARGS.left}, RIGHTARG = {ARGS.right},
    COMMUTATOR = {OP.commutator}, NEGATOR = {OP.negator});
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
