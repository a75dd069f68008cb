-- The functions that run a model on text.

--- the token ids of a text
CREATE FUNCTION onnx_tokenize(name text, text text) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 IN_C(tensor_onnx_tokenize);
--- the embedding of a text, of norm 1
CREATE FUNCTION onnx_embed(name text, text text) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 1000 SUPPORT tensor_fusion_support IN_C(tensor_onnx_embed);
--- a cross-encoder's score for a pair of texts
CREATE FUNCTION onnx_score(name text, first text, second text) RETURNS float8
    STABLE STRICT PARALLEL SAFE COST 1000 SUPPORT tensor_fusion_support IN_C(tensor_onnx_score);
--- a text in parts that each fit the model
CREATE FUNCTION onnx_chunks(name text, text text, overlap integer DEFAULT 0)
    RETURNS TABLE (number integer, start integer, chunk text, tokens integer)
    STABLE STRICT PARALLEL SAFE COST 1000 ROWS 10 IN_C(tensor_onnx_chunks);
