# Toolchain file for the presets `fuzz` and `lint`: Clang 22 with the libstdc++ of the g++ on the
# PATH. By default Clang would use the distribution's older libstdc++.
set(CMAKE_CXX_COMPILER clang++-22)
execute_process(COMMAND g++ -print-libgcc-file-name
  OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc_install_directory)
cmake_path(NORMAL_PATH gcc_install_directory)
set(CMAKE_CXX_FLAGS_INIT "--gcc-install-dir=${gcc_install_directory}")
