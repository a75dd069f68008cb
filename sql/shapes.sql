-- The functions that index, join and rearrange.
\pset format unaligned
\pset tuples_only on
\set m '''[[1,2,3],[4,5,6]]''::tensor'

-- item
SELECT item('[[1,2],[3,4]]', 1, 0), item(:m, -1, -1), item(:m, 4), item('[[7]]'), item('true');
SELECT item(:m, VARIADIC ARRAY[0, 2]), item(:m, 0, NULL) IS NULL, item('[9007199254740992]', 0);
SELECT item(:m, 6);
SELECT item(:m, 0, 0, 0);
SELECT item(:m);
SELECT item('[9007199254740993]', 0);

-- slice and flip
SELECT slice('[0,1,2,3,4]', 0, NULL, NULL, -2), slice(:m, -1, 1, NULL), slice(:m, 1, -2, NULL, -1);
SELECT slice(:m, 1, NULL, NULL, -9223372036854775808), slice(:m, 0, 0, 1, NULL) IS NULL, flip(:m, 0);
SELECT slice(:m, 0, 0, 1, 0);
SELECT flip(:m, 2);

-- Indices are a tensor, an array, an integer or untyped text.
SELECT take('[[1,2],[3,4],[5,6]]', ARRAY[2,0]), take('[5,6,7]', '{2,0}'), take(:m, -1, axis => 1);
SELECT take(:m, 1::smallint), take(:m, ARRAY[1]::smallint[]), take('[5,6]', 'uint8:[[1],[0]]'::tensor);
SELECT take(:m, '[]'), take_along_axis(:m, '[[2],[0]]', 1), take_along_axis(:m, ARRAY[[1,0,1]], 0);
SELECT take(:m, ARRAY[0,-3]);
SELECT take(:m, 'uint64:[18446744073709551615]');
SELECT take(:m, '[1.0]');
SELECT take(:m, '[true,false]');
SELECT take(:m, ARRAY[1,NULL]);
SELECT take_along_axis(:m, '[0,1]', 1);
SELECT take_along_axis(:m, '[[3]]', 1);

-- compress
SELECT compress('[1,2,3]', '[true,false,true]'), compress(:m, ARRAY[false,true,false], -1);
SELECT compress(:m, greater((:m)[:][0], 9));
SELECT compress(:m, '[true]');

-- one_hot
SELECT one_hot(ARRAY[2], 3), one_hot(0, 2), one_hot('[1,0]', 2, 'bool');
SELECT one_hot(-1, 2);
SELECT one_hot(2, 2);
SELECT one_hot(0, -2);

-- Axes of length 1, and broadcasting
SELECT squeeze('[[[1],[2]]]'), squeeze('[[[1],[2]]]', -1), expand_dims('[1,2]', -1), expand_dims('1', 0);
SELECT broadcast_to('[[1],[2]]', '{2,2}'), broadcast_to('7', '{0,2}'), transpose('[[1,2,3]]');
SELECT squeeze(:m, 0);
SELECT expand_dims(:m, 3);
SELECT broadcast_to(:m, '{3,3}');
SELECT broadcast_to('[[1]]', '{1}');
SELECT broadcast_to('1', '{-1}');

-- Joining promotes the dtypes, in whatever order they come.
SELECT '[1]'::tensor || '[2.5]'::tensor, :m || '[[7,8,9]]', concatenate(ARRAY[:m, '[[0],[0]]'], -1);
SELECT stack(ARRAY['[1,2]','[3,4]']::tensor[], axis => 1), stack(ARRAY[1, 2]::tensor[]);
SELECT concatenate(ARRAY['int8:[-1]','uint8:[200]','float16:[0.5]']::tensor[]);
SELECT shape(stack(array_agg(i::tensor(int8)))) FROM generate_series(-100, 100) AS i, generate_series(1, 5);
SELECT :m || '[7,8,9]';
SELECT '1'::tensor || '2'::tensor;
SELECT stack(ARRAY['[1,2]','[3]']::tensor[]);
SELECT stack(ARRAY[:m, NULL]);
SELECT concatenate('{}');
SELECT stack('{{1,2},{3,4}}');
-- Text and arrays join as they did.
SELECT pg_typeof('1' || '2'), 'v=' || '[1]'::tensor::text, ARRAY[:m] || :m = ARRAY[:m, :m];

-- tile, roll, pad, sliding_window and diag
SELECT tile('[1,2]', 2), tile('[1,2]', '{2,1}'), tile(:m, ARRAY[0]), roll(:m, 4, 1), roll(:m, -1, -1);
SELECT pad('[1]', 0, 1, 2), pad(:m, 0, 0, 1, -1), pad('float32:[1]', 0, 1, 0, 'NaN');
SELECT pad('uint64:[1]', 0, 0, 1, value => 18446744073709551615), pad('[false]', 0, 1, 0, true);
SELECT sliding_window('[1,2,3,4]', 3), sliding_window(:m, 2, 0), diag(:m), diag('[1,2]');
SELECT tile(:m, -1);
SELECT tile(:m, '[[1]]');
SELECT pad(:m, 0, -1, 0);
SELECT pad(:m, 0, 1, 0, 0.5);
SELECT pad('uint8:[1]', 0, 1, 0, -1);
SELECT sliding_window(:m, 4);
SELECT diag('1');

-- Into rows
SELECT string_agg(index || '=' || value::text, ' ') FROM unstack('[[1,2],[3,4]]');
SELECT * FROM unstack(:m, -1);
SELECT * FROM tensor_elements('[[1,2],[3,NaN]]');
SELECT * FROM tensor_elements('5');
SELECT (SELECT count(*) FROM unstack('int8(2,0):[]')), (SELECT count(*) FROM tensor_elements('[]'));
SELECT * FROM unstack('5');

-- A result past the limits is refused, however its size would overflow.
\set VERBOSITY terse
SELECT tile(:m, '{65536,65536}');
SELECT tile(:m, 9223372036854775807);
SELECT pad(:m, 0, 2147483647, 2147483647);
SELECT one_hot(tensor_zeros('{65536}', 'int8'), 65536);
SELECT broadcast_to('1', '{65536,65536,65536,65536}');
SELECT sliding_window(tensor_zeros('{131072}', 'int8'), 65536);
SELECT diag(tensor_zeros('{65536}', 'int8'));
SELECT take(tensor_zeros('{1,65536}', 'int8'), tensor_zeros('{65536}', 'int8'));
SELECT take_along_axis(tensor_zeros('{65536,1}', 'int8'), tensor_zeros('{1,65536}', 'int8'), 1);
SELECT 'int8(536870912,0):[]'::tensor || 'int8(1,0):[]';
SELECT expand_dims(tensor_zeros(array_fill(1, '{16}')), 0);
SELECT stack(ARRAY[tensor_zeros(array_fill(1, '{16}'))]);
SELECT sliding_window(tensor_zeros(array_fill(1, '{16}')), 1);
