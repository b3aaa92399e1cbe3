// Times phases with events on their stream. A phase lasts from its mark to the next one.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <string>
#include <vector>

#include "cuda/check.hpp"
#include "cuda/handles.hpp"
#include "cuda/sort/engine.hpp"
#include "lanewise/context.hpp"

namespace lanewise::detail::gpu {

class phase_recorder {
 public:
  explicit phase_recorder(cudaStream_t stream) : stream_(stream) {}

  /// A queue that reports its phases here.
  [[nodiscard]] launch_queue queue() {
    const auto before_phase = [](void* self, const char* name) {
      static_cast<phase_recorder*>(self)->record(name);
    };
    return {.stream = stream_, .before_phase = before_phase, .observer = this};
  }

  /// The stream must have finished.
  [[nodiscard]] std::vector<phase_time> phases() const {
    std::vector<phase_time> phases;
    for (std::size_t i = 0; i + 1 < marks_.size(); ++i) {
      if (marks_[i].name.empty()) continue;
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, marks_[i].time.get(), marks_[i + 1].time.get()),
            "timing a phase");
      phases.push_back({marks_[i].name, 1000.0 * milliseconds});
    }
    return phases;
  }

 private:
  struct mark {
    std::string name;  // empty between calls
    event time;
  };

  void record(const char* name) {
    marks_.push_back({name == nullptr ? "" : name, make_event(cudaEventDefault)});
    check(cudaEventRecord(marks_.back().time.get(), stream_), "recording a phase");
  }

  cudaStream_t stream_;
  std::vector<mark> marks_;
};

}  // namespace lanewise::detail::gpu
