"""Reading what a connection says of its GPU."""

FALLBACK_LINE = "using the CPU instead of the GPU"

# Enough work, with little data, that `auto` opens the device for it; every element is 2048.
HEAVY = """
    SELECT reduce_min(p), reduce_max(p)
    FROM matmul(tensor_ones('{2048,2048}'), tensor_ones('{2048,2048}')) p
"""


def stats(db):
    return {name: int(value) for name, value in db.execute("SELECT * FROM tensor_stats()")}


def device_name(db):
    return db.execute("SELECT value FROM tensor_info() WHERE name = 'gpu'").fetchone()[0]


def value(db, query, *parameters):
    return db.execute(query, parameters or None).fetchone()[0]
