# CTest runs these in the folder of this file, before the first test and after the last.
set(CTEST_CUSTOM_PRE_TEST "libexec/ctest-step begin")
set(CTEST_CUSTOM_POST_TEST "libexec/ctest-step end")
