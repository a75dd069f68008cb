-- Equality, the btree and hash operator classes, and comparison with numbers.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

-- Equal tensors have one shape and exactly the same values, whatever their dtypes.
SELECT '[1,2]'::tensor = 'float32:[1,2]';
SELECT '[1,2]'::tensor = '[1,2,3]';
SELECT '[NaN,-0.0]'::tensor = '[NaN,0.0]';
SELECT '[9007199254740993]'::tensor = '[9007199254740992.0]';
SELECT '[1,2]'::tensor <> '[1,3]', '[1,2]'::tensor <> '[1.0,2.0]';
SELECT '[1,2]'::tensor = '[[1,2]]', '1'::tensor = '[1]', '[1,1]'::tensor = '1';
SELECT '[true,false]'::tensor = 'bfloat16:[1,-0.0]';
SELECT 'float32:[0.1]'::tensor = '[0.1]', 'float16:[NaN]'::tensor = '[NaN]';
SELECT '[-1]'::tensor = '[18446744073709551615]';
SELECT '[18446744073709551615]'::tensor = '[18446744073709551616.0]';
SELECT '[9223372036854775808]'::tensor = 'float32:[9223372036854775808]';
SELECT 'int8(0,3):[]'::tensor = 'float32(0,3):[]', 'int8(0,3):[]'::tensor = 'int8(3,0):[]';
SELECT '[1]'::tensor = NULL::tensor;

-- The order is rank, shape, then values with NaN last.
SELECT '[9]'::tensor *< '[1,2]';
SELECT '[1]'::tensor *<= '[1.0]', '[1]'::tensor *>= '[1.0]', '[1]'::tensor *> '[1.0]';
CREATE TABLE sorted (n int, t tensor);
INSERT INTO sorted VALUES
    (1, '-1'), (1, 'int8:-1'), (2, 'NaN'), (3, '[]'), (3, 'bool:[]'), (4, '[-Infinity]'),
    (5, '[-9223372036854775808]'), (5, 'float32:[-9223372036854775808]'),
    (6, '[-0.0]'), (6, '[false]'), (6, 'uint8:[0]'), (7, '[0.1]'), (8, 'float32:[0.1]'),
    (9, '[9007199254740992.0]'), (9, '[9007199254740992]'), (10, '[9007199254740993]'),
    (10, 'uint64:[9007199254740993]'), (11, '[9223372036854775807]'),
    (12, '[9223372036854775808]'), (12, '[9223372036854775808.0]'),
    (13, '[18446744073709551615]'), (14, '[18446744073709551616.0]'), (15, 'float16:[Infinity]'),
    (16, '[NaN]'), (16, 'bfloat16:[NaN]'), (16, '[0.0]'::tensor / 0), (17, '[1,2]'),
    (17, 'float16:[1,2]'), (18, '[1,NaN]'), (19, '[2,0]'), (20, '[[9,9,9]]'), (21, '[[0],[0]]');
SELECT a.t, b.t FROM sorted a, sorted b
WHERE (a.t *< b.t, a.t *<= b.t, a.t = b.t, a.t <> b.t, a.t *>= b.t, a.t *> b.t)
    IS DISTINCT FROM (a.n < b.n, a.n <= b.n, a.n = b.n, a.n <> b.n, a.n >= b.n, a.n > b.n);
SELECT array_agg(n ORDER BY t) = array_agg(n ORDER BY n) FROM sorted;

-- Sorting and hashing find the same groups and the same pairs.
SET enable_hashagg = off;
SET enable_hashjoin = off;
SET enable_nestloop = off;
SELECT count(*) FROM (SELECT DISTINCT t FROM sorted) AS groups;
SELECT count(*), bool_and(a.n = b.n) FROM sorted a JOIN sorted b USING (t);
RESET enable_hashagg;
RESET enable_hashjoin;
SET enable_sort = off;
SET enable_mergejoin = off;
SELECT count(*) FROM (SELECT FROM sorted GROUP BY t) AS groups;
EXPLAIN (COSTS OFF) SELECT FROM sorted a JOIN sorted b USING (t);
SELECT count(*), bool_and(a.n = b.n) FROM sorted a JOIN sorted b USING (t);
RESET enable_sort;
RESET enable_mergejoin;
RESET enable_nestloop;

