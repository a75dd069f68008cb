-- Models as rows, and the functions that run them.

-- The tokenizer is kept as UTF-8 whatever the database's encoding. A connection knows a loaded model
-- by its digest, so it notices any change to a row, however that was made.
--
-- A row from 0.2.0, or from its dump, gets the default given_max_tokens. That release cut a text to the
-- tokenizer's truncation.max_length and to the model's fixed number of tokens, or to 512 with neither.
-- The tokenizer is searched, since not every encoding can hold it as jsonb.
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
-- Weights hardly compress, and every connection would pay to expand them.
ALTER TABLE onnx_model_store ALTER model SET STORAGE EXTERNAL;
COMMENT ON TABLE onnx_model_store IS 'the files of the ONNX models; SELECT on this lets a role run them all';
-- pg_dump reads the table as whoever runs it.
GRANT SELECT ON onnx_model_store TO pg_database_owner;
SELECT pg_catalog.pg_extension_config_dump('onnx_model_store', '');

CREATE VIEW onnx_models AS
SELECT name, pg_catalog.octet_length(model) AS size, inputs, outputs,
    tokenizer IS NOT NULL AS has_tokenizer, pooling, batchable, max_tokens, grantees
FROM onnx_model_store;
COMMENT ON VIEW onnx_models IS 'the ONNX models, with their sizes in bytes, inputs and outputs';

-- The privilege to execute these is all that a role needs to manage models.
--- checks an ONNX model and stores it, replacing one of that name
CREATE FUNCTION onnx_import(name text, model bytea, tokenizer text DEFAULT NULL,
    pooling text DEFAULT 'mean', batchable boolean DEFAULT true, max_tokens integer DEFAULT NULL) RETURNS void
    SECURITY DEFINER SET search_path = pg_catalog, pg_temp IN_C(tensor_onnx_import);
REVOKE ALL ON FUNCTION onnx_import(text, bytea, text, text, boolean, integer) FROM PUBLIC;
--- removes a model
CREATE FUNCTION onnx_drop(name text) RETURNS void
    STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp IN_C(tensor_onnx_drop);
REVOKE ALL ON FUNCTION onnx_drop(text) FROM PUBLIC;
--- lets a role run one model
CREATE FUNCTION onnx_grant(name text, role text) RETURNS void
    STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp IN_C(tensor_onnx_grant);
REVOKE ALL ON FUNCTION onnx_grant(text, text) FROM PUBLIC;
--- undoes onnx_grant
CREATE FUNCTION onnx_revoke(name text, role text) RETURNS void
    STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp IN_C(tensor_onnx_revoke);
REVOKE ALL ON FUNCTION onnx_revoke(text, text) FROM PUBLIC;

-- Declared tensors take untyped arguments. The variadic ones are "any", which builds no array.
@for F(name:result:what) in predict:tensor:prediction label:text:label
--- a model's {F.what}
CREATE FUNCTION onnx_{F.name}(name text, input tensor) RETURNS {F.result}
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support IN_C(tensor_onnx_{F.name});
--- a model's {F.what} from two inputs
CREATE FUNCTION onnx_{F.name}(name text, input1 tensor, input2 tensor) RETURNS {F.result}
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support IN_C(tensor_onnx_{F.name});
--- a model's {F.what} from three inputs
CREATE FUNCTION onnx_{F.name}(name text, input1 tensor, input2 tensor, input3 tensor) RETURNS {F.result}
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support IN_C(tensor_onnx_{F.name});
--- a model's {F.what} from more inputs
CREATE FUNCTION onnx_{F.name}(name text, input1 tensor, input2 tensor, input3 tensor, VARIADIC more "any")
    RETURNS {F.result}
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support IN_C(tensor_onnx_{F.name});
--- a model's {F.what} from the columns that have the names of its inputs
CREATE FUNCTION onnx_{F.name}_row(name text, "row" record) RETURNS {F.result}
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support IN_C(tensor_onnx_{F.name}_row);
@end

--- a model's output of that name
CREATE FUNCTION onnx_output(name text, output text, input tensor) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support IN_C(tensor_onnx_output);
--- a model's output of that name, from two inputs
CREATE FUNCTION onnx_output(name text, output text, input1 tensor, input2 tensor) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support IN_C(tensor_onnx_output);
--- a model's output of that name, from three inputs
CREATE FUNCTION onnx_output(name text, output text, input1 tensor, input2 tensor, input3 tensor) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support IN_C(tensor_onnx_output);
--- a model's output of that name, from more inputs
CREATE FUNCTION onnx_output(name text, output text, input1 tensor, input2 tensor, input3 tensor, VARIADIC more "any")
    RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 SUPPORT tensor_fusion_support IN_C(tensor_onnx_output);

--- the models that this connection has loaded, and how often it has loaded and run one
CREATE FUNCTION onnx_stats(OUT models integer, OUT models_on_gpu integer, OUT bytes bigint,
    OUT loads bigint, OUT runs bigint) PARALLEL RESTRICTED IN_C(tensor_onnx_stats);
