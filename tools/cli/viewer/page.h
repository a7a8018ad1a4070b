// The viewer is one HTML page. Its policy lets only its own script and style sheet apply, so text from a run
// could neither run nor load anything even if it were mistaken for markup.
#pragma once

#include <string>

namespace elsewise::viewer {

/// The page that asks its server for resources.
std::string served_page();
/// The page that holds its resources, given as JSON, and may ask for nothing.
std::string report_page(const std::string& contents);

}  // namespace elsewise::viewer