-- Indexes, UNIQUE, hash partitions and ANALYZE.
SET enable_seqscan = off;
SET enable_bitmapscan = off;
CREATE INDEX hashed ON sorted USING hash (t);
EXPLAIN (COSTS OFF) SELECT n FROM sorted WHERE t = '[0]';
SELECT array_agg(n) FROM sorted WHERE t = '[0]';
CREATE INDEX ordered ON sorted (t);
EXPLAIN (COSTS OFF) SELECT n FROM sorted WHERE t *> '[1,2]';
SELECT array_agg(n) FROM sorted WHERE t *> '[1,2]';
RESET enable_seqscan;
RESET enable_bitmapscan;
CREATE TABLE keys (t tensor UNIQUE) PARTITION BY HASH (t);
CREATE TABLE keys_0 PARTITION OF keys FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE keys_1 PARTITION OF keys FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO keys SELECT t FROM sorted ON CONFLICT DO NOTHING;
SELECT count(*) FROM keys;
INSERT INTO keys VALUES ('uint16:[1,2]');
ANALYZE sorted;
SELECT round(-n_distinct * 32) FROM pg_stats WHERE tablename = 'sorted' AND attname = 't';
DROP TABLE sorted, keys;

-- One element compares with a number, on either side, or with another such tensor.
SELECT '[0.75]'::tensor > 0.5;
SELECT '[0.75]'::tensor > '0.9';
SELECT t < 2, t <= 2, t = 2, t <> 2, t >= 2, t > 2 FROM unnest('{1,[2.0],int8:[[3]]}'::tensor[]) AS t;
SELECT 2 < t, 2 <= t, 2 = t, 2 <> t, 2 >= t, 2 > t FROM unnest('{1,[2.0],int8:[[3]]}'::tensor[]) AS t;
SELECT t = 1::int2, t = 1::int8, t = 1::real, t = 1::float8, t = 1.0 FROM CAST('[true]' AS tensor) AS t;
SELECT '[1]'::tensor < '[[2.5]]'::tensor, '[3]'::tensor <= 'int8:2'::tensor;
SELECT '[9007199254740993]'::tensor > 9007199254740992, '[9007199254740993]'::tensor = 9007199254740993;
SELECT '[18446744073709551615]'::tensor > -1, 'int8:[1]'::tensor < 1.5;

-- A number in range is rounded to a float dtype; one out of range is just larger or smaller.
SELECT 'float32:[0.1]'::tensor = 0.1;
SELECT 'float32:[0.1]'::tensor > 0.1, 'float32:[0.1]'::tensor > '0.1', 'float16:[2048]'::tensor = 2049;
SELECT 'int8:[127]'::tensor < 300, 'uint8:[0]'::tensor > -1, 'int8:[44]'::tensor = 300;
SELECT 'float16:[65504]'::tensor < 70000, 'float16:[Infinity]'::tensor > 70000;
SELECT 'float32:[-Infinity]'::tensor = -1e300, 'float32:[1]'::tensor > -1e300;

-- NaN orders as in float8.
SELECT '[NaN]'::tensor > 'Infinity'::float8, '[NaN]'::tensor = 'NaN'::float8, '[NaN]'::tensor < 1;
SELECT '[1]'::tensor < 'NaN'::float8, '[NaN]'::tensor >= '[NaN]'::tensor;

-- Any other size is an error, not a match.
SELECT '[1,2]'::tensor > '0.5';
SELECT '[1,2]'::tensor > 0.5;
SELECT '[1,2]'::tensor < '[3,4]'::tensor;
SELECT 0 <= '[]'::tensor;
SELECT '[1,1]'::tensor = 1;
SELECT 1.5 <> '[1,1]'::tensor;
\set VERBOSITY default
SELECT '[1,2]'::tensor > 0.5;
