#include "harness/experiment/suites/field.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "support/number.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr std::uintmax_t max_file_bytes = 16 << 20;
constexpr int max_depth = 64;

template <class Number>
Number parsed(const Field& field, Number low, Number high, const char* noun) {
  const std::string_view text = trim(field.text());
  if (const auto value = number_in<Number>(text); value >= low && value <= high) return *value;
  throw field.mistake(fmt::format("'{}' takes a {} from {} to {}, not '{}'", field.key(), noun, low, high,
                                  excerpt(text, 40)));
}

/// At a comma outside any document the library finds one empty document after another, without end.
class StallGuard final : public YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "a stray comma");
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark /*mark*/, Anchor /*anchor*/) override {}
  void OnAlias(Mark /*mark*/, Anchor /*anchor*/) override {}
  void OnScalar(Mark /*mark*/, Text /*tag*/, Anchor /*anchor*/, Text /*value*/) override {}
  void OnSequenceStart(Mark /*mark*/, Text /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark /*mark*/, Text /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnMapEnd() override {}

  int last_start_ = -1;
};

std::vector<YAML::Node> documents_in(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (StallGuard guard; parser.HandleNextDocument(guard);) {
  }
  return YAML::LoadAll(text);
}

}  // namespace

/// Copies a document out of the library's nodes, spelling out aliases and "<<".
class FieldReader {
 public:
  explicit FieldReader(const fs::path& file) : file_(std::make_shared<const fs::path>(file)) {}

  Field read(const YAML::Node& node, const std::string& key, int line, int depth) {
    Field field;
    std::tie(field.file_, field.line_, field.key_) = std::tie(file_, line, key);
    field.text_ = node.Scalar();
    spelt_out_ += sizeof(Field) + field.text_.size();
    if (depth > max_depth || spelt_out_ > 4 * max_file_bytes)
      throw field.mistake("the file nests too deeply, or its aliases make it too large");
    field.quoted_ = node.Tag() != "?";
    field.type_ = node.IsMap()        ? Field::Type::mapping
                  : node.IsSequence() ? Field::Type::list
                  : node.IsScalar()   ? Field::Type::scalar
                                      : Field::Type::nothing;
    if (node.IsMap()) read_members(node, field, depth);
    for (std::size_t i = 0; node.IsSequence() && i < node.size(); ++i)
      field.children_.push_back(read(node[i], key, node[i].Mark().line + 1, depth + 1));
    return field;
  }

 private:
  void read_members(const YAML::Node& node, Field& mapping, int depth) {
    std::set<std::string> keys;
    std::vector<Field> merged;
    for (const auto& entry : node) {
      Field member = read(entry.second, entry.first.Scalar(), entry.first.Mark().line + 1, depth + 1);
      if (!keys.insert(member.key_).second) throw member.mistake("'" + member.key_ + "' is given twice");
      (member.key_ == "<<" ? merged : mapping.children_).push_back(std::move(member));
    }
    for (const Field& source : merged.empty() ? merged : merged.front().items()) {
      for (const Field& member : source.members()) {
        if (keys.insert(member.key_).second) mapping.children_.push_back(member);
      }
    }
  }

  std::shared_ptr<const fs::path> file_;
  std::uintmax_t spelt_out_ = 0;
};

std::vector<Field> Field::read_documents(const fs::path& file) {
  if (fs::is_regular_file(file) && fs::file_size(file) > max_file_bytes)
    throw bad_input(file.string() + " is over 16 MiB",
                    "Put long values in files of their own, named as '@FILE'.");
  const std::string text = read_file(file);
  try {
    FieldReader reader(file);
    std::vector<Field> documents;
    for (const YAML::Node& node : documents_in(text)) {
      if (!node.IsNull()) documents.push_back(reader.read(node, "", node.Mark().line + 1, 0));
    }
    return documents;
  } catch (const YAML::Exception& error) {
    throw bad_input(fmt::format("{}:{}: this is not YAML: {}", file.string(), error.mark.line + 1, error.msg),
                    text.find("\u00A0") != std::string::npos
                        ? "The file has no-break spaces, as text copied from a page may. Use plain ones."
                        : "Indent with spaces, and quote text that has ': ' or begins with '@'.");
  }
}

Error Field::mistake(const std::string& cause, const std::string& remedy) const {
  return bad_input(fmt::format("{}:{}: {}", file_->string(), line_, cause), remedy);
}

const std::string& Field::text() const {
  if (is(Type::scalar)) return text_;
  throw mistake("'" + key_ + (is(Type::nothing) ? "' has no value" : "' takes one value here"));
}

bool Field::flag() const {
  bool value = false;
  if (YAML::convert<bool>::decode(YAML::Node(text()), value)) return value;
  throw mistake(fmt::format("'{}' takes true or false, not '{}'", key_, excerpt(text_, 40)));
}

double Field::number(double low, double high) const { return parsed(*this, low, high, "number"); }

std::int64_t Field::integer(std::int64_t low, std::int64_t high) const {
  return parsed(*this, low, high, "whole number");
}

const std::vector<Field>& Field::members() const {
  if (is(Type::mapping)) return children_;
  throw mistake((key_.empty() ? "a scenario" : "'" + key_ + "'") +
                " takes keys with values, as in 'key: value'");
}

std::vector<Field> Field::items() const { return is(Type::list) ? children_ : std::vector{*this}; }

std::vector<std::string> Field::texts() const {
  std::vector<std::string> texts;
  for (const Field& item : items()) texts.push_back(item.text());
  return texts;
}

Json Field::json() const {
  if (is(Type::nothing)) return nullptr;
  if (is(Type::scalar)) {
    const std::string word = lower(text_);
    const Json value = Json::parse(word, nullptr, false);
    return !quoted_ && (value.is_number() || value.is_boolean()) ? value : Json(text_);
  }
  Json value = is(Type::list) ? Json::array() : Json::object();
  for (const Field& child : children_)
    (is(Type::list) ? value.emplace_back() : value[child.key_]) = child.json();
  return value;
}

void Field::allow(const std::vector<std::string>& keys) const {
  for (const Field& member : members()) {
    if (std::ranges::find(keys, member.key_) == keys.end())
      throw member.mistake("there is no key '" + excerpt(member.key_, 60) + "' here",
                           suggest(member.key_, keys));
  }
}

const Field* Field::find(std::string_view key) const {
  const auto found = std::ranges::find(children_, key, &Field::key_);
  return is(Type::mapping) && found != children_.end() ? &*found : nullptr;
}

const Field& Field::at(std::string_view key) const {
  if (const Field* member = find(key)) return *member;
  throw mistake(fmt::format("{} needs '{}'",
                            key_.empty() || key_ == "scenarios" ? "a scenario" : "'" + key_ + "'", key));
}

Field Field::with(const Field& member) const {
  Field mapping = without(member.key_);
  mapping.children_.push_back(member);
  return mapping;
}

Field Field::overlaid(const Field& other) const {
  Field mapping = *this;
  for (const Field& member : other.members()) mapping = mapping.with(member);
  mapping.line_ = other.line_;
  return mapping;
}

Field Field::without(std::string_view key) const {
  Field mapping = *this;
  std::erase_if(mapping.children_, [&](const Field& member) { return member.key_ == key; });
  return mapping;
}

}  // namespace elsewise
