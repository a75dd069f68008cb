-- Signals and images.
\pset format unaligned
\pset tuples_only on
\set m '''[[1,2],[3,4],[5,6]]''::tensor'

-- frames
SELECT frames('[0,1,2,3,4,5]', 3, 2), frames(:m, 2, 2, axis => 0);
SELECT shape(frames(tensor_ones('{160000}', 'float32'), 1024, 512));
SELECT frames('[1,2]', 1, 0);
SELECT frames('[1,2]', 3, 1);

-- pad_with
SELECT mode, pad_with('[1,2,3]', 0, 2, 1, mode) FROM unnest('{reflect,edge,WRAP}'::text[]) mode;
SELECT pad_with('[1,2,3]', 0, 2, 1, 'constant');
SELECT pad_with('[1,2,3]', 0, -1, 1, 'edge');
SELECT pad_with('[]', 0, 0, 1, 'edge');

-- convolve
SELECT convolve('[1,2,3,4]', '[1,0,-1]'), convolve('[1,2,3,4]', '[1,2]', 'same');
SELECT convolve(:m, '[1,1]', 'valid', 0), convolve('[1,2]', '[1,1,1]', mode => 'valid');
SELECT convolve('[NaN,1,1,1]', '[1,1]', 'valid'), convolve('[1,1,1]', '[NaN,1]');
SELECT convolve('float16:[1,2]', 'uint8:[1,1]'), convolve('[1]', '[1]', NULL) IS NULL;
SELECT size(convolve(tensor_ones('{1000000}', 'float32'), tensor_ones('{201}', 'float32'), 'same'));
SELECT (convolve(tensor_ones('{300}') || '[1e20]', tensor_ones('{300}')))[0:3];
SELECT (convolve(tensor_ones('{2000}', 'float32') || 'float32:[9.96921e36]', tensor_ones('{300}', 'float32'), 'valid'))[0:2];
SELECT convolve('[9223372036854775807,1]', '[1,1]');
SELECT convolve('[1,2]', '[[1]]');
SELECT convolve('[1,2]', '[]');
SELECT convolve('[]', '[1]');
SELECT convolve('[1,2]', '[1]', 'edge');
SELECT convolve('1', '[1]');

-- conv2d
SELECT conv2d('[[[1,2,3],[4,5,6],[7,8,9]]]', 'float64:[[[[1,0],[0,-2]]]]');
SELECT conv2d('float32:[[[1,2],[3,4]]]', 'float32:[[[[1,1],[1,1]]]]', stride => 2, padding => 1);
SELECT conv2d('[[[9223372036854775807]]]', '[[[[2]]]]');
SELECT conv2d(:m, '[[[[1]]]]');
SELECT conv2d('[[[1]],[[2]]]', '[[[[1]]]]');
SELECT conv2d('[[[1]]]', '[[[[1,1]]]]');
SELECT conv2d('[[[1]]]', '[[[[1]]]]', 0);
SELECT conv2d('[[[1]]]', '[[[[1]]]]', padding => 2147483647);

-- Fourier transforms
SELECT around(re || im, 9) + 0 FROM rfft('[1,2,3,4]');
SELECT around(irfft('[10,-2,-2]', '[0,2,0]', 4), 9), around(power_spectrum('[1,2,3,4]'), 9);
SELECT power_spectrum('bfloat16:[[1,2],[3,4]]', axis => 0);
SELECT rfft('[]');
SELECT irfft('[1,2]', '[0]', 2);
SELECT irfft('[1]', '[0]', 0);
SELECT irfft('[1]', '[0]', 2147483647);
SELECT irfft('[1]', '[0]', 67108859);

-- interp and resize
SELECT interp('[-1,0.5,3]', '[0,1,2]', '[0,10,0]'), interp('0.5', 'float32:[0,1]', 'float32:[0,4]');
SELECT interp('[0]', '[2,1]', '[0,1]');
SELECT interp('[0]', '[0,NaN]', '[0,1]');
SELECT interp('[0]', '[0,1]', '[0]');
SELECT resize('[0,4]', '{4}'), resize('uint8:[[1,2]]', '{4}', 'nearest');
SELECT resize('[1,NaN,Infinity]', '{9}');
SELECT resize('[1]', '{2,2}');
SELECT resize('[1]', '{-1}');
SELECT resize('[]', '{1}');
SELECT resize('[1]', '{2}', 'cubic');

-- In a fused expression over many rows, the mode and the length change from row to row.
SELECT mode, n, min(total), max(total)
FROM (SELECT mode, n, reduce_sum(convolve(t, '[1,1]', mode)) + reduce_sum(power_spectrum(t)) AS total
	  FROM (SELECT (ARRAY['full', 'same', 'valid'])[i % 3 + 1] AS mode, 2 + i % 2 * 2 AS n,
				   tensor_ones(ARRAY[2 + i % 2 * 2]) AS t
			FROM generate_series(1, 600) i OFFSET 0) signals OFFSET 0) totals
GROUP BY mode, n ORDER BY mode, n;
