#pragma once

namespace suite {

// Which embedded image this process loaded: "fatbin" or "old-ptx". Null if none.
const char* loaded_kernel_image();

}  // namespace suite
