#pragma once

/// Marks a class or function that the shared library exports. Every other symbol is hidden.
#define MILLRACE_API __attribute__((visibility("default")))
