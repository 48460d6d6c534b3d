#!/usr/bin/env bash
# Measures the committed weights. Usage: leaderboard/measure.sh DATA [PATTERN]
# PATTERN picks records by name. Run costs/ and checks/speed-* on an idle machine.
set -euo pipefail
data=$(realpath "$1") only=${2:-}
cd "$(dirname "$0")/.."
kept=leaderboard/checkpoints
unset PYTHONDONTWRITEBYTECODE # or every start would compile every module

# measure FOLDER/NAME MEASURE SET OPTION...
measure() {
  local name=$1 kind=$2 set=$3
  shift 3
  if [[ $name =~ $only ]]; then
    slr benchmark "$kind" "$data/$set" "$@" --out "leaderboard/$name.json" >/dev/null
  fi
}

letters=(letters ct-net dual-path gwo-ctransnet lstm-3dcnn)
for model in "${letters[@]}"; do
  measure "results/asl-letters-$model" accuracy asl-letters --model "$model"
done
measure results/asl-letters-dual-path-cnn accuracy asl-letters --model leaderboard/checkpoints/dual-path-cnn --family ablation
measure results/asl-letters-ect-letters accuracy asl-letters --model $kept/ect-letters
measure results/asl-letters-landmarks-letters accuracy asl-letters --variant landmarks
measure results/asl-digits-digits accuracy asl-digits --model digits
shaped=(--saw-split --notes "A test clip showed how far back a J may start.")
measure results/asl-spelling-letters spelling asl-spelling "${shaped[@]}"
measure results/asl-spelling-val-letters spelling asl-spelling --split val --saw-split
measure results/asl-spelling-auto spelling asl-spelling --model auto "${shaped[@]}"
measure results/asl-spelling-val-auto spelling asl-spelling --model auto --split val --saw-split
measure results/asl-fluent-val-letters accuracy asl-fluent.csv --split val --aspect 0.56 --saw-split

measure results/wlasl2000-asl-words accuracy wlasl2000 --model asl-words
measure results/wlasl2000-by-signer accuracy wlasl2000 --model $kept/asl-words-by-signer --protocol by-signer
measure results/wlasl100-asl-words-all accuracy wlasl100 --model asl-words --robustness 0
narrowed=(--model asl-words --vocabulary wlasl100 --robustness 0)
measure results/wlasl100-asl-words accuracy wlasl100 "${narrowed[@]}"
for variant in mirrored wide 15-fps 5-fps; do
  measure "results/wlasl100-$variant-asl-words" accuracy wlasl100 "${narrowed[@]}" --variant $variant --every 3
done
measure results/wlasl12-lstm-3dcnn accuracy wlasl100 --model lstm-3dcnn --labels-of lstm-3dcnn --robustness 0
measure results/wlasl12-asl-words accuracy wlasl100 "${narrowed[@]}" --labels-of lstm-3dcnn
measure results/include50-isl-words accuracy include50.parquet --model isl-words
measure results/isl-emergency-motion-net accuracy isl-emergency --model leaderboard/checkpoints/isl-emergency --robustness 96
measure results/isl-emergency-ect-atso accuracy isl-emergency --model ect-atso --robustness 96
measure results/isl-emergency-grey-clutter-ect-atso accuracy isl-emergency --model ect-atso --variant grey-clutter

# Exported variants. The bundles are made again from the committed weights, so they are not kept.
# exported MODEL FORMAT PRECISION SET OPTION...
exported() {
  local model=$1 format=$2 name=$1-$2${3/float/} set=$4 flag=${3/float/}
  shift 4
  [[ exported/$name =~ $only ]] || return 0
  [[ -d runs/$name ]] || slr export "$model" --format "$format" ${flag:+-$flag} --out "runs/$name"
  slr benchmark accuracy "$data/$set" --model "runs/$name" --robustness 0 "$@" --out "leaderboard/results/${set%.*}-$name.json" >/dev/null
}
for model in letters dual-path gwo-ctransnet lstm-3dcnn; do
  exported "$model" openvino -int8 asl-letters
done
exported ct-net openvino float asl-letters --notes "ct-net itself runs in int8."
exported letters onnx -int8 asl-letters
exported letters litert float asl-letters
exported letters litert -int8 asl-letters
exported digits openvino -int8 asl-digits
exported asl-words openvino -int8 wlasl2000
exported lstm-3dcnn openvino -int8 wlasl100 --labels-of lstm-3dcnn
exported isl-words openvino -int8 include50.parquet
exported ect-atso openvino -int8 isl-emergency

