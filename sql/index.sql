-- The index tensor_flat. Row i is [i, 0], so its distance from [x, y] is plain to see.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY sqlstate

CREATE TABLE points (id int, v tensor);
INSERT INTO points SELECT i, ARRAY[i, 0] FROM generate_series(1, 3000) i;
CREATE INDEX points_flat ON points USING tensor_flat (v);
INSERT INTO points SELECT i, ARRAY[i, 0] FROM generate_series(3001, 6000) i;
INSERT INTO points VALUES (-1, NULL), (-2, '[NaN,0]'), (0, '[0,0]'), (-3, '[-4,3]');
ANALYZE points;

EXPLAIN (COSTS OFF) SELECT id FROM points WHERE id > 0 ORDER BY v <-> '[4000.25,0]' LIMIT 3;
SELECT id, v <-> '[4000.25,0]' FROM points WHERE id > 0 ORDER BY 2 LIMIT 3;
SELECT id, v <#> '[2,1]' FROM points ORDER BY 2 LIMIT 2;
SELECT id, v <=> '[-8,6]' FROM points ORDER BY 2 LIMIT 1;
SELECT id FROM points WHERE id % 1000 = 1 ORDER BY v <-> '[2600,0]' LIMIT 3;
SELECT near.id FROM (VALUES (10.25), (5999.75)) q (x),
    LATERAL (SELECT id FROM points ORDER BY v <-> ARRAY[x, 0]::tensor LIMIT 2) near;

-- NaN comes after every number, and NULL after that.
SET enable_sort = off;
SELECT id, v <-> '[0,0]' FROM points WHERE id < 2 ORDER BY 2;
SELECT count(*) FROM (SELECT FROM points ORDER BY v <-> '[1,1]' OFFSET 0) s;

-- The space of deleted rows goes to new ones.
SELECT pg_relation_size('points_flat') AS size \gset
DELETE FROM points WHERE id > 100;
VACUUM points;
INSERT INTO points SELECT i, ARRAY[0, i] FROM generate_series(101, 6000) i;
SELECT pg_relation_size('points_flat') = :size;
SELECT id, v <-> '[0,500.25]' FROM points ORDER BY 2 LIMIT 2;

SET max_parallel_maintenance_workers = 2;
ALTER TABLE points SET (parallel_workers = 2);
REINDEX INDEX CONCURRENTLY points_flat;
SELECT id, v <-> '[0,500.25]' FROM points ORDER BY 2 LIMIT 2;

INSERT INTO points VALUES (1, '[1,2,3]');
INSERT INTO points VALUES (1, '[[1,2]]');
INSERT INTO points VALUES (1, tensor_ones('{16385}'));
SELECT id FROM points ORDER BY v <-> '[1]' LIMIT 1;
CREATE INDEX ON points USING tensor_flat (v, v);
CREATE UNIQUE INDEX ON points USING tensor_flat (v);
CREATE INDEX ON points USING tensor_flat (id);
SELECT amvalidate(c.oid) FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod WHERE amname = 'tensor_flat';

DROP TABLE points;
