@replaces CREATE TABLE onnx_model_store
ALTER TABLE onnx_model_store
    ADD given_max_tokens integer DEFAULT -1,
    ADD max_tokens integer GENERATED ALWAYS AS (CASE WHEN given_max_tokens = -1
        THEN tensor_onnx_implied_max_tokens(tokenizer, inputs[1]) ELSE given_max_tokens END) STORED,
    ADD grantees text[] COLLATE pg_catalog."C" NOT NULL DEFAULT '{}';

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
