"""What each element-wise operation should give."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from oracle.dtypes import BOOL, FLOAT64, INT64, WIDE, is_float, limits, widen, working_dtype
from oracle.expect import Near, Refusal, refuse_where, within_ulps
from oracle.model import Operand, as_array, astype, common_dtype, is_weak, round_to
from oracle.runner import EXTRA_SETTINGS

Compute = Callable[..., Any]

# Extra settings send the work to a GPU, whose maths library promises less than SLEEF.
LIBRARY_ULPS = 4 if EXTRA_SETTINGS else 1
COMPOSITE_ULPS = 8 if EXTRA_SETTINGS else 4


@dataclass(frozen=True)
class Operation:
    """`sql` has a `{}` for each operand, and `model` maps operands to the expected answer."""

    sql: str
    model: Compute

    @np.errstate(all="ignore")
    def __call__(self, *operands: Operand) -> Any:
        return self.model(*operands)


def float_dtype(*operands: Operand) -> np.dtype:
    dtype = common_dtype(*operands)
    return dtype if is_float(dtype) else FLOAT64


def _converted(operands: tuple[Operand, ...], dtype: np.dtype) -> tuple[np.ndarray, ...]:
    return np.broadcast_arrays(*(astype(operand, dtype) for operand in operands))


def _exactly(compute: Compute, operands: tuple[Operand, ...], dtype: np.dtype) -> np.ndarray:
    """Floats by IEEE 754; integers without wrapping, so that an overflow shows."""
    inputs = _converted(operands, dtype)
    if is_float(dtype):
        return np.asarray(compute(*(x.astype(working_dtype(dtype)) for x in inputs))).astype(dtype)
    return astype(np.asarray(compute(*map(widen, inputs))), dtype)


def _arithmetic_dtype(*operands: Operand) -> np.dtype:
    dtype = common_dtype(*operands)
    return INT64 if dtype == BOOL else dtype


def _arithmetic(compute: Compute, *operands: Operand) -> np.ndarray:
    return _exactly(compute, operands, _arithmetic_dtype(*operands))


def _division(compute: Compute, a: Operand, b: Operand) -> np.ndarray:
    dtype = _arithmetic_dtype(a, b)
    if not is_float(dtype):
        refuse_where("22012", _converted((a, b), dtype)[1] == 0)
    return _exactly(compute, (a, b), dtype)


def _keeping_dtype(compute: Compute, *operands: Operand) -> np.ndarray:
    return _exactly(compute, operands, common_dtype(*operands))


def either_zero(result: np.ndarray) -> np.ndarray | Near:
    """NumPy's choice between 0 and -0 as the greater depends on the CPU."""
    return Near(result.dtype, widen(result), 0) if is_float(result.dtype) else result


def _extreme(compute: Compute, *operands: Operand) -> np.ndarray | Near:
    return either_zero(_keeping_dtype(compute, *operands))


def _correctly_rounded(compute: Compute, *operands: Operand) -> np.ndarray:
    return _exactly(compute, operands, float_dtype(*operands))


def _transcendental(compute: Compute, ulps: float, *operands: Operand) -> Near:
    dtype = float_dtype(*operands)
    value = np.asarray(compute(*map(widen, _converted(operands, dtype))))
    return within_ulps(dtype, value, max(ulps, LIBRARY_ULPS), signed_zeros=True)


def _hyperbolic(compute: Compute, operand: Operand) -> Near:
    """Close to overflow these leave SLEEF's range, and are built from `exp`."""
    dtype = float_dtype(operand)
    value = np.asarray(compute(widen(astype(operand, dtype))))
    close = np.abs(value) > limits(working_dtype(dtype))[1] / 16
    ulps = np.where(close, 3 * LIBRARY_ULPS, LIBRARY_ULPS)
    return within_ulps(dtype, value, ulps, signed_zeros=True)


