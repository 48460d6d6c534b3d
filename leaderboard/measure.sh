#!/usr/bin/env bash
# Writes the records behind docs/results.md. Usage: leaderboard/measure.sh DATA [PATTERN]
# PATTERN picks records by name. Run the speed-* ones on an idle machine.
set -euo pipefail
data=$(realpath "$1") only=${2:-}
cd "$(dirname "$0")/.."

measure() {
  local name=$1 kind=$2 set=$3
  shift 3
  if [[ $name =~ $only ]]; then
    slr benchmark "$kind" "$data/$set" "$@" --out "leaderboard/results/$name.json" >/dev/null
  fi
}

measure letters accuracy asl-letters
measure digits accuracy asl-digits --model digits
for split in val test; do
  measure "spelling-$split" spelling asl-spelling --split $split
done
for split in train val test; do
  measure "rest-$split" rest wlasl100 --split $split
done

for variant in plain mirrored wide 15-fps; do
  measure "asl-words-$variant" accuracy wlasl100 --model asl-words --variant $variant
done
measure asl-words-by-signer accuracy wlasl100 --model leaderboard/checkpoints/asl-words-by-signer --by-signer
measure asl-words-unknown accuracy include50.parquet --model asl-words
measure isl-words accuracy include50.parquet --model isl-words
measure isl-emergency accuracy isl-emergency --model leaderboard/checkpoints/isl-emergency
measure streams-asl streams wlasl100 --model asl-words
measure streams-isl streams include50.parquet --model isl-words
measure routing-words routing wlasl100 --model auto --every 2
measure routing-spelling routing asl-spelling --model auto

measure speed-tracker-spelling tracker asl-spelling --every 5
measure speed-tracker-words tracker wlasl100 --every 15
measure speed-commands commands asl-spelling
measure speed-live-letters live asl-spelling
measure speed-live-words live wlasl100 --model asl-words
measure speed-live-auto live wlasl100 --model auto
