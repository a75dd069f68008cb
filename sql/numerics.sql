-- Answers that are easy to lose to rounding, overflow or underflow on the way.
\pset format unaligned
\pset tuples_only on

-- A range leaves out its stop, and a range that starts before it is not empty.
SELECT size(tensor_arange(1, 1.3, 0.1)), size(tensor_arange(0, 2.1, 0.7, 'float32'));
SELECT tensor_arange(0, 1e-200, 1e200), tensor_arange(-1.5e308, 1.5e308, 1.5e308);
SELECT (tensor_linspace(0, 30, 23, 'int64'))[11], tensor_linspace(-1.5e308, 1.5e308, 3);

-- Integers past 2^53 do not pass through float64.
SELECT reduce_var('[1700000000000000001,1700000000000000003]');
SELECT reduce_mean('[4611686018427387905,-4611686018427387904]'),
       reduce_median('[4611686018427387905,-4611686018427387904]');
SELECT layer_norm('[1700000000000000001,1700000000000000003]', 0);
SELECT bucketize('[9007199254740992.0]', '[9007199254740993]'),
       bucketize('uint64:[9223372036854775808]', '[-1,9223372036854775807]'),
       bucketize('[9007199254740995]', '[9007199254740996.0,1e300]');
SELECT histogram('[1700000000000000127,1700000000000000128,1700000000000000257]', 2, 1.7e18,
                 1700000000000000256);

-- Nothing overflows, underflows or cancels on the way to an answer that fits.
SELECT layer_norm('[1e154,-1e154]'), layer_norm('[1e-200,-1e-200]', 0);
SELECT (log_softmax('[0,-40]'))[0] < 0, (log_softmax('float32:[0,-40]'))[0] < 0,
       reduce_logsumexp('[0,-40]') > 0;
SELECT reduce_sum('[1e308,1e308,-1e308]'), reduce_mean('[1e308,1e308]'),
       reduce_prod('[1e200,1e200,0]'), reduce_std('[1e300,-1e300]');
SELECT reduce_var('[1e16,10000000000000002]'), reduce_median('[5e-324,2.5e-323]');
