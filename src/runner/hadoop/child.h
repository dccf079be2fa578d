#pragma once

namespace millrace::hadoop {

/// If Hadoop started this process as a task, runs the task and exits. Otherwise does nothing.
void run_if_task();

}  // namespace millrace::hadoop
