\echo Use "CREATE EXTENSION" to load this file. \quit
DO $$
DECLARE
    home CONSTANT pg_catalog.name := pg_catalog.current_schema();
    path CONSTANT pg_catalog.text := pg_catalog.current_setting('search_path');
    pair record;
BEGIN
    PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    -- pgvector before 0.7 has no halfvec.
    FOR pair IN
        WITH owned AS (
            SELECT extname, typname, pg_type.oid::regtype AS type
            FROM pg_type
            JOIN pg_depend ON classid = 'pg_type'::regclass AND objid = pg_type.oid AND deptype = 'e'
            JOIN pg_extension ON refobjid = pg_extension.oid)
        SELECT theirs.typname AS name, theirs.type AS vector, ours.type AS tensor
        FROM owned theirs, owned ours
        WHERE theirs.extname = 'vector' AND theirs.typname IN ('vector', 'halfvec')
            AND ours.extname = 'tensor' AND ours.typname = 'tensor'
        ORDER BY name
    LOOP
        EXECUTE format($sql$
            CREATE FUNCTION %1$I.tensor_from_%2$s(%3$s) RETURNS %4$s
                LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5 AS 'MODULE_PATHNAME';
            COMMENT ON FUNCTION %1$I.tensor_from_%2$s(%3$s) IS 'casts %2$s to tensor';
            CREATE CAST (%3$s AS %4$s) WITH FUNCTION %1$I.tensor_from_%2$s(%3$s) AS ASSIGNMENT;
            CREATE FUNCTION %1$I.tensor_to_%2$s(%4$s) RETURNS %3$s
                LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 5 AS 'MODULE_PATHNAME';
            COMMENT ON FUNCTION %1$I.tensor_to_%2$s(%4$s) IS 'casts a tensor of one axis to %2$s';
            CREATE CAST (%4$s AS %3$s) WITH FUNCTION %1$I.tensor_to_%2$s(%4$s);
        $sql$, home, pair.name, pair.vector, pair.tensor);
    END LOOP;
    PERFORM set_config('search_path', path, true);
END
$$;
