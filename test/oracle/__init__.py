"""Differential tests: the extension's answers against NumPy's, where the manual agrees with it.

dtypes       the 13 dtypes and their ranges
codec        NumPy arrays to and from the binary form, and psycopg adapters
generate     seeded operands: values, edge values, lengths and shapes
model        promotion and conversion, and `Number`, a SQL number as an operand
elementwise  what each element-wise operation should give
reductions   what each reduction should give
expect       the kinds of expected answer, and how a result is held to one
runner       `Oracle`, which runs cases at each SIMD level; the fixture `oracle` gives one
"""
