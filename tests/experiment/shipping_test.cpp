#include "harness/experiment/cluster/shipping.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

namespace elsewise {

TEST_CASE("a worker is asked for the very trial that the driver meant") {
  const TemporaryFolder folder;
  Store store(folder.path() / "store.db", Store::Open::or_create);
  const Intervention change{.edits = {{Selector::parse("tool:pay#2"), Edit::Action::fail, "no", true, true}},
                            .resample = true,
                            .prompt = "",
                            .prompt_edits = {{"old", "new"}},
                            .files = {{"kept", "\xFF"}, {"removed", std::nullopt}}};
  const Order sent{{3, change, UINT64_MAX, Randomness::independent, RunKind::fork, "name"}, "", {"clock"}};
  const Order got = unpack_order(store, pack_order(store, sent, {}));

  CHECK(to_json(got.spec.intervention) == to_json(change));
  CHECK(got.spec.intervention.files == change.files);
  CHECK(got.spec.intervention.prompt == change.prompt);
  CHECK(got.spec.seed == sent.spec.seed);
  CHECK(got.spec.randomness == sent.spec.randomness);
  CHECK(got.unsettled == sent.unsettled);
}

}  // namespace elsewise
