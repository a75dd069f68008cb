"""Tells `func` which calls give a tensor. Any other call of these names stays as it was."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import ARRAY, Function, Integer, String
from sqlalchemy.sql.functions import _registry, register_function

from tensor_client.sqlalchemy.types import Tensor, item_type

# These give a tensor whatever they take.
_CONSTRUCTORS = """
    encode_hashed encode_multi_hot encode_one_hot encode_row model_parameter one_hot onnx_embed
    onnx_output onnx_predict onnx_predict_row onnx_tokenize predict_proba tensor_agg tensor_arange
    tensor_comparand tensor_eye tensor_features tensor_from_bit tensor_from_bytes tensor_from_npy
    tensor_full tensor_fused tensor_linspace tensor_ones tensor_randn tensor_random
    tensor_scatter_agg tensor_state_avg tensor_state_correlation tensor_state_count_nan
    tensor_state_covariance tensor_state_max tensor_state_min tensor_state_nanavg
    tensor_state_nanmax tensor_state_nanmin tensor_state_nanstddev_pop tensor_state_nanstddev_samp
    tensor_state_nansum tensor_state_stddev_pop tensor_state_stddev_samp tensor_state_sum
    tensor_state_var_pop tensor_state_var_samp tensor_state_weighted_avg tensor_zeros to_tensor
"""
# These give one if they take one. SQLAlchemy already knows that of sum, min and max.
_TRANSFORMS = """
    abs acos argsort argwhere around asin astype atan atan2 avg bincount broadcast_to bucketize ceil
    cholesky clip compress concatenate conv2d convolve correlation cos cosh count_nan covariance
    cumprod cumsum diag diff einsum equal erf exp expand_dims expm1 fill_batch_like fill_like
    fill_nan flatten flip floor floor_divide fmod frames full_like gelu gemm greater greater_equal
    histogram if_else interp inv irfft isclose isfinite isinf isnan l2_normalize layer_norm less
    less_equal linear ln log10 log1p log2 log_softmax logical_and logical_not logical_or logical_xor
    lstsq matmul maximum median minimum nan_to_num nanavg nanmax nanmedian nanmin nanquantiles
    nanstddev_pop nanstddev_samp nansum not_equal ones_like outer_product packbits pad pad_with
    pairwise_distance power power_spectrum quantiles reduce_quantiles reduce_to_1d relu remainder
    reshape reshape_like resize roll round scatter scatter_add sigmoid sign sin sinh slice
    sliding_window softmax softplus solve sort sqrt square squeeze stack stddev stddev_pop
    stddev_samp take take_along_axis tan tanh tile transform transpose trunc unpackbits var_pop
    var_samp variance weighted_avg zeros_like
"""
# These give one if they take an axis, and otherwise a single SQL value.
_REDUCTIONS = """
    argmax argmin count_nonzero norm reduce_all reduce_any reduce_logsumexp reduce_max reduce_mean
    reduce_median reduce_min reduce_prod reduce_quantile reduce_std reduce_sum reduce_var
"""


def _takes_tensor(call: Function[Any]) -> bool:
    # An argument that is text() has no type.
    return any(item_type(getattr(argument, "type", None)) for argument in call.clauses)


def _takes_axis(call: Function[Any]) -> bool:
    place = 2 if call.name == "reduce_quantile" else 1
    return _takes_tensor(call) and any(
        isinstance(getattr(axis, "type", None), Integer | String | ARRAY)
        or isinstance(getattr(axis, "value", None), list)
        for axis in [*call.clauses][place : place + 1]
    )


def _register(name: str, gives_tensor: Callable[[Function[Any]], bool]) -> None:
    # Another library may have this name, as hstore has `slice`. It keeps the calls on other types.
    other = _registry["_default"].pop(name, None)

    def call(*arguments: Any, **options: Any) -> Function[Any]:
        plain: Function[Any] = Function(name, *arguments, **options)
        if other and not _takes_tensor(plain):
            return other(*arguments, **options)
        if options.get("type_") is None and gives_tensor(plain):
            plain.type = Tensor()
        return plain

    register_function(name, call)  # type: ignore[arg-type]


for _names, _rule in [
    (_CONSTRUCTORS, lambda call: True),
    (_TRANSFORMS, _takes_tensor),
    (_REDUCTIONS, _takes_axis),
]:
    for _name in _names.split():
        _register(_name, _rule)
