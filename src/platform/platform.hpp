// All that differs between operating systems: posix.cpp or windows.cpp supplies it.
#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>

namespace lehmer::platform {

// PrimeNet's number for this operating system.
extern const int primenet_port;

// From here on Ctrl-C, a termination request and a closed terminal or pipe only raise the flag.
void catch_stop_signals();
bool stop_requested();

// The width of standard output, if it is a terminal that can redraw a line.
std::optional<int> terminal_columns();

// The folder for per-user caches, if the environment names one.
std::optional<std::filesystem::path> user_cache_folder();

// Forces a flushed file to the disk. False, with errno set, on failure.
bool sync_file(std::FILE* file);

// Forces a new name to the disk, where the file system needs and allows that.
void sync_folder_of(const std::filesystem::path& path);

// Replaces `to` atomically and durably. Throws FileError.
void rename_synced(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace lehmer::platform
