-- Batching: what a plan shows, and that rows and errors are those of one row at a time.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY sqlstate
SET tensor.batching = on;
SET tensor.fusion = on;

-- linear(v, w) is [3 * id, id], and NULL for every tenth row.
CREATE TABLE batched (id int, v tensor);
INSERT INTO batched
SELECT id, CASE WHEN id % 10 > 0 THEN ARRAY[id, id]::tensor(float32) END FROM generate_series(1, 100) id;
CREATE TABLE layer AS SELECT 'float32:[[1,2],[2,-1]]'::tensor AS w;
ANALYZE batched, layer;

EXPLAIN (COSTS OFF) SELECT sum(relu(linear(v, w))) FROM batched, layer;
SELECT sum(relu(linear(v, w))) FROM batched, layer;
-- The first row is not computed in a batch.
SELECT value FROM tensor_stats() WHERE name = 'batched_rows';

SELECT id, linear(v, w) FROM batched, layer LIMIT 12;
SELECT count(*) FROM batched WHERE item(linear(v, (SELECT w FROM layer)), 1) > 50;
SELECT id % 2, max(linear(v * id, w)) FROM batched, layer GROUP BY 1 ORDER BY 1;

-- A row that fails raises its error only if it is asked for.
UPDATE batched SET v = '[1,2,3]' WHERE id = 100;
SELECT count(y) FROM (SELECT linear(v, w) AS y FROM batched, layer LIMIT 99) s;
SELECT count(y) FROM (SELECT linear(v, w) AS y FROM batched, layer LIMIT 100) s;
SELECT count(y) FROM (SELECT linear(v * (1 / (id - 61)), w) AS y FROM batched, layer LIMIT 60) s;
SELECT count(y) FROM (SELECT linear(v * (1 / (id - 61)), w) AS y FROM batched, layer LIMIT 61) s;

-- In parallel workers, with an argument that can fail and one that cannot.
DELETE FROM batched WHERE id = 100;
ALTER TABLE batched SET (parallel_workers = 2);
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SELECT sum(linear(v, (SELECT w FROM layer))) FROM batched;
SELECT sum(linear(v * (id / id), (SELECT w FROM layer))) FROM batched;

DROP TABLE batched, layer;
