"""resize by 'bilinear' and 'bicubic' gives Pillow's pixels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from oracle import codec

METHODS = {"bilinear": Image.Resampling.BILINEAR, "bicubic": Image.Resampling.BICUBIC}
SIZES = [
    ((375, 500), (224, 224)),
    ((7, 5), (30, 41)),
    ((40, 9), (11, 300)),
    ((16, 16), (16, 5)),
    ((1, 1), (3, 2)),
    ((33, 47), (1, 1)),
    # Pillow takes the axes of a very tall image in the other order.
    ((1001, 10), (20, 7)),
    ((1000, 10), (20, 7)),
    # More weights than are computed at a time.
    ((2, 70000), (2, 1)),
    ((2, 9), (2, 40000)),
]

pytestmark = pytest.mark.parametrize("method", METHODS)


def ours(db, image, shape, method):
    codec.register(db)
    query = "SELECT resize(%b, %s::int[], %s)"
    return db.execute(query, [image, list(shape), method], binary=True).fetchone()[0]


def pillows(image, shape, method):
    return np.asarray(Image.fromarray(image).resize(shape[::-1], METHODS[method]))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_one_channel_has_pillows_bits(db, rng, method, dtype):
    for before, after in SIZES + rng.integers(1, 60, (40, 2, 2)).tolist():
        image = rng.uniform(0, 256, before).astype(dtype)
        assert_array_equal(
            ours(db, image, after, method), pillows(image, after, method), strict=True
        )


def test_channels_may_be_first_or_last(db, rng, method):
    image = rng.choice(np.array([0, 255], np.uint8), (90, 120, 3))
    wanted = pillows(image, (32, 150), method)
    assert_array_equal(ours(db, image, (32, 150, 3), method), wanted)
    assert_array_equal(
        ours(db, image.transpose(2, 0, 1), (32, 150), method), wanted.transpose(2, 0, 1)
    )


def test_other_dtypes_become_floats_as_for_linear(db, rng, method):
    image = rng.integers(-100, 100, (20, 30))
    wanted = pillows(image.astype(np.float32), (7, 45), method)
    for dtype in (np.int8, np.int32, np.float16, np.float64):
        result = ours(db, image.astype(dtype), (7, 45), method)
        assert result.dtype == ours(db, image.astype(dtype), (7, 45), "linear").dtype
        assert_allclose(result, wanted, atol=1e-4)
