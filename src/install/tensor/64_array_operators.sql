-- Operators between a tensor and a SQL array of numbers, which is how drivers send a list.

--- planner support that turns an operator on an array into one on the array's cast
CREATE FUNCTION tensor_array_support(internal) RETURNS internal STRICT PURE(tensor_array_support);

@for ARGS(left:right) in tensor:anyarray anyarray:tensor
@for OP(name:symbol:result:support) in eq:=:boolean:equality ne:<>:boolean:equality add:+:tensor:array subtract:-:tensor:array multiply:*:tensor:array divide:/:tensor:array l2_distance:<->:float8:array l1_distance:<+>:float8:array cosine_distance:<=>:float8:array negative_inner_product:<#>:float8:array hamming_distance:<~>:float8:array
--- a {OP.symbol} b for a tensor and an array of numbers
CREATE FUNCTION tensor_array_{OP.name}({ARGS.left}, {ARGS.right}) RETURNS {OP.result}
    STRICT COST 12 SUPPORT tensor_{OP.support}_support PURE(tensor_array_{OP.name});
CREATE OPERATOR {OP.symbol} (FUNCTION = tensor_array_{OP.name},
    LEFTARG = {ARGS.left}, RIGHTARG = {ARGS.right});
@end
@end
