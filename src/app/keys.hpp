// CUDALucas's interactive keys.
#pragma once

#include <string>
#include <thread>

#include "app/console.hpp"
#include "app/settings.hpp"

namespace lehmer {

// Returns the answer for the user, which is empty if this is no key of ours.
std::string apply_key(char key, Settings& settings);

// Reads the keyboard for as long as the thread lives, if the settings ask for that.
std::jthread listen_for_keys(LiveSettings& settings, Console& console);

}  // namespace lehmer
