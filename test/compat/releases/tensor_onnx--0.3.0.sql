\echo Use "CREATE EXTENSION" to load this file. \quit
CREATE TABLE onnx_model_store (
    name text COLLATE pg_catalog."C" PRIMARY KEY,
    model bytea NOT NULL,
    tokenizer bytea,
    pooling text NOT NULL CHECK (pooling IN ('mean', 'cls')),
    batchable boolean NOT NULL,
    inputs text[] NOT NULL,
    outputs text[] NOT NULL,
    digest bytea GENERATED ALWAYS AS (pg_catalog.sha256(
        pg_catalog.byteacat(pg_catalog.sha256(model), coalesce(tokenizer, '')))) STORED,
    given_max_tokens integer DEFAULT -1,
    max_tokens integer GENERATED ALWAYS AS (CASE
        WHEN given_max_tokens IS DISTINCT FROM -1 THEN given_max_tokens
        WHEN tokenizer IS NOT NULL THEN coalesce(least(
            substring(encode(tokenizer, 'escape'), '"truncation"\s*:\s*[{][^}]*"max_length"\s*:\s*([0-9][0-9.eE+]*)')::numeric,
            substring(inputs[1], ' int[0-9]+\(-?[0-9]+,([0-9]+)\)$')::numeric), 512)
        END) STORED,
    grantees text[] COLLATE pg_catalog."C" NOT NULL DEFAULT '{}'
);
ALTER TABLE onnx_model_store ALTER model SET STORAGE EXTERNAL;
COMMENT ON TABLE onnx_model_store IS 'the files of the ONNX models; SELECT on this lets a role run them all';
GRANT SELECT ON onnx_model_store TO pg_database_owner;
SELECT pg_catalog.pg_extension_config_dump('onnx_model_store', '');
CREATE VIEW onnx_models AS
SELECT name, pg_catalog.octet_length(model) AS size, inputs, outputs,
    tokenizer IS NOT NULL AS has_tokenizer, pooling, batchable, max_tokens, grantees
FROM onnx_model_store;
COMMENT ON VIEW onnx_models IS 'the ONNX models, with their sizes in bytes, inputs and outputs';
CREATE FUNCTION onnx_import(name text, model bytea, tokenizer text DEFAULT NULL,
    pooling text DEFAULT 'mean', batchable boolean DEFAULT true, max_tokens integer DEFAULT NULL) RETURNS void
    SECURITY DEFINER SET search_path = pg_catalog, pg_temp LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_import';
COMMENT ON FUNCTION onnx_import(name text, model bytea, tokenizer text,     pooling text, batchable boolean, max_tokens integer) IS 'checks an ONNX model and stores it, replacing one of that name';
REVOKE ALL ON FUNCTION onnx_import(text, bytea, text, text, boolean, integer) FROM PUBLIC;
CREATE FUNCTION onnx_drop(name text) RETURNS void
    STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_drop';
COMMENT ON FUNCTION onnx_drop(name text) IS 'removes a model';
REVOKE ALL ON FUNCTION onnx_drop(text) FROM PUBLIC;
CREATE FUNCTION onnx_grant(name text, role text) RETURNS void
    STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_grant';
COMMENT ON FUNCTION onnx_grant(name text, role text) IS 'lets a role run one model';
REVOKE ALL ON FUNCTION onnx_grant(text, text) FROM PUBLIC;
CREATE FUNCTION onnx_revoke(name text, role text) RETURNS void
    STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_revoke';
COMMENT ON FUNCTION onnx_revoke(name text, role text) IS 'undoes onnx_grant';
REVOKE ALL ON FUNCTION onnx_revoke(text, text) FROM PUBLIC;
CREATE FUNCTION onnx_predict(name text, input tensor) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_predict';
COMMENT ON FUNCTION onnx_predict(name text, input tensor) IS 'a model''s prediction';
CREATE FUNCTION onnx_predict(name text, input1 tensor, input2 tensor) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_predict';
COMMENT ON FUNCTION onnx_predict(name text, input1 tensor, input2 tensor) IS 'a model''s prediction from two inputs';
CREATE FUNCTION onnx_predict(name text, input1 tensor, input2 tensor, input3 tensor) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_predict';
COMMENT ON FUNCTION onnx_predict(name text, input1 tensor, input2 tensor, input3 tensor) IS 'a model''s prediction from three inputs';
CREATE FUNCTION onnx_predict(name text, input1 tensor, input2 tensor, input3 tensor, VARIADIC more "any")
    RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_predict';
