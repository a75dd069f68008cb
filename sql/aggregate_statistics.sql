-- tensor_scatter_agg, median, quantiles, count_nan and correlation.
\pset format unaligned
\pset tuples_only on
\pset null NULL

SELECT tensor_scatter_agg(i, x, '{4}') FROM (VALUES (1, 2.5), (3, 1), (1, 1)) r(i, x);
SELECT tensor_scatter_agg(ARRAY[i, j], 1, '{2,2}') FROM (VALUES (0, 1), (1, 1)) r(i, j);
SELECT tensor_scatter_agg(i, x, '{3}'), tensor_scatter_agg(ARRAY[i, -1], x, '{2,2}'), tensor_scatter_agg('{}'::int8[], x, '{}')
FROM (VALUES (NULL, 1), (-1, 2), (0, NULL), (-2, 4)) r(i, x);
SELECT tensor_scatter_agg(0, x, '{1}'), tensor_scatter_agg(0, x, NULL), tensor_scatter_agg(0, x, '{1}') FILTER (WHERE false)
FROM unnest('{Infinity,-Infinity}'::float8[]) x;
SELECT i, tensor_scatter_agg(i % 2, i, '{2}') OVER (ORDER BY i), tensor_scatter_agg(i % 2, i, '{2}') OVER (ORDER BY i ROWS 1 PRECEDING)
FROM generate_series(1, 3) i;
SELECT tensor_scatter_agg(4, 1, '{4}');
SELECT tensor_scatter_agg(i, 1, '{4}') FROM unnest('{0,-9223372036854775808}'::int8[]) i;
SELECT tensor_scatter_agg(ARRAY[0, i], 1, '{2,3}') FROM generate_series(0, 3) i;
SELECT tensor_scatter_agg(0, 1, '{2,2}');
SELECT tensor_scatter_agg('{{0}}'::int8[], 1, '{2}');
SELECT tensor_scatter_agg(0, 1, ARRAY[i]) FROM generate_series(1, 2) i;
SELECT tensor_scatter_agg(0, 1, '{-1}');
SELECT tensor_scatter_agg(0, 1, '{100000000}');
-- A state travels as text. Outside an aggregate it is left as it was.
SELECT tensor_scatter_state_final(tensor_scatter_state_add(s, 0, 1, '{2}')),
       tensor_scatter_state_final(tensor_scatter_state_combine(s, s::text::tensor_scatter_state)),
       tensor_scatter_state_final(s)
FROM (SELECT tensor_scatter_state_add(NULL, 1, 2, '{2}') OFFSET 0) r(s);
SELECT tensor_scatter_state_combine(tensor_scatter_state_add(NULL, 0, 1, '{1}'), tensor_scatter_state_add(NULL, 0, 1, '{2}'));
SELECT encode(set_byte(tensor_scatter_state_send(tensor_scatter_state_add(NULL, 0, 1, '{2}')), 76, 2), 'base64') AS damaged \gset
SELECT replace(:'damaged', E'\n', '')::tensor_scatter_state;

SELECT median(t), quantiles(t, '{0,0.25}'), quantiles(t, '{}') FROM unnest('{"[1,30]","[2,10]","[3,20]"}'::tensor[]) t;
SELECT median(t), nanmedian(t), nanquantiles(t, '{1}'), count_nan(t) FROM unnest('{"[1,NaN,NaN]",NULL,"[2,10,NaN]"}'::tensor[]) t;
SELECT median(t), quantiles(t, '{1,0}'), count_nan(t) FROM unnest('{float16:1,int8:2}'::tensor[]) t;
SELECT median(t), quantiles(t, '{0.5}'), count_nan(t) FROM unnest('{int8(0):[]}'::tensor[]) t;
SELECT median(t), quantiles(t, '{0.5}'), count_nan(t), correlation(t), quantiles('1', NULL) FROM unnest('{NULL}'::tensor[]) t;
SELECT count_nan(t), count_nan(t) FILTER (WHERE i = 1) FROM unnest('{"[1,2]","[1e308,NaN]","[1e308,NaN]"}'::tensor[]) WITH ORDINALITY u(t, i);
SELECT i, median(t) OVER (ORDER BY i), median(t) OVER (ORDER BY i ROWS 1 PRECEDING) FROM unnest('{9,1,2}'::tensor[]) WITH ORDINALITY u(t, i);
SELECT median(t) FROM unnest('{[1],1}'::tensor[]) t;
SELECT quantiles('1', '{0.5,NaN}');
SELECT quantiles('1', '{NULL}');
SELECT quantiles('1', '{{0.5}}');
SELECT quantiles('1', ARRAY[q]) FROM generate_series(0, 1) q;
SELECT median(tensor_zeros('{0,100000000}', 'float32')) FROM generate_series(1, 2);

SELECT around(correlation(t), 9) FROM unnest('{"[1,6]","[2,4]","[3,2]"}'::tensor[]) t;
SELECT correlation(t), correlation(t) FILTER (WHERE t[0] = '1') FROM unnest('{"float32:[1,5,NaN]","float32:[2,5,0]"}'::tensor[]) t;
-- The squares of these deviations are out of range. Whole, and merged from a state for each row.
CREATE TEMP VIEW extremes AS SELECT to_tensor(ARRAY[x * 1e-300, y * 1e300]::float8[]) t FROM (VALUES (0, 1), (1, 3), (2, 2)) r(x, y);
SELECT around(correlation(t), 9), around((covariance(t))[0][1], 9) FROM extremes;
SELECT around(tensor_state_correlation(tensor_covariance_merge(s::text::tensor_covariance_state)), 9)
FROM (SELECT tensor_state_of_covariance(t) s FROM extremes GROUP BY t) parts;
SELECT correlation('[[1]]');
SELECT tensor_covariance_state_combine(tensor_covariance_state_add(NULL, '[1]'), tensor_covariance_state_add(NULL, '[1,2]'));
SELECT 'AAAA'::tensor_covariance_state;
SELECT (left(s, -12))::tensor_covariance_state FROM CAST(tensor_covariance_state_add(NULL, '[1]') AS text) s;
