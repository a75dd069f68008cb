-- Distances and similarities.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY sqlstate

-- Each function and its operator.
SELECT l2_distance('[0,0]'::tensor, '[3,4]'), '[0,0]'::tensor <-> '[3,4]';
SELECT l1_distance('[0,0]'::tensor, '[3,-4]'), '[0,0]'::tensor <+> '[3,-4]';
SELECT inner_product('[1,2]'::tensor, '[3,4]'), '[1,2]'::tensor <#> '[3,4]';
SELECT cosine_distance('[1,0]'::tensor, '[0,2]'), '[1,1]'::tensor <=> '[2,2]',
    '[1,1]'::tensor <=> '[-3,-3]';
-- Any one shape will do, and a zero has no sign.
SELECT '[[1,2],[3,4]]'::tensor <+> '[[0,0],[0,0]]', '5'::tensor <-> '2',
    '[]'::tensor <-> '[]', '[1,0]'::tensor <#> '[0,1]';

-- Narrow dtypes neither wrap nor overflow.
SELECT 'int8:[-128]'::tensor <-> 'int8:[127]', 'uint8:[0]'::tensor <+> 'uint8:[255]',
    inner_product(tensor_full('{40000}', 255, 'uint8'), tensor_full('{40000}', 255, 'uint8'));
SELECT 'float32:[1e20,0]'::tensor <=> 'float32:[0,1e20]',
    ('float32:[3e38]'::tensor <-> 'float32:[-3e38]') / 3e38::real,
    inner_product('float16:[65504]'::tensor, 'float16:[65504]');
-- Nor do the squares of float64.
SELECT '[1e300,0]'::tensor <-> '[0,0]', '[1e-300,0]'::tensor <-> '[0,0]',
    '[1e300,0]'::tensor <=> '[-1e-300,0]';
-- No angle without a norm; NaN spreads.
SELECT '[0,0]'::tensor <=> '[1,1]', '[1e300]'::tensor <=> '[0]', '[NaN]'::tensor <-> '[1]',
    '[Infinity]'::tensor <-> '[1]', '[Infinity]'::tensor <=> '[1]';

-- A query that repeats is converted once, and the answer is the same as if it were not.
CREATE TEMP TABLE points AS
    SELECT tensor_randn('{100}', i, 'float32') AS v, tensor_randn('{100}', 0, 'float32') AS q
    FROM generate_series(1, 20) i;
SELECT bool_and(v <=> q = v <=> tensor_randn('{100}', 0, 'float32')),
    bool_and(v <-> q = astype(tensor_randn('{100}', 0, 'float32'), 'float64') <-> v),
    bool_and(v <=> v = 0)
FROM points;
-- A stored query that changes from row to row is not mistaken for the one before.
CREATE TEMP TABLE queries AS
    SELECT i, tensor_full('{2000}', i) AS q FROM unnest('{1,-2,4}'::int[]) i;
SELECT i, array_agg(tensor_full('{2000}', n) <=> q)
FROM queries, LATERAL (VALUES (i * i), (-i * i), (1)) v(n) GROUP BY i ORDER BY i;
DROP TABLE points, queries;

SELECT pairwise_distance('[[0,0]]', '[[3,4],[0,0]]');
SELECT pairwise_distance('[[1,0],[0,1]]', '[[2,0],[-1,0],[0,0]]', 'Cosine');
SELECT pairwise_distance('[0,0]', '[[3,4],[1,1]]', metric => 'l1');
SELECT pairwise_distance('float32(0,2):[]', '[[1,2]]');
-- Near points far from the origin.
SELECT pairwise_distance('float32:[[16000000,16000000]]', 'float32:[[16000003,16000004]]');
SELECT maxsim('[[1,0],[0,1]]', '[[2,0],[0,3],[1,1]]'), maxsim('[1,1]', '[[-1,-1],[-2,-2]]'),
    maxsim('[[1]]', '[[NaN],[2]]'), maxsim('float32(0,1):[]', '[[1]]');

\set VERBOSITY default
SELECT '[1,2]'::tensor <-> '[1]';
SELECT '[1,2]'::tensor <=> '[[1,2]]';
SELECT pairwise_distance('[[1,2]]', '[[1]]');
SELECT pairwise_distance('[[[1]]]', '[[1]]');
SELECT pairwise_distance('[[1]]', '[[1]]', 'jaccard');
SELECT maxsim('[[1]]', 'float32(0,1):[]');
\set VERBOSITY sqlstate
SELECT pairwise_distance(tensor_zeros('{100000,1}'), tensor_zeros('{100000,1}'));
