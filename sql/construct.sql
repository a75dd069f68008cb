-- Constructors.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

SELECT tensor_zeros('{2,1}'), tensor_ones('{2}', 'bool'), tensor_ones('{}'), tensor_zeros('{0,3}', dtype => 'int8');
SELECT tensor_full('{2}', 7), tensor_full('{1}', 'NaN'), tensor_full('{1}', 2.9, 'int8');
SELECT tensor_full('{1}', 9007199254740993, 'int64'), tensor_full('{1}', '9007199254740993', 'int64');
SELECT tensor_zeros(NULL), tensor_full('{1}', NULL::int), tensor_eye(NULL), tensor_random(NULL);
SELECT tensor_full('{1}', 300, 'int8');
SELECT tensor_zeros('{-1}');
SELECT tensor_zeros('{1}', 'int4');
SELECT tensor_zeros('{1,NULL}');

-- Limits: rank 16 and 512 MiB, with an empty axis counting as 1.
SELECT ndim(tensor_zeros(array_fill(1, '{16}')));
SELECT tensor_zeros(array_fill(1, '{17}'));
SELECT tensor_zeros('{0,67108864}');
SELECT tensor_zeros('{0,67108865}');
SELECT tensor_zeros('{536870913}', 'bool');
SELECT tensor_ones('{65536,65536,65536,65536}');

SELECT tensor_eye(2, dtype => 'int8');
SELECT tensor_eye(1), tensor_eye(0);
SELECT tensor_eye(-1);
SELECT tensor_eye(65536);

-- A range leaves out its end.
SELECT tensor_arange(0, 3);
SELECT tensor_arange(1, 0, -0.25), tensor_arange(0, 5, step => 2, dtype => 'uint8'), tensor_arange(3, 0);
SELECT tensor_arange(9007199254740993, 9007199254740995, dtype => 'int64');
SELECT tensor_arange(0, 1, 0);
SELECT tensor_arange(0, 'NaN'::float8);
SELECT tensor_arange(0, 200, dtype => 'int8');
SELECT tensor_arange(0, 1e18);

-- Evenly spaced values include theirs.
SELECT tensor_linspace(0, 1, 5), tensor_linspace(2, 9, 1), tensor_linspace(0, 1, 0);
SELECT tensor_linspace(start => 10, stop => 0, count => 3, dtype => 'int8');
SELECT (tensor_linspace(0.1, 0.7, 50)::float8[])[50];
SELECT tensor_linspace(0, 1, -1);
SELECT tensor_linspace(0, 1, 2147483647);

-- A seed fixes the values.
SELECT tensor_random('{8}', 42) = tensor_random('{8}', 42);
SELECT tensor_random('{8}', 42) = tensor_random('{8}', 43), tensor_randn('{8}', 1) = tensor_randn('{8}', seed => 1);
SELECT dtype(tensor_random('{1}')), dtype(tensor_randn('{1}', dtype => 'float16')), tensor_randn('{0}');
SELECT tensor_random('{1}', dtype => 'int32');

-- Without one, each call differs, and setseed repeats the run.
SELECT count(DISTINCT tensor_random('{4}')), count(DISTINCT tensor_randn('{4}')) FROM generate_series(1, 9);
DO $$ DECLARE first tensor[]; BEGIN
    PERFORM setseed(0.5);
    first := ARRAY[tensor_random('{4}'), tensor_randn('{4}')];
    PERFORM setseed(0.5);
    ASSERT first = ARRAY[tensor_random('{4}'), tensor_randn('{4}')];
    PERFORM setseed(0.25);
    ASSERT first[1] <> tensor_random('{4}');
END $$;
