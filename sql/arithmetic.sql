-- The operators: broadcasting, promotion, weak numbers and overflow.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

SELECT '[1,2]'::tensor + '[10,20]';
SELECT '[1,2]'::tensor * 10;
SELECT 10 - '[1,2]'::tensor;
SELECT 1 / '[2,4]'::tensor;
SELECT -'[1,-2]'::tensor;
SELECT '[2,3]'::tensor ^ 2;
SELECT '[1,2]'::tensor - '[0.5,4]';
SELECT '[1,7]'::tensor / '[2,2]';
SELECT 2 ^ '[-1,10]'::tensor, '[4,9]'::tensor ^ '[0.5,2]';
SELECT -'[2,3]'::tensor ^ 2;
SELECT -'[0.0]'::tensor, -'uint8:[0]'::tensor;
SELECT ('[1]'::tensor + NULL::int) IS NULL;
SELECT NULL::tensor * 2, '[1]'::tensor - NULL::tensor, -NULL::tensor;

-- Broadcasting.
SELECT '[[1],[2]]'::tensor * '[1,10,100]';
SELECT '[[1,2,3],[4,5,6]]'::tensor + '[1,2]';
SELECT 'float32(0,3):[]'::tensor + 'float32:[1,2,3]';
SELECT '[[1,2,3],[4,5,6]]'::tensor - '[1,2,3]';
SELECT '[[[1]]]'::tensor + '[1,2]', '1'::tensor + '2';
SELECT '[]'::tensor + '[1]';
SELECT '[]'::tensor + '[1,2]';
SELECT tensor_zeros('{100000,1}') + tensor_zeros('{100000}');

-- Two tensors promote by NumPy's table, with bfloat16 in the place of float16.
SELECT 'float32:[1,2]'::tensor * '[0.5]';
SELECT 'int8:[1]'::tensor + 'uint8:[200]';
SELECT 'int32:[1]'::tensor + 'float32:[1]';
SELECT 'float16:[1]'::tensor + 'bfloat16:[1]';
SELECT 'uint64:[1]'::tensor + 'int8:[1]', 'uint32:[1]'::tensor + 'int8:[1]';
SELECT 'bfloat16:[1]'::tensor + 'uint8:[1]', 'bfloat16:[1]'::tensor + 'int16:[1]';
SELECT 'int8:[1]'::tensor / 'int8:[2]', 'int8:[1]'::tensor / 'float16:[2]';

-- Arithmetic on bool alone counts.
SELECT '[true,true]'::tensor + '[true,false]';
SELECT '[false]'::tensor - '[true]', '[true]'::tensor * '[true]', -'[true]'::tensor;
SELECT '[true]'::tensor + 1, '[true]'::tensor * 0.5, '[true]'::tensor + 'int8:[1]';

-- A number takes the tensor's dtype; its type, not its value, makes an integer tensor float.
SELECT 'float32:[1,2]'::tensor * 0.5;
SELECT 'int8:[1,2]'::tensor + 1::smallint;
SELECT 'int8:[1,2]'::tensor + 1::bigint;
SELECT 'int8:[1,2]'::tensor + 0.5;
SELECT '[0]'::tensor + 9007199254740993;
SELECT 'uint8:[255]'::tensor / 510;
SELECT t * 2::int2, t * 2::int8, t * 2::real, t * 2::float8, t * 2.0 FROM CAST('uint8:[1]' AS tensor) AS t;
SELECT 3::int2 - t, 3::int8 - t, 3::real - t, 3::float8 - t, 3.0 - t FROM CAST('uint8:[1]' AS tensor) AS t;
SELECT 'float16:[3]'::tensor ^ 2, 1.0 / 'bfloat16:[4]'::tensor;
SELECT 'float32:[1]'::tensor * 'Infinity'::float8, 'float32:[1]'::tensor * 1e-60;
SELECT 'int8:[1]'::tensor * 300;
SELECT 'uint8:[1]'::tensor + -1;
SELECT 'int8:[0]'::tensor * 300;
SELECT 'float16:[1]'::tensor / 70000;
SELECT 'float32:[1]'::tensor * 1e39;
SELECT '[1.0]'::tensor * 1e400;

-- So does a rank-0 tensor beside one of higher rank, such as a driver's untyped parameter.
SELECT 'float32:[1,2]'::tensor * '0.5';
SELECT 'int8:[1]'::tensor + '1', 'int8:[1]'::tensor + 'float16:1';
SELECT 'int8:1'::tensor + '1', 'float32:1'::tensor + '1.0', 'int8:1'::tensor + 1;
SELECT 'int8:[1]'::tensor + '300';
PREPARE scaled AS SELECT 'float32:[1,2]'::tensor * $1;
EXECUTE scaled('0.5');
DEALLOCATE scaled;

-- Integer overflow is an error.
SELECT 'int8:[126,-127]'::tensor + 'int8:[1,-1]';
SELECT 'int8:[127]'::tensor + 1;
SELECT 'uint8:[1]'::tensor - 2;
SELECT '[9223372036854775807]'::tensor + 1;
SELECT '[-9223372036854775808]'::tensor * -1;
SELECT 'uint64:[4294967296]'::tensor * 4294967296;
SELECT -'int8:[-128]'::tensor;
SELECT -'uint8:[1]'::tensor;

-- Floats follow IEEE 754.
SELECT '[1.0,-1.0,0.0]'::tensor / 0;
SELECT '[1,0]'::tensor / 0, '[NaN,Infinity]'::tensor * 0;
SELECT 'float16:[60000]'::tensor * 2, '[-8.0,0.0]'::tensor ^ -0.5;

-- SQL would read these differently from NumPy, so they do not exist.
SELECT '[1]'::tensor @ '[1]'::tensor;
SELECT '[1]'::tensor % 2;
SELECT log('[1]'::tensor);

-- An error shows both shapes.
\set VERBOSITY default
SELECT '[[1,2,3],[4,5,6]]'::tensor + '[1,2]';
SELECT 'int8:[127]'::tensor + 1;
SELECT 'int8:[1]'::tensor * 300;
