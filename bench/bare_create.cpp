// bare-create LT CUBLAS RUNTIME: the least that a program can do to make the calls of the case `create`.
#include <dlfcn.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc != 4 || dlopen(argv[1], RTLD_NOW) == nullptr) return 1;
  void *cublas = dlopen(argv[2], RTLD_NOW), *runtime = dlopen(argv[3], RTLD_NOW);
  if (cublas == nullptr || runtime == nullptr) return 1;
  int devices = 0;
  void* handle = nullptr;
  reinterpret_cast<int (*)(int*)>(dlsym(runtime, "cudaGetDeviceCount"))(&devices);
  reinterpret_cast<int (*)(void**)>(dlsym(cublas, "cublasCreate_v2"))(&handle);
  _exit(0);  // as a trial does
}
