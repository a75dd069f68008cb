-- Aggregates as window functions.
\pset format unaligned
\pset null NULL

CREATE TEMP TABLE series AS
SELECT i, to_tensor(ARRAY[x]) AS t
FROM unnest('{1,NaN,2,4,Infinity,6,8,1e150,1,3,NULL,NULL,5}'::float8[]) WITH ORDINALITY u(x, i)
WHERE x IS NOT NULL
UNION ALL VALUES (11, NULL::tensor), (12, NULL);

-- A frame is right as soon as a NaN, an infinity or a huge value has left it.
SELECT i, t, sum(t) OVER w, avg(t) OVER w, max(t) OVER w, stddev_pop(t) OVER w,
       nanavg(t) OVER w, weighted_avg(t, 2) OVER w, astype(covariance(t) OVER w, 'float32', true)
FROM series WINDOW w AS (ORDER BY i ROWS 1 PRECEDING) ORDER BY i;

-- A running result does not disturb the state, and later rows do not change it.
SELECT i, sum(t) OVER w, variance(t) OVER w, around(covariance(t) OVER w, 9) AS covariance,
       tensor_agg(t) OVER w
FROM generate_series(1, 3) i, to_tensor(ARRAY[2 * i]) t WINDOW w AS (ORDER BY i);

-- A frame's dtype is that of its own rows.
SELECT i, max(t) OVER w, tensor_agg(t) OVER w
FROM unnest('{int8:1,float32:2,int8:3,int8:4}'::tensor[]) WITH ORDINALITY u(t, i)
WINDOW w AS (ORDER BY i ROWS 1 PRECEDING);
