// cublasGetStatusName exists only from toolkit 11.4.
#pragma once

#include <map>
#include <string>

namespace repro {

inline std::string cublas_status_name(int code) {
  static const std::map<int, std::string> kNames = {
      {0, "SUCCESS"},        {1, "NOT_INITIALIZED"}, {3, "ALLOC_FAILED"},      {7, "INVALID_VALUE"},
      {8, "ARCH_MISMATCH"},  {11, "MAPPING_ERROR"},  {13, "EXECUTION_FAILED"}, {14, "INTERNAL_ERROR"},
      {15, "NOT_SUPPORTED"}, {16, "LICENSE_ERROR"}};
  return "CUBLAS_STATUS_" + (kNames.count(code) != 0 ? kNames.at(code) : std::to_string(code));
}

}  // namespace repro
