// Each process has a slot in a shared file, and a lock on it that the kernel drops when the process dies.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>

#include "tests/sim/device.h"

namespace sim {
namespace {

constexpr int kSlots = 64, kTableLock = kSlots;

struct Slot {
  int gpu;
  size_t bytes;
  long returns_at_ms;
};

int file = -1, own = -1;
Slot* slots = nullptr;

bool lock(int byte, short type, int command) {
  struct flock range = {type, SEEK_SET, byte, 1, 0};
  return fcntl(file, command, &range) == 0 && (command != F_GETLK || range.l_type == F_UNLCK);
}

struct Table {
  Table() {
    if (slots == nullptr) {
      file = open(path_of("budget").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
      if (ftruncate(file, kSlots * sizeof(Slot)) != 0) std::abort();
      slots = static_cast<Slot*>(mmap(nullptr, kSlots * sizeof(Slot), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    }
    lock(kTableLock, F_WRLCK, F_SETLKW);
  }
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table() { lock(kTableLock, F_UNLCK, F_SETLK); }
};

// A dead process's memory comes back `return_ms` after its death is first seen.
size_t used_while_locked(int gpu) {
  const long now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  size_t used = setting("foreign_mib." + std::to_string(gpu)) * kMiB;
  for (int i = 0; i < kSlots; ++i) {
    Slot& slot = slots[i];
    if (slot.bytes != 0 && i != own && lock(i, F_WRLCK, F_GETLK)) {
      if (slot.returns_at_ms == 0) slot.returns_at_ms = now + setting("return_ms");
      if (now >= slot.returns_at_ms) slot = {};
    }
    if (slot.gpu == gpu) used += slot.bytes;
  }
  return used;
}

}  // namespace

size_t total_memory() { return setting("total_mib", 2048) * kMiB; }

size_t used_memory(int gpu) {
  const Table table;
  return used_while_locked(gpu);
}

bool take_memory(int gpu, size_t bytes) {
  constexpr size_t kNeverAllocatable = 6 * kMiB;  // so that reported and real free memory differ
  const Table table;
  if (used_while_locked(gpu) + bytes + kNeverAllocatable > total_memory()) return false;
  for (int i = 0; own < 0; ++i) {
    if (i == kSlots) std::abort();
    if (slots[i].bytes == 0 && lock(i, F_WRLCK, F_SETLK)) own = i;
  }
  slots[own] = {gpu, slots[own].bytes + bytes, 0};
  return true;
}

void give_memory(size_t bytes) {
  const Table table;
  slots[own].bytes -= bytes;
}

}  // namespace sim
