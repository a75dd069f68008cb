-- A short tour of the tensor type.
CREATE EXTENSION tensor;

-- Arithmetic is element-wise, and broadcasts as NumPy does.
SELECT pretty('[[1,2,3],[4,5,6]]'::tensor * ARRAY[10, 100, 1000] + 1);

-- plot() draws a signal, or a matrix.
SELECT plot(sin(t) * exp(-t / 20)) FROM tensor_linspace(0, 30, 1000) AS t;
SELECT plot(expand_dims(sin(t), 1) * cos(2 * t), width => 40) FROM tensor_linspace(0, 6, 200) AS t;

-- A column can fix the dtype and the shape. Here are 10,000 embeddings.
CREATE TABLE items (id bigint, v tensor(float32, 384));
INSERT INTO items SELECT i, tensor_randn('{384}', seed => i) FROM generate_series(1, 10000) i;
SELECT id, describe(v) FROM items ORDER BY id LIMIT 3;
SELECT pretty(tensor_agg(v ORDER BY id)) FROM items;

-- Slices, casts and reshapes. Positions count from 0.
SELECT id, v[0:3] AS head, astype(v[-3:], 'float16') AS tail, shape(reshape(v, '{16,-1}'))
FROM items ORDER BY id LIMIT 3;

-- A whole expression runs as one pass over each value.
EXPLAIN (VERBOSE, COSTS OFF) SELECT (10 - v) * 0.5 + fill_like(v, 1) FROM items;

-- The nearest neighbours of the first item, by cosine distance.
SELECT id, v <=> (SELECT v FROM items WHERE id = 1) AS distance
FROM items ORDER BY distance LIMIT 3;

-- Aggregates work element by element, across rows.
SELECT plot(avg(v)) AS mean FROM items;

-- A layer of a network on every row, with its weights in a table.
CREATE TABLE layer AS SELECT tensor_randn('{4,384}', seed => 0, dtype => 'float32') / 20 AS weight;
SELECT id, around(softmax(linear(v, weight)), 2) AS scores FROM items, layer ORDER BY id LIMIT 3;

-- What this machine computes with.
SELECT * FROM tensor_info();
