-- Fusion: what a plan shows, and that the answers are those of the steps.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

CREATE TABLE pairs (id int, v tensor, c tensor);
INSERT INTO pairs VALUES (1, 'float32:[1,2]', 'float32:[3,5]'), (2, 'int8:[[1],[2]]', 'int8:[1,2]'), (3, NULL, '[1]');
CREATE TABLE matrices (a tensor, b tensor);
INSERT INTO matrices VALUES ('float32:[[1,2],[3,4]]', 'float32:[[1,0],[1,1]]');

-- These run under whichever setting the server has.
SELECT (v - c) * c + c FROM pairs ORDER BY id;
SELECT astype(abs(v - c) / 2, 'float16') + ones_like(v) FROM pairs ORDER BY id;
SELECT if_else(greater(v, 1), -v, c * 10) FROM pairs ORDER BY id;
SELECT 0.5 * matmul(transpose(a), b) + 1 FROM matrices;
SELECT relu(linear(a, b, '[-2,-5]')) * 2 FROM matrices;

-- Each step keeps its own dtype, so it rounds and overflows as it would alone.
SELECT astype(v, 'float16') + 2048 - 2048 FROM pairs WHERE id = 1;
SELECT (v * 100) / 100 FROM pairs WHERE id = 2;
SELECT (v + c) * '[1,2,3]' FROM pairs WHERE id = 1;
SELECT (v + c) * NULL::int FROM pairs WHERE id = 1;

-- Plans.
SET tensor.fusion = on;
SET tensor.batching = off;
SET tensor.gpu = off;
EXPLAIN (VERBOSE, COSTS OFF) SELECT (v - c) * c + c FROM pairs;
EXPLAIN (VERBOSE, COSTS OFF) SELECT v + c FROM pairs;
EXPLAIN (VERBOSE, COSTS OFF) SELECT astype(exp(-v), 'float16') * 2 + fill_like(v, 1) FROM pairs;
EXPLAIN (VERBOSE, COSTS OFF) SELECT id FROM pairs WHERE v - (c - v) = flatten(v * c + c);
EXPLAIN (VERBOSE, COSTS OFF) SELECT 0.5 * matmul(transpose(a), b) + a FROM matrices;
SET tensor.fusion = off;
EXPLAIN (VERBOSE, COSTS OFF) SELECT (v - c) * c + c FROM pairs;
RESET tensor.fusion;
RESET tensor.gpu;

-- A program can be called directly, and follows SQL's precedence.
SELECT tensor_fused('($1 - $2) * $2 + $2', v, c) FROM pairs ORDER BY id;
SELECT tensor_fused('$1 - $2 - $2 * $2', '[10]'::tensor, 2), tensor_fused('-$1 ^ $2', '[3]'::tensor, 2);
SELECT tensor_fused('astype(exp($1), float16)', '[0]'::tensor);
SELECT tensor_fused('matmul(transpose($1), $2)', a, b) FROM matrices;

-- A malformed one is an error.
SELECT tensor_fused('', '[1]'::tensor);
SELECT tensor_fused('$1 +', '[1]'::tensor);
SELECT tensor_fused('($1', '[1]'::tensor);
SELECT tensor_fused('$1 + $2', '[1]'::tensor);
SELECT tensor_fused('exp($1, $1)', '[1]'::tensor);
SELECT tensor_fused('pg_sleep($1)', '[1]'::tensor);

DROP TABLE pairs, matrices;
