#!/usr/bin/env bash
# As much of a Raspberry Pi OS Bookworm install as an x86-64 Debian 12 can try. It needs the packages
# python3-venv, python3-numpy and qemu-user, and works in the folder that it is given.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p "$1"
work=$(realpath "$1")

echo "Beside Debian's NumPy"
/usr/bin/python3 -m venv --clear --system-site-packages "$work/venv"
"$work/venv/bin/pip" install --quiet ".[pi]"
"$work/venv/bin/python" -c 'import numpy; assert numpy.__file__.startswith("/usr/lib"), numpy.__file__'

echo "Debian's arm64 Python and NumPy, and the aarch64 wheels"
mkdir -p "$work"/{lists,debs}/partial "$work/root"
: >"$work/status"
apt=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$work/lists"
    -o "Dir::State::status=$work/status" -o "Dir::Cache=$work" -o "Dir::Cache::archives=$work/debs"
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
apt-get "${apt[@]}" update
apt-get "${apt[@]}" install --download-only --yes --no-install-recommends python3-numpy libstdc++6
for package in "$work"/debs/*.deb; do dpkg --extract "$package" "$work/root"; done
rm -rf "$work/site"
"$work/venv/bin/pip" install --quiet --target "$work/site" --only-binary :all: \
    --platform manylinux_2_34_aarch64 --platform manylinux_2_28_aarch64 \
    --platform manylinux2014_aarch64 . "numpy==1.24.*" gpiozero lgpio pyserial
rm -r "$work"/site/numpy*

# ONNX Runtime crashes on the host's /proc/cpuinfo, so QEMU shows it a Cortex-A72's.
mkdir -p "$work/root/proc"
for core in $(seq 0 $(($(nproc --all) - 1))); do
    printf 'processor\t: %s\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n' "$core"
    printf 'CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n'
done >"$work/root/proc/cpuinfo"

libraries=/usr/lib/aarch64-linux-gnu
on_a_pi() {
    qemu-aarch64 -cpu cortex-a72 -L "$work/root" -E "PYTHONPATH=$work/site" \
        -E "LD_LIBRARY_PATH=$work/root$libraries/blas:$work/root$libraries/lapack" \
        "$work/root/usr/bin/python3.11" "$@"
}
compare=scripts/compare_detections.py
"$work/venv/bin/python" $compare record "$work/scenes"
on_a_pi $compare check "$work/scenes"
printf 'x,y\n2,0\n1,0\n' >"$work/balls.csv"
on_a_pi -m ballvision plan "$work/balls.csv" --json | grep -F '"route": [1, 0]'
on_a_pi -m ballvision simulate --trials 1 | grep -F '1 of 1'
