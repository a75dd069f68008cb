-- What a user keeps in a database. The upgrade test runs this with a release's own library.
CREATE EXTENSION amcheck;

CREATE TABLE every_dtype AS
    SELECT dtype, astype(around(tensor_random(shape::int[], 1), 0), dtype) AS t
    FROM unnest('{bool,int8,int16,int32,int64,uint8,uint16,uint32,uint64,float16,bfloat16,float32,float64}'::text[]) dtype,
        unnest(ARRAY['{}', '{0}', '{5}', '{2,3}', '{40,40,4}']) shape;
CREATE TABLE compressed (t tensor);
ALTER TABLE compressed ALTER t SET STORAGE EXTENDED;
INSERT INTO compressed VALUES (tensor_ones('{100,100}')), ('[NaN,Infinity,-0.0]');

CREATE TABLE items (
    id integer PRIMARY KEY,
    v tensor(float32, 24),
    a tensor(float32, 24, 24),
    embedding vector(24) GENERATED ALWAYS AS (v::vector) STORED,
    scaled tensor GENERATED ALWAYS AS (v * 2 + 1) STORED,
    product tensor GENERATED ALWAYS AS (matmul(transpose(a), v)) STORED,
    CHECK (ndim(v) = 1));
INSERT INTO items (id, v, a)
    SELECT i, tensor_randn('{24}', i, 'float32'), tensor_randn('{24,24}', -i, 'float32')
    FROM generate_series(1, 500) i;
CREATE UNIQUE INDEX items_btree ON items (v);
CREATE INDEX items_hash ON items USING hash (v);
CREATE INDEX items_expression ON items ((abs(v) * 2));
CREATE INDEX items_partial ON items (id) WHERE v[0] > 0.5;
CREATE INDEX items_product ON items (matmul(a, v));

CREATE TABLE parts (v tensor) PARTITION BY HASH (v);
CREATE TABLE part_0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part_1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts SELECT v FROM items;

CREATE VIEW chains AS
    SELECT id, (v - 1) * v AS fused, v[2:5] AS part, v::tensor(float64, -1) AS wide, v::json::text AS json,
        embedding::tensor AS back, argmax(v * v) AS largest
    FROM items WHERE v[0] > 0.5;
CREATE VIEW groups AS
    SELECT id % 3 AS key, max(v), tensor_agg(v[0] ORDER BY id) FROM items GROUP BY 1;
CREATE VIEW elements AS SELECT id, index, value FROM items, unstack(v) WHERE id < 3;
CREATE MATERIALIZED VIEW sorted AS SELECT id, sort(v) FROM items;

CREATE TABLE states AS
    SELECT tensor_state_of_sum(v) AS sum, tensor_state_of_nansum(v) AS nansum,
        tensor_state_of_min(v) AS min, tensor_state_of_max(v) AS max,
        tensor_state_of_nanmin(v) AS nanmin, tensor_state_of_nanmax(v) AS nanmax,
        tensor_state_of_moments(v) AS moments, tensor_state_of_nanmoments(v) AS nanmoments,
        tensor_state_of_weighted(v, id) AS weighted,
        tensor_state_of_sum(astype(sign(v), 'int8')) AS whole_sum,
        tensor_state_of_moments(astype(sign(v), 'int64')) AS whole_moments
    FROM items WHERE id <= 250;
