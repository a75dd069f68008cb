"""The model field for Django: queries, validation, forms and the admin."""

import html
import pickle
import re

import django
import numpy as np
import pytest
from django.conf import settings
from django.contrib import admin
from django.contrib.auth import get_user_model
from django.contrib.postgres.aggregates import ArrayAgg
from django.contrib.postgres.fields import ArrayField
from django.core import management, serializers
from django.core.exceptions import ValidationError
from django.db import DataError, connection, models, transaction
from django.db.models import (
    Avg,
    F,
    Func,
    Max,
    Min,
    OuterRef,
    StdDev,
    Subquery,
    Sum,
    Variance,
)
from django.db.models import (
    Q as Where,
)
from django.db.models.functions import Cast
from django.forms import modelform_factory
from django.test import Client
from django.urls import path

from oracle.dtypes import DTYPES
from oracle.expect import mismatch
from oracle.generate import edges
from tensor_client.django import (
    CosineDistance,
    L1Distance,
    L2Distance,
    MaxInnerProduct,
    Subscript,
    TensorField,
    TensorFlatIndex,
    TensorValue,
)

V = np.array([0.1, 2, -3], np.float32)
Q = np.array([1, 0.5, 4], np.float32)
M = np.arange(24, dtype=np.int16).reshape(2, 3, 4)

