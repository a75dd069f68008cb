"""What `makemigrations` writes runs, and leaves it nothing more to write."""

import sys
import textwrap

import pytest

from harness import ROOT, run

IMPORTS = """
import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from tensor_client.django import *
"""
PROGRAM = """
import django, django.core.management as management
django.setup()
for words in ("makemigrations shop --noinput", "migrate", "makemigrations --check"):
    management.call_command(*words.split())
"""


@pytest.fixture
def migrate_to(empty_db, tmp_path):
    """Migrates a project whose one model has this body."""
    (tmp_path / "shop/migrations").mkdir(parents=True)
    (tmp_path / "shop/migrations/__init__.py").touch()
    (tmp_path / "shop/migrations/0001_extension.py").write_text(
        "from django.db import migrations\n"
        "from tensor_client.django import TensorExtension\n"
        "class Migration(migrations.Migration): operations = [TensorExtension()]\n"
    )
    info = empty_db.info
    database = {"NAME": info.dbname, "HOST": info.host, "USER": info.user}
    database["ENGINE"] = "django.db.backends.postgresql"
    (tmp_path / "site_settings.py").write_text(
        f"DATABASES = {{'default': {database}}}\nINSTALLED_APPS = ['shop']\n"
    )
    environment = {
        "PYTHONPATH": f"{ROOT}/clients/python/src",
        "DJANGO_SETTINGS_MODULE": "site_settings",
    }

    def migrate(body):
        body = textwrap.indent(textwrap.dedent(body), "    ")
        (tmp_path / "shop/models.py").write_text(f"{IMPORTS}class Image(models.Model):\n{body}")
        run(sys.executable, "-c", PROGRAM, cwd=tmp_path, env=environment)

    return migrate


def test_migrations_make_the_extension_and_follow_the_field(migrate_to, empty_db, tmp_path):
    query = "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attname = 'pixels'"
    migrate_to("pixels = TensorField('uint8', 4)")
    assert empty_db.execute(query).fetchone() == ("tensor(uint8,4)",)
    migrate_to("pixels = TensorField('float32', (None, 2))")
    assert empty_db.execute(query).fetchone() == ("tensor(float32,-1,2)",)
    [written] = tmp_path.glob("shop/migrations/0003*.py")
    assert "tensor_client.django.TensorField(" in written.read_text()


def test_arrays_in_defaults_and_expressions_keep_their_dtype_and_shape(migrate_to, empty_db):
    migrate_to("pass")
    empty_db.execute("INSERT INTO shop_image VALUES (1)")
    migrate_to("""
        v = TensorField("float32", 2, default=np.array([3, 4]))
        odd = TensorField(default=np.float16([[0.1, np.nan]]))
        empty = TensorField(default=np.zeros((0, 2), np.int8))
        listed = TensorField(default=list(np.float32([1, 2])))
        served = TensorField(db_default=np.uint8([7]))
        many = ArrayField(TensorField("int8"), default=list)
        far = models.GeneratedField(
            expression=L2Distance("v", np.float32([0, 0])),
            output_field=models.FloatField(),
            db_persist=True,
        )
        flipped = models.GeneratedField(
            expression=Subscript(F("v") - TensorValue(np.float32([1, 1])), np.s_[::-1]),
            output_field=TensorField(),
            db_persist=True,
        )
        class Meta:
            constraints = [models.CheckConstraint(condition=Q(v__0__gt=0), name="positive")]
    """)
    query = "SELECT v, odd, empty, listed, served, many, far, flipped FROM shop_image"
    assert empty_db.execute(query).fetchone() == (
        *("float32:[3.0,4.0]", "float16:[[0.1,NaN]]", "int8(0,2):[]", "float32:[1.0,2.0]"),
        *("uint8:[7]", "{}", 5, "float32:[3.0,2.0]"),
    )


def test_flat_indexes_are_written_and_removed(migrate_to, empty_db):
    query = """SELECT substring(indexdef FROM 'USING (.*)') FROM pg_indexes
        WHERE indexdef LIKE '%USING tensor_flat%'"""
    migrate_to("""
        v = TensorField("float32", 4)
        class Meta:
            indexes = [
                TensorFlatIndex(fields=["v"]),
                TensorFlatIndex(F("v__0_2"), name="head", condition=Q(id__gt=7)),
            ]
    """)
    made = {definition for (definition,) in empty_db.execute(query)}
    assert made == {"tensor_flat (v)", "tensor_flat ((v[0:2])) WHERE (id > 7)"}
    migrate_to("v = TensorField('float32', 4)")
    assert empty_db.execute(query).fetchall() == []
