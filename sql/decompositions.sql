-- Solvers and decompositions. The matrices are chosen so that rounding does not show.
\pset format unaligned
\pset tuples_only on

SELECT solve('[[2,0],[0,4]]', '[2,2]'), solve('[[0,1],[2,0]]', '[[1,2],[4,8]]');
SELECT solve('[[[1,0],[0,1]],[[2,0],[0,2]]]', '[2,4]');
SELECT inv('[[1,2],[0,4]]'), inv('float32:[[2]]'), inv('float16:[[2]]');
SELECT det('[[0,2],[4,0]]'), det('[[1,2],[2,4]]'), det('[[0,0],[1,1]]');
SELECT cholesky('[[4,2],[2,10]]');
SELECT allclose(lstsq('[[1,0],[1,1],[1,2]]', '[1,3,5]'), '[1,2]'::tensor),
    allclose(lstsq('[[1,1]]', '[2]'), '[1,1]'::tensor);
SELECT * FROM qr('[[2,1],[0,3],[0,0]]');
-- The sign goes to u, and the largest entry of each eigenvector is positive.
SELECT * FROM svd('[[0,-3],[2,0]]');
SELECT * FROM eigh('float32:[[5,0],[0,-1]]');
-- Only the lower triangle counts.
SELECT cholesky('[[4,99],[2,10]]'), (eigh('[[1,99],[0,2]]')).eigenvalues;

-- Empty matrices and batches.
SELECT det('float64(0,0):[]'), inv('float32(0,2,2):[]'), lstsq('float64(0,2):[]', '[]');
SELECT * FROM svd('float64(3,0):[]');

-- Mixed units are not singularity, and a determinant overflows only if it must.
SELECT allclose(solve('[[1e-100,0],[0,1e100]]', '[1e-100,1e100]'), '[1,1]'::tensor);
SELECT round(det('[[1e200,0,0,0],[0,1e200,0,0],[0,0,1e-200,0],[0,0,0,1e-200]]')),
    det('[[1e200,0],[0,-1e200]]'), round(det('[[1e200,1e-200],[1e200,2e-200]]'));

-- No answer.
SELECT inv('[[1,2],[2,4]]');
SELECT solve('[[0.1,0.2,0.3],[0.4,0.5,0.6],[0.7,0.8,0.9]]', '[1,0,0]');
SELECT cholesky('[[1,2],[2,1]]');
SELECT (svd('[[NaN,1],[1,1]]')).s;
-- Shapes.
SELECT inv('[[1,2]]');
SELECT qr('[1,2]');
SELECT det('[[[1]],[[2]]]');
SELECT solve('[[1,0],[0,1]]', '[1,2,3]');
SELECT solve('[[[1]],[[2]]]', '[[[1]],[[2]],[[3]]]');
-- Answers that the dtype cannot hold.
SELECT solve('[[1e-300]]', '[1e300]');
\set VERBOSITY sqlstate
SELECT inv('float32:[[1e-40]]');
\set VERBOSITY default

-- The limit counts work, so a thin matrix may be longer.
SET tensor.lapack_limit = 4;
SELECT det(tensor_eye(4)), shape((qr(tensor_ones('{16,2}'))).q);
SELECT det(tensor_eye(5));
\set VERBOSITY sqlstate
SELECT qr(tensor_ones('{17,2}'));
SELECT solve(tensor_eye(4), tensor_ones('{4,5}'));
RESET tensor.lapack_limit;
SELECT svd(tensor_zeros('{2049,2049}', 'bool'));
SELECT qr(tensor_zeros('{1,16777217}', 'bool'));
