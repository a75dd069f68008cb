-- The text form: what is printed, what is accepted, and what is refused.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

-- Plain JSON needs no prefix; every other dtype has one.
SELECT '[[1, 2], [3, 4]]'::tensor;
SELECT '[1, 2.5]'::tensor;
SELECT 'Float32:[0.1, 1e20, -0.0]'::tensor;
SELECT 'float16:[0.1, 2048]'::tensor;
SELECT 'int8(2,2):[1,2,3,4]'::tensor;
SELECT '[true,false]'::tensor;
SELECT '2.5'::tensor;
SELECT ' -7 '::tensor;
SELECT 'true'::tensor;
SELECT 'uint8:7'::tensor;
SELECT 'int8():7'::tensor;
SELECT 'INT64:[1]'::tensor;
SELECT 'float64:[1]'::tensor;
SELECT 'bool:[1,0]'::tensor;
SELECT 'int8:[true,false]'::tensor;
SELECT 'int8(2,2):[[1,2],[3,4]]'::tensor;
SELECT 'int16:[-32768,32767]'::tensor;
SELECT 'uint32:[0,4294967295]'::tensor;

-- Without a prefix, the dtype is the first of int64, uint64 and float64 that holds the items.
SELECT '[-9223372036854775808,9223372036854775807]'::tensor;
SELECT '[1,9223372036854775808]'::tensor;
SELECT '[18446744073709551615]'::tensor;
SELECT '[100000000000000000000]'::tensor;
SELECT '[18446744073709551616]'::tensor;
SELECT '[-1,9223372036854775808]'::tensor;
SELECT '[-9223372036854775809]'::tensor;
SELECT '[1,1e2]'::tensor;
SELECT '[nan, inf, -Infinity]'::tensor;

-- Floats have their shortest digits, laid out as float8 or real, whatever the settings.
SELECT '[0.1,1e14,1e15,0.0001,0.00001,5e-324]'::tensor;
SELECT 'float32:[100000,1000000,0.0001,0.00001,3.4028235e38]'::tensor;
SELECT 'float16:[65504,0.333333,6e-8,-0.0,nan]'::tensor;
SELECT 'bfloat16:[3.14159,257,1e6,9e9,-inf]'::tensor;
SET extra_float_digits = -10;
SELECT '[0.30000000000000004]'::tensor, 'float32:[1.2345678]'::tensor;
RESET extra_float_digits;

-- An empty tensor has a full prefix.
SELECT '[]'::tensor;
SELECT 'float32(0,3):[]'::tensor;
SELECT '{}'::tensor;
SELECT '[[],[]]'::tensor;
SELECT 'bool:[]'::tensor;
SELECT 'int64(2,0,3):[]'::tensor;

-- With a prefix, the rules of assignment apply.
SELECT 'int8:[1.0,1e2,-0.0]'::tensor;
SELECT 'int64:[9007199254740993,1.0]'::tensor;
SELECT 'float32:[1e-60]'::tensor;
SELECT '[1e-400]'::tensor;
SELECT 'int8:[128]'::tensor;
SELECT 'int32:[1.5]'::tensor;
SELECT 'float32:[1e39]'::tensor;
SELECT 'uint8:[-1]'::tensor;
SELECT 'uint64:[18446744073709551616]'::tensor;
SELECT 'int64:[-9223372036854775809]'::tensor;
SELECT 'int32:[Infinity]'::tensor;
SELECT 'float16:[65520]'::tensor;
SELECT '[1e400]'::tensor;
SELECT 'int32:[NaN]'::tensor;
SELECT 'bool:[2]'::tensor;

-- A base64 body.
SELECT 'float32(2):base64:AACAPwAAAEA='::tensor;
SELECT 'int16(1,2):base64:AQD//w=='::tensor;
SELECT 'float32(2):base64:AACAPw=='::tensor;
SELECT 'float32(1):base64:AACAPwAAAEA='::tensor;
SELECT 'float32(2):base64:AACAPw!AAEA='::tensor;
SELECT 'float32:base64:AACAPw=='::tensor;
SELECT 'bool(1):base64:Ag=='::tensor;

-- JSON.
SELECT '[[1, 2.5e-3], [-0.0, "NaN"]]'::tensor;
SELECT E' [\r\n\t1 ,\n2E+1, "-Infinity" ]\n'::tensor;
SELECT convert_from('\xefbbbf5b315d', getdatabaseencoding())::tensor;

-- PostgreSQL's arrays.
SELECT '{{1,2},{3,4}}'::tensor;
SELECT '{{"1","2"},{"3","4"}}'::tensor;
SELECT '{t,f}'::tensor;

