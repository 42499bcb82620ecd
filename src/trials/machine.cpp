#include "src/trials/machine.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>

#include "repro/support/ballast.h"
#include "src/base/errors.h"
#include "src/base/text.h"

namespace suite {

Machine::Machine(const std::filesystem::path& driver, Environment env, const ChildLimits& limits)
    : driver_(driver),
      env_(std::move(env)),
      limits_(limits),
      monitor_({kMonitorCommand}, environment({}, nullptr), limits) {
  if (const auto line = monitor_.read_line()) {
    Json::parse(*line).at("survey").get_to(survey_);
  } else {
    stop_or_give_up(monitor_);
    survey_.why_no_gpu = "the process that loaded the driver " + monitor_.ending();
  }
}

Environment Machine::environment(const Environment& defaults, const Gpu* gpu) const {
  Environment all = overridden(overridden(inherited_environment(), defaults), env_);
  if (!driver_.empty()) {
    std::string& path = all["LD_LIBRARY_PATH"];
    path = driver_.string() + (path.empty() ? "" : ":" + path);
  }
  // By UUID, so that the trial's device 0 is the very GPU that was checked.
  if (gpu != nullptr) all["CUDA_VISIBLE_DEVICES"] = gpu->uuid;
  // Choosing among the GPUs must not undo a variant that hides them all.
  if (defaults.contains("CUDA_VISIBLE_DEVICES")) all["CUDA_VISIBLE_DEVICES"] = defaults.at("CUDA_VISIBLE_DEVICES");
  return all;
}

Usage Machine::usage(const Gpu& gpu) {
  monitor_.ask(gpu.uuid);
  const auto line = monitor_.read_line();
  if (!line) throw Error(kBrokenExpectation, "run stopped: the driver no longer answers about GPU {}", gpu.info.index);
  auto usage = Json::parse(*line).at("usage").get<Usage>();
  if (usage.used) return usage;

  Child probe({kProbeCommand}, environment({}, &gpu), limits_);
  const bool display = usage.display;
  if (const auto answer = probe.read_line()) Json::parse(*answer).at("usage").get_to(usage);
  stop_or_give_up(probe);
  usage.display = usage.display || display;
  return usage;
}

bool Machine::settles_at(const Gpu& gpu, const Usage& baseline) {
  if (!baseline.used) return true;
  for (const Deadline deadline = Clock::now() + limits_.grace;; pause_for(Seconds(0.002))) {
    const Bytes used = usage(gpu).used;
    if (used && *used < *baseline.used + repro::kGranule) return *used + repro::kGranule > *baseline.used;
    if (Clock::now() > deadline) return false;
  }
}

// An abstract socket's name is a lock that all users share, that needs no file, and that dies with its holder.
Descriptor take_turn(const Gpu& gpu) {
  Descriptor lock(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX, {}};
  ("cublas-repro/" + gpu.uuid).copy(address.sun_path + 1, sizeof address.sun_path - 1);
  for (bool told = false; bind(lock.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0; told = true) {
    if (errno != EADDRINUSE)
      throw Error(kBrokenExpectation, "cannot lock GPU {}: {}", gpu.info.index, std::strerror(errno));
    if (!told) notice(fmt::format("waiting for another run on GPU {}", gpu.info.index));
    pause_for(Seconds(0.05));
  }
  return lock;
}

void stop_or_give_up(Child& child) {
  if (!child.stop())
    throw Error(kBrokenExpectation, "run stopped: a child process cannot be killed, so the GPU may be hung");
}

}  // namespace suite
