DO $$
BEGIN
    IF (SELECT relrowsecurity FROM pg_class WHERE oid = 'onnx_model_store'::regclass) THEN
        RAISE EXCEPTION 'onnx_model_store has row-level security, which a dump does not keep' USING
            ERRCODE = 'object_not_in_prerequisite_state',
            HINT = 'Revoke SELECT on it from the roles that it limits, drop its policies and disable it. '
                'Then update, and give those roles their models with onnx_grant().';
    END IF;
END
$$;

-- A GRANT here takes all of the table's privileges for the extension's own, which pg_dump leaves out.
-- The present ones wait in a setting, since Citus cannot commit a transaction with a temporary table.
SELECT set_config('tensor_upgrade.privileges', coalesce(
    (SELECT initprivs FROM pg_init_privs WHERE (classoid, objoid, objsubid) = (c.tableoid, c.oid, 0)),
    acldefault('r', relowner))::text, true)
FROM pg_class c WHERE oid = 'onnx_model_store'::regclass;

@replaces CREATE TABLE onnx_model_store
-- If it is a reference table, Citus sends the statement's source text to the workers before they run this
-- script. So it stands in a block of its own, and may find that the columns are there.
DO $$
BEGIN
    ALTER TABLE onnx_model_store
        ADD IF NOT EXISTS given_max_tokens integer DEFAULT -1,
        ADD IF NOT EXISTS max_tokens integer GENERATED ALWAYS AS (CASE
            WHEN given_max_tokens IS DISTINCT FROM -1 THEN given_max_tokens
            WHEN tokenizer IS NOT NULL THEN coalesce(least(
                substring(encode(tokenizer, 'escape'), '"truncation"\s*:\s*[{][^}]*"max_length"\s*:\s*([0-9][0-9.eE+]*)')::numeric,
                substring(inputs[1], ' int[0-9]+\(-?[0-9]+,([0-9]+)\)$')::numeric), 512)
            END) STORED,
        ADD IF NOT EXISTS grantees text[] COLLATE pg_catalog."C" NOT NULL DEFAULT '{}';
END
$$;

@replaces CREATE FUNCTION onnx_import(
-- The privileges move in the catalog. GRANT would lose their grantors, and hide them from pg_dump.
DO $$
DECLARE
    released regprocedure := 'onnx_import(text, bytea, text, text, boolean)';
    successor regprocedure := 'onnx_import(text, bytea, text, text, boolean, integer)';
    database oid := (SELECT oid FROM pg_database WHERE datname = current_database());
BEGIN
    EXECUTE format('ALTER FUNCTION %s OWNER TO %s', successor,
        (SELECT proowner::regrole FROM pg_proc WHERE oid = released));
    UPDATE pg_proc SET proacl = (SELECT proacl FROM pg_proc WHERE oid = released) WHERE oid = successor;
    DELETE FROM pg_init_privs WHERE (classoid, objoid) = ('pg_proc'::regclass, successor);
    UPDATE pg_init_privs SET objoid = successor WHERE (classoid, objoid) = ('pg_proc'::regclass, released);
    DELETE FROM pg_shdepend WHERE (dbid, classid, objid) = (database, 'pg_proc'::regclass, successor);
    UPDATE pg_shdepend SET objid = successor WHERE (dbid, classid, objid) = (database, 'pg_proc'::regclass, released);
END
$$;
DROP FUNCTION onnx_import(text, bytea, text, text, boolean);

-- This step comes last, and so after the GRANT on the table.
UPDATE pg_init_privs
SET initprivs = array_append(current_setting('tensor_upgrade.privileges')::aclitem[],
    (SELECT makeaclitem('pg_database_owner'::regrole, relowner, 'SELECT', false) FROM pg_class WHERE oid = objoid))
WHERE (classoid, objoid, objsubid) = ('pg_class'::regclass, 'onnx_model_store'::regclass, 0);
DELETE FROM pg_shdepend
WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND (classid, objid, objsubid, deptype) = ('pg_class'::regclass, 'onnx_model_store'::regclass, 0, 'i')
    AND refobjid NOT IN (SELECT grantee FROM aclexplode(current_setting('tensor_upgrade.privileges')::aclitem[]));
