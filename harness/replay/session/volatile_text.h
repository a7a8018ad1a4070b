#pragma once

#include <string>
#include <string_view>

namespace elsewise {

/// The text with '#' for what changes from run to run by itself: dates, times of day, durations, clock
/// readings, UUIDs, random identifiers and the masks of credentials. Ordinary numbers and words stay.
std::string without_volatile(std::string_view text);

/// True if the present text has a date that the recorded one lacks and that is not about today.
bool has_another_fixed_date(std::string_view recorded, std::string_view present);

/// Two lines that show, around the first place where they differ, the recorded text and the present one.
std::string first_difference(std::string_view recorded, std::string_view present);

}  // namespace elsewise
