#pragma once

#include <functional>
#include <list>

#include "src/trials/admission.h"

namespace suite {

// Every toolkit on every GPU under every driver and environment. The machines stay alive as long as this does.
struct Matrix {
  Matrix(const Plan& plan, const ChildLimits& limits);

  std::list<Machine> machines;
  std::vector<Target> targets;
};

// Runs jobs on one target, during its turn on the GPU.
class Runner {
 public:
  // Takes each record as it ends, and whether it stands (see Judgement::add).
  using Sink = std::function<void(Record record, bool stands, bool asked_for)>;

  Runner(const Request& request, const Target& target, Sink sink, std::function<void()> before_hazard);

  void run(const Job& job);

 private:
  // One trial, repeated while free memory moves under it. It is a skip if the rules refuse it.
  Record measure(const Job& job, std::optional<size_t> headroom, const Record* control, bool asked_for);
  Record skip(const Job& job, std::optional<size_t> headroom, const Refusal& refused, const Usage& usage,
              bool asked_for);
  const Record& control_for(const Job& job);
  void check_health_after_fault(const Job& job);
  Usage usage() const;

  const Request& request_;
  Target target_;
  Sink sink_;
  std::function<void()> before_hazard_;
  Descriptor turn_;
  std::map<const repro::Variant*, Record> controls_;
  std::optional<Record> loaded_;  // any record that shows what this toolkit is
};

}  // namespace suite
