#include "harness/experiment/code_or_data.h"

#include <algorithm>
#include <initializer_list>

#include "harness/run/run_store.h"
#include "support/text.h"

namespace elsewise {
namespace {

constexpr int max_later_runs = 50;
constexpr std::size_t min_quoted_line = 12;

using Names = std::initializer_list<std::string_view>;

bool has_ending(const fs::path& path, Names endings) {
  return std::ranges::find(endings, path.extension().native()) != endings.end();
}

bool is_program_text(const fs::path& path) {
  return has_ending(path, {".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".sh", ".bash", ".rb",
                           ".go", ".rs", ".java", ".php", ".lua", ".pl"});
}

bool is_named_like_settings(const fs::path& path) {
  const Names words = {"settings", "instructions", "system", "skill", "skills", "agents", "mcp", "package"};
  return std::ranges::any_of(path, [&](const fs::path& part) {
    const std::string stem = lower(part.stem().string());
    return stem.ends_with("config") || std::ranges::find(words, stem) != words.end();
  });
}

/// True if `name` stands in the text as a word or a path's end, and not as a part of a longer name.
bool mentions(std::string_view text, const std::string& name) {
  const auto in_name = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = 0; (at = text.find(name, at)) != text.npos; ++at) {
    if (!in_name(at - 1) && !in_name(at + name.size())) return true;
  }
  return false;
}

/// What later recordings in the same workspace wrote.
std::set<fs::path> changed_by_later_runs(Store& store, const Run& run) {
  std::set<fs::path> paths;
  for (const Record& record : store.find({.kind = "recording", .limit = max_later_runs})) {
    if (record.created_ms <= run.info.created_ms) break;
    const Run later = load_run(store, record.id);
    if (!later.final.folders.empty() && later.launch.folders.front() == run.launch.folders.front())
      paths.merge(changed_by_run(store, later));
  }
  return paths;
}

std::vector<fs::path> newly_left_out(Store& store, const Hash& recorded, const Hash& today) {
  const std::vector<FileEntry> before = list_snapshot(store, recorded);
  std::vector<fs::path> paths;
  for (const auto& [path, kind, size] : list_snapshot(store, today)) {
    const bool is_store = path == ".elsewise" || path == store.path().filename();
    if (kind == FileKind::left_out && !path.has_parent_path() && !is_store &&
        std::ranges::count(before, path, &FileEntry::path) == 0)
      paths.push_back(path);
  }
  return paths;
}

class Sorter {
 public:
  Sorter(Store& store, const Run& run, const Hash& today, const KnownPaths& known)
      : store_(store),
        run_(run),
        today_(today),
        known_(known),
        written_(changed_by_run(store, run)),
        written_later_(changed_by_later_runs(store, run)) {
    for (const Step& step : run.steps) {
      if (step.kind == StepKind::tool) handled_ += replace_all(step.arguments, "\\n", " ") + '\n';
      for (const Message& message : step.input) prompts_ += message.role == Role::system ? message.text : "";
    }
    const auto is_material = [&](const FileEntry& file) {
      return is_program_text(file.path) && (written_.contains(file.path) || is_handled(file.path));
    };
    works_on_programs_ =
        std::ranges::any_of(list_snapshot(store, run.initial.folders.front()), is_material) ||
        std::ranges::any_of(written_, is_program_text);
  }

  /// Whether the file is code, or nothing where only its use by other code could tell.
  [[nodiscard]] std::optional<bool> is_code(const FileChange& change) const {
    const fs::path& path = change.path;
    const auto holds = [&](const fs::path& folder) { return is_within("/" / path, "/" / folder); };
    if (std::ranges::any_of(known_.code, holds)) return true;
    if (std::ranges::any_of(known_.state, holds) || holds(".git") || written_.contains(path)) return false;
    if (is_program_text(path) && is_run_by_command(path)) return true;
    if (written_later_.contains(path) || has_ending(path, {".log", ".csv", ".tsv", ".jsonl"})) return false;
    if (is_quoted_in_prompt(path)) return true;
    if (is_handled(path)) return std::nullopt;

    const bool is_new = change.type == FileChange::Type::added;
    if (is_new && works_on_programs_ && is_program_text(path) && path.stem() != "__init__")
      return std::nullopt;
    if (is_source(path) || is_named_like_settings(path) || is_run_by_command(path)) return true;
    if (!is_new && has_ending(path, {".yaml", ".yml", ".toml", ".ini", ".cfg"})) return true;
    return std::nullopt;
  }

