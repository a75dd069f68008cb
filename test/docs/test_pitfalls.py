"""The pitfalls whose page cannot show them as plain SQL examples."""

import os

from docs import pages
from harness import ROOT, Server
from harness.queries import process_status, value

PAGE = ROOT / "docs/pitfalls.md"
PRODUCT = "SELECT size(matmul(t, t)) FROM tensor_ones('{400,400}', 'float32') AS t"


def test_only_the_rewritten_comparisons_restore_from_a_dump(server, db, empty_db):
    db.execute("CREATE TABLE pairs (a tensor, b tensor)")
    values = "(VALUES ('[1]'::tensor), ('[1.0]'), ('[2]'), (NULL))"
    db.execute(f"INSERT INTO pairs SELECT * FROM {values} x, {values} y")
    rows = [row for row in pages.table_rows(PAGE) if "restores" in row]
    for i, row in enumerate(rows):
        for view, heading in (("bad", "does not restore"), ("good", "restores")):
            db.execute(f"CREATE VIEW {view}{i} AS SELECT {row[heading].strip('`')} FROM pairs")
        assert db.execute(f"TABLE bad{i}").fetchall() == db.execute(f"TABLE good{i}").fetchall()
    for trigger, condition in (
        ("bad", "old.a IS DISTINCT FROM new.a"),
        ("good", "ARRAY[old.a] IS DISTINCT FROM ARRAY[new.a]"),
    ):
        db.execute(
            f"""CREATE TRIGGER {trigger} BEFORE UPDATE ON pairs FOR EACH ROW WHEN ({condition})
            EXECUTE FUNCTION suppress_redundant_updates_trigger()"""
        )

    def restored(dump, target):
        server.run("psql", "-Xq", "--dbname", target.info.dbname, input=dump)
        views = "SELECT viewname FROM pg_views WHERE schemaname = 'public'"
        return {name for (name,) in target.execute(f"{views} UNION SELECT tgname FROM pg_trigger")}

    dump = server.run("pg_dump", db.info.dbname).stdout
    good = {"good", *(f"good{i}" for i in range(len(rows)))}
    assert len(rows) == 4
    assert restored(dump, empty_db) == good
    with server.database(extension=False) as other:
        edited = dump.replace("'search_path', ''", "'search_path', 'public'")
        assert restored(edited, other) == good | {name.replace("good", "bad") for name in good}


def test_a_subquery_keeps_a_parameter_out_of_the_workers_plan(db):
    db.execute("CREATE TABLE items AS SELECT tensor_ones('{1}') AS v FROM generate_series(1, 999)")
    for setting in ("parallel_setup_cost", "parallel_tuple_cost", "min_parallel_table_scan_size"):
        db.execute(f"SET {setting} = 0")

    def workers_plan(weights):
        query = f"EXPLAIN (VERBOSE, COSTS OFF) SELECT avg(linear(v, {weights})) FROM items"
        return "\n".join(line for (line,) in db.execute(query, ["[[12345]]"])).split("Gather")[1]

    assert "12345" in workers_plan("%s::tensor")
    assert "12345" not in workers_plan("(SELECT %s::tensor)")


def test_openblas_maps_far_more_than_it_uses(db):
    db.execute("SELECT '[1]'::tensor + 1")
    mapped, used = process_status(db, "VmData"), process_status(db, "RssAnon")
    db.execute(PRODUCT)
    assert process_status(db, "VmData") - mapped >= 134_000_000 / 1024
    assert process_status(db, "RssAnon") - used < 30_000


def test_numpy_in_plpython_keeps_its_threads_until_a_product():
    with Server(env={"OPENBLAS_NUM_THREADS": "2"}) as server, server.database() as db:
        db.execute("CREATE EXTENSION plpython3u")
        db.execute(
            """CREATE FUNCTION numpy_threads() RETURNS int LANGUAGE plpython3u AS $$
import ctypes, numpy
return ctypes.CDLL("libopenblas.so.0").openblas_get_num_threads()$$"""
        )
        assert value(db, "SELECT numpy_threads()") == min(2, len(os.sched_getaffinity(0)))
        db.execute(PRODUCT)
        assert value(db, "SELECT numpy_threads()") == 1
