// The main function of a case that is built on its own.
// Exit status: 0 every call succeeded, 1 one failed or a number is wrong, 2 bad usage, 77 it cannot run here.
#pragma once

#include <sys/utsname.h>
#include <sys/wait.h>

#include <cstring>
#include <memory>

#include "repro/support/other_process.h"
#include "repro/support/printed_trial.h"
#include "repro/support/settings.h"

namespace repro {

inline int device_attribute(int number) {
  int value = 0;
  return cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(number), 0) == cudaSuccess ? value : 0;
}

// Why this GPU must not be filled or faulted, or null. Attributes go by number because old headers lack some.
inline const char* danger(bool fills, bool force) {
  utsname system{};
  uname(&system);
  const bool shared_with_host = device_attribute(18) != 0 || strcasestr(system.release, "microsoft") != nullptr;
  if (fills && shared_with_host) return "this GPU's memory is the host's, and is never filled";
  size_t free = 0, total = 0;
  if (force || cudaMemGetInfo(&free, &total) != cudaSuccess) return nullptr;
  if (device_attribute(17) != 0) return "a display may be using this GPU; force=1 goes ahead";
  if (device_attribute(133) != 0) return "this GPU is under MPS; force=1 goes ahead";
  // Without NVML, our own context cannot be told from other work. It can pass 1 GiB when loading is eager.
  if (total - free > std::min(total / 2, 1536 * kMiB)) return "other work is using this GPU; force=1 goes ahead";
  return nullptr;
}

// Asks in a child, since a context created here would change what the case measures.
inline bool safe_to_disturb(bool fills, bool force) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    const char* why = danger(fills, force);
    if (why != nullptr) std::printf("skipped: %s\n", why);
    std::fflush(stdout);
    _exit(why == nullptr ? 0 : 1);
  }
  int status = 1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

inline void print_usage(const Case& definition, const char* program) {
  std::printf("%s\nusage: %s [VARIANT] [headroom=SIZE] [holder=self|process] [force=1] [KEY=VALUE]...\n",
              definition.about, program);
  for (const Variant& variant : definition.variants) std::printf("  %-32s %s\n", variant.name, variant.about);
  for (const Parameter& it : definition.parameters)
    std::printf("  %s=%s (%s): %s\n", it.name, it.value, it.accepts, it.about);
}

inline std::string parse_arguments(const Case& definition, int argc, char** argv, const Variant*& chosen,
                                   Trial& trial) {
  Params settings;
  chosen = &definition.variants.front();
  for (int i = 1; i < argc; ++i) {
    std::string name, value;
    if (split_assignment(argv[i], name, value)) {
      settings[name] = value;
      continue;
    }
    const auto named = std::find_if(definition.variants.begin(), definition.variants.end(),
                                    [&](const Variant& variant) { return std::strcmp(variant.name, argv[i]) == 0; });
    if (named == definition.variants.end()) return std::string("no variant '") + argv[i] + "'; --help lists them";
    chosen = &*named;
  }
  const Cause cause = chosen->cause;
  Case with_options = definition;
  const char* only_holder = fixed_holder(cause);
  with_options.parameters.push_back(
      {"holder", only_holder ? only_holder : "self", only_holder ? only_holder : "self|process", ""});
  with_options.parameters.push_back({"headroom", needs_pressure(cause) ? "0" : "", "<text>", ""});
  with_options.parameters.push_back({"force", "0", "0..1", ""});
  std::string problem = resolve(with_options, settings, trial.params);
  if (!problem.empty()) return problem;
  for (const auto& setting : settings) {
    if (trial.params.count(setting.first) == 0) return "no parameter '" + setting.first + "'; --help lists them";
  }
  if (cause == Cause::other_lt && access(trial.params.at("lt").c_str(), R_OK) != 0)
    return "give the other libcublasLt as lt=FILE";
  if (trial.params.at("headroom").empty() && !needs_pressure(cause)) return "";
  if (!takes_pressure(cause)) return std::string(chosen->name) + " never runs under pressure";
  return parse_headroom(trial.params.at("headroom"), trial.headroom);
}

inline int standalone_main(const Case& definition, int argc, char** argv) {
  if (argc > 1 && std::strcmp(argv[1], "--help") == 0) {
    print_usage(definition, argv[0]);
    return 0;
  }
  PrintedTrial trial;
  const Variant* variant = nullptr;
  const std::string problem = parse_arguments(definition, argc, argv, variant, trial);
  if (!problem.empty()) {
    std::fprintf(stderr, "%s: %s\n", definition.name, problem.c_str());
    return 2;
  }
  const char* preloaded = std::getenv("LD_PRELOAD");
  if (variant->cause == Cause::other_lt && (preloaded == nullptr || trial.params.at("lt") != preloaded)) {
    setenv("LD_PRELOAD", trial.params.at("lt").c_str(), 1);
    execv("/proc/self/exe", argv);
    return 77;
  }
  std::string name, value;
  if (split_assignment(variant->environment, name, value)) setenv(name.c_str(), value.c_str(), 1);
  trial.fault = fault_of(variant->cause);
  const bool fills = !trial.params.at("headroom").empty();
  if ((fills || !trial.fault.empty()) && !safe_to_disturb(fills, trial.params.at("force") == "1")) return 77;
  if (!trial.fault.empty()) std::puts("This variant faults on purpose, and the driver logs an Xid.");
  std::unique_ptr<Holder> holder;
  if (fills)
    holder = trial.params.at("holder") == "process" ? std::make_unique<OtherProcess>() : std::make_unique<Holder>();
  trial.holder = holder.get();
  PrintedTrial::print_libraries();
  definition.run(trial);
  return trial.exit_status();
}

}  // namespace repro
