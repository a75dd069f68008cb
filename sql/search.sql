-- nearest_neighbors, its state, and packed bits.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY terse

CREATE TABLE few (id int, v tensor);
INSERT INTO few VALUES (7, '[3,4]'), (8, '[0,0]'), (9, '[6,8]'), (10, NULL), (NULL, '[0,0]');

SELECT (nearest_neighbors(v, id, '[[0,0],[6,8]]', 2)).* FROM few;
-- One query adds no axis, and few rows shorten the last.
SELECT (nearest_neighbors(v, id, '[0,0]', 5)).* FROM few;
SELECT metric, (nearest_neighbors(v, id, '[3,0]', 3, metric)).*
FROM few, unnest('{l2,L1,cosine,inner_product}'::text[]) metric
GROUP BY metric ORDER BY lower(metric) COLLATE "C";
-- Ties go to the smaller id.
SELECT (nearest_neighbors(v, id, '[1,1]', 2, 'inner_product')).ids
FROM (VALUES (9, '[1,2]'::tensor), (8, '[2,1]'), (7, '[0,1]')) r(id, v);
SELECT (nearest_neighbors(v, id, 'uint8:[1]', 2, 'hamming')).*
FROM (VALUES (1, 'uint8:[255]'::tensor), (2, 'uint8:[2]'), (3, 'uint8:[3]')) r(id, v);
-- No rows, NULL arguments, and no queries.
SELECT nearest_neighbors(v, id, '[0,0]', 1) FROM few WHERE id = 10;
SELECT nearest_neighbors(v, id, NULL, 1), nearest_neighbors(v, id, '[0,0]', NULL),
    nearest_neighbors(v, id, '[0,0]', 1, NULL) FROM few;
SELECT (nearest_neighbors(v, id, 'float32(0,2):[]', 2)).* FROM few;
SELECT id, (nearest_neighbors(v, id, '[6,8]', 2) OVER (ORDER BY id)).ids,
    (nearest_neighbors(v, id, '[0,0]', 1) OVER (ORDER BY id ROWS CURRENT ROW)).ids
FROM few ORDER BY id;

SELECT * FROM neighbor_rows((SELECT nearest_neighbors(v, id, '[[0,0],[6,8]]', 2) FROM few));
SELECT neighbor_rows(nearest_neighbors(v, id, '[3,4]', 2)) FROM few;
SELECT n FROM neighbor_rows((SELECT nearest_neighbors('[3,4]', 7, '[[3,4],[0,0]]', 1))) n WHERE query = 1;
SELECT * FROM neighbor_rows(('int8:[4]', '[2]')::tensor_neighbors);
SELECT count(*) FROM neighbor_rows((NULL, '[2]')::tensor_neighbors);
SELECT * FROM neighbor_rows(('[1,2]', '[2]')::tensor_neighbors);
SELECT * FROM neighbor_rows(('[0.5]', '[2]')::tensor_neighbors);

-- Each of these answers is compared with a sort. The dtype changes from row to row in part 3.
CREATE TABLE many (part int, id int, v tensor) PARTITION BY LIST (part);
CREATE TABLE many_0 PARTITION OF many FOR VALUES IN (0);
CREATE TABLE many_1 PARTITION OF many FOR VALUES IN (1);
CREATE TABLE many_2 PARTITION OF many FOR VALUES IN (2);
CREATE TABLE many_3 PARTITION OF many FOR VALUES IN (3);
INSERT INTO many
SELECT part, 1000 * part + i, tensor_randn('{400}', 1000 * part + i,
    CASE WHEN part = 3 AND i % 7 < 3 THEN 'float16' ELSE 'float32' END)
FROM generate_series(1, 3) part, generate_series(1, 500) i WHERE part <> 2 OR i < 3;
CREATE TABLE asked AS SELECT tensor_randn('{9,400}', 0, 'float32') AS queries;
ANALYZE many, asked;
CREATE TABLE sorted AS
SELECT index AS query, (row_number() OVER (PARTITION BY index ORDER BY distance) - 1)::int AS rank,
    id::bigint, distance
FROM asked, unstack(queries),
    LATERAL (SELECT id, v <=> value AS distance FROM many ORDER BY 2 LIMIT 6) nearest;
CREATE FUNCTION agreeing(n tensor_neighbors) RETURNS bigint LANGUAGE sql
    AS 'SELECT count(*) FROM neighbor_rows(n) NATURAL JOIN sorted';
