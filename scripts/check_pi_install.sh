#!/usr/bin/env bash
# As much of a Raspberry Pi OS Bookworm install as an x86-64 Debian 12 can try. It needs the packages
# python3-venv, python3-numpy and qemu-user, and works in the folder that it is given.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p "$1"
scratch=$(realpath "$1")

echo "Beside Debian's NumPy"
/usr/bin/python3 -m venv --clear --system-site-packages "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet ".[pi]"
"$scratch/venv/bin/python" -c 'import numpy; assert numpy.__file__.startswith("/usr/lib"), numpy.__file__'

echo "Debian's arm64 Python and NumPy, and the aarch64 wheels"
mkdir -p "$scratch"/{lists,debs}/partial "$scratch/arm64"
: >"$scratch/status"
apt=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$scratch/lists"
    -o "Dir::State::status=$scratch/status" -o "Dir::Cache=$scratch" -o "Dir::Cache::archives=$scratch/debs"
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
apt-get "${apt[@]}" update
apt-get "${apt[@]}" install --download-only --yes --no-install-recommends python3-numpy libstdc++6
for package in "$scratch"/debs/*.deb; do dpkg --extract "$package" "$scratch/arm64"; done
rm -rf "$scratch/site"
"$scratch/venv/bin/pip" install --quiet --target "$scratch/site" --only-binary :all: \
    --platform manylinux_2_34_aarch64 --platform manylinux_2_28_aarch64 \
    --platform manylinux2014_aarch64 . "numpy==1.24.*" gpiozero lgpio pyserial
rm -r "$scratch"/site/numpy*

# ONNX Runtime crashes on the host's /proc/cpuinfo, so QEMU shows it a Cortex-A72's.
mkdir -p "$scratch/arm64/proc"
for core in $(seq 0 $(($(nproc --all) - 1))); do
    printf 'processor\t: %s\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n' "$core"
    printf 'CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n'
done >"$scratch/arm64/proc/cpuinfo"

libraries=/usr/lib/aarch64-linux-gnu
on_a_pi() {
    qemu-aarch64 -cpu cortex-a72 -L "$scratch/arm64" -E "PYTHONPATH=$scratch/site" \
        -E "LD_LIBRARY_PATH=$scratch/arm64$libraries/blas:$scratch/arm64$libraries/lapack" \
        "$scratch/arm64/usr/bin/python3.11" "$@"
}
compare=scripts/compare_detections.py
"$scratch/venv/bin/python" $compare record "$scratch/scenes"
on_a_pi $compare check "$scratch/scenes"
printf 'x,y\n2,0\n1,0\n' >"$scratch/balls.csv"
on_a_pi -m ballvision plan "$scratch/balls.csv" --json | grep -F '"route": [1, 0]'
on_a_pi -m ballvision simulate --trials 1 | grep -F '1 of 1'
