#pragma once

namespace elsewise {

/// Where `holds` stops being true on the way from `inside` to `outside`, rounded towards `outside`.
template <typename Predicate>
double last_holding(double inside, double outside, Predicate holds) {
  constexpr int halvings = 24;
  for (int i = 0; i < halvings; ++i) {
    const double middle = (inside + outside) / 2;
    (holds(middle) ? inside : outside) = middle;
  }
  return outside;
}

}  // namespace elsewise
