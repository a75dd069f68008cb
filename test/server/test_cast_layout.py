"""The jsonb and numeric[] that the casts lay out themselves are, byte for byte, PostgreSQL's."""

import pytest

from harness.queries import value

TENSORS = [
    *(f"'{text}'::tensor" for text in ["1.5", "true", "NaN", "[[NaN,1e300],[-Infinity,0]]"]),
    *(f"tensor_ones('{{{shape}}}', 'bool')" for shape in ["0", "0,2", "2,0", "40,3,0,2", "33,65"]),
    "ln(tensor_randn('{34,2,67}', 1))",
    "astype(tensor_randn('{100}', 2) * 1e6, 'int32')",
]


def same_bytes(db, ours, theirs):
    return value(db, f"SELECT record_image_eq(ROW({ours}), ROW({theirs}))")


@pytest.mark.parametrize("tensor", TENSORS)
def test_a_cast_gives_the_bytes_that_reading_its_text_gives(module_db, tensor):
    assert same_bytes(module_db, f"{tensor}::jsonb", f"{tensor}::json::text::jsonb")
    assert same_bytes(module_db, f"{tensor}::numeric[]", f"{tensor}::numeric[]::text::numeric[]")
    assert same_bytes(module_db, f"{tensor}::jsonb::tensor", f"{tensor}::jsonb::text::tensor")
