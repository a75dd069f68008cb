-- t[i] and t[i:j]: reading, assigning, and printing back.
\pset format unaligned
\pset tuples_only on
\set VERBOSITY terse
CREATE TABLE grid (id int, t tensor(int16, 2, 3));
INSERT INTO grid VALUES (1, '[[1,2,3],[4,5,6]]'), (2, NULL);
CREATE VIEW g AS SELECT t FROM grid WHERE id = 1;

-- Each bracket addresses the next axis.
SELECT t[0], t[-1], t[1][2], t[0][1:], t[:][2], t[1:][:-1], t[:] FROM g;
SELECT t[1::smallint][2::bigint], t['1'], (t[:][2])[0] FROM g;
-- Slices clamp.
SELECT t[1:99], t[-99:1], t[2:], t[1:0][0], t[0][-9223372036854775808:9223372036854775807] FROM g;
-- A NULL tensor, index or bound gives NULL.
SELECT id, t[0] IS NULL, t[NULL] IS NULL, t[NULL:1] IS NULL, t[0][:NULL] IS NULL FROM grid ORDER BY id;
-- One element compares with a number.
SELECT id FROM grid WHERE t[0][1] > 1.5;
-- The result does not inherit the column's shape.
CREATE TABLE part AS SELECT t[0] FROM g;
SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'part'::regclass AND attnum = 1;
-- An array of tensors counts from 1, and its items from 0.
SELECT ((ARRAY[t, t * 2])[2])[0] FROM g;

SELECT t[2] FROM g;
SELECT t[:][-4] FROM g;
SELECT t[4294967296] FROM g;
SELECT t[0][0][0] FROM g;
SELECT t[1.5] FROM g;
SELECT t['first'::text:1] FROM g;
SELECT t[0][0][0][0][0][0][0][0][0][0][0][0][0][0][0][0][0] FROM g;

-- Assignment broadcasts, and keeps the dtype and shape.
UPDATE grid SET t[0][0] = 10 RETURNING t;
UPDATE grid SET t[:][2] = ARRAY[30, 60] WHERE id = 1 RETURNING t;
UPDATE grid SET t[0:2] = '[[0],[1]]' WHERE id = 1 RETURNING t;
UPDATE grid SET t[1][1:] = '[[[7.0,8.0]]]', t[0] = 2 WHERE id = 1 RETURNING t;
UPDATE grid SET t[0] = t[1], t[1] = t[0] WHERE id = 1 RETURNING t;
UPDATE grid SET t[5:] = 9 WHERE id = 1 RETURNING t;
-- The old row is not written to.
BEGIN;
UPDATE grid SET t[:] = 0;
ROLLBACK;
SELECT t FROM g;

UPDATE grid SET t[2] = 0;
UPDATE grid SET t[0] = '[1,2]';
UPDATE grid SET t[0][0] = '[1,2]';
UPDATE grid SET t[0] = 0.5;
UPDATE grid SET t[0] = 70000;
UPDATE grid SET t[0] = NULL;
UPDATE grid SET t[NULL] = 1;

-- A numeric goes to the column's dtype without passing through float64.
CREATE TABLE wide (t tensor(uint64));
INSERT INTO wide VALUES ('[0,0]');
UPDATE wide SET t[1] = 18446744073709551615 RETURNING t;

-- A domain's constraint is checked after the assignment.
CREATE DOMAIN positive AS tensor CHECK (VALUE[0] > 0);
CREATE TABLE checked (t positive);
INSERT INTO checked VALUES ('[1,2]');
UPDATE checked SET t[1] = -2 RETURNING t;
UPDATE checked SET t[0] = -1;

-- In PL/pgSQL an assignment changes one variable, and a failed one changes nothing.
CREATE FUNCTION squares(original tensor, OUT changed tensor, OUT kept tensor) LANGUAGE plpgsql AS $$
BEGIN
    changed := original;
    FOR i IN 0..size(changed, 0) - 1 LOOP
        changed[i][1:] := i * i;
    END LOOP;
    BEGIN
        changed[0] := '[5,0.5]';
    EXCEPTION WHEN data_exception THEN
        kept := original;
    END;
END $$;
SELECT * FROM squares(tensor_ones('{3,2}', 'int64'));

-- An index before a slice is printed with a mark, and reads back as an index.
CREATE VIEW mixed AS SELECT ('[[1,2,3]]'::tensor)[0][1:] AS a, ('[[1,2,3]]'::tensor)[:][2] AS b;
SELECT pg_get_viewdef('mixed');
SELECT t['index'::text:0][1:], t[0][1:], t[:1][1:] FROM g;

-- An index on a subscript serves queries.
CREATE INDEX first_row ON grid ((t[0][1:]));
SET enable_seqscan = off;
SET enable_bitmapscan = off;
EXPLAIN (COSTS OFF) SELECT id FROM grid WHERE t[0][1:] = '[7,8]'::tensor;
SELECT id FROM grid WHERE t[0][1:] = '[7,8]'::tensor;

DROP VIEW g, mixed;
DROP TABLE grid, part, wide, checked;
DROP DOMAIN positive;
DROP FUNCTION squares;
