include(libexec/repro_tests.cmake)
