#!/usr/bin/env bash
# Trains and measures the rows whose weights are not kept: the papers' own recipes, the baselines and the ablations.
# Usage: leaderboard/experiments.sh DATA [PATTERN]. PATTERN picks runs by name; a finished run is only measured again.
# The --set values shorten each schedule to what two CPU cores can do. Leave them out to run the paper's own.
set -euo pipefail
data=$(realpath "$1") only=${2:-}
cd "$(dirname "$0")/.."

# experiment RUN FAMILY RECIPE SET "BENCHMARK OPTIONS" CHANGE...
experiment() {
  local run=$1 family=$2 recipe=$3 set=$4 options=$5
  shift 5
  [[ $run =~ $only ]] || return 0
  local model=runs/$run
  [[ -d $model ]] || slr train "recipes/$recipe.toml" --data "$data" --out "$model" --set "name=${run%@*}" "$@"
  # shellcheck disable=SC2086
  slr benchmark accuracy "$data/$set" --model "$model" --family "$family" $options >/dev/null
  if [[ $set == asl-alphabet && $family != ablation ]]; then # one person taught it; how does it do on strangers?
    slr benchmark accuracy "$data/asl-letters" --model "$model" --family "$family" --every 7 --robustness 0 >/dev/null
  fi
}

experiment asl-alphabet-ensemble other asl-alphabet asl-alphabet "--robustness 60"

experiment ct-net-overlay-long paper papers/ct-net-overlay asl-alphabet "--robustness 60" \
  size=128 settings.frozen=2 steps=440 batch=24 learning_rate=2e-4 schedule=cosine clip_gradient=1.0 checks=2 data.val_per_label=10
experiment asl-alphabet-joined other asl-alphabet-joined asl-alphabet "--every 3 --robustness 0" steps=1 learning_rate=1e-9

# One small budget for CT-Net's three protocols and the baselines.
short=(size=96 steps=100 batch=16 schedule=cosine clip_gradient=1.0 checks=1 data.val_per_label=5)
sample="--every 7 --robustness 0"
experiment ct-net-uniform paper papers/ct-net asl-alphabet "$sample" "${short[@]}" learning_rate=3e-4
experiment ct-net-overlay paper papers/ct-net-overlay asl-alphabet "$sample" "${short[@]}" learning_rate=3e-4
experiment ct-net-sequential paper papers/ct-net-sequential asl-alphabet "--protocol sequential --every 3 --robustness 0" \
  "${short[@]}" learning_rate=3e-4
for each in convnext-tiny:3e-4 resnet18:3e-3 mobilenetv3:2e-3 efficientnet-b0:2e-3 resnet18-svm:1 resnet18-xgboost:1; do
  experiment "${each%:*}" baseline "baselines/${each%:*}" asl-alphabet "$sample" "${short[@]}" "learning_rate=${each#*:}"
done
experiment vit baseline baselines/vit asl-alphabet "--every 14 --robustness 0" "${short[@]}" learning_rate=1e-4 steps=50

plain=(objective.mixup=0 objective.cutmix=0 objective.adversarial=0 objective.contrastive=0 learning_rate=3e-3)
experiment dual-path-random paper papers/dual-path asl-alphabet "--protocol random --robustness 60" \
  "${plain[@]}" steps=3000 checks=6
experiment dual-path-by-number paper papers/dual-path asl-alphabet "--robustness 60" \
  "${plain[@]}" steps=3000 checks=6 data.protocol=own

tiny=("${plain[@]}" size=32 steps=300 batch=48 checks=1 data.protocol=own data.per_label=150 data.val_per_label=10)
for seed in 0 1 2 3 4; do
  for each in fusion=multiply fusion=add fusion=subtract fusion=concatenate parts=cnn parts=transformer; do
    experiment "dual-path-${each#*=}@$seed" ablation papers/dual-path asl-alphabet "--protocol random --robustness 0" \
      "${tiny[@]}" data.protocol=random "seed=$seed" "settings.$each"
  done
done
for each in plain:settings.enhance=true no-enhancement:settings.enhance=false mixup:objective.mixup=0.3 cutmix:objective.cutmix=0.3 \
  adversarial:objective.adversarial=1 contrastive:objective.contrastive=0.1 adaptation:objective.adaptation=0.5; do
  experiment "dual-path-${each%:*}" ablation papers/dual-path asl-alphabet "--every 4 --robustness 0" \
    "${tiny[@]}" 'data.unlabelled=["val"]' "${each#*:}"
done

experiment gwo-ctransnet-random paper papers/gwo-ctransnet asl-alphabet "--protocol random-70 --robustness 60" checks=5
experiment gwo-ctransnet-clips ablation papers/gwo-ctransnet-clips isl-emergency "--robustness 0"
experiment gwo-ctransnet-clips-words ablation papers/gwo-ctransnet-clips isl-emergency "--robustness 0" \
  settings.words=sentence-transformers/all-MiniLM-L6-v2

experiment ect-paper paper papers/ect isl-emergency "--robustness 0"
for each in whole:grain=true no-grain:grain=false no-cnn:cnn=false no-irffn:irffn=false; do
  experiment "ect-${each%:*}" ablation ect-atso isl-emergency "--robustness 0" steps=350 checks=1 "settings.${each#*:}"
done

# The long runs of the LSTM and 3D CNN paper. Their curves are in the records.
experiment lstm-2000-epochs paper papers/lstm asl-letters "--robustness 0"
experiment 3d-cnn-2000-epochs paper papers/3d-cnn isl-emergency "--labels-of runs/3d-cnn-2000-epochs --robustness 0"

# Pruning and distillation, each on a shipped recipe with nothing else changed.
experiment lstm-pruned ablation parts/lstm asl-letters "--robustness 0" prune=0.6
experiment lstm-distilled ablation parts/lstm asl-letters "--robustness 0" distil.teacher=letters
experiment 3d-cnn-pruned ablation parts/3d-cnn wlasl100 "--labels-of lstm-3dcnn --robustness 0" prune=0.6
experiment 3d-cnn-distilled ablation parts/3d-cnn wlasl100 "--labels-of lstm-3dcnn --robustness 0" distil.teacher=asl-words
experiment gwo-ctransnet-distilled ablation gwo-ctransnet asl-letters "--robustness 0" distil.teacher=ct-net
