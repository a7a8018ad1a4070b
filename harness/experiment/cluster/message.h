// A message is a list of values. A struct goes into it field by field without the fields being named, so one
// that is added later cannot be left behind, which would have a worker run another experiment.
#pragma once

#include <boost/pfr/core.hpp>
#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
#include <string>

#include "snapshots/hash.h"
#include "support/files.h"

namespace elsewise::message {

using Values = nlohmann::json;  // sent as MessagePack, whose strings may hold any bytes

template <class Value, template <class...> class Kind>
constexpr bool is = false;
template <template <class...> class Kind, class... Parts>
constexpr bool is<Kind<Parts...>, Kind> = true;

template <class Value>
concept Plain = std::is_scalar_v<Value> || std::same_as<Value, std::string> || std::same_as<Value, fs::path>;

class Writer {
 public:
  void operator()(const auto&... values) { (put(values), ...); }

  [[nodiscard]] std::string bytes() const {
    std::string bytes;
    Values::to_msgpack(values_, bytes);
    return bytes;
  }

 private:
  template <class Value>
  void put(const Value& value) {
    if constexpr (Plain<Value>) {
      values_.push_back(value);
    } else if constexpr (std::same_as<Value, Hash>) {
      put(std::string(bytes_of(value)));
    } else if constexpr (is<Value, std::chrono::duration>) {
      put(value.count());
    } else if constexpr (is<Value, std::optional>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (is<Value, std::pair>) {
      (*this)(value.first, value.second);
    } else if constexpr (std::ranges::range<Value>) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      boost::pfr::for_each_field(value, [&](const auto& field) { put(field); });
    }
  }

  Values values_ = Values::array();
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : values_(Values::from_msgpack(bytes)) {}

  void operator()(auto&... values) { ((values = next<std::remove_reference_t<decltype(values)>>()), ...); }

  template <class Value>
  Value next() {
    if constexpr (Plain<Value>) {
      return values_.at(read_++).template get<Value>();
    } else if constexpr (std::same_as<Value, Hash>) {
      return hash_from(next<std::string>());
    } else if constexpr (is<Value, std::chrono::duration>) {
      return Value(next<typename Value::rep>());
    } else if constexpr (is<Value, std::optional>) {
      return next<bool>() ? Value(next<typename Value::value_type>()) : std::nullopt;
    } else if constexpr (is<Value, std::pair>) {
      return {next<std::remove_const_t<typename Value::first_type>>(), next<typename Value::second_type>()};
    } else if constexpr (std::ranges::range<Value>) {
      Value items;
      for (auto left = next<std::size_t>(); left > 0; --left)
        items.insert(items.end(), next<typename Value::value_type>());
      return items;
    } else {
      Value value;
      boost::pfr::for_each_field(value, [&](auto& field) { (*this)(field); });
      return value;
    }
  }

 private:
  Values values_;
  std::size_t read_ = 0;
};

}  // namespace elsewise::message
