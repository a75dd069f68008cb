"""A frame whose start moves gives what aggregating its rows afresh gives, without doing so."""

import psycopg
import pytest

from harness.queries import value

NAMES = "sum avg min max var_pop stddev nansum nanavg nanmin nanmax nanstddev_samp count_nan"
CALLS = [f"{name}(t)" for name in NAMES.split()] + ["weighted_avg(t, weight)"]
# Ordinary rows, with now and then a NULL, another dtype, or a value that subtraction cannot undo.
SERIES = """
    CREATE TABLE series AS
    SELECT i, i / 150 AS part, i + i / 40 * 30 AS moment, nullif(i % 13, 0) AS weight,
        CASE WHEN i % 17 = 0 OR i BETWEEN 200 AND 205 THEN NULL
             WHEN i % 29 = 0 THEN scatter(v, i % 3, ('[NaN,Infinity,1e300,-1e150]'::tensor)[i % 4])
             WHEN i BETWEEN 60 AND 90 THEN astype(v * 9, 'int16')
             WHEN i BETWEEN 91 AND 110 THEN astype(v, 'float32')
             ELSE v END AS t
    FROM generate_series(1, 260) i, tensor_randn(ARRAY[{width}], i) v
"""
FRAMES = [
    "ORDER BY i ROWS CURRENT ROW",
    "ORDER BY i ROWS 1 PRECEDING",
    "ORDER BY i ROWS 24 PRECEDING",
    "ORDER BY i ROWS BETWEEN 70 PRECEDING AND 9 FOLLOWING",
    "ORDER BY i ROWS BETWEEN 2 FOLLOWING AND 7 FOLLOWING",
    "PARTITION BY part ORDER BY i ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
    "ORDER BY moment RANGE 35 PRECEDING",
    "ORDER BY i / 7 GROUPS 3 PRECEDING",
]


# A long frame of the wider rows keeps only some of its states.
@pytest.fixture(scope="module", params=[3, 600])
def series(request, module_db):
    module_db.execute("DROP TABLE IF EXISTS series")
    module_db.execute(SERIES.format(width=request.param))
    return module_db


@pytest.mark.parametrize("frame", FRAMES)
def test_a_moving_frame_agrees_with_a_fresh_one(series, frame):
    """PostgreSQL aggregates each frame afresh if the call has a volatile function."""
    moving = ", ".join(f"{call} OVER w" for call in CALLS)
    fresh = ", ".join(f"{call} FILTER (WHERE random() < 2) OVER w" for call in CALLS)
    query = f"""
        SELECT count(a), array_agg((i, n, a[:3], b[:3])::text) FILTER (WHERE NOT coalesce(
            dtype(a) = dtype(b) AND isnan(a) = isnan(b) AND allclose(
                fill_nan(a, 0), fill_nan(b, 0),
                CASE dtype(a) WHEN 'float32' THEN 2e-7 ELSE 1e-12 END, 1e-12),
            a IS NULL AND b IS NULL))
        FROM (SELECT i, ARRAY[{moving}] AS moving, ARRAY[{fresh}] AS fresh
              FROM series WINDOW w AS ({frame})) frames,
            unnest(moving, fresh) WITH ORDINALITY pairs(a, b, n)"""
    answers, disagreements = series.execute(query).fetchone()
    assert answers > 2000
    assert disagreements is None


def test_each_row_is_read_on_entering_and_on_leaving_and_no_more(db):
    db.execute("""
        CREATE SEQUENCE reads;
        CREATE FUNCTION counted(i int) RETURNS tensor STABLE LANGUAGE plpgsql
            AS $$ BEGIN PERFORM nextval('reads'); RETURN i::tensor; END $$""")
    query = "SELECT max(counted(i)) OVER (ROWS 99 PRECEDING) FROM generate_series(1, 300) i"
    assert len(db.execute(query).fetchall()) == 300
    assert value(db, "SELECT currval('reads')") == 300 + 200


def test_only_the_rows_of_one_frame_need_one_shape(db):
    query = "SELECT sum(t) OVER (ROWS 1 PRECEDING)::text FROM unnest(%s::tensor[]) t"
    rows = db.execute(query, [["[1]", "[2]", None, "3", "4"]]).fetchall()
    assert rows == [("[1]",), ("[3]",), ("[2]",), ("3",), ("7",)]
    with pytest.raises(psycopg.DataError, match=r"shapes \(1\) and \(\)"):
        db.execute(query, [["[1]", "[2]", "3"]])


@pytest.mark.slow
def test_a_frame_too_large_to_keep_is_aggregated_afresh(db):
    """Each row takes 40 MB, so a frame of 15 passes the limit."""
    query = """
        SELECT item(max(tensor_full('{5000000}', -i)) OVER (ROWS 14 PRECEDING), 0)
        FROM generate_series(1, 18) i"""
    assert [x for (x,) in db.execute(query)] == [-1] * 15 + [-2, -3, -4]
