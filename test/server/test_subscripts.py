"""What subscripts need a whole server for: dumps and TOAST."""

import itertools

import numpy as np
import pytest

from oracle import codec

CUBE = np.arange(24).reshape(2, 3, 4)
# Every mixture of indexes and slices, as SQL and as NumPy.
MIXTURES = {
    "".join(f"[{text}]" for text, _ in brackets): tuple(key for _, key in brackets)
    for brackets in itertools.product(
        [("-1", -1), ("1:", slice(1, None)), (":", slice(None)), (":2", slice(2))], repeat=3
    )
}


def test_stored_subscripts_mean_the_same_after_a_dump_and_restore(server, db):
    codec.register(db)
    columns = ", ".join(f"t{brackets} AS c{n}" for n, brackets in enumerate(MIXTURES))
    db.execute(f"""
        CREATE TABLE cube (t tensor(int64) CHECK (ndim(t[0][1:]) = 2),
                           corner tensor GENERATED ALWAYS AS (t[0][:2][3]) STORED);
        CREATE INDEX ON cube ((t[1][:][0]));
        CREATE VIEW parts AS SELECT {columns} FROM cube;
        CREATE PROCEDURE blank(i int) BEGIN ATOMIC UPDATE cube SET t[i][1:] = '[[-1],[-2]]'; END
    """)
    db.execute("INSERT INTO cube VALUES (%b)", [CUBE])
    dump = server.run("pg_dump", db.info.dbname).stdout

    with server.database(extension=False) as restored:
        server.psql(dbname=restored.info.dbname, input=dump)
        codec.register(restored)
        parts = restored.execute("SELECT * FROM parts", binary=True).fetchone()
        for part, key in zip(parts, MIXTURES.values(), strict=True):
            np.testing.assert_array_equal(part, CUBE[key], strict=True)

        restored.execute("CALL blank(0)")
        blanked = CUBE.copy()
        blanked[0, 1:] = [[-1], [-2]]
        t, corner = restored.execute("SELECT * FROM cube", binary=True).fetchone()
        np.testing.assert_array_equal(t, blanked, strict=True)
        np.testing.assert_array_equal(corner, blanked[0, :2, 3], strict=True)


# It compresses, and its rows start at every offset within a TOAST chunk.
MATRIX = (np.arange(1001 * 1003, dtype=np.float32) % 251).reshape(1001, 1003)
# With whether the elements lie close together.
READS = {
    "t[0]": (MATRIX[0], True),
    "t[-1]": (MATRIX[-1], True),
    "t[500:503]": (MATRIX[500:503], True),
    "t[500][7:]": (MATRIX[500, 7:], True),
    "t[500:503][9]": (MATRIX[500:503, 9], True),
    "t[-1][-1]": (MATRIX[-1, -1], True),
    "t[2000:]": (MATRIX[2000:], True),
    "t[:][5:5]": (MATRIX[:, 5:5], True),
    "item(t, 777, 2)::tensor(float32)": (MATRIX[777, 2], True),
    "slice(t, 0, 9, 4, -2)": (MATRIX[9:4:-2], True),
    "t[:][3]": (MATRIX[:, 3], False),
    "flip(t, 0)": (MATRIX[::-1], False),
}


def stored_matrix(db, storage):
    codec.register(db)
    db.execute(f"CREATE TABLE big (t tensor); ALTER TABLE big ALTER t SET STORAGE {storage}")
    db.execute("INSERT INTO big VALUES (%b)", [MATRIX])


@pytest.mark.parametrize("storage", ["external", "extended"])
def test_parts_of_a_toasted_value_are_read_and_assigned(db, storage):
    stored_matrix(db, storage)
    compressed = db.execute("SELECT pg_column_compression(t) IS NOT NULL FROM big").fetchone()
    assert compressed == (storage == "extended",)
    for expression, (expected, _) in READS.items():
        (part,) = db.execute(f"SELECT {expression} FROM big", binary=True).fetchone()
        np.testing.assert_array_equal(part, expected, strict=True, err_msg=expression)

    changed = MATRIX.copy()
    changed[:, 3] = MATRIX[0, :1001]
    query = "UPDATE big SET t[:][3] = t[0][:1001] RETURNING t"
    np.testing.assert_array_equal(db.execute(query, binary=True).fetchone()[0], changed)


def test_only_the_chunks_that_hold_a_part_are_fetched(db):
    stored_matrix(db, "external")
    counter = "SELECT pg_stat_get_xact_tuples_fetched(indexrelid) FROM pg_index, pg_class big"
    counter += " WHERE big.relname = 'big' AND indrelid = big.reltoastrelid"
    for expression, (_, is_compact) in READS.items():
        with db.transaction():
            (before,) = db.execute(counter).fetchone()
            db.execute(f"SELECT ndim({expression}) FROM big")
            chunks = db.execute(counter).fetchone()[0] - before
        # A row spans three chunks, and the matrix two thousand.
        assert 0 < chunks <= 13 if is_compact else chunks > 2000, expression
