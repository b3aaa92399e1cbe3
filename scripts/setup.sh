#!/usr/bin/env bash
# Installs the missing packages of the named groups in dependencies.txt: scripts/setup.sh build test
set -euo pipefail
cd "$(dirname "$0")/.."

wanted=()
for group in "${@:-build}"; do
  mapfile -t packages < <(awk -v group="$group" '$1 == group { print $2 }' dependencies.txt)
  if ((${#packages[@]} == 0)); then
    echo "setup: dependencies.txt has no group named '$group'" >&2
    exit 2
  fi
  wanted+=("${packages[@]}")
done

if ! command -v apt-get >/dev/null; then
  echo "setup: this is not Debian or Ubuntu, so the equivalents of these are up to you: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep --quiet --line-regexp installed <<<"$status" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "setup: sudo is missing. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi

echo "setup: installing ${missing[*]}"
# One unreachable source fails the update, though the others may have everything.
"${as_root[@]}" apt-get update || echo "setup: continuing with the package lists at hand" >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
