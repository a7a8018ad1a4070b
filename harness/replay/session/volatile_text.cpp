#include "harness/replay/session/volatile_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/regex.hpp>
#include <chrono>

#include "support/text.h"

namespace elsewise {
namespace {

const boost::regex& volatile_pattern() {
  // Inside JSON a line end is spelt \n, and its letter would hide the start of the next word.
  static const boost::regex pattern(
      R"((?x) ~~[a-z]{5}~[\w~]* | http://127\.0\.0\.1:\d+/(?:elsewise|[0-9a-f]{32})/ | (?<=/tmp/)tmp[\w.]{6,10} | (?: (?<![A-Za-z0-9.]) | (?<=\\[nt]) ) (?:
          [[:xdigit:]]{8} (?: -[[:xdigit:]]{4} ){3} -[[:xdigit:]]{12}
        | \d{4}[-/]\d\d[-/]\d\d (?: [T\ _]\d\d[:-]\d\d (?: [:-]\d\d (?: [.,]\d+ )? )? (?: Z | [+-]\d\d:?\d\d )? )?
        | 20\d{6}[T_-]\d{6} Z?
        | \d\d?/\d\d?/20\d\d
        | (?: (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,?\ )? (?: \d\d?\ (?&month),?\ 20\d\d | (?&month)\ +\d\d? (?:,\ 20\d\d)? )
        | \d\d?:\d\d (?: :\d\d (?: [.,]\d+ )? )? (?: \ ?[AP]M )?
        | (?: \d+\.\d+ \ ? (?: s | secs? | seconds ) | \d+ (?: \.\d+ )? \ ? (?: ms | us | ns | milliseconds ) )
        | (?<=time:\ ) \d+ \ seconds
        | 1[6-9]\d{8} (?: \d{3} ){0,3} (?: \.\d+ )?
        | 0x[[:xdigit:]]{8,16}
        | (?=\d*[a-f]) (?=[a-f]*\d) [0-9a-f]{8,64}
        | (?<=ID:\ ) [0-9a-f]{6}
        | (?<=[a-z]_) (?=[A-Za-z]*\d) [A-Za-z0-9]{16,}
      ) (?![A-Za-z0-9])
      (?(DEFINE) (?<month> (?: Jan(?:uary)? | Feb(?:ruary)? | Mar(?:ch)? | Apr(?:il)? | May | June? | July? | Aug(?:ust)?
                             | Sep(?:tember)? | Oct(?:ober)? | Nov(?:ember)? | Dec(?:ember)? ) ) ))");
  return pattern;
}

}  // namespace

std::string without_volatile(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  boost::regex_replace(std::back_inserter(out), text.begin(), text.end(), volatile_pattern(), "#");
  return out;
}

bool has_another_fixed_date(std::string_view recorded, std::string_view present) {
  using namespace std::chrono;
  static const boost::regex date(R"((20\d\d)-(\d\d)-(\d\d))");
  const auto is_another = [&](const boost::cmatch& found) {
    const sys_days then = year(std::stoi(found[1])) / std::stoi(found[2]) / std::stoi(found[3]);
    return recorded.find(found.str()) == std::string_view::npos && abs(then - system_clock::now()) > days(2);
  };
  return std::any_of(boost::cregex_iterator(present.begin(), present.end(), date), {}, is_another);
}

std::string first_difference(std::string_view recorded, std::string_view present) {
  constexpr std::size_t lead = 40;
  constexpr std::size_t width = 140;
  std::size_t start = std::ranges::mismatch(recorded, present).in1 - recorded.begin();
  start -= std::min(start, lead);
  while (start > 0 && (static_cast<unsigned char>(recorded[start]) & 0xC0) == 0x80) --start;
  const auto window = [&](std::string_view text) {
    return text.empty() ? "(nothing)" : (start > 0 ? "…" : "") + excerpt(text.substr(start), width);
  };
  return fmt::format("- recorded: {}\n+ now:      {}", window(recorded), window(present));
}

}  // namespace elsewise
