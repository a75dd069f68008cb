-- What 0.2.0 let a user keep as well. This follows stored.sql, and the import of the model 'lookup'.

-- The state of the rows as the aggregate leaves it, with some still waiting.
CREATE AGGREGATE raw_covariance(tensor) (STYPE = tensor_covariance_state, SFUNC = tensor_covariance_state_add);
CREATE AGGREGATE raw_scatter(bigint, float8, integer[]) (STYPE = tensor_scatter_state, SFUNC = tensor_scatter_state_add);
CREATE AGGREGATE raw_neighbors(tensor, bigint, tensor, integer) (
    STYPE = tensor_neighbor_state, SFUNC = tensor_neighbor_state_add);

CREATE TABLE more_states AS
    SELECT tensor_state_of_covariance(v) AS spread, raw_covariance(v) AS raw_spread,
        raw_scatter(id % 7, id, '{7}') AS scattered,
        raw_neighbors(v, id, tensor_eye(24, dtype => 'float32'), 3) AS neighbors,
        tensor_state_of_sum(astype(v, 'float64') * 1e306::float8) AS scaled,
        tensor_state_of_weighted((9007199254740993 + id)::tensor, id) AS compensated
    FROM items WHERE id <= 250;

CREATE VIEW scores AS SELECT i, onnx_predict('lookup', i::tensor)::text FROM generate_series(0, 2) i;

CREATE ROLE analyst;
GRANT SELECT ON onnx_model_store, scores TO analyst;
GRANT EXECUTE ON FUNCTION onnx_import TO analyst;
