-- Column types, and assignment to them.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

-- A modifier prints as it is written.
CREATE TABLE forms (
    a tensor, b tensor(float32), c tensor(384), d tensor(FLOAT32, 384),
    e tensor(float32, -1, 128), f tensor(bfloat16, 16000000), g tensor(uint64, 4096, 4096),
    h tensor(uint8, 3, 224, 224), i tensor(float64, -1, 3, 32, 32), j tensor(bool, -1),
    k tensor(int8), l tensor(-1, -1), m tensor(float16, 2)[]);
SELECT format_type(atttypid, atttypmod) FROM pg_attribute
WHERE attrelid = 'forms'::regclass AND attnum > 0 ORDER BY attnum;
DROP TABLE forms;

-- Bad modifiers, and one that does not fit.
SELECT NULL::tensor(float8);
SELECT NULL::tensor(quaternion);
SELECT NULL::tensor(3, float32);
SELECT NULL::tensor(float32, float32);
SELECT NULL::tensor(float32, -2);
SELECT NULL::tensor(float32, 1.5);
SELECT NULL::tensor(float32, 99999999999);
SELECT NULL::tensor(float32, 1001, 1001, 1001, 1001);

-- A cast to a modified type.
SELECT '[1,2,3]'::tensor(float32, -1);
SELECT '[1,2,3]'::tensor(float32, 2);
SELECT '[[1,2,3]]'::tensor(-1, 3);
SELECT '[1,2,3]'::tensor(-1, 3);
SELECT '7'::tensor(1);
SELECT '7'::tensor(float16);
SELECT 'float32(0,3):[]'::tensor(int8, -1, 3);

-- Assignment checks the shape and converts the dtype.
CREATE TABLE stored (f tensor(float16, 2), i tensor(int8), b tensor(bool), s tensor(-1, 2));
INSERT INTO stored VALUES ('[1,2]', '[[1.0,-128.0]]', '[0.0,1.0]', 'uint8:[[1,2]]') RETURNING *;
UPDATE stored SET f = '[2049,1e-20]' RETURNING f;
UPDATE stored SET f = '[NaN,-Infinity]' RETURNING f;
UPDATE stored SET f = ARRAY[0.5, 3] RETURNING f;
UPDATE stored SET i = 7, b = true RETURNING i, b;
UPDATE stored SET i = i * 2.0 RETURNING i;
UPDATE stored SET s = NULL RETURNING s;
UPDATE stored SET f = '[1,2,3]';
UPDATE stored SET f = '[[1,2]]';
UPDATE stored SET s = '[[1,2,3]]';
UPDATE stored SET f = '[1,65520]';
UPDATE stored SET i = '[128]';
UPDATE stored SET i = '[Infinity]';
UPDATE stored SET i = '[1.5]';
UPDATE stored SET i = '[NaN]';
UPDATE stored SET i = i / 4;
UPDATE stored SET i = ARRAY[1.5];
UPDATE stored SET b = '[2]';
UPDATE stored SET b = '[0.5]';

-- Changing a column's type is an assignment too, unless USING casts.
ALTER TABLE stored ALTER f TYPE tensor(float32, -1);
SELECT f FROM stored;
ALTER TABLE stored ALTER f TYPE tensor(float32, 3);
ALTER TABLE stored ALTER f TYPE tensor(int32);
ALTER TABLE stored ALTER f TYPE tensor(int32) USING f::tensor(int32);
SELECT f FROM stored;

-- A domain, an array of tensors, and a CHECK for a shape that no modifier holds.
CREATE DOMAIN point3 AS tensor(float32, 3);
CREATE TABLE other (p point3, ts tensor(int8, 1)[], c tensor CHECK (shape(c) = '{1,1,1,1,2}'));
INSERT INTO other VALUES ('[1,2,3]', '{[1],[2]}', '[[[[[1,2]]]]]') RETURNING p * 2, ts;
INSERT INTO other (p) VALUES ('[1,2]');
INSERT INTO other (ts) VALUES ('{[1.5]}');
INSERT INTO other (c) VALUES ('[1,2]');

-- Errors show both shapes, and the way out.
\set VERBOSITY default
UPDATE stored SET s = '[[1,2,3]]';
\set VERBOSITY sqlstate
DO $$ DECLARE hint text; BEGIN
    EXECUTE 'SELECT NULL::tensor(1001, 1001, 1001, 1001)';
    ASSERT false;
EXCEPTION WHEN invalid_parameter_value THEN
    GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
    ASSERT hint LIKE '%-1%CHECK%shape(%';
END $$;

DROP TABLE stored, other;
DROP DOMAIN point3;
