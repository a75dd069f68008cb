-- Filling gaps, binning by column, writing at positions, and several quantiles at once.
\pset format unaligned
\pset tuples_only on

SELECT fill_nan('float32:[[1,NaN],[NaN,4]]'::tensor, '[5,6]'::tensor), fill_nan('float16:[NaN,Infinity]', 0.5), fill_nan('[NaN,NaN]', '[1,NaN]');
SELECT fill_nan('int8:[1,2]', 0.5), fill_nan('NaN', '[1,2]'), fill_nan('int8:1', '[1,2]');
SELECT fill_nan('[NaN,1]', '[1,2,3]');
SELECT fill_nan('float32:[NaN]', 1e300);

SELECT bucketize('[1,1]', '[[0,2],[0,0.5]]'), bucketize('[[0,0],[3,3],[NaN,1.5]]', '[[1,2],[2,1]]');
SELECT bucketize('[1,2]', 'float64(2,0):[]'), bucketize('float64(0):[]', 'float64(0,3):[]');
SELECT bucketize('[1,1]', '[[0,2]]');
SELECT bucketize('1', '[[0,2]]');
SELECT bucketize('[1,1]', '[[0,1,2],[0,2,1]]');

SELECT scatter('[0,0,0]', '[2,0,2]', '[1,2,3]'), scatter('[0,0,0]', -1, 7), scatter('[[0,0],[0,0]]', ARRAY[1], '[[5],[6]]'::tensor, axis => 1);
SELECT scatter('[0,0]', 0, 9007199254740993), scatter('float32:[0,0]', '[]', 1), scatter('[0,0,0]', '[[0],[2]]', 2.0);
SELECT scatter_add('[[0,0],[0,0]]', '[1,1]', '[1,2]'), scatter_add('[false,true]', '[0,0,1]', 1), scatter_add('float16:[2048]', '[0,0]', 1);
SELECT scatter_add('int8:[100]', '[0,0]', '[20,20]');
SELECT scatter('[0]', '[1]', '[1]');
SELECT scatter('[0]', '[0.0]', '[1]');
SELECT scatter('[0]', 0, 0.5);
SELECT scatter('int8:[0]', 0, 128);
SELECT scatter('[0,0]', '[0,1]', '[1,2,3]');
SELECT scatter('0', 0, 1);

SELECT bincount('[1,3,1]'), bincount('[1]', 3), bincount('[true,true]'), bincount('[]'), bincount(NULL) IS NULL;
SELECT bincount('[4]', 4);
SELECT bincount('[1,-1]');
SELECT bincount('[1]', -1);
SELECT bincount('[1.0]');
SELECT bincount('[[1]]');
SELECT bincount('uint64:[18446744073709551615]');

SELECT argwhere('[[0,1],[2,0]]'), argwhere('[NaN,-0.0,0.1]'), argwhere('[0]'), argwhere('3'), argwhere('0');

SELECT reduce_quantiles('[[1,NaN],[2,3],[5,7]]', '{0.25,0.75}', 0, skip_nan => true), reduce_quantiles('float32:[[1,NaN],[2,4]]', '{1,0.5,0}', -1);
SELECT reduce_quantiles('[1,2]', '{}', 0), reduce_quantiles('int8(0):[]', '{0.5}', 0), reduce_quantiles('[1,Infinity]', '{0,0.5}', 0);
SELECT reduce_quantiles('[1,2]', '{0.5,1.5}', 0);
SELECT reduce_quantiles('[1,2]', '{{0.5}}', 0);
SELECT reduce_quantiles('[1,2]', '{NULL}', 0);
SELECT reduce_quantiles('1', '{0.5}', 0);
