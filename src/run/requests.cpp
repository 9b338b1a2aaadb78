#include "run/requests.hpp"

#include "base/owned_file.hpp"

namespace lehmer {
namespace {

constexpr const char* request_text = "lehmer-request 1\n";

OwnedFile pause_file(const fs::path& folder) { return {folder / "lehmer.pause", request_text}; }
OwnedFile finish_file(const fs::path& folder) { return {folder / "lehmer.finish", request_text}; }

}  // namespace

void Requests::make(Request request, const fs::path& folder, const Warn& warn) {
  if (request == Request::pause) return pause_file(folder).replace(request_text, warn);
  if (request == Request::finish) return finish_file(folder).replace(request_text, warn);
  for (const OwnedFile& file : {pause_file(folder), finish_file(folder)}) {
    file.make_way(warn);
    file.remove();
    if (exists(file.path())) throw FileError("cannot remove " + file.path().string());
  }
}

bool Requests::is_paused(const fs::path& folder) {
  std::error_code absent;
  return exists(pause_file(folder).path(), absent);
}

std::int64_t Requests::finish_stamp(const fs::path& folder) {
  std::error_code absent;
  const auto written = last_write_time(finish_file(folder).path(), absent);
  return absent ? 0 : written.time_since_epoch().count();
}

bool Requests::is_paused() {
  const std::scoped_lock lock(mutex_);
  if (since_look_.seconds() >= 0.1) {
    since_look_ = {};
    was_paused_ = is_paused(folder_);
  }
  return was_paused_;
}

bool Requests::is_finishing() const {
  const auto stamp = finish_stamp(folder_);
  return stamp != 0 && stamp != earlier_stamp_;
}

}  // namespace lehmer
