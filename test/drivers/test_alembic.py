"""What Alembic's autogenerate writes runs, and leaves it nothing more to write."""

import alembic.command
import alembic.config
import pytest
import sqlalchemy as sa

from tensor_client.sqlalchemy import Tensor

ENV = """
from alembic import context
from tensor_client.alembic import compare_type, render_item

with context.config.attributes["engine"].begin() as connection:
    context.configure(
        connection=connection,
        target_metadata=context.config.attributes["metadata"],
        compare_type=compare_type,
        render_item=render_item,
    )
    context.run_migrations()
"""


@pytest.fixture
def config(db, tmp_path):
    config = alembic.config.Config(tmp_path / "alembic.ini")
    alembic.command.init(config, str(tmp_path / "migrations"))
    (tmp_path / "migrations/env.py").write_text(ENV)
    url = f"postgresql+psycopg://{db.info.user}@/{db.info.dbname}?host={db.info.host}"
    config.attributes["engine"] = sa.create_engine(url, poolclass=sa.NullPool)
    return config


def images(column_type):
    return sa.Table("images", sa.MetaData(), sa.Column("pixels", column_type))


def migrate(config, table):
    config.attributes["metadata"] = table.metadata
    alembic.command.revision(config, autogenerate=True)
    alembic.command.upgrade(config, "head")
    alembic.command.check(config)


@pytest.mark.parametrize(("wrap", "suffix"), [(lambda item: item, ""), (sa.ARRAY, "[]")])
def test_migrations_follow_the_dtype_and_the_shape(db, config, wrap, suffix):
    def declared():
        query = "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attname = 'pixels'"
        return db.execute(query).fetchone()[0]

    for column_type, name in [
        (Tensor("float32", 4), "tensor(float32,4)"),
        (Tensor("float32", (-1, 2)), "tensor(float32,-1,2)"),
        (Tensor(), "tensor"),
    ]:
        migrate(config, images(wrap(column_type)))
        assert declared() == name + suffix
    alembic.command.downgrade(config, "-1")
    assert declared() == "tensor(float32,-1,2)" + suffix


def test_flat_indexes_are_written_reflected_and_removed(config):
    table = images(Tensor("float32", 4))
    pixels = table.c.pixels
    flat = {"postgresql_using": "tensor_flat"}
    sa.Index("whole", pixels, **flat)
    sa.Index("some", pixels, **flat, postgresql_where=pixels[:1] > 0)
    sa.Index("head", pixels[:2], **flat)
    sa.Index("unit", sa.func.l2_normalize(pixels), **flat)
    migrate(config, table)

    def reflected():
        found = sa.Table("images", sa.MetaData(), autoload_with=config.attributes["engine"])
        return {index.name: index.kwargs["postgresql_using"] for index in found.indexes}

    assert reflected() == dict.fromkeys(["whole", "some", "head", "unit"], "tensor_flat")
    migrate(config, images(Tensor("float32", 4)))
    assert reflected() == {}
    alembic.command.downgrade(config, "-1")
    assert reflected() == dict.fromkeys(["whole", "some", "head", "unit"], "tensor_flat")
