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
        pg_catalog.byteacat(pg_catalog.sha256(model), coalesce(tokenizer, '')))) STORED
);
ALTER TABLE onnx_model_store ALTER model SET STORAGE EXTERNAL;
COMMENT ON TABLE onnx_model_store IS 'the files of the ONNX models; running a model needs SELECT on this';
SELECT pg_catalog.pg_extension_config_dump('onnx_model_store', '');
CREATE VIEW onnx_models AS
SELECT name, pg_catalog.octet_length(model) AS size, inputs, outputs,
    tokenizer IS NOT NULL AS has_tokenizer, pooling, batchable
FROM onnx_model_store;
COMMENT ON VIEW onnx_models IS 'the ONNX models, with their sizes in bytes, inputs and outputs';
CREATE FUNCTION onnx_import(name text, model bytea, tokenizer text DEFAULT NULL,
    pooling text DEFAULT 'mean', batchable boolean DEFAULT true) RETURNS void
    SECURITY DEFINER SET search_path = pg_catalog, pg_temp LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_import';
COMMENT ON FUNCTION onnx_import(name text, model bytea, tokenizer text,     pooling text, batchable boolean) IS 'checks an ONNX model and stores it, replacing one of that name';
REVOKE ALL ON FUNCTION onnx_import(text, bytea, text, text, boolean) FROM PUBLIC;
CREATE FUNCTION onnx_drop(name text) RETURNS void
    STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_drop';
COMMENT ON FUNCTION onnx_drop(name text) IS 'removes a model';
REVOKE ALL ON FUNCTION onnx_drop(text) FROM PUBLIC;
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
CREATE FUNCTION onnx_tokenize(name text, text text) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_tokenize';
COMMENT ON FUNCTION onnx_tokenize(name text, text text) IS 'the token ids of a text';
CREATE FUNCTION onnx_embed(name text, text text) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 1000 SUPPORT tensor_fusion_support LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_embed';
COMMENT ON FUNCTION onnx_embed(name text, text text) IS 'the embedding of a text, of norm 1';
CREATE FUNCTION onnx_stats(OUT models integer, OUT models_on_gpu integer, OUT bytes bigint,
    OUT loads bigint, OUT runs bigint) PARALLEL RESTRICTED LANGUAGE c AS 'MODULE_PATHNAME', 'tensor_onnx_stats';
COMMENT ON FUNCTION onnx_stats(OUT models integer, OUT models_on_gpu integer, OUT bytes bigint,     OUT loads bigint, OUT runs bigint) IS 'the models that this connection has loaded, and how often it has loaded and run one';
