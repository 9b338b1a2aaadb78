// All that differs between operating systems: posix.cpp or windows.cpp supplies it.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <memory>
#include <optional>
#include <string>
#include <system_error>

#include "base/files.hpp"

namespace lehmer::platform {

// PrimeNet's number for this operating system.
extern const int primenet_port;

// If the process was started with one of them closed, the next file to be opened would take its
// place, and get the messages.
void open_standard_streams();

// From here on Ctrl-C, a termination request and a closed terminal or pipe only raise the flag.
// A SIGHUP that leaves the terminal open does nothing.
void catch_stop_signals();
void request_stop();
bool stop_requested();

// To be called after a failed write, since not every system signals a closed pipe.
void stop_if_pipe(std::FILE* stream);

// The width of standard output, if it is a terminal that can redraw a line.
std::optional<int> terminal_columns();

// How many of its lines that terminal can redraw, by ANSI's codes if they are more than one.
int terminal_rows();

std::string host_name();

// The file of NVIDIA's management library, which comes with the driver.
extern const char* const nvml_file;

// The folder for per-user caches, if the environment names one.
std::optional<fs::path> user_cache_folder();

// Forces a flushed file to the disk. False, with errno set, on failure.
bool sync_file(std::FILE* file);

// Forces a new name to the disk, where the file system needs and allows that.
void sync_folder_of(const fs::path& path);

// Replaces `to` atomically and durably. Throws FileError.
void rename_synced(const fs::path& from, const fs::path& to);

// The same, but returns false if `to` exists, as far as the file system can tell that in one step.
bool rename_if_free(const fs::path& from, const fs::path& to);

// Opens a file for writing that must not exist yet. Null, with errno set, on failure. If `model`
// exists, the file gets its owner, group and access list, and those of its permissions that are in
// `most`. Where that is not allowed, it is no more open than `model`.
std::FILE* create_like(const fs::path& file, const fs::path& model, fs::perms most);

// Those of a new file that has no model.
fs::perms usual_permissions();

// Whether two files or folders are on one file system.
bool share_a_disk(const fs::path& one, const fs::path& other);

// Whether any process has the file open for writing. Linux tells only the file's owner, and only on
// a local file system.
enum class Writers { none, some, unknown };
Writers writers_of(const fs::path& file);

// Creates an empty file that must not exist yet, and in the same step marks it in a way that other
// programs do not. The mark may be a link to `anchor`, an empty file of the same folder.
std::error_code create_marked(const fs::path& file, const fs::path& anchor);
bool is_marked(const fs::path& file, const fs::path& anchor);

// What CUDALucas ends the name of a kept checkpoint with.
extern const char* const kept_checkpoint_suffix;

std::tm local_time(std::time_t time);

// The system's lock on one byte of a file, which may lie past its end. It excludes other threads as
// it does other processes, and it ends with its process, however that ends.
class ByteLock {
 public:
  virtual ~ByteLock() = default;
};

// Null if the byte is taken. Creates the file. Throws FileError.
std::unique_ptr<ByteLock> try_lock_byte(const fs::path& file, std::uint64_t offset);

// To be held while appending to a file that other processes append to as well. Null where appends
// are atomic, or if the turn does not come within a second.
std::unique_ptr<ByteLock> take_turn_to_append(const fs::path& file);

// Changes nothing. False if there is no such file.
bool is_byte_locked(const fs::path& file, std::uint64_t offset);

// Standard input, key by key and without echo. The terminal is put back at the end.
class Keyboard {
 public:
  virtual ~Keyboard() = default;
  virtual std::optional<char> next_key(std::chrono::milliseconds timeout) = 0;
};

std::unique_ptr<Keyboard> open_keyboard();

}  // namespace lehmer::platform
