#include <fmt/chrono.h>

#include <fstream>

#include "src/base/text.h"
#include "src/cli/commands.h"
#include "src/reports/verdict_table.h"
#include "src/results/redactor.h"
#include "src/results/writer.h"
#include "src/trials/judgement.h"
#include "src/trials/runner.h"

namespace suite {
namespace {

// Where standard error is a log, a run this short stays quiet.
constexpr Seconds kQuietStart(2);

int run_plan(const Request& request, const Plan& plan) {
  const Matrix matrix(plan, request.limits);
  const std::string out = request.out.empty()
                              ? fmt::format("cublas-repro-{:%Y%m%d-%H%M%S}.jsonl", fmt::gmtime(std::time(nullptr)))
                              : request.out;
  RecordWriter writer(out);
  const Redactor redactor;
  VerdictTable table;
  Judgement judgement(request);

  const Deadline show_progress_from = Clock::now() + (isatty(STDERR_FILENO) != 0 ? Seconds(0) : kQuietStart);
  size_t job_number = 0;
  const auto sink = [&](Record record, bool stands, bool asked_for) {
    redactor.apply(record);
    table.add(record);
    if (stands) judgement.add(record, asked_for);
    writer.append(record);
    if (request.quiet || record.outcome == outcome::kSkipped || Clock::now() < show_progress_from) return;
    notice(fmt::format("[{}/{}] {}", job_number, matrix.targets.size() * plan.jobs.size(), progress_text(record)));
  };
  const auto print_table = [&] {
    if (!request.quiet && !table.empty()) fmt::print("{}Records: {}\n", table.text(), printable(out));
    std::fflush(stdout);
  };

  try {
    for (const Target& target : matrix.targets) {
      Runner runner(request, target, sink, [&] { writer.sync(); });
      for (const Job& job : plan.jobs) {
        ++job_number;
        runner.run(job);
      }
    }
    writer.sync();
  } catch (...) {
    print_table();  // what was measured before the run stopped still holds
    throw;
  }
  print_table();
  return judgement.conclude();
}

}  // namespace

int run_command(const Request& request) {
  const Plan plan = make_plan(request);
  const std::string earlier_stop = file_text(request.stop_file);
  if (!earlier_stop.empty()) throw Error(kBrokenExpectation, "not started, because of an earlier {}", earlier_stop);
  try {
    return run_plan(request, plan);
  } catch (const RunStopped& stop) {
    std::ofstream(request.stop_file) << stop.what();
    throw;
  }
}

}  // namespace suite
