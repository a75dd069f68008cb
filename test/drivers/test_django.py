"""The model field for Django, its expressions and its migration operation."""

import sys

import django
import numpy as np
import pytest
from django.conf import settings
from django.core import serializers
from django.core.exceptions import ValidationError
from django.db import DataError, connection, models, transaction
from django.db.models import Avg, F
from django.forms import modelform_factory

from harness import ROOT, run
from oracle.dtypes import DTYPES
from oracle.expect import mismatch
from oracle.generate import edges
from tensor_client.django import (
    CosineDistance,
    L1Distance,
    L2Distance,
    MaxInnerProduct,
    TensorField,
    TensorValue,
)

V = np.array([0.1, 2, -3], np.float32)
Q = np.array([1, 0.5, 4], np.float32)


def databases(db):
    place = {"NAME": db.info.dbname, "HOST": db.info.host, "USER": db.info.user}
    return {"default": {"ENGINE": "django.db.backends.postgresql", **place}}


@pytest.fixture(scope="module")
def model(module_db):
    settings.configure(
        DATABASES=databases(module_db), INSTALLED_APPS=["django.contrib.contenttypes"]
    )
    django.setup()

    class Item(models.Model):
        id = models.IntegerField(primary_key=True)
        v = TensorField("float32", 3)
        small = TensorField(np.uint8, null=True, blank=True)
        anything = TensorField(null=True, blank=True)

        class Meta:
            app_label = "contenttypes"

    with connection.schema_editor() as editor:
        editor.create_model(Item)
    yield Item
    connection.close()


@pytest.fixture
def items(model):
    with transaction.atomic():
        model.objects.create(id=1, v=V)
        yield model.objects
        transaction.set_rollback(True)


def test_every_dtype_comes_back_the_same(items, model):
    arrays = [*map(edges, DTYPES), np.zeros((2, 0, 3), np.int8), np.array(1.5, np.float16)]
    items.bulk_create(model(id=i, v=[1, 2, 3], anything=a) for i, a in enumerate(arrays, 2))
    first, *others = items.order_by("id").values_list("anything", flat=True)
    assert first is None
    assert not any(mismatch(*pair) for pair in zip(others, arrays, strict=True))


def test_arithmetic_and_aggregates_give_arrays(items):
    items.update(v=(10 - F("v")) * 0.5 + TensorValue(Q))
    wanted = (10 - V) * 0.5 + Q
    assert mismatch(items.annotate(half=F("v") / 2).get().half, wanted / 2) is None
    assert mismatch(items.aggregate(mean=Avg("v"))["mean"], wanted) is None


def test_distances_filter_and_order(items):
    distances = {
        L2Distance("v", Q): np.linalg.norm(V - Q),
        L1Distance("v", Q.tolist()) + 1: np.abs(V - Q).sum() + 1,
        CosineDistance(Q, F("v")): 1 - V @ Q / np.linalg.norm(V) / np.linalg.norm(Q),
        MaxInnerProduct(F("v") + 1, "v"): -((V + 1) @ V),
    }
    assert items.values_list(*distances).get() == pytest.approx([*distances.values()])
    items.create(id=2, v=Q)
    items.create(id=3, v=Q + 1)
    near = items.alias(distance=L2Distance("v", Q)).filter(distance__lt=5).order_by("-distance")
    assert [item.id for item in near] == [3, 2]
    assert (items.get(v=[0.1, 2, -3]).id, items.get(v=Q).id) == (1, 2)
    assert items.get(v__in=[Q, V * 2]).id == 2


def test_bulk_update_converts_as_assignment_does(items):
    item = items.get()
    item.small = np.array([[1.0, 255]])
    items.bulk_update([item], ["small", "v"])
    assert mismatch(items.get().small, np.array([[1, 255]], np.uint8)) is None
    item.small = [1.5]
    with pytest.raises(DataError), transaction.atomic():
        items.bulk_update([item], ["small"])


@pytest.mark.parametrize("format", ["json", "xml"])
def test_fixtures_keep_every_bit(items, format):
    items.update(anything=edges(np.dtype("float16")))
    [copy] = serializers.deserialize(format, serializers.serialize(format, items.all()))
    assert mismatch(copy.object.anything, edges(np.dtype("float16"))) is None
    assert mismatch(copy.object.v, V) is None
    assert copy.object.small is None


def test_validation_and_forms(items, model):
    item = items.get()
    item.full_clean()
    with pytest.raises(ValidationError, match=r"shape \(3,\), not \(2,\)"):
        model(id=2, v=V[:2]).full_clean()

    form = modelform_factory(model, fields=["v", "small"])
    shown = form(instance=item)["v"].value()
    assert not form({"v": shown}, instance=item).has_changed()
    disabled = form({}, instance=items.get())
    disabled.fields["v"].disabled = True
    assert disabled.is_valid()
    for text in ("[1, 2", '["a", "b", "c"]', "[[1], [2, 3]]", "[1, 2]", ""):
        assert list(form({"v": text}, instance=items.get()).errors) == ["v"], text
    form({"v": "[1, 0.5, 4]"}, instance=item).save()
    assert mismatch(items.get().v, Q) is None


def test_migrations_make_the_extension_and_follow_the_field(empty_db, tmp_path):
    (tmp_path / "shop/migrations").mkdir(parents=True)
    (tmp_path / "shop/migrations/__init__.py").touch()
    (tmp_path / "shop/migrations/0001_extension.py").write_text(
        "from django.db import migrations\n"
        "from tensor_client.django import TensorExtension\n"
        "class Migration(migrations.Migration): operations = [TensorExtension()]\n"
    )
    (tmp_path / "site_settings.py").write_text(
        f"DATABASES = {databases(empty_db)}\nINSTALLED_APPS = ['shop']\n"
    )
    program = (
        "import django, django.core.management as management; django.setup()\n"
        "for words in ('makemigrations shop', 'migrate', 'makemigrations --check'):\n"
        "    management.call_command(*words.split())"
    )
    environment = {
        "PYTHONPATH": f"{ROOT}/clients/python/src",
        "DJANGO_SETTINGS_MODULE": "site_settings",
    }

    def migrate_to(arguments):
        (tmp_path / "shop/models.py").write_text(
            "from django.db import models\n"
            "from tensor_client.django import TensorField\n"
            f"class Image(models.Model): pixels = TensorField({arguments})\n"
        )
        run(sys.executable, "-c", program, cwd=tmp_path, env=environment)
        query = "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attname = 'pixels'"
        return empty_db.execute(query).fetchone()[0]

    assert migrate_to("'uint8', 4") == "tensor(uint8,4)"
    assert migrate_to("'float32', (None, 2)") == "tensor(float32,-1,2)"
