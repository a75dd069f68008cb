-- The functions that run a model on text.

--- the token ids of a text
CREATE FUNCTION onnx_tokenize(name text, text text) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 200 IN_C(tensor_onnx_tokenize);
--- the embedding of a text, of norm 1
CREATE FUNCTION onnx_embed(name text, text text) RETURNS tensor
    STABLE STRICT PARALLEL SAFE COST 1000 SUPPORT tensor_fusion_support IN_C(tensor_onnx_embed);
