// The viewer's script and style sheet. tools/viewer/build.mjs writes their definitions.
#pragma once

#include <string_view>

namespace elsewise::viewer {

struct Asset {
  std::string_view text;
  std::string_view hash;  // as a Content-Security-Policy names it
};

extern const Asset script;
extern const Asset style;

}  // namespace elsewise::viewer
