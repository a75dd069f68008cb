import pytest

from oracle import codec


@pytest.fixture
def db(db):
    """The usual connection, with tensor_onnx, and NumPy arrays for tensors."""
    db.execute("CREATE EXTENSION tensor_onnx")
    codec.register(db)
    return db
