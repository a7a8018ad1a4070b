#include "harness/formats/trajectories/run_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/formats/trajectories/notes.h"
#include "harness/run/run_store.h"

namespace elsewise {
namespace {

int size_of(const RunInfo& info) { return info.model_steps + info.tool_steps; }

bool contradicts(const Tags& stored, const Tags& given) {
  return std::ranges::any_of(given, [&](const auto& tag) {
    return stored.contains(tag.first) && stored.at(tag.first) != tag.second;
  });
}

}  // namespace

RunWriter::RunWriter(Store& store, std::string name, Tags tags)
    : store_(store), name_(std::move(name)), tags_(std::move(tags)) {}

void RunWriter::add(int run, Step step) {
  open_.try_emplace(run, store_, Lifting::prompts).first->second.add(step);
}

void RunWriter::close(int run, BuiltRun built) {
  Parts parts = open_.contains(run) ? open_.at(run).finish() : Parts();
  open_.erase(run);
  if (size_of(built.run.info) == 0 && !built.run.info.outcome) {
    ++empty_runs_;
    return;
  }
  if (last_) save_numbered(*last_);
  last_ = {std::move(built), std::move(parts)};
}

std::vector<ImportedRun> RunWriter::finish() {
  if (last_) saved_.empty() ? save(*last_, name_) : save_numbered(*last_);
  return std::move(saved_);
}

void RunWriter::save_numbered(Closed& closed) {
  save(closed, fmt::format("{}#{}", name_, saved_.size() + 1));
}

std::string RunWriter::key_of(const Closed& closed) {
  const Run& run = closed.built.run;
  std::string content = closed.built.identity;
  if (content.empty()) {
    content = dump(run_notes(run)) + run.tools;
    for (const auto& [slot, hash] : closed.parts) content += bytes_of(hash);
  }
  const Hash hash = sha256(content);
  std::string key = fmt::format("import:{:.32}:{}", hash.hex(), ++occurrences_[hash]);
  // The same words under another label, such as another arm of a comparison, are another run.
  const std::optional<RunInfo> known = find_run_by_key(store_, key);
  return known && contradicts(known->tags, tags_) ? key + dump(tags_) : key;
}

/// A name leads to the newest run that has it, so one that is taken would hide a recording.
std::string RunWriter::free_name(const std::string& wanted) const {
  std::string name = wanted;
  for (int copy = 2; !store_.find({.name = name, .limit = 1}).empty(); ++copy)
    name = fmt::format("{}~{}", wanted, copy);
  return name;
}

void RunWriter::save(Closed& closed, const std::string& name) {
  Run& run = closed.built.run;
  RunInfo& info = run.info;
  info.key = key_of(closed);
  const std::optional<RunInfo> known = find_run_by_key(store_, info.key);
  const bool has_grown = known && size_of(info) > size_of(*known);
  const Arrival arrival = !known ? Arrival::added : has_grown ? Arrival::grown : Arrival::known;
  if (arrival == Arrival::known) info = *known;
  if (known) info.tags.insert(known->tags.begin(), known->tags.end());
  for (const auto& [tag, value] : tags_) info.tags[tag] = value;
  info.id = known ? known->id : sha256(info.key).hex().substr(0, 16);
  info.name = known ? known->name : free_name(name);
  info.created_ms = known ? known->created_ms : now_ms();
  if (arrival != Arrival::known || info.tags != known->tags) save_header(store_, run);
  if (arrival != Arrival::known) store_.set_parts(info.id, closed.parts);
  saved_.push_back({std::move(info), closed.built.counts, arrival});
}

}  // namespace elsewise
