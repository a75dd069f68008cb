-- Changing a column's modifier rewrites the table only if a value could be refused or converted.
\set VERBOSITY sqlstate
\pset format unaligned
CREATE FUNCTION outcome(old_type text, new_type text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE file oid; rewritten boolean;
BEGIN
    EXECUTE format('CREATE TABLE altered (v %s UNIQUE)', old_type);
    INSERT INTO altered VALUES ('[[1,2,3],[4,5,6]]');
    file := pg_relation_filenode('altered'::text::regclass);
    EXECUTE format('ALTER TABLE altered ALTER v TYPE %s', new_type);
    rewritten := file <> pg_relation_filenode('altered'::text::regclass);
    DROP TABLE altered;
    RETURN CASE WHEN rewritten THEN 'rewritten' ELSE 'kept' END;
EXCEPTION WHEN data_exception THEN
    RETURN 'refused';
END $$;

SELECT old_type, new_type, outcome('tensor' || old_type, 'tensor' || new_type) FROM (VALUES
    ('(float32,2,3)', '(float32,-1,3)'), ('(float32,2,3)', '(float32,-1,-1)'),
    ('(float32,2,3)', '(float32)'), ('(float32,2,3)', '(2,3)'), ('(float32,2,3)', '(2,-1)'),
    ('(float32,2,3)', ''), ('(float32,-1,3)', '(-1,-1)'), ('(2,3)', '(-1,3)'),

    ('(float32,2,3)', '(float64,-1,3)'), ('(float32,-1,3)', '(float32,2,3)'),
    ('(float32,-1,3)', '(float32,2,-1)'), ('(float32)', '(float32,-1,-1)'), ('(2,3)', '(int64,2,3)'),
    ('', '(-1,-1)'),

    ('(float32,2,3)', '(float32,-1)'), ('(float32,2,3)', '(float32,-1,4)'), ('(float32)', '(-1)')
) changes (old_type, new_type);

-- The relaxed column has its new modifier, and still enforces it.
CREATE TABLE relaxed (v tensor(float32, 3));
INSERT INTO relaxed VALUES ('[1,2,3]');
ALTER TABLE relaxed ALTER v TYPE tensor(float32, -1);
INSERT INTO relaxed VALUES ('[4]');
INSERT INTO relaxed VALUES ('[[4]]');
SELECT v FROM relaxed;

-- A cast that is dropped keeps its type, and direct calls keep their NULLs and their errors.
CREATE TABLE copied AS SELECT v::tensor(-1) FROM relaxed;
SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'copied'::regclass AND attnum = 1;
SELECT tensor_coerce(v, -1, nullif(size(v) = 1, true)), tensor_coerce(v, NULL, true) FROM relaxed;
SELECT tensor_coerce(v, 2147483647, true) FROM relaxed;

DROP TABLE relaxed, copied;
DROP FUNCTION outcome;
