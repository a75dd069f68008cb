-- The index for exact search.

--- describes the access method tensor_flat
CREATE FUNCTION tensor_flat_handler(internal) RETURNS index_am_handler STRICT IN_C(tensor_flat_handler);
CREATE ACCESS METHOD tensor_flat TYPE INDEX HANDLER tensor_flat_handler;
COMMENT ON ACCESS METHOD tensor_flat IS 'exact nearest-neighbor search of vectors';

CREATE OPERATOR CLASS tensor_ops DEFAULT FOR TYPE tensor USING tensor_flat AS
    OPERATOR 1 <-> (tensor, tensor) FOR ORDER BY pg_catalog.float_ops,
    OPERATOR 2 <#> (tensor, tensor) FOR ORDER BY pg_catalog.float_ops,
    OPERATOR 3 <=> (tensor, tensor) FOR ORDER BY pg_catalog.float_ops;
