-- An extension with each kind of statement that the upgrade generator knows, mostly one to a line.
CREATE TYPE toy;
CREATE FUNCTION toy_in(cstring) RETURNS toy STRICT IMMUTABLE LANGUAGE internal AS 'textin';
CREATE FUNCTION toy_out(toy) RETURNS cstring STRICT IMMUTABLE LANGUAGE internal AS 'textout';
CREATE TYPE toy (
    INPUT = toy_in, OUTPUT = toy_out, ALIGNMENT = double, STORAGE = external);
CREATE FUNCTION toy_support(internal) RETURNS internal LANGUAGE internal AS 'varchar_support';
CREATE FUNCTION toy_abs(a int, b int[] DEFAULT '{1,2}') RETURNS int COST 5 SUPPORT toy_support LANGUAGE internal AS 'int4abs';
COMMENT ON FUNCTION toy_abs(a int, b int[]) IS 'the magnitude';
REVOKE ALL ON FUNCTION toy_abs(int, int[]) FROM PUBLIC;
CREATE FUNCTION toy_step(a int, b int) RETURNS int STRICT IMMUTABLE COST 5 LANGUAGE internal AS 'int4pl';
CREATE AGGREGATE toy_sum(a int) (STYPE = int, SSPACE = 4096, SFUNC = toy_step);
CREATE FUNCTION toy_eq(toy, toy) RETURNS boolean STRICT LANGUAGE internal AS 'byteaeq';
CREATE OPERATOR === (LEFTARG = toy, RIGHTARG = toy, FUNCTION = toy_eq, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES);
CREATE FUNCTION toy_size(toy) RETURNS int STRICT LANGUAGE internal AS 'byteaoctetlen';
CREATE CAST (toy AS int) WITH FUNCTION toy_size(toy);
CREATE TABLE toy_store (name text);
CREATE VIEW toy_names AS SELECT name FROM toy_store;
DO $$
BEGIN
    EXECUTE format($sql$
        CREATE FUNCTION %1$s_length(toy) RETURNS oid COST 5 LANGUAGE internal AS 'textlen';
        CREATE CAST (toy AS oid) WITH FUNCTION %1$s_length(toy);
    $sql$, 'toy_text');
END
$$;
