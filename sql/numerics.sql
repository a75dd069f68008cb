-- Answers that are easy to lose to rounding, overflow or underflow on the way.
\pset format unaligned
\pset tuples_only on

-- A range leaves out its stop, and a range that starts before it is not empty.
SELECT size(tensor_arange(1, 1.3, 0.1)), size(tensor_arange(0, 2.1, 0.7, 'float32'));
SELECT tensor_arange(0, 1e-200, 1e200), tensor_arange(-1.5e308, 1.5e308, 1.5e308);
SELECT (tensor_linspace(0, 30, 23, 'int64'))[11], tensor_linspace(-1.5e308, 1.5e308, 3);

-- Integers past 2^53 do not pass through float64.
SELECT equal('uint64:[9223372036854775809]'::tensor, 9223372036854775807),
       less('[9007199254740992.0]'::tensor, '[9007199254740993]'::tensor),
       less('[9223372036854775807]'::tensor, 'uint64:[9223372036854775808]'::tensor),
       equal('[9007199254740993]'::tensor, 9007199254740992::float8);
SELECT reduce_var('[1700000000000000001,1700000000000000003]');
SELECT reduce_mean('[4611686018427387905,-4611686018427387904]'),
       reduce_median('[4611686018427387905,-4611686018427387904]');
SELECT layer_norm('[1700000000000000001,1700000000000000003]', 0);
SELECT bucketize('[9007199254740992.0]', '[9007199254740993]'),
       bucketize('uint64:[9223372036854775808]', '[-1,9223372036854775807]'),
       bucketize('[9007199254740995]', '[9007199254740996.0,1e300]');
SELECT histogram('[1700000000000000127,1700000000000000128,1700000000000000257]', 2, 1.7e18,
                 1700000000000000256);

-- Nothing overflows, underflows or cancels on the way to an answer that fits.
SELECT layer_norm('[1e154,-1e154]'), layer_norm('[1e-200,-1e-200]', 0);
SELECT (log_softmax('[0,-40]'))[0] < 0, (log_softmax('float32:[0,-40]'))[0] < 0,
       reduce_logsumexp('[0,-40]') > 0;
SELECT reduce_sum('[1e308,1e308,-1e308]'), reduce_mean('[1e308,1e308]'),
       reduce_prod('[1e200,1e200,0]'), reduce_std('[1e300,-1e300]');
SELECT reduce_var('[1e16,10000000000000002]'), reduce_median('[5e-324,2.5e-323]');
SELECT isfinite(exp('709.782712'::tensor)), isfinite(power('1.797693e308'::tensor, 1));
SELECT count(*) FILTER (WHERE abs(item(exp(x::tensor)) / exp(x) - 1) < 1e-15) AS exp,
       count(*) FILTER (WHERE abs(item(expm1(x::tensor)) / exp(x) - 1) < 1e-15) AS expm1,
       count(*) FILTER (WHERE abs(item(power(base::tensor, 3)) / base ^ 3 - 1) < 1e-15) AS power
FROM generate_series(1, 40) i, CAST(709.782712893 - i * 1e-7 AS float8) x,
     CAST(-exp(x / 3) AS float8) base;
SELECT avg(t), stddev_pop(t) FROM unnest('{"[1e308,1e300,1e-200]","[1e308,-1e300,-1e-200]"}'::tensor[]) t;
SELECT inner_product('[1e200,1e200]'::tensor, '[1e200,-1e200]');

-- Aggregates, distances, text and comparisons keep integers past 2^53 too.
SELECT var_pop(t), covariance(t)
FROM unnest('{[1700000000000000001],[1700000000000000003]}'::tensor[]) t;
SELECT '[1700000000000000001]'::tensor <-> '[1700000000000000004]',
       inner_product('[9007199254740993,1]'::tensor, '[1,-9007199254740992]');
SELECT '[9007199254740993,1.0]'::tensor(int64), '[18446744073709551615,1e3]'::tensor(uint64),
       '[9007199254740993,1.0]'::jsonb::tensor, '[9007199254740993,1.0]'::json::tensor;
SELECT dtype('[9007199254740992,1.0]'), dtype('[9007199254740993,1.5]'),
       dtype('[1.2345678901234568e18,1]'), dtype('[18446744073709551615,-1.0]');
SELECT t < 9007199254740993, t < '9007199254740993', t[0] < '9007199254740993', t = 9007199254740993
FROM CAST('[9007199254740992.0]' AS tensor) t;

-- Rounding changes no value that already has few enough digits.
SELECT around('float32:[1075]', 6), around('[1e-30,123456789012345.67]', 30),
       around('[1.26e-310]', 311);

-- An untyped number compares as the same number typed, but = between tensors is exact.
SELECT x[0] <= '0.1', x[0] > '0.1', '0.1' >= x[0], '0.1' < x[0], x[0] = '0.1', x[0] = 0.1
FROM CAST('float32:[0.1,1]' AS tensor) x;
SELECT dtype, count(*) FILTER (WHERE (x < n::text::tensor, x <= n::text::tensor,
                                      n::text::tensor < x, n::text::tensor <= x)
                                     <> (x < n, x <= n, n < x, n <= x)) AS disagreements
FROM unnest('{float16,bfloat16,float32,float64}'::text[]) dtype,
     unnest('{0.1,-0.3,2049,16777217,1e-60,1e39,NaN}'::numeric[]) n,
     astype(n::tensor, dtype, saturate => true) x
GROUP BY dtype ORDER BY dtype;

-- A column's scale does not decide the rank, and a deficient rank gives the shortest solution.
SELECT round(item(lstsq('[[1600000000,1],[1600000030,1],[1600000060,1]]', '[5,65,125]'), 0)::numeric, 4);
SELECT around(lstsq('[[1,1],[1,1]]', '[2,2]'), 9), around(lstsq('[[3,4000]]', '[16000009]'), 6);