# Bundles, and models that experiments.sh left in runs/ are timed with the shipped ones.
trained() { for run in "$@"; do [[ -d runs/$run ]] && echo "runs/$run"; done; true; }
photo_runs=(asl-alphabet-ensemble ct-net-{uniform,overlay,equal-budget} convnext-tiny vit resnet18{,-svm,-xgboost}
  mobilenetv3 efficientnet-b0 dual-path-{random,by-number} gwo-ctransnet-random lstm-{pruned,untaught}
  {letters,dual-path,gwo-ctransnet,lstm-3dcnn,digits}-openvino-int8 ct-net-openvino letters-{onnx-int8,litert,litert-int8})
# shellcheck disable=SC2046
measure costs/photos cost asl-letters --model "${letters[@]}" digits $kept/{dual-path-cnn,ect-letters} $(trained "${photo_runs[@]}")
# shellcheck disable=SC2046
measure costs/clips cost isl-emergency --model ect-atso lstm-3dcnn leaderboard/checkpoints/isl-emergency \
  $(trained ect-{paper,whole,no-grain,no-cnn,no-irffn} gwo-ctransnet-clips 3d-cnn-{pruned,distilled} \
    {lstm-3dcnn,ect-atso}-openvino-int8)
# shellcheck disable=SC2046
measure costs/words cost wlasl100 --model asl-words isl-words lstm-3dcnn $(trained {asl-words,isl-words,lstm-3dcnn}-openvino-int8)

for split in val test; do
  measure "checks/rest-$split" rest wlasl100 --split $split
  measure "checks/pace-$split" pace asl-spelling --split $split
  measure "checks/prior-$split" prior asl-spelling --split $split
done
measure checks/words-wlasl2000 words wlasl2000 --model asl-words --every 2
measure checks/words-by-signer words wlasl2000 --model $kept/asl-words-by-signer --protocol by-signer --every 2
measure checks/words-held-out words wlasl2000 --model $kept/asl-words-held-out
measure checks/words-wlasl100 words wlasl100 --model asl-words
measure checks/words-wlasl100-narrowed words wlasl100 --model asl-words --vocabulary wlasl100
measure checks/words-wlasl2000-narrowed words wlasl2000 --model asl-words --vocabulary wlasl100 --every 4
measure checks/words-course words asl-course --model asl-words --split val
measure checks/words-course-auto words asl-course --model auto --split val
measure checks/words-wlasl100-auto words wlasl100 --model auto
measure checks/words-include50 words include50.parquet --model asl-words --all-unknown
measure checks/streams-asl streams wlasl100 --model asl-words
measure checks/streams-isl streams include50.parquet --model isl-words
measure checks/routing-words routing wlasl100 --model auto --every 2
measure checks/routing-spelling routing asl-spelling --model auto
measure checks/routing-letters routing wlasl100 --model letters --every 2
measure checks/teaching-signs teaching isl-emergency --model asl-words
measure checks/teaching-letters teaching asl-letters

measure checks/speed-tracker-spelling tracker asl-spelling --every 5
measure checks/speed-tracker-words tracker wlasl100 --model asl-words --every 2
measure checks/speed-edge edge asl-spelling --model runs/letters-{openvino-int8,litert}
measure checks/speed-edge-words edge wlasl100 --model runs/asl-words-openvino-int8
measure checks/speed-small-inputs small-inputs asl-spelling --model auto letters asl-words ct-net
measure checks/speed-large-inputs large-inputs asl-spelling
measure checks/speed-baselines baselines asl-spelling --model auto letters
if [[ checks/speed-start =~ $only ]]; then # beside the release before this one
  if [[ ! -d runs/50bc12c ]]; then # it reads the tracker's networks from MediaPipe's wheel
    pip install -q --no-deps --only-binary=:all: --python-version=3.11 --target runs/50bc12c mediapipe==0.10.14
    git archive 50bc12c | tar -x -C runs/50bc12c
  fi
  measure checks/speed-start start asl-letters --beside runs/50bc12c
fi
measure checks/speed-load load asl-spelling
measure checks/speed-churn churn asl-spelling
measure checks/speed-live-letters live asl-spelling --every 2
measure checks/speed-live-words live wlasl100 --model asl-words
measure checks/speed-live-300-ms live wlasl100 --model asl-words --delay 300 --bandwidth 1
measure checks/speed-live-600-ms live wlasl100 --model asl-words --delay 600
measure checks/speed-live-auto live wlasl100 --model auto
measure checks/speed-live-ct-net live asl-spelling --model ct-net --every 4
measure checks/speed-tabs tabs asl-letters --model ct-net
