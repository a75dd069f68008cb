-- JSON, raw bytes and files.

@for T in json jsonb
--- casts {T} arrays to tensor
CREATE FUNCTION tensor_from_{T}({T}) RETURNS tensor STRICT COST 100 PURE(tensor_from_{T});
CREATE CAST ({T} AS tensor) WITH FUNCTION tensor_from_{T}({T}) AS ASSIGNMENT;
--- casts a tensor to {T} arrays
CREATE FUNCTION tensor_to_{T}(tensor) RETURNS {T} STRICT COST 100 SIZED(tensor_to_{T});
CREATE CAST (tensor AS {T}) WITH FUNCTION tensor_to_{T}(tensor);
@end

--- the elements as little-endian bytes, in row-major order
CREATE FUNCTION tensor_to_bytes(t tensor) RETURNS bytea STRICT COST 5 SIZED(tensor_to_bytes);
--- reads little-endian elements, as a vector unless a shape is given
CREATE FUNCTION tensor_from_bytes(data bytea, dtype text, shape integer[] DEFAULT NULL)
    RETURNS tensor COST 5 PURE(tensor_from_bytes);

--- the contents of a NumPy .npy file
CREATE FUNCTION tensor_to_npy(t tensor) RETURNS bytea STRICT COST 20 SIZED(tensor_to_npy);
--- reads the contents of a NumPy .npy file
CREATE FUNCTION tensor_from_npy(data bytea) RETURNS tensor STRICT COST 20 PURE(tensor_from_npy);

--- reads the contents of a safetensors file, a row for each tensor
CREATE FUNCTION tensor_from_safetensors(data bytea, OUT name text, OUT value tensor)
    RETURNS SETOF record STRICT COST 1000 ROWS 20 PURE(tensor_from_safetensors);
