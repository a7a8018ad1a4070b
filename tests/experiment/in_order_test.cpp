#include "harness/experiment/in_order.h"

#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <stdexcept>

namespace elsewise {

TEST_CASE("results are read in order, though later ones finish first, and little is begun past the stop") {
  std::atomic<int> begun = 0;
  std::vector<std::size_t> read;
  const auto produce = [&](std::size_t index) {
    ++begun;
    std::this_thread::sleep_for(std::chrono::milliseconds(index % 3 == 0 ? 3 : 0));
    return index;
  };
  in_order(1000, 4, produce, [&](std::size_t index) {
    read.push_back(index);
    return index < 5;
  });
  CHECK(read == std::vector<std::size_t>{0, 1, 2, 3, 4, 5});
  CHECK(begun <= 6 + 8);
}

TEST_CASE("an error is raised in its turn, and not if the reader stops before it") {
  const auto produce = [](std::size_t index) {
    return index == 3 ? throw std::runtime_error("third") : index;
  };
  CHECK_THROWS_WITH(in_order(9, 3, produce, [](std::size_t) { return true; }), "third");
  CHECK_NOTHROW(in_order(9, 3, produce, [](std::size_t index) { return index < 2; }));
}

}  // namespace elsewise
