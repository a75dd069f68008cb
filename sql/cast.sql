-- Casts between dtypes, and with SQL's arrays and numbers.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

-- The four spellings.
SELECT astype('[1.9,-1.9]', 'int32');
SELECT "cast"('[1,2]', 'float16');
SELECT CAST('[1.9,-1.9]'::tensor AS tensor(int32));
SELECT '[1.9,-1.9]'::tensor::tensor(int32), '[1.9]'::tensor(int8);
SELECT astype('[1]', 'UInt8'), astype('int8(0,2):[]', 'bool'), astype('2.5', 'int8');
SELECT astype(NULL, 'int8'), astype('[1]', NULL);
SELECT astype('[1]', 'real');
SELECT astype('[1]', '');
SELECT astype('[1]', repeat('float32', 1000));
SELECT astype('[1]', name) FROM unnest(ARRAY['int8', 'float16', 'bool']) AS name;

-- Truncation, rounding to even, and truth.
SELECT astype('[-0.9,255.9]', 'uint8');
SELECT astype('[2049,2051,65519]', 'float16');
SELECT astype('[257,257.0000000001,259]', 'bfloat16');
SELECT astype('[Infinity,NaN,1e-60]', 'float32');
SELECT astype('[0,2,NaN]', 'bool');
SELECT astype('[-0.0,1e-300]', 'bool'), astype('[256]', 'bool');

-- What does not fit is refused, or clamped.
SELECT astype('[NaN]', 'int32');
SELECT astype('[300]', 'uint8');
SELECT astype('[1e6]', 'float16');
SELECT astype('[-1]', 'uint64');
SELECT astype('[Infinity]', 'int64');
SELECT astype('[9223372036854775808.0]', 'int64');
SELECT '[300]'::tensor::tensor(uint8);
SELECT astype('[300,-5,NaN]', 'uint8', saturate => true);
SELECT astype('[1e30,-Infinity]', 'int64', true);
SELECT astype('[1e6,-1e6,Infinity,NaN]', 'float16', true);

-- From SQL's arrays.
SELECT ARRAY[[1,2],[3,4]]::tensor;
SELECT '{t,f}'::bool[]::tensor, '{1}'::int2[]::tensor, '{1}'::int8[]::tensor;
SELECT '{0.1}'::real[]::tensor, '{0.1}'::float8[]::tensor, '{1,NaN}'::numeric[]::tensor;
SELECT '{}'::real[]::tensor, '[5:6]={1,2}'::int[]::tensor;
SELECT ARRAY[1.9]::tensor(int8);
SELECT '{1e400}'::numeric[]::tensor;
SELECT ARRAY[1,NULL]::tensor;
SELECT to_tensor(ARRAY[1.5,NULL], 'float32', null_as => 'NaN');
SELECT to_tensor(ARRAY[1, 2]), to_tensor(ARRAY[1, 2], 'uint8'), to_tensor(NULL::int[]);
SELECT to_tensor(ARRAY[[1, NULL], [NULL, 4]], null_as => -1);
SELECT to_tensor(ARRAY[1, NULL], 'float32', null_as => 'NaN');
SELECT to_tensor(ARRAY[9007199254740993, NULL], null_as => 0);
SELECT to_tensor(ARRAY[18446744073709551615], 'uint64');
SELECT to_tensor(ARRAY[1, NULL]);
SELECT to_tensor(ARRAY[300], 'int8');

-- To SQL's arrays, as astype converts.
SELECT '[[1,2],[3,4]]'::tensor::real[];
SELECT t::bool[], t::int2[], t::int[], t::int8[], t::float8[], t::numeric[] FROM CAST('[0,-1.9]' AS tensor) AS t;
SELECT '[18446744073709551615]'::tensor::numeric[], '[0.30000000000000004,NaN]'::tensor::numeric[];
SELECT '7'::tensor::int[], 'float32(2,0):[]'::tensor::real[];
SELECT '[40000]'::tensor::int2[];
SELECT '[NaN]'::tensor::int[];
SELECT '[1e300]'::tensor::real[];
SELECT '[[[[[[[1]]]]]]]'::tensor::int[];

-- Numbers and booleans.
SELECT true::tensor, 1::int2::tensor, 1::tensor, 1::int8::tensor;
SELECT 0.1::real::tensor, 0.1::float8::tensor, 0.1::tensor;
SELECT '[2.5]'::tensor::float8;
SELECT t::bool, t::int2, t::int, t::int8, t::real, t::numeric FROM CAST('[[-2.75]]' AS tensor) AS t;
SELECT '9007199254740993'::tensor::int8, '18446744073709551615'::tensor::numeric;
SELECT '[1,2]'::tensor::float8;
SELECT '[]'::tensor::bool;
SELECT '[3000000000]'::tensor::int;

-- Casts to tensor happen on assignment, and casts from it only when written.
SELECT casttarget = 'tensor'::regtype, castcontext, count(*) FROM pg_cast
JOIN pg_type ON pg_type.oid IN (castsource, casttarget)
WHERE 'tensor'::regtype IN (castsource, casttarget)
    AND ltrim(typname, '_') IN ('bool', 'int2', 'int4', 'int8', 'float4', 'float8', 'numeric')
GROUP BY 1, 2 ORDER BY 1, 2;
