-- Asking a tensor about itself.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

SELECT dtype('[[1,2,3]]');
SELECT shape('[[1,2,3]]');
SELECT shape('7');
SELECT ndim('[[1,2,3]]');
SELECT size('[[1,2,3]]');
SELECT size('[[1,2,3]]', 0);
SELECT dtype('BFloat16:[]'), dtype('true'), dtype('[0.5]');
SELECT ndim('7'), size('7');
SELECT shape(t), ndim(t), size(t) FROM CAST('int8(2,0,3):[]' AS tensor) AS t;
SELECT pg_typeof(dtype('1')), pg_typeof(shape('1')), pg_typeof(ndim('1')), pg_typeof(size('1'));
SELECT dtype(NULL), shape(NULL), ndim(NULL), size(NULL), size('[1]', NULL), describe(NULL);

-- A shape is an ordinary array, which starts at 1.
SELECT (shape('[[1,2,3]]'))[2], shape('7') = '{}';

-- An axis may count from the end.
SELECT size('[[1,2,3]]', 1), size('[[1,2,3]]', -1), size('[[1,2,3]]', axis => -2);
SELECT size('[[1,2,3]]', 1::smallint);
SELECT size('[[1,2,3]]', 2);
SELECT size('[[1,2,3]]', -3);
SELECT size('[[1,2,3]]', -2147483648);
SELECT size('7', 0);

-- describe() is one short line.
SELECT describe('float32:[[1,2],[3,NaN]]');
SELECT describe('int8:[-128,127]');
SELECT describe('uint64:[18446744073709551615]');
SELECT describe('[true,false,false,false]');
SELECT describe('2.5');
SELECT describe('[NaN]');
SELECT describe('[1e308,1e308]');
SELECT describe('float32(0,3):[]');
SELECT describe(tensor_arange(0, 100001));