COMMENT ON FUNCTION onnx_predict(name text, input1 tensor, input2 tensor, input3 tensor, VARIADIC more "any") IS 'a model''s prediction from more inputs';
CREATE FUNCTION onnx_predict_row(name text, "row" record) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_predict_row';
COMMENT ON FUNCTION onnx_predict_row(name text, "row" record) IS 'a model''s prediction from the columns that have the names of its inputs';
CREATE FUNCTION onnx_label(name text, input tensor) RETURNS text
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_label';
COMMENT ON FUNCTION onnx_label(name text, input tensor) IS 'a model''s label';
CREATE FUNCTION onnx_label(name text, input1 tensor, input2 tensor) RETURNS text
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_label';
COMMENT ON FUNCTION onnx_label(name text, input1 tensor, input2 tensor) IS 'a model''s label from two inputs';
CREATE FUNCTION onnx_label(name text, input1 tensor, input2 tensor, input3 tensor) RETURNS text
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_label';
COMMENT ON FUNCTION onnx_label(name text, input1 tensor, input2 tensor, input3 tensor) IS 'a model''s label from three inputs';
CREATE FUNCTION onnx_label(name text, input1 tensor, input2 tensor, input3 tensor, VARIADIC more "any")
    RETURNS text
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_label';
COMMENT ON FUNCTION onnx_label(name text, input1 tensor, input2 tensor, input3 tensor, VARIADIC more "any") IS 'a model''s label from more inputs';
CREATE FUNCTION onnx_label_row(name text, "row" record) RETURNS text
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_label_row';
COMMENT ON FUNCTION onnx_label_row(name text, "row" record) IS 'a model''s label from the columns that have the names of its inputs';
CREATE FUNCTION onnx_output(name text, output text, input tensor) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_output';
COMMENT ON FUNCTION onnx_output(name text, output text, input tensor) IS 'a model''s output of that name';
CREATE FUNCTION onnx_output(name text, output text, input1 tensor, input2 tensor) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_output';
COMMENT ON FUNCTION onnx_output(name text, output text, input1 tensor, input2 tensor) IS 'a model''s output of that name, from two inputs';
CREATE FUNCTION onnx_output(name text, output text, input1 tensor, input2 tensor, input3 tensor) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_output';
COMMENT ON FUNCTION onnx_output(name text, output text, input1 tensor, input2 tensor, input3 tensor) IS 'a model''s output of that name, from three inputs';
CREATE FUNCTION onnx_output(name text, output text, input1 tensor, input2 tensor, input3 tensor, VARIADIC more "any")
    RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_output';
COMMENT ON FUNCTION onnx_output(name text, output text, input1 tensor, input2 tensor, input3 tensor, VARIADIC more "any") IS 'a model''s output of that name, from more inputs';
CREATE FUNCTION onnx_stats(OUT models integer, OUT models_on_gpu integer, OUT bytes bigint,
    OUT loads bigint, OUT runs bigint) PARALLEL RESTRICTED LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_stats';
COMMENT ON FUNCTION onnx_stats(OUT models integer, OUT models_on_gpu integer, OUT bytes bigint,     OUT loads bigint, OUT runs bigint) IS 'the models that this connection has loaded, and how often it has loaded and run one';
CREATE FUNCTION onnx_tokenize(name text, text text) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_tokenize';
COMMENT ON FUNCTION onnx_tokenize(name text, text text) IS 'the token ids of a text';
CREATE FUNCTION onnx_embed(name text, text text) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 1000 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_embed';
COMMENT ON FUNCTION onnx_embed(name text, text text) IS 'the embedding of a text, of norm 1';
CREATE FUNCTION onnx_score(name text, first text, second text) RETURNS float8
    STABLE STRICT PARALLEL SAFE COST 1000 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_score';
COMMENT ON FUNCTION onnx_score(name text, first text, second text) IS 'a cross-encoder''s score for a pair of texts';
CREATE FUNCTION onnx_chunks(name text, text text, overlap integer DEFAULT 0)
    RETURNS TABLE (number integer, start integer, chunk text, tokens integer)
    STABLE STRICT PARALLEL SAFE COST 1000 ROWS 10 LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_chunks';
COMMENT ON FUNCTION onnx_chunks(name text, text text, overlap integer) IS 'a text in parts that each fit the model';
