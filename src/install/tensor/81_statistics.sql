-- Aggregates across rows that are not element-wise totals.

@for T(name:of) in covariance:covariance scatter:tensor_scatter_agg
CREATE TYPE tensor_{T.name}_state;

--- reads the state of {T.of} from text
CREATE FUNCTION tensor_{T.name}_state_in(cstring) RETURNS tensor_{T.name}_state
    STRICT COST 50 PURE(tensor_{T.name}_state_in);
--- writes the state of {T.of} as text
CREATE FUNCTION tensor_{T.name}_state_out(tensor_{T.name}_state) RETURNS cstring
    STRICT COST 50 PURE(tensor_{T.name}_state_out);
--- reads the state of {T.of} from its binary form
CREATE FUNCTION tensor_{T.name}_state_recv(internal) RETURNS tensor_{T.name}_state
    STRICT COST 5 PURE(tensor_{T.name}_state_recv);
--- writes the state of {T.of} in its binary form
CREATE FUNCTION tensor_{T.name}_state_send(tensor_{T.name}_state) RETURNS bytea
    STRICT COST 5 PURE(tensor_{T.name}_state_send);

CREATE TYPE tensor_{T.name}_state (
    INPUT = tensor_{T.name}_state_in, OUTPUT = tensor_{T.name}_state_out,
    RECEIVE = tensor_{T.name}_state_recv, SEND = tensor_{T.name}_state_send,
    INTERNALLENGTH = VARIABLE, ALIGNMENT = double, STORAGE = external);
COMMENT ON TYPE tensor_{T.name}_state IS 'running state of {T.of}';
@end

--- adds a row to the state of a covariance
CREATE FUNCTION tensor_covariance_state_add(state tensor_covariance_state, t tensor)
    RETURNS tensor_covariance_state COST 100 SIZED(tensor_covariance_state_add);
--- merges two states of a covariance
CREATE FUNCTION tensor_covariance_state_combine(a tensor_covariance_state, b tensor_covariance_state)
    RETURNS tensor_covariance_state COST 100 PURE(tensor_covariance_state_combine);
--- the same state of a covariance in the least space
CREATE FUNCTION tensor_covariance_state_compact(state tensor_covariance_state)
    RETURNS tensor_covariance_state STRICT COST 100 PURE(tensor_covariance_state_compact);
@for NAME in covariance correlation
--- gives the {NAME} matrix from an aggregate state
CREATE FUNCTION tensor_state_{NAME}(state tensor_covariance_state) RETURNS tensor
    STRICT COST 100 PURE(tensor_state_{NAME});
@end

--- sample covariance matrix of rows of rank 1
CREATE AGGREGATE covariance(t tensor) (
    STYPE = tensor_covariance_state, SSPACE = 262144, SFUNC = tensor_covariance_state_add,
    COMBINEFUNC = tensor_covariance_state_combine, FINALFUNC = tensor_state_covariance,
    PARALLEL = SAFE);
--- Pearson correlation matrix of rows of rank 1
CREATE AGGREGATE correlation(t tensor) (
    STYPE = tensor_covariance_state, SSPACE = 262144, SFUNC = tensor_covariance_state_add,
    COMBINEFUNC = tensor_covariance_state_combine, FINALFUNC = tensor_state_correlation,
    PARALLEL = SAFE);
--- state of a covariance for the rows
CREATE AGGREGATE tensor_state_of_covariance(t tensor) (
    STYPE = tensor_covariance_state, SSPACE = 262144, SFUNC = tensor_covariance_state_add,
    COMBINEFUNC = tensor_covariance_state_combine, FINALFUNC = tensor_covariance_state_compact,
    PARALLEL = SAFE);
--- merges states of a covariance
CREATE AGGREGATE tensor_covariance_merge(state tensor_covariance_state) (
    STYPE = tensor_covariance_state, SSPACE = 262144, SFUNC = tensor_covariance_state_combine,
    COMBINEFUNC = tensor_covariance_state_combine, PARALLEL = SAFE);

--- merges two states of tensor_scatter_agg
CREATE FUNCTION tensor_scatter_state_combine(a tensor_scatter_state, b tensor_scatter_state)
    RETURNS tensor_scatter_state COST 100 PURE(tensor_scatter_state_combine);
--- gives the result of tensor_scatter_agg
CREATE FUNCTION tensor_scatter_state_final(state tensor_scatter_state) RETURNS tensor
    STRICT COST 100 PURE(tensor_scatter_state_final);
@for I(type:transition) in bigint:add bigint[]:add_by_axes
--- adds a row to the state of tensor_scatter_agg
CREATE FUNCTION tensor_scatter_state_add(state tensor_scatter_state, index {I.type}, value float8,
    shape integer[]) RETURNS tensor_scatter_state PURE(tensor_scatter_state_{I.transition});
--- float64 zeros of the given shape, with each row's value added at its index
CREATE AGGREGATE tensor_scatter_agg(index {I.type}, value float8, shape integer[]) (
    STYPE = tensor_scatter_state, SSPACE = 262144, SFUNC = tensor_scatter_state_add,
    COMBINEFUNC = tensor_scatter_state_combine, FINALFUNC = tensor_scatter_state_final,
    PARALLEL = SAFE);
@end

--- adds a row to the state of median
CREATE FUNCTION tensor_quantiles_add(internal, tensor) RETURNS internal
    COST 10 SIZED(tensor_quantiles_add);
--- adds a row to the state of quantiles
CREATE FUNCTION tensor_quantiles_add(internal, tensor, float8[]) RETURNS internal
    COST 10 SIZED(tensor_quantiles_add);
--- gives the result of nanquantiles
CREATE FUNCTION tensor_nanquantiles_final(internal) RETURNS tensor
    STRICT COST 100 PURE(tensor_nanquantiles_final);
@for A(median:quantiles) in median:quantiles nanmedian:nanquantiles
--- element-wise {A.median} across rows
CREATE AGGREGATE {A.median}(t tensor) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_quantiles_add,
    COMBINEFUNC = tensor_quantiles_combine, SERIALFUNC = tensor_quantiles_serialize,
    DESERIALFUNC = tensor_quantiles_deserialize, FINALFUNC = tensor_{A.quantiles}_final,
    PARALLEL = SAFE);
--- element-wise {A.quantiles} across rows, on a new first axis
CREATE AGGREGATE {A.quantiles}(t tensor, q float8[]) (
    STYPE = internal, SSPACE = 262144, SFUNC = tensor_quantiles_add,
    COMBINEFUNC = tensor_quantiles_combine, SERIALFUNC = tensor_quantiles_serialize,
    DESERIALFUNC = tensor_quantiles_deserialize, FINALFUNC = tensor_{A.quantiles}_final,
    PARALLEL = SAFE);
@end
