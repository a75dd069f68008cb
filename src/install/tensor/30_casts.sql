-- Casts between dtypes, and with SQL's arrays and numbers.

--- converts to another dtype; with saturate, values out of range clamp
CREATE FUNCTION astype(t tensor, dtype text, saturate boolean DEFAULT false) RETURNS tensor
    STRICT COST 7 FUSED(astype);
--- converts to another dtype, as astype does
CREATE FUNCTION "cast"(t tensor, dtype text) RETURNS tensor STRICT COST 7 FUSED(astype);

--- planner support that drops a type modifier which the value already satisfies
CREATE FUNCTION tensor_coerce_support(internal) RETURNS internal STRICT PURE(tensor_coerce_support);
-- The planner fuses this function too, but FUSED would give it the common support function.
--- applies a type modifier
CREATE FUNCTION tensor_coerce(tensor, integer, boolean) RETURNS tensor
    STRICT COST 7 SUPPORT tensor_coerce_support PURE(tensor_form_coerce);
CREATE CAST (tensor AS tensor) WITH FUNCTION tensor_coerce(tensor, integer, boolean) AS IMPLICIT;

@for T in bool int2 int4 int8 float4 float8 numeric
@for FROM in {T} {T}[]
--- casts {FROM} to tensor
CREATE FUNCTION tensor_from_value({FROM}, integer, boolean) RETURNS tensor
    STRICT COST 7 PURE(tensor_from_value);
CREATE CAST ({FROM} AS tensor) WITH FUNCTION tensor_from_value({FROM}, integer, boolean) AS ASSIGNMENT;
@end
--- casts a tensor of one element to {T}
CREATE FUNCTION tensor_to_{T}(tensor) RETURNS {T} STRICT COST 2 PURE(tensor_to_number);
--- casts a tensor to {T}[]
CREATE FUNCTION tensor_to_{T}_array(tensor) RETURNS {T}[] STRICT COST 7 SIZED(tensor_to_array);
CREATE CAST (tensor AS {T}[]) WITH FUNCTION tensor_to_{T}_array(tensor);
--- makes a tensor of an array, with null_as in place of its NULLs
CREATE FUNCTION to_tensor(items {T}[], dtype text DEFAULT NULL, null_as float8 DEFAULT NULL)
    RETURNS tensor COST 7 PURE(tensor_from_items);
@end

CREATE CAST (tensor AS bool) WITH FUNCTION tensor_to_bool(tensor);
@for T in int2 int4 int8 float4 float8 numeric
CREATE CAST (tensor AS {T}) WITH FUNCTION tensor_to_{T}(tensor) AS ASSIGNMENT;
@end
