-- Functions along one axis that keep it, and bins.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

-- Running totals are typed as sums are; differences as subtraction is.
SELECT cumsum('[1,2,3]'), cumsum('uint8:[[200,1],[200,1]]', 0), cumprod('float16:[300,300]');
SELECT cumsum('float32:[16777216,1,1]'), cumsum('float32(2,0):[]'), cumsum(NULL);
SELECT diff('[1,4,9]'), diff('int8:[[1,2],[4,8]]', 0::smallint), diff('[true,false]'), diff('[1]');
SELECT cumsum('[9223372036854775807,1,-1]');
SELECT diff('uint8:[2,1]');
SELECT cumsum('1');

-- Normalizing.
SELECT softmax('[1000.0,1000.0]'), softmax('float32:[[0,-Infinity],[0,5]]', '0'), softmax('[1,NaN]');
SELECT log_softmax('[0,-2000]'), log_softmax('float16:[7]');
SELECT l2_normalize('[[0.0,0.0],[0.0,2.0]]'::tensor), l2_normalize('[3,4]'::tensor),
       l2_normalize('float32:[[41],[0]]'::tensor, 0);
SELECT l2_normalize('[1e308,1e308,1e308,1e308]'::tensor), l2_normalize('[5e-324,0]'::tensor);
SELECT layer_norm('[[1,3],[10,30]]', eps => 0), layer_norm('[0.1,0.1,0.1]'), layer_norm('[1,7]', 7);
SELECT layer_norm('[1]', -1);

-- Sorting is stable, and NaN comes last in either direction.
SELECT sort('[2,NaN,1]'::tensor), sort('[2,NaN,3]'::tensor, descending => true),
       sort('[0.0,-0.0,-1]'::tensor), sort('int8:[[3,-1],[-2,5]]'::tensor, 0);
SELECT argsort('[5,1,5,1]'), argsort('[5,1,5,1]', -1, true);
SELECT (top_k('[5,9,7]', 2)).indices;
SELECT * FROM top_k('float32:[[NaN,-Infinity,1],[2,2,2]]', 2::smallint);
SELECT * FROM top_k('[[1,4],[3,2]]', 1, axis => 0);
SELECT * FROM top_k('[1]', 0);
SELECT top_k('[1]', -1);

-- Bins.
SELECT bucketize('[0,1,1.5,9,NaN]', '[1,2]'), bucketize('[0,1,1.5,9,NaN]', '[2,1]'), bucketize('3', '[]');
SELECT bucketize('[9007199254740992]', '[9007199254740993]');
SELECT bucketize('[1]', '[1,3,2]');
SELECT bucketize('[1]', '[1,NaN]');
SELECT bucketize('[1]', '[[[1]]]');
SELECT histogram('[-1,0,0.5,1,2,3,NaN]', 2, 0, 2), histogram('[1,1]', 3, 1, 1), histogram('[]', 2, 0, 1);
SELECT histogram('float32:[0.7]', 2, 0, 1.4), histogram('[-1e308,1,1e308]', 2, -1.7e308, 1.7e308);
SELECT histogram('[1]', 2147483647, 0, 1);
SELECT histogram('[1]', 1, 0, 'Infinity');

-- Errors name the value.
\set VERBOSITY default
SELECT softmax('[1]', 1);
SELECT top_k('[1,2]', 3);
SELECT histogram('[1]', 0, 0, 1);
SELECT histogram('[1]', 1, 2, 1);
