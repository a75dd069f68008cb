-- Reductions within one tensor.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

-- Without an axis the result is a SQL value; with one it is a tensor.
SELECT reduce_sum('[[1,2],[3,4]]'), reduce_sum('[[1,2],[3,4]]', ARRAY[0,1]), reduce_sum(NULL);
SELECT pg_typeof(reduce_sum('[1]')), pg_typeof(reduce_sum('[1]', 0)), pg_typeof(reduce_any('[1]')),
       pg_typeof(count_nonzero('[1]')), pg_typeof(argmax('[1]')), pg_typeof(norm('[1]', p => 1));
SELECT reduce_mean('[[1,2],[3,4]]', axis => -1, keepdims => true);
SELECT reduce_max('[[[1,2],[3,4]],[[5,6],[7,8]]]', axes => '{0,2}', keepdims => true);
SELECT reduce_prod('[[1,2],[3,4]]', '{}'::int[]), reduce_sum('2.5'), reduce_median('7');

-- An axis may come as a smallint or untyped, as drivers send it.
SELECT norm('[[3,4]]', 1::smallint), argmax('[[3,4]]', '1'), reduce_var('[[3,5]]', 1::smallint);
SELECT reduce_sum('[[1,2],[3,4]]', '0'), reduce_sum('[[1,2],[3,4]]', '{0,1}'), reduce_sum('[1]', NULL);
PREPARE untyped AS SELECT reduce_mean($1, $2), norm($1, p => $3), reduce_quantile($1, $4, $5);
EXECUTE untyped('[[1,2],[3,4]]', '-1', '1', '0.25', '0');
DEALLOCATE untyped;
SELECT reduce_sum('[1]', 'first');

-- Dtypes.
SELECT reduce_sum('int8:[[100,2],[100,4]]', 0), reduce_sum('uint8:[200,200]', 0),
       reduce_sum('[true,true]', 0), reduce_prod('float16:[300,300]', 0);
SELECT reduce_mean('float16:[60000,60000]', 0), reduce_mean('int8:[1,2]', 0),
       reduce_min('uint8:[3,2]', 0), reduce_max('[false,true]', 0), count_nonzero('[0,NaN,-0.0]', 0);
SELECT reduce_sum('float32:[16777216,1,1,1]'), reduce_sum('float32:[3e38,3e38]', 0);

-- Integers are exact, or an error.
SELECT reduce_sum('[9223372036854775807,1,-1]', 0), reduce_max('[9007199254740993,1]', 0);
SELECT argmax('[9007199254740992,9007199254740993]'), reduce_prod('[4294967296,4294967296,0]');
SELECT reduce_sum('[9223372036854775807,1]', 0);
SELECT reduce_prod('[4294967296,4294967296]');
SELECT reduce_max('[9007199254740993]');

-- NaN spreads unless it is skipped.
SELECT reduce_mean('[1,NaN,3]'), reduce_max('[1,NaN,3]'), reduce_median('[1,NaN,3]'), argmin('[1,NaN,0]');
SELECT reduce_mean('[1,NaN,3]', skip_nan => true), reduce_median('[1,NaN,4]', true),
       reduce_var('[1,NaN,3]', true, 1), norm('[3,NaN,4]', true);
SELECT reduce_min('[[NaN,1],[NaN,NaN]]', 1, skip_nan => true), reduce_sum('[NaN]', true);

-- Reductions of nothing.
SELECT reduce_sum('[]'), reduce_prod('[]'), reduce_mean('[]'), reduce_median('[]'), norm('[]'),
       reduce_logsumexp('[]'), reduce_any('[]'), reduce_all('[]');
SELECT reduce_max('float32(0,3):[]', 1), reduce_sum('float32(0,3):[]', 0);
SELECT reduce_max('[]');
SELECT argmin('float32(0,3):[]', 0);
SELECT reduce_sum('int8(0,536870912):[]', 0);

-- Spread, norms and order.
SELECT reduce_std('[1000000001,1000000003]'), reduce_var('[0.1,0.1,0.1]'), reduce_var('[1,3]', ddof => 1),
       reduce_var('[1]', ddof => 1);
SELECT norm('[3,4]'), norm('[3,4]', p => 1), norm('[3,-4]', p => 'Infinity'), norm('[3,0]', p => 0),
       norm('[[1,2],[2,4]]'), norm('[0,1e300]'), norm('[0,1e-300]');
SELECT reduce_logsumexp('[1000,-Infinity]'), reduce_logsumexp('[-Infinity]'), reduce_logsumexp('[1,Infinity]');
SELECT argmax('[1,9,9]'), argmin('[[4,1],[0,7]]'), argmax('[[4,1],[0,7]]', 0, true);
SELECT reduce_quantile('[4,1,3,2,5]', 0.375), reduce_quantile('[[1,10],[3,30]]', 1, 0),
       reduce_median('[1,Infinity,Infinity]'), reduce_median('[-1.5e308,1.5e308]');

-- reduce_to_1d's factor is a weak number.
SELECT reduce_to_1d('[[[1,2],[3,4]],[[5,6],[7,8]]]', 1, scale => 0.5);
SELECT reduce_to_1d('int8:[[100,2],[100,4]]', -1), reduce_to_1d('[[1,2]]', 0::smallint, 2::smallint),
       reduce_to_1d('float32:[[1,2]]', 1, 0.5), reduce_to_1d('[1,2]', 0, 4000000000);
SELECT reduce_to_1d('uint8:[1]', 0, -1);
SELECT reduce_to_1d('[4611686018427387904]', 0, 2);

-- Over an expression, which the planner may leave for the reduction to run.
SELECT reduce_sum((a - b) ^ 2), reduce_max(a * b, 0), 2 * reduce_to_1d(a * 3, 0), reduce_median(a + b)
FROM (VALUES ('[[1,2],[3,4]]'::tensor, '[1,0]'::tensor), (NULL, '1'), ('[[5]]', '2')) AS pairs(a, b);
SELECT reduce_any(a * a) FROM (VALUES ('int8:[1,1]'::tensor), ('int8:[1,100]')) AS rows(a);

-- Errors name the value.
\set VERBOSITY default
SELECT reduce_sum('[1,2]', 1);
SELECT reduce_sum('[[1,2]]', ARRAY[1,-1]);
SELECT reduce_min('float32(2,0):[]', 1);
SELECT reduce_sum('[9007199254740992,1]');
SELECT reduce_quantile('[1]', 1.5);
\set VERBOSITY sqlstate
SELECT reduce_sum('[1,2]', 1);
SELECT reduce_sum('[1]', ARRAY[NULL]::int[]);
SELECT reduce_quantile('[1]', 'NaN');
SELECT norm('[1]', p => 'NaN');
SELECT reduce_to_1d('1', 0);
