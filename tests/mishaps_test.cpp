// Crashes, hangs, signals and full disks.
#include <csignal>
#include <set>

#include "tests/support/program.h"

namespace test {
namespace {

class Mishaps : public SimTest {
 protected:
  // Those that have used the device and still run. A zombie holds nothing.
  std::set<std::string> survivors() const {
    std::set<std::string> alive;
    for (const std::string& line : lines_of(read_file(sim / "calls"))) {
      const std::string pid = line.substr(0, line.find(' ')), state = read_file("/proc/" + pid + "/stat");
      if (!state.empty() && state.find(") Z ") == std::string::npos) alive.insert(pid);
    }
    return alive;
  }

  // A control finishes; then a trial hangs while another process holds the memory.
  Process hang_under_pressure(const std::string& more = "") {
    fs::remove(sim / "hanging");
    set("on.cublasCreate", "ok\nhang\nok");
    Process parent = start(command("create --headroom 256MiB --holder process " + more));
    EXPECT_TRUE(eventually([&] { return fs::exists(sim / "hanging"); }));
    return parent;
  }

  void expect_gpu_idle() { EXPECT_THAT(field(measure("create"), "/gpu/in_use"), ElementsAre("false")); }
};

TEST_F(Mishaps, ACrashNamesTheCallAndTheRunGoesOn) {
  set("on.cublasSgemm", "crash");
  const auto records = measure("gemm gemv");
  EXPECT_THAT(field(records, "/outcome"), ElementsAre("crashed", "ok"));
  EXPECT_THAT(records.at(0)["message"], HasSubstr("signal 11 (Segmentation fault) in cublasSgemm"));
  EXPECT_TRUE(records.at(0)["steps"].back()["status"].is_null());
  EXPECT_EQ(run("gemm --check").status, 1);
}

TEST_F(Mishaps, AHangTimesOutAndLeavesNothing) {
  EXPECT_EQ(hang_under_pressure("--timeout 3").wait().status, 0);
  const Json record = take_records().at(1);
  EXPECT_EQ(record["outcome"], "timed-out");
  EXPECT_EQ(record["failure"]["call"], "cublasCreate");
  EXPECT_THAT(survivors(), IsEmpty());
  expect_gpu_idle();
}

TEST_F(Mishaps, ASignalLeavesNoProcessNoMemoryAndEveryFinishedRecord) {
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    const Process parent = hang_under_pressure();
    EXPECT_EQ(survivors().size(), 3);  // the monitor, the trial and its holder
    kill(parent.pid, signal);
    EXPECT_EQ(parent.wait().status, 128 + signal);
    EXPECT_TRUE(eventually([&] { return survivors().empty(); }));
    EXPECT_THAT(field(take_records(), "/outcome"), ElementsAre("ok"));
    expect_gpu_idle();
  }
}

TEST_F(Mishaps, ADriverThatCrashesIsAReasonToSkip) {
  set("on.cuInit", "crash");
  EXPECT_EQ(run("gemm").status, 77);
  EXPECT_THAT(field(take_records(), "/message"),
              ElementsAre(HasSubstr("the process that loaded the driver died of signal 11")));
}

TEST_F(Mishaps, ADiskThatIsFullAtTheStartRunsNoTrial) {
  out = "/dev/full";
  const Result result = run("create");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(lines_of(result.err), ElementsAre(HasSubstr("No space left on device")));
  EXPECT_THAT(take_calls("cublas"), IsEmpty());
}

TEST_F(Mishaps, ADiskThatFillsStopsTheRunAndSpoilsNoLaterRecord) {
  const std::string earlier = std::string(20000, '\n');
  write_file(out, earlier);
  const Result result = execute(Words{"prlimit", "--fsize=22500"} + command("create --repeat 9"));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("cannot write records"));
  EXPECT_EQ(Json::parse(lines_of(result.out).at(0))["case"], "create");  // the one that did not fit
  const std::string torn = read_file(out);
  EXPECT_NE(torn.back(), '\n');

  EXPECT_EQ(run("gemv").status, 0);
  EXPECT_THAT(read_file(out), testing::StartsWith(torn + "\n"));
  EXPECT_EQ(Json::parse(lines_of(read_file(out)).back())["case"], "gemv");
}

TEST_F(Mishaps, ALongRunShowsProgress) {
  set("on.cublasCreate", "hang\nok");
  EXPECT_THAT(run("create gemv --timeout 2.1").err, HasSubstr("[2/2] gemv/plain: ok"));
}

}  // namespace
}  // namespace test
