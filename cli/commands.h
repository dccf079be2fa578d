// Each function takes the arguments that start at the subcommand's name, and returns the exit
// status.
#pragma once

namespace millrace::cli {

int run_count_command(int argc, char** argv);
int run_wordcount_command(int argc, char** argv);
int run_screen_command(int argc, char** argv);

}  // namespace millrace::cli