CREATE FUNCTION is_combined(query text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE plan text;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
    RETURN plan ~ '"Partial Mode": "Finalize"';
END $$;
CREATE VIEW searched AS
    SELECT nearest_neighbors(v, id, (SELECT queries FROM asked), 6, 'cosine') AS n FROM many;

SET max_parallel_workers_per_gather = 0;
SELECT agreeing(n), is_combined('TABLE searched') FROM searched;
-- The queries may be a column of a join, stored or computed.
SELECT agreeing(nearest_neighbors(v, id, queries, 6, 'cosine')) FROM many, asked;
WITH made AS MATERIALIZED (SELECT queries + 0 AS queries FROM asked)
SELECT agreeing(nearest_neighbors(v, id, queries, 6, 'cosine')) FROM many, made;

SET enable_partitionwise_aggregate = on;
SELECT agreeing(n), is_combined('TABLE searched') FROM searched;
RESET enable_partitionwise_aggregate;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE TABLE found AS TABLE searched;
SELECT agreeing(n), is_combined('TABLE searched') FROM found;
SET max_parallel_workers_per_gather = 0;

-- As Citus does it: each shard's state travels as text, and is combined.
CREATE AGGREGATE on_shard(tensor, bigint, tensor, integer, text)
    (STYPE = tensor_neighbor_state, SFUNC = tensor_neighbor_state_add);
CREATE AGGREGATE on_coordinator(tensor_neighbor_state) (STYPE = tensor_neighbor_state,
    SFUNC = tensor_neighbor_state_combine, FINALFUNC = tensor_neighbor_state_result);
CREATE TABLE shards AS
    SELECT part, on_shard(v, id, queries, 6, 'cosine')::text AS state FROM many, asked GROUP BY part
    UNION ALL SELECT 0, NULL;
SELECT agreeing(on_coordinator(state::tensor_neighbor_state)), max(length(state)) FROM shards;
-- The functions leave a state that is not an aggregate's own as it was.
SELECT (tensor_neighbor_state_result(tensor_neighbor_state_add(s, '[1]', 2, '[0]', 3))).ids,
    (tensor_neighbor_state_result(tensor_neighbor_state_combine(s, s))).ids,
    (tensor_neighbor_state_result(s)).ids, tensor_neighbor_state_send(s) = decode(s::text, 'base64')
FROM tensor_neighbor_state_add(NULL, '[5]', 1, '[0]', 3) s;
SELECT tensor_neighbor_state_combine(tensor_neighbor_state_add(NULL, '[5]', 1, '[0]', 3),
    tensor_neighbor_state_add(NULL, '[5]', 1, '[1]', 3));
SELECT tensor_neighbor_state_add(tensor_neighbor_state_add(NULL, '[5]', 1, '[0]', 3), '[5]', 1, '[1]', 3);
SELECT 'AAAA'::tensor_neighbor_state;

\set VERBOSITY default
SELECT nearest_neighbors('[1,2,3]', 1, '[0,0]', 1);
SELECT nearest_neighbors('[1]', 1, '[[[0]]]', 1);
SELECT nearest_neighbors('[1]', 1, '[0]', 0);
SELECT nearest_neighbors('[1]', 1, '[0]', 1, 'jaccard');
SELECT nearest_neighbors('[1]', 1, '[0]', 1, 'hamming');
SELECT nearest_neighbors('[1]', 1, '[[0],[1]]', 16777217);
SELECT nearest_neighbors(v, id, v, 1) FROM few;
\set VERBOSITY sqlstate
SELECT nearest_neighbors(v, id, '[0,0]', id) FROM few;
SELECT nearest_neighbors(v, id, '[0,0]', 1, CASE id WHEN 7 THEN 'l1' ELSE 'l2' END) FROM few;
SELECT nearest_neighbors(v, id, tensor_full('{9,400}', id), 1) FROM many;
SELECT nearest_neighbors('[1]', 1, 'int8(40000000,0):[]', 1);
SELECT nearest_neighbors('[1]', 1, tensor_zeros('{134217729}', 'int8'), 1);
-- The largest k costs only the rows that there are.
SELECT (nearest_neighbors(v, id, '[0,0]', 33554432)).ids FROM few;

DROP VIEW searched;
DROP AGGREGATE on_shard(tensor, bigint, tensor, integer, text), on_coordinator(tensor_neighbor_state);
DROP FUNCTION agreeing, is_combined;
DROP TABLE few, many, asked, sorted, found, shards;

SELECT pairwise_distance('[[1,2]]', '[[3,4],[1,0],[0,0]]', 'inner_product');
SELECT packbits('[1,0,2,0,0,0,0,0,1]'), packbits('[[true,true,false],[false,false,true]]'),
    packbits('[NaN,-0.0,5e-324]');
SELECT unpackbits('uint8:[160]', 3), unpackbits('uint8:[129]'), unpackbits('uint8:[[255]]', -6),
    unpackbits('uint8(0):[]', 2), unpackbits(NULL);
SELECT unpackbits('[160]');
SELECT unpackbits('uint8:[160]', -9);
SELECT hamming_distance('uint8:[255,1]'::tensor, 'uint8:[15,0]'), '[true,false]'::tensor <~> '[false,false]';
SELECT '[0.5]'::tensor <~> '[1.5]';
SELECT '[true]'::tensor <~> 'uint8:[1]';
SELECT 'uint8:[1,2]'::tensor <~> 'uint8:[1]';
SELECT maxsim('uint8:[[255],[0]]', 'uint8:[[254],[3]]', 'hamming'), maxsim('uint8:[1]', 'uint8:[1]', 'hamming'),
    maxsim('[[1,0],[0,1]]', '[[2,0],[0,3]]', 'inner_product');
SELECT maxsim('[[1]]', '[[1]]', 'l2');
SELECT tensor_to_bit(greater('[1,-1,2]'::tensor, 0)), tensor_from_bit(B'011'), tensor_from_bit(B''),
    tensor_to_bit('[true,false,true]')::bit(3) = B'101';
SELECT tensor_to_bit('[1,0]');
SELECT tensor_to_bit('[[true]]');
