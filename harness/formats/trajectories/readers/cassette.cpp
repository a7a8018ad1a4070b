// HTTP cassettes of VCR (Ruby) and VCR.py, in YAML or JSON. A cassette is one run.
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "harness/formats/trajectories/items.h"
#include "harness/formats/trajectories/unpack.h"
#include "support/error.h"
#include "support/text.h"

namespace elsewise {
namespace {

/// Writes YAML as JSON, so that one reader serves both. Aliases could make the result endless.
class JsonWriter {
 public:
  explicit JsonWriter(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  void write(const YAML::Node& node, int depth) {
    if (json.size() > max_bytes_ || depth > JsonSpan::max_depth)
      throw bad_input("its aliases expand without bound");
    if (node.IsScalar()) return write_scalar(node);
    if (!node.IsMap() && !node.IsSequence()) return void(json += "null");
    json += node.IsMap() ? '{' : '[';
    for (const char* separator = ""; const auto& child : node) {
      json += std::exchange(separator, ",");
      if (node.IsMap()) json += json_quote(child.first.Scalar()) + ':';
      write(node.IsMap() ? child.second : static_cast<const YAML::Node&>(child), depth + 1);
    }
    json += node.IsMap() ? '}' : ']';
  }

  std::string json;

 private:
  void write_scalar(const YAML::Node& node) {
    const std::string& text = node.Scalar();
    const bool is_literal = node.Tag() == "?" && JsonSpan::parse(text);
    json += is_literal ? text : json_quote(node.Tag().ends_with("binary") ? from_base64(text) : text);
  }

  std::size_t max_bytes_;
};

std::string body_of(const Fields& message) {
  if (message["parsed_body"].has_value()) return message["parsed_body"].text();
  const JsonSpan body = message.any({"body", "content"});
  if (body["base64_string"]) return gunzipped(from_base64(body["base64_string"].text()));
  return gunzipped((body.is_object() ? body["string"] : body).text());
}

/// Headers are not stored, but a body may quote a key from one.
void note_credentials(const Fields& message, Secrets& secrets) {
  for (const auto& [name, values] : message["headers"].members()) {
    const std::string value = (values.is_array() ? values.at(0) : values).text();
    if (is_secret_name(name.text())) secrets.add(name.text(), value.substr(value.rfind(' ') + 1));
  }
  const std::string uri = message["uri"].text();
  for (const std::string& parameter : split(uri.substr(uri.find('?') + 1), '&')) {
    const std::string name = parameter.substr(0, parameter.find('='));
    if (is_secret_name(name)) secrets.add(name, parameter.substr(parameter.find('=') + 1));
  }
}

JsonSpan interactions_of(const Fields& cassette) {
  return cassette.any({"interactions", "http_interactions"});
}

bool is_cassette(const Fields& record) { return interactions_of(record).is_array(); }

void read_cassette(const Fields& cassette, const Reading& in) {
  const std::vector<JsonSpan> interactions = interactions_of(cassette).items();
  for (const JsonSpan interaction : interactions) {
    note_credentials(interaction["request"], in.secrets);
    note_credentials(interaction["response"], in.secrets);
  }
  RunBuilder run(in.sink, "cassette");
  Threads threads(run);
  ExchangeReader exchanges;
  for (std::size_t i = 0; i < interactions.size(); ++i) {
    const Fields request = interactions[i]["request"];
    const Fields response = interactions[i]["response"];
    const std::string place = fmt::format("interaction {}", i + 1);
    const Dialect* dialect = dialect_for_path(request["uri"].text());
    if (!request["uri"] || !response.whole()) in.problems.add(place, "it lacks its request or its response");
    const std::string sent = body_of(request);
    if (dialect == nullptr || !response.whole() ||
        (sent.empty() && lower(request["method"].text()) != "post"))
      continue;

    const JsonSpan code = response["status_code"] ? response["status_code"] : response["status"]["code"];
    const HttpAnswer answer{.status = static_cast<int>(read_count(code) % 1000), .body = body_of(response)};
    LoggedCall call = exchanges.read(*dialect, {request["uri"].text(), sent}, answer);
    if (call.history.empty()) in.problems.add(place, "the request's messages cannot be read");
    if (call.failure && answer.status == 200) in.problems.add(place, "no whole reply: " + *call.failure);
    threads.add(std::move(call));
  }
  run.finish();
}

}  // namespace

const Reader cassette_reader = {is_cassette, one_record<read_cassette>};

void read_yaml_cassette(const Reading& in) {
  const std::string yaml(in.records.rest());
  JsonWriter writer((16 * yaml.size()) + (std::size_t{1} << 20));
  try {
    writer.write(YAML::Load(yaml), 0);
  } catch (const YAML::Exception& error) {
    throw bad_input(fmt::format("line {}: not valid YAML: {}", error.mark.line + 1, error.msg));
  }
  read_cassette(JsonSpan::parse(writer.json), in);
}

}  // namespace elsewise
