/* Operations that mean the same for integers and floats. A template over T; see elementwise.h. */

/* clang-format off */
DEFINE_TEST(equal) { return a == b; }
DEFINE_TEST(not_equal) { return a != b; }
DEFINE_TEST(less) { return a < b; }
DEFINE_TEST(less_equal) { return a <= b; }
DEFINE_TEST(greater) { return a > b; }
DEFINE_TEST(greater_equal) { return a >= b; }
DEFINE_TEST(isnan) { return a != a; }
DEFINE_TEST(isinf) { return (a > JOIN(T, _highest)()) | (a < JOIN(T, _lowest)()); }
DEFINE_TEST(isfinite) { return (a <= JOIN(T, _highest)()) & (a >= JOIN(T, _lowest)()); }

DEFINE(maximum) { return (a > b) | (a != a) ? a : b; }
DEFINE(minimum) { return (a < b) | (a != a) ? a : b; }
DEFINE(relu) { return OF_T(maximum)(a, 0, 0, 0, faults); }
DEFINE(square) { return OF_T(multiply)(a, a, 0, 0, faults); }
DEFINE(sign) { return a > 0 ? 1 : a == 0 ? 0 : a == a ? (T) -1 : a; }
DEFINE(clip) { return OF_T(minimum)(OF_T(maximum)(a, b, 0, 0, faults), c, 0, 0, faults); }
DEFINE_AS(T, b8, T, if_else_) { return a ? b : c; }
/* clang-format on */
