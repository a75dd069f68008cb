-- Aggregates in halves: partial states made by workers or for partitions, then combined.
\pset format unaligned
\pset null NULL

-- The partitions differ in dtype and in where they have NaN. One is empty and one is all NULL.
CREATE TABLE parts (part int, i int, t tensor) PARTITION BY LIST (part);
CREATE TABLE parts_0 PARTITION OF parts FOR VALUES IN (0);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES IN (1);
CREATE TABLE parts_2 PARTITION OF parts FOR VALUES IN (2);
CREATE TABLE parts_3 PARTITION OF parts FOR VALUES IN (3);
CREATE TABLE parts_4 PARTITION OF parts FOR VALUES IN (4);
INSERT INTO parts
SELECT part, i, CASE part WHEN 1 THEN to_tensor(ARRAY[i, -i, 7], 'int16')
                          WHEN 3 THEN to_tensor(ARRAY[1e12 + i, 'NaN', 7]::float8[])
                          WHEN 4 THEN to_tensor(ARRAY[i * i, i % 7, 7], 'uint32') END
FROM generate_series(1, 4) part, generate_series(1, 600) i;
ANALYZE parts;

-- Rows are left out with CASE, since few rows after a WHERE would not be aggregated in halves.
CREATE FUNCTION all_of(condition text) RETURNS text LANGUAGE sql AS $$
    SELECT 'SELECT ARRAY[sum(t), avg(t), min(t), max(t), var_pop(t), stddev(t), nansum(t), nanavg(t),
                nanmin(t), nanmax(t), nanstddev_pop(t), nanstddev_samp(t), weighted_avg(t, i),
                covariance(t), correlation(t), count_nan(t), median(t), nanquantiles(t, ''{0,0.3}''),
                tensor_scatter_agg(i % 5, item(t, 0), ''{5}'')]
            FROM (SELECT i, CASE WHEN ' || condition || ' THEN t END AS t FROM parts) chosen' $$;
CREATE FUNCTION answers(condition text) RETURNS tensor[] LANGUAGE plpgsql AS $$
DECLARE result tensor[];
BEGIN
    EXECUTE all_of(condition) INTO result;
    RETURN result;
END $$;
CREATE FUNCTION plan_has(query text, node text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE plan text;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, FORMAT json) ' || query INTO plan;
    RETURN plan ~ node;
END $$;

SET max_parallel_workers_per_gather = 0;
CREATE TABLE whole AS
SELECT condition, answers(condition)
FROM unnest(ARRAY['true', 'part <> 3', 'part * i = 4 * 599', 'i < 0']) condition;

CREATE VIEW agreement AS
SELECT condition, plan_has(all_of(condition), '"Partial Mode": "Finalize"') AS combined,
       count(b) AS answers,
       bool_and(coalesce(dtype(a) = dtype(b) AND isnan(a) = isnan(b)
                         AND allclose(nan_to_num(a), nan_to_num(b), 1e-11, 0),
                         a IS NULL AND b IS NULL)) AS agree
FROM whole, unnest(answers, answers(condition)) u(a, b)
GROUP BY condition ORDER BY condition COLLATE "C";

-- By partition, in one process, so that every state is sure to meet an empty one.
SET enable_partitionwise_aggregate = on;
SET cpu_tuple_cost = 1;
SELECT * FROM agreement;
\set stacked 'SELECT tensor_agg(t) FILTER (WHERE t IS NOT NULL AND i = 2) FROM parts'
SELECT plan_has(:'stacked', '"Partial Mode": "Finalize"') AS combined;
:stacked;
-- Each partition scales its columns differently, and the sum of squares, 2^1025, would overflow.
CREATE TABLE huge (part int, t tensor) PARTITION BY LIST (part);
CREATE TABLE huge_0 PARTITION OF huge FOR VALUES IN (0);
CREATE TABLE huge_1 PARTITION OF huge FOR VALUES IN (1);
CREATE TABLE huge_2 PARTITION OF huge FOR VALUES IN (2);
INSERT INTO huge
SELECT part, to_tensor(ARRAY[a, b]) * (-1) ^ i::float8
FROM (VALUES (0, 2 ^ 508::float8, 1), (1, 0, 0), (2, 3, 2 ^ 500::float8)) v(part, a, b),
     generate_series(1, 512) i;
ANALYZE huge;
\set spread 'SELECT covariance(t) FROM huge'
SELECT plan_has(:'spread', '"Partial Mode": "Finalize"') AS combined,
       allclose(covariance, to_tensor(ARRAY[[2 ^ 1016::float8, 2 ^ 508::float8 + 3 * 2 ^ 500::float8],
                                            [2 ^ 508::float8 + 3 * 2 ^ 500::float8, 2 ^ 1000::float8]])
                            * (512 / 1535::float8), 1e-14, 0) AS right
FROM (:spread) s;
DROP TABLE huge;
RESET enable_partitionwise_aggregate;
RESET cpu_tuple_cost;

-- With workers.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
SELECT plan_has(all_of('true'), '"Workers Launched": [12]') AS in_workers;
SELECT * FROM agreement;

-- Workers stack rows in no set order, but two aggregates of a query stay aligned.
\set aligned 'SELECT tensor_agg(i) * 2 = tensor_agg(2 * i) AS aligned, size(tensor_agg(i)) FROM parts'
SELECT plan_has(:'aligned', '"Partial Mode": "Finalize"') AS combined;
:aligned;

-- Shapes that differ only from one partition to another are still refused.
SET max_parallel_workers_per_gather = 0;
SET enable_partitionwise_aggregate = on;
INSERT INTO parts VALUES (0, 1, '[1]');
\set VERBOSITY sqlstate
SELECT avg(t) FROM parts;
SELECT covariance(t) FROM parts;
SELECT tensor_agg(t) FILTER (WHERE part <> 2) FROM parts;

DROP VIEW agreement;
DROP TABLE parts, whole;
DROP FUNCTION all_of, answers, plan_has;
