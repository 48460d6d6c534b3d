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
    local every=7
    [[ $run =~ ^(dual-path|gwo) ]] && every=1
    slr benchmark accuracy "$data/asl-letters" --model "$model" --family "$family" --every "$every" --robustness 0 >/dev/null
  fi
}

experiment asl-alphabet-ensemble other asl-alphabet asl-alphabet "--robustness 60"

# At the paper's 224 pixels. The early stages stay as pretrained, and so do depthwise kernels, whose gradient is slow.
quick=(bfloat16=true storage=int8 clip_gradient=1.0 batch=24)
convnext=(settings.frozen=2 'freeze=["*.conv_dw.*"]')
until_level=("${quick[@]}" "${convnext[@]}" learning_rate=1e-4 checks=160 patience=3 data.val_per_label=12)
experiment ct-net-uniform paper papers/ct-net asl-alphabet "--robustness 0" "${until_level[@]}"
experiment ct-net-overlay paper papers/ct-net-overlay asl-alphabet "--robustness 0" "${until_level[@]}"

# One budget for CT-Net and its baselines, each with a learning rate that suits it.
equal=("${quick[@]}" steps=160 schedule=cosine checks=2 data.val_per_label=6)
baseline() { experiment "$1" baseline "baselines/$1" asl-alphabet "--robustness 0" "${equal[@]}" "${@:2}"; }
experiment ct-net-equal-budget paper papers/ct-net asl-alphabet "--robustness 0" "${equal[@]}" "${convnext[@]}" learning_rate=3e-4
baseline convnext-tiny learning_rate=3e-4 'freeze=["*.conv_dw.*", "*.stem.*", "*.stages.[01].*"]'
baseline resnet18 learning_rate=3e-3
baseline mobilenetv3 learning_rate=2e-3 'freeze=["*.conv_dw.*"]' storage=float16
baseline efficientnet-b0 learning_rate=2e-3 'freeze=["*.conv_dw.*"]' storage=float16
baseline vit learning_rate=3e-4 'freeze=["*_embed*", "*.cls_token", "*.blocks.[0-7].*"]'
baseline resnet18-svm storage=float32
baseline resnet18-xgboost storage=float32

# The paper's ablation, on the overlay. Only ConvNeXt's last stage and the Transformer learn.
for each in 2x8 1x8 3x8 4x8 2x4; do
  experiment "ct-net-$each" ablation papers/ct-net-overlay asl-alphabet "--every 5 --robustness 0" "${equal[@]}" "${convnext[@]}" \
    settings.frozen=3 steps=100 checks=1 learning_rate=4e-4 data.per_label=100 "settings.layers=${each%x*}" "settings.heads=${each#*x}"
done

experiment dual-path-random paper papers/dual-path asl-alphabet "--protocol random --robustness 60" \
  bfloat16=true learning_rate=3e-3 steps=3000 checks=10

plain=(objective.mixup=0 objective.cutmix=0 objective.adversarial=0 objective.contrastive=0 learning_rate=3e-3)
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

# As many samples as the paper's 10 epochs of all 87,000 photos.
experiment gwo-ctransnet-random paper papers/gwo-ctransnet asl-alphabet "--protocol random-70 --robustness 60" \
  bfloat16=true steps=9516 checks=15
experiment gwo-ctransnet-clips paper papers/gwo-ctransnet-clips isl-emergency "--robustness 0"
experiment gwo-ctransnet-clips-words ablation papers/gwo-ctransnet-clips isl-emergency "--robustness 0" \
  settings.words=sentence-transformers/all-MiniLM-L6-v2

experiment ect-paper paper papers/ect isl-emergency "--robustness 0"
for each in whole:grain=true no-grain:grain=false no-cnn:cnn=false no-irffn:irffn=false; do
  experiment "ect-${each%:*}" ablation ect-atso isl-emergency "--robustness 0" steps=353 checks=1 backdrops=0 "settings.${each#*:}"
done

# The long runs of the LSTM and 3D CNN paper. Their curves are in the records.
experiment lstm-2000-epochs paper papers/lstm asl-letters "--robustness 0"
experiment 3d-cnn-2000-epochs paper papers/3d-cnn isl-emergency "--labels-of runs/3d-cnn-2000-epochs --robustness 0"

# Pruning and distillation, each on a shipped recipe with nothing else changed.
experiment lstm-pruned ablation parts/lstm asl-letters "--robustness 0" prune=0.6
experiment lstm-untaught ablation parts/lstm asl-letters "--robustness 0" distil.weight=1e-9
experiment 3d-cnn-pruned ablation parts/3d-cnn wlasl100 "--labels-of lstm-3dcnn --robustness 0" prune=0.6
experiment 3d-cnn-distilled ablation parts/3d-cnn wlasl100 "--labels-of lstm-3dcnn --robustness 0" distil.teacher=asl-words

# The samplers, with the populations of the GWO-CTransNet and ECT-ATSO papers.
for each in 10:30 50:20; do
  if [[ samplers-$each =~ $only ]]; then
    slr benchmark samplers "$data/asl-letters" --population "${each%:*}" --generations "${each#*:}" >/dev/null
  fi
done
