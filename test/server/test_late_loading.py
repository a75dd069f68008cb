"""Settings hold in a connection that first loads the library during a parallel scan."""

import pytest

SETTINGS = {
    "tensor.fusion": "off",
    "tensor.batching": "off",
    "tensor.simd": "scalar",
    "tensor.operand_cache": "3MB",
    "tensor.lapack_limit": "7",
    "tensor.gpu": "auto",
    "tensor.gpu_device": "2",
    "tensor.gpu_memory": "64MB",
    "tensor.gpu_in_workers": "on",
}


@pytest.fixture(scope="module")
def dbname(module_db):
    """The planner cannot see into the function, so the scan is what loads the library."""
    module_db.execute("""
        CREATE TABLE numbers WITH (parallel_workers = 2) AS SELECT generate_series(1, 10) AS n;
        CREATE FUNCTION after_loading(setting text, n int) RETURNS text
            PARALLEL SAFE LANGUAGE plpgsql AS $$ BEGIN
                PERFORM n::tensor;
                RETURN current_setting(setting);
            END $$;
        CREATE ROLE late_loader LOGIN;
        GRANT SELECT ON numbers TO PUBLIC;
    """)
    yield module_db.info.dbname
    module_db.execute("DROP ROLE late_loader")


@pytest.fixture(params=["leader", "worker"])
def scan(request, server, module_db, dbname):
    """Runs statements as an ordinary user, then gives the settings as a parallel scan sees them."""

    def run(names, *statements):
        warnings = []
        with server.connect(dbname, user="late_loader") as db:
            db.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
            db.execute("SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0")
            # With no worker to be had, the leader runs the parallel plan by itself.
            db.execute("SET parallel_leader_participation = off")
            db.execute(f"SET max_parallel_workers = {int(request.param == 'worker')}")
            for statement in statements:
                db.execute(statement)
            columns = ", ".join(f"after_loading('{name}', n)" for name in names)
            query = f"SELECT {columns} FROM numbers"
            assert db.execute(f"EXPLAIN {query}").fetchone()[0].startswith("Gather")
            (row,) = set(db.execute(query))
        return dict(zip(names, row, strict=True)), warnings

    yield run
    module_db.execute(f"ALTER DATABASE {dbname} RESET ALL")


def test_the_settings_of_the_database_hold(scan, module_db, dbname):
    for name, setting in SETTINGS.items():
        module_db.execute(f"ALTER DATABASE {dbname} SET {name} = '{setting}'")
    assert scan(SETTINGS) == (SETTINGS, [])
    module_db.execute("LOAD 'tensor'")
    ours = module_db.execute("SELECT name FROM pg_settings WHERE name LIKE 'tensor.%'")
    assert {name for (name,) in ours} == SETTINGS.keys()


def test_an_ordinary_user_sets_only_ordinary_settings(scan):
    seen, warnings = scan(
        ["tensor.simd", "tensor.lapack_limit"],
        "SET tensor.simd = scalar",
        "SET tensor.lapack_limit = 4000",
    )
    assert seen == {"tensor.simd": "scalar", "tensor.lapack_limit": "2048"}
    assert warnings == ['permission denied to set parameter "tensor.lapack_limit"']
