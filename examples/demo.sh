#!/bin/sh
# Copies the sample repository, shows its one finding, and renames an instruction there.
set -eu

sample=$(cd "$(dirname "$0")/../tests/fixtures/sample" && pwd)
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -RP "$sample/." "$copy"
cd "$copy"
git init --quiet
git -c core.autocrlf=false add --all
git -c user.name=demo -c user.email=demo@example.invalid -c commit.gpgsign=false commit --quiet --message sample

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show ptorefactor check
show ptorefactor rename TMULA TMULADDDST
show git status --short
show git --no-pager diff -U0 HEAD -- include/pto/cpu docs/isa/README.md
show ptorefactor check --since HEAD
