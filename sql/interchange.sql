-- JSON, raw bytes, npy and safetensors.
\pset format unaligned
\pset tuples_only on

SELECT to_jsonb('float32:[[0.1,2]]'::tensor), '[NaN,1.5]'::tensor::json;
SELECT t::json, t::jsonb
FROM unnest(ARRAY['[true,false]', '[-Infinity,1e-7]', 'uint64:[18446744073709551615]', 'int8:5',
    'NaN', 'float16(2,0,3):[]', '[[[1],[2]]]']::tensor[]) t;
SELECT to_jsonb(r), to_json(r) FROM (SELECT 1 AS id, 'int8:[1,2]'::tensor AS v) r;
SELECT '[[1,2],[3,4]]'::jsonb::tensor, '[1.0, "NaN"]'::json::tensor, 'true'::jsonb::tensor,
    '[]'::jsonb::tensor, '[1.9]'::jsonb::tensor(int8);
-- A column takes JSON under the rules of assignment.
CREATE TEMP TABLE embeddings (v tensor(float32, 2));
INSERT INTO embeddings SELECT '{"embedding": [0.1, 2]}'::jsonb -> 'embedding' RETURNING v;
INSERT INTO embeddings VALUES ('[1,2,3]'::json);
DROP TABLE embeddings;
SELECT '{"a":1}'::jsonb::tensor;
\set VERBOSITY sqlstate
SELECT '{}'::json::tensor;
SELECT '[{}]'::jsonb::tensor;
SELECT '[[1],[2,3]]'::jsonb::tensor;
SELECT '["one"]'::json::tensor;
SELECT '[1,null]'::jsonb::tensor;
SELECT 'float32(100000000,0):[]'::tensor::jsonb;
\set VERBOSITY default

SELECT tensor_to_bytes('int16:[1,256]'), tensor_to_bytes('[]');
SELECT tensor_from_bytes('\x0000803f00000040', 'float32'),
    tensor_from_bytes('\x01020304', 'uint8', '{-1,2}'), tensor_from_bytes('\x803f', 'bfloat16', '{}'),
    tensor_from_bytes('', 'int8'), tensor_from_bytes(NULL, 'int8') IS NULL;
SELECT tensor_from_bytes('\x000080', 'float32');
SELECT tensor_from_bytes('\x010203', 'int8', '{2,2}');
SELECT tensor_from_bytes('\x0002', 'bool');
\set VERBOSITY sqlstate
SELECT tensor_from_bytes('\x01', 'int8', '{-2}');
SELECT tensor_from_bytes('', 'int8', '{0,100000,100000}');
\set VERBOSITY default

SELECT tensor_from_npy(tensor_to_npy('uint16:[[1,2],[3,4]]')),
    tensor_from_npy(tensor_to_npy('bfloat16:[1.5]'));
SELECT length(file), substr(file, 1, 10), rtrim(encode(substr(file, 11, 117), 'escape'))
FROM tensor_to_npy('[1,2,3]') file;
SELECT tensor_from_npy(substr(tensor_to_npy('[1,2,3]'), 1, 130));
SELECT tensor_from_npy(substr(tensor_to_npy('[1,2,3]'), 1, 100));
SELECT tensor_from_npy('PK\003\004');
-- A true that is not 1, and a dtype with no byte order.
SELECT tensor_from_npy('\x934e554d5059010033007b276465736372273a277c6231272c27666f727472616e5f6f72646572273a46616c73652c277368617065273a28332c297d0aff0002');
SELECT tensor_from_npy('\x934e554d5059010032007b276465736372273a276634272c27666f727472616e5f6f72646572273a46616c73652c277368617065273a28312c297d0a00002040');

CREATE FUNCTION pg_temp.safetensors(header text, data bytea) RETURNS bytea LANGUAGE sql
    AS $$ SELECT tensor_to_bytes(length(header)::int8::tensor) || convert_to(header, 'UTF8') || data $$;
SELECT * FROM tensor_from_safetensors(pg_temp.safetensors(
    '{"w": {"dtype": "I8", "shape": [2, 1], "data_offsets": [0, 2]}, "__metadata__": {"a": "b"},
      "\u0062\"": {"dtype": "BF16", "shape": [], "data_offsets": [2, 4]}}  ', '\x01ff803f'));
SELECT count(*) FROM tensor_from_safetensors(pg_temp.safetensors('{}', ''));
SELECT tensor_from_safetensors(pg_temp.safetensors(
    '{"w": {"dtype": "I8", "shape": [2], "data_offsets": [0, 2]}}', '\x01'));
SELECT tensor_from_safetensors(pg_temp.safetensors('{"w": 1}', ''));
SELECT * FROM tensor_from_safetensors(pg_temp.safetensors(
    '{"a": {"dtype": "F8_E4M3", "shape": [2], "data_offsets": [0, 2]},
      "b": {"dtype": "U8", "shape": [1], "data_offsets": [2, 3]}}', '\x38c007'));
DROP FUNCTION pg_temp.safetensors;
