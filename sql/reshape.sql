-- The same data in another shape.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

SELECT reshape('[1,2,3,4]', '{-1,2}');
SELECT reshape('[1,2,3,4]', '{-1,-1}');
SELECT reshape('int8:[[1,2,3],[4,5,6]]', '{3,2}'), reshape('[7]', '{}'), reshape('7', '{1,-1}');
SELECT reshape('[]', '{3,0}'), reshape('[]', '{-1,3}');
SELECT reshape(NULL, '{1}'), reshape('[1]', NULL);
SELECT reshape('[1,2,3]', '{2,2}');
SELECT reshape('[1,2,3]', '{2,-1}');
SELECT reshape('[1,2,3]', '{0,-1}');
SELECT reshape('[]', '{0,-1}');
SELECT reshape('[1,2]', '{-2}');
SELECT reshape('[1,2]', '{{1},{2}}');
SELECT reshape('[1,2]', '{2,NULL}');
SELECT reshape('[1]', array_fill(1, '{17}'));
SELECT reshape('[]', '{0,2147483647,2147483647,2147483647}');

SELECT flatten('[[1,2],[3,4]]'), flatten('7'), flatten('int8(2,0):[]');

-- reshape_like takes the shape alone.
SELECT reshape_like('[1,2,3,4,5,6]', '[[0,0],[0,0],[0,0]]');
SELECT reshape_like('[7]', '0');
SELECT reshape_like('[1,2,3]', '[0,0]');
SELECT reshape_like(NULL, '[0]') IS NULL;
SELECT reshape_like('int8:7', '[[0.5]]'), reshape_like('7', '0'), reshape_like('[1]', NULL);

-- Or a range of its axes, in place of a range of the first tensor's.
SELECT shape(reshape_like(tensor_zeros('{30,7}'), tensor_zeros('{15,2,4}'), 0, 1, 0, 2));
SELECT shape(reshape_like(tensor_zeros('{30,12}'), tensor_zeros('{4,2,2,3}'), lhs_begin => -1, rhs_begin => 1));
SELECT shape(reshape_like(tensor_zeros('{3,5,6}'), tensor_zeros('{15,4}'), 0, -1, 0, -1));
SELECT reshape_like('[[1,2]]', '[[0],[0]]', 1, NULL, 0, NULL);
SELECT reshape_like('[1,2]', '[0,0]', 1, 1);
SELECT reshape_like('[1,2]', '[0,0]', rhs_end => 2);
SELECT reshape_like('[1,2]', '[0,0]', lhs_begin => -2);
SELECT reshape_like('[[1,2]]', '[0,0]', 1, 0);
SELECT reshape_like('7', '0', lhs_end => 1);
SELECT reshape_like('[[1,2]]', '[0,0]', 0, 1);
SELECT reshape_like(tensor_ones(array_fill(1, '{16}')), '[[0]]', 0, 1);

-- An error shows both shapes.
\set VERBOSITY default
SELECT reshape('[1,2,3]', '{2,2}');
SELECT reshape_like('[1,2,3]', '[[0,0]]');
