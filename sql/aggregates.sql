-- Aggregates across rows: values, dtypes, NULLs and errors.
\set VERBOSITY sqlstate
\pset format unaligned
\pset null NULL

CREATE FUNCTION pg_temp.rows(VARIADIC tensor[]) RETURNS TABLE (t tensor)
    LANGUAGE sql AS 'SELECT unnest($1)';

-- Each works element by element, and skips NULL rows.
SELECT sum(t), avg(t), min(t), max(t)
FROM pg_temp.rows(NULL, '[[1,9],[0,-3]]', '[[5,2],[0,-6]]', NULL, '[[3,1],[0,0]]');
SELECT var_pop(t), var_samp(t), variance(t), stddev_pop(t)
FROM pg_temp.rows('[0,5]', '[4,5]');
SELECT stddev_samp(t), stddev(t) FROM pg_temp.rows('[0,5]', '[3,5]', '[6,5]');
SELECT covariance(t) FROM pg_temp.rows('[0,0]', NULL, '[2,4]');
SELECT weighted_avg(t, w)
FROM (VALUES ('[0.0]'::tensor, 1), ('[4.0]', 3), ('[99.0]', NULL), (NULL, 99)) v(t, w);

-- No rows, or only NULL ones, give NULL. So does a sample statistic of one row.
SELECT sum(t), avg(t), min(t), nanmax(t), stddev_pop(t), weighted_avg(t, 1), covariance(t),
       tensor_agg(t) FILTER (WHERE false)
FROM pg_temp.rows(NULL);
SELECT var_pop(t), var_samp(t), stddev(t), nanstddev_pop(t), nanstddev_samp(t), covariance(t)
FROM pg_temp.rows('[7]');

-- Rank 0 and empty tensors are ordinary rows.
SELECT sum(t), variance(t), tensor_agg(t) FROM pg_temp.rows('1', '3');
SELECT sum(t), max(t), stddev(t), covariance(t), tensor_agg(t) FROM pg_temp.rows('[]', '[]');

-- Result dtypes.
SELECT d, dtype(sum(t)) AS sum, dtype(avg(t)) AS avg, dtype(max(t)) AS max,
       dtype(stddev(t)) AS stddev, dtype(covariance(t)) AS covariance
FROM unnest('{bool,int8,uint8,uint64,float16,bfloat16,float32}'::text[]) WITH ORDINALITY u(d, n),
     pg_temp.rows(astype('[0]', d), astype('[1]', d))
GROUP BY n, d ORDER BY n;

-- Mixed dtypes promote, whatever the order of the rows.
SELECT sum(t), min(t), max(t), tensor_agg(t) FROM pg_temp.rows('uint8:[200]', 'int8:[-1]');
SELECT sum(t), min(t), tensor_agg(t) FROM pg_temp.rows('[true]', '[2]', 'float32:[0.5]');
SELECT sum(t), min(t) FROM pg_temp.rows('uint64:[5]', 'int8:[-7]');
SELECT max(t), tensor_agg(t) FROM pg_temp.rows('int8:[1]', 'uint8:[2]', 'float16:[3]');
SELECT max(t), tensor_agg(t) FROM pg_temp.rows('float16:[3]', 'uint8:[2]', 'int8:[1]');

-- Integers are exact, and only a total that is itself out of range is an error.
SELECT sum(t) FROM pg_temp.rows('int8:[100,1]', 'int8:[100,2]', NULL);
SELECT sum(t), min(t) FROM pg_temp.rows('[9223372036854775807]', '[9223372036854775806]',
                                        '[-9223372036854775807]');
SELECT sum(t), max(t) FROM pg_temp.rows('uint64:[18446744073709551614]', '[true]');
SELECT sum(t) FROM pg_temp.rows('[9223372036854775807]', '[1]');
SELECT sum(t) FROM pg_temp.rows('[-9223372036854775808]', '[-1]');
SELECT sum(t) FROM pg_temp.rows('uint64:[18446744073709551615]', 'uint8:[1]');
SELECT avg(t) FROM pg_temp.rows('[9223372036854775807]', '[9223372036854775807]');

