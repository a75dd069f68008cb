-- tensor_features and the encoders.
\pset format unaligned
\pset tuples_only on

SELECT tensor_features(1, 2.5, true, NULL::int, ARRAY[3,NULL], '[[4],[5]]'::tensor);
SELECT tensor_features(1::int2, 16777217::int8, 0.1::float4, 0.1::float8, '-Infinity'::float8, 'NaN'::numeric, NULL::bool);
SELECT tensor_features('{{1,2},{3,4}}'::int2[], '{t,NULL}'::bool[], '{0.5}'::numeric[], '{}'::float8[], '7'::tensor, 'int8(0):[]'::tensor);
SELECT tensor_features(VARIADIC ARRAY[1, 2]), tensor_features(VARIADIC '{"[1,2]",true}'::tensor[]), tensor_features('{}'::int[]);
CREATE DOMAIN age AS int2;
CREATE DOMAIN pair AS tensor;
SELECT tensor_features(3::age, ARRAY[4::age], '[5,6]'::pair, ARRAY['7'::pair]);
DROP DOMAIN age, pair;
SELECT tensor_features(1, NULL::tensor);
SELECT tensor_features(NULL::int[]);
SELECT tensor_features(1, '{1,NULL}'::tensor[]);
SELECT tensor_features(now());
SELECT tensor_features(1, '{a}'::text[]);
SELECT tensor_features(1, NULL);
SELECT tensor_features(1e39::float8);
SELECT tensor_features(1e400);
SELECT tensor_features('{1,1e39}'::float8[]);

-- Categories
SELECT encode_one_hot('b'::text, '{a,b,c}'), encode_one_hot(9, ARRAY[1,2]), encode_one_hot(NULL::text, '{a}');
SELECT encode_one_hot(2::int8, ARRAY[1,2]), encode_one_hot('b'::varchar, '{a,b}'::text[]), encode_one_hot(1.0, '{1.00,2}');
SELECT encode_one_hot('b', '{NULL,b,b}'), encode_one_hot(NULL::text, '{NULL}'), encode_one_hot(1, '{}'), encode_one_hot(1, NULL) IS NULL;
SELECT encode_one_hot('NaN'::float8, '{0,NaN}'), encode_one_hot('-0'::float8, '{0}'), encode_one_hot('[1]'::tensor, '{[2],[1]}');
SELECT encode_multi_hot(ARRAY['c','a','c','z'], '{a,b,c}'), encode_multi_hot('{{2},{NULL}}', ARRAY[1,2]), encode_multi_hot(NULL, ARRAY[1]);
SELECT encode_one_hot(1, '{{1},{2}}');
SELECT encode_one_hot('{}'::json, '{1}');

-- The categories repeat, and then change. Only some types can be hashed.
SELECT bool_and(argmax(h) = (v - first) AND reduce_sum(h) = 1 AND h = by_money AND h = by_text)
FROM (SELECT first, array_agg(first + c % 50 ORDER BY c) categories
      FROM generate_series(0, 40, 10) first, generate_series(0, 99) c GROUP BY first) s,
    generate_series(first, first + 49) v, encode_one_hot(v, categories) h,
    encode_one_hot(v::money, categories::money[]) by_money,
    encode_one_hot(v::text, categories::text[]) by_text;

-- Arrays in TOAST, and one that PL/pgSQL changes in place.
CREATE TABLE vocabularies AS
SELECT n, array_agg(md5((i + n)::text) ORDER BY i) words
FROM generate_series(0, 1) n, generate_series(0, 999) i GROUP BY n;
SELECT n, bool_and(argmax(encode_one_hot(md5(i::text), words)) = i - n)
FROM vocabularies, generate_series(1, 99) i GROUP BY n ORDER BY n;
DROP TABLE vocabularies;
DO $$
DECLARE categories int[] := '{0,0,0}';
BEGIN
    FOR i IN REVERSE 3..1 LOOP
        categories[i] := 7;
        RAISE NOTICE '%', encode_one_hot(7, categories);
    END LOOP;
END $$;

-- Hashing
SELECT encode_hashed('{cat,dog,cat}', 8), encode_hashed('{{cat},{NULL}}', 8);
SELECT encode_hashed(NULL, 2), encode_hashed('{}', 1), encode_hashed('{""}', 2), encode_hashed('{a}', NULL) IS NULL;
SELECT encode_hashed('{a}', 0);
SELECT encode_hashed('{a}', 2147483647);
