// A reader knows one format: how to tell its records, and how to say them to a RunBuilder. To add one,
// write a file in readers/ and list it in reader.cpp.
#pragma once

#include <string>
#include <string_view>

#include "harness/formats/trajectories/records.h"
#include "harness/formats/trajectories/run_builder.h"
#include "support/secrets.h"

namespace elsewise {

/// The file being read.
struct Reading {
  Records& records;
  RunSink& sink;
  Problems& problems;
  Secrets& secrets;  // a reader adds the credentials that it comes across

  /// Reports something about the present record.
  void problem(std::string what) const { problems.add(records.place(), std::move(what)); }
};

struct Reader {
  bool (*recognises)(const Fields& record);
  /// Reads `record`, the present one, and pops it with any others that belong to the same runs.
  void (*read)(const Fields& record, const Reading& in);
};

/// The `read` of a format whose every record stands alone.
template <void (*Read)(const Fields&, const Reading&)>
void one_record(const Fields& record, const Reading& in) {
  Read(record, in);
  in.records.pop();
}

extern const Reader atif_reader, cassette_reader, claude_code_reader, codex_reader, inspect_reader,
    mini_swe_agent_reader, spans_reader, swe_agent_reader, tau_bench_reader, tau2_reader, call_log_reader,
    conversation_reader, message_list_reader;

void read_yaml_cassette(const Reading& in);
/// False for any other ZIP file.
bool read_inspect_archive(const fs::path& path, const Reading& in);

/// Reads every run in a file of any known format. False if nothing in it is recognised.
bool read_runs(const fs::path& path, RunSink& sink, Problems& problems, Secrets& secrets);

}  // namespace elsewise
