#pragma once

#include <string>
#include <vector>

namespace elsewise {

struct Problem {
  std::string place;  // "line 12", "interaction 3", "span 7f3a"
  std::string what;
};

/// What could not be understood in one file. All are counted; the first few are kept.
struct Problems {
  static constexpr std::size_t max_kept = 20;

  std::size_t count = 0;
  std::vector<Problem> first;

  void add(std::string place, std::string what) {
    if (count++ < max_kept) first.push_back({std::move(place), std::move(what)});
  }
};

}  // namespace elsewise