-- Python.
SELECT '[(1, 2), (3, 4),]'::tensor;
SELECT '[True, False]'::tensor;
SELECT '(1,)'::tensor;
SELECT '[np.float32(0.5)]'::tensor::float8[];
SELECT '[np.int64(1), np.int64(-2)]'::tensor;
SELECT '[np.True_, np.False_]'::tensor;

-- NumPy.
SELECT E'[[1. 2.]\r\n [3. 4.]]'::tensor;
SELECT 'array([1., nan, -inf], dtype=float32)'::tensor;
SELECT '[ True False]'::tensor;
SELECT '[ 1.e+00 -2.e-01]'::tensor;
SELECT E'[[[1]\n  [2]]\n\n [[3]\n  [4]]]'::tensor;
SELECT E'array([[1, 2],\n       [3, 4]])'::tensor;
SELECT 'array(5, dtype=uint8)'::tensor;
SELECT 'array([], shape=(0, 3), dtype=float32)'::tensor;

-- PyTorch.
SELECT 'tensor([1., 2.], device=''cuda:0'')'::tensor;
SELECT 'tensor([1., 2.], device=''cuda:0'', grad_fn=<AddBackward0>)'::tensor;
SELECT 'tensor([[1, 2]])'::tensor;
SELECT 'tensor([ True, False])'::tensor;
SELECT 'tensor(0.5000, requires_grad=True)'::tensor;
SELECT 'tensor([0.1000], dtype=torch.float64)'::tensor;
SELECT 'tensor([1.], dtype=torch.bfloat16)'::tensor;
SELECT 'tensor([], size=(0, 3))'::tensor;

-- Input never guesses.
SELECT '[[1,2],[3]]'::tensor;
SELECT '[1, 2, ..., 9]'::tensor;
SELECT '[1,5; 2,5]'::tensor;
SELECT '[1,5 2,5]'::tensor;
SELECT '[1,2] 3'::tensor;
SELECT ''::tensor;
SELECT '[[1],[2,3]]'::tensor;
SELECT '[[1],2]'::tensor;
SELECT '[1,[2]]'::tensor;
SELECT '[[],[1]]'::tensor;
SELECT '[0 1 2 ... 7 8 9]'::tensor;
SELECT '[1,2'::tensor;
SELECT '[1,2}'::tensor;
SELECT '[1,2]]'::tensor;
SELECT '[1,,2]'::tensor;
SELECT '[,]'::tensor;
SELECT '[1-2]'::tensor;
SELECT '[1.2.3]'::tensor;
SELECT '[1e]'::tensor;
SELECT '[0x10]'::tensor;
SELECT '["1]'::tensor;
SELECT '[""]'::tensor;
SELECT '[one]'::tensor;
SELECT '1,5'::tensor;
SELECT 'float32:'::tensor;
SELECT 'array([1, 2]'::tensor;
SELECT '[1,null]'::tensor;
SELECT '{1,NULL}'::tensor;
SELECT '[1, None]'::tensor;
SELECT 'int8(2,2):[1,2,3]'::tensor;
SELECT 'int8(2,3):[[1,2],[3,4],[5,6]]'::tensor;
SELECT 'real:[1]'::tensor;
SELECT 'complex64:[1]'::tensor;

-- Limits.
SELECT ndim((repeat('[', 16) || '1' || repeat(']', 16))::tensor);
SELECT (repeat('[', 17) || '1' || repeat(']', 17))::tensor;
SELECT (repeat('[', 100000) || '1')::tensor;
SELECT 'float64(0,67108865):[]'::tensor;
SELECT 'int8(65536,65536,65536,65536):[]'::tensor;

-- Signs and errors in the middle of a run of plain floats.
SELECT '[1.5,2.5,-3.5,-0.0,4e2,5.5]'::tensor, 'float32:[1,2,-3,-0,7,8]'::tensor;
SELECT '[1.5,2.5,--3.5,4.5,1.0]'::tensor;
SELECT 'float32:[1.5,2.5,-1e39,4.5,1.0]'::tensor;
SELECT '[1.5,2.5,3.5,4,05,1.0]'::tensor;

-- An error gives the cause and the position, and quotes little of the input.
\set VERBOSITY default
SELECT '[[1,2],[3]]'::text::tensor;
SELECT '[1, 2, ..., 9]'::text::tensor;
SELECT '[1,5; 2,5]'::text::tensor;
SELECT '[1,null]'::text::tensor;
SELECT ('[' || repeat('1,', 5000) || repeat('x', 5000) || ']')::tensor;
SELECT 'real:[1]'::text::tensor;
SELECT 'int4:[1]'::text::tensor;
SELECT 'float8:[1]'::text::tensor;
SELECT 'bigint:[1]'::text::tensor;
