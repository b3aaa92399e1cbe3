#!/usr/bin/env bash
# Checks formatting and runs the linters: scripts/lint.sh BUILD_FOLDER [PATH_REGEX...]
# The folder must be configured. The patterns limit clang-tidy, which is the slow part, to some files.
set -euo pipefail
build=$(realpath "${1:?usage: scripts/lint.sh BUILD_FOLDER [PATH_REGEX...]}")
shift
cd "$(dirname "$0")/.."

git ls-files -z '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format-22 --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

# Debian has no Ruff, so the Python tools get an environment of their own.
tools=$build/lint/python
if ! cmp --silent scripts/lint-requirements.txt "$tools/requirements.txt"; then
  python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet --requirement scripts/lint-requirements.txt
  cp scripts/lint-requirements.txt "$tools/requirements.txt"
fi
mapfile -d '' python_files < <(git ls-files -z '*.py')
"$tools/bin/ruff" format --no-cache --check "${python_files[@]}"
"$tools/bin/ruff" check --no-cache "${python_files[@]}"
"$tools/bin/mypy" --strict --cache-dir "$build/lint/mypy" "${python_files[@]}"

# clang-tidy needs one command for each file, in flags that Clang knows. A file that is built for both the
# GPU and the simulator is checked as CUDA, with nvcc's definitions and include folders.
nvcc=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")
toolkit=$(dirname "$(dirname "$(realpath "${nvcc:-.}")")")
mkdir -p "$build/lint"
jq --arg toolkit "$toolkit" '
  def is_cuda: .command | contains(" -x cu ");
  def for_clang: {directory, file, arguments: (
    ["clang++", "-x", "cuda", "-std=c++20", "--cuda-gpu-arch=sm_90", "--cuda-path=\($toolkit)",
     "-Wno-unknown-cuda-version", "-isystem\($toolkit)/include/cccl"]
    + [.command | gsub("-isystem[= ]"; "-isystem") | scan(" (-[DI][^ ]+|-isystem[^ ]+)")[]]
    + ["-c", .file])};
  group_by(.file) | map((map(select(is_cuda) | for_clang) + .)[0])
' "$build/compile_commands.json" >"$build/lint/compile_commands.json"

run-clang-tidy-22 -quiet -p "$build/lint" -header-filter="^$PWD/(include|src|tests|bench|examples)/" "$@"
