// The whole host API. It compiles with any C++20 compiler and includes nothing from CUDA.
#pragma once

#include "lanewise/buffer.hpp"
#include "lanewise/context.hpp"
#include "lanewise/error.hpp"
#include "lanewise/image.hpp"
#include "lanewise/image_stats.hpp"
#include "lanewise/keys.hpp"
#include "lanewise/search.hpp"
#include "lanewise/segments.hpp"
#include "lanewise/sort.hpp"
#include "lanewise/sort_request.hpp"
#include "lanewise/span.hpp"
