// make-old-ptx LIBNVRTC SOURCE OUT: compiles the kernels for sm_50 with an old NVRTC. Every later driver and GPU can
// load that PTX, while an image from nvcc 12 or 13 needs a driver as new as itself.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

namespace {

void* library = nullptr;

// Each of these functions returns 0 on success.
template <class... Arguments>
bool nvrtc(const char* name, Arguments... arguments) {
  void* function = dlsym(library, name);
  return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

std::string text_of(void* program, const std::string& getter) {
  size_t size = 1;
  nvrtc((getter + "Size").c_str(), program, &size);
  std::string text(size, '\0');
  nvrtc(getter.c_str(), program, text.data());
  text.pop_back();
  return text;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  library = dlopen(argv[1], RTLD_NOW);
  if (library == nullptr) {
    std::fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  std::ostringstream source;
  source << std::ifstream(argv[2]).rdbuf();
  void* program = nullptr;
  const char* options[] = {"--gpu-architecture=compute_50", "--std=c++14", "-I."};
  if (!nvrtc("nvrtcCreateProgram", &program, source.str().c_str(), argv[2], 0, nullptr, nullptr)) return 1;
  const bool compiled = nvrtc("nvrtcCompileProgram", program, 3, options);
  std::fputs(text_of(program, "nvrtcGetProgramLog").c_str(), stderr);
  return compiled && (std::ofstream(argv[3]) << text_of(program, "nvrtcGetPTX")).flush() ? 0 : 1;
}