  /// True if today's version of `code` names the file, and the recorded one did not.
  [[nodiscard]] bool brings_in(const fs::path& code, const fs::path& file) const {
    const std::string name = is_program_text(file) ? file.stem() : file.filename();
    return mentions(content(today_, code), name) &&
           !mentions(content(run_.initial.folders.front(), code), name);
  }

 private:
  [[nodiscard]] std::string content(const Hash& snapshot, const fs::path& path) const {
    return read_snapshot_file(store_, snapshot, path).value_or("");
  }

  /// The agent's tools were pointed at it, so it is what the agent works on.
  [[nodiscard]] bool is_handled(const fs::path& path) const {
    return path.has_extension() && mentions(handled_, path);
  }

  [[nodiscard]] bool is_run_by_command(const fs::path& path) const {
    const fs::path& workspace = run_.launch.folders.front();
    return std::ranges::any_of(known_.command_words, [&](const std::string& word) {
      return (workspace / word).lexically_normal() == workspace / path &&
             (is_program_text(path) || !path.has_extension());
    });
  }

  [[nodiscard]] bool is_quoted_in_prompt(const fs::path& path) const {
    const std::string text = content(run_.initial.folders.front(), path);
    if (is_program_text(path) || trim(text).empty()) return false;
    return trim(text) == trim(prompts_) ||
           std::ranges::any_of(split(text, '\n'), [&](const std::string& line) {
             return trim(line).size() >= min_quoted_line && prompts_.find(trim(line)) != std::string::npos;
           });
  }

  Store& store_;
  const Run& run_;
  Hash today_;
  const KnownPaths& known_;
  std::set<fs::path> written_;
  std::set<fs::path> written_later_;
  std::string handled_;  // the arguments of every tool call
  std::string prompts_;
  bool works_on_programs_ = false;
};

}  // namespace

bool is_source(const fs::path& path) {
  return is_program_text(path) ||
         has_ending(path, {".j2", ".jinja", ".jinja2", ".tmpl", ".jar", ".pyz", ".so", ".wasm"}) ||
         lower(path.string()).find("prompt") != std::string::npos;
}

std::set<fs::path> changed_by_run(Store& store, const Run& run) {
  std::set<fs::path> paths;
  Hash before = run.initial.folders.front();
  for (const Snapshot* snapshot : snapshots_of(run)) {
    const Hash& after = snapshot->folders.front();
    if (after == before) continue;
    for (const FileChange& change : diff_snapshots(store, std::exchange(before, after), after))
      paths.insert(change.path);
  }
  return paths;
}

SortedFiles sort_changed_files(Store& store, const Run& run, const Hash& today, const KnownPaths& known) {
  std::vector<FileChange> changes = diff_snapshots(store, run.initial.folders.front(), today);
  std::erase_if(changes, [](const FileChange& change) { return change.kind != FileKind::file; });
  SortedFiles sorted{.left_out = newly_left_out(store, run.initial.folders.front(), today)};
  if (changes.empty()) return sorted;

  const Sorter sorter(store, run, today, known);
  std::vector<FileChange> open;
  for (const FileChange& change : changes) {
    const std::optional<bool> is_code = sorter.is_code(change);
    if (!is_code) open.push_back(change);
    if (is_code.value_or(false)) sorted.code.push_back(change.path);
  }
  for (std::size_t i = 0; i < sorted.code.size(); ++i) {
    std::erase_if(open, [&, code = sorted.code[i]](const FileChange& change) {
      const bool is_used = change.type == FileChange::Type::added && sorter.brings_in(code, change.path);
      if (is_used) sorted.code.push_back(change.path);
      return is_used;
    });
  }
  for (const FileChange& change : open) {
    if (change.type == FileChange::Type::modified || is_program_text(change.path))
      sorted.doubtful.push_back(change.path);
  }
  return sorted;
}

}  // namespace elsewise
