-- Element-wise functions.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

-- These keep the dtype.
SELECT abs('int8:[-3,4]'::tensor), abs('[-0.0,-Infinity]'::tensor), square('int8:[-11]');
SELECT sign('[-2,0,3]'::tensor), sign('float16:[-0.5,NaN]'::tensor);
SELECT floor(t), ceil(t), trunc(t) FROM CAST('[-1.5,1.5]' AS tensor) AS t;
SELECT floor('[9007199254740993]'::tensor), round('uint8:[3]'::tensor);
SELECT round('[0.5,1.5,2.5]'::tensor);
SELECT around('[1.234]', 2);
SELECT relu('[-1,2]');
SELECT abs('int8:[-128]'::tensor);
SELECT relu('float32:[-1,NaN]'), around('[15,25,-35]', -1), around('[1e300,0.5]', 20);
SELECT around('[1.5]', 2147483647), around('[1.5]', -2147483648), around('[15]', -30);
SELECT square('int8:[12]');
SELECT around('int8:[127]', -1);

-- These give floats: float64 for any integer.
SELECT sqrt('uint8:[4,9]'::tensor);
SELECT sqrt('float32:[-1,4]'::tensor);
SELECT exp('[0,-Infinity]'::tensor), expm1('[1e-300]'), log1p('[1e-300,-1]');
SELECT ln('[1,0,-1]'::tensor), log2('int8:[8]'), log10('float32:[1000]'::tensor);
SELECT sin(t), cos(t), tan(t), sinh(t), cosh(t) FROM CAST('[false]' AS tensor) AS t;
SELECT asin(t), acos(t), atan(t) FROM CAST('float16:[1,2]' AS tensor) AS t;
SELECT tanh('[-1000,1000]'::tensor), erf('[-Infinity,0,30]'::tensor);
SELECT power('[2,3]'::tensor, 2), power(2, 'float32:[3]'::tensor), power('[4]'::tensor, '0.5');
SELECT atan2('[0.0,-0.0]'::tensor, -1), atan2(0, '[1]'::tensor);

-- Nothing overflows before its result does.
SELECT sigmoid('[-1000.0,0.0,1000.0]');
SELECT softplus('[-1000,1000,Infinity]'), gelu('[-1e300,1e300,-Infinity]') = '[0,1e300,0]';
SELECT isfinite(cosh('[710.4,-710.4,711]'::tensor)), isfinite(sinh('float32:[89.4,-89.4,90]'::tensor));

-- Either of two arguments may be a number.
SELECT maximum('int8:[1,5]'::tensor, 3);
SELECT maximum('[NaN,1.0]'::tensor, 3);
SELECT remainder('[-7]'::tensor, 3);
SELECT fmod('[-7]'::tensor, 3);
SELECT floor_divide('[1]'::tensor, 0);
SELECT minimum(3, 'int8:[1,5]'::tensor), minimum('[[1],[4]]'::tensor, '[2,NaN]'::tensor);
SELECT maximum('[0]'::tensor, 9007199254740993), maximum('int8:[1]'::tensor, '3');
SELECT floor_divide('[-7,7]'::tensor, 2), floor_divide(7, '[-2.0,0.0]'::tensor);
SELECT remainder('[7,-7]'::tensor, -3), remainder('[-5.5]'::tensor, 2), fmod('[1.0]'::tensor, 0);
SELECT remainder('[-9223372036854775808]'::tensor, -1), fmod('int32:[-2147483648]'::tensor, -1);
SELECT floor_divide('[-9223372036854775808]'::tensor, -1);
SELECT remainder(1, 'uint8:[1,0]'::tensor);
SELECT fmod('[1]'::tensor, 0);
SELECT maximum('int8:[1]'::tensor, 300);
SELECT maximum('[1]'::tensor, '[1,2]');
SELECT maximum('[1,2]'::tensor, '[1,2,3]'::tensor);
SELECT maximum('[1]'::tensor, NULL::int), exp(NULL::tensor);

-- Comparisons and logic give bool tensors, in which NaN equals nothing.
SELECT greater('int8:[1,2]'::tensor, 300);
SELECT equal('[NaN]'::tensor, '[NaN]'::tensor);
SELECT equal(t, 2), not_equal(t, 2), less(t, 2) FROM CAST('[1,2,NaN]' AS tensor) AS t;
SELECT less_equal(t, 2), greater(2, t), greater_equal(t, 2) FROM CAST('[1,2,NaN]' AS tensor) AS t;
SELECT equal('float32:[0.1]'::tensor, 0.1), less('float16:[65504,Infinity]'::tensor, 70000);
SELECT greater('uint8:[0]'::tensor, -1), equal('[9007199254740993]'::tensor, 9007199254740992);
SELECT less('[9223372036854775807,-1]'::tensor, '[9223372036854775808]'::tensor);
SELECT isnan(t), isinf(t), isfinite(t) FROM CAST('[1,NaN,-Infinity]' AS tensor) AS t;
SELECT logical_and(t, 300), logical_or(0, t), logical_xor(t, t), logical_not(t) FROM CAST('int8:[0,2]' AS tensor) AS t;
SELECT isclose('[1.000001,1.001,NaN,Infinity]'::tensor, '[1,1,NaN,Infinity]'::tensor);
SELECT isclose('float16:[65504,Infinity]'::tensor, 70000), allclose('float32:[1]'::tensor, 1e300);
SELECT allclose('[1.000001,1]'::tensor, 1), allclose('[1,1.1]'::tensor, '[1]'::tensor), allclose('[]'::tensor, 1);
SELECT allclose('[1.1]'::tensor, 1, rtol => 0.2), allclose(0, '[0.1]'::tensor, atol => 0.2);

-- if_else.
SELECT if_else(greater('[1,5]'::tensor, 2), '[1,5]'::tensor, 0);
SELECT if_else('[true,false]', 1, 0), if_else('[2,0]', 1, 0.5), if_else('[true,false]', 0.5, 'float16:[7]'::tensor);
SELECT if_else('[[true],[false]]', 'int8:[1,2]'::tensor, 'uint8:[200]'::tensor);
SELECT if_else('[true]', 1, NULL::int);
SELECT if_else('[true]', 'int8:[1]'::tensor, 300);
SELECT if_else('[true,false]', '[1,2,3]'::tensor, 0);

-- clip keeps the dtype.
SELECT clip('uint8:[0,100,250]', 10, 200);
SELECT clip('uint8:[0,255]', -5, 1000), clip('int8:[1,9]', 2.0, 'Infinity'), clip('float16:[NaN,-9,9]', -1e9, 0.5);
SELECT clip('int8:[[1,5,9]]', '[2,0,0]'::tensor, '[[4],[300]]'::tensor);
SELECT clip('[9007199254740999]', 0, 9007199254740993);
SELECT clip('[true,false]', -5, 5), clip('[true,false]', 2, 300);
SELECT clip('[1,2]', 0.5, 3);
SELECT clip('[1,2]', 0, '[1,2.5]'::tensor);

-- nan_to_num.
SELECT nan_to_num('[NaN,1.0]', nan => -1);
SELECT nan_to_num('float32:[NaN,Infinity,-Infinity]'), nan_to_num('int8:[1]');
SELECT nan_to_num('[Infinity,-Infinity]', posinf => 9, neginf => -9), nan_to_num(NULL);
SELECT nan_to_num('float16:[NaN]', 1e9);

-- The built-in functions of the same names keep their meaning.
SELECT pg_typeof(2 ^ '3');
SELECT pg_typeof(power('3', 2));
SELECT pg_typeof(abs('-1'));
SELECT pg_typeof(round('1.55', '1'));
