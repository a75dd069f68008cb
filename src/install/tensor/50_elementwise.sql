-- The element-wise functions whose arguments have names or defaults of their own. The others come
-- from the operation table, through operations.c.

--- rounds to a number of decimal digits, ties to even
CREATE FUNCTION around(t tensor, digits integer) RETURNS tensor STRICT COST 50 FUSED(around);

--- replaces NaN and infinities, the latter by default with the dtype's extremes
CREATE FUNCTION nan_to_num(t tensor, nan float8 DEFAULT 0, posinf float8 DEFAULT NULL,
    neginf float8 DEFAULT NULL) RETURNS tensor COST 7 FUSED(nan_to_num);

@for ARGS(left:right) in tensor:tensor tensor:float8 float8:tensor
--- whether abs(a - b) <= atol + rtol * abs(b), element by element
CREATE FUNCTION isclose(a {ARGS.left}, b {ARGS.right},
    rtol float8 DEFAULT 1e-5, atol float8 DEFAULT 1e-8)
    RETURNS tensor STRICT COST 10 FUSED(isclose);
--- whether isclose holds for every element
CREATE FUNCTION allclose(a {ARGS.left}, b {ARGS.right},
    rtol float8 DEFAULT 1e-5, atol float8 DEFAULT 1e-8)
    RETURNS boolean STRICT COST 10 FUSED(allclose);
@end

@for A in tensor int2 int4 int8 float8
@for B in tensor int2 int4 int8 float8
--- a where the condition is non-zero, else b
CREATE FUNCTION if_else(condition tensor, a {A}, b {B}) RETURNS tensor STRICT COST 7 FUSED(if_else);
--- limits values to the range from low to high, keeping t's dtype
CREATE FUNCTION clip(t tensor, low {A}, high {B}) RETURNS tensor STRICT COST 7 FUSED(clip);
@end
@end
