// `lanewise-bench image`: image statistics beside a plain read and CUB's sum. docs/image.md describes it.
#pragma once

#include <span>

namespace lanewise::bench {

/// Takes the words after "image". Returns the program's exit status.
int run_image_suite(std::span<char* const> words);

}  // namespace lanewise::bench
