#include "tools/cli/viewer/page.h"

#include <fmt/format.h>

#include "support/text.h"
#include "tools/cli/viewer/bundle.h"

namespace elsewise::viewer {
namespace {

std::string page(std::string_view may_connect_to, const std::string& contents) {
  const std::string policy = fmt::format(
      "default-src 'none'; script-src '{}'; style-src '{}'; connect-src {}; img-src data:; base-uri 'none'; "
      "form-action 'none'; require-trusted-types-for 'script'",
      script.hash, style.hash, may_connect_to);
  // JSON has '<' only inside strings. Escaped there, nothing in it can end the element.
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Elsewise</title>
<link rel="icon" href="data:,">
<style>{}</style>
<body>
<noscript>This page needs JavaScript. It loads nothing from the network.</noscript>
<script id="contents" type="application/json">{}</script>
<script>{}</script>
</body>
</html>
)",
                     policy, style.text, replace_all(contents, "<", "\\u003c"), script.text);
}

}  // namespace

std::string served_page() { return page("'self'", "null"); }

std::string report_page(const std::string& contents) { return page("'none'", contents); }

}  // namespace elsewise::viewer
