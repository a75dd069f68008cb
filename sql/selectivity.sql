-- Estimates for the comparisons of one element.
\set VERBOSITY sqlstate
\pset format unaligned
CREATE FUNCTION estimate(query text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON) SELECT FROM ' || query INTO plan;
    RETURN plan->0->'Plan'->>'Plan Rows';
END $$;

-- ANALYZE reads every one of so few rows, so the estimates are the same in each run.
CREATE TABLE readings AS
    SELECT n::int8, ARRAY[n, 0]::tensor AS pair, ARRAY[n]::tensor AS single,
        (CASE WHEN i % 2 = 0 THEN ARRAY[n] ELSE ARRAY[n, n] END)::tensor AS mixed,
        (CASE WHEN i % 2 = 0 THEN ARRAY[i] ELSE ARRAY[i, i] END)::tensor AS mixed_distinct,
        ARRAY[i]::tensor AS single_distinct
    FROM generate_series(0, 5999) i, LATERAL (SELECT i % 10) digit (n);
ANALYZE readings;

-- Every such operator has both estimators.
SELECT count(*), count(*) FILTER (WHERE oprrest = 0 OR oprjoin = 0) AS without
FROM pg_operator JOIN pg_proc p ON p.oid = oprcode WHERE prosrc LIKE 'tensor\_single\_%';

-- With no statistics, an element is estimated as an expression of numbers is.
SELECT op, estimate(format('readings WHERE pair[0] %s 3', op)) AS element,
    estimate(format('readings WHERE n + 0 %s 3', op)) AS number
FROM unnest('{=,<>,<,<=,>,>=}'::text[]) op;

-- Statistics are used where each value has one element: for each type, and on either side.
SELECT op, array_agg(DISTINCT estimate(format('readings WHERE single %s 3::%s', op, type))) AS on_left,
    array_agg(DISTINCT estimate(format('readings WHERE 3::%s %s single', type, op))) AS on_right,
    array_agg(DISTINCT estimate(format('readings WHERE n %s ''[3]''::tensor', op))) AS numbers
FROM unnest('{=,<>,<,<=,>,>=}'::text[]) WITH ORDINALITY o (op, place),
    unnest('{int8,float8,numeric}'::text[]) type
GROUP BY op, place ORDER BY place;
SELECT estimate($$readings WHERE single < '[3]'::tensor$$);
SELECT estimate('readings WHERE single_distinct < 600') BETWEEN 540 AND 660 AS from_histogram;
SELECT estimate('readings a JOIN readings b ON a.single = b.n') AS equal,
    estimate('readings a JOIN readings b ON a.n <> b.single') AS unequal;
CREATE STATISTICS first_element ON (pair[0]) FROM readings;
ANALYZE readings;
SELECT estimate('readings WHERE pair[0] = 3');

-- A longer tensor, in the statistics or as the constant, gives the default and no error.
SELECT op, estimate(format('readings WHERE mixed %s 3', op)) AS common_values,
    estimate(format('readings WHERE 3.5 %s mixed_distinct', op)) AS histogram,
    estimate(format('readings WHERE n %s ''[3,4]''::tensor', op)) AS constant,
    estimate(format('readings a JOIN readings b ON a.mixed %s b.n', op)) AS joined,
    estimate(format('readings a JOIN readings b ON a.n %s b.mixed', op)) AS commuted
FROM unnest('{=,<>,<,<=,>,>=}'::text[]) op;
SELECT estimate($$readings WHERE mixed < '[3]'::tensor$$), estimate($$readings WHERE single < '[3,4]'$$),
    estimate('readings WHERE mixed = ANY (ARRAY[3, 4]::int8[])');

DROP TABLE readings;
DROP FUNCTION estimate;
