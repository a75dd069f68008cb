-- Tensors of one value, in another tensor's shape.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

SELECT fill_like('float32:[[1,2],[3,4]]', 7);
SELECT fill_like('[1,2]', 2.9);
SELECT fill_like('[1,2]', 0.1, dtype => 'float64');
SELECT zeros_like('uint8:[3,4]');
SELECT fill_like('[1,2]', -2.9), fill_like('7', 1), fill_like('int8(0,2):[]', 1);
SELECT fill_like('[1]', 1::int2), fill_like('[1]', 1.5::real), fill_like('[false]', 1);
SELECT fill_like('[1.0]', -0.0::float8), fill_like('float16:[1]', 0.1);
SELECT ones_like('[[false]]'), ones_like('[1]', dtype => 'float16'), zeros_like('[1]', 'bool');
SELECT fill_like(NULL, 1), fill_like('[1]', NULL::int), fill_like('[1]', 2, NULL), zeros_like(NULL);
SELECT fill_like('[1]', 1, 'double precision');

-- The value is exact, whatever its type.
SELECT fill_like('[1]', 9223372036854775807);
SELECT fill_like('[1]', '9007199254740993');
SELECT fill_like('uint64:[1]', 18446744073709551615);
SELECT fill_like('[1]', -9223372036854775808), fill_like('[1]', 9007199254740993.9);
SELECT fill_like('uint64:[1]', '18446744073709551615');
SELECT fill_like('[1.0]', 0.30000000000000004), fill_like('[1.0]', '1.7976931348623157e308');
SELECT fill_like('[1]', 'seven');

-- It must be finite and in range.
SELECT fill_like('[1]', 9223372036854775808::float8);
SELECT fill_like('int8:[1]', 128);
SELECT fill_like('float16:[1]', 70000);
SELECT fill_like('[1.0]', 'Infinity'::float8);
SELECT fill_like('[1.0]', 'NaN'::float8);
SELECT fill_like('uint8:[1]', -1);
SELECT fill_like('[1]', -9223372036854775809);
SELECT fill_like('uint64:[1]', 18446744073709551616);
SELECT fill_like('int8:[]', 128);
SELECT fill_like('[1.0]', 1e400);
SELECT fill_like('[1]', 'NaN');

-- full_like lets a float dtype take the rest.
SELECT full_like('[1.0]', 'NaN'::float8);
SELECT full_like('float16:[1]', '-Infinity'), full_like('[1]', 'NaN', 'float32'), full_like('[1]', 2.9);
SELECT full_like('[1]', 'NaN');
SELECT full_like('[1]', 'Infinity');
SELECT full_like('float16:[1]', 70000);

-- fill_batch_like borrows one length.
SELECT shape(fill_batch_like(tensor_zeros('{219,232}'), '{-1,132,7}', 3.5));
SELECT fill_batch_like('[[1,2,3]]', '{2,-1}', 5, input_axis => 1, output_axis => 1);
SELECT fill_batch_like('int8:[1,2]', '{9}', 1), fill_batch_like('[1,2]', '{1,0}', 0.5, 'float32', -1, -1);
SELECT fill_batch_like('[]', '{1,2}', 1), fill_batch_like('[1]', '{1}', '9007199254740993');
SELECT fill_batch_like('[1]', NULL, 1), fill_batch_like('[1]', '{1}', 1, input_axis => NULL);
SELECT fill_batch_like('[1]', '{1}', 1, input_axis => 1);
SELECT fill_batch_like('[1]', '{1}', 1, output_axis => -2);
SELECT fill_batch_like('[1]', '{}', 1);
SELECT fill_batch_like('[1]', '{1,-1}', 1);
SELECT fill_batch_like('[1.0]', '{1}', 'NaN');

-- The result's size is checked, though the argument's was fine.
SELECT fill_batch_like('[1,2]', '{1,67108864}', 1);
SELECT zeros_like('int8(0,536870912):[]', 'int16');
