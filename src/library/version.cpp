#include "base/version.hpp"

#include "lehmer.h"

const char* lehmer_version() { return lehmer::program_version; }
