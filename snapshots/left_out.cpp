#include "snapshots/left_out.h"

#include <sys/stat.h>

#include "snapshots/database_file.h"

namespace elsewise {
namespace {

bool is_virtual_environment(int folder, const std::string& name) {
  return stamp_of(folder, name + "/pyvenv.cfg") || stamp_of(folder, name + "/conda-meta");
}

}  // namespace

Treatment treatment_by_name(std::string_view name) {
  // Python remakes what is in __pycache__. The folder itself stays, so that a listing looks the same.
  if (name.ends_with(".pyc") && name.find(".cpython-") != std::string_view::npos) return Treatment::debris;
  const bool is_dotenv = name == ".env" || (name.starts_with(".env.") && name != ".env.example");
  return is_dotenv || name == ".elsewise" || name == "node_modules" ? Treatment::left_out
                                                                    : Treatment::captured;
}

LeftOut::LeftOut(const fs::path& root, const fs::path& store, const std::vector<fs::path>& exclude)
    : store_(fs::weakly_canonical(store).lexically_relative(root)) {
  for (const fs::path& path : exclude) {
    // Going through an entry below it drops a trailing slash.
    excluded_.insert((root / path / "entry").lexically_normal().parent_path().lexically_relative(root));
  }
  excluded_.insert(store_);
}

Treatment LeftOut::treatment_of(const std::string& path, int folder, const std::string& name,
                                const Stamp& stamp) const {
  if (database_beside(path) == store_) return Treatment::ignored;
  if (excluded_.contains(path)) return Treatment::left_out;
  if (const Treatment named = treatment_by_name(name); named != Treatment::captured) return named;
  if (S_ISREG(stamp.mode) || S_ISLNK(stamp.mode)) return Treatment::captured;
  if (!S_ISDIR(stamp.mode)) return Treatment::debris;
  return is_virtual_environment(folder, name) ? Treatment::left_out : Treatment::captured;
}

}  // namespace elsewise