-- Floats accumulate in float64, and a large mean costs no accuracy.
SELECT avg(t), sum(t) FROM pg_temp.rows('float32:[3e38]', 'float32:[3e38]');
SELECT sum(t) FROM pg_temp.rows('float32:[16777216]', 'float32:[1]', 'float32:[1]');
SELECT stddev_pop(t) FROM pg_temp.rows('[1000000001]', '[1000000003]');
SELECT around(variance(t), 9) AS variance, around(nanstddev_samp(t) ^ 2, 9) AS skipping,
       around(covariance(t), 9) AS covariance
FROM (SELECT '[1e15]'::tensor + i AS t FROM generate_series(1, 999) i) s;
SELECT variance(t), nanstddev_pop(t), covariance(t)
FROM (SELECT '[0.1]'::tensor AS t FROM generate_series(1, 1000)) s;

-- NaN spreads within its own element, unless it is skipped.
CREATE TEMP VIEW gaps AS
    SELECT * FROM pg_temp.rows('[NaN,1,NaN,NaN,1]', '[2,NaN,NaN,5,1]', '[6,5,NaN,NaN,Infinity]');
SELECT sum(t), min(t), max(t), stddev(t) FROM gaps;
SELECT nansum(t), nanavg(t), nanmin(t), nanmax(t) FROM gaps;
SELECT nanstddev_pop(t), around(nanstddev_samp(t), 3) AS nanstddev_samp FROM gaps;
SELECT covariance(t) FROM pg_temp.rows('[0,NaN]', '[2,4]');

-- tensor_agg stacks tensors or numbers, in the order asked for.
SELECT tensor_agg(t ORDER BY t DESC) FROM pg_temp.rows('[1,2]', '[3,4]');
SELECT tensor_agg(i), tensor_agg(i::int2), tensor_agg(i::int8), tensor_agg(i::real),
       tensor_agg(i::float8), tensor_agg(i * 0.5), tensor_agg(i > 1)
FROM generate_series(1, 3) i;
SELECT tensor_agg(DISTINCT t), sum(DISTINCT t) FROM pg_temp.rows('[2]', '[1]', '[2]');
SELECT tensor_agg(i) = tensor_arange(0, 5000) AS grows FROM generate_series(0, 4999) i;

-- Groups keep their own states.
SELECT i % 2 AS parity, sum(t), covariance(t), tensor_agg(t ORDER BY i)
FROM generate_series(1, 4) i, to_tensor(ARRAY[i]) t
GROUP BY ROLLUP (1) ORDER BY 1 LIMIT 2;

-- Limits are refused before memory is taken for them.
SELECT tensor_agg(tensor_zeros(array_fill(1, '{16}')));
SELECT covariance(tensor_zeros('{8193}'));
SELECT stddev(tensor_zeros('{33000000}', 'bool'));

-- Errors say what to do instead.
\set VERBOSITY default
SELECT sum(t) FROM pg_temp.rows('[1,2]', '[1]');
SELECT covariance(t) FROM pg_temp.rows('[[1,2]]');
SELECT tensor_agg(t) FROM pg_temp.rows('[1]', NULL);
SELECT weighted_avg(t, 0) FROM pg_temp.rows('[1]');
\set VERBOSITY sqlstate
SELECT sum(t) FROM pg_temp.rows('[1,2]', '[[1,2]]');
SELECT covariance(t) FROM pg_temp.rows('[1,2]', '[1]');
SELECT tensor_agg(t) FROM pg_temp.rows('[1,2]', '[1]');
SELECT tensor_agg(NULL::int);

-- Calls of the built-in names on other types resolve as they do without the extension.
SELECT pg_typeof(sum(1)), pg_typeof(avg(1.5)), pg_typeof(min('a')), pg_typeof(max(NULL)),
       pg_typeof(stddev('1')), pg_typeof(variance(NULL)), pg_typeof(var_pop(1::real)),
       pg_typeof(max(ARRAY[1.5]));
PREPARE untyped AS SELECT min($1), max($2), stddev_pop($3), stddev_samp($4), var_samp($5);
SELECT parameter_types FROM pg_prepared_statements WHERE name = 'untyped';
SELECT sum('1');
