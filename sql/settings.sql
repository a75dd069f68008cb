-- Settings, and the reports of this connection's state.
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set VERBOSITY sqlstate

SELECT name, value <> '' FROM tensor_info();
SELECT value = (SELECT extversion FROM pg_extension WHERE extname = 'tensor') FROM tensor_info() WHERE name = 'version';
SELECT name, value::bigint FROM tensor_stats() WHERE name NOT LIKE 'gpu%';
SELECT name, boot_val, context FROM pg_settings
WHERE name IN ('tensor.fusion', 'tensor.simd') ORDER BY name;

-- Each level that the CPU has can be chosen, and no other.
DO $$ DECLARE
    levels text[] := string_to_array((SELECT value FROM tensor_info() WHERE name = 'simd_levels'), ' ');
    level text;
BEGIN
    ASSERT (SELECT value FROM tensor_info() WHERE name = 'simd') = ANY (levels);
    ASSERT 'scalar' = ANY (levels);
    FOREACH level IN ARRAY '{scalar,avx2,avx512,neon}'::text[] LOOP
        BEGIN
            PERFORM set_config('tensor.simd', level, true);
            ASSERT level = ANY (levels);
            ASSERT (SELECT value FROM tensor_info() WHERE name = 'simd') = level;
        EXCEPTION WHEN invalid_parameter_value THEN
            ASSERT level <> ALL (levels);
        END;
    END LOOP;
END $$;
SET tensor.simd = 'mmx';
SET tensor.fusion = 'maybe';

-- The level in use follows a rollback.
SET tensor.simd = 'scalar';
BEGIN;
SET tensor.simd = 'auto';
ROLLBACK;
SELECT value FROM tensor_info() WHERE name = 'simd';
RESET tensor.simd;

-- The extension is trusted and relocatable.
SELECT trusted, relocatable FROM pg_available_extension_versions WHERE name = 'tensor' AND installed;

-- Functions can be indexed and run in parallel, unless they are random or read the server's state.
SELECT DISTINCT proname FROM pg_proc
JOIN pg_depend ON classid = 'pg_proc'::regclass AND objid = pg_proc.oid AND deptype = 'e'
JOIN pg_extension ON refobjid = pg_extension.oid AND extname = 'tensor'
WHERE provolatile <> 'i' OR proparallel <> 's' ORDER BY 1;