def _power(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The C library's long double form mistakes the sign of -2**63 when the base is -infinity."""
    return np.where(np.isinf(x), np.power(x.astype(FLOAT64), y.astype(FLOAT64)), np.power(x, y))


def _through_libm(function: Callable[[float], float], x: np.ndarray) -> np.ndarray:
    """NumPy has no error function. The C library's is good to 1 ULP of float64."""
    return np.asarray(np.vectorize(function, [FLOAT64])(x.astype(FLOAT64)), WIDE)


def _erf(operand: Operand) -> Near:
    reference_ulps = 1 if float_dtype(operand) == FLOAT64 else 0
    return _transcendental(partial(_through_libm, math.erf), LIBRARY_ULPS + reference_ulps, operand)


def _gelu(operand: Operand) -> Near:
    dtype = float_dtype(operand)
    x = widen(astype(operand, dtype))
    value = np.where(x == -np.inf, 0, x * _through_libm(math.erfc, -x / math.sqrt(2)) / 2)
    return within_ulps(dtype, value, COMPOSITE_ULPS, np.where(np.isinf(x), 0, x))


def _comparable(operand: Operand, operands: tuple[Operand, ...]) -> np.ndarray:
    """Nothing is rounded to float64, and nor is a number that a float dtype cannot hold."""
    dtype = common_dtype(*operands)
    values = widen(as_array(operand))
    if not is_float(dtype) or dtype == FLOAT64:
        return values
    rounded = widen(round_to(values, dtype))
    return np.where(np.isinf(rounded), values, rounded) if is_weak(operand, operands) else rounded


def _comparison(compute: Compute, *operands: Operand) -> np.ndarray:
    return np.asarray(compute(*(_comparable(operand, operands) for operand in operands)))


def _predicate(compute: Compute, *operands: Operand) -> np.ndarray:
    return np.asarray(compute(*(widen(as_array(operand)) for operand in operands)))


def _if_else(condition: np.ndarray, a: Operand, b: Operand) -> np.ndarray:
    return np.where(astype(condition, BOOL), *_converted((a, b), common_dtype(a, b)))


def _clip(tensor: np.ndarray, low: Operand, high: Operand) -> np.ndarray | Near:
    bounds = [widen(as_array(bound)) for bound in (low, high)]
    if not is_float(tensor.dtype) and any((bound != np.trunc(bound)).any() for bound in bounds):
        raise Refusal("22023")
    ends = limits(tensor.dtype)
    bounds = [np.where(np.isinf(bound), bound, np.clip(bound, *ends)) for bound in bounds]
    return either_zero(astype(np.asarray(np.clip(widen(tensor), *bounds)), tensor.dtype))


def _functions(arity: int, model: Compute, names: str) -> dict[str, Operation]:
    """Functions that have the same name in NumPy."""
    arguments = ", ".join(["{}"] * arity)
    return {
        name: Operation(f"{name}({arguments})", partial(model, getattr(np, name)))
        for name in names.split()
    }


def _sleef(compute: Compute, *operands: Operand) -> Near:
    return _transcendental(compute, 1, *operands)


UNARY = {
    "negate": Operation("(- {})", partial(_arithmetic, np.negative)),
    **_functions(1, _arithmetic, "square sign"),
    **_functions(1, _keeping_dtype, "abs floor ceil trunc round"),
    "relu": Operation("relu({})", partial(_extreme, lambda x: np.maximum(x, 0))),
    **_functions(1, _correctly_rounded, "sqrt"),
    **_functions(1, _sleef, "exp expm1 log2 log10 log1p sin cos tan asin acos atan"),
    "ln": Operation("ln({})", partial(_sleef, np.log)),
    **_functions(1, _hyperbolic, "sinh cosh"),
    "tanh": Operation("tanh({})", partial(_transcendental, np.tanh, 3.5)),
    "erf": Operation("erf({})", _erf),
    "sigmoid": Operation(
        "sigmoid({})", partial(_transcendental, lambda x: 1 / (1 + np.exp(-x)), COMPOSITE_ULPS)
    ),
    "softplus": Operation(
        "softplus({})", partial(_transcendental, partial(np.logaddexp, 0), COMPOSITE_ULPS)
    ),
    "gelu": Operation("gelu({})", _gelu),
    **_functions(1, _predicate, "isnan isinf isfinite logical_not"),
}

BINARY = {
    "add": Operation("({} + {})", partial(_arithmetic, np.add)),
    "subtract": Operation("({} - {})", partial(_arithmetic, np.subtract)),
    "multiply": Operation("({} * {})", partial(_arithmetic, np.multiply)),
    "divide": Operation("({} / {})", partial(_correctly_rounded, np.divide)),
    "caret": Operation("({} ^ {})", partial(_sleef, _power)),
    "power": Operation("power({}, {})", partial(_sleef, _power)),
    **_functions(2, _sleef, "atan2"),
    **_functions(2, _extreme, "maximum minimum"),
    **_functions(2, _division, "floor_divide remainder fmod"),
    **_functions(2, _comparison, "equal not_equal less less_equal greater greater_equal isclose"),
    **_functions(2, _predicate, "logical_and logical_or logical_xor"),
}

IF_ELSE = Operation("if_else({}, {}, {})", _if_else)
CLIP = Operation("clip({}, {}, {})", _clip)