CONTRIB = ["admin", "auth", "contenttypes", "messages", "sessions"]
ADMIN_SETTINGS = {
    "INSTALLED_APPS": [f"django.contrib.{app}" for app in CONTRIB],
    "MIGRATION_MODULES": dict.fromkeys(CONTRIB),
    "MIDDLEWARE": [
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    "TEMPLATES": [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    "ALLOWED_HOSTS": ["testserver"],
    "SECRET_KEY": "for tests",
    "STATIC_URL": "/static/",
    "ROOT_URLCONF": None,
}


def databases(db):
    place = {"NAME": db.info.dbname, "HOST": db.info.host, "USER": db.info.user}
    return {"default": {"ENGINE": "django.db.backends.postgresql", **place}}


@pytest.fixture(scope="module")
def model(module_db):
    settings.configure(DATABASES=databases(module_db), **ADMIN_SETTINGS)
    django.setup()
    management.call_command("migrate", run_syncdb=True, verbosity=0)

    class Item(models.Model):
        id = models.IntegerField(primary_key=True)
        v = TensorField("float32", 3)
        small = TensorField(np.uint8, null=True, blank=True)
        anything = TensorField(null=True, blank=True)
        many = ArrayField(TensorField(), null=True, blank=True)
        masks = ArrayField(TensorField("uint8", 2), null=True, blank=True)
        numbers = ArrayField(models.FloatField(), null=True, blank=True)

        class Meta:
            app_label = "contenttypes"

    with connection.schema_editor() as editor:
        editor.create_model(Item)
    yield Item
    connection.close()


@pytest.fixture(scope="module")
def strict_model(model):
    class Strict(models.Model):
        one = TensorField("float32", 3, unique=True, default=V)
        pair = TensorField(db_default=np.int8([1, 2]))
        group = models.IntegerField(default=0)
        twice = models.GeneratedField(
            expression=F("one") * 2, output_field=TensorField("float32"), db_persist=True
        )

        class Meta:
            app_label = "contenttypes"
            constraints = [
                models.UniqueConstraint(fields=["pair", "group"], name="by_fields"),
                models.UniqueConstraint(F("one__0_2"), name="by_slice"),
                models.UniqueConstraint(fields=["pair"], condition=Where(group__gt=5), name="some"),
                models.CheckConstraint(condition=Where(one__1__lt=100), name="bounded"),
            ]

    with connection.schema_editor() as editor:
        editor.create_model(Strict)
    return Strict


@pytest.fixture
def strict(strict_model, items):
    return strict_model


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


def assert_all_same(got, wanted):
    assert [mismatch(*pair) for pair in zip(got, wanted, strict=True)] == [None] * len(wanted)


def test_every_aggregate_gives_an_array_or_none(items):
    items.create(id=2, v=Q)
    both = np.stack([V, Q])
    wanted = {Sum: np.sum, Avg: np.mean, Min: np.min, Max: np.max, StdDev: np.std, Variance: np.var}
    for aggregate, function in wanted.items():
        got = items.aggregate(it=aggregate("v"))["it"]
        np.testing.assert_allclose(got, function(both, axis=0), rtol=1e-6)
        assert items.filter(id=0).aggregate(it=aggregate("v"))["it"] is None
    assert mismatch(items.filter(id=0).aggregate(it=Sum("v", default=Q))["it"], Q) is None


def test_other_operands_of_a_distance(items):
    items.update(numbers=[3, 4, 0])
    own = Subquery(items.filter(id=OuterRef("id")).values("v"))
    distances = [
        L2Distance("v", None),
        L2Distance("v", own),
        L2Distance(Cast("numbers", TensorField()), [0, 0, 0]),
        L2Distance(Cast("v", TensorField("float16", 3)), V.astype(np.float16)),
    ]
    assert items.values_list(*distances).get() == (None, 0, 5, 0)
    product = Func("v", TensorValue(np.eye(3, dtype=np.float32)), function="matmul")
    assert mismatch(items.values_list(product, flat=True).get(), V) is None


def test_get_or_create_finds_an_array(items):
    assert items.get_or_create(v=V, defaults={"id": 2}) == (items.get(id=1), False)
    assert items.get_or_create(v=Q, defaults={"id": 2})[1]


def test_a_fields_array_computes_as_a_plain_one(items):
    item = pickle.loads(pickle.dumps(items.get()))
    assert repr(item.v) == repr(V)
    assert {type(x) for x in (item.v + 1, item.v == V, item.v != V, np.exp(item.v))} == {np.ndarray}
    assert type(item.v.sum()) is np.float32
    assert (item.v == [0, 2, 0]).tolist() == [False, True, False]
    with pytest.raises(ValueError, match="ambiguous"):
        bool(item.v == V)
    item.v += 1
    item.v[0] = 7
    item.save()
    assert items.get().v.tolist() == [7, 3, -2]


def test_subscripts_in_lookups_and_expressions_are_numpys(items):
    items.update(anything=M)
    wanted = {
        F("anything__1"): M[1],
        F("anything__1__0_2"): M[1][0:2],
        F("anything__1_2__0__-1"): M[1:2][0][-1],
        F("anything__0__1__-3_-1"): M[0, 1, -3:-1],
        F("anything")[1:]: M[1:],
        F("v")[:2] * 2: V[:2] * 2,
        Subscript(F("v") + 1, -1): (V + 1)[-1],
        Subscript(TensorValue(Q), 1): Q[1],
    }
    for key in np.s_[:, 2], np.s_[1, ::-2, 1:], np.s_[::-1, 0, 1::2], np.s_[:, np.int64(1), :-1]:
        wanted[Subscript("anything", key)] = M[key]
    assert_all_same(items.values_list(*wanted).get(), [*wanted.values()])

    items.create(id=2, v=Q)
    assert items.get(v__0__gt=0.5).id == items.get(v__0_2=[1, 0.5]).id == 2
    assert items.get(v__0__lte=0.1).id == items.get(v__0_2=[0.1, 2]).id == items.get(v__1=2).id == 1
    assert items.get(v__0=0.1).id == items.get(v=np.array([0.1, 2, -3])).id == 1
    assert items.get(v__2__range=(-4, 0)).id == items.get(anything__1__2__3=23).id == 1
    assert [*items.order_by("v__1").values_list("id", flat=True)] == [2, 1]
    groups = items.values("v__0_1").annotate(total=Sum("v__1_3")).order_by("v__0_1")
    assert_all_same([group["total"] for group in groups], [V[1:], Q[1:]])


@pytest.mark.parametrize("key", ["0]; --", 0.5, True, None, ..., [0, 1], np.s_[:"1"]])
def test_only_integers_reach_a_subscript(items, key):
    with pytest.raises(TypeError, match="subscript"):
        items.values_list(Subscript("v", key)).get()


def test_array_fields_of_tensors_come_back_as_lists(items, model):
    arrays = [*map(edges, DTYPES), M, np.zeros((2, 0), np.int8), np.array(2), np.array([1]), None]
    items.update(many=arrays, masks=[[1, 2], np.float32([3, 4])])
    item = items.get()
    assert_all_same(item.many, arrays)
    assert_all_same(item.masks, np.uint8([[1, 2], [3, 4]]))
    [copy] = serializers.deserialize("json", serializers.serialize("json", [item]))
    assert_all_same(copy.object.many, arrays)

    assert items.get(masks__contains=[np.uint8([3, 4])], masks__len=2, masks__1__0=3) == item
    assert mismatch(items.values_list("masks__1", flat=True).get(), np.uint8([3, 4])) is None
    items.bulk_create([model(id=2, v=Q, many=[])])
    assert items.get(id=2).many == []
    assert_all_same(items.aggregate(all=ArrayAgg("v", order_by="id"))["all"], [V, Q])
    nested = items.filter(id=1).aggregate(all=ArrayAgg("masks"))["all"]
    assert np.array(nested).tolist() == [[[1, 2], [3, 4]]]
    with pytest.raises(DataError), transaction.atomic():
        items.update(masks=[[1.5, 2]])


@pytest.mark.parametrize(("name", "query"), [("v", Q), ("v__0_2", Q[:2])])
def test_a_search_uses_a_flat_index_on_a_field_or_a_slice(items, model, name, query):
    items.bulk_create(model(id=i, v=Q * i) for i in range(2, 2000))
    with connection.schema_editor() as editor:
        editor.add_index(model, TensorFlatIndex(F(name), name="flat"))
        editor.execute(f"ANALYZE {model._meta.db_table}")
    nearest = items.order_by(L2Distance(name, query * 7.1))[:2]
    assert "flat" in nearest.explain().split()
    assert [item.id for item in nearest] == [7, 8]


def errors_of(instance):
    try:
        instance.full_clean()
    except ValidationError as error:
        return " ".join(error.messages)
    return ""


def test_full_clean_checks_uniqueness_and_constraints(strict):
    stored = strict.objects.create(pair=M, group=6)
    assert errors_of(stored) == errors_of(strict.objects.get()) == ""
    assert errors_of(strict(one=Q, pair=M)) == errors_of(strict(one=Q, pair=np.array(1))) == ""
    for same in V, [0.1, 2, -3], np.array([0.1, 2, -3]):
        assert "this One already exists" in errors_of(strict(one=same, pair=Q))
    assert "Pair and Group already exists" in errors_of(strict(one=Q, pair=M, group=6))
    assert errors_of(strict(one=[0.1, 2, 9], pair=Q)) == "Constraint “by_slice” is violated."
    assert errors_of(strict(one=Q, pair=M, group=7)) == "Constraint “some” is violated."
    assert errors_of(strict(one=Q * 1000, pair=Q)) == "Constraint “bounded” is violated."

    with pytest.raises(ValidationError, match="already exists"):
        strict(one=V, pair=Q).validate_unique()
    with pytest.raises(ValidationError, match="already exists"):
        strict(one=Q, pair=M, group=6).validate_constraints()


@pytest.mark.parametrize(
    "values",
    [
        {"small": [1.5]},
        {"small": [256]},
        {"small": [-1]},
        {"small": [np.nan]},
        {"v": [1e39, 0, 0]},
        {"anything": "int8:[1.5]"},
        {"masks": [[1, 2.5]]},
    ],
)
def test_full_clean_refuses_what_the_dtype_cannot_hold(items, model, values):
    assert "cannot hold" in errors_of(model(**{"id": 2, "v": V, **values}))


def test_an_update_can_set_the_databases_default(strict):
    strict.objects.create(pk=1, pair=M)
    strict(pk=1).save()
    assert mismatch(strict.objects.get().pair, np.int8([1, 2])) is None


def test_each_instance_has_its_own_default(strict):
    first = strict()
    first.one += 1
    assert mismatch(strict().one, np.float32([0.1, 2, -3])) is None
    first.save()
    assert_all_same([first.pair, first.twice], [np.int8([1, 2]), (V + 1) * 2])


@pytest.fixture(scope="module")
def site(model, strict_model):
    site = admin.AdminSite()

    @admin.register(model, site=site)
    class ItemAdmin(admin.ModelAdmin):
        list_display = ["id", "v", "small", "anything", "many", "first_two"]
        list_editable = ["small"]
        list_filter = ["v"]

        def first_two(self, item):
            return item.v[:2]

    @admin.register(strict_model, site=site)
    class StrictAdmin(admin.ModelAdmin):
        list_display = ["one", "twice"]
        readonly_fields = ["pair", "twice"]

    settings.ROOT_URLCONF = type("Urls", (), {"urlpatterns": [path("admin/", site.urls)]})


@pytest.fixture
def client(site, items):
    client = Client()
    client.force_login(get_user_model().objects.create_superuser("admin"))
    return client


def page(client, address):
    response = client.get(f"/admin/contenttypes/{address}")
    assert response.status_code == 200
    return html.unescape(response.content.decode())


def text_areas(text):
    """What a browser would send back."""
    return dict(re.findall(r'<textarea name="(.*?)".*?>\n(.*?)</textarea>', text, re.DOTALL))


def test_the_admin_lists_filters_and_edits_in_the_list(client, items):
    items.update(anything=np.zeros(0), many=[V, Q], small=[1, 2])
    items.create(id=2, v=Q, anything=np.array(0))
    listed = page(client, "item/?o=2")
    cells = re.findall(r'<td class="field-(?:v|anything|many|first_two)">(.*?)<', listed)
    assert cells == [*map(str, [V, [], f"{V}, {Q}", V[:2], Q, 0, "-", Q[:2]])]

    [by_v, _] = re.findall(r'href="(\?[^"]*\bv=[^"]*)"', listed)
    assert re.findall(r'class="field-v">(.*?)<', page(client, f"item/{by_v}")) == [str(V)]

    form = text_areas(listed) | {"form-1-small": "[[7]]", "form-0-id": 1, "form-1-id": 2}
    form |= {"form-TOTAL_FORMS": 2, "form-INITIAL_FORMS": 2, "_save": "Save"}
    assert client.post("/admin/contenttypes/item/?o=2", form).status_code == 302
    small = items.order_by("id").values_list("small", flat=True)
    assert_all_same(small, [np.uint8([1, 2]), np.uint8([[7]])])


@pytest.mark.parametrize("array", [V, M, np.zeros((0, 2), np.int8), np.float16([np.nan, np.inf])])
def test_saving_an_untouched_admin_form_changes_nothing(client, items, array):
    items.update(anything=array, many=[array, V])
    form = text_areas(page(client, "item/1/change/")) | {"id": 1}
    assert client.post("/admin/contenttypes/item/1/change/", form).status_code == 302
    item = items.get()
    assert_all_same([item.v, item.small, item.anything, *item.many], [V, None, array, array, V])
    assert "No fields changed" in page(client, "item/1/history/")


def test_the_admin_adds_shows_read_only_fields_and_reports_errors(client, strict):
    form = text_areas(page(client, "strict/add/")) | {"group": 0}
    assert client.post("/admin/contenttypes/strict/add/", form).status_code == 302
    shown = page(client, f"strict/{strict.objects.get().pk}/change/")
    assert re.findall(r'<div class="readonly">(.*?)<', shown) == ["[1 2]", str(V * 2)]
    assert str(V * 2) in page(client, "strict/")

    complaints = {form["one"]: "already exists", "[1, 2]": "shape", "[1e39, 0, 0]": "cannot hold"}
    for text, complaint in (complaints | {"[" * 100_000: "Enter numbers"}).items():
        response = client.post("/admin/contenttypes/strict/add/", form | {"one": text})
        assert complaint in response.content.decode()
