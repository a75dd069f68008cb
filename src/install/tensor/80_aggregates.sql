-- Aggregates across rows.

CREATE TYPE tensor_state;

--- reads the state of an element-wise aggregate from text
CREATE FUNCTION tensor_state_in(cstring) RETURNS tensor_state STRICT COST 50 PURE(tensor_state_in);
--- writes the state of an element-wise aggregate as text
CREATE FUNCTION tensor_state_out(tensor_state) RETURNS cstring STRICT COST 50 PURE(tensor_state_out);
--- reads the state of an element-wise aggregate from its binary form
CREATE FUNCTION tensor_state_recv(internal) RETURNS tensor_state STRICT COST 5 PURE(tensor_state_recv);
--- writes the state of an element-wise aggregate in its binary form
CREATE FUNCTION tensor_state_send(tensor_state) RETURNS bytea STRICT COST 5 PURE(tensor_state_send);

CREATE TYPE tensor_state (
    INPUT = tensor_state_in, OUTPUT = tensor_state_out,
    RECEIVE = tensor_state_recv, SEND = tensor_state_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external);
COMMENT ON TYPE tensor_state IS 'running state of an element-wise aggregate of tensors';

@for KIND in sum nansum min max nanmin nanmax moments nanmoments
--- adds a row to an aggregate state of kind {KIND}
CREATE FUNCTION tensor_state_add_{KIND}(state tensor_state, t tensor) RETURNS tensor_state
    COST 10 SIZED(tensor_state_add_{KIND});
--- adds a row to a moving frame of kind {KIND}
CREATE FUNCTION tensor_moving_add_{KIND}(internal, tensor) RETURNS internal
    COST 20 PURE(tensor_moving_add_{KIND});
@end
--- adds a row to an aggregate state of kind weighted
CREATE FUNCTION tensor_state_add_weighted(state tensor_state, t tensor, weight float8)
    RETURNS tensor_state COST 10 SIZED(tensor_state_add_weighted);
--- adds a row to a moving frame of kind weighted
CREATE FUNCTION tensor_moving_add_weighted(internal, tensor, float8) RETURNS internal
    COST 20 PURE(tensor_moving_add_weighted);
--- takes the oldest row out of a moving frame
CREATE FUNCTION tensor_moving_remove(internal, tensor) RETURNS internal
    COST 20 PURE(tensor_moving_remove);
--- takes the oldest row out of a moving frame of kind weighted
CREATE FUNCTION tensor_moving_remove(internal, tensor, float8) RETURNS internal
    COST 20 PURE(tensor_moving_remove);
--- merges two aggregate states of one kind
CREATE FUNCTION tensor_state_combine(a tensor_state, b tensor_state) RETURNS tensor_state
    COST 50 PURE(tensor_state_combine);

@for NAME in sum avg nansum nanavg count_nan weighted_avg min max nanmin nanmax var_pop var_samp stddev_pop stddev_samp nanstddev_pop nanstddev_samp
--- gives {NAME} from an aggregate state
CREATE FUNCTION tensor_state_{NAME}(state tensor_state) RETURNS tensor
    STRICT COST 50 PURE(tensor_state_{NAME});
--- gives {NAME} of a moving frame
CREATE FUNCTION tensor_moving_{NAME}(internal) RETURNS tensor
    STRICT COST 50 PURE(tensor_moving_{NAME});
@end

-- Aggregates of one argument that have the same transition function share one state in a query.
@for A(name:kind:final) in sum:sum:sum avg:sum:avg min:min:min max:max:max var_pop:moments:var_pop var_samp:moments:var_samp variance:moments:var_samp stddev_pop:moments:stddev_pop stddev_samp:moments:stddev_samp stddev:moments:stddev_samp nansum:nansum:nansum nanavg:nansum:nanavg count_nan:nansum:count_nan nanmin:nanmin:nanmin nanmax:nanmax:nanmax nanstddev_pop:nanmoments:nanstddev_pop nanstddev_samp:nanmoments:nanstddev_samp
--- element-wise {A.name} across rows
CREATE AGGREGATE {A.name}(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_{A.kind},
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_{A.final},
    MSTYPE = internal, MSFUNC = tensor_moving_add_{A.kind}, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_{A.final}, PARALLEL = SAFE);
@end
--- element-wise mean across rows, each counted by its weight
CREATE AGGREGATE weighted_avg(t tensor, weight float8) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_weighted,
    COMBINEFUNC = tensor_state_combine, FINALFUNC = tensor_state_weighted_avg,
    MSTYPE = internal, MSFUNC = tensor_moving_add_weighted, MINVFUNC = tensor_moving_remove,
    MFINALFUNC = tensor_moving_weighted_avg, PARALLEL = SAFE);

-- The two halves of those aggregates, for states that are stored or come from other servers.
@for KIND in sum nansum min max nanmin nanmax moments nanmoments
--- state of kind {KIND} for the rows
CREATE AGGREGATE tensor_state_of_{KIND}(t tensor) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_{KIND},
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
@end
--- state of kind weighted for the rows
CREATE AGGREGATE tensor_state_of_weighted(t tensor, weight float8) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_add_weighted,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);
--- merges states of one kind
CREATE AGGREGATE tensor_state_merge(state tensor_state) (
    STYPE = tensor_state, SSPACE = 4096, SFUNC = tensor_state_combine,
    COMBINEFUNC = tensor_state_combine, PARALLEL = SAFE);

@for A(prefix:name) in agg:tensor_agg quantiles:quantiles
--- merges two states of {A.name}
CREATE FUNCTION tensor_{A.prefix}_combine(internal, internal) RETURNS internal
    COST 100 PURE(tensor_{A.prefix}_combine);
--- packs a parallel worker's state of {A.name}
CREATE FUNCTION tensor_{A.prefix}_serialize(internal) RETURNS bytea
    STRICT COST 100 PURE(tensor_{A.prefix}_serialize);
--- unpacks a parallel worker's state of {A.name}
CREATE FUNCTION tensor_{A.prefix}_deserialize(bytea, internal) RETURNS internal
    STRICT COST 100 PURE(tensor_{A.prefix}_deserialize);
--- gives the result of {A.name}
CREATE FUNCTION tensor_{A.prefix}_final(internal) RETURNS tensor
    STRICT COST 100 PURE(tensor_{A.prefix}_final);
@end

@for T(type:transition) in tensor:add bool:add_number int2:add_number int4:add_number int8:add_number float4:add_number float8:add_number numeric:add_number
--- adds a row to the state of tensor_agg
CREATE FUNCTION tensor_agg_add(internal, {T.type}) RETURNS internal
    COST 5 SIZED(tensor_agg_{T.transition});
--- stacks the rows on a new first axis
CREATE AGGREGATE tensor_agg(t {T.type}) (
    STYPE = internal, SFUNC = tensor_agg_add,
    COMBINEFUNC = tensor_agg_combine, SERIALFUNC = tensor_agg_serialize,
    DESERIALFUNC = tensor_agg_deserialize, FINALFUNC = tensor_agg_final, PARALLEL = SAFE);
@end
