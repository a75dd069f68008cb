-- Matrix products, and transposes.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

-- A vector is a row on the left and a column on the right; other axes are batches.
SELECT matmul('[[1,2],[3,4]]', '[[5,6],[7,8]]');
SELECT matmul('float32:[1,2]', 'float32:[[1,0,1],[0,1,1]]');
SELECT matmul('[1,2]', '[3,4]');
SELECT matmul('float32(2,0):[]', 'float32(0,1):[]');
SELECT shape(matmul(tensor_ones('{5,1,2,3}'), tensor_ones('{4,3,6}')));
SELECT matmul('[[1,2]]', '[[1,2]]');
SELECT matmul('[[1,2],[3,4]]', '[1.0,0.5]');
SELECT matmul('[[[1,2]],[[3,4]]]', '[[1],[10]]');
SELECT matmul('int8(0,2):[]', '[[1],[2]]'), matmul(NULL, '[1]');
SELECT matmul('2', '[1]');
SELECT matmul(tensor_ones('{2,1,1}'), tensor_ones('{3,1,1}'));
SELECT matmul(tensor_ones('{100000,1}'), tensor_ones('{1,100000}'));
SELECT matmul('float64(100000,0):[]', 'float64(0,100000):[]');

-- Integers give an exact, checked int64.
SELECT matmul('[[9007199254740993]]', '[[1]]');
SELECT matmul('int8:[100,100]', 'int8:[100,100]');
SELECT matmul('[true,true]', '[true,true]'), matmul('uint64:[9007199254740993]', 'int8:[-1]');
SELECT matmul('[4294967296]', '[2147483648]');
SELECT matmul('[9223372036854775807,1]', '[1,1]');
SELECT matmul('[9223372036854775808]', '[1]');

-- 16-bit floats accumulate in float32.
SELECT matmul('float16:[2048,1,1]', 'float16:[1,1,1]'), matmul('bfloat16:[256,1,1]', 'int8:[1,1,1]');
SELECT matmul('float16:[60000,60000,-60000]', 'float16:[1,1,1]');

-- gemm. The factor is a weak number, and 0 does not hide a NaN.
SELECT gemm('[[1.0,2.0]]', '[[3.0,4.0]]', alpha => 2, transpose_a => true);
SELECT gemm('[[1,2]]', '[[3],[4]]'), gemm('[[1,2]]', '[[3,4]]', transpose_b => true);
SELECT gemm('[[1],[2]]', '[[3,4]]', 2, true, true), gemm('[[3]]', '[[1]]', 0.5);
SELECT gemm('float32:[[3]]', 'float32:[[1]]', 0.5), gemm('[[NaN]]', '[[1.0]]', 0);
SELECT gemm('[[1]]', '[[1]]', NULL::int);
SELECT gemm('[[9223372036854775807]]', '[[1]]', 2);
SELECT gemm('float16:[[1]]', 'float16:[[1]]', 70000);
SELECT gemm('[[1,2]]', '[[3],[4]]', transpose_a => true);

-- linear. Float weights decide the dtype.
SELECT linear('[1.0,2.0]', 'float32:[[1,1]]');
SELECT linear('[1.0,2.0]', '[[1,0],[0,1],[1,1]]', '[10,10,10]');
SELECT linear('[[1,2],[3,4]]', 'float16:[[1,1]]', '[0.5]');
SELECT linear('int8:[100,100]', 'int8:[[100,100]]', '[1]');
SELECT linear('[1.0]', '[[1.0]]', NULL);
SELECT linear('[1,2]', '[[1,2,3]]');
SELECT linear('[1,2]', '[[1,2],[3,4]]', '[1,2,3]');
\set VERBOSITY default
SELECT linear('[1,2]', '[[1,2,3],[4,5,6]]');
\set VERBOSITY sqlstate

-- outer_product.
SELECT outer_product('int8:[100,2]', 'int8:[100,1,0]'), outer_product('float32:[1,2]', 'float32:[0.5]');
SELECT outer_product('[[1],[2]]', '3');
SELECT outer_product('[4294967296]', '[4294967296]');
SELECT outer_product(tensor_ones('{100000}'), tensor_ones('{100000}'));

-- transpose.
SELECT transpose('[[1,2,3]]'), transpose('[1,2]'), transpose('7'), transpose('int8(0,3):[]');
SELECT transpose('[[[1,2],[3,4]]]'), transpose('[[[1,2],[3,4]]]', '{0,-1,1}');
SELECT transpose('[[1]]', '{0,0}');
SELECT transpose('[[1]]', '{0,2}');
SELECT transpose('[[1]]', '{0}');

-- An error shows both shapes.
\set VERBOSITY default
SELECT matmul('[[1,2]]', '[[1,2,3]]');
